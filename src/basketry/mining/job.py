"""From transactions to a complete result that fits in memory, or to a refusal."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from basketry.errors import TooLargeError
from basketry.kernels.search.listing import Sets
from basketry.mining import advice, top
from basketry.mining.affordable_rules import affordable_rules
from basketry.mining.allowance import Allowance, scan_steps
from basketry.mining.amounts import with_amounts
from basketry.mining.itemset_index import INDEX_BYTES
from basketry.mining.miner import LEVEL_WISE, DoesNotFitError, Miner
from basketry.mining.minimal import minimal_rules
from basketry.mining.result_size import Size
from basketry.mining.rule_generation import RuleGenerator
from basketry.mining.search import ROW_BYTES
from basketry.mining.subgroups import SubgroupSearch, suits_subgroups
from basketry.mining.table_rules import fewest_rows
from basketry.model.lists import CODE, ItemLists
from basketry.model.patterns import Itemsets, Rules
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.frozen import updated

Outcome = TypeVar("Outcome")
Measure = Callable[["Job"], Size]

_SET_BYTES = ROW_BYTES + INDEX_BYTES
_BYTES_PER_STEP = 3  # Finding, listing and indexing itemsets takes time in step with their memory.


@dataclass(frozen=True)
class Job(Miner):
    chooses_limits: bool = field(default=False, kw_only=True)
    """Whether the best rules may be sought within limits, where a full search would be long."""

    @property
    def baskets(self) -> Transactions | None:
        """The baskets that are mined, or None if they are not all in memory."""
        return self.data

    def count_itemsets(self) -> int:
        if self.algorithm in LEVEL_WISE or self.thresholds.top:  # These must list to count.
            return len(self.itemsets())
        return self._or_advice(self.count, lambda trial: trial.size(ROW_BYTES))

    def itemsets(self) -> Itemsets:
        thresholds = self.thresholds
        job = self.at(self._best_thresholds()) if thresholds.top else self
        sets = job._or_advice(job.sets, lambda trial: trial.size(ROW_BYTES))
        found = self._as_itemsets(sets)
        found = found.sort("count", limit=thresholds.top) if thresholds.top else found
        return with_amounts(found, self.data)

    def count_rules(self) -> int:
        if self.thresholds.top or self.thresholds.kind == "minimal":
            return len(self.rules())

        def itemsets(trial: Job) -> Size:
            return Size(len(trial.sets_with_subsets()[0].counts), 0, "itemset")

        return self._or_advice(self._generator, itemsets).count()

    def rules(self) -> Rules:
        if self.thresholds.top or self.thresholds.kind == "minimal":
            rules = self._or_advice(
                self._chosen_rules, lambda trial: Size(len(trial._chosen_rules()), 0, "rule")
            )
        else:
            _, generator = self._or_advice(self._fitting, lambda trial: trial._fitting()[0])
            rules = generator.rules()
        rules = with_amounts(rules, self.data).counted_in(self.baskets)
        if len(rules) or rules.lists.longest > 1 or self.thresholds.is_constrained:
            return rules
        return replace(rules, why_empty=advice.no_pairs(self.data, self.thresholds))

    def refusal(self, size: Size, measure: Measure) -> str:
        """The message for too large a result. It suggests settings that `measure` shows to fit."""
        return advice.too_large(size, self.data, self.thresholds, self.budget, self._trial(measure))

    def _trial(self, measure: Measure) -> advice.Trial:
        def trial(data: Transactions, thresholds: Thresholds, budget: int) -> Size | None:
            with suppress(DoesNotFitError, TooLargeError):
                return measure(self._for_trial(data, thresholds, budget))
            return None

        return trial

    def _for_trial(self, data: Transactions, thresholds: Thresholds, budget: int) -> "Job":
        return Job(data, thresholds, budget)

    def _as_itemsets(self, sets: Sets) -> Itemsets:
        return Itemsets(
            lists=ItemLists(self.data.table, sets.offsets, sets.items),
            sides={"items": np.arange(len(sets.counts), dtype=CODE)},
            counts={"count": sets.counts},
            n=len(self.data),
            settings=self.thresholds.settings(),
            cut=len(sets.counts) >= (self.thresholds.top or np.inf),
            why_empty=None if len(sets.counts) else advice.no_itemsets(self.data, self.thresholds),
            item_counts=self.data.item_counts,
        )

    def _best_thresholds(self) -> Thresholds:
        counts, thresholds = top.counts_to_try(self.data, self.thresholds), self.thresholds
        if (thresholds.top or 0) * ROW_BYTES > self.budget:  # It fits only if there are fewer.
            return replace(thresholds, min_support=None, min_count=counts[0], top=None)
        return top.best_itemsets(
            lambda thresholds, most: self.at(thresholds).count(most),
            counts[-1],
            counts[0],
            thresholds,
        )

    def _chosen_rules(self) -> Rules:
        """The minimal rules, or the best."""
        if self.thresholds.kind == "minimal":
            return minimal_rules(self)
        if self.baskets and suits_subgroups(self.data, self.thresholds, self.budget):
            return SubgroupSearch(self.data, self.thresholds, self.budget).rules()

        if self.chooses_limits:
            return affordable_rules(self._best_rules, self.data, self.thresholds)
        counts = top.counts_to_try(self.data, self.thresholds)
        return self._best_rules(self.thresholds, Allowance(), counts)

    def _best_rules(self, thresholds: Thresholds, allowance: Allowance, counts: range) -> Rules:
        def generator_at(count: int) -> RuleGenerator:
            allowance.spend(scan_steps(self.data, thresholds, count))
            try:
                job = self.at(replace(thresholds, min_support=None, min_count=count))
                return job._generator(allowance)
            except DoesNotFitError as refusal:
                why = "To be sure of the best rules, the search must go down to a count of"
                raise DoesNotFitError(refusal.size, f"{why} {count:,}. ") from None

        n = fewest_rows(self.data, thresholds)
        if self.baskets and top.has_few_rules(self.baskets, self.budget):
            counts = counts[:1]
        return top.best_rules(generator_at, counts, n, thresholds, self.budget)

    def _generator(self, allowance: Allowance | None = None) -> RuleGenerator:
        allowance, data = allowance or Allowance(), self.data
        most = int(min(self.budget, allowance.steps * _BYTES_PER_STEP))
        sets, originals = updated(self, budget=most).sets_with_subsets()
        allowance.spend((len(sets.counts) * _SET_BYTES + sets.items.nbytes) / _BYTES_PER_STEP)
        return RuleGenerator(
            sets,
            data.table,
            len(data),
            self.thresholds,
            originals,
            data=data,
            budget=self.budget,
            allowance=allowance,
        )

    def _fitting(self) -> tuple[Size, RuleGenerator]:
        generator = self._generator()
        return self.must_fit(generator.size(self.budget)), generator

    def _or_advice(self, step: Callable[[], Outcome], measure: Measure) -> Outcome:
        try:
            return step()
        except DoesNotFitError as refusal:
            size, why = refusal.size, refusal.why
        # Leaving that block has freed the step's memory for the trials.
        raise TooLargeError(why + self.refusal(size, measure))
