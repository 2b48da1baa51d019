"""Delimited text as a table."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.feedback import plural
from basketry.model import arrow
from basketry.options.reading import Reading
from basketry.readers.detect import heuristics
from basketry.readers.detect.headers import find_top
from basketry.readers.detect.separators import take_sample
from basketry.readers.formats.text_cells import TextCells
from basketry.readers.formats.text_files import cell_blocks
from basketry.readers.raw_table import LINE, REST, RawTable, batch_rows
from basketry.runtime.context import guard, notes, pool

_WIDEST_FOOTER = 1000  # In cells. A spreadsheet pads it with empty ones.


def delimited_table(
    name: str,
    suffix: str,
    blocks: Iterator[bytes],
    reading: Reading,
    cell_name: Callable[[int, int], str] | None = None,
) -> RawTable:
    """For a sheet, `cell_name` spells a line and a column as "B7"."""
    first = next(blocks, b"")
    sample = take_sample(name, suffix, first, reading)
    title_rows, header, skip = find_top(sample, reading)
    guard().check_columns(name, len(header))
    notes().count("Skipped", title_rows, "title line", "at the top.")
    if (
        sample.split
        and sample.separator not in (",", reading.separator)
        and suffix not in (".dat", ".tsv")
    ):
        spoken = {" ": "spaces", "\t": "tabs"}.get(sample.separator, repr(sample.separator))
        notes().say(f"Cells are separated by {spoken}.")
    body = [row for row in sample.rows[skip:] if row != header]
    widths = [max((at + 1 for at, cell in enumerate(row) if cell), default=0) for row in body]
    while header and not header[-1] and len(header) > max(widths, default=0):
        header.pop()
    names = header or [f"column_{at + 1}" for at in range(max(widths, default=0))]

    def parts(rows: int) -> Iterator[TextCells]:
        to_skip = skip
        cut = cell_blocks(name, chain([first], blocks), sample.separator, guard().batch_bytes)
        for cells in pool().ahead(cut):
            skipped = min(to_skip, len(cells))
            to_skip -= skipped
            yield from _without_footer(cells.rows(skipped, len(cells)), sample.separator).slices(
                rows
            )

    def read(columns: list[int], rest: bool) -> Iterator[pl.DataFrame]:
        guard().check_columns(name, len(columns))
        # Short rows get padded, but not to more cells than the text could hold.
        rows = min(batch_rows(len(columns)), 1 + guard().batch_bytes // max(1, len(columns)))
        for cells in parts(rows):
            if not rest:
                _refuse_long_rows(name, cells, len(names), cell_name)
            chosen = dict(zip(map(str, columns), cells.columns(columns), strict=True))
            frame = pl.DataFrame({LINE: cells.lines, **chosen})
            if rest:
                frame = frame.with_columns(_other_cells(cells, columns).alias(REST))
            yield _without_headers(frame, cells, header) if header else frame

    return RawTable(
        source=name,
        names=names,
        sample=lambda: (
            [[*row, *[""] * (len(names) - len(row))] for row in body] if header else body
        ),
        read=read,
        named=bool(header),
        ragged=sum(width > len(names) for width in widths) > len(widths) / 3,
        is_text=True,
        separator=sample.separator,
    )


def _without_footer(cells: TextCells, separator: str) -> TextCells:
    """A lone remark at the end, such as the "(4 rows)" that a database prints."""
    if not len(cells) or cells.widths[-1] > _WIDEST_FOOTER:
        return cells
    last = [cell for cell in cells.rows(len(cells) - 1, len(cells)).flat() if cell.strip()]
    is_footer = (len(last) == 1 or separator == " ") and heuristics.is_footer(" ".join(last))
    notes().count("Skipped", is_footer, "line", "of a footer.")
    return cells.rows(0, len(cells) - is_footer)


def _refuse_long_rows(
    name: str, cells: TextCells, width: int, cell_name: Callable[[int, int], str] | None
) -> None:
    """With a cell beyond the last column, the row's other cells may be in the wrong columns."""
    bounds = cells.bounds
    long = np.flatnonzero(cells.widths > width)
    if len(long):
        filled_before = np.concatenate([[0], np.cumsum(bounds.ends > bounds.starts)])
        beyond = (
            filled_before[bounds.row_offsets[long + 1]]
            - filled_before[bounds.row_offsets[long] + width]
        )
        if beyond.any():
            row = long[beyond > 0][0]
            if cell_name:
                column = int((cells.rows(row, row + 1).flat() != "").arg_true()[-1])
                raise DataError(
                    f"{name}: the cell {cell_name(int(cells.lines[row]), column)} lies outside the "
                    f"table's {plural(width, 'column')}. Delete it, or give its column a header."
                )
            found = plural(cells.widths[row], "cell")
            raise DataError(
                f"{name}, line {cells.lines[row]:,}: there are {found}, but "
                f"{plural(width, 'column')}. Does a cell hold the separator without quotes "
                "around it?"
            )


def _other_cells(cells: TextCells, taken: list[int]) -> pl.Series:
    offsets, texts = cells.bounds.row_offsets.astype(np.int64), cells.flat()
    for column in taken:
        texts.scatter((offsets[:-1] + column)[cells.widths > column], "")
    return arrow.lists(offsets, texts)


def _without_headers(frame: pl.DataFrame, cells: TextCells, header: list[str]) -> pl.DataFrame:
    """Files that were joined end to end repeat their header."""
    taken = set(frame.columns)
    column = max(range(len(header)), key=lambda at: (str(at) in taken, bool(header[at])))
    texts = frame[str(column)] if str(column) in frame else cells.column(column)
    suspects = (texts == header[column]).arg_true()
    if len(suspects) and header[column]:
        for at, name in enumerate(header):
            suspects = suspects.filter(
                cells.column(at).gather(suspects).str.strip_chars("\ufeff \t") == name
            )
        notes().count("Skipped", len(suspects), "repeat", "of the header.")
        return frame.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(suspects.implode()))
    return frame
