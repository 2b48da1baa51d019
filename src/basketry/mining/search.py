"""Drives the depth-first search: gives it memory, counts what it finds, and lists that."""

import functools
import math
from collections.abc import Callable

import numpy as np

from basketry.kernels.search.depth_first import search
from basketry.kernels.search.listing import Sets
from basketry.kernels.search.workspace import STEP, Limits
from basketry.mining.fpgrowth import fpgrowth_kernel
from basketry.mining.listing import listed
from basketry.mining.ranked_rows import frequent_codes, ranked_rows, with_exclusions
from basketry.mining.result_size import Size
from basketry.mining.workers import Kernel, Worker
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array
from basketry.runtime.bits import WORD
from basketry.runtime.context import pool
from basketry.runtime.threads import Stopped, all_claimed

ROW_BYTES = 20  # An offset, a count, and a row number in the result.
CELL_BYTES = 4

_HOPEFUL_STEPS = 1 << 23
"""Journals may take this many steps before it is known that the result fits."""


class Search:
    def __init__(
        self,
        data: Transactions,
        limits: Limits,
        allowed: Array | None = None,
        anchors: Array | None = None,
        *,
        fpgrowth: bool = False,
    ) -> None:
        self._longest = data.lists.longest
        self._limits = limits
        self._codes = frequent_codes(data, limits.min_count)
        if allowed is not None:
            self._codes = self._codes[allowed[self._codes]]
        if anchors is not None:  # Ranked last, they start every itemset that has one of them.
            self._codes = self._codes[np.argsort(anchors[self._codes], kind="stable")]
            limits = limits._replace(first_rank=int(np.count_nonzero(~anchors[self._codes])))
        rows, limits = ranked_rows(data, self._codes), with_exclusions(limits, data, self._codes)
        self._kernel: Kernel = lambda signals, work: search(signals, rows, limits, work)
        if fpgrowth:
            self._kernel = fpgrowth_kernel(rows, limits)
        self._workers: list[Worker] = []
        # At worst, it meets every subset of the frequent items of every basket.
        self._most_work = len(data.lists) << min(self._longest, len(self._codes), WORD)

    def count(self) -> int:
        return self._run(0, None).rows

    def count_up_to(self, most: int) -> int | None:
        """The number of itemsets, or None as soon as it is over `most`."""
        rows = self._run(0, lambda size: size.rows > most).rows
        return rows if rows <= most else None

    def size(self, budget: int, row_bytes: int, listing: bool) -> Size:
        """Count until the itemsets outgrow the budget. A small result needs no second search."""
        steps = min(_HOPEFUL_STEPS, budget // STEP.itemsize) if listing else 0
        return self._run(steps, lambda size: not size.fits(budget), row_bytes)

    def sets(self) -> Sets:
        """List the itemsets, once `size` has shown that they fit."""
        if not all(len(worker.space.journal) for worker in self._workers):
            self._run(math.inf, None)
        journals = [worker.take_journal() for worker in self._workers]
        return listed(journals, self._limits, self._codes, self._longest)[0]

    def _run(
        self, steps: float, too_many: Callable[[Size], bool] | None, row_bytes: int = ROW_BYTES
    ) -> Size:
        ranks, self._workers = len(self._codes), []
        threads = max(1, min(pool().sized_for(self._most_work).threads, ranks))

        def work(signals: Array, _: int) -> None:
            if not all_claimed(signals, ranks):
                self._workers.append(worker := Worker(ranks, self._longest, steps / threads))
                worker.run(signals, self._kernel)

        try:
            pool().map(
                "Searching",
                work,
                range(threads),
                steps=self._most_work,
                claims=ranks,
                until=lambda: too_many is not None and too_many(self._size(row_bytes)),
            )
        except Stopped:
            return self._size(row_bytes)._replace(exact=False)
        return self._size(row_bytes)

    def _size(self, row_bytes: int) -> Size:
        rows = cells = 0
        for worker in self._workers:
            tally = worker.space.tally.copy()  # The search may be adding to it.
            for chosen, perfect in np.array(tally.nonzero()).T.tolist():
                family_rows, family_cells = _family_size(
                    chosen, perfect, self._limits.min_size, self._limits.max_size
                )
                rows += int(tally[chosen, perfect]) * family_rows
                cells += int(tally[chosen, perfect]) * family_cells
        return Size(rows, rows * row_bytes + cells * CELL_BYTES, "itemset")


@functools.lru_cache(maxsize=1 << 12)
def _family_size(chosen: int, perfect: int, min_size: int, max_size: int) -> tuple[int, int]:
    """The itemsets in a family, and the items in those, as Python's unbounded integers."""
    if not chosen:  # A closed or maximal itemset.
        return (1, perfect) if perfect >= min_size else (0, 0)
    fewest, most = max(0, min_size - chosen), min(perfect, max_size - chosen)
    if most == perfect and 2 * fewest <= perfect:  # All subsets, less the few that are too small.
        rows, cells = _family_size(chosen, perfect, 0, min_size - 1) if fewest else (0, 0)
        return (1 << perfect) - rows, (2 * chosen + perfect << perfect) // 2 - cells
    rows = cells = 0
    ways = math.comb(perfect, fewest)
    for taken in range(fewest, most + 1):
        rows += ways
        cells += ways * (chosen + taken)
        ways = ways * (perfect - taken) // (taken + 1)
    return rows, cells
