"""What is said when a shop's results are misused, empty, or do not fit the screen."""

import runpy
import sys
from functools import cache
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import basketry as bk
from basketry.cli.output import show
from tests.support import python

EXAMPLES = runpy.run_path(Path(__file__).parents[2] / "examples/generate.py")
COLUMNS = ["Order", "Product", "Price", "Customer", "Date"]
GIFTS = pl.DataFrame(EXAMPLES["gifts"](8000), COLUMNS, orient="row").cast({"Date": pl.String})
VISITS = pl.DataFrame(EXAMPLES["visits"](300), [*COLUMNS[:2], "Customer", "Time"], orient="row")


@cache
def gifts():
    return bk.load(GIFTS, time="Date", period="quarter", amount="Price")


@cache
def visits():
    return bk.load(VISITS, basket="Order", item="Product", time="Time", period="quarter")


def with_unknown_buyers(lines):
    known = pl.col("Order").rank("dense") > 100
    return lines.with_columns(Customer=pl.when(known).then("Customer"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bk.significant(bk.substitutes(visits())), "rules of substitutes"),
        (lambda: bk.productive(bk.substitutes(visits())), "rules of substitutes"),
        (lambda: bk.Recommender(bk.substitutes(visits())), "rules of substitutes"),
        (lambda: bk.compare(visits(), rules=bk.substitutes(visits())), "rules of substitutes"),
        (lambda: bk.compare(visits(), rules=bk.next_visit(visits())), "rules of next_visit"),
        (lambda: bk.explain(visits(), bk.next_visit(visits())[0]), "rules of next_visit"),
        (lambda: bk.significant(bk.compare(gifts())), "rules of compare"),
        (lambda: bk.productive(bk.compare(gifts())), "rules of compare"),
        (lambda: bk.compare(gifts(), rules="rules.csv"), "read_rules"),
        (lambda: bk.compare(GIFTS, group="Date", where="Product = 'none'"), "no baskets"),
        (lambda: bk.compare([[7, 8]], [["007", "008"]]), "no item in common.* 7.*'007'"),
        (lambda: bk.discover(gifts(), top=20), r"head\(n\)"),
        (lambda: bk.discover(gifts(), group="Store"), "Give it to load"),
        (lambda: bk.discover(gifts(), period="month"), "when the baskets are read"),
        (lambda: bk.next_visit(GIFTS), r"says when, with time=\.$"),
        (lambda: bk.next_visit(visits(), customer=False), r"with customer=\.$"),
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
    assert "use --head" in python("-m", "basketry", "discover", "a.csv", "--top", "3").stderr


def test_an_empty_result_names_its_limits():
    why = bk.discover(gifts(), min_customers=5000, containing="candles").why_empty
    assert "min_customers=5000 and the items that you named" in why


def test_unknown_buyers_are_told_of():
    assert "goes for 100 here" in bk.discover(with_unknown_buyers(GIFTS)).remarks[0]
    pairs = bk.substitutes(with_unknown_buyers(VISITS), basket="Order", item="Product")
    assert pairs.remarks[1].endswith("100 here. That lowers buyer_share.")


def test_a_condition_has_rows_only_where_it_holds():
    lines = GIFTS.with_columns(late=pl.col("Date") >= "2024-07")
    by_name = bk.compare(lines, group="CASE WHEN late THEN 'true' ELSE 'early' END")
    expected = by_name.filter(pl.col("group") == "true").to_polars()
    assert len(expected) == len(by_name) / 2 == 1
    assert_frame_equal(bk.compare(lines, group="late").to_polars(), expected)


def test_a_screen_shows_a_rule_that_came_and_went():
    date = pl.col("Date").str.replace("2024-1", "2023-1")  # The last quarter comes first.
    changes = bk.compare(GIFTS.with_columns(date), time="Date", period="quarter")
    assert {row.change for row in changes.preview()} == {"new", "gone"}


def test_a_narrow_screen_keeps_items_whole_and_leads_to_all_rows(capsys, monkeypatch):
    rules = bk.discover(gifts())
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    show(rules, None, None, 20)
    shown = capsys.readouterr().out
    assert "modelling clay" in shown
    assert "--sort excess_amount" in shown
    show(rules, None, "excess_amount", 20)
    assert "not shown" not in capsys.readouterr().out
