"""Drives the depth-first search: gives it memory, counts what it finds, and lists that."""

import functools
import math
from collections.abc import Callable

import numpy as np

from basketry.kernels import listing
from basketry.kernels.arrays import Array, allocate
from basketry.kernels.bits import WORD
from basketry.kernels.crew import Crew, Stopped
from basketry.kernels.listing import Sets
from basketry.kernels.rows import Rows
from basketry.kernels.search import SPARE_DEPTH, SPARE_STEPS, search
from basketry.kernels.table import MAX_COLUMNS
from basketry.kernels.workspace import FRAME, STATE, STEP, Limits, Workspace
from basketry.mining.prepare import frequent_codes, ranked_rows
from basketry.mining.size import Size
from basketry.model.lists import CODE, offsets_of
from basketry.model.transactions import Transactions

ROW_BYTES = 20  # An offset, a count, and a row number in the result.
CELL_BYTES = 4

_HOPEFUL_STEPS = 1 << 23
"""Journals may take this many steps before it is known that the result fits."""


class Search:
    def __init__(self, data: Transactions, limits: Limits, crew: Crew) -> None:
        self._crew = crew
        self._longest = data.lists.longest
        self._limits = limits._replace(max_size=max(1, min(limits.max_size, self._longest)))
        self._codes = frequent_codes(data, limits.min_count)
        self._rows = ranked_rows(data, self._codes, crew)
        self._workers: list[_Worker] = []

    def count(self) -> int:
        return self._run(0, None).rows

    def count_up_to(self, most: int) -> int | None:
        """The number of itemsets, or None as soon as it is over `most`."""
        rows = self._run(0, lambda size: size.rows > most).rows
        return rows if rows <= most else None

    def size(self, budget: int, row_bytes: int = ROW_BYTES) -> Size:
        """Count until the itemsets outgrow the budget. A small result needs no second search."""
        return self._run(
            min(_HOPEFUL_STEPS, budget // STEP.itemsize),
            lambda size: not size.fits(budget),
            row_bytes,
        )

    def sets(self) -> Sets:
        """List the itemsets, once `size` has shown that they fit."""
        if not all(len(worker.space.journal) for worker in self._workers):
            self._run(math.inf, None)
        journals = [worker.take_journal() for worker in self._workers]
        sizes = np.zeros((len(self._codes), 2), np.int64)
        self._replay(listing.measure, journals, sizes)
        rows, cells = offsets_of(sizes[:, 0]), offsets_of(sizes[:, 1])
        sets = Sets(
            allocate(rows[-1] + 1, np.int64),
            allocate(cells[-1], CODE),
            allocate(rows[-1], np.int64),
        )
        sets.offsets[0] = 0
        self._replay(listing.replay, journals, self._codes, np.column_stack([rows, cells]), sets)
        return sets

    def _run(
        self, steps: float, too_many: Callable[[Size], bool] | None, row_bytes: int = ROW_BYTES
    ) -> Size:
        threads = max(1, min(self._crew.threads, len(self._codes)))
        self._workers = [
            _Worker(self._rows, self._limits, self._longest, steps / threads)
            for _ in range(threads)
        ]
        try:
            self._crew.map(
                "Searching",
                lambda signals, worker: worker.run(signals),
                self._workers,
                claims=len(self._codes),
                until=lambda: too_many is not None and too_many(self._size(row_bytes)),
            )
        except Stopped:
            return self._size(row_bytes)._replace(exact=False)
        return self._size(row_bytes)

    def _size(self, row_bytes: int) -> Size:
        rows = cells = 0
        for worker in self._workers:
            tally = worker.space.tally
            for chosen, free in np.argwhere(tally).tolist():
                family_rows, family_cells = _family_size(chosen, free, *self._limits[1:])
                rows += int(tally[chosen, free]) * family_rows
                cells += int(tally[chosen, free]) * family_cells
        return Size(rows, rows * row_bytes + cells * CELL_BYTES, "itemset")

    def _replay(self, kernel: Callable[..., None], journals: list[Array], *args: object) -> None:
        def work(signals: Array, journal: Array) -> None:
            kernel(
                signals, journal, self._limits, *args, np.zeros((4, self._longest + 2), np.int64)
            )

        self._crew.map("Listing", work, journals)


@functools.lru_cache(maxsize=1 << 12)
def _family_size(chosen: int, free: int, min_size: int, max_size: int) -> tuple[int, int]:
    """The itemsets in a family, and the items in those, as Python's unbounded integers."""
    fewest, most = max(0, min_size - chosen), min(free, max_size - chosen)
    if (fewest, most) == (0, free):
        return 1 << free, (2 * chosen + free << free) // 2
    rows = cells = 0
    ways = math.comb(free, fewest)
    for taken in range(fewest, most + 1):
        rows += ways
        cells += ways * (chosen + taken)
        ways = ways * (free - taken) // (taken + 1)
    return rows, cells


class _Worker:
    """One thread's search. Its workspace grows whenever the kernel comes back for more."""

    def __init__(self, rows: Rows, limits: Limits, longest: int, most_steps: float) -> None:
        self._rows, self._limits, self._most_steps = rows, limits, most_steps
        ranks, trail, depth = len(rows.counts) + WORD, longest + MAX_COLUMNS, 2 * SPARE_DEPTH
        self.space = Workspace(
            state=np.zeros(1, STATE),
            frames=np.zeros(depth, FRAME),
            arena=allocate(1 << 15, np.int64),
            entries=allocate(1 << 16, np.int32),
            counts=np.zeros(ranks, np.int64),
            columns=np.zeros(ranks, np.int32),
            found=np.empty(ranks, np.int64),
            found_counts=np.empty(ranks, np.int64),
            table=allocate(1 << MAX_COLUMNS, np.int32),
            patterns=allocate(WORD, np.uint16),
            trail=np.empty(trail, np.int32),
            tally=np.zeros((depth, longest + 1), np.int64),
            journal=allocate(4 * SPARE_STEPS + trail if most_steps else 0, STEP),
        )
        self.space.state["item"] = -1

    def run(self, signals: Array) -> None:
        while not search(signals, self._rows, self._limits, self.space):
            self.space = self._grown()

    def take_journal(self) -> Array:
        journal: Array = self.space.journal[: self.space.state[0]["recorded"]]
        self.space = self.space._replace(journal=np.empty(0, STEP))
        return journal

    def _grown(self) -> Workspace:
        space, state = self.space, self.space.state[0]
        depth, steps = (
            state["depth"] + SPARE_DEPTH,
            state["recorded"] + len(space.trail) + SPARE_STEPS,
        )
        hopeless = not len(space.journal) or state["recorded"] > self._most_steps
        return space._replace(
            frames=_with_room(space.frames, depth),
            tally=_with_room(space.tally, depth, zeros=True),
            arena=_with_room(
                space.arena, state["arena_wanted"], space.frames[state["depth"]]["end"]
            ),
            entries=_with_room(space.entries, state["entries_wanted"], 0),
            journal=np.empty(0, STEP)
            if hopeless
            else _with_room(space.journal, steps, state["recorded"]),
        )


def _with_room(array: Array, length: int, keep: int | None = None, zeros: bool = False) -> Array:
    """The array if it has that length, or else a longer one that starts like it."""
    if length <= len(array):
        return array
    length = max(length, 2 * len(array))
    longer = (
        np.zeros((length, *array.shape[1:]), array.dtype)
        if zeros
        else allocate(length, array.dtype)
    )
    kept = array[:keep].view(np.uint8)
    longer.view(np.uint8)[: len(kept)] = kept
    return longer
