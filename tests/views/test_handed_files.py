"""Reports and workbooks write each kind of number as its reader expects."""

import zipfile

import polars as pl
import pytest

import basketry as bk
from basketry.cli.output import show
from basketry.views.shortlist import Shortlist, rounded, share
from tests.mining.test_amounts import loaded
from tests.support import TEA_ROOM
from tests.views.samples import embedded, prose

TILL = [{"tea": 19.99, "jam": 14.99}] * 10 + [{"tea": 19.99}] * 20 + [{"jam": 14.99}] * 5


@pytest.fixture
def page(tmp_path):
    return tmp_path / "report.html"


def test_a_report_of_bundles_gives_the_offer(page):
    bk.report(bk.bundles(loaded(TILL), margin=0.5), page)
    text = prose(page)
    assert text.startswith("Which items could be sold as a bundle?")
    assert "Discount 10% Margin 50%" in text
    assert "the set costs 34.98. A discount of 10% pays for itself if 31.1% of the 25 b" in text
    columns = {column["name"]: column for column in embedded(page)["columns"]}
    assert columns["bundle_price"]["style"] == "money"
    assert (columns["break_even"]["style"], columns["break_even"]["rising"]) == ("share", True)


@pytest.mark.parametrize(
    ("till", "margin", "reason"),
    [(TILL, 0.25, "even if the 25"), (TILL, 0.1, "even if the 25"), (TILL[:10], 1, "since no")],
)
def test_an_offer_that_cannot_pay_says_so_without_its_settings(page, till, margin, reason):
    bk.bundles(loaded(till), margin=margin).write(saved := page.with_suffix(".csv"))
    bk.report(bk.read_itemsets(saved), page)
    assert f"The discount does not pay, {reason}" in prose(page)


def test_a_workbook_of_bundles_has_prices_and_percentages(tmp_path):
    bk.bundles(loaded(TILL), margin=0.1).write(tmp_path / "offers.xlsx")
    with zipfile.ZipFile(tmp_path / "offers.xlsx") as book:
        styles = book.read("xl/styles.xml").decode()
    assert '∞&quot;;#,##0.0%"' in styles
    assert '"#,##0.0"' not in styles  # The price would be 35.0.


def test_the_lowest_come_first_where_they_are_best(tmp_path):
    offers = bk.bundles(loaded(TILL + [{"tea": 19.99, "bun": 1}] * 12), min_count=1)
    easiest, hardest = Shortlist(offers, "break_even").result
    assert easiest.break_even < hardest.break_even
    rules = bk.rules(TEA_ROOM, min_count=1).with_measures("fisher")
    show(rules, tmp_path / "best.csv", "fisher", 1)
    chances = rules.to_polars()["fisher"]
    best = bk.read_rules(tmp_path / "best.csv").to_polars()["fisher"].item()
    assert best == chances.min() < chances.max()


def test_sentences_round_halves_up_as_the_table_does():
    assert (share(162 / 288), share(0.00125), share(1)) == ("56.3%", "0.13%", "100%")
    assert (rounded(1.125, ",.2f"), rounded(1234.5, ",.0f")) == ("1.13", "1,235")


def test_writing_html_points_to_the_report(page):
    with pytest.raises(bk.OptionError, match=r"call report\(result, 'report.html'\)"):
        bk.rules(TEA_ROOM, min_count=1).write(page)


def test_a_comparison_from_pmml_shows_each_change_once(tmp_path):
    baskets = {
        "North": [["tea", "jam"], ["bun"]] * 80 + [["tea"], ["jam"]] * 5,
        "South": [["tea"], ["jam"]] * 80 + [["tea", "jam"], ["bun"]] * 5,
    }
    lines = [
        {"order": f"{store} {number}", "item": item, "store": store}
        for store, orders in baskets.items()
        for number, items in enumerate(orders)
        for item in items
    ]
    found = bk.compare(pl.DataFrame(lines), basket="order", item="item", group="store")
    found.write(tmp_path / "changes.pmml")
    assert len(bk.read_rules(tmp_path / "changes.pmml").preview()) == 1 < len(found)
