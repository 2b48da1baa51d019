"""Constraints and top-k, against filtering and sorting the naive result."""

from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from tests import naive
from tests.support import (
    ALGORITHMS,
    case_baskets,
    found_rules,
    found_sets,
    random_baskets,
    sizes,
    small_baskets,
)

SHOP = case_baskets("shop")
some_items = st.none() | st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=6)
few_items = st.none() | st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=2)
methods = st.sampled_from(
    [*({"algorithm": name} for name in ALGORITHMS), {"kind": "closed"}, {"kind": "maximal"}]
)
# The empty baskets make items rare, which the search takes advantage of.
full_baskets = st.builds(
    lambda baskets, empty: [*baskets, list("abcd"), list("efgh"), *[[]] * empty],
    small_baskets,
    st.sampled_from([0, 0, 400]),
)


def allowed(rules, antecedent=None, consequent=None, containing=None):
    return {
        (left, right): counts
        for (left, right), counts in rules.items()
        if set(left) <= set(antecedent or left)
        and set(right) <= set(consequent or right)
        and set(containing or ()) <= {*left, *right}
    }


def ranked(rules, by, n):
    def place(rule):
        (left, right), counts = rule
        return -naive.measures(*counts, n)[by], -counts[0], len(left + right), left, right

    return sorted(rules.items(), key=place)


@settings(max_examples=250)
@given(
    full_baskets,
    methods,
    few_items,
    st.integers(1, 4),
    st.integers(1, 3),
    sizes,
    st.none() | st.integers(1, 30),
)
def test_itemsets(baskets, method, containing, min_count, min_size, max_size, top):
    options = {
        "min_count": min_count,
        "min_size": min_size,
        "max_size": max_size and max(min_size, max_size),
    }
    every = naive.itemsets(baskets, method.get("kind", "all"), **options)
    expected = sorted(
        ((s, n) for s, n in every.items() if set(containing or ()) <= set(s)),
        key=lambda row: (-row[1], len(row[0]), row[0]),
    )[:top]
    options |= {"containing": containing, "top": top, **method}
    found = list(found_sets(bk.itemsets(baskets, **options)).items())
    assert found == expected if top else dict(found) == dict(expected)
    assert bk.count_itemsets(baskets, **options) == len(expected)


@settings(max_examples=400)
@given(
    full_baskets,
    methods,
    st.fixed_dictionaries(
        {"antecedent": some_items, "consequent": some_items, "containing": few_items}
    ),
    st.fixed_dictionaries(
        {
            "min_count": st.integers(1, 3),
            "min_confidence": st.sampled_from([0, 0, 0.6]),
            "min_lift": st.sampled_from([0, 0, 1.2]),
            "max_antecedent": sizes,
            "max_consequent": sizes,
            "min_size": st.sampled_from([1, 2]),
        }
    ),
    st.none()
    | st.tuples(st.integers(1, 25), st.sampled_from(["support", "confidence", "lift", "leverage"])),
)
def test_rules(baskets, method, constraints, options, best):
    expected = allowed(
        naive.rules(baskets, kind=method.get("kind", "all"), **options), **constraints
    )
    top, by = best or (None, None)
    options |= {**constraints, "top": top, "by": by}
    sets = bk.itemsets(baskets, min_count=options["min_count"], kind=method.get("kind"))
    with mock.patch("basketry.mining.top._FEW_RULES", 0):  # Or these would be ranked at once.
        mined = bk.rules(baskets, **method, **options)
    for result in (
        mined,
        bk.rules(sets, data=baskets if method.get("kind") == "maximal" else None, **options),
    ):
        found = found_rules(result)
        assert (
            list(found.items()) == ranked(expected, by, len(baskets))[:top]
            if best
            else found == expected
        )


@settings(max_examples=40)
@given(small_baskets, st.sampled_from([None, 1, 4, 12]), st.sampled_from([None, "confidence"]))
def test_the_best_of_few_rules_are_those_that_a_descent_finds(baskets, top, by):
    at_once = bk.rules(baskets, top=top, by=by)
    with mock.patch("basketry.mining.top._FEW_RULES", 0):
        descended = bk.rules(baskets, top=top, by=by)
    assert at_once.to_polars().equals(descended.to_polars())
    assert repr(at_once) == repr(descended)


@pytest.mark.parametrize("by", ["support", "confidence", "lift", "leverage"])
def test_top_rules_of_a_larger_input(by):
    baskets = random_baskets(2, 600, 100, 7)
    rules = bk.rules(baskets, top=50, by=by)
    floor = rules.settings.get("min_count", 1)
    assert floor == (10 if by in ("confidence", "lift") else 1)
    assert list(found_rules(rules).items()) == list(
        found_rules(bk.rules(baskets, min_count=floor, productive=True).sort(by).head(50)).items()
    )
    assert rules.cut


def test_more_rules_than_one_round_has_room_for():
    data = bk.load(random_baskets(1, 40, 13, 12, noise=0.1, patterns=1))
    assert (
        bk.rules(data, top=30, by="lift", min_count=1)
        .to_polars()
        .equals(bk.rules(data, min_count=1).sort("lift", limit=30).to_polars())
    )


@given(full_baskets)
def test_with_no_threshold_each_mirrored_pair_comes_once(baskets):
    found = found_rules(bk.rules(baskets))
    every = naive.productive(baskets, naive.rules(baskets, min_count=1))
    once = {
        (left, right): counts
        for (left, right), counts in every.items()
        if (counts[1], left) < (counts[2], right)
    }
    assert list(found.items()) == ranked(once, "leverage", len(baskets))[:100]


def test_the_defaults_are_stated(caplog):
    assert bk.rules(SHOP).settings == {
        "top": 100,
        "by": "leverage",
        "productive": True,
        "mirrored_once": True,
    }
    assert "top 100 productive rules by leverage, each mirrored pair once" in caplog.text
    assert "min_count=1" in repr(bk.rules(SHOP, top=3, by="lift"))


def test_giant_baskets_do_not_get_in_the_way():
    baskets = random_baskets(2, 600, 100, 7) + [range(40)] * 2
    assert len(bk.rules(baskets, max_memory="20MB")) == 100
    best = bk.itemsets([range(40)] * 2, top=45, max_memory="1MB")
    assert [len(row.items) for row in best] == [1] * 40 + [2] * 5
    with pytest.raises(bk.TooLargeError, match="must go down to a count of 2"):
        bk.rules([range(40)] * 2, max_size=99)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"consequent": "beer"}, "Did you mean 'Beer'"),
        ({"antecedent": []}, "names no item"),
        ({"top": 3, "by": "jaccard"}, "support, confidence, lift, leverage"),
        ({"min_count": 2, "by": "lift"}, "goes with top="),
        ({"top": 0}, "from 1 up"),
        ({"kind": "maximal"}, "how common"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(bk.OptionError, match=message):
        bk.rules(SHOP, **options)
