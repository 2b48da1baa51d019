"""Small files that ask for far more than they are worth get a result or a refusal."""

import gzip
import io
import json
import random

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import basketry as bk
from basketry.options.reading import Reading
from basketry.readers.formats import parquet
from basketry.readers.formats.files import open_table
from basketry.runtime.memory_guard import MemoryGuard
from basketry.storage.read_sheet import read_sheet
from basketry.storage.unzipping import read_whole
from tests.support import baskets_of
from tests.workbooks import ods_row, write_ods, write_xls, write_xlsx, xlsx_cell, xlsx_row

ORDERS = {"basket": "Order", "item": "Product"}
ROW = 1 << 22  # The longest that 100 MB allow.


def load(path, **options):
    return baskets_of(bk.load(path, max_memory="100MB", **options))


def orders(count, more):
    rows = (
        {"Order": at // 2, "Product": ["tea", "jam"][at % 2], **more(at)} for at in range(count)
    )
    return "\n".join(map(json.dumps, rows))


def test_each_kind_of_workbook_is_read(tmp_path):
    write_xlsx(tmp_path / "a.xlsx", [xlsx_row(["tea", "jam"]), '<row r="9"><c r="XFD9"/></row>'])
    write_ods(tmp_path / "a.ods", [ods_row(["tea", "jam"], 3), ods_row(["tea"])])
    write_xls(tmp_path / "a.xls", {(0, 0): 7, (0, 1): 8, (1, 0): 9})
    assert load(tmp_path / "a.xlsx") == [{"tea", "jam"}]
    assert load(tmp_path / "a.ods", layout="baskets") == [{"tea", "jam"}] * 3 + [{"tea"}]
    assert load(tmp_path / "a.xls") == [{"7", "8"}, {"9"}]


@pytest.mark.parametrize(
    ("name", "write", "content"),
    [
        ("a.xlsx", write_xlsx, [xlsx_row("a"), f"<row>{xlsx_cell('x', 'XFD20000')}</row>"]),
        ("a.xlsx", write_xlsx, [xlsx_row("a"), f"<row>{xlsx_cell('x', 'XFD1048576')}</row>"]),
        (
            "a.xlsx",
            lambda path, rows: write_xlsx(path, rows, shared="x" * 32_000),
            ['<row><c t="s"><v>0</v></c></row>' * 50_000],
        ),
        ("a.ods", write_ods, [ods_row(["tea"], 50_000, 1000)]),
        ("a.xls", write_xls, {(0, 0): 1, (65_535, 255): 2}),
        ("a.xlsx", write_xls, {(0, 0): 1, (65_535, 255): 2}),
    ],
    ids=["stray cell", "last cell", "shared text", "repeats", "xls", "xls by another name"],
)
def test_a_small_workbook_of_very_many_cells(tmp_path, name, write, content):
    write(tmp_path / name, content)
    with pytest.raises(bk.TooLargeError, match=r"will not fit in 100\.0 MB.*stray cells"):
        load(tmp_path / name)


def test_a_workbook_that_unzips_to_very_much(tmp_path):
    write_xlsx(tmp_path / "a.xlsx", [xlsx_row("ab"), " " * 26_000_000])
    with pytest.raises(bk.TooLargeError, match=r"unzipped it is over 25\.0 MB"):
        load(tmp_path / "a.xlsx")


def test_a_sheet_with_a_header(tmp_path):
    write_xlsx(tmp_path / "a.xlsx", [xlsx_row("ab"), xlsx_row("12")])
    with (tmp_path / "a.xlsx").open("rb") as file:
        assert read_sheet(file, "a", 0, header=True).cells.to_dicts() == [{"a": "1", "b": "2"}]


def test_an_empty_sheet(tmp_path):
    write_xlsx(tmp_path / "a.xlsx", [])
    assert load(tmp_path / "a.xlsx") == []


def test_unzipping_stops_at_a_quarter_of_the_budget():
    def unzipped(size):
        return read_whole(gzip.open(io.BytesIO(gzip.compress(bytes(size), 1))), "a.gz", 10**8)

    assert unzipped(25_000_000) == bytes(25_000_000)
    with pytest.raises(bk.TooLargeError, match=r"a\.gz is read whole"):
        unzipped(25_000_001)


@pytest.mark.parametrize("where", [None, "Product != 'scone'"])
@pytest.mark.parametrize("more", [lambda at: {f"k{at}": 1}, lambda at: [{f"k{at}": "}]\\"}]])
def test_unused_json_objects_cost_nothing(file, more, where):
    path = file(orders(20_000, lambda at: {"more": more(at)}), "a.jsonl")
    assert load(path, **ORDERS, where=where) == [{"tea", "jam"}] * 10_000


def test_json_with_a_key_for_each_row(file):
    with pytest.raises(bk.TooLargeError, match="takes a cell for each of 9,002 keys"):
        load(file(orders(9000, lambda at: {f"k{at}": 1}), "a.jsonl"))


@pytest.mark.parametrize(("opening", "closing"), [('{"a":', "}"), ("[", "]")])
@pytest.mark.parametrize("name", ["a.jsonl", "a.txt"])
def test_deep_json(file, name, opening, closing):
    path = file(
        f'{{"Order": 1, "Product": "tea", "more": {opening * 1000}1{closing * 1000}}}', name
    )
    assert load(path, **ORDERS) == [{"tea"}]
    with pytest.raises(bk.DataError, match="nested over 16 deep"):
        load(path, **ORDERS, where="more IS NOT NULL")
    with pytest.raises(bk.DataError, match="holds values of type"):
        load(path, basket="Order", item="more")


def test_a_condition_reaches_into_json_objects(file):
    path = file(orders(6, lambda at: {"shelf": {"bay": at}, "more": {f"k{at}": 1}}), "a.jsonl")
    assert load(path, where="shelf.bay > 2") == [{"jam"}, {"tea", "jam"}]


@pytest.mark.parametrize(
    "text",
    ['["tea", {"a": 1}]', '{"Order": 1, "Product": "tea"}\n{"Order": 1, "Product": {"a": 1}}'],
)
def test_a_json_object_is_no_item(file, text):
    with pytest.raises(bk.DataError, match="holds values of type"):
        load(file(text, "a.jsonl"))


@pytest.mark.parametrize("indent", [None, 1])
def test_a_json_array_may_be_cut_anywhere(file, monkeypatch, indent):
    dice, words = random.Random(1), ["tea", 'a"],[', "b\\", "{é,", "c:\nd"]
    baskets = [dice.sample(words, dice.randint(1, 4)) for _ in range(50)]
    rows = [{"more": {"x": [basket]}, "cart": basket} for basket in baskets]
    text = json.dumps(rows, indent=indent).encode()
    blocks = [text[:9], *(text[at : at + 7] for at in range(9, len(text), 7))]
    monkeypatch.setattr("basketry.readers.formats.text_files._LARGER", 1)
    monkeypatch.setattr("basketry.readers.formats.files.text_blocks", lambda *_: iter(blocks))
    assert load(file("", "a.json")) == list(map(set, baskets))


@pytest.mark.parametrize(
    "text", ['[["a"], ["b"]', '[["a"]], ["b"]]', '[["a"] ["b"]]', '[["a]]', '[["a\n"], ["\n"]]']
)
def test_a_broken_json_array(file, text):
    with pytest.raises(bk.DataError, match="not valid JSON"):
        load(file(text, "a.json"))


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("a.csv", "", "1"),
        ("a.csv", "tea,jam\n" * 20_000, "1\n"),
        ("a.jsonl", "[", "1]"),
        ("a.json", "[[", "1]]"),
        ("a.txt", "[", "1]"),
        ("a.arff", "@attribute a {1}\n@data\n", "1"),
        ("a.arff", "@attribute a {", "1}\n@data\n"),
    ],
    ids=range(7),
)
def test_a_row_past_the_limit(file, name, start, end):
    with pytest.raises(bk.TooLargeError, match=r"a row is over 4\.2 MB long"):
        load(file(start + "1," * (ROW // 2 + 9) + end, name))


@pytest.mark.parametrize("before", [0, 20_000])
def test_a_row_at_the_limit(file, before):
    path = file("tea,jam\r\n" * before + "scone,a," * (ROW // 8 - 1) + "scone,ab\r\ntea")
    assert load(path, layout="baskets")[before:] == [{"scone", "a", "ab"}, {"tea"}]


def test_a_json_array_on_one_line_is_no_long_row(file):
    baskets = [["tea" * 100, "jam"]] * 15_000
    assert load(file(json.dumps(baskets), "a.json")) == list(map(set, baskets))


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.arff", "a.parquet"])
def test_too_many_columns(file, name):
    names = [f"c{at}x" for at in range(2**14 + 1)]
    texts = {
        "a.csv": ",".join(names) + ("\n" + ",".join("1" * len(names))) * 2,
        "a.jsonl": json.dumps(dict.fromkeys(names, 1)),
        "a.arff": "".join(f"@attribute {name} {{1}}\n" for name in names) + "@data\n",
    }
    path = file(texts.get(name, ""), name)
    if name not in texts:
        pl.DataFrame(schema=dict.fromkeys(names, pl.Int8)).write_parquet(path)
    with pytest.raises(bk.TooLargeError, match="has over 16,384"):
        load(path, **{} if name == "a.arff" else {"layout": "onehot"})


def test_a_table_of_too_many_columns(file):
    path = file(",".join(f"c{at}x" for at in range(700)) + "\n" + ",".join("a" * 700))
    with pytest.raises(bk.TooLargeError, match="too many columns for layout='table'"):
        load(path, layout="table")
    assert load(path, layout="table", columns="c7x") == [{"c7x=a"}]


@pytest.mark.parametrize("layout", [None, "table"])
def test_sparse_arff_rows_that_imply_very_many_cells(file, layout):
    attributes = "".join(f"@attribute a{at} {{u,v}}\n" for at in range(2000))
    with pytest.raises(bk.TooLargeError):
        load(file(attributes + "@data\n" + "{}\n" * 500_000, "a.arff"), layout=layout)


def test_a_parquet_row_group_that_does_not_fit(tmp_path):
    frame = pl.select(Order=1, Product=pl.lit("tea"), more=pl.repeat(1, 10**7).implode())
    frame.write_parquet(path := tmp_path / "a.parquet")
    assert load(path, **ORDERS) == [{"tea"}]
    with pytest.raises(bk.TooLargeError, match=r"a row group of about 2\d\d\.\d MB"):
        load(path, item="more")


@pytest.mark.parametrize(
    "write", [pq.write_table, lambda t, *a, **k: pl.DataFrame(t).write_parquet(*a, **k)]
)
def test_parquet_is_read_in_runs_of_row_groups(tmp_path, monkeypatch, write):
    monkeypatch.setattr(parquet, "_LEAST_BUDGET", 0)
    monkeypatch.setattr(parquet, "guard", lambda: MemoryGuard(400_000))
    columns = {
        "more": [{"a": [1], "b": {"c": "x", "d": 0.5}}] * 1000,
        "Order": [at // 4 for at in range(1000)],
        "Product": [f"p{at}" for at in range(1000)],
        "Copies": ["1"] * 999 + ["many"],
    }
    write(pa.table(columns), path := tmp_path / "a.parquet", row_group_size=300)
    assert load(path) == [{f"p{4 * order + at}" for at in range(4)} for order in range(250)]
    with pytest.raises(bk.DataError, match="row 1,000"):
        load(path, weight="Copies")


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_a_batch_counts_the_items_of_lists(tmp_path, monkeypatch, name):
    monkeypatch.setattr("basketry.readers.raw_table._BATCH_CELLS", 100)
    frame = pl.DataFrame({"cart": [list(range(at % 50)) for at in range(200)]})
    (frame.write_ndjson if name == "a.jsonl" else frame.write_parquet)(tmp_path / name)
    batches = list(open_table(tmp_path / name, Reading()).read([0], False))
    assert max(batch["0"].list.len().sum() for batch in batches) < 150
    assert pl.concat(batches)["0"].equals(frame["cart"])


def test_deep_parquet(tmp_path):
    kind = pa.int8()
    for _ in range(101):
        kind = pa.struct([("a", kind)])
    pq.write_table(pa.table({"a": pa.nulls(1, kind)}), tmp_path / "a.parquet", store_schema=False)
    with pytest.raises(bk.DataError, match="nested over 100 deep"):
        load(tmp_path / "a.parquet")


def test_a_damaged_parquet_footer_is_refused_or_harmless(file):
    pl.DataFrame({"cart": [["tea"], ["jam"]]}).write_parquet(whole := io.BytesIO())
    content, dice = whole.getvalue(), random.Random(1)
    size = int.from_bytes(content[-8:-4], "little")
    refused = 0
    for _ in range(300):
        damaged = bytearray(content)
        damaged[-9 - dice.randrange(size)] = dice.randrange(256)
        try:
            fields = parquet._footer(file(bytes(damaged), "a.parquet"), 10**9)
            parquet._row_groups("a", fields)
        except bk.DataError:
            refused += 1
    assert 0 < refused < 300
