"""Apriori's candidates: join two frequent itemsets, and prune by the other subsets.

A level is a matrix with an itemset in each row: ranks fall along a row, and the rows are sorted.
Pairs are too many to count, so a hash filter (Park, Chen and Yu, 1995) discards most of them. Each
basket adds its weight to the bucket of each of its pairs, and no frequent pair has a light bucket.
"""

from typing import NamedTuple

from basketry.kernels.rules.itemset_index import MISSING, Index, look_up
from basketry.kernels.search.rows import Rows, unpack_row
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, low_bits, lowest, scramble, without_lowest
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped
from basketry.runtime.vectors import load

KEPT, HASHED_OUT = -1, -2
"""Verdicts on a candidate. Any other is the place of an item whose removal leaves a rare subset."""


class Joined(NamedTuple):
    items: Array  # A matrix, which has no rows while the candidates are only counted.
    verdicts: Array  # If not empty, what was pruned is written too.


@helper
def _first_bucket(rank: int, buckets: int) -> int:
    """An item's pairs have consecutive buckets from here on, which keeps them in the cache."""
    return scramble(rank) & (buckets - 1)


@kernel
def hash_pairs(
    signals: Array, rows: Rows, block: tuple[int, int], size: int, buckets: Array, ranks: Array
) -> None:
    """Add a block's pairs to `buckets`, whose length is `size`, a power of two, plus the ranks."""
    for row in range(block[0], block[1]):
        weight = rows.weights[row] if len(rows.weights) else 1
        for at in range(1, unpack_row(rows, row, ranks)):
            if stopped(signals):
                return
            first = _first_bucket(ranks[at], size)
            for other in range(at):
                buckets[unsigned(first + ranks[other])] += weight


@kernel
def join_items(
    buckets: Array, size: int, min_count: int, span: tuple[int, int], out: Joined, at: int
) -> int:
    """Join ranks into pairs, written from `at` on if there is room. Return where they end."""
    for rank in range(span[0], span[1]):
        first = _first_bucket(rank, size)
        for start in range(0, rank, WORD):
            heavy = load(buckets, first + start, WORD) >= min_count
            wanted = low_bits(rank - start) & (-1 if len(out.verdicts) else heavy)
            while wanted:
                if at < len(out.items):
                    out.items[at, 0], out.items[at, 1] = rank, start + lowest(wanted)
                if at < len(out.verdicts):
                    out.verdicts[at] = KEPT if heavy >> lowest(wanted) & 1 else HASHED_OUT
                at, wanted = at + 1, without_lowest(wanted)
    return at


@kernel
def join_sets(
    signals: Array, level: Array, index: Index, span: tuple[int, int], out: Joined, at: int
) -> int:
    """Like `join_items`, for the rows of a level that differ only in their last item."""
    last, first = level.shape[1] - 1, span[0]
    while first and _same_prefix(level, first - 1, first):
        first -= 1
    for row in range(span[0], span[1]):
        if stopped(signals):
            break
        if not _same_prefix(level, first, row):
            first = row
        for other in range(first, row):
            whole = index.fingerprints[row] ^ index.hashes[level[other, last]]
            verdict = last - 1
            while (
                verdict != KEPT
                and look_up(index, whole ^ index.hashes[level[row, verdict]]) != MISSING
            ):
                verdict -= 1
            if verdict == KEPT or len(out.verdicts):
                if at < len(out.items):
                    for place in range(last + 1):
                        out.items[at, place] = level[row, place]
                    out.items[at, last + 1] = level[other, last]
                if at < len(out.verdicts):
                    out.verdicts[at] = verdict
                at += 1
    return at


@helper
def _same_prefix(level: Array, one: int, other: int) -> bool:
    same = True
    for place in range(level.shape[1] - 1):
        same &= level[one, place] == level[other, place]
    return same
