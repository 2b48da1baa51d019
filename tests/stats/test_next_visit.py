import numpy as np
import polars as pl
import pytest

import basketry as bk
from tests.shoppers import COLUMNS, Shop, in_sql, pairs_of

PLANTED = {(item, item + 1) for item in range(0, 10, 2)}


def with_sequels(shop, chance=0.25):
    held = shop.draw()
    for first, second in sorted(PLANTED):
        held[:, second] |= shop.after(held[:, first]) & shop.happens(chance)
    return held


@pytest.fixture(scope="module")
def lines():
    """Some customers come once, some baskets have none, and some share a time."""
    shop = Shop(0, customers=400, visits=(1, 30))
    known = pl.when(pl.col("basket") % 19 > 0).then("customer")
    return shop.lines(with_sequels(shop, 0.4)).with_columns(known, pl.col("time").dt.truncate("1d"))


def seasons(shop):
    shop.chances *= 1 + 0.9 * np.sin(shop.days[:, None] / 58 + np.arange(30))
    return shop.draw()


def brief_offers(shop):
    shop.chances[:, :10] = 0.6 * (shop.days[:, None] // 30 == np.arange(10))
    return shop.draw()


def large_shops_after_quick_trips(shop):
    quick = np.arange(len(shop.owners)) % 2 == 0
    shop.chances[quick] *= 0.1
    shop.chances[:, 0] = np.where(quick, 0.9, 0.1)
    return shop.draw()


def spells(shop):
    """As with a baby: for a while, a customer buys ten items, and then no more."""
    start = 365 * shop.dice.random(250)[shop.owners]
    shop.chances[:, :10] = 0.6 * (abs(shop.days - start) < 45)[:, None]
    return shop.draw()


def one_traders_routine(shop):
    held = shop.draw()
    trader = shop.owners == 0
    held[trader, 0] = shop.happens(0.5)[trader]
    held[trader, 1] = shop.after(held[:, 0])[trader]
    return held


def test_visits_in_random_order_give_a_rule_in_at_most_3_of_20_runs():
    def found(shop):
        held = with_sequels(shop)
        held[:, 11] |= held[:, 10]  # What is bought together stays so.
        return bk.next_visit(
            shop.load(held[np.lexsort([shop.dice.random(len(held)), shop.owners])])
        )

    assert sum(len(found(Shop(seed))) > 0 for seed in range(20)) <= 3


@pytest.mark.parametrize(
    "null", [seasons, brief_offers, large_shops_after_quick_trips, spells, one_traders_routine]
)
def test_what_else_puts_items_in_order_makes_no_rule(null):
    assert sum(len(bk.next_visit(shop.load(null(shop)))) > 0 for shop in map(Shop, range(5))) <= 1


@pytest.mark.parametrize(
    "shape", [{"customers": 400}, {"customers": 6000, "visits": (2, 3)}], ids=["regulars", "few"]
)
def test_90_percent_of_planted_rules_are_found(shape):
    shops = [Shop(seed, **shape) for seed in range(6)]
    found = [
        pair for shop in shops for pair in pairs_of(bk.next_visit(shop.load(with_sequels(shop))))
    ]
    true = sum(pair in PLANTED for pair in found)
    assert true >= 0.9 * len(PLANTED) * len(shops)
    assert true >= 0.95 * len(found)


def test_items_that_take_turns_give_both_rules():
    shop = Shop(0)
    held, odd = shop.draw(), np.arange(len(shop.owners)) % 2 == 1
    held[:, 0], held[:, 1] = odd & shop.happens(0.5), ~odd & shop.happens(0.5)
    assert set(pairs_of(bk.next_visit(shop.load(held)))) == {(0, 1), (1, 0)}


def test_counts_equal_those_of_sql(lines):
    query = """
        WITH visits AS (
            SELECT customer, time, max(item = :a) AS a, max(item = :b) AS b
            FROM lines WHERE customer IS NOT NULL GROUP BY customer, time),
        steps AS (
            SELECT customer, a, lead(b) OVER (PARTITION BY customer ORDER BY time) AS b FROM visits)
        SELECT sum(a * b), sum(a), sum(b), count(*), count(DISTINCT iif(a * b, customer, NULL))
        FROM steps WHERE b IS NOT NULL"""
    found = bk.next_visit(lines, **COLUMNS)
    assert set(pairs_of(found)) == PLANTED
    counted = in_sql(lines, query, [{"a": a, "b": b} for a, b in pairs_of(found)])
    assert [(*rule[2:6], rule.customers) for rule in found] == counted


def test_either_side_can_be_chosen(lines):
    data = bk.load(lines, **COLUMNS)
    assert pairs_of(bk.next_visit(data, antecedent=2)) == [(2, 3)]
    assert sorted(pairs_of(bk.next_visit(data, consequent=[1, 5]))) == [(0, 1), (4, 5)]


def test_an_empty_result_says_why(lines):
    once = bk.next_visit(lines.with_columns(customer="basket"), **COLUMNS)
    assert "No customer has two visits" in once.why_empty
    assert "min_customers=999" in bk.next_visit(lines, min_customers=999, **COLUMNS).why_empty
    assert "their habits" in bk.next_visit(lines, antecedent=20, **COLUMNS).why_empty


def test_what_does_not_apply_is_refused(lines):
    with pytest.raises(bk.OptionError, match="no ranges"):
        bk.next_visit(lines.with_columns(price=pl.col("basket") % 3), value="price", **COLUMNS)
    with pytest.raises(bk.OptionError, match="customer= and time="):
        bk.next_visit([["tea", "jam"], ["tea"]])


def test_the_rules_are_not_taken_for_those_of_one_basket(lines, tmp_path):
    bk.next_visit(lines, **COLUMNS).write(path := tmp_path / "rules.csv")
    with pytest.raises(bk.OptionError, match="two baskets"):
        bk.recount(bk.read_rules(path), lines, **COLUMNS)


def test_rows_are_the_same_on_any_number_of_threads(lines):
    one, three = (bk.next_visit(lines, threads=n, **COLUMNS).to_polars() for n in (1, 3))
    assert one.equals(three)


def test_a_saved_result_reloads(lines, tmp_path):
    found = bk.next_visit(lines, **COLUMNS)
    found.write(path := tmp_path / "rules.parquet")
    assert bk.read_rules(path).to_polars().equals(found.to_polars())
    assert repr(bk.read_rules(path)) == repr(found)
