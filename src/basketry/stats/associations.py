"""Finds the rules that pass every test of `discover`.

`docs/explanations/trust.md` gives the method.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from basketry.errors import TooLargeError
from basketry.kernels.rules.criteria import LEFT, RIGHT
from basketry.kernels.rules.tables import NO_MARKER
from basketry.kernels.search.listing import Sets
from basketry.kernels.stats.significance import Counted, Verdicts, Workspace, judge_sets
from basketry.kernels.stats.strata import Strata
from basketry.mining.constraints import holding_all, sides_of
from basketry.mining.itemset_index import build_index
from basketry.mining.miner import DoesNotFitError, Miner
from basketry.model import arrow
from basketry.model.derived_items import known_rows, markers_of
from basketry.model.lists import CODE, ItemLists, lists_of_rows, offsets_of
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.methods import Testing
from basketry.options.thresholds import Thresholds
from basketry.runtime import memory
from basketry.runtime.arrays import Array
from basketry.runtime.context import current, pool
from basketry.stats.customers import Customers
from basketry.stats.money import is_far_dearer, median_amounts
from basketry.stats.search_size import MOST_LONGER, SearchSize
from basketry.stats.significance import step_up
from basketry.stats.strata import scratch_for, sizes_matter, strata_of, with_linked_pairs

DEFAULTS: dict[str, Any] = {"min_count": 5, "max_size": 4, "min_confidence": 0.1}

_TEST_BYTES = 140  # An itemset, its place in the index, and its verdicts.


class Associations(NamedTuple):
    """What the tests of some baskets have found, before the correction for their number."""

    data: Transactions
    thresholds: Thresholds
    testing: Testing
    hopeful: pl.DataFrame
    """The rules that could pass. `scaled` is the p-value times the number of tests of its size."""
    sizes: int
    """How many sizes of itemset share alpha."""
    floors: dict[str, int]
    """By size, the minimum count."""
    prices: Array | None
    """With amounts, each item's median."""

    @classmethod
    def of(
        cls,
        data: Transactions,
        thresholds: Thresholds,
        testing: Testing,
        chooses_limits: bool = False,
    ) -> Self:
        """The thresholds must include the `DEFAULTS` or others in their place."""
        searches, limits = _searches(data, thresholds), SearchSize(thresholds)
        if chooses_limits:
            limits = SearchSize.chosen(data, thresholds, len(searches))
        thresholds, least = limits.thresholds, thresholds.minimum_count(len(data))
        largest = min(thresholds.largest_size(), max(2, data.lists.longest))
        floors, found = dict[str, int](), []
        for marker, sides in searches.items():
            known = known_rows(data, np.array([marker]))
            baskets = data if known is None else data.subset(known)
            tester, floor, passed = _Tester.of(baskets, sides, testing), least, 0
            for size in range(2, largest + 1):
                floor = limits.floor(baskets, size, floor, passed)
                floors[str(size)] = max(floor, floors.get(str(size), 0))
                tests = float(min(_tests(data, thresholds, size), 1e290))
                sized = replace(thresholds, min_count=floor, max_size=size)
                found.append(tester.passing(sized, tests, largest - 1))
                passed += found[-1].height
        prices = median_amounts(data) if data.lists.amounts else None
        return cls(data, thresholds, testing, pl.concat(found), largest - 1, floors, prices)

    def only_pairs(self) -> Self:
        """As if no longer itemset had been tested."""
        pairs = self.hopeful.filter(pl.col("antecedent").list.len() == 1)
        return self._replace(hopeful=pairs, sizes=1)

    def rules(self) -> Rules:
        """Each itemset that passes, as one rule, in no particular order."""
        data, thresholds, testing = self[:3]
        settings = {"alpha": testing.alpha, **thresholds.settings()}
        if data.customers is not None:
            settings["min_customers"] = testing.min_customers
        if max(self.floors.values(), default=0) > thresholds.minimum_count(len(data)):
            settings["min_count_by_size"] = self.floors
        passed = _survivors(self.hopeful, testing.alpha / self.sizes)
        return _as_rules(data, _one_for_each_itemset(passed, self.prices), settings)


def _searches(data: Transactions, thresholds: Thresholds) -> dict[int, Array]:
    """By the marker of each consequent's column, the sides that items take where it is known."""
    sides, markers = sides_of(data.table, thresholds), markers_of(data)
    sides = sides if len(sides) else np.full(len(data.table), LEFT | RIGHT)
    predicted = np.unique(markers[sides & RIGHT > 0] if len(markers) else markers)
    return {
        marker: np.where(markers == marker, sides, sides & LEFT)
        for marker in list(predicted) or [NO_MARKER]
    }


def _tests(data: Transactions, thresholds: Thresholds, size: int) -> int:
    """How many rules of this size there could be."""
    fixed = min(size, len(thresholds.containing or ()))
    # A pair's two directions are one test. A longer itemset has one for each item.
    each = size if size > 2 else 1 + data.table.has_gaps
    tests = math.comb(len(data.table) - fixed, size - fixed) * each
    if thresholds.antecedent or thresholds.consequent:
        sides = sides_of(data.table, thresholds)
        lefts, rights = (np.count_nonzero(sides & side) for side in (LEFT, RIGHT))
        return min(tests, math.comb(lefts, size - 1) * int(rights))
    return tests


class _Tester(NamedTuple):
    data: Transactions
    sides: Array
    testing: Testing
    strata: Strata
    customers: Customers | None

    @classmethod
    def of(cls, data: Transactions, sides: Array, testing: Testing) -> "_Tester":
        strata = strata_of(data if has_strata(data) else data.subset(data.counted < 0))
        return cls(
            data, sides, testing, strata, None if data.customers is None else Customers(data)
        )

    def passing(self, thresholds: Thresholds, tests: float, sizes: int) -> pl.DataFrame:
        """The rules of `max_size` items whose p-values could pass the correction."""
        data, alpha, size = self.data, self.testing.alpha, thresholds.largest_size()
        sets, rows = self._candidates(thresholds)
        items = sets.items[sets.offsets[rows, None] + np.arange(size)]
        index = build_index(sets, len(data.table))
        strata, profiles = self.strata, np.zeros(len(sets.counts), CODE)
        if size == 3 and len(rows) and len(strata.baskets):
            strata, profiles = with_linked_pairs(strata, data, sets)
        known = Counted(sets, index, float(len(data)), strata, np.zeros(len(sets.counts)), profiles)
        most = math.log(alpha * min(1, max(len(rows), MOST_LONGER) / max(1, sizes * tests)))
        confidence = float(thresholds.min_confidence or 0)

        def judge(piece: slice) -> tuple[Array, ...]:
            shape, sides = items[piece].shape, self.sides[items[piece]]
            out = Verdicts(np.zeros(shape), np.zeros(shape), np.zeros(shape, np.int64))
            if (not_left := sides & LEFT == 0).any():
                out.log_p[not_left.sum(axis=1, keepdims=True) > not_left] = 1
            out.log_p[sides & RIGHT == 0] = 1
            work = Workspace(
                np.empty((size, size), np.int64), scratch_for(strata), np.empty(2, CODE)
            )
            judge_sets(known, rows[piece], confidence, most, work, out)
            hopeful = np.unique(np.flatnonzero(out.log_p <= most) // size)
            return tuple(column[hopeful] for column in (rows[piece], items[piece], *out))

        pieces = pool().slices(len(rows), 1 << 10, 1 << 14) or [slice(0)]
        judged = zip(*pool().map_brief("Testing", judge, pieces), strict=True)
        rows, items, log_p, expected, left_counts = map(np.concatenate, judged)
        if self.customers:
            tallies = self.customers.of(lists_of_rows(items))
            log_p = self.customers.corrected(log_p, expected, tallies, self.testing.min_customers)
        at, rights = np.nonzero(log_p <= most)
        lefts = items[at][np.arange(size) != rights[:, None]]
        return pl.DataFrame(
            {
                "itemset": index.fingerprints[rows[at]],
                "antecedent": arrow.lists(np.arange(len(at) + 1) * (size - 1), pl.Series(lefts)),
                "consequent": items[at, rights],
                "count": sets.counts[rows[at]],
                "antecedent_count": left_counts[at, rights],
                "consequent_count": data.item_counts[items[at, rights]],
                "n": np.full(len(at), len(data)),
                "expected_count": expected[at, rights],
                "p_value": np.exp(log_p[at, rights]),
            }
        ).with_columns(scaled=pl.col("p_value") * tests)

    def _candidates(self, thresholds: Thresholds) -> tuple[Sets, Array]:
        """Itemsets with all their subsets, and which of them are to be tested."""
        data, budget = self.data, current().budget
        try:
            sets, originals = Miner(data, thresholds, budget).sets_with_subsets(_TEST_BYTES)
        except DoesNotFitError as refusal:
            raise TooLargeError(
                f"There are {refusal.size} to test, too many for the {memory.describe(budget)} of "
                "max_memory. Raise that, or min_count."
            ) from None
        lists = ItemLists(data.table, sets.offsets, sets.items)
        wanted = (lists.sizes() == thresholds.max_size) & holding_all(lists, thresholds)
        return sets, np.flatnonzero(wanted[:originals])


def has_strata(data: Transactions) -> bool:
    """Whether expected counts differ from those of plain independence."""
    return sizes_matter(data) or bool(data.groups.any())


def _survivors(tested: pl.DataFrame, alpha: float) -> pl.DataFrame:
    """Control false discoveries among the itemsets."""
    best = tested.group_by("itemset").agg(pl.col("scaled").min())
    return tested.filter(pl.col("scaled") <= step_up(best["scaled"].to_numpy(), alpha))


def _one_for_each_itemset(rules: pl.DataFrame, prices: Array | None) -> pl.DataFrame:
    """The most confident. But a television brings a cable, whatever the confidence says."""
    is_backward = np.zeros(rules.height, bool)
    if prices is not None and rules.height:
        lefts = rules["antecedent"]
        starts = offsets_of(lefts.list.len().to_numpy())[:-1]
        dearest = np.maximum.reduceat(prices[lefts.explode(empty_as_null=False)], starts)
        is_backward = is_far_dearer(prices[rules["consequent"]], dearest)
    in_order = rules[np.lexsort([rules["antecedent_count"].to_numpy(), is_backward])]
    return in_order.unique("itemset", keep="first", maintain_order=True)


def _as_rules(data: Transactions, found: pl.DataFrame, settings: dict[str, Any]) -> Rules:
    size, rights = found.height, found["consequent"].to_numpy()
    sizes = np.append(found["antecedent"].list.len().to_numpy(), np.ones(size, np.int64))
    lefts = found["antecedent"].explode(empty_as_null=False).to_numpy()
    codes = np.append(lefts, rights).astype(CODE)
    names = ["count", "antecedent_count", "consequent_count", *["n"] * data.table.has_gaps]
    counts = {name: found[name].to_numpy(writable=True) for name in names}
    rows = np.arange(2 * size, dtype=CODE)
    return Rules(
        lists=ItemLists(data.table, offsets_of(sizes), codes),
        sides={"antecedent": rows[:size], "consequent": rows[size:]},
        counts=counts,
        n=len(data),
        settings=settings,
        values={name: found[name].to_numpy() for name in ("expected_count", "p_value")},
    ).counted_in(data)
