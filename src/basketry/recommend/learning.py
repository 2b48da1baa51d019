"""The rules that a recommender mines for itself: as rare as it can afford, on any data."""

from dataclasses import replace
from typing import Any

import numpy as np

from basketry.api import verbs
from basketry.feedback import notice, plural
from basketry.kernels.search.workspace import Limits
from basketry.mining.automatic_minimum import affordable_floor
from basketry.mining.search import Search
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.context import current
from basketry.stats.basket_sizes import baskets_by_size, size_at

_MIN_COUNT, _MAX_SIZE = 2, 3
_MOST_ITEMSETS = 1_000_000
"""The most itemsets of each size that give rules. The commonest are chosen."""

_RULE_BYTES = 400  # While the index is being built. An itemset gives a rule for each item.


def learn(data: Transactions, given: Thresholds) -> Rules:
    """Rules with one consequent. A minimum that the user gives is never raised."""

    def mine(**thresholds: Any) -> Rules:
        return verbs.rules(data, max_consequent=1, **thresholds)

    if given.has_minimum:
        return mine(**{"max_size": _MAX_SIZE, **given.settings()})
    if given.max_size == 1:
        return mine(min_count=_MIN_COUNT, max_size=1)
    floors = _floors(data, given.max_size, current().budget)
    lowest, largest = floors[2], max(floors)
    limits = [
        f"rules of {size} items need {plural(floor, 'basket')}"
        for size, floor in floors.items()
        if floor > _MIN_COUNT
    ]
    if given.max_size is None and largest < _MAX_SIZE:
        limits.append("rules of 3 items are left out, since most come from giant baskets")
    if limits:
        notice(f"There are too many rules to keep, so {', and '.join(limits)}.")
    if floors[largest] == lowest:
        return mine(min_count=lowest, max_size=largest)
    parts = [mine(min_count=floor, min_size=size, max_size=size) for size, floor in floors.items()]
    by_size = {str(size): floor for size, floor in floors.items()}
    settings = {"min_count": lowest, "max_size": largest, "max_consequent": 1}
    return replace(_joined(parts), settings={**settings, "min_count_by_size": by_size}, cut=True)


def _floors(data: Transactions, max_size: int | None, budget: int) -> dict[int, int]:
    """The least count for each size of rule."""
    largest = min(max_size or _MAX_SIZE, max(_MAX_SIZE, data.lists.longest))
    most = min(_MOST_ITEMSETS, budget // (_RULE_BYTES * sum(range(2, largest + 1))))
    floors, floor = dict[int, int](), _MIN_COUNT
    for size in range(2, largest + 1):
        # A flood of triples from giant baskets would crowd out the good suggestions.
        if size > 2 and max_size is None and _has_giants(data):
            triples = Search(data, Limits(2 * floor + 1, size, size))
            if triples.count_up_to(most) is None:
                break
        floors[size] = floor = affordable_floor(
            data, size, floor, most=most, fineness=16, budget=budget
        )
    return floors


def _has_giants(data: Transactions) -> bool:
    """Whether most triples lie in baskets of over ten times the median size."""
    baskets = baskets_by_size(data)
    median = max(2, size_at(0.5, baskets))
    triples = baskets * np.arange(len(baskets), dtype=float) ** 3
    return bool(triples[10 * median + 1 :].sum() > triples.sum() / 2)


def _joined(parts: list[Rules]) -> Rules:
    first, starts = parts[0], offsets_of(np.array([len(part.lists) for part in parts]))
    lists = ItemLists.joined([part.lists for part in parts])
    sides = {
        name: np.concatenate([part.sides[name] + CODE(starts[at]) for at, part in enumerate(parts)])
        for name in first.sides
    }
    counts = {name: np.concatenate([part.counts[name] for part in parts]) for name in first.counts}
    return replace(first, lists=lists, sides=sides, counts=counts)
