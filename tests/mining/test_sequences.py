"""Sequences from each kind of source, their refusals, and their files."""

import json
import os
from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest

import basketry as bk
from tests.naive_sequences import found_patterns, found_rules
from tests.support import python

NESTED = [[["tea"], ["bun", "jam"], ["tea"]], [["tea", "bun"], ["jam"]], [["jam"], ["tea"]]]
EXPECTED = {
    (("bun",),): 2,
    (("jam",),): 3,
    (("jam",), ("tea",)): 2,
    (("tea",),): 3,
    (("tea",), ("jam",)): 2,
}
LINES = pl.DataFrame(
    [
        (f"{who}-{day}", f"c{who}", f"2024-03-0{1 + 2 * day}", item, item.title())
        for who, sequence in enumerate(NESTED)
        for day, items in enumerate(sequence)
        for item in items
    ],
    ["order", "who", "day", "item", "name"],
    orient="row",
).reverse()
COLUMNS = {"customer": "who", "time": "day", "item": "item"}
FORMATS = ["csv", "csv.gz", "jsonl", "parquet", "xlsx"]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (NESTED, {"layout": "sequences"}),
        (dict(enumerate(NESTED)), {"layout": "sequences"}),
        (pl.Series(NESTED), {"layout": "sequences"}),
        ([["tea", {"bun", "jam"}, [], "tea"], *NESTED[1:]], {"layout": "sequences"}),
        (LINES, COLUMNS),
        (LINES, COLUMNS | {"basket": "order"}),
        (LINES, COLUMNS | {"layout": "sequences"}),
        (LINES, {"per": "who", "time": "day", "item": "item"}),
        (LINES, {"layout": "events", "per": "who", "time": "day", "item": "item"}),
    ],
)
def test_each_source(source, options):
    assert found_patterns(bk.sequences(source, min_count=2, **options)) == EXPECTED


def test_rows_of_single_items(file):
    expected = {(("a",), ("b",)): 2, (("b",), ("a",)): 2}
    for source in ([["a", "b", "a"], ["b", "a", "b"]], file("a,b,a\nb,,a,b\n")):
        found = bk.sequences(source, layout="sequences", min_count=2, min_size=2, max_gap=1)
        assert found_patterns(found) == expected


@pytest.mark.parametrize(
    "text",
    [
        "user,path\nann,a>b\nbo,b>c\ncy,a>c\n",
        "user,path\n1,a b c\n2,b c\n3,a c\n",
        "visitor,path\nu1,/a\nu1,/b\nu2,/a\nu2,/c\nu1,/c\n",
        "user,time,page\nu1,1,/a\nu1,2,/b\nu2,1,/a\nu2,2,/c\n",
    ],
)
def test_named_columns_are_not_taken_for_steps(file, text):
    for source in file(text), pl.read_csv(text.encode()):
        with pytest.raises(bk.DataError, match="not clear where the sequences are"):
            bk.load(source, layout="sequences")


def test_the_advice_for_a_column_of_sequences_reads_them(file):
    path = file('user,path\nu1,"a,b,c"\nu2,"b,c"\nu3,"a,c"\n')
    with pytest.raises(bk.DataError) as caught:
        bk.load(path, layout="sequences")
    found = bk.sequences(path, layout="sequences", min_count=2, min_size=2, **caught.value.advice)
    assert found_patterns(found) == {(("a",), ("c",)): 2, (("b",), ("c",)): 2}


@pytest.mark.parametrize("layout", ["sequences", "baskets"])
@pytest.mark.parametrize(
    "text", ["user,path\nu1,a,b,c\nu2,b,c\nu3,a\n", "user,step1,step2\nu1,a,b\nu2,b,c\nu3,a,\n"]
)
def test_a_header_and_ids_are_no_items(file, text, layout):
    data = bk.load(file(text), layout=layout)
    assert (len(data), data.items.to_list()) == (3, ["a", "b", "c"])


def test_a_first_sequence_whose_items_never_recur_is_no_header(file):
    assert len(bk.load(file("home,search\nlogin,cart\ncart,pay\n"), layout="sequences")) == 3


def test_sequential_rules_rank_only_a_top():
    with pytest.raises(bk.OptionError, match="by= goes with top="):
        bk.sequential_rules(NESTED, layout="sequences", min_count=1, by="lift")


def test_an_spmf_file_is_known_by_its_content(file):
    path = file("@ITEM=1=tea\n1 -1 2 3 -1 -2\n1 3 -1 2 -1 -2\n", "any.txt")
    for layout in (None, "sequences"):
        assert "tea → 2 " in repr(bk.sequences(path, min_count=2, layout=layout))


def test_patterns_print_with_arrows_and_labels():
    shown = repr(bk.sequences(LINES, **COLUMNS, label="name", min_count=1, min_size=4))
    assert shown.startswith("1 pattern from 3 sequences (min_count=1, min_size=4)")
    assert "Tea → Bun, Jam → Tea " in shown


def test_a_length_of_time_may_be_spelled_in_any_way():
    counts = [
        bk.count_sequences(LINES, **COLUMNS, min_count=1, min_size=2, max_span=span)
        for span in ("2d", "48h", timedelta(days=2), 1, "1", "47h")
    ]
    assert counts == [10, 10, 10, 10, 10, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": None}, "Say how common"),
        ({"min_count": None, "top": 3, "kind": "maximal"}, "Say how common"),
        ({"kind": "closed", "max_gap": 1}, "only where any gap is allowed"),
        ({"max_gap": "3d"}, "have no times"),
        ({"max_gap": 0}, "number of elements from 1 up"),
        ({"max_span": 1.5}, "number of elements from 1 up"),
        ({"max_gap": "soon"}, "length of time"),
        ({"min_gap": 3, "max_gap": 2}, "min_gap=3 is above max_gap=2"),
        ({"ends_with": "tae"}, "Did you mean 'tea'"),
        ({"weight": [1, 2, 3]}, "weight= does not apply"),
        ({"time": "day"}, "per="),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(bk.OptionError, match=message):
        bk.sequences(NESTED, layout="sequences", **{"min_count": 1} | options)


@pytest.mark.parametrize("source", [["ab"], [{"a", "b"}], [[[["a"]]]], [["a"], [1]], 7])
def test_what_is_no_list_of_sequences(source):
    with pytest.raises(bk.DataError):
        bk.load(source, layout="sequences")


def test_an_empty_result_says_why():
    data = bk.load(NESTED, layout="sequences")
    assert "commonest item is in 100% of sequences" in bk.sequences(data, min_count=4).why_empty
    assert "No pattern with min_size=3 is in 2" in repr(bk.sequences(data, min_count=2, min_size=3))
    assert "No rule is in 3 sequences" in bk.sequential_rules(data, min_count=3).why_empty
    assert "no items" in bk.sequences([[], []], layout="sequences", top=5).why_empty


@pytest.mark.parametrize(
    "sequence", [list(range(60)), [list(range(60))], [range(30), range(30, 60)]]
)
def test_two_long_equal_sequences(sequence):
    data = bk.load([sequence] * 2, layout="sequences")
    for kind in ("closed", "maximal"):
        (only,) = bk.sequences(data, min_count=2, kind=kind)
        assert [item for element in only.sequence for item in element] == list(range(60))
    assert bk.count_sequences(data, min_count=2, min_size=59) == 61
    assert [row.sequence for row in bk.sequences(data, top=2)] == [[[0]], [[1]]]
    with pytest.raises(bk.TooLargeError, match=r"What fits: max_size=2 gives 1,830 patterns\.$"):
        bk.sequences(data, min_count=2, max_memory="1MB")


def test_too_many_rules_are_refused():
    with pytest.raises(bk.TooLargeError, match="max_size=2 gives 1,770 rules"):
        bk.sequential_rules([range(60)] * 2, layout="sequences", min_count=2, max_memory="1MB")


def test_a_journal_that_was_given_up_is_made_again(monkeypatch):
    data = bk.load([range(15)] * 2, layout="sequences")
    expected = bk.sequences(data, min_count=2, threads=1).to_polars()
    monkeypatch.setattr("basketry.mining.sequences.search._HOPEFUL_STEPS", 100)
    assert bk.sequences(data, min_count=2, threads=1).to_polars().equals(expected)


@pytest.mark.parametrize("ending", FORMATS)
def test_files_keep_the_rows_and_what_the_counts_mean(tmp_path, ending):
    data, path = bk.load(LINES, basket="order", label="name", **COLUMNS), tmp_path / f"a.{ending}"
    found = bk.sequences(data, min_count=1, max_gap=1, max_span="2d")
    for patterns in (found, found[:0], bk.sequences([[1, [2, 3]]], layout="sequences", top=9)):
        patterns.write(path)
        assert list(bk.read_sequences(path)) == list(patterns)
    found.write(path)
    assert bk.recount(bk.read_sequences(path), data).to_polars().equals(found.to_polars())
    rules = bk.sequential_rules(data, min_count=1)
    rules.write(path := tmp_path / f"rules.{ending}")
    assert found_rules(bk.recount(bk.read_rules(path), LINES, **COLUMNS)) == found_rules(rules)


@pytest.mark.parametrize("name", ["sequences-3.csv", "sequences-3.parquet"])
def test_files_saved_earlier(name):
    saved = bk.read_sequences(Path(__file__).parents[1] / "fixtures/saved" / name)
    assert found_patterns(saved) == EXPECTED
    assert saved.in_sequences.settings() == {"max_gap": 1}


def test_a_file_names_no_item_outside_its_rows(tmp_path):
    found = bk.sequences(NESTED, layout="sequences", min_count=2, starts_with="bun", min_size=2)
    found.write(path := tmp_path / "a.parquet")
    assert "bun" not in pl.read_parquet_metadata(path)["basketry"]


def test_what_takes_a_rule_for_one_about_baskets_is_refused():
    data = bk.load(NESTED, layout="sequences")
    rules = bk.sequential_rules(data, min_count=1)
    assert len(rules.sort("kulczynski")) == len(rules)
    for misuse in (
        lambda: rules.sort("odds_ratio"),
        lambda: bk.significant(rules),
        lambda: bk.productive(rules),
    ):
        with pytest.raises(bk.OptionError, match="sequential rules"):
            misuse()


@pytest.mark.skipif("BASKETRY_DATA" not in os.environ, reason="needs the public data")
def test_the_reference_counts():
    folder, data = Path(os.environ["BASKETRY_DATA"]), {}
    data["online_retail.seq.gz"] = bk.load(
        folder / "online_retail.csv.gz",
        basket=["CustomerID", "InvoiceDate"],
        item="StockCode",
        customer="CustomerID",
        time="InvoiceDate",
        where="Quantity > 0 AND UnitPrice > 0",
    )
    for row in json.loads((folder / "reference_sequences.json").read_text()):
        source = data.get(row["file"]) or data.setdefault(
            row["file"], bk.load(folder / row["file"])
        )
        found = getattr(bk, row["verb"])(source, **row["options"])
        assert (len(found), found.counts["count"].sum()) == (row["rows"], row["sum_of_counts"]), row


def test_the_commands(tmp_path):
    LINES.write_csv(lines := tmp_path / "lines.csv")
    words = [lines, "--customer", "who", "--time", "day", "--item", "item", "--min-count", 2]
    done = python("-m", "basketry", "sequences", *words, "--max-gap", "2d", "--ends-with", "tea")
    rows = pl.read_csv(done.stdout.encode())["sequence", "count", "max_gap"].rows()
    assert rows == [('[["jam"],["tea"]]', 2, "2d"), ('[["tea"]]', 3, "2d")]
    assert python("-m", "basketry", "sequential-rules", *words, "--count").stdout == "2\n"
