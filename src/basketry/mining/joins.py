"""From the frequent itemsets of one size to the candidates of the next."""

from collections.abc import Callable

import numpy as np

from basketry.kernels.classical.levels import Joined, hash_pairs, join_items, join_sets
from basketry.kernels.search.exclusions import find_clashes
from basketry.kernels.search.listing import Sets
from basketry.kernels.search.rows import Rows
from basketry.mining.itemset_index import build_index
from basketry.mining.ranked_rows import row_sizes
from basketry.model.lists import CODE, ItemLists, lists_of_rows, offsets_of
from basketry.runtime.arrays import Array, allocate, allocate_zeros
from basketry.runtime.bits import WORD
from basketry.runtime.context import pool

Join = Callable[[Array, tuple[int, int], Joined, int], int]

Check = Callable[[int, int], None]
"""Gets a size and its number of candidates before they are made, and may raise."""

_MOST_BUCKETS = 1 << 24


def pairs_in(rows: Rows) -> float:
    """How many pairs of items the rows hold in all."""
    sizes = row_sizes(rows)
    return float((sizes * (sizes - 1) / 2 * (rows.weights if len(rows.weights) else 1)).sum())


class PairFilter:
    """The hash filter of `kernels.classical.levels`. A `min_count` of 0 passes every pair."""

    def __init__(self, items: int, pairs: float, min_count: int, most: int = _MOST_BUCKETS) -> None:
        # Enough buckets that an average one stays well below the threshold.
        wanted = min(4 * pairs / max(1, min_count), 4 * items * items, most - 1, _MOST_BUCKETS - 1)
        self.items, self.min_count = items, min_count
        self.size = 1 << int(wanted).bit_length() if min_count else 1
        self.buckets = self._empty()

    def add(self, rows: Rows, lists: ItemLists) -> None:
        blocks = lists.blocks(pool().threads)
        own = [self.buckets, *(self._empty() for _ in blocks[1:])]

        def fill(signals: Array, at: int) -> None:
            hash_pairs(
                signals, rows, blocks[at], self.size, own[at], np.empty(self.items, np.int32)
            )

        pool().map("Hashing pairs", fill, range(len(blocks)))
        for other in own[1:]:
            self.buckets += other

    def _empty(self) -> Array:
        return allocate_zeros(self.size + self.items + WORD, np.int64)


class Joins:
    def __init__(self, pairs: PairFilter, exclusions: Array) -> None:
        self._pairs, self._exclusions = pairs, exclusions

    def of(self, survivors: Array, check: Check, trace: bool = False) -> Joined:
        """Join a level's frequent itemsets. A level of single items must have every rank."""
        rows, size = len(survivors), survivors.shape[1] + 1
        if size > 2:
            sets = Sets(*lists_of_rows(survivors), np.empty(rows, np.int64))
            index = build_index(sets, self._pairs.items)
            return self._run(
                lambda signals, span, out, at: join_sets(signals, survivors, index, span, out, at),
                (rows, size),
                check,
                trace,
            )
        pairs = self._pairs
        joined = self._run(
            lambda _, span, out, at: join_items(
                pairs.buckets, pairs.size, pairs.min_count, span, out, at
            ),
            (rows, size),
            check,
            trace,
        )
        if not len(self._exclusions):
            return joined
        clashing = np.empty(len(joined.items), bool)  # No larger set then has a clash either.
        find_clashes(self._exclusions, joined.items, clashing)
        return Joined(
            joined.items[~clashing], joined.verdicts[~clashing] if trace else joined.verdicts
        )

    def _run(self, join: Join, shape: tuple[int, int], check: Check, trace: bool) -> Joined:
        """Join twice: to count the candidates, and then to write them into place."""
        (rows, size) = shape
        spans = [(piece.start, piece.stop) for piece in pool().slices(rows, 64, 1024)]
        out = Joined(np.empty((0, size), CODE), np.empty(int(trace), np.int32))
        found = pool().map("Joining", lambda signals, span: join(signals, span, out, 0), spans)
        starts = offsets_of(np.array(found, np.int64)).tolist()
        check(size, total := starts[-1])
        items = allocate(total * size, CODE).reshape(total, size)
        out = Joined(items, np.empty(total if trace else 0, np.int32))
        pool().map(
            "Joining",
            lambda signals, turn: join(signals, spans[turn], out, starts[turn]),
            range(len(spans) if total else 0),
        )
        return out
