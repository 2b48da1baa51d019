"""Level-wise mining: Apriori (Agrawal and Srikant, 1994), and brute force, which prunes nothing."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from basketry import memory
from basketry.errors import OptionError, TooLargeError
from basketry.kernels.arrays import Array, allocate, allocate_zeros
from basketry.kernels.bits import WORD
from basketry.kernels.classical.levels import KEPT, Joined, hash_pairs, join_items, join_sets
from basketry.kernels.crew import Crew
from basketry.kernels.lineage import find_clashes
from basketry.kernels.search.listing import Sets
from basketry.kernels.search.workspace import Limits
from basketry.mining.counting import Counter
from basketry.mining.index import build_index
from basketry.mining.prepare import blocks_of, by_rank, frequent_codes, ranked_rows, with_lineage
from basketry.model.lists import CODE, offsets_of
from basketry.model.transactions import Transactions

BRUTE_ITEMS = 20
_MOST_BUCKETS = 1 << 24

Join = Callable[[Array, tuple[int, int], Joined, int], int]

Check = Callable[[int, int], None]
"""Gets a size and its number of candidates before they are made, and may raise."""


class Level(NamedTuple):
    """The candidates of one size, as a matrix of ranks."""

    candidates: Array
    verdicts: Array
    """As in `kernels.classical.levels`. Only a trace has any but KEPT."""
    counts: Array
    """Zero for a candidate that was not kept, and so not counted."""


class Levels:
    def __init__(
        self, data: Transactions, limits: Limits, crew: Crew, *, brute: bool = False
    ) -> None:
        if brute and len(data.table) > BRUTE_ITEMS:
            raise OptionError(
                f"algorithm='brute' tries every set of items, so it takes at most {BRUTE_ITEMS} of "
                "them. "
                f"There are {len(data.table):,}. Leave algorithm= out."
            )
        self._data, self._crew = data, crew
        self._worth_joining = 0 if brute else limits.min_count
        self.codes = (
            by_rank(data.item_counts, np.arange(len(data.table)))
            if brute
            else frequent_codes(data, limits.min_count)
        )
        self._rows = ranked_rows(data, self.codes, crew)
        self._limits = with_lineage(limits, data, self.codes)

    def sets(self, levels: Iterable[Level]) -> Sets:
        """The frequent itemsets, smallest first."""
        sizes, items, counts = [np.empty(0, np.int64)], [np.empty(0, CODE)], [np.empty(0, np.int64)]
        for size, level in enumerate(levels, 1):
            if size >= self._limits.min_size:
                frequent = level.counts >= self._limits.min_count
                counts.append(level.counts[frequent])
                items.append(np.sort(self.codes[level.candidates[frequent]], axis=1).ravel())
                sizes.append(np.full(len(counts[-1]), size))
        return Sets(
            offsets_of(np.concatenate(sizes)), np.concatenate(items), np.concatenate(counts)
        )

    def levels(self, check: Check, trace: bool = False) -> Iterator[Level]:
        counter = Counter(self._rows, self._crew)
        singles = np.arange(len(self.codes), dtype=CODE)[:, None].copy()
        level = Level(singles, np.full(len(singles), KEPT), self._rows.counts)
        while len(level.candidates):
            yield level
            survivors = level.candidates[level.counts >= self._worth_joining]
            size = survivors.shape[1] + 1
            if size > self._limits.max_size:
                return
            join = self._pair_join(len(survivors)) if size == 2 else self._set_join(survivors)
            candidates, verdicts = self._join(join, len(survivors), size, check, trace)
            if size == 2 and len(self._limits.lineage):  # No larger set then has a clash either.
                clashing = np.empty(len(candidates), bool)
                find_clashes(self._limits.lineage, candidates, clashing)
                candidates = candidates[~clashing]
                verdicts = verdicts[~clashing] if trace else verdicts
            kept = verdicts == KEPT if trace else slice(None)
            counts = np.zeros(len(candidates), np.int64)
            counts[kept] = counter.count(*_as_lists(candidates[kept]))
            level = Level(candidates, verdicts, counts)

    def _pair_join(self, items: int) -> Join:
        rows, crew = self._rows, self._crew
        sizes = np.bitwise_count(rows.heads[: len(rows.starts)].view(np.uint64)) + (
            rows.ends - rows.starts
        )
        pairs = (sizes * (sizes - 1) / 2 * (rows.weights if len(rows.weights) else 1)).sum()
        # Enough buckets that an average one stays well below the threshold.
        wanted = int(min(4 * pairs / self._limits.min_count, 4 * items * items, _MOST_BUCKETS - 1))
        size = 1 << wanted.bit_length()

        def fill(signals: Array, block: tuple[int, int]) -> Array:
            buckets = allocate_zeros(size + items + WORD, np.int64)
            hash_pairs(signals, rows, block, size, buckets, np.empty(items, np.int32))
            return buckets

        buckets, *others = crew.map("Hashing pairs", fill, blocks_of(self._data.lists, crew))
        for other in others:
            buckets += other
        return lambda _, span, out, at: join_items(
            buckets, size, self._worth_joining, span, out, at
        )

    def _set_join(self, survivors: Array) -> Join:
        sets = Sets(*_as_lists(survivors), np.empty(len(survivors), np.int64))
        index = build_index(sets, len(self.codes), self._crew)
        return lambda signals, span, out, at: join_sets(signals, survivors, index, span, out, at)

    def _join(self, join: Join, rows: int, size: int, check: Check, trace: bool) -> Joined:
        """Join twice: to count the candidates, and then to write them into place."""
        spans = [(piece.start, piece.stop) for piece in self._crew.slices(rows, 64, 1024)]
        out = Joined(np.empty((0, size), CODE), np.empty(int(trace), np.int32))
        starts = offsets_of(
            np.array(
                self._crew.map("Joining", lambda s, span: join(s, span, out, 0), spans), np.int64
            )
        )
        total = int(starts[-1])
        check(size, total)
        out = Joined(
            allocate(total * size, CODE).reshape(total, size), np.empty(total * trace, np.int32)
        )
        self._crew.map(
            "Joining",
            lambda s, turn: join(s, spans[turn], out, int(starts[turn])),
            range(len(spans) if total else 0),
        )
        return out


def _as_lists(matrix: Array) -> tuple[Array, Array]:
    return np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel()


def within(budget: int) -> Check:
    def check(size: int, candidates: int) -> None:
        if (needed := candidates * (4 * size + 24)) > budget:
            raise TooLargeError(
                f"The {candidates:,} candidates of {size} items would take "
                f"{memory.describe(needed)}, and "
                f"max_memory is {memory.describe(budget)}. Raise the thresholds, or leave "
                "algorithm= out."
            )

    return check
