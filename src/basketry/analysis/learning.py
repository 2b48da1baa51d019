"""The rules that a recommender mines for itself: as rare as it can afford, on any data."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from basketry import api
from basketry.feedback import notice
from basketry.kernels.crew import Crew
from basketry.kernels.search.workspace import Limits
from basketry.mining.search import Search
from basketry.mining.thresholds import Thresholds
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions

MIN_COUNT, MAX_SIZE = 2, 3
MOST_ITEMSETS = 1_000_000
"""Of each size, only so many of the commonest itemsets give rules."""

_ITEMSET_BYTES = 400  # For each item of an itemset: its rule, while the index is being built.


def learn(data: Transactions, given: Thresholds, budget: int, crew: Crew) -> Rules:
    def mine(**thresholds: float | None) -> Rules:
        settings = {"max_consequent": 1, "max_memory": budget, "threads": crew.threads}
        return api.rules(data, **settings, **thresholds)  # type: ignore[arg-type]

    if given.has_minimum or given.max_size == 1:
        minimum = {} if given.has_minimum else {"min_count": MIN_COUNT}
        return mine(**{"max_size": MAX_SIZE, **minimum, **given.settings()})

    floors = _floors(data, given.max_size, budget, crew)
    lowest, largest = floors[2], max(floors)
    if floors[largest] > MIN_COUNT or (given.max_size is None and largest < MAX_SIZE):
        needs = ", ".join(f"{floor:,} for {size} items" for size, floor in floors.items())
        notice(
            f"There are too many rare rules to keep, so the least count of a rule is {needs}"
            + (", and none is longer." if largest < (given.max_size or MAX_SIZE) else ".")
        )
    if floors[largest] == lowest:
        return mine(min_count=lowest, max_size=largest)
    parts = [mine(min_count=floor, min_size=size, max_size=size) for size, floor in floors.items()]
    by_size = {str(size): floor for size, floor in floors.items()}
    settings = {"min_count": lowest, "max_size": largest, "max_consequent": 1}
    return replace(_joined(parts), settings={**settings, "min_count_by_size": by_size}, cut=True)


def _floors(data: Transactions, max_size: int | None, budget: int, crew: Crew) -> dict[int, int]:
    """The least count for each size of rule."""
    largest = min(max_size or MAX_SIZE, max(MAX_SIZE, data.lists.longest))
    most = min(MOST_ITEMSETS, budget // (_ITEMSET_BYTES * sum(range(2, largest + 1))))

    def fits(floor: int) -> bool:
        return Search(data, Limits(floor, size, size), crew).count_up_to(most) is not None

    floors, floor = dict[int, int](), MIN_COUNT
    for size in range(2, largest + 1):
        # Triples that far outnumber the pairs come from giant baskets, and make worse suggestions.
        if size > 2 and max_size is None and not fits(2 * floor + 1):
            break
        too_low = floor - 1
        while not fits(floor):
            too_low, floor = floor, 2 * floor
        between = range(too_low + 1, floor, max(1, floor // 16))
        floors[size] = floor = [*between, floor][bisect_left(between, True, key=fits)]
    return floors


def _joined(parts: list[Rules]) -> Rules:
    first, starts = parts[0], offsets_of(np.array([len(part.lists) for part in parts]))
    lists = ItemLists(
        first.lists.table,
        offsets_of(np.concatenate([part.lists.sizes() for part in parts])),
        np.concatenate([part.lists.codes for part in parts]),
    )
    sides = {
        name: np.concatenate([part.sides[name] + CODE(starts[at]) for at, part in enumerate(parts)])
        for name in first.sides
    }
    counts = {name: np.concatenate([part.counts[name] for part in parts]) for name in first.counts}
    return replace(first, lists=lists, sides=sides, counts=counts)
