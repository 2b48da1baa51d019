"""From transactions to a complete result that fits in memory, or to a refusal."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from basketry.errors import TooLargeError
from basketry.kernels.crew import Crew
from basketry.kernels.search.listing import Sets
from basketry.mining import advice
from basketry.mining.apriori import Levels, within
from basketry.mining.given import Given
from basketry.mining.index import INDEX_BYTES
from basketry.mining.rules import Splitter
from basketry.mining.search import ROW_BYTES, Search
from basketry.mining.size import Size
from basketry.mining.thresholds import Thresholds
from basketry.model.lists import CODE, ItemLists
from basketry.model.patterns import Itemsets, Rules
from basketry.model.transactions import Transactions

Outcome = TypeVar("Outcome")


class _DoesNotFitError(Exception):
    def __init__(self, size: Size) -> None:
        self.size = size


@dataclass(frozen=True)
class Job:
    data: Transactions
    thresholds: Thresholds
    budget: int
    crew: Crew
    algorithm: str = "auto"

    def count_itemsets(self) -> int:
        if self.algorithm in ("apriori", "brute"):  # These cannot count without listing.
            return len(self.itemsets())
        return self._search().count()

    def itemsets(self) -> Itemsets:
        sets = self._or_advice(Job._sets, lambda job: job._fitting_search(ROW_BYTES)[0])
        return Itemsets(
            lists=ItemLists(self.data.table, sets.offsets, sets.items),
            sides={"items": np.arange(len(sets.counts), dtype=CODE)},
            counts={"count": sets.counts},
            n=len(self.data),
            settings=self.thresholds.settings(),
            why_empty=None if len(sets.counts) else advice.no_itemsets(self.data, self.thresholds),
        )

    def count_rules(self) -> int:
        if self.thresholds.kind:
            return self._condensed().count_rules()
        return self._or_advice(
            Job._splitter, lambda job: job._all_sizes()._fitting_search(ROW_BYTES + INDEX_BYTES)[0]
        ).count()

    def rules(self) -> Rules:
        if self.thresholds.kind:
            return self._condensed().rules()
        _, splitter = self._or_advice(Job._fitting_splitter, lambda job: job._fitting_splitter()[0])
        rules = splitter.rules()
        if len(rules) or rules.lists.longest > 1:
            return rules
        return replace(rules, why_empty=advice.no_pairs(self.data, self.thresholds))

    def _condensed(self) -> Given:
        return Given(self.itemsets(), self.data, self.thresholds, self.budget, self.crew)

    def _sets(self, row_bytes: int = ROW_BYTES) -> Sets:
        if self.algorithm in ("apriori", "brute"):
            limits = self.thresholds.limits(len(self.data))
            levels = Levels(self.data, limits, self.crew, brute=self.algorithm == "brute")
            # Level by level, a refusal would come only when memory is full. Counting is quick.
            self._fitting_search(row_bytes, listing=False)
            if self.thresholds.min_size and not self._all_sizes()._search().size(
                self.budget, row_bytes, False
            ).fits(self.budget):
                raise TooLargeError(
                    f"algorithm={self.algorithm!r} must hold the itemsets below min_size too, and "
                    "they are too many. Leave algorithm= out."
                )
            return levels.sets(levels.levels(within(self.budget)))
        return self._fitting_search(row_bytes)[1].sets()

    def _splitter(self) -> Splitter:
        sets = self._all_sizes()._sets(ROW_BYTES + INDEX_BYTES)
        return Splitter(sets, self.data.table, len(self.data), self.thresholds, self.crew)

    def _all_sizes(self) -> "Job":
        """Rules, and levels, are made from smaller itemsets too."""
        return replace(self, thresholds=replace(self.thresholds, min_size=None))

    def _search(self) -> Search:
        limits = self.thresholds.limits(len(self.data))
        return Search(self.data, limits, self.crew, fpgrowth=self.algorithm == "fpgrowth")

    def _fitting_search(self, row_bytes: int, listing: bool = True) -> tuple[Size, Search]:
        search = self._search()
        return self._must_fit(search.size(self.budget, row_bytes, listing)), search

    def _fitting_splitter(self) -> tuple[Size, Splitter]:
        splitter = self._splitter()
        return self._must_fit(splitter.size(self.budget)), splitter

    def _must_fit(self, size: Size) -> Size:
        if not size.fits(self.budget):
            raise _DoesNotFitError(size)
        return size

    def _or_advice(
        self, step: Callable[["Job"], Outcome], measure: Callable[["Job"], Size]
    ) -> Outcome:
        """Take the step, or refuse with settings that `measure` has shown to fit."""

        def trial(data: Transactions, thresholds: Thresholds, budget: int) -> Size | None:
            with suppress(_DoesNotFitError):
                return measure(Job(data, thresholds, budget, self.crew))
            return None

        try:
            return step(self)
        except _DoesNotFitError as refusal:
            size = refusal.size  # Leaving this block frees the step's memory for the trials.
        raise TooLargeError(
            advice.too_large(size, self.data, self.thresholds, self.budget, trial, self.crew)
        )
