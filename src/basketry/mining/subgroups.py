"""Subgroups: the top rules of a table for a given consequent. See `kernels.rules.subgroups`."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.kernels.rules.criteria import LEFT, RIGHT, Criteria
from basketry.kernels.rules.subgroups import Goal, Levels, count_singles, search_subgroups
from basketry.mining import advice, top
from basketry.mining.constraints import most_on_the_right, sides_of
from basketry.mining.contenders import Contenders
from basketry.mining.item_bitmap import ItemBitmap
from basketry.mining.rule_generation import criteria_of
from basketry.model.derived_items import known_rows, markers_of, with_intervals
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.thresholds import UNLIMITED, Thresholds
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool

_LAST_PASS = 5
"""Each size below this has a pass of its own, since short rules raise the bar cheaply."""
_BITS_PER_CELL = 256  # A table that is sparser than this is better served by the usual search.


def wide_spans(data: Transactions, thresholds: Thresholds) -> pl.DataFrame | None:
    """They would multiply the itemsets, but are affordable in a search for the best subgroups."""
    for_subgroups = thresholds.top and thresholds.consequent and not thresholds.of_utility
    if not for_subgroups or data.measurements is None or data.measurements.wide_spans is None:
        return None
    # A column may have been excluded since it was cut.
    spans = data.measurements.wide_spans.join(data.table.rows(), "subject", "semi")
    return spans if spans.height else None


def with_wide_intervals(data: Transactions, thresholds: Thresholds) -> Transactions:
    spans = wide_spans(data, thresholds)
    return data if spans is None else with_intervals(data, spans)


def suits_subgroups(data: Transactions, thresholds: Thresholds, budget: int) -> bool:
    """Whether `SubgroupSearch` can answer. Its bound needs a limit on the size."""
    if not (data.table.columns and thresholds.consequent and thresholds.limits_size):
        return False
    sides = sides_of(data.table, thresholds)
    bits = len(_usable(data, thresholds)) * len(data.lists)
    return (
        not (thresholds.kind or thresholds.containing)
        and (thresholds.max_consequent or most_on_the_right(data.table, sides)) == 1
        and 0 < bits <= min(8 * budget, _BITS_PER_CELL * len(data.lists.codes))
    )


def _usable(data: Transactions, thresholds: Thresholds) -> Array:
    frequent = data.item_counts >= thresholds.minimum_count(len(data))
    return np.flatnonzero(frequent & (sides_of(data.table, thresholds) > 0))


class SubgroupSearch:
    def __init__(self, data: Transactions, thresholds: Thresholds, budget: int) -> None:
        self._data, self._thresholds = data, thresholds
        self._codes = _usable(data, thresholds)
        self._items = ItemBitmap(data, self._codes)
        conditions = min(thresholds.max_antecedent or UNLIMITED, data.lists.longest)
        self._largest = min(thresholds.largest_size(), conditions + 1)
        self._best = Contenders(thresholds, self._largest, budget)

    def rules(self) -> Rules:
        data, thresholds = self._data, self._thresholds
        criteria = criteria_of(thresholds, data.table, len(data))
        criteria = criteria._replace(sides=criteria.sides[self._codes])
        consequents = np.flatnonzero(criteria.sides & RIGHT)
        markers = markers_of(data)[self._codes[consequents]]
        known = {m: self._items.cover(known_rows(data, np.array([m]))) for m in set(markers)}
        for size in range(2, min(self._largest, _LAST_PASS) + 1):
            least = max(size, criteria.min_size)
            most = self._largest if size == _LAST_PASS else size
            for consequent, marker in zip(consequents.tolist(), markers, strict=True):
                cover, n = known[marker]
                if least <= most:
                    limits = criteria._replace(n=float(n), min_size=least, max_size=most)
                    self._search(consequent, cover, n, limits)
        rules = self._best.rules(data, self._codes, own_n=bool(markers.any()))
        why = None if len(rules) else advice.no_subgroups(thresholds)
        return top.first_rules(replace(rules, why_empty=why), thresholds)

    def _search(self, consequent: int, known: Array, n: int, criteria: Criteria) -> None:
        targets = int(self._data.item_counts[self._codes[consequent]])
        goal = Goal(consequent, targets, n, self._thresholds.minimum_count(len(self._data)))
        first = self._first_level(goal, known, criteria)

        def search(signals: Array, _: int) -> None:
            levels, finished = Levels(*map(np.copy, first)), False
            while not finished:
                out, raised = self._best.batch(), criteria._replace(bar=self._best.bar)
                found = search_subgroups(signals, self._items.bitmap, goal, raised, levels, out)
                self._best.add(out[:found])
                finished = found < len(out)

        pool().map("Searching", search, range(pool().threads), claims=int(first.widths[0]))

    def _first_level(self, goal: Goal, known: Array, criteria: Criteria) -> Levels:
        """A stack whose empty antecedent has the single conditions as its extensions."""
        size, items, words = criteria.max_size, len(self._codes), len(known)
        levels = Levels(
            depth=np.zeros(1, np.int64),
            items=np.full(size, goal.consequent),
            covers=np.tile(known, (size, 1)),
            own_misses=np.full(size, goal.n - goal.targets),
            widths=np.zeros(size, np.int64),
            places=np.zeros(size, np.int64),
            extensions=np.zeros((size, items), np.int64),
            hits=np.zeros((size, items), np.int64),
            misses=np.zeros((size, items), np.int64),
            scratch=np.zeros((3, max(size, items, words)), np.int64),
        )
        hits, misses = levels.hits[0], levels.misses[0]
        count_singles(self._items.bitmap, known, goal.consequent, hits, misses)
        usable = (criteria.sides & LEFT > 0) & (hits >= goal.min_count)
        usable &= ~self._data.table.clashing(self._codes[goal.consequent])[self._codes]
        usable[goal.consequent] = False
        extensions = np.flatnonzero(usable)[np.argsort(misses[usable], kind="stable")]
        levels.widths[0], levels.extensions[0, : len(extensions)] = len(extensions), extensions
        return levels
