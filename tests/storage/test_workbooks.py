"""A workbook is for people, and still comes back whole."""

import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import fastexcel
import numpy as np
import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

import basketry as bk
from basketry.cli.output import show
from basketry.storage.read import read
from tests.support import FIXTURES, TEA_ROOM

NAMES = ["=1+1", "007", "1/2", "NA", "<r>a</r>", "tea, green", "_x0041_", "a\nb"]
LINES = pl.DataFrame(
    {
        "order": [1, 1, 2, 2, 3, 3, 4],
        "code": ["01", "02", "01", "02", "01", "03", "03"],
        "name": ["tea", "jam, red", "tea", "jam, red", "tea", None, None],
        "price": ["1.50", "2.00", "1.50", "2.00", "1.50", "4.00", "4.00"],
    }
)
LABELLED = {"basket": "order", "item": "code", "label": "name", "min_count": 1}
VISITS = [[["a"], ["b", "c"]], [["a"], ["b"]]]


def with_statistics():
    rules = bk.rules(LINES, **LABELLED).with_measures("phi")
    values = {
        "p_value": np.array([1e-300, 0.1 + 0.2, np.nan, 1]),
        "family": pl.Series(["NA", "'=1", None, "007"]),
        "other_lift": np.array([np.inf, 1e-12, 2, -np.inf]),
        "other_n": pl.Series([1, 2, 3, 4]),
    }
    notes = {"Baskets": pl.Series(["1", "2", None, "4"]), "Seen": pl.Series([True, False] * 2)}
    return replace(rules, values=values, annotations=notes, remarks=("Mind the count.",))


RESULTS = {
    "statistics": with_statistics,
    "amounts": lambda: bk.itemsets(LINES, amount="price", **LABELLED).with_measures("lift"),
    "odd columns": lambda: replace(
        bk.itemsets([["a"], ["b"]], min_count=1),
        annotations={"id": pl.Series([7, 8]), "discount": pl.Series([None, 0.5])},
    ),
    "odd names": lambda: bk.itemsets([NAMES], min_count=1, max_size=1),
    "gaps": lambda: bk.rules(
        {"a": ["x", "x", "x"], "b": ["y", None, "z"]}, layout="table", min_count=1
    ),
    "long metadata": lambda: bk.itemsets([[f"{at}" * 9000] for at in range(9)], min_count=1),
    "nothing": lambda: bk.rules(TEA_ROOM, min_count=4),
}


def assert_same(saved, result):
    assert_frame_equal(saved.to_polars(), result.to_polars(), check_exact=True)
    for name in ("n", "settings", "cut", "remarks", "why_empty", "in_sequences"):
        assert getattr(saved, name) == getattr(result, name)


def sheet(path, name, **options):
    return fastexcel.read_excel(path).load_sheet(name, **options).to_polars()


def edited(path, edit, keep_metadata=True):
    """The workbook as a spreadsheet saves it again, with a sheet in front."""
    table, about = edit(sheet(path, "Rules")), sheet(path, "Basketry rules")
    with xlsxwriter.Workbook(path) as book:
        if keep_metadata:
            pl.DataFrame({"pivot": [1]}).write_excel(book, "Mine")
            about.write_excel(book, "Basketry rules")
        table.write_excel(book, "Rules")
    return path


@pytest.fixture
def saved(tmp_path):
    bk.rules(LINES, **LABELLED).sort("confidence").write(path := tmp_path / "rules.xlsx")
    return path


@pytest.mark.parametrize("name", RESULTS)
def test_nothing_is_lost(tmp_path, name):
    (result := RESULTS[name]()).write(path := tmp_path / "result.xlsx")
    assert_same(read(type(result), path), result)


def test_the_first_sheet_is_for_people(saved):
    table = sheet(saved, 0)
    assert table.columns[:3] == ["If a basket has", "it tends to have", "Baskets"]
    assert table.row(0)[:3] == ('"jam, red"', "tea", 2)
    assert table["Left codes"][0] == "02"
    with zipfile.ZipFile(saved) as book:
        page = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
        formats = re.findall('formatCode="([^"]*)"', book.read("xl/styles.xml").decode())
    assert page.find(".//{*}pane").get("state") == "frozen"
    assert page.find("{*}autoFilter").get("ref") == f"A1:{chr(64 + table.width)}5"
    hidden = [
        table.columns[at - 1]
        for span in page.iterfind(".//{*}col[@hidden]")
        for at in range(int(span.get("min")), int(span.get("max")) + 1)
    ]
    assert hidden == ["antecedent", "consequent", "antecedent_count", "consequent_count", "n"]
    assert any("0.0%" in code for code in formats) and any("∞" in code for code in formats)


def test_the_summary_explains_every_heading(saved):
    summary = dict(sheet(saved, "Summary", header_row=None).rows())
    assert next(iter(summary)) == "4 rules from 4 baskets"
    assert summary["Minimum baskets"] == "1"
    assert all(summary[heading] for heading in sheet(saved, 0).columns[:-5])


def test_users_text_stays_text(tmp_path):
    (sets := RESULTS["odd names"]()).write(path := tmp_path / "sets.xlsx")
    with zipfile.ZipFile(path) as book:
        page = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    assert page.find(".//{*}f") is None
    assert {row[0].get("t") for row in page.iterfind(".//{*}row")} == {"inlineStr"}
    shown = {"tea, green": '"tea, green"', "a\nb": "a b"}
    assert sheet(path, 0)["Items"].to_list() == [shown.get(*row.items * 2) for row in sets]


def test_a_pattern_has_arrows(tmp_path):
    patterns = bk.sequences(VISITS, layout="sequences", min_count=1)
    patterns.write(path := tmp_path / "patterns.xlsx")
    assert "a → b, c" in sheet(path, 0)["Pattern"]
    assert_same(bk.read_sequences(path), patterns)
    with pytest.raises(bk.DataError, match="Use read_sequences"):
        bk.read_rules(path)
    with pytest.raises(bk.DataError, match="saved patterns"):
        bk.load(path)


def test_saved_itemsets_are_not_taken_for_baskets(tmp_path):
    RESULTS["amounts"]().write(path := tmp_path / "sets.xlsx")
    with pytest.raises(bk.DataError, match="saved itemsets"):
        bk.load(path)


def test_it_is_read_as_people_left_it(saved):
    before = bk.read_rules(saved).to_polars()
    notes = {"Owner": pl.Series(["Ann", None, "Bo"]), "Shelf": pl.Series([3, 1, 2])}
    after = bk.read_rules(edited(saved, lambda table: table[:0:-1].with_columns(**notes)))
    assert_frame_equal(after.to_polars(), before[:0:-1].with_columns(**notes))


def test_names_that_left_their_rows_are_refused(saved):
    with pytest.raises(bk.DataError, match="Sort whole rows"):
        bk.read_rules(edited(saved, lambda table: table.with_columns(pl.first().reverse())))


def test_the_table_alone_is_refused(saved):
    with pytest.raises(bk.DataError, match="hidden sheet"):
        bk.read_rules(edited(saved, lambda table: table, keep_metadata=False))


def test_the_command_puts_the_best_first(tmp_path):
    show(bk.rules(TEA_ROOM, min_count=1), path := tmp_path / "rules.xlsx", None, None)
    assert sheet(path, 0)["Lift"].is_sorted(descending=True)


def test_a_workbook_of_format_version_3():
    """This file is never to be written again, whatever becomes of the headings."""
    saved, rules = bk.read_rules(FIXTURES / "saved/rules-3.xlsx"), with_statistics()
    assert_frame_equal(saved.to_polars(), rules.to_polars(), check_row_order=False)
