"""Python objects, frames, matrices, and files that are not delimited text."""

import json

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import basketry as bk
from tests.support import TEA_ROOM, baskets_of

ITEMS = ["tea", "jam", "scone"]
BASKETS = [sorted(basket) for basket in TEA_ROOM]
MATRIX = np.array([[item in basket for item in ITEMS] for basket in BASKETS])
LINES = pd.DataFrame(
    [(at, item) for at, b in enumerate(BASKETS) for item in b], columns=["who", "what"]
)
FLAGS = pd.DataFrame(MATRIX, columns=ITEMS)
PADDED = pd.DataFrame([[*basket, None, None][:3] for basket in BASKETS])
WHO = {"basket": "who", "item": "what"}


def refilled():
    basket = []
    for items in BASKETS:
        basket[:] = items
        yield basket


SOURCES = {
    "sets": (lambda: TEA_ROOM, {}),
    "generator": (refilled, {}),
    "dict": (lambda: dict(zip("abcd", BASKETS, strict=True)), {}),
    "gaps": (lambda: [[None, *b, float("nan"), " ", pd.NA] for b in BASKETS], {}),
    "arrays": (lambda: [np.array(b) for b in BASKETS], {}),
    "pandas NA": (lambda: [[*b, pd.NA] for b in BASKETS], {}),
    "columns": (lambda: {"Order": LINES["who"].tolist(), "Product": LINES["what"].tolist()}, {}),
    "pandas mixed ids": (lambda: LINES.assign(who=[1, "1", "C2", "C2", "C2", 3.0, 4, 4]), WHO),
    "pandas margins": (lambda: pd.crosstab(LINES["who"], LINES["what"], margins=True), {}),
    "records": (lambda: LINES.to_dict("records"), WHO),
    "pandas": (lambda: LINES, WHO),
    "pandas objects": (lambda: LINES.astype(object), WHO),
    "pandas categories": (lambda: LINES.astype("category"), WHO),
    "pandas index": (lambda: LINES.astype({"who": float}).set_index("who"), WHO),
    "pandas groups": (lambda: LINES.groupby("who")["what"].apply(set), {}),
    "pandas padded": (lambda: PADDED, {}),
    "pandas padded values": (lambda: PADDED.to_numpy(), {}),
    "pandas flags": (lambda: FLAGS, {}),
    "pandas nullable": (lambda: FLAGS.astype("Int64").where(FLAGS), {}),
    "pandas crosstab": (lambda: pd.crosstab(LINES["who"], LINES["what"]) * 3, {}),
    "pandas sparse": (lambda: FLAGS.astype("Sparse[bool]"), {}),
    "pandas partly sparse": (
        lambda: FLAGS.astype({"tea": "Sparse[int]"}).assign(id=list("abcd")),
        {},
    ),
    "pandas dummies": (
        lambda: pd.get_dummies(LINES, columns=["what"], prefix="", prefix_sep="", sparse=True),
        {"basket": "who"},
    ),
    "polars": (lambda: pl.from_pandas(LINES), WHO),
    "polars lazy": (lambda: pl.from_pandas(LINES).lazy().cast({"what": pl.Enum(ITEMS)}), WHO),
    "polars lists": (lambda: pl.DataFrame({"day": [1, 1, 2, 2], "cart": BASKETS}), {}),
    "polars series": (lambda: pl.Series(BASKETS), {}),
    "arrow": (lambda: pa.Table.from_pandas(LINES), WHO),
    "arrow in chunks": (lambda: pa.Table.from_batches(pa.table(LINES).to_batches(2)), WHO),
    "arrow lists": (lambda: pa.array(BASKETS), {}),
    "duckdb": (lambda: duckdb.from_df(LINES), WHO),
    "duckdb query": (lambda: duckdb.connect().execute("SELECT * FROM LINES"), WHO),
    "numpy": (lambda: MATRIX, {"item_names": ITEMS}),
    "numpy quantities": (
        lambda: np.where(MATRIX, 2.5, np.nan),
        {"item_names": ITEMS, "layout": "onehot"},
    ),
    "scipy": (lambda: sparse.csc_array(MATRIX * 2), {"item_names": ITEMS}),
    "rows of flags": (lambda: MATRIX.tolist(), {"item_names": ITEMS, "layout": "onehot"}),
}


@pytest.mark.parametrize("name", SOURCES)
def test_the_tea_room(name):
    make, options = SOURCES[name]
    assert baskets_of(bk.load(make(), **options)) == TEA_ROOM


@given(
    st.lists(st.lists(st.text(st.characters(codec="ascii", min_codepoint=33), max_size=30)))
    | st.lists(st.lists(st.integers(-(2**63), 2**63 - 1)))
)
def test_items_keep_their_identity(baskets):
    assert baskets_of(bk.load(baskets)) == [set(basket) - {""} for basket in baskets]


def test_many_batches_and_one_giant():
    baskets = [[f"item number {at}", "x" * (at % 90 + 1)] for at in range(80_000)]
    baskets.insert(500, list(map(str, range(300_000))))
    assert baskets_of(bk.load(baskets)) == list(map(set, baskets))


def test_text_is_trimmed_and_normalised_and_keeps_its_case():
    assert baskets_of(bk.load([["café", " cafe\u0301\xa0", "Café"]])) == [{"café", "Café"}]


def test_integers_in_frames_stay_integers():
    assert baskets_of(
        bk.load(pd.DataFrame({"who": [1, 1, 2, None], "what": [7, None, 8, 9]}), **WHO)
    ) == [{7}, {8}]
    assert baskets_of(bk.load(pd.DataFrame([[5, 7, None], [7, 9, 11], [9, None, None]]))) == [
        {5, 7},
        {7, 9, 11},
        {9},
    ]
    assert baskets_of(bk.load(np.array([[0, 1], [0, 0]]))) == [{1}, set()]


def test_a_wide_sparse_matrix_is_never_made_dense():
    data = bk.load(sparse.eye_array(500_000, format="csr"))
    assert (len(data), len(data.items)) == (500_000, 500_000)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (["tea", "jam"], {}, "bare string 'tea'"),
        ([["tea"], "jam"], {}, "bare string 'jam'"),
        ([1, 2], {}, "but one is 1"),
        ([{"who": 1}], {}, "is a dict"),
        ([["a", 1]], {}, "mix text and integers"),
        ([["a"]] * 300 + [[1]], {}, "mix text and integers"),
        ([[2, 3]] * 300 + [["a"]], {}, "mix text and integers"),
        ([[1.5]], {}, "not the float 1.5"),
        ([[True, False]], {}, "layout='onehot'"),
        ([[1, 0, 1], [0, 1, 1]], {}, "layout='onehot'"),
        ([LINES, LINES], {}, "Concatenate"),
        (pd.DataFrame({"who": [1, 2], "what": [1, "a"]}), WHO, "items mix text"),
        (LINES, {**WHO, "weight": [1, 2, 3, 4]}, "must name a column"),
        (LINES, {**WHO, "where": pl.col("who") > 1}, "must be text"),
        ([[2**70]], {}, "64-bit"),
        ([["\ud800"]], {}, "valid text"),
        (5, {}, "from a int|from int"),
        (np.array([[1, 2], [3, 4]]), {}, "more than 0 and 1"),
        (MATRIX, {"item_names": ["a"]}, "1 name for 3 columns"),
        (LINES, {}, "The columns are 'who', 'what'"),
        (pl.DataFrame({"who": [1], "what": [1.5]}), WHO, "holds 1.5"),
        (BASKETS, WHO, "does not apply"),
    ],
)
def test_mistakes(source, options, message):
    with pytest.raises(bk.BasketryError, match=message):
        bk.load(source, **options)


def test_parquet(tmp_path):
    pl.from_pandas(LINES).write_parquet(tmp_path / "lines[1].parquet")
    pl.DataFrame({"cart": BASKETS}).write_parquet(tmp_path / "lists.parquet")
    assert baskets_of(bk.load(tmp_path / "lines[1].parquet", **WHO)) == TEA_ROOM
    assert baskets_of(bk.load(tmp_path / "lists.parquet")) == TEA_ROOM


@pytest.mark.parametrize(
    ("rows", "options"),
    [(BASKETS, {}), ([{"cart": b} for b in BASKETS], {}), (LINES.to_dict("records"), WHO)],
)
def test_json(file, rows, options):
    lines = "\n\n".join(map(json.dumps, rows))
    for content, name in (
        (lines, "x.jsonl"),
        (lines, "x.txt"),
        (json.dumps(rows), "x.json"),
        (json.dumps(rows, indent=1), "x.json"),
    ):
        assert baskets_of(bk.load(file(content, name), **options)) == TEA_ROOM


def test_a_workbook(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for name, rows in {
            "Carts": BASKETS,
            "Lines": [["Sales"], [], list(LINES), *LINES.values],
        }.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    assert baskets_of(bk.load(path)) == baskets_of(bk.load(path, sheet="lines", **WHO)) == TEA_ROOM
    with pytest.raises(bk.OptionError, match=r"\['Carts', 'Lines'\]"):
        bk.load(path, sheet="Sheet1")


ARFF = """% A comment
@RELATION shop
@attribute 'green tea' {t}
@attribute jam {false, true}
@ATTRIBUTE scone numeric
@attribute size {small, 'very, large'}
@attribute note string

@data
"""


@pytest.mark.parametrize(
    "rows",
    [
        "t, true, 0, small, 'a, b'\n% More\n?,false,2.5,'very, large',x\n?,?,?,small,?",
        "{0 t, 1 true, 4 'a, b'}\n{2 2.5,3 'very, large'}\n{}",
    ],
)
def test_arff(file, rows):
    expected = [{"green tea", "jam", "size=small"}, {"scone", "size=very, large"}, {"size=small"}]
    assert baskets_of(bk.load(file(ARFF + rows, "x.arff"))) == expected


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (ARFF + "t,true", "x.arff", "declares 5 attributes"),
        (ARFF + "{9 t}", "x.arff", "not an attribute's number"),
        (ARFF + "{1 maybe}", "x.arff", "not a value of the attribute 'jam'"),
        ("tea,jam", "x.arff", "no @data"),
        ('{"Order": [1, 1], "Product": ["a", "b"]}', "x.json", "one JSON object"),
        ("tea,jam", "x.parquet", "Cannot read .*x.parquet"),
        ("tea,jam", "x.xlsx", "Cannot read .*x.xlsx"),
        ('["tea"]\n["jam"', "x.jsonl", "Cannot read .*x.jsonl"),
    ],
)
def test_damaged_files(file, content, name, message):
    with pytest.raises(bk.DataError, match=message):
        bk.load(file(content, name))


def test_arff_codes_that_look_like_flags(file):
    path = file(
        "@attribute id numeric\n@attribute c {x,y}\n@attribute d {n,f}\n@data\n1,x,n\n2,y,f",
        "x.arff",
    )
    assert baskets_of(bk.load(path)) == [{"c=x", "d=n"}, {"c=y", "d=f"}]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([{"Order": 1, "Product": 7}] * 9 + [{"Order": "A", "Product": "tea"}], {}),
        ([{"Order": 1, "Product": None}] * 9 + [{"Product": "tea", "Order": 2.5}], {}),
        ([{"tea": 1}] * 9 + [{"jam": 0.5}, {}, {"tea": 2}], {"layout": "onehot"}),
        ([[1, 2]] + [[]] * 9 + [["tea"]], {}),
    ],
)
def test_json_in_blocks_has_the_columns_and_types_of_the_whole(file, monkeypatch, rows, options):
    path = file(("\n" * 9).join(map(json.dumps, rows)), "x.jsonl")
    whole = baskets_of(bk.load(path, **options))
    for size in ("_FIRST_BLOCK", "_BLOCK", "_LARGER"):
        monkeypatch.setattr(f"basketry.readers.formats.text_files.{size}", 1)
    assert baskets_of(bk.load(path, **options)) == whole
    assert any("tea" in basket for basket in whole)


@pytest.mark.parametrize("odd", [("tea", "jam"), ["tea", None, "jam"], ["tea"] * 99 + ["jam"]])
def test_a_list_may_leave_the_quick_way_in_any_batch(monkeypatch, odd):
    monkeypatch.setattr("basketry.readers.formats.objects._BATCH_ITEMS", 16)
    for at in (0, 7, 200):
        baskets = [[f"item {row % 9}", "tea"] for row in range(200)]
        expected = list(map(set, baskets))
        baskets.insert(at, odd)
        expected.insert(at, {"tea", "jam"})
        assert baskets_of(bk.load(baskets)) == expected


@pytest.mark.parametrize("odd", [(-1, 7), [-1, None, 7], [-1.0, 7], [np.int8(-1), 7], [-1, 7] * 99])
def test_integers_may_leave_the_quick_way_in_any_batch(monkeypatch, odd):
    monkeypatch.setattr("basketry.readers.formats.objects._BATCH_ITEMS", 16)
    for at in (0, 7, 200):
        baskets = [[row % 9, -1, row << 32] for row in range(200)]
        expected = list(map(set, baskets))
        baskets.insert(at, odd)
        expected.insert(at, {-1, 7})
        assert baskets_of(bk.load(baskets)) == expected


@pytest.mark.parametrize(
    "item", [int, str, "a name of over sixteen bytes, {}".format, "é{}".format]
)
@pytest.mark.parametrize("basket", [list, tuple])
def test_long_lists_of_many_items_are_read_in_place(monkeypatch, item, basket):
    monkeypatch.setattr("basketry.readers.formats.objects.any_batch", None)
    monkeypatch.setattr("basketry.readers.formats.objects._BATCH_ITEMS", 30_000)
    dice, items = np.random.default_rng(0), [item(number - 9) for number in range(40_000)]
    sizes = [*dice.integers(40, size=3000), 0, 9000, 0, 16, 17]
    baskets = [basket(items[at] for at in dice.integers(len(items), size=n)) for n in sizes]
    assert baskets_of(bk.load(baskets)) == list(map(set, baskets))


def test_one_float_in_json_merges_no_long_ids(file):
    ids = [2**60, 2**60 + 1, 1.0, 1]
    lines = "\n".join(json.dumps({"order": at, "product": "tea"}) for at in ids)
    assert len(bk.load(file(lines, "a.jsonl"))) == 3
    assert len(bk.load(file(json.dumps([ids[:2], ids[2:], [7]]), "a.json")).items) == 4
