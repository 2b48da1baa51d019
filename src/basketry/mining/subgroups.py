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
        not thresholds.kind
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
        self._containing = np.unique(data.table.codes(thresholds.containing or (), "containing"))
        self._items = ItemBitmap(data, self._codes, fixed=self._containing)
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
        required = np.flatnonzero(np.isin(self._codes, self._containing)).tolist()
        if len(required) < len(self._containing):
            return
        required = [item for item in required if item != consequent]
        optional = self._optional(consequent, required, criteria.sides)
        if optional is None or len(required) >= criteria.max_size:
            return
        targets = int(self._data.item_counts[self._codes[consequent]])
        min_count = self._thresholds.minimum_count(len(self._data))
        goal = Goal(consequent, targets, n, min_count, root=len(required[:-1]), branches=1)
        first = self._first_levels(goal, known, required, optional, criteria.max_size)
        goal = goal if required else goal._replace(branches=int(first.widths[0]))

        def search(signals: Array, _: int) -> None:
            levels, finished = Levels(*map(np.copy, first)), False
            while not finished:
                out, raised = self._best.batch(), criteria._replace(bar=self._best.bar)
                found = search_subgroups(signals, self._items.bitmap, goal, raised, levels, out)
                self._best.add(out[:found])
                finished = found < len(out)

        pool().map("Searching", search, range(pool().threads), claims=goal.branches)

    def _optional(self, consequent: int, required: list[int], sides: Array) -> Array | None:
        """By item, whether it may be a further condition. None if a required one may not be."""
        allowed: Array = sides & LEFT > 0
        for item in consequent, *required:
            if item != consequent and not allowed[item]:
                return None
            allowed &= ~self._data.table.clashing(self._codes[item])[self._codes]
            allowed[item] = False
        return allowed

    def _first_levels(
        self, goal: Goal, known: Array, required: list[int], optional: Array, size: int
    ) -> Levels:
        """The stack up to its root, whose first extension is the last required condition."""
        bitmap, items, root = self._items.bitmap, len(self._codes), goal.root
        levels = Levels(
            depth=np.array([root]),
            items=np.array([goal.consequent, *required, *[0] * size]),
            covers=np.tile(known, (size, 1)),
            own_misses=np.full(size, goal.n - goal.targets),
            widths=np.zeros(size, np.int64),
            places=np.zeros(size, np.int64),
            extensions=np.zeros((size, items), np.int64),
            hits=np.zeros((size, items), np.int64),
            misses=np.zeros((size, items), np.int64),
            scratch=np.zeros((3, max(size, items, len(known))), np.int64),
        )
        hits, misses = levels.hits, levels.misses
        count_singles(bitmap, known, goal.consequent, hits[0], misses[0])
        for depth, item in enumerate(required[:root], 1):
            levels.covers[depth] = levels.covers[depth - 1] & bitmap.bits[item]
            levels.own_misses[depth] = misses[depth - 1, item]
            count_singles(bitmap, levels.covers[depth], goal.consequent, hits[depth], misses[depth])
        frequent = np.flatnonzero(optional & (hits[root] >= goal.min_count))
        extensions = [
            *required[root:],
            *frequent[np.argsort(misses[root, frequent], kind="stable")],
        ]
        levels.widths[root] = len(extensions)
        levels.extensions[root, : len(extensions)] = extensions
        return levels
