import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.options.thresholds import Thresholds
from tests.support import TEA_ROOM


@given(st.integers(1, 10**12), st.data(), st.sampled_from([-1, 0, 1]))
def test_the_minimum_count_is_the_first_whose_support_passes(n, data, nudge):
    support = data.draw(st.integers(1, n)) / n
    support = min(1, math.nextafter(support, support + nudge))
    count = Thresholds(min_support=support).minimum_count(n)
    assert (count - 1) / n < support <= count / n


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_support": 10}, "use min_count=10"),
        ({"min_support": 0}, r"fraction in \(0, 1\]"),
        ({"min_support": math.nan}, "must be a number"),
        ({"min_support": "0.5"}, "must be a number"),
        ({"min_count": 0.05}, "use min_support=0.05"),
        ({"min_count": True}, "whole number"),
        ({"min_count": 1, "min_support": 0.5}, "not both"),
        ({"min_count": 1, "min_confidence": 80}, "min_confidence=0.8"),
        ({"min_count": 1, "min_lift": -1}, "negative"),
        ({"min_count": 1, "min_size": 3, "max_size": 2}, "above"),
        ({"min_count": 1, "max_consequent": 0}, "from 1 up"),
        ({"min_count": 1, "threads": 0}, "from 1 up"),
        ({"min_count": 1, "max_memory": "lots"}, "such as '2GB'"),
        ({"min_count": 1, "kind": "open"}, "all, closed, maximal"),
        ({"min_count": 1, "algorithm": "magic"}, "auto, apriori"),
        ({"min_count": 1, "min_conf": 0.5}, "no option 'min_conf'"),
        ({"min_count": 1, "sheet": "Orders"}, "sheet= does not apply"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(bk.OptionError, match=message):
        bk.rules(TEA_ROOM, **options)


def test_numpy_numbers_and_huge_limits_are_taken():
    result = bk.itemsets(TEA_ROOM, min_count=np.int64(2), max_size=10**30)
    assert len(result) == 5
    assert type(result.settings["min_count"]) is int
    assert len(bk.itemsets(TEA_ROOM, min_count=10**30)) == 0


def test_brute_force_refuses_many_items():
    with pytest.raises(bk.OptionError, match="at most 20"):
        bk.itemsets([range(21)], min_count=1, algorithm="brute")


@pytest.mark.parametrize(
    ("baskets", "options", "reason"),
    [
        (TEA_ROOM, {"min_support": 0.9}, "item is in 75% of baskets"),
        (TEA_ROOM, {"min_count": 3}, "No two items are together in 3 baskets"),
        (TEA_ROOM, {"min_count": 1, "min_lift": 9}, "no rule from them meets min_lift=9"),
        (TEA_ROOM, {"min_count": 2, "min_size": 3}, "the 3 items that a rule needs"),
        (TEA_ROOM, {"min_count": 1, "max_size": 1}, "at least two items"),
        ([], {"min_support": 0.5}, "no items"),
        ([[], []], {"min_count": 1}, "no items"),
    ],
)
def test_an_empty_result_says_why(baskets, options, reason):
    result = bk.rules(baskets, **options)
    assert reason in result.why_empty
    assert reason in repr(result)
    assert result.to_polars().schema == bk.rules(TEA_ROOM, min_count=1).to_polars().schema


@pytest.mark.parametrize("support", [np.float32(0.4), Decimal("0.4"), Fraction(2, 5)])
def test_a_threshold_means_what_it_shows(support):
    assert len(bk.itemsets([["a"], ["a"], [], [], []], min_support=support)) == 1


@pytest.mark.parametrize("verb", [bk.itemsets, bk.count_itemsets])
def test_itemsets_take_no_rule_options(verb):
    with pytest.raises(bk.OptionError, match="no option 'min_confidence'"):
        verb(TEA_ROOM, min_count=1, min_confidence=0.9)


def test_itemsets_need_a_minimum_or_a_top():
    with pytest.raises(bk.OptionError, match=r"min_support=0.01 .* min_count=10"):
        bk.itemsets(TEA_ROOM)
