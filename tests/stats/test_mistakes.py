"""What is said when a shop's results are misused, empty, or do not fit the screen."""

import sys
from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import basketry as bk
from basketry.cli.output import show
from tests.support import python

ORDERS = bk.examples.orders()


@cache
def orders():
    return bk.load(ORDERS, time="Time", period="quarter", amount="Price")


def with_unknown_buyers(lines):
    known = pl.col("Order").rank("dense") > 100
    return lines.drop("Quantity").with_columns(Customer=pl.when(known).then("Customer"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bk.significant(bk.substitutes(orders())), "rules of substitutes"),
        (lambda: bk.productive(bk.substitutes(orders())), "rules of substitutes"),
        (lambda: bk.Recommender(bk.substitutes(orders())), "rules of substitutes"),
        (lambda: bk.compare(orders(), rules=bk.substitutes(orders())), "rules of substitutes"),
        (lambda: bk.compare(orders(), rules=bk.next_visit(orders())), "rules of next_visit"),
        (lambda: bk.explain(orders(), bk.next_visit(orders())[0]), "rules of next_visit"),
        (lambda: bk.significant(bk.compare(orders())), "rules of compare"),
        (lambda: bk.productive(bk.compare(orders())), "rules of compare"),
        (lambda: bk.compare(orders(), rules="rules.csv"), "read_rules"),
        (lambda: bk.compare(ORDERS, group="Time", where="Product = 'none'"), "no baskets"),
        (lambda: bk.compare([[7, 8]], [["007", "008"]]), "no item in common.* 7.*'007'"),
        (lambda: bk.substitutes(orders(), top=20), r"head\(n\)"),
        (lambda: bk.discover(orders(), group="Store"), "Give it to load"),
        (lambda: bk.discover(orders(), period="month"), "when the baskets are read"),
        (lambda: bk.next_visit(ORDERS), r"says when, with time=\.$"),
        (lambda: bk.next_visit(orders(), customer=False), r"with customer=\.$"),
        (
            lambda: bk.discover(
                [["a", "b"]], hierarchy={"a": "A", "b": "B"}, across="family", consequent="B"
            ),
            "consequent= takes items with across=",
        ),
    ],
)
def test_a_refusal_names_its_cause(call, message):
    with pytest.raises(bk.BasketryError, match=message):
        call()


def test_the_command_has_head_for_top():
    assert "use --head" in python("-m", "basketry", "compare", "a.csv", "--top", "3").stderr


def test_an_empty_result_names_its_limits():
    why = bk.discover(orders(), min_customers=5000, containing="candles").why_empty
    assert "min_customers=5000 and the items that you named" in why


def test_unknown_buyers_are_told_of():
    assert "goes for 100 here" in bk.discover(with_unknown_buyers(ORDERS)).remarks[0]
    pairs = bk.substitutes(with_unknown_buyers(ORDERS), basket="Order", item="Product")
    assert pairs.remarks[1].endswith("100 here. That lowers buyer_share.")


def test_a_condition_has_rows_only_where_it_holds():
    lines = ORDERS.with_columns(late=pl.col("Time").dt.month() >= 7)
    by_name = bk.compare(lines, group="CASE WHEN late THEN 'true' ELSE 'early' END")
    expected = by_name.filter(pl.col("group") == "true").to_polars()
    assert len(expected) == len(by_name) / 2 == 1
    assert_frame_equal(bk.compare(lines, group="late").to_polars(), expected)


def test_a_screen_shows_a_rule_that_came_and_went():
    # The last quarter comes first.
    date = pl.col("Time").cast(pl.String).str.replace("2024-1", "2023-1")
    changes = bk.compare(ORDERS.with_columns(date), time="Time", period="quarter")
    assert {row.change for row in changes.preview()} == {"new", "gone"}


def test_a_narrow_screen_keeps_items_whole_and_leads_to_all_rows(capsys, monkeypatch):
    rules = bk.discover(orders())
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    show(rules, None, None, 20)
    shown = capsys.readouterr().out
    assert "sleeping bag" in shown
    assert "--sort excess_amount" in shown
    show(rules, None, "excess_amount", 20)
    assert "not shown" not in capsys.readouterr().out
