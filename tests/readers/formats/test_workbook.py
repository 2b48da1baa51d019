"""Which sheet is read, and how."""

import pytest
import xlsxwriter

import basketry as bk
from tests.support import baskets_of
from tests.workbooks import write_xlsx, xlsx_cell, xlsx_row

LINES = [["Order", "Product"], [1, "tea"], [1, "jam"], [2, "tea"]]
BASKETS = [{"tea", "jam"}, {"tea"}]


@pytest.fixture
def workbook(tmp_path):
    """Sheets whose names start with "_" are hidden."""

    def write(**sheets):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                sheet.hide() if name.startswith("_") else sheet.activate()
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)
        return tmp_path / "a.xlsx"

    return write


def test_hidden_and_empty_sheets_are_passed_over(workbook):
    path = workbook(_old=[LINES[0], [1, "rice"]], Empty=[], Now=LINES, _lists=LINES * 50)
    assert baskets_of(bk.load(path)) == BASKETS
    assert baskets_of(bk.load(path, sheet="_old")) == [{"rice"}]


@pytest.mark.parametrize(
    ("cover", "options"),
    [
        ([["March sales"], ["In pounds"]], {}),
        ([["Author", "Ann"], ["Month", "March"]], {}),
        ([["Region", "Sales"]] * 99, {"basket": "order", "item": "product"}),
    ],
)
def test_data_on_a_later_sheet(workbook, cover, options):
    path = workbook(Notes=cover, More=[["x"]], Data=LINES + LINES[1:] * 9)
    with pytest.raises(bk.DataError, match=r"'Notes', but .* 'Data'") as error:
        bk.load(path, **options)
    assert baskets_of(bk.load(path, **options, **error.value.advice)) == BASKETS
    assert bk.load(path, sheet="Notes", layout="baskets", header=False)


@pytest.mark.parametrize(("top", "left"), [(0, 0), (3, 27)])
def test_merged_cells(tmp_path, top, left):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().merge_range(0, 0, 20, 30, "")
        sheet = book.add_worksheet()
        sheet.merge_range(top, left, top + 1, left + 2, "Sales")
        sheet.write_row(top + 2, left, ["Order", "Product", "Shop"])
        sheet.merge_range(top + 3, left, top + 4, left, "A")
        sheet.write_column(top + 5, left, ["B", None, "C"])
        sheet.write_column(top + 3, left + 1, ["tea", "jam", "tea", "no order", "rice"])
        sheet.merge_range(top + 3, left + 2, top + 6, left + 2, "north")
    options = {"basket": "Order", "item": "Product", "where": "Shop = 'north'"}
    assert baskets_of(bk.load(path, **options)) == BASKETS


def test_a_long_text_merged_over_very_many_rows(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range(0, 0, 4999, 0, "x" * 32_000)
        sheet.write_column(0, 1, range(5000))
    with pytest.raises(bk.TooLargeError, match="will not fit"):
        bk.load(path, max_memory="100MB")


def test_stray_cells_are_named(tmp_path):
    strays = [
        f'<row r="{r}">{xlsx_cell("x", f"{c}{r}")}</row>' for c, r in [("XFD", 9), ("B", 20000)]
    ]
    write_xlsx(tmp_path / "a.xlsx", [xlsx_row("ab"), *strays, '<row><c r="C30000" s="1"/></row>'])
    with pytest.raises(bk.TooLargeError, match="reaches to B20000 and XFD9"):
        bk.load(tmp_path / "a.xlsx", max_memory="100MB")


def test_a_cell_beside_the_table_is_named(workbook):
    rows = [[None, *row] for row in LINES + LINES[1:] * 400]
    with pytest.raises(bk.DataError, match="the cell AA1205 lies outside"):
        bk.load(workbook(Data=[*rows, [None] * 26 + ["x"]]))


def test_the_notes_name_the_sheets_that_were_not_read(workbook):
    assert any("'Feb'" in note for note in bk.load(workbook(Jan=LINES, Feb=LINES)).notes)
