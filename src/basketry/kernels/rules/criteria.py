"""What a rule must meet beyond its count, and all else that rule generation reads."""

from typing import NamedTuple

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.rules.itemset_index import Index
from basketry.kernels.rules.measures import confidence, leverage, lift, support
from basketry.kernels.search.listing import Sets
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper

LEFT, RIGHT = 1, 2
RANKINGS = "support", "confidence", "lift", "leverage"
UNRANKED = -1
_SUPPORT, _CONFIDENCE, _LIFT, _LEVERAGE = range(4)
_SLACK = 1 - 1e-9  # A bound must not cut off a rule through rounding.


class Bar(NamedTuple):
    """With `top=`, the sort key of the worst rule kept so far. No worse rule is wanted."""

    by: int = UNRANKED
    value: float = 0.0
    rule_count: int = 0
    size: int = 0


class Criteria(NamedTuple):
    n: float
    min_confidence: float
    min_lift: float
    min_size: int
    max_size: int
    max_antecedent: int
    max_consequent: int
    productive: bool
    keep_failed: bool
    sides: Array  # By item: LEFT, RIGHT or both. Empty if any item may take either.
    bar: Bar


class Traits(NamedTuple):
    markers: Array  # By item. See `tables`.
    wider: Lists  # By item: the intervals that contain it.
    originals: int  # The first so many itemsets give rules. The others only supply counts.


class Inputs(NamedTuple):
    sets: Sets
    lookup: Index
    criteria: Criteria
    traits: Traits | None  # Only a table with gaps or intervals has them.
    steps: Array  # One thread's count of its look-ups, for an `Allowance`.


@helper
def least_confidence(criteria: Criteria, count: float, over_all: bool) -> float:
    """The confidence that an itemset's rules need to meet the criteria: above 1 if none can.

    A consequent is at least as common as the itemset, which bounds lift and leverage. The support
    is known only if the rules are counted `over_all` the baskets, as they are without markers.
    """
    bar, share = criteria.bar, count / criteria.n
    needed = max(criteria.min_lift, bar.value if bar.by == _LIFT else 0.0) * share * _SLACK
    if bar.by == _CONFIDENCE:
        needed = max(needed, bar.value)
    elif over_all and bar.by == _SUPPORT and share < bar.value:
        needed = 2.0
    elif over_all and bar.by == _LEVERAGE and bar.value > 0:
        needed = max(needed, share * share / max(0.0, share - bar.value * _SLACK) * _SLACK)
    return max(needed, criteria.min_confidence)


@helper
def meets(criteria: Criteria, b: float, a: float, c: float, n: float, size: int) -> bool:
    """Whether a rule has the lift and reaches the bar. The counts are as in `measures`."""
    bar = criteria.bar
    if lift(b, a, c, n) < criteria.min_lift:
        return False
    if bar.by == UNRANKED:
        return True
    values = support(b, a, c, n), confidence(b, a, c, n), lift(b, a, c, n), leverage(b, a, c, n)
    return (values[bar.by], b, -size) >= (bar.value, float(bar.rule_count), -bar.size)
