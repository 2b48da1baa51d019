"""Customers are the unit of evidence, and groups and basket sizes explain what they can."""

import pickle
import sqlite3
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry.model.lists import lists_of_rows
from basketry.stats.strata import expected_counts, strata_of
from tests.shops import JOURNEY, RETAIL, clean_retail, journey
from tests.shuffles import as_lines, plant, private_habits, shop

LINES = {"basket": "basket", "item": "item"}


def itemsets_of(rules):
    return {frozenset(rule.antecedent + rule.consequent) for rule in rules}


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 200), st.booleans())
def test_customers_equal_a_count_in_sql(seed, baskets, weighted):
    held, customer, group = shop(seed, baskets, items=5, customers=9)
    lines = as_lines(~held, customer, group).with_columns(
        pl.col("customer").replace(0, None), copies=pl.col("basket") % 3 * weighted + 1
    )
    data = bk.load(lines, **LINES, customer="customer", weight="copies")
    rules = bk.rules(data, min_count=1, max_size=3)
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE lines (basket, item, customer, shop, copies)")
    database.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?)", lines.rows())
    for rule in list(rules)[::7]:
        items = rule.antecedent + rule.consequent
        customers, share = database.execute(
            f"""SELECT COUNT(*), 1.0 * MAX(own) / SUM(own) FROM (
                SELECT SUM(copies) AS own FROM (
                    SELECT basket, customer, copies FROM lines
                    WHERE item IN ({", ".join(map(str, items))})
                    GROUP BY basket HAVING COUNT(*) = {len(items)}
                ) GROUP BY COALESCE(customer, 'basket ' || basket))"""
        ).fetchone()
        page = bk.explain(data, rule)
        assert (page.customers, page.top_customer_share) == (customers, share)


def with_one_habit(seed):
    """Many customers buy 30 with 12. One alone buys 38 with 39, every time."""
    held, customer, group = shop(seed)
    held, customer = plant(held, seed, (30, 12)), customer + 1
    held[:150, 38:], customer[:150] = True, 7
    return as_lines(held, customer, group)


def test_a_private_habit_is_no_rule(tmp_path):
    lines = with_one_habit(1)
    assert frozenset({38, 39}) in itemsets_of(bk.discover(lines, **LINES, customer=False))
    data = bk.load(lines, **LINES)
    assert "Customers are in 'customer' (customer=False turns that off)." in data.notes
    assert frozenset({38, 39}) in itemsets_of(bk.discover(data, customer=False))
    (rule,) = found = bk.discover(data)
    both = lines.filter(pl.col("item").is_in([12, 30])).filter(pl.len().over("basket") == 2)
    own = both["customer"].value_counts()["count"]
    assert (rule.customers, rule.top_customer_share) == (len(own), own.max() / own.sum())
    assert f"Customers: {len(own)} bought both sides" in str(bk.explain(data, rule))
    assert "customers" in repr(found)
    assert "customer=False" in bk.discover(data, min_customers=1000).why_empty

    rules = bk.rules(lines, **LINES, min_count=20, max_size=2)
    kept = bk.significant(rules)
    assert {frozenset({12, 30}), frozenset({38, 39})} & itemsets_of(kept) == {frozenset({12, 30})}
    assert frozenset({38, 39}) not in itemsets_of(
        bk.significant(rules, holdout=with_one_habit(2), **LINES)
    )
    rules.write(tmp_path / "rules.parquet")
    for saved in bk.read_rules(tmp_path / "rules.parquet"), pickle.loads(pickle.dumps(rules)):
        with pytest.raises(bk.DataError, match="customers"):
            bk.significant(saved)
        assert bk.significant(saved, data=data).to_polars().equals(kept.to_polars())


@pytest.mark.parametrize(
    ("nature", "naive", "fair"),
    [
        ({"habits": 2.5, "customers": 100}, {"customer": False}, {}),
        ({"seasons": 1.5, "groups": 6}, {}, {"group": "shop"}),
    ],
    ids=["habits", "seasons"],
)
def test_nulls(nature, naive, fair):
    runs = [as_lines(*shop(seed, **nature)) for seed in range(20)]
    assert len(bk.discover(runs[0], **LINES, **naive)) > 3
    assert sum(bool(len(bk.discover(lines, **LINES, **fair))) for lines in runs) <= 3


def test_what_many_share_is_found_among_habits_and_seasons():
    planted = [(10, 30), (11, 31), (12, 32), (13, 33), (0, 1, 34), (2, 3, 35)]
    found = 0
    for seed in range(5):
        held, *others = shop(seed, 8000, customers=1000, groups=4, seasons=0.5, habits=0.7)
        rules = bk.discover(as_lines(plant(held, seed, *planted), *others), **LINES, group="shop")
        found += len(itemsets_of(rules) & set(map(frozenset, planted)))
    assert found >= 0.9 * 5 * len(planted)


def test_expected_counts_add_up_as_real_ones_do():
    held, *others = shop(3, groups=3, seasons=1)
    data = bk.load(as_lines(held, *others), **LINES, group="shop")
    pairs = np.array([*combinations(range(40), 2)], np.uint32)
    expected = expected_counts(strata_of(data), lists_of_rows(pairs))
    sizes = held.sum(axis=1)
    assert expected.sum(axis=0) == pytest.approx(
        np.bincount(others[1], sizes * (sizes - 1) / 2), 0.01
    )


@pytest.mark.parametrize(
    ("header", "cells", "customers"),
    [
        ("Customer ID,Customer Name", ["1,A", "2,A", "2,A", "3,B"], [1, 2, 3]),
        ("household_id", ["1", "2", "2", ""], [1, 2, None]),
        ("Customer", ["Guest", "Al", "Al", "Bo"], [None, "Al", "Bo"]),
        ("Customer", ["Al", "Al", "Bo", "Bo"], None),  # It varies within a basket.
        ("Customer,Client", ["1,1", "2,2", "2,2", "3,3"], None),
        ("Customer", ["Al"] * 4, None),
        ("User", ["Al", "Bo", "Bo", "Cy"], None),
    ],
)
def test_customers_are_found_by_name(file, header, cells, customers):
    lines = map(",".join, zip(["1,a", "2,a", "2,b", "3,b"], cells, strict=True))
    data = bk.load(file("\n".join([f"basket,item,{header}", *lines])), **LINES)
    found = data.attribute("customer")
    spelled = customers and [name and str(name) for name in customers]
    assert (None if found is None else found.cast(pl.String).to_list()) == spelled


def test_one_id_for_all_guests_is_no_customer():
    held, customer, group = shop(1)
    guests = np.arange(len(held)) % 2 == 0
    lines = as_lines(plant(held, 1, (30, 12)), np.where(guests, 0, customer + 1), group)
    assert itemsets_of(bk.discover(lines, **LINES)) == {frozenset({12, 30})}
    assert bk.load(as_lines(held, customer, group), **LINES).attribute("customer").min() == 0


def test_retail():
    pairs = itemsets_of(bk.discover(clean_retail(), **RETAIL, max_size=2))
    assert len(pairs) > 5000
    assert frozenset({"21927", "22467"}) not in pairs
    seasonal, by_month = frozenset({"22865", "22086"}), {"time": "InvoiceDate", "period": "month"}
    assert seasonal in pairs - itemsets_of(
        bk.discover(clean_retail(), **RETAIL, **by_month, max_size=2)
    )
    habits = private_habits(clean_retail().drop("Description"), 1)
    assert not len(bk.discover(habits, basket="InvoiceNo", item="StockCode", max_size=2))


def test_shuffled_categories_of_a_real_shop():
    lines = journey().join(journey("products"), "product_id", maintain_order="left")
    lines = lines.select("basket_id", pl.col("product_category").shuffle(1)).drop_nulls()
    assert not len(
        bk.discover(lines, basket=JOURNEY["basket"], item="product_category", max_size=2)
    )


@pytest.mark.parametrize("sizes", [[5], [1], [2, 3]])
def test_a_pair_that_makes_its_baskets_larger_is_not_explained_by_their_size(sizes):
    dice = np.random.default_rng(1)
    baskets = [dice.choice(30, dice.choice(sizes), replace=False).tolist() for _ in range(2000)]
    assert itemsets_of(bk.discover([[*b, 30, 31] for b in baskets[:100]] + baskets[100:])) == {
        frozenset({30, 31})
    }
    assert not len(bk.discover([[*b, 30] for b in baskets[:300]] + baskets[300:]))


def test_one_huge_buyer_hides_nothing():
    held, customer, group = shop(1)
    customer[:1200] = 400
    (rule,) = bk.discover(as_lines(plant(held, 1, (30, 12)), customer, group), **LINES)
    assert (*rule[:2], rule.top_customer_share > 0.25, rule.excess_low > 0) == (
        [30],
        [12],
        True,
        True,
    )
