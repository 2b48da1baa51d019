"""Level-wise mining: Apriori (Agrawal and Srikant, 1994), and brute force, which prunes nothing."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from basketry.errors import OptionError, TooLargeError
from basketry.kernels.classical.levels import KEPT
from basketry.kernels.search.listing import Sets
from basketry.kernels.search.workspace import Limits
from basketry.mining.counting import Counter
from basketry.mining.joins import Check, Joins, PairFilter, pairs_in
from basketry.mining.ranked_rows import by_rank, frequent_codes, ranked_rows, with_exclusions
from basketry.model.lists import CODE, lists_of_rows, offsets_of
from basketry.model.transactions import Transactions
from basketry.runtime import memory
from basketry.runtime.arrays import Array

BRUTE_ITEMS = 20


class Level(NamedTuple):
    """The candidates of one size, as a matrix of ranks."""

    candidates: Array
    verdicts: Array
    """As in `kernels.classical.levels`. Only a trace has any but KEPT."""
    counts: Array
    """Zero for a candidate that was not kept, and so not counted."""


class Levels:
    def __init__(self, data: Transactions, limits: Limits, *, brute: bool = False) -> None:
        if brute and len(data.table) > BRUTE_ITEMS:
            raise OptionError(
                f"algorithm='brute' tries every set of items, so it takes at most {BRUTE_ITEMS} of "
                "them. "
                f"There are {len(data.table):,}. Leave algorithm= out."
            )
        self._data = data
        self._worth_joining = 0 if brute else limits.min_count
        self.codes = (
            by_rank(data.item_counts, np.arange(len(data.table)))
            if brute
            else frequent_codes(data, limits.min_count)
        )
        self._rows = ranked_rows(data, self.codes)
        self._limits = with_exclusions(limits, data, self.codes)

    def sets(self, levels: Iterable[Level]) -> Sets:
        """The frequent itemsets, smallest first."""
        sizes, items, counts = [np.empty(0, np.int64)], [np.empty(0, CODE)], [np.empty(0, np.int64)]
        for size, level in enumerate(levels, 1):
            if size >= self._limits.min_size:
                frequent = level.counts >= self._limits.min_count
                counts.append(level.counts[frequent])
                items.append(np.sort(self.codes[level.candidates[frequent]], axis=1).ravel())
                sizes.append(np.full(len(counts[-1]), size))
        return Sets(
            offsets_of(np.concatenate(sizes)), np.concatenate(items), np.concatenate(counts)
        )

    def levels(self, check: Check, trace: bool = False) -> Iterator[Level]:
        counter, joins = Counter(self._rows), None
        singles = np.arange(len(self.codes), dtype=CODE)[:, None].copy()
        level = Level(singles, np.full(len(singles), KEPT), self._rows.counts)
        while len(level.candidates):
            yield level
            survivors = level.candidates[level.counts >= self._worth_joining]
            if survivors.shape[1] >= self._limits.max_size:
                return
            joins = joins or self._joins()
            candidates, verdicts = joins.of(survivors, check, trace)
            kept = verdicts == KEPT if trace else slice(None)
            counts = np.zeros(len(candidates), np.int64)
            counts[kept] = counter.count(*lists_of_rows(candidates[kept]))
            level = Level(candidates, verdicts, counts)

    def _joins(self) -> Joins:
        rows = self._rows
        pairs = PairFilter(len(self.codes), pairs_in(rows), self._worth_joining)
        pairs.add(rows, self._data.lists)
        return Joins(pairs, self._limits.exclusions)


def within(budget: int) -> Check:
    def check(size: int, candidates: int) -> None:
        if (needed := candidates * (4 * size + 24)) > budget:
            raise TooLargeError(
                f"The {candidates:,} candidates of {size} items would take "
                f"{memory.describe(needed)}, and "
                f"max_memory is {memory.describe(budget)}. Raise the thresholds, or leave "
                "algorithm= out."
            )

    return check
