"""Drives the search: gives it threads and memory, counts what it finds, and lists that."""

import math
from collections.abc import Callable

import numpy as np

from basketry.kernels.sequences import listing
from basketry.kernels.sequences.depth_first import search
from basketry.kernels.sequences.listing import Listed
from basketry.kernels.sequences.workspace import (
    ANYWHERE,
    CELL,
    FIRST,
    LAST,
    OCCURRENCE,
    STEP,
    Guide,
    Limits,
)
from basketry.mining.ranked_rows import kind_of
from basketry.mining.result_size import Size
from basketry.mining.sequences.layout import lay_out, tasks_for
from basketry.mining.sequences.workers import Worker
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, offsets_of
from basketry.model.transactions import Transactions
from basketry.options.gaps import Gaps
from basketry.options.thresholds import UNLIMITED, Thresholds
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import current, pool
from basketry.runtime.memory import LEAST_BUDGET
from basketry.runtime.threads import Stopped

ROW_BYTES = 20 + STEP.itemsize  # An offset, a count, a row number, and a step of the journal.
_RULE_BYTES = 4 * ROW_BYTES  # Both sides are counted afterwards.
_ITEM_BYTES = 5
_HOPEFUL_STEPS = 1 << 23
"""Journals may take this many steps before it is known that the result fits."""
_PLACES = {"starts_with": FIRST, "containing": ANYWHERE, "ends_with": LAST}
_NO_GUIDE = Guide(*np.empty((3, 0), np.int64))


class SequenceSearch:
    def __init__(
        self,
        data: Transactions,
        thresholds: Thresholds,
        gaps: Gaps,
        *,
        rules: bool = False,
        guide: Guide = _NO_GUIDE,
        codes: Array | None = None,
    ) -> None:
        """`data` has a basket for each sequence. A `guide` numbers the items as `codes` does."""
        least, required = thresholds.minimum_count(len(data)), _required(data.table, thresholds)
        if len(required):
            data = data.subset(data.lists.holding(np.unique(required[:, 0])))
        self._codes = np.flatnonzero(data.item_counts >= least) if codes is None else codes
        required[:, 0] = np.searchsorted(self._codes, required[:, 0])
        table, sequences = data.table, data.sequences
        assert sequences is not None
        if thresholds.kind:  # Short sequences are the quickest to show that no item fits in all.
            sequences = sequences.take(np.argsort(sequences.sizes(), kind="stable"))
        sides = table.sides(thresholds.antecedent, thresholds.consequent) if rules else None
        self._database, firsts = lay_out(sequences, self._codes, gaps, sides)
        has_sets = len(sequences.elements.codes) > len(sequences.elements)
        items = np.arange(len(self._codes))
        for item in required[required[:, 1] == FIRST, 0]:  # An element's items rise.
            items = items[items <= item if has_sets else items == item]
        self._tasks = tasks_for(items, data.item_counts[self._codes], firsts, pool().threads)
        self._limits = Limits(
            min_count=least,
            min_size=min(thresholds.min_size or 1, UNLIMITED),
            max_size=thresholds.largest_size(),
            most_rows=1 << 62,
            kind=kind_of(thresholds),
            required=required,
            exclusions=table.exclusions[self._codes] if len(table.exclusions) else table.exclusions,
            has_max_gap=gaps.max_gap is not None,
            every=has_sets or rules or bool(gaps.given()),
            rules=rules,
            min_confidence=thresholds.min_confidence or 0.0,
            max_antecedent=min(thresholds.max_antecedent or UNLIMITED, UNLIMITED),
            max_consequent=min(thresholds.max_consequent or UNLIMITED, UNLIMITED),
            guide=guide,
        )
        self._workers: list[Worker] = []

    def count(self, most: int | None = None) -> int:
        """The number of rows, or some number over `most`."""
        if most is not None:
            self._limits = self._limits._replace(most_rows=min(most, self._limits.most_rows))
        return self._run(0, lambda size: False).rows

    def size(self, budget: int, listing: bool) -> Size:
        """Count until the rows outgrow the budget. A small result needs no second search."""
        steps = min(_HOPEFUL_STEPS, budget // STEP.itemsize) if listing else 0
        return self._run(steps, lambda size: not size.fits(budget))

    def listed(self) -> Listed:
        """List the rows, once `size` has shown that they fit."""
        if not all(len(worker.space.journal) for worker in self._workers):
            self._run(math.inf, lambda size: False)
        spaces, self._workers = [worker.space for worker in self._workers], []
        journals = [(s.journal[: s.state[0]["recorded"]], s.trail) for s in spaces]
        del spaces
        sizes, numbers = np.zeros((len(self._tasks), 2), np.int64), self._tasks["number"]
        pool().map_brief("Listing", lambda own: listing.measure(own[0], sizes), journals)
        rows, items = map(offsets_of, sizes[np.argsort(numbers)].T)
        cursors = np.column_stack([rows[numbers], items[numbers]])
        out = Listed(
            allocate(rows[-1] + 1, np.int64),
            allocate(items[-1], CODE),
            allocate(items[-1], bool),
            allocate(rows[-1], np.int64),
        )
        out.offsets[0] = 0

        def replay(signals: Array, own: tuple[Array, Array]) -> None:
            listing.replay(signals, own[0], self._codes, cursors, own[1], out)

        pool().map("Listing", replay, journals, steps=items[-1])
        return out

    def _run(self, steps: float, too_many: Callable[[Size], bool]) -> Size:
        threads = max(1, min(pool().threads, len(self._tasks)))
        cells = max(current().budget, LEAST_BUDGET) / (CELL.itemsize + OCCURRENCE.itemsize)
        self._workers = [
            Worker(2 * len(self._codes), steps / threads, cells) for _ in range(threads)
        ]

        def run(signals: Array, worker: Worker) -> None:
            worker.run(
                signals,
                lambda signals, work: search(
                    signals, self._database, self._tasks, self._limits, work
                ),
            )

        try:
            pool().map(
                "Searching",
                run,
                self._workers,
                claims=len(self._tasks),
                until=lambda: too_many(self._size()),
            )
        except Stopped:
            return self._size()._replace(exact=False)
        return self._size()

    def _size(self) -> Size:
        states = [worker.space.state[0] for worker in self._workers]
        rows, items = (sum(int(state[name]) for state in states) for name in ("rows", "items"))
        row_bytes, noun = (_RULE_BYTES, "rule") if self._limits.rules else (ROW_BYTES, "pattern")
        return Size(rows, rows * row_bytes + items * _ITEM_BYTES, noun)


def _required(table: ItemTable, thresholds: Thresholds) -> Array:
    """Rows of an item's code, and where in a pattern it must be."""
    named = {name: items for name in _PLACES if (items := getattr(thresholds, name))}
    rows = [(code, _PLACES[name]) for name in named for code in table.codes(named[name], name)]
    return np.array(rows, np.int64).reshape(-1, 2)
