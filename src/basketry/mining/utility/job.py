"""A job whose itemsets come from the search by amount, which also prunes by all-confidence."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from basketry.feedback import notice
from basketry.kernels.search.listing import Sets
from basketry.mining import advice
from basketry.mining.amounts import with_amounts
from basketry.mining.job import Job, Measure
from basketry.mining.result_size import Size
from basketry.mining.search import ROW_BYTES
from basketry.mining.utility.advice import flooding_baskets, higher_amount, nothing_reaches
from basketry.mining.utility.start import Start, start_of
from basketry.model.amounts import Amounts
from basketry.model.patterns import Itemsets, Rules
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array

SHARES_UP_TO = 10_000
"""A search by amount merges baskets, so finding each row's largest takes far longer than it."""

_AMOUNT_BYTES = 24  # As an integer, and then as a decimal.
_HOPEFUL_STEPS = 1 << 25  # Journals may take so many before it is known that the result fits.
_TRIAL_SECONDS = 3


@dataclass(frozen=True)
class UtilityJob(Job):
    patience: float = math.inf
    """The processor seconds after which a result is taken not to fit. Only advice gives up so."""

    def itemsets(self) -> Itemsets:
        thresholds, by_amount = self.thresholds, self.thresholds.by == "amount"
        job = self.at(self._best_thresholds()) if thresholds.top and not by_amount else self
        sets, units = job._or_advice(job._sets_and_amounts, lambda trial: trial.size(ROW_BYTES))
        found = replace(self._as_itemsets(sets), measures=("all_confidence", "lift"))
        if amounts := self.data.lists.amounts:
            found = replace(found, values={"amount": Amounts(units, amounts.decimals).to_series()})
        if thresholds.top:
            found = found.sort("amount" if by_amount else "count", limit=thresholds.top)
        if not len(found):
            found = replace(found, why_empty=nothing_reaches(self.data, thresholds))
        if thresholds.top or len(found) <= SHARES_UP_TO or not amounts:
            return with_amounts(found, self.data)
        notice(f"Over {SHARES_UP_TO:,} itemsets come without top_basket_share. A recount adds it.")
        return found

    def rules(self) -> Rules:
        return self._richest_rules(top) if (top := self.thresholds.top) else super().rules()

    def sets(self, row_bytes: int = ROW_BYTES) -> Sets:
        return self._sets_and_amounts(row_bytes)[0]

    def size(self, row_bytes: int) -> Size:
        return self._fitting_size(start_of(self.data, self.thresholds), row_bytes, 0)

    def count(self, most: int | None = None) -> int:
        search, _, alone = start_of(self.data, self.thresholds)
        return len(alone) + search.run(0, lambda size: size.rows > (most or math.inf)).rows

    def refusal(self, size: Size, measure: Measure) -> str:
        data, thresholds = self.data, self.thresholds
        if thresholds.top and thresholds.by == "amount":
            return (
                f"The top {thresholds.top:,} and the itemsets that tie with them do not fit in "
                "max_memory. Ask for fewer, or raise min_count."
            )
        trial, target = self._trial(measure), min(self.budget, advice.TRIAL_BYTES)
        cause = flooding_baskets(data, lambda rest: self._flooded_at(rest, target))
        way = higher_amount(data, thresholds, lambda higher: trial(data, higher, target))
        return advice.too_large(size, data, thresholds, self.budget, trial, cause, way)

    def _for_trial(self, data: Transactions, thresholds: Thresholds, budget: int) -> Job:
        return UtilityJob(data, thresholds, budget, patience=_TRIAL_SECONDS)

    def _flooded_at(self, data: Transactions, budget: int) -> Array | int:
        """The number of itemsets if they fit, or else the codes of one from among the flood."""
        search, containing, alone = start_of(data, self.thresholds)
        deadline = time.process_time() + _TRIAL_SECONDS
        size = search.run(ROW_BYTES, lambda s: not s.fits(budget) or time.process_time() > deadline)
        if size.exact:
            return size.rows + len(alone)
        return np.append(search.last_itemset(), containing.codes if containing else []).astype(int)

    def _richest_rules(self, top: int) -> Rules:
        """They are those of the best itemsets, once there are enough of those."""
        thresholds, wanted = self.thresholds, top
        sized = replace(thresholds, max_size=thresholds.largest_size())
        while True:
            best = self.at(replace(sized, top=wanted)).itemsets()
            least = best[-1].amount if len(best) == wanted else thresholds.min_amount
            rules = self.at(replace(thresholds, top=None, by=None, min_amount=least)).rules()
            if len(rules) >= top or len(best) < wanted:
                rules = replace(rules, settings=thresholds.settings(), cut=len(rules) >= top)
                return rules.sort("amount", limit=top)
            wanted *= 4

    def _sets_and_amounts(self, row_bytes: int = ROW_BYTES) -> tuple[Sets, Array]:
        search, containing, alone = start = start_of(self.data, self.thresholds)
        self._fitting_size(start, row_bytes, min(_HOPEFUL_STEPS, self.budget // 64))
        sets, units = search.sets()
        if containing:
            return containing.added_to(sets, bool(alone)), np.append(np.array(alone, int), units)
        return sets, units

    def _fitting_size(self, start: Start, row_bytes: int, most_steps: int) -> Size:
        deadline = time.process_time() + self.patience
        size = start.search.run(
            row_bytes + _AMOUNT_BYTES,
            lambda size: not size.fits(self.budget) or time.process_time() > deadline,
            most_steps,
            self.thresholds.top if self.thresholds.by == "amount" else None,
        )
        return self.must_fit(size._replace(rows=size.rows + len(start.alone)))
