"""Counting given itemsets, and making rules of them."""

import math

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from tests import naive
from tests.support import (
    TEA_ROOM,
    case_baskets,
    found_rules,
    found_sets,
    random_baskets,
    small_baskets,
)

SHOP = case_baskets("shop")


@given(small_baskets, st.data())
def test_count(baskets, data):
    items = sorted({item for basket in baskets for item in basket})
    wanted = data.draw(st.lists(st.lists(st.sampled_from(items), max_size=5))) if items else [[]]
    assert bk.load(baskets).count(wanted) == [naive.count(baskets, items) for items in wanted]


def test_count_over_several_tiles_with_weights():
    baskets = random_baskets(1, 3000, 150, 30, patterns=2)
    wanted = [basket[:size] for basket in baskets[:25] for size in (1, 2, 3, 7)]
    data = bk.load(baskets * 30, weight=[5] * 90_000)
    assert data.count(wanted) == [150 * naive.count(baskets, items) for items in wanted]


def test_count_names_the_nearest_item():
    with pytest.raises(bk.OptionError, match="Did you mean 'scone'"):
        bk.load(TEA_ROOM).count([["scones"]])
    with pytest.raises(bk.OptionError, match="list of itemsets"):
        bk.load(TEA_ROOM).count(["tea", "jam"])


@given(small_baskets, small_baskets)
def test_recount(baskets, others):
    rules, sets = bk.rules(baskets, min_count=2, max_size=3), bk.itemsets(baskets, min_count=2)
    again = bk.recount(rules, others)
    assert again.n == len(others)
    assert list(found_rules(again).items()) == [
        ((left, right), tuple(naive.count(others, items) for items in (left + right, left, right)))
        for left, right in found_rules(rules)
    ]
    assert found_sets(bk.recount(sets, others)) == {
        s: naive.count(others, s) for s in found_sets(sets)
    }


def test_recount_of_an_unseen_antecedent_has_no_confidence():
    assert math.isnan(bk.recount(bk.rules([["a", "b"]], min_count=1), [["c"]])[0].confidence)


def test_recount_never_matches_text_with_integers():
    with pytest.raises(bk.DataError, match="one is text"):
        bk.recount(bk.rules([[1, 2]], min_count=1), [["1", "2"]])


@given(
    small_baskets, st.sampled_from(["all", "closed"]), st.integers(1, 4), st.sampled_from([0, 0.6])
)
def test_complete_itemsets_need_no_data(baskets, kind, min_count, min_confidence):
    options = {"min_count": min_count, "min_confidence": min_confidence}
    rules = bk.rules(bk.itemsets(baskets, min_count=1, kind=kind), **options)
    assert found_rules(rules) == naive.rules(baskets, kind=kind, **options)


@given(
    small_baskets,
    st.sampled_from(["all", "closed", "maximal"]),
    st.integers(0, 9),
    st.none() | st.integers(2, 4),
)
def test_some_itemsets_give_right_counts_or_an_error(baskets, kind, rows, max_size):
    sets = bk.itemsets(baskets, min_count=1, kind=kind)
    sets = sets.sort("count", descending=False).head(rows) if rows else sets
    expected = {
        (left, right): (count, naive.count(baskets, left), naive.count(baskets, right))
        for items, count in found_sets(sets).items()
        for left, right in naive.splits(items)
        if len(items) <= (max_size or 9)
    }
    assert found_rules(bk.rules(sets, data=baskets, max_size=max_size)) == expected
    try:
        assert found_rules(bk.rules(sets, max_size=max_size)) == expected
    except bk.DataError as error:
        assert "data=" in str(error)


def test_missing_subsets_are_named():
    sets = bk.itemsets(TEA_ROOM, min_count=2).filter(pl.col("items") != ["scone"])
    with pytest.raises(bk.DataError, match=r"1 subset .* \['scone'\]"):
        bk.rules(sets)


def test_a_threshold_below_the_mined_one_is_an_error():
    with pytest.raises(bk.OptionError, match="go down to a count of 3"):
        bk.rules(bk.itemsets(SHOP, min_count=3), min_count=2)


def test_other_data_is_not_mixed_in():
    with pytest.raises(bk.DataError, match="not counted in this data"):
        bk.rules(bk.itemsets(SHOP, min_count=2, kind="maximal"), data=SHOP[1:])


def test_subsets_that_would_not_fit_are_refused():
    with pytest.raises(bk.TooLargeError, match="subsets"):
        bk.rules([range(100)] * 2, min_count=2, kind="closed")


def test_data_is_checked_even_when_no_count_is_missing():
    with pytest.raises(bk.DataError, match="not counted in this data"):
        bk.rules(bk.itemsets(SHOP, min_count=2), data=SHOP, exclude="Milk")


def test_given_itemsets_never_pass_for_more_than_they_are():
    assert bk.rules(bk.itemsets(SHOP, min_count=2, kind="maximal"), min_count=3, data=SHOP).cut
    assert not bk.rules(SHOP, min_count=3, kind="maximal").cut
    with pytest.raises(bk.OptionError, match="mined with max_size=2"):
        bk.rules(bk.itemsets(SHOP, min_count=2, max_size=2), max_size=3)
