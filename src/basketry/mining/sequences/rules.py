"""Sequential rules: all of one set of items comes before all of another."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from basketry.kernels.rules.criteria import RANKINGS, Bar
from basketry.mining import top
from basketry.mining.counting import count_lists
from basketry.mining.sequences.job import SequenceJob
from basketry.model.lists import CODE, ItemLists
from basketry.model.patterns import Rules
from basketry.options.thresholds import Thresholds
from basketry.runtime.context import current


def sequential_rules(job: SequenceJob) -> Rules:
    data, thresholds = job.data, job.thresholds
    if thresholds.top:
        rules = top.best_rules(
            lambda count: _Rules(job, replace(thresholds, min_support=None, min_count=count)),
            top.counts_to_try(data, thresholds),
            len(data),
            thresholds,
            current().budget,
        )
    else:
        rules = _Rules(job, thresholds).all()
    return rules if len(rules) else replace(rules, why_empty=job.why_empty())


@dataclass(frozen=True)
class _Rules:
    """Those that meet some thresholds, in the form that `top.best_rules` asks for."""

    job: SequenceJob
    thresholds: Thresholds

    def all(self) -> Rules:
        data, thresholds = self.job.data, self.thresholds
        _, codes, opens, counts = self.job.listed(thresholds)
        lists = ItemLists(data.table, np.flatnonzero(np.append(opens, True)), codes)
        left, right = count_lists(data, lists.as_column()).reshape(-1, 2).T.copy()
        antecedents = np.arange(0, len(lists), 2, dtype=CODE)
        rules = Rules(
            lists=lists,
            sides={"antecedent": antecedents, "consequent": antecedents + 1},
            counts={"count": counts, "antecedent_count": left, "consequent_count": right},
            n=len(data),
            settings=thresholds.settings(),
            in_sequences=self.job.gaps,
        )
        if thresholds.min_lift:
            rules = replace(rules.filter(pl.col("lift") >= thresholds.min_lift), cut=False)
        return rules

    def fitting_rules(self, budget: int, rule_bytes: int) -> Rules:
        return self.all()

    def some(self, bar: Bar, capacity: int) -> tuple[Rules, bool]:
        """Only a bar on the confidence can shorten the search."""
        least = bar.value if RANKINGS[bar.by] == "confidence" else 0
        least = max(least, self.thresholds.min_confidence or 0)
        return _Rules(self.job, replace(self.thresholds, min_confidence=least)).all(), True
