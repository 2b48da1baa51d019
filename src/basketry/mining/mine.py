"""From transactions to a complete result that fits in memory, or to a refusal."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from basketry import memory
from basketry.errors import TooLargeError
from basketry.kernels.crew import Crew
from basketry.kernels.search.listing import Sets
from basketry.mining import advice, top
from basketry.mining.apriori import Levels, within
from basketry.mining.constraints import Containing, Scope, most_on_the_right, scope_of, sides_of
from basketry.mining.counting import count_lists
from basketry.mining.index import INDEX_BYTES
from basketry.mining.rules import Splitter
from basketry.mining.search import ROW_BYTES, Search
from basketry.mining.size import Size
from basketry.mining.subsets import with_subsets
from basketry.mining.table_rules import fewest_rows
from basketry.mining.thresholds import Thresholds
from basketry.model.lists import CODE, ItemLists
from basketry.model.patterns import Itemsets, Rules
from basketry.model.transactions import Transactions

Outcome = TypeVar("Outcome")

_LEVEL_WISE = "apriori", "brute"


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
    scope: Scope = field(default_factory=Scope)

    def count_itemsets(self) -> int:
        if self.algorithm in _LEVEL_WISE or self.thresholds.top:  # These must list to count.
            return len(self.itemsets())
        return self._count(lambda search: search.count())

    def itemsets(self) -> Itemsets:
        thresholds = self.thresholds
        job = self._with(self._best_thresholds()) if thresholds.top else self
        sets = job._or_advice(Job._sets, lambda trial: trial._set_size(ROW_BYTES))
        itemsets = Itemsets(
            lists=ItemLists(self.data.table, sets.offsets, sets.items),
            sides={"items": np.arange(len(sets.counts), dtype=CODE)},
            counts={"count": sets.counts},
            n=len(self.data),
            settings=thresholds.settings(),
            cut=len(sets.counts) >= (thresholds.top or np.inf),
            why_empty=None if len(sets.counts) else advice.no_itemsets(self.data, thresholds),
        )
        return itemsets.sort("count", limit=thresholds.top) if thresholds.top else itemsets

    def count_rules(self) -> int:
        if self.thresholds.top:
            return len(self.rules())
        return self._or_advice(
            Job._splitter, lambda job: job._for_rules()._set_size(ROW_BYTES + INDEX_BYTES)
        ).count()

    def rules(self) -> Rules:
        if self.thresholds.top:
            rules = self._best_rules()
        else:
            _, splitter = self._or_advice(
                Job._fitting_splitter, lambda job: job._fitting_splitter()[0]
            )
            rules = splitter.rules()
        if len(rules) or rules.lists.longest > 1 or self.thresholds.is_constrained:
            return rules
        return replace(rules, why_empty=advice.no_pairs(self.data, self.thresholds))

    def _best_thresholds(self) -> Thresholds:
        def count_up_to(thresholds: Thresholds, most: int) -> int:
            def count(search: Search) -> int:
                found = search.count_up_to(most)
                return most + 1 if found is None else found

            return replace(self, thresholds=thresholds, algorithm="auto")._count(count)

        counts = self._counts_to_try()
        return top.best_itemsets(count_up_to, counts[-1], counts[0], self.thresholds)

    def _best_rules(self) -> Rules:
        def splitter_at(count: int) -> Splitter:
            try:
                return self._with(
                    replace(self.thresholds, min_support=None, min_count=count)
                )._splitter()
            except _DoesNotFitError as refusal:
                raise TooLargeError(
                    "To be sure of the best rules, the search must go down to a count of "
                    f"{count:,}. There it finds {refusal.size}, "
                    f"too many for the {memory.describe(self.budget)} of max_memory. Limit the "
                    "rules, as with max_size=4, or raise min_count."
                ) from None

        return top.best_rules(
            splitter_at,
            self._counts_to_try(),
            fewest_rows(self.data, self.thresholds),
            self.thresholds,
            self.budget,
        )

    def _counts_to_try(self) -> range:
        floor = self.thresholds.minimum_count(len(self.data))
        if self.thresholds.kind == "maximal":  # Which sets are maximal depends on the count.
            return range(floor, floor + 1)
        return range(floor, max(floor, int(self.data.item_counts.max(initial=0))) + 1)

    def _sets(self, row_bytes: int = ROW_BYTES) -> Sets:
        if self.thresholds.containing:
            containing, rest, alone = self._containing()
            nothing = Sets(np.zeros(1, np.int64), np.empty(0, CODE), np.empty(0, np.int64))
            return containing.added_to(
                rest._sets(row_bytes + 4 * len(containing.codes)) if rest else nothing, alone
            )
        if self.algorithm in _LEVEL_WISE:
            return self._sets_by_level(row_bytes)
        search = self._search()
        self._must_fit(search.size(self.budget, row_bytes, listing=True))
        return search.sets()

    def _sets_by_level(self, row_bytes: int) -> Sets:
        limits = self.thresholds.limits(len(self.data))
        levels = Levels(self.data, limits, self.crew, brute=self.algorithm == "brute")
        # Level by level, a refusal would come only when memory is full. Counting is quick.
        self._set_size(row_bytes)
        every_size = self._with(replace(self.thresholds, min_size=None))
        if limits.min_size > 1 and not every_size._search().size(
            self.budget, row_bytes, listing=False
        ).fits(self.budget):
            raise TooLargeError(
                f"algorithm={self.algorithm!r} must hold the itemsets below min_size too, and "
                "they are too many. Leave algorithm= out."
            )
        return levels.sets(levels.levels(within(self.budget)))

    def _set_size(self, row_bytes: int) -> Size:
        if self.thresholds.containing:
            _, rest, alone = self._containing()
            size = rest._set_size(row_bytes) if rest else Size(0, 0, "itemset")
            return size._replace(rows=size.rows + alone)
        return self._must_fit(self._search().size(self.budget, row_bytes, listing=False))

    def _count(self, count: Callable[[Search], int]) -> int:
        if self.thresholds.containing:
            _, rest, alone = self._containing()
            return alone + (rest._count(count) if rest else 0)
        return count(self._search())

    def _containing(self) -> tuple[Containing, "Job | None", bool]:
        containing, n = Containing.of(self.data, self.thresholds, self.crew), len(self.data)
        rest = containing.rest_of(self.thresholds, n)
        job = replace(self, data=containing.baskets, thresholds=rest) if rest else None
        return containing, job, bool(containing.stands_alone(self.thresholds, n))

    def _for_rules(self) -> "Job":
        """The search for the itemsets that give rules, and if it is cheap for their subsets too."""
        if self.thresholds.kind:
            return self
        scope = scope_of(self.data, self.thresholds)
        if self.thresholds.containing or self.algorithm in _LEVEL_WISE:
            scope = scope._replace(anchors=None)
        thresholds = replace(self.thresholds, min_size=None)
        if thresholds.consequent and not thresholds.max_consequent:
            table = self.data.table
            most = most_on_the_right(table, sides_of(table, thresholds))
            thresholds = replace(thresholds, max_consequent=most)
        return replace(self, thresholds=thresholds, scope=scope)

    def _splitter(self) -> Splitter:
        job, table, given = self._for_rules(), self.data.table, None
        sets = job._sets(ROW_BYTES + INDEX_BYTES)
        if self.thresholds.kind or self.thresholds.containing or job.scope.anchors is not None:
            sets, given = with_subsets(
                ItemLists(table, sets.offsets, sets.items), sets.counts, self.budget
            )
            others = ItemLists(table, sets.offsets, sets.items).as_column()[given:]
            sets.counts[given:] = count_lists(self.data, others, self.crew)
        return Splitter(
            sets,
            table,
            len(self.data),
            self.thresholds,
            self.crew,
            given,
            data=self.data,
            budget=self.budget,
        )

    def _fitting_splitter(self) -> tuple[Size, Splitter]:
        splitter = self._splitter()
        return self._must_fit(splitter.size(self.budget)), splitter

    def _with(self, thresholds: Thresholds) -> "Job":
        return replace(self, thresholds=thresholds)

    def _search(self) -> Search:
        limits = self.thresholds.limits(len(self.data))
        return Search(
            self.data, limits, self.crew, *self.scope, fpgrowth=self.algorithm == "fpgrowth"
        )

    def _must_fit(self, size: Size) -> Size:
        if not size.fits(self.budget):
            raise _DoesNotFitError(size)
        return size

    def _or_advice(
        self, step: Callable[["Job"], Outcome], measure: Callable[["Job"], Size]
    ) -> Outcome:
        """Take the step, or refuse with settings that `measure` has shown to fit."""

        def trial(data: Transactions, thresholds: Thresholds, budget: int) -> Size | None:
            with suppress(_DoesNotFitError, TooLargeError):
                return measure(Job(data, thresholds, budget, self.crew))
            return None

        try:
            return step(self)
        except _DoesNotFitError as refusal:
            size = refusal.size  # Leaving this block frees the step's memory for the trials.
        raise TooLargeError(
            advice.too_large(size, self.data, self.thresholds, self.budget, trial, self.crew)
        )
