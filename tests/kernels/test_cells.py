"""The cutting of text into cells, against Python's csv module."""

import csv
import io
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry.readers.formats.text_files import cell_blocks

cells = st.text('ab é,;"\n\r\t茶', max_size=20).map(lambda text: text.lstrip(" \t"))


def cut(blocks, separator, size=99):
    rows = []
    for cells in cell_blocks("text", iter(blocks), separator, size):
        flat = cells.flat().to_list()
        own = [flat[start:stop] for start, stop in pairwise(cells.bounds.row_offsets)]
        assert cells.column(1).to_list() == [[*row, ""][1] for row in own]
        rows += own
    return rows


@settings(max_examples=300)
@given(
    st.lists(st.lists(cells, max_size=5), max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(1, 200),
    st.integers(1, 200),
)
def test_what_csv_writes_comes_back_in_blocks_of_any_size(
    rows, separator, line_end, quoting, step, size
):
    lines = []
    for row in rows:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n"))
    text = line_end.join(lines).encode()
    blocks = [text[start : start + step] for start in range(0, len(text), step)]
    assert cut(blocks, separator, size) == [row for row in rows if any(row)]


@settings(max_examples=500)
@given(st.text('a ,"\n\r\t', min_size=1, max_size=40), st.sampled_from(", \t"))
def test_any_text_is_cut_or_refused_and_loses_no_letter(text, separator):
    try:
        rows = cut([text.encode()], separator)
    except bk.DataError as error:
        assert '"' in text
        assert "quote" in str(error)
    else:
        assert sum(cell.count("a") for row in rows for cell in row) == text.count("a")


def test_the_dialect():
    assert cut([b'12" pan, "a,b" ,c'], ",") == [['12" pan', "a,b", "c"]]
    assert cut([b'a  b\t "c d" e'], " ") == [["a", "b", "c d", "e"]]
