"""The best rules or itemsets, with no minimum support.

The search starts at a high count, and goes lower only while something rarer could still beat the
last of the best so far. That *bar* also prunes rule generation.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np

from basketry.errors import TooLargeError
from basketry.kernels.rules.criteria import RANKINGS, Bar
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds

DEFAULT_TOP = 100
_RANKED_RULE_BYTES = 160  # A rule, its copies, and its keys for sorting.
_LEAST_CAPACITY = 1 << 18
_FEW_RULES = 1 << 15


class RuleSource(Protocol):
    """The rules at one minimum count. `RuleGenerator` explains the methods."""

    def some(self, bar: Bar, capacity: int) -> tuple[Rules, bool]: ...
    def fitting_rules(self, budget: int, rule_bytes: int) -> Rules: ...


def default_floor(n: int) -> int:
    """A minimum count. With none, rules of a single basket have the best confidence and lift."""
    return max(math.ceil(n / 500), min(10, math.ceil(n / 5)), 1)


def counts_to_try(data: Transactions, thresholds: Thresholds) -> range:
    floor = thresholds.minimum_count(len(data))
    if thresholds.kind == "maximal":  # Which sets are maximal depends on the count.
        return range(floor, floor + 1)
    return range(floor, max(floor, int(data.item_counts.max(initial=0))) + 1)


def has_few_rules(data: Transactions, budget: int) -> bool:
    """Whether all of them, at any count, cost less than the tries that would avoid most."""
    few = min(_FEW_RULES, budget // _RANKED_RULE_BYTES)
    # Each item of a basket is on a rule's left, on its right, or on neither side.
    is_short = 3 ** min(data.lists.longest, few.bit_length()) <= few and len(data.lists) <= few
    return is_short and bool((3 ** data.lists.sizes()).sum() <= few)


def best_rules(
    generator_at: Callable[[int], RuleSource],
    counts: range,
    n: int,
    thresholds: Thresholds,
    budget: int,
) -> Rules:
    """Try minimum counts in the range `counts`. Each rule is counted over `n` baskets or more."""
    wanted, by, count, bar = (
        rules_wanted(thresholds),
        thresholds.by or "leverage",
        counts[-1],
        Bar(),
    )
    while True:
        rules, bar = _contenders(generator_at(count), wanted, by, bar, budget, count == counts[0])
        needed = max(counts[0], _least_count(bar, n))
        if needed >= count:
            break
        count = max(needed, count * 2 // 3)
    return first_rules(rules, thresholds)


def rules_wanted(thresholds: Thresholds) -> int:
    """So many are enough for `first_rules`."""
    return (thresholds.top or DEFAULT_TOP) * (2 if thresholds.mirrored_once else 1)


def most_ranked(budget: int) -> int:
    """How many rules may be held for ranking."""
    return max(budget // _RANKED_RULE_BYTES, _LEAST_CAPACITY)


def first_rules(rules: Rules, thresholds: Thresholds) -> Rules:
    top, by = thresholds.top or DEFAULT_TOP, thresholds.by or "leverage"
    if thresholds.mirrored_once:
        rules = without_mirrors(rules)
    best = rules.sort(by, limit=top)
    return replace(
        best, settings=thresholds.settings(), cut=len(best) == top or bool(thresholds.mirrored_once)
    )


def _contenders(
    generator: RuleSource, wanted: int, by: str, bar: Bar, budget: int, is_last: bool
) -> tuple[Rules, Bar]:
    """All rules that reach the bar. Any that are found on the way raise it, for later tries."""
    most = most_ranked(budget)
    if wanted > most:  # Then the best fit only if there are fewer rules than were asked for.
        return generator.fitting_rules(budget, _RANKED_RULE_BYTES), bar
    capacity = min(max(4 * wanted, _LEAST_CAPACITY), most)
    while True:
        rules, complete = generator.some(bar, capacity)
        raised = bar
        if len(rules) >= wanted and not (complete and is_last):
            last = rules.sort(by, limit=wanted)[-1]
            size = len(last.antecedent) + len(last.consequent)
            raised = Bar(RANKINGS.index(by), getattr(last, by), last.count, size)
        if complete:
            return rules, raised
        if raised == bar and capacity == most:
            raise TooLargeError(
                "Too many rules tie for the top. Pass max_consequent=1, or a lower max_size."
            )
        capacity, bar = min(capacity * 8, most) if raised == bar else capacity, raised


def _least_count(bar: Bar, n: int) -> int:
    """No rule in fewer baskets reaches the bar."""
    by = RANKINGS[bar.by] if bar != Bar() else None
    if by == "confidence" and bar.value == 1:
        return bar.rule_count
    if by == "support":
        return min(bar.rule_count, int(n * bar.value))
    if by == "leverage" and bar.value > 0:  # At a support of s, the leverage is at most s(1 − s).
        return int(n * 2 * bar.value / (1 + math.sqrt(max(0, 1 - 4 * bar.value))) * (1 - 1e-6))
    return 1


def without_mirrors(rules: Rules) -> Rules:
    """Of A ⇒ B and B ⇒ A, keep the more confident."""
    rules = rules.sort("confidence")
    one, other = (rows.astype(np.uint64) for rows in rules.sides.values())
    pairs = np.minimum(one, other) << 32 | np.maximum(one, other)
    return rules.take(np.unique(pairs, return_index=True)[1])


def best_itemsets(
    count_up_to: Callable[[Thresholds, int], int], highest: int, floor: int, thresholds: Thresholds
) -> Thresholds:
    """Thresholds that give the best itemsets and few others. `count_up_to` stops above a number."""
    top = thresholds.top or DEFAULT_TOP

    def at(count: int, max_size: int | None = thresholds.max_size) -> Thresholds:
        return replace(
            thresholds, min_support=None, min_count=count, max_size=max_size, top=None, by=None
        )

    enough, too_few = floor, highest + 1
    while too_few - enough > 1:
        count = max((enough + too_few) // 2, too_few * 2 // 3)
        enough, too_few = (
            (count, too_few) if count_up_to(at(count), top) >= top else (enough, count)
        )
    if count_up_to(at(enough), 100 * top) <= 100 * top:
        return at(enough)
    # Ties go to smaller sets, and there may be astronomically many larger ones.
    above, size = count_up_to(at(too_few), top), thresholds.min_size or 1
    while count_up_to(at(enough, size), top) < top or count_up_to(at(too_few, size), top) < above:
        size += 1
    return at(enough, size)
