"""From transactions to a complete result that fits in memory, or to a refusal."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from basketry.errors import TooLargeError
from basketry.kernels.crew import Crew
from basketry.kernels.listing import Sets
from basketry.kernels.workspace import Limits
from basketry.mining import advice
from basketry.mining.rules import INDEX_BYTES, Splitter
from basketry.mining.search import ROW_BYTES, Search
from basketry.mining.size import Size
from basketry.mining.thresholds import UNLIMITED, Thresholds
from basketry.model.lists import CODE, ItemLists
from basketry.model.patterns import Itemsets, Rules
from basketry.model.transactions import Transactions


@dataclass(frozen=True)
class Job:
    data: Transactions
    thresholds: Thresholds
    budget: int
    crew: Crew

    def count_itemsets(self) -> int:
        return self._search(self.thresholds).count()

    def itemsets(self) -> Itemsets:
        size, search = self._size_itemsets()
        if search is None:
            raise self._refusal(size, Job._size_itemsets)
        sets = search.sets()
        return Itemsets(
            lists=ItemLists(self.data.table, sets.offsets, sets.items),
            sides={"items": np.arange(size.rows, dtype=CODE)},
            counts={"count": sets.counts},
            n=len(self.data),
            settings=self.thresholds.settings(),
            why_empty=None if size.rows else advice.no_itemsets(self.data, self.thresholds),
        )

    def count_rules(self) -> int:
        size, splitter = self._splitter()
        if splitter is None:
            raise self._refusal(size, Job._splitter)
        return splitter.count()

    def rules(self) -> Rules:
        size, splitter = self._size_rules()
        if splitter is None:
            raise self._refusal(size, Job._size_rules)
        rules = splitter.rules()
        if len(rules) or splitter.has_pairs():
            return rules
        return replace(rules, why_empty=advice.no_pairs(self.data, self.thresholds))

    # Each of these counts against the budget. It gives the size, and a way on if that fits.

    def _size_itemsets(self) -> tuple[Size, Search | None]:
        search = self._search(self.thresholds)
        size = search.size(self.budget)
        return size, search if size.fits(self.budget) else None

    def _splitter(self) -> tuple[Size, Splitter | None]:
        # A rule's sides are smaller than the rule, so it needs the itemsets of every size.
        search = self._search(replace(self.thresholds, min_size=None))
        size = search.size(self.budget, ROW_BYTES + INDEX_BYTES)
        if not size.fits(self.budget):
            return size, None
        return size, Splitter(
            search.sets(), self.data.table, len(self.data), self.thresholds, self.crew
        )

    def _size_rules(self) -> tuple[Size, Splitter | None]:
        size, splitter = self._splitter()
        if splitter is not None:
            size = splitter.size(self.budget)
        return size, splitter if size.fits(self.budget) else None

    def _search(self, thresholds: Thresholds) -> Search:
        min_size = min(thresholds.min_size or 1, UNLIMITED)
        limits = Limits(
            thresholds.minimum_count(len(self.data)), min_size, thresholds.largest_size()
        )
        return Search(self.data, limits, self.crew)

    def _refusal(
        self, size: Size, measure: Callable[["Job"], tuple[Size, object]]
    ) -> TooLargeError:
        def trial(data: Transactions, thresholds: Thresholds, budget: int) -> Size | None:
            size, way_on = measure(Job(data, thresholds, budget, self.crew))
            return None if way_on is None else size

        return TooLargeError(
            advice.too_large(size, self.data, self.thresholds, self.budget, trial, self.crew)
        )
