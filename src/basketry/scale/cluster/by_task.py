"""The "task" strategy: each group of items is mined by itself.

The items are ranked, commonest first, and cut into groups. An itemset belongs to the group of its
rarest item. So a group needs only the baskets with one of its items, and none of their rarer items.

A rule needs the counts of subsets that belong to other groups, so a group asks those to count them.
Each message names its sets in full: a task that Spark runs again may find them in another order.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from basketry.errors import TooLargeError
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.search.listing import Sets
from basketry.mining.constraints import Scope
from basketry.mining.counting import Candidates
from basketry.mining.job import Job
from basketry.mining.subsets import with_subsets
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array
from basketry.runtime.context import current
from basketry.scale.cluster.item_counts import ItemCounts
from basketry.scale.cluster.plan import Plan, chosen
from basketry.scale.cluster.shuffle import PAGES, narrow, packed, shuffled, unpacked
from basketry.scale.cluster.tasks import Batches, cluster_cores, in_task

_GROUP_CELLS = 1 << 26

Messages = Iterator[tuple[int, object]]


class _Projection(NamedTuple):
    """What one piece of the baskets has for one group."""

    group: int
    n: int
    """The size of the whole piece."""
    sizes: Array
    ranks: Array
    weights: Array


class _GroupSets(NamedTuple):
    """Sets that a group needs for its rules."""

    group: int
    sets: Sets
    subsets: bool
    """Whether they are only there for their counts, which the group that has them fills in."""


def mine_by_task(baskets: DataFrame, plan: Plan, groups: int | None) -> DataFrame:
    work = _Groups.of(plan, groups or _enough_groups(baskets, plan.totals))

    def sent(rows: DataFrame, step: Callable[[Batches], Messages]) -> DataFrame:
        return shuffled(rows.mapInArrow(lambda batches: packed(step(batches)), PAGES), work.groups)

    projected = sent(baskets, work.project)
    if not plan.for_rules:
        return projected.mapInArrow(work.list_itemsets, plan.schema)
    together = projected.groupBy("to").cogroup(sent(projected, work.ask).groupBy("to"))
    # Spark counts a function's parameters, and would take `self` for one.
    answered = together.applyInArrow(lambda baskets, pages: work.answer(baskets, pages), PAGES)
    return shuffled(answered, work.groups).mapInArrow(work.list_rules, plan.schema)


def _enough_groups(baskets: DataFrame, totals: ItemCounts) -> int:
    """The same number for each core, and enough to keep them small."""
    cores, counts = cluster_cores(baskets.sparkSession), np.sort(totals.counts)[::-1]
    unweighted = min(1, totals.cells / counts.sum())
    cells = float(_loads(counts, totals.n).sum() * unweighted)
    return cores * math.ceil(cells / _GROUP_CELLS / cores)


def _loads(counts: Array, n: int) -> Array:
    """By rank, the cells that an item would need if items were independent."""
    loads: Array = counts * (1 + (counts.cumsum() - counts) / n)
    return loads


@dataclass(frozen=True)
class _Groups:
    """The steps of the work. Each but the first gets the messages for one group."""

    plan: Plan
    groups: int
    codes: Array
    """By rank."""
    group_of: Array
    """By code."""

    @classmethod
    def of(cls, plan: Plan, most: int) -> "_Groups":
        counts = plan.totals.counts
        codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].astype(CODE)
        loads = _loads(counts[codes], plan.totals.n)
        middles = (loads.cumsum() - loads / 2) / loads.sum()
        used, by_rank = np.unique(np.floor(middles * most), return_inverse=True)
        group_of = np.full(len(counts), -1, np.int32)
        group_of[codes] = by_rank
        return cls(plan, len(used), codes, group_of)

    def project(self, batches: Batches) -> Messages:
        rank_of = np.zeros(len(self.group_of), CODE)
        rank_of[self.codes] = np.arange(len(self.codes))
        with in_task(self.plan.max_memory):
            for piece in self.plan.loader.pieces(batches):
                ranked = self.plan.totals.recoded(piece.baskets, rank_of)
                yield from enumerate(self._projections(ranked))

    def list_itemsets(self, batches: Batches) -> Batches:
        with in_task(self.plan.max_memory):
            sets = self._mine(*self._baskets(batches))
            yield from self.plan.rows(sets, len(sets.counts))

    def ask(self, batches: Batches) -> Messages:
        with in_task(self.plan.max_memory):
            group, baskets = self._baskets(batches)
            own = self._mine(group, baskets)
            yield group, _GroupSets(group, own, subsets=False)
            sets, originals = with_subsets(self.plan.lists(own), own.counts, current().budget)
            lists = self.plan.lists(sets)
            for owner, rows in _rows_by_value(self._owners(lists)[originals:]):
                wanted = chosen(lists, sets.counts, originals + rows)
                yield owner, _GroupSets(group, wanted, subsets=True)

    def answer(self, projected: pa.Table, asked: pa.Table) -> pa.Table:
        messages = list(unpacked(asked.to_batches()))
        if questions := [message.sets for message in messages if message.subsets]:
            with in_task(self.plan.max_memory):
                _, baskets = self._baskets(projected.to_batches())
                offsets, items, _ = self._joined(questions)
                counts = Candidates(Lists(offsets, items), baskets.item_counts).count(baskets)
            for sets in questions:
                sets.counts[:], counts = np.split(counts, [len(sets.counts)])
        answers = pa.Table.from_batches(packed((message.group, message) for message in messages))
        # Here Spark insists on its own Arrow types, which depend on `arrow.useLargeVarTypes`.
        return answers.cast(projected.schema)

    def list_rules(self, batches: Batches) -> Batches:
        parts = [message.sets for message in sorted(unpacked(batches), key=lambda p: p.subsets)]
        with in_task(self.plan.max_memory):
            yield from self.plan.rows(self._joined(parts), len(parts[0].counts))

    def _projections(self, ranked: Transactions) -> Iterator[_Projection]:
        offsets = ranked.lists.offsets
        baskets = np.repeat(np.arange(len(ranked.lists)), ranked.lists.sizes())
        ranks = np.sort(baskets << 32 | ranked.lists.codes).astype(CODE)
        groups = self.group_of[self.codes][ranks]
        # A group's part of a basket ends with the last of its items there.
        lasts = np.flatnonzero(
            np.append((groups[1:] != groups[:-1]) | (baskets[1:] != baskets[:-1]), len(ranks) > 0)
        )
        baskets = baskets[lasts]
        # But any item can show that a set is not closed or maximal.
        ends = offsets[baskets + 1] if self.plan.thresholds.kind else lasts + 1
        # Each even list is a part. The odd ones only lead from one part to the next.
        parts = ItemLists(ranked.table, np.column_stack([offsets[baskets], ends]).ravel(), ranks)
        rows_of = dict(_rows_by_value(groups[lasts]))
        for group in range(self.groups):
            rows = rows_of.get(group, lasts[:0])
            lists = parts.select(2 * rows).copy()
            weights = ranked.weights[baskets[rows]] if len(ranked.weights) else ranked.weights
            sizes, items = narrow(lists.sizes()), narrow(lists.codes)
            yield _Projection(group, len(ranked), sizes, items, weights)

    def _baskets(self, batches: Batches) -> tuple[int, Transactions]:
        totals, projections = self.plan.totals, list(unpacked(batches))
        totals.confirm(sum(projection.n for projection in projections))
        (group, *_), _, sizes, ranks, weights = zip(*projections, strict=True)
        baskets = Transactions.from_codes(
            totals.table,
            offsets_of(np.concatenate(sizes)),
            np.concatenate(ranks, dtype=CODE),
            self.codes,
            np.concatenate(weights),
        )
        totals.confirm_items(baskets.item_counts, self.group_of == group)
        return group, baskets

    def _mine(self, group: int, baskets: Transactions) -> Sets:
        plan, asked, own = self.plan, self.plan.thresholds, self.group_of == group
        thresholds = Thresholds(
            min_count=plan.totals.min_count,
            min_size=None if plan.for_rules else asked.min_size,
            max_size=asked.largest_size(),
            kind=asked.kind,
            containing=asked.containing,
        )
        # With one of the group's items among those to contain, a set needs no other of them.
        held = own[plan.totals.table.codes(asked.containing or (), "containing")].any()
        scope = Scope(anchors=None if held else own)
        job = Job(baskets, thresholds, current().budget, scope=scope)
        try:
            found = job.itemsets()
        except TooLargeError:  # Its advice would be about this group alone.
            raise plan.too_large("itemsets") from None
        rows = np.flatnonzero(self._owners(found.lists) == group)
        return chosen(found.lists, found.counts["count"], rows)

    def _joined(self, parts: Sequence[Sets]) -> Sets:
        lists = ItemLists.joined([self.plan.lists(part) for part in parts])
        return Sets(lists.offsets, lists.codes, np.concatenate([part.counts for part in parts]))

    def _owners(self, lists: ItemLists) -> Array:
        owners: Array = np.maximum.reduceat(self.group_of[lists.codes], lists.offsets[:-1])
        return owners


def _rows_by_value(values: Array) -> Iterator[tuple[int, Array]]:
    order = np.argsort(narrow(values), kind="stable")
    starts = offsets_of(np.bincount(values))
    for value in np.flatnonzero(np.diff(starts)).tolist():
        yield value, order[starts[value] : starts[value + 1]]
