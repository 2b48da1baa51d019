import csv
import io
import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry.storage import metadata, write
from tests.support import FILES, FIXTURES, TEA_ROOM, case_baskets, found_rules, needs_posix, python

ENDINGS = ["csv", "csv.gz", "jsonl", "jsonl.gz", "parquet", "xlsx", "pmml"]
LINES = pl.DataFrame(
    {"order": [1, 1, 1, 2], "code": ["007", "b", "c", "b"], "name": ["tea", "tea", None, "tea"]}
)


def again(result, path):
    result.write(path)
    return (bk.read_rules if isinstance(result, bk.Rules) else bk.read_itemsets)(path)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("verb", [bk.itemsets, bk.rules])
@pytest.mark.parametrize(
    ("source", "options"),
    [
        (FILES / "odd_items.csv", {"layout": "baskets"}),
        ([[1, 2**62, -3], [1], []], {}),
        (LINES, {"basket": "order", "item": "code", "label": "name"}),
        ([["a", "b"]], {"weight": [10**14]}),
    ],
)
def test_round_trip(tmp_path, ending, verb, source, options):
    result = verb(source, min_count=1, **options)
    saved = again(result, tmp_path / f"result.{ending}")
    assert saved.to_polars().equals(result.to_polars())
    assert saved.n == result.n


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "xlsx"])
@settings(max_examples=25)
@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=20), min_size=1, max_size=3))
def test_any_text_survives(tmp_path, ending, items):
    result = bk.itemsets([[*items, "x"]], min_count=1)
    assert list(again(result, tmp_path / f"result.{ending}")) == list(result)


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_empty_result(tmp_path, ending):
    result = bk.rules(TEA_ROOM, min_count=4)
    assert again(result, tmp_path / f"result.{ending}").to_polars().equals(result.to_polars())


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_several_batches(tmp_path, ending):
    result = bk.rules([list("abcdefghijkl")], min_count=1)
    assert len(list(result.batches())) > 1
    assert again(result, tmp_path / f"result.{ending}").to_polars().equals(result.to_polars())


def test_parquet_keeps_the_settings(tmp_path):
    result = bk.itemsets(TEA_ROOM, min_support=0.75, kind="closed").head(1)
    saved = again(result, tmp_path / "result.parquet")
    assert (saved.settings, saved.cut) == ({"min_support": 0.75, "kind": "closed"}, True)
    assert saved.lists.table.keys.to_list() == result[0].items


@pytest.mark.parametrize("ending", ENDINGS)
def test_rules_from_reloaded_itemsets(tmp_path, ending):
    shop = case_baskets("shop")
    saved = again(bk.itemsets(shop, min_count=2), tmp_path / f"sets.{ending}")
    assert found_rules(bk.rules(saved, min_confidence=0.7)) == found_rules(
        bk.rules(shop, min_count=2, min_confidence=0.7)
    )


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "xlsx"])
def test_files_of_format_version_1(ending):
    """These files are never to be written again."""
    rules = bk.read_rules(FIXTURES / f"saved/rules-1.{ending}")
    assert found_rules(rules) == {(("007",), ("b",)): (2, 2, 3), (("b",), ("007",)): (2, 3, 2)}
    assert rules.n == 4
    assert rules.to_polars()["antecedent_labels"].list.first().sort().to_list() == [
        "jam",
        "té, vert",
    ]
    sets = bk.read_itemsets(FIXTURES / f"saved/itemsets-1.{ending}")
    assert sorted(sets) == [([1], 2, 3, 2 / 3), ([1, 2], 1, 3, 1 / 3), ([2], 1, 3, 1 / 3)]


def test_files_of_format_version_2():
    """This file is never to be written again."""
    rules = bk.read_rules(FIXTURES / "saved/rules-2.parquet")
    columns = ["antecedent", "consequent", "count", "antecedent_count", "n"]
    assert rules.to_polars(columns).rows() == [(["age<=41"], ["care"], 2, 2, 3)]
    assert rules.n == 5
    new = {"age": [20, 35, 41.5], "job": ["vet", None, "nurse"]}
    assert bk.recount(rules, new).to_polars(columns[2:]).rows() == [(1, 1, 2)]


def test_files_of_format_version_3():
    """These files are never to be written again."""
    rules = bk.read_rules(FIXTURES / "saved/rules-3.parquet")
    assert found_rules(rules) == {(("tea",), ("food",)): (2, 3, 3)}
    assert rules.lists.table.unlisted[:4] == (3, 0, 0, 2)
    for ending in ("csv", "parquet"):
        warnings = bk.read_rules(FIXTURES / f"saved/events-3.{ending}")
        assert found_rules(warnings) == {(("slow",), ("then fault",)): (2, 2, 2)}
        assert warnings.lists.table.windows.options() == {"window": "1500ms", "horizon": "5s"}
    assert bk.read_itemsets(FIXTURES / "saved/itemsets-3.csv").lists.table.has_gaps


@pytest.mark.parametrize("ending", ENDINGS)
def test_added_measures_are_kept(tmp_path, ending):
    rules = bk.significant(bk.rules(TEA_ROOM * 30, min_count=1)).with_measures("jaccard", "phi")
    saved = again(rules, tmp_path / f"rules.{ending}")
    assert saved.columns == rules.columns
    assert (saved[0].jaccard, saved[0].p_value) == pytest.approx((2 / 3, rules[0].p_value))


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "xlsx"])
def test_columns_that_somebody_added_are_kept(file, tmp_path, ending):
    path = file(
        'items,count,n,"Owner, if any",Margin,Shelf,\n'
        '[1],1,4,"a ""b"", c",2.5,007,\n[2],3,4,,-1,12,\n'
    )
    sets = again(bk.read_itemsets(path).sort("Margin", descending=False), tmp_path / f"x.{ending}")
    assert sets.to_polars().drop("count", "n", "support").to_dict(as_series=False) == {
        "items": [[2], [1]],
        "Owner, if any": [None, 'a "b", c'],
        "Margin": [-1, 2.5],
        "Shelf": ["12", "007"],
    }
    assert bk.recount(sets, [[1]])[1].Shelf == "007"


def test_an_added_column_is_no_formula(file, tmp_path):
    bk.read_itemsets(file("items,count,n,=A1\n[1],1,4,=1+1\n")).write(out := tmp_path / "out.csv")
    assert out.read_text() == "items,count,n,support,'=A1\n[1],1,4,0.25,'=1+1\n"


@pytest.mark.parametrize("source", [TEA_ROOM, [[1, 2, 3], [1, 2]]])
@pytest.mark.parametrize(
    ("verb", "read"), [(bk.itemsets, bk.read_itemsets), (bk.rules, bk.read_rules)]
)
def test_a_folder_of_parts_as_spark_writes_it(tmp_path, source, verb, read):
    frame = verb(source, min_count=1).to_polars()
    (folder := tmp_path / "mined [1]").mkdir()
    with pytest.raises(bk.DataError, match="no file part-"):
        read(folder)
    for at, part in enumerate([frame.clear(), frame[:3], frame[3:]]):
        name = f"part-0000{at}-4f2a-c000.snappy.parquet"
        part.write_parquet(folder / name, compression="snappy")
        (folder / f".{name}.crc").write_text("crc")
    (folder / "_SUCCESS").touch()
    assert read(folder).to_polars().equals(frame)


@pytest.mark.parametrize("items", [[1, -2, 3], ['a"b', "c,d", "e\nf", "g"]])
def test_csv_quotes_just_the_cells_that_need_it(tmp_path, items):
    result = bk.itemsets([items], min_count=1)
    result.write(path := tmp_path / "sets.csv")
    rows = [(json.dumps(row.items, separators=(",", ":")), *row[1:]) for row in result]
    csv.writer(expected := io.StringIO(), lineterminator="\n").writerows([result.columns, *rows])
    assert path.read_bytes().decode() == expected.getvalue()


def test_no_cell_is_a_formula(tmp_path):
    result = bk.itemsets([["=1+1", "@a", "-2", "+3"]], min_count=1)
    result.write(tmp_path / "sets.csv")
    cells = [row[0] for row in csv.reader((tmp_path / "sets.csv").read_text().splitlines())][1:]
    assert list(map(json.loads, cells)) == [row.items for row in result]


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_file_that_someone_edited(file, end):
    path = file(end.join(["Items;count;n;support;note", '"[""b"",""a""]";1;4;0,9;x', ";;;;", ""]))
    assert list(bk.read_itemsets(path)) == [(["a", "b"], 1, 4, 0.25)]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("a,b\n1,2\n", "x.csv", "lacks the columns items, count, n"),
        ("items,count,n\ntea,1,2\n", "x.csv", "no JSON array"),
        ("items,count,n\n[1],3,2\n", "x.csv", "counts that cannot be"),
        ("items,count,n\n[],1,2\n", "x.csv", "lacks its items"),
        ("items,count,n\n[1],1,2\n[2],1,3\n", "x.csv", "different numbers"),
        ("PAR1", "x.parquet", "x.parquet"),
        ("PK", "x.xlsx", "x.xlsx"),
        ("{", "x.jsonl", "x.jsonl"),
        ("x", "x.csv.gz", "gzip"),
    ],
)
def test_a_bad_file(file, content, name, cause):
    with pytest.raises(bk.DataError, match=cause):
        bk.read_itemsets(file(content, name))


def test_a_later_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(metadata, "VERSION", 99)
    bk.rules(TEA_ROOM, min_count=1).write(path := tmp_path / "rules.parquet")
    monkeypatch.undo()
    with pytest.raises(bk.DataError, match="format 99"):
        bk.read_rules(path)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_failed_write_leaves_the_earlier_file(file, monkeypatch, ending):
    def fill_the_disk(result):
        yield result
        raise OSError(28, "No space left on device")

    path = file("earlier", f"rules.{ending}")
    monkeypatch.setattr(write, "_batches", fill_the_disk)
    with pytest.raises(bk.OutputError, match="No space left"):
        bk.rules(TEA_ROOM, min_count=1).write(path)
    assert path.read_text() == "earlier"
    assert list(path.parent.iterdir()) == [path]


def test_what_cannot_be_written(tmp_path):
    rules = bk.rules(TEA_ROOM, min_count=1)
    with pytest.raises(bk.OptionError, match="must end in"):
        rules.write(tmp_path / "rules.txt")
    with pytest.raises(bk.OutputError, match="no folder"):
        rules.write(tmp_path / "nowhere/rules.csv")
    with pytest.raises(bk.OutputError, match="A sheet holds"):
        bk.rules([range(13)], min_count=1).write(tmp_path / "rules.xlsx")
    with pytest.raises(bk.OutputError, match="A cell holds"):
        bk.itemsets([["x" * 40_000]], min_count=1).write(tmp_path / "sets.xlsx")
    assert not list(tmp_path.iterdir())


@needs_posix
def test_a_full_disk_under_a_workbook_leaves_nothing(tmp_path, monkeypatch):
    def fill_the_disk(*args):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("xlsxwriter.packager.Packager._write_styles_file", fill_the_disk)
    with pytest.raises(bk.OutputError, match="No space left"):
        bk.rules(TEA_ROOM, min_count=1).write(tmp_path / "rules.xlsx")
    assert not list(tmp_path.iterdir())


INTERRUPTED = """
import os, signal, sys, time
import basketry as bk
from basketry.storage import write

def interrupted(result):
    for turn in range(10_000):
        if turn == 3:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.05)
        yield result

rules, write._batches = bk.rules([list("abcdefgh")], min_count=1), interrupted
try:
    rules.write(sys.argv[1])
except KeyboardInterrupt:
    time.sleep(0.2)  # A second one would come here.
    print("stopped once")
"""


@needs_posix
def test_ctrl_c_during_a_parquet_write(tmp_path):
    done = python("-c", INTERRUPTED, tmp_path / "rules.parquet")
    assert (done.stdout, done.returncode) == ("stopped once\n", 0)
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())
