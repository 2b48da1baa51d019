"""Finds the itemsets that some thresholds ask for, with the chosen algorithm, if they fit."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from basketry.errors import TooLargeError
from basketry.kernels.search.listing import Sets
from basketry.mining.apriori import Levels, within
from basketry.mining.constraints import (
    EVERY_ITEM,
    Containing,
    Scope,
    are_rare,
    most_on_the_right,
    scope_of,
    sides_of,
)
from basketry.mining.counting import count_lists
from basketry.mining.generators import generators_among
from basketry.mining.itemset_index import INDEX_BYTES
from basketry.mining.ranked_rows import limits_of
from basketry.mining.result_size import Size
from basketry.mining.search import ROW_BYTES, Search
from basketry.mining.subsets import with_subsets
from basketry.model.lists import CODE, ItemLists
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.frozen import updated

LEVEL_WISE = "apriori", "brute"

_CANDIDATE_BYTES = 3 * ROW_BYTES + INDEX_BYTES  # With room for a copy, if it is a generator.
_FEW_BYTES = 1_000_000_000  # Up to here, finding out whether anchors would pay costs too much.
_ANCHORED_COST = 8  # With its subsets found and counted, an itemset costs this many times as much.


class DoesNotFitError(Exception):
    def __init__(self, size: Size, why: str = "") -> None:
        """`why` is a sentence to come before the size, if that needs explaining."""
        self.size, self.why = size, why


@dataclass(frozen=True)
class Miner:
    data: Transactions
    thresholds: Thresholds
    budget: int
    algorithm: str = "auto"
    scope: Scope = EVERY_ITEM

    def sets(self, row_bytes: int = ROW_BYTES) -> Sets:
        if self.thresholds.kind == "generators":
            return self._generators()
        if self.thresholds.containing:
            containing, rest, alone = self._containing()
            nothing = Sets(np.zeros(1, np.int64), np.empty(0, CODE), np.empty(0, np.int64))
            found = rest.sets(row_bytes + 4 * len(containing.codes)) if rest else nothing
            return containing.added_to(found, alone)
        if self.algorithm in LEVEL_WISE:
            return self._sets_by_level(row_bytes)
        return self._searched(row_bytes)

    def sets_with_subsets(
        self, row_bytes: int = ROW_BYTES + INDEX_BYTES
    ) -> tuple[Sets, int | None]:
        """The itemsets that give rules, then their other subsets; and how many the first are."""
        miner, table = self.for_rules(), self.data.table
        if every := miner._without_anchors(row_bytes):
            return every, None
        sets = miner.sets(row_bytes)
        selective = self.thresholds.kind or self.thresholds.min_amount is not None
        if not (selective or self.thresholds.containing or miner.scope.anchors is not None):
            return sets, None
        lists = ItemLists(table, sets.offsets, sets.items)
        try:
            sets, originals = with_subsets(lists, sets.counts, self.budget)
        except TooLargeError:
            size = Size(max(len(lists), 2**lists.longest - 2), 0, "itemset", exact=False)
            raise DoesNotFitError(size, "Rules need the counts of all subsets. ") from None
        others = ItemLists(table, sets.offsets, sets.items).as_column()[originals:]
        sets.counts[originals:] = count_lists(self.data, others)
        return sets, originals

    def size(self, row_bytes: int) -> Size:
        if self.thresholds.kind == "generators":
            return Size(len(self._generators().counts), 0, "itemset")
        if self.thresholds.containing:
            _, rest, alone = self._containing()
            size = rest.size(row_bytes) if rest else Size(0, 0, "itemset")
            return size._replace(rows=size.rows + alone)
        return self.must_fit(self._search().size(self.budget, row_bytes, listing=False))

    def count(self, most: int | None = None) -> int:
        """The number of itemsets, or any number above `most` if there are more."""
        if self.thresholds.kind == "generators":  # They must be listed to be told from the rest.
            try:
                return len(self._generators().counts)
            except DoesNotFitError:
                if most is None:
                    raise
                return most + 1
        if self.thresholds.containing:
            _, rest, alone = self._containing()
            return alone + (rest.count(most) if rest else 0)
        if most is None:
            return self._search().count()
        found = replace(self, algorithm="auto")._search().count_up_to(most)
        return most + 1 if found is None else found

    def for_rules(self) -> Self:
        """A miner of the itemsets that give rules, and of their subsets too where that is cheap."""
        if self.thresholds.kind:
            return self
        scope, table = scope_of(self.data, self.thresholds), self.data.table
        if self.thresholds.containing or self.thresholds.of_utility or self.algorithm in LEVEL_WISE:
            scope = scope._replace(anchors=None)
        thresholds = updated(self.thresholds, min_size=None)
        if thresholds.consequent and not thresholds.max_consequent:
            most = most_on_the_right(table, sides_of(table, thresholds))
            thresholds = replace(thresholds, max_consequent=most)
        return updated(self, thresholds=thresholds, scope=scope)

    def at(self, thresholds: Thresholds) -> Self:
        return replace(self, thresholds=thresholds)

    def must_fit(self, size: Size) -> Size:
        if not size.fits(self.budget):
            raise DoesNotFitError(size)
        return size

    def _searched(self, row_bytes: int) -> Sets:
        search = self._search()
        self.must_fit(search.size(self.budget, row_bytes, listing=True))
        return search.sets()

    def _without_anchors(self, row_bytes: int) -> Sets | None:
        """All the itemsets, if that is cheaper than counting the subsets of the anchored ones."""
        if self.scope.anchors is None or are_rare(self.scope.anchors, self.data):
            return None
        every = replace(self, scope=self.scope._replace(anchors=None))
        with suppress(DoesNotFitError):
            return replace(every, budget=min(self.budget, _FEW_BYTES)).sets(row_bytes)
        anchored = self.size(row_bytes).memory
        with suppress(DoesNotFitError):
            return replace(every, budget=min(self.budget, _ANCHORED_COST * anchored)).sets(
                row_bytes
            )
        return None

    def _generators(self) -> Sets:
        # An item that is in every basket has the count of the empty set.
        scope = Scope(allowed=self.data.item_counts < len(self.data))
        miner = replace(self, thresholds=replace(self.thresholds, min_size=None), scope=scope)
        candidates = miner._searched(_CANDIDATE_BYTES)
        return generators_among(candidates, self.data.table, self.thresholds)

    def _sets_by_level(self, row_bytes: int) -> Sets:
        limits = limits_of(self.thresholds, len(self.data))
        levels = Levels(self.data, limits, brute=self.algorithm == "brute")
        # Level by level, a refusal would come only when memory is full. Counting is quick.
        self.size(row_bytes)
        if limits.min_size > 1:
            every_size = self.at(replace(self.thresholds, min_size=None))._search()
            if not every_size.size(self.budget, row_bytes, listing=False).fits(self.budget):
                raise TooLargeError(
                    f"algorithm={self.algorithm!r} must hold the itemsets below min_size too, and "
                    "they are too many. Leave algorithm= out."
                )
        return levels.sets(levels.levels(within(self.budget)))

    def _containing(self) -> tuple[Containing, Self | None, bool]:
        containing, n = Containing.of(self.data, self.thresholds), len(self.data)
        rest = containing.rest_of(self.thresholds, n)
        miner = replace(self, data=containing.baskets, thresholds=rest) if rest else None
        return containing, miner, bool(containing.stands_alone(self.thresholds, n))

    def _search(self) -> Search:
        limits = limits_of(self.thresholds, len(self.data))
        fpgrowth = self.algorithm == "fpgrowth"
        return Search(self.data, limits, *self.scope, fpgrowth=fpgrowth)
