"""Drives the search by amount: gives it threads and memory, and lists what it finds."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from basketry.kernels.search.listing import Sets
from basketry.kernels.search.workspace import Limits
from basketry.kernels.utility.depth_first import search
from basketry.kernels.utility.projection import project
from basketry.kernels.utility.workspace import Goal, Projection
from basketry.mining.amounts import weighted_units
from basketry.mining.listing import listed
from basketry.mining.result_size import Size
from basketry.mining.search import CELL_BYTES
from basketry.mining.utility.bar import RisingBar
from basketry.mining.utility.flood import certain_itemsets
from basketry.mining.utility.workers import Worker, new_projection
from basketry.model.lists import CODE
from basketry.model.transactions import Transactions
from basketry.options.thresholds import UNLIMITED
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import pool
from basketry.runtime.threads import Stopped

_EFFORT = 1 << 19  # A few milliseconds, after which a thread learns how far the bar has risen.
_STALE_ROWS = 100_000  # With more finds than this below the last bar, a second search pays.


class UtilitySearch:
    def __init__(self, data: Transactions, own: Array, commonest: int, goal: Goal) -> None:
        """It extends an itemset that all the baskets hold, and that has been taken out of them.

        That has the weighted amounts `own`, and `commonest` is the highest count of its items.
        """
        self._longest, self._commonest = data.lists.longest, commonest
        units = weighted_units(data)
        self._root, self._height = _root(data, units, own, commonest, goal)
        self._certain = partial(certain_itemsets, data, units, own, goal)
        # From here on, an item goes by its column in the root.
        self._codes = self._root.columns["item"].astype(CODE)
        self._root.columns["item"] = np.arange(len(self._codes))
        self._goal = goal._replace(
            item_counts=goal.item_counts[self._codes],
            exclusions=goal.exclusions[self._codes] if len(goal.exclusions) else goal.exclusions,
        )
        self._workers: list[Worker] = []

    def run(
        self,
        row_bytes: int,
        too_many: Callable[[Size], bool],
        most_steps: float = 0,
        top: int | None = None,
    ) -> Size:
        """Count until there are `too_many`. With `top`, the best are among those that it counts."""
        width, bar = len(self._codes), RisingBar(self._goal.bar, top or 0)
        threads = max(1, min(pool().threads, width))
        self._workers = [
            Worker(width, self._height, self._longest, math.inf if top else most_steps / threads)
            for _ in range(threads)
        ]

        def work(signals: Array, worker: Worker) -> None:
            worker.space.frames[0]["commonest"] = self._commonest
            effort = _EFFORT if top else 1 << 62
            while not search(
                signals, self._root, self._goal._replace(bar=bar.key), worker.space, effort
            ):
                if top:
                    bar.add(worker.new_keys())
                worker.grow()

        def size() -> Size:
            rows, cells = (
                sum(int(w.state[n]) for w in self._workers) for n in ("itemsets", "items")
            )
            return Size(rows, rows * row_bytes + cells * CELL_BYTES, "itemset")

        ahead = size()

        def too_many_ahead() -> bool:
            nonlocal ahead
            ahead = size()
            if top:  # Most will never be listed, so only the journal's memory counts.
                ahead = ahead._replace(memory=ahead.rows * row_bytes)
            elif (rows := self._certain(self.last_itemset())) * row_bytes >= ahead.memory:
                ahead = Size(max(rows, ahead.rows), rows * row_bytes, "itemset")
            return too_many(ahead)

        try:
            pool().map("Searching", work, self._workers, claims=width, until=too_many_ahead)
        except Stopped:
            return ahead._replace(exact=False)
        if top and size().rows > top + _STALE_ROWS and bar.key > self._goal.bar:
            self._goal = self._goal._replace(bar=bar.key)
            return self.run(row_bytes, too_many, most_steps, top)
        return size()

    def sets(self) -> tuple[Sets, Array]:
        """The itemsets and their amounts, once `run` has shown that they fit."""
        if not all(len(worker.space.journal) for worker in self._workers):
            self.run(0, lambda _: False, math.inf)
        journals = [worker.journal for worker in self._workers]
        sets, found = listed(journals, Limits(1, 1, UNLIMITED), self._codes, self._longest)
        amounts = allocate(len(sets.counts), np.int64)
        for worker in self._workers:  # Each claimed its columns in the order that they are listed.
            amounts[np.repeat(worker.space.claimed, found)] = worker.amounts
        return sets, amounts

    def last_itemset(self) -> Array:
        """The codes of the longest itemset that a thread is at, or was at when it stopped."""
        trails = (worker.space.trail[: worker.state["depth"]] for worker in self._workers)
        codes: Array = np.unique(self._codes[max(trails, key=len)])
        return codes


def _root(
    data: Transactions, units: Array, own: Array, commonest: int, goal: Goal
) -> tuple[Projection, int]:
    """The projection that all threads start from, and its height."""
    lists, weights, items = data.lists, data.weights, len(data.table)
    source = new_projection(items, 0, 0)._replace(cells=lists.codes, amounts=units)
    source.columns["item"] = np.arange(items)
    root = new_projection(items, len(lists), len(lists.codes) + 1)
    root.rows["start"], root.rows["end"] = lists.offsets[:-1], lists.offsets[1:]
    root.rows["weight"], root.rows["amount"] = weights if len(weights) else 1, own
    root.rows["bound"] = (own + lists.sums(units.clip(0))).clip(0)
    work = Worker(items, len(lists), 0).space._replace(stack=root)
    frame = work.frames[0]
    frame["height"], frame["commonest"] = len(lists), commonest
    pool().map(
        "Preparing", lambda *_: project(source, 0, goal, work, 0), [None], steps=len(lists.codes)
    )
    return root._replace(columns=root.columns[: frame["width"]]), int(frame["height"])
