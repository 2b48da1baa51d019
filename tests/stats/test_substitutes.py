import numpy as np
import polars as pl
import pytest

import basketry as bk
from tests.shoppers import COLUMNS, Shop, in_sql, pairs_of
from tests.shops import JOURNEY, journey

PLANTED = {frozenset((item, item + 1)) for item in range(0, 10, 2)}


def with_rivals(shop):
    """Of two rivals in a basket, one mostly goes."""
    held = shop.draw()
    for first in range(0, 10, 2):
        rows = np.flatnonzero(held[:, first] & held[:, first + 1] & shop.happens(0.8))
        held[rows, first + shop.dice.integers(2, size=len(rows))] = False
    return held


def unordered(rules):
    return {frozenset(map(int, pair)) for pair in pairs_of(rules)}


@pytest.fixture(scope="module")
def lines():
    """Some customers come once, and some baskets have none."""
    shop = Shop(0, visits=(1, 30))
    known = pl.when(pl.col("basket") % 9 > 0).then("customer")
    return shop.lines(with_rivals(shop)).with_columns(known)


def independent(shop):
    return shop.load(shop.draw())


def categories_of_two(shop):
    return shop.load(shop.draw(), hierarchy={item: f"c{item // 2}" for item in range(30)})


def different_people(shop):
    shop.chances *= (shop.owners[:, None] + np.arange(30)) % 2
    return shop.load(shop.draw())


def seasons(shop):
    shop.chances *= 1 + 0.9 * np.sin(shop.days[:, None] / 58 + np.arange(30))
    return shop.load(shop.draw())


def one_code_after_another(shop):
    shop.chances[:, :10] = 0.5 * ((shop.days[:, None] < 170) == np.arange(10) % 2)
    return shop.load(shop.draw())


def summer_and_winter(shop):
    shop.chances[:, :10] = 0.5 * ((abs(shop.days[:, None] - 190) < 70) == np.arange(10) % 2)
    return shop.load(shop.draw())


def stores_with_their_own_ranges(shop):
    shop.chances[:, :10] *= 2 * (shop.stores[:, None] == np.arange(10) % 2)
    return shop.load(shop.draw(), group="store")


def quick_trips(shop):
    quick = shop.happens(0.4)
    shop.chances[quick] *= 0.05
    shop.chances[:, 0] = np.where(quick, 0.9, 0.05)
    return shop.load(shop.draw())


def two_items_in_each_basket(shop):
    scores = shop.dice.exponential(size=shop.chances.shape) / shop.chances
    return shop.load(scores[:, :12].argsort().argsort() < 2)


def one_traders_rule(shop):
    shop.chances[shop.owners == 0, :2] = 0.5
    held = shop.draw()
    held[shop.owners == 0, 1] = ~held[shop.owners == 0, 0]
    return shop.load(held)


def drifting_tastes(shop):
    turns = 365 * shop.dice.random((2, 250, 30))[:, shop.owners]
    shop.chances *= 2 * ((shop.days[:, None] < turns[0]) == (turns[1] < 182.5))
    return shop.load(shop.draw())


@pytest.mark.parametrize("null", [independent, categories_of_two])
def test_independent_items_give_a_pair_in_at_most_3_of_20_runs(null):
    assert sum(len(bk.substitutes(null(Shop(seed)))) > 0 for seed in range(20)) <= 3


@pytest.mark.parametrize(
    "null",
    [
        different_people,
        seasons,
        one_code_after_another,
        summer_and_winter,
        stores_with_their_own_ranges,
        quick_trips,
        two_items_in_each_basket,
        one_traders_rule,
        drifting_tastes,
    ],
)
def test_what_else_keeps_items_apart_makes_no_substitutes(null):
    assert sum(len(bk.substitutes(null(Shop(seed)))) > 0 for seed in range(5)) <= 1


@pytest.mark.parametrize("options", [{}, {"time": None}, {"customer": False}])
def test_planted_rivals_are_found_and_nothing_else(options):
    for shop in map(Shop, range(3)):
        shop.chances[shop.owners == 0] = 0.2
        assert unordered(bk.substitutes(shop.load(with_rivals(shop), **options))) == PLANTED


def test_counts_equal_those_of_sql(lines):
    query = """
        WITH baskets AS (
            SELECT coalesce(customer, 'own ' || basket) AS who, max(item = :a) AS a,
                max(item = :b) AS b
            FROM lines GROUP BY basket),
        people AS (
            SELECT count(*) AS n, sum(a) AS a, sum(b) AS b, sum(a * b) AS both
            FROM baskets GROUP BY who)
        SELECT sum(both), sum(a), sum(b), sum(n), sum(a * b > 0), 1.0 * sum(a * b > 0) / sum(a > 0),
            sum(1.0 * a * b / n)
        FROM people"""
    found = bk.substitutes(lines, **COLUMNS)
    assert unordered(found) == PLANTED
    counted = in_sql(lines, query, [{"a": a, "b": b} for a, b in pairs_of(found)])
    for rule, (*counts, plain) in zip(found, counted, strict=True):
        assert [*rule[2:6], rule.customers, rule.buyer_share] == counts
        assert 0.7 * plain < rule.expected_count < plain + 1e-6


def test_a_pair_that_never_meets_is_included():
    shop = Shop(1)
    held = shop.draw()
    held[:, 1] &= ~held[:, 0]
    assert [rule.count for rule in bk.substitutes(shop.load(held))] == [0]


def test_asking_about_items_puts_them_on_the_left_and_each_pair_comes_once(lines):
    for item in 0, 1:
        assert pairs_of(bk.substitutes(lines, antecedent=item, **COLUMNS)) == [(item, 1 - item)]
    assert len(bk.substitutes(lines, antecedent=[0, 1, 2], **COLUMNS)) == 2


def test_a_hierarchy_keeps_pairs_within_a_category(lines):
    hierarchy = {0: "milk", 1: "milk", 2: "tea", 3: "soap", 4: "tea"}
    data = bk.load(lines, hierarchy=hierarchy, **COLUMNS)
    assert unordered(bk.substitutes(data)) == PLANTED - {frozenset((2, 3))}
    with pytest.raises(bk.OptionError, match="pass level="):
        bk.substitutes(data, antecedent="milk")


def test_items_of_different_errands_do_not_replace_each_other():
    shop = Shop(0)
    shop.chances *= 2 * (shop.stores[:, None] == np.arange(30) % 2)
    assert not len(bk.substitutes(shop.load(shop.draw())))


@pytest.mark.parametrize(
    "null", [quick_trips, two_items_in_each_basket, seasons, summer_and_winter]
)
def test_sizes_and_seasons_make_no_negative_rules(null):
    def found(shop):
        shop.chances[:] = 0.2
        return bk.substitutes(null(shop).to_polars(), **COLUMNS | {"customer": False})

    assert sum(len(found(Shop(seed))) > 0 for seed in range(5)) <= 1


def test_negative_rules_count_weights_and_say_what_they_are():
    rows = [("tea,jam", 300), ("coffee,jam", 200), ("tea,bun", 200), ("coffee,bun", 400)]
    rows += [("tea,coffee,bun,jam", 3), ("jam,bun", 300), ("tea,jam,bun", 300)]
    baskets = [items.split(",") for items, times in rows for _ in range(times)]
    frame = pl.DataFrame([(i.split(","), n) for i, n in rows], ["items", "times"], orient="row")
    found = bk.substitutes(baskets)
    assert (*pairs_of(found)[0], found[0].count) == ("coffee", "tea", 3)
    assert list(bk.substitutes(frame, item="items", weight="times")) == list(found)
    assert "different people" in " ".join(found.remarks)
    assert "customers" not in found.columns


def test_an_empty_result_says_why(lines):
    once = bk.substitutes(lines.with_columns(customer="basket"), **COLUMNS)
    assert "No customer has two baskets" in once.why_empty
    assert "expected together even 5" in bk.substitutes([["a", "b"], ["c"]]).why_empty
    assert "their habits" in bk.substitutes(lines, antecedent=20, **COLUMNS).why_empty
    assert "min_customers=999" in bk.substitutes(lines, min_customers=999, **COLUMNS).why_empty
    assert not len(bk.substitutes(lines, min_customers=225, **COLUMNS))


def test_what_does_not_apply_is_refused(lines):
    with pytest.raises(bk.OptionError, match="no table"):
        bk.substitutes(lines["store", "item"], layout="table")
    with pytest.raises(bk.OptionError, match="weight="):
        bk.substitutes(lines.with_columns(times=2), weight="times", **COLUMNS)
    with pytest.raises(bk.OptionError, match="no item '99'"):
        bk.substitutes(lines, antecedent=99, **COLUMNS)


def test_rows_are_the_same_on_any_number_of_threads(lines):
    one, three = (bk.substitutes(lines, threads=n, **COLUMNS).to_polars() for n in (1, 3))
    assert one.equals(three)


@pytest.mark.parametrize("suffix", ["parquet", "csv", "jsonl"])
def test_a_saved_result_reloads(lines, tmp_path, suffix):
    found = bk.substitutes(lines, **COLUMNS)
    found.write(path := tmp_path / f"pairs.{suffix}")
    again = bk.read_rules(path)
    assert again.to_polars(found.columns[2:]).equals(found.to_polars(found.columns[2:]))
    assert unordered(again) == PLANTED


def test_complete_journey_has_milks_and_eggs():
    found = bk.substitutes(journey(), time="transaction_timestamp", **JOURNEY)
    pairs = pairs_of(found)
    assert (995242, 1029743) in pairs[:5]
    assert (840361, 981760) in pairs
    category = dict(journey("products")["product_id", "product_category"].rows())
    assert sum(category[a] == category[b] for a, b in pairs[:20]) >= 15
