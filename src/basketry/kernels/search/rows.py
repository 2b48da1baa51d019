"""Prepares baskets for the search.

Frequent items are ranked, commonest first. A basket becomes a row: its *head* is one word with a
bit for each of the 64 commonest items, and its *tail* lists the other ranks in rising order.
Threads work on blocks of baskets.
"""

from typing import NamedTuple

import numpy as np

from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, lowest, popcount, without_lowest
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped
from basketry.runtime.vectors import load, store, zeros

TAIL_LANES = 16
MAX_RANKS = 1 << 25  # A rank must leave six bits of an int32 free.
INFREQUENT = np.iinfo(np.int32).max
"""The rank of an item that takes no part in the search."""


class Rows(NamedTuple):
    heads: Array
    starts: Array  # Where each row's tail starts and ends in `tails`.
    ends: Array
    tails: Array
    weights: Array  # Empty when every row counts once.
    counts: Array  # By rank.
    item_starts: Array  # By rank: where a tail item's rows start in `item_rows`.
    item_rows: Array


@kernel
def rank_baskets(
    signals: Array,
    block: tuple[int, int],
    offsets: Array,
    items: Array,
    ranks: Array,
    rows: Rows,
    held: Array,
    unsorted: Array,
) -> None:
    """Write a block's heads and tails, and count each tail item's rows in `held`."""
    end = offsets[block[0]]
    for row in range(block[0], block[1]):
        head = size = 0
        for at in range(offsets[row], offsets[row + 1]):
            rank = ranks[items[unsigned(at)]]
            head |= int(rank < WORD) << (rank & (WORD - 1))
            unsorted[unsigned(size)] = rank
            size += (rank >= WORD) & (rank != INFREQUENT)
        store(unsorted, size, zeros(unsorted, TAIL_LANES) + -1)
        if stopped(signals):
            return
        for at in range(size):
            rank = unsorted[at]
            rows.tails[unsigned(end + size - _at_least(rank, unsorted, size))] = rank
            held[unsigned(rank)] += 1
            if stopped(signals):
                return
        rows.heads[row], rows.starts[row], rows.ends[row] = head, end, end + size
        end += size


@helper
def _at_least(rank: int, ranks: Array, size: int) -> int:
    """How many ranks are this high. Sorting a basket by that is quick, as it needs no branches."""
    found = 0
    for at in range(0, size, TAIL_LANES):
        found += popcount(load(ranks, at, TAIL_LANES) >= rank)
    return found


@kernel
def list_item_rows(signals: Array, block: tuple[int, int], rows: Rows, cursors: Array) -> None:
    """List the rows of each tail item in a block, from that item's cursor on."""
    for row in range(block[0], block[1]):
        if stopped(signals):
            return
        for at in range(rows.starts[row], rows.ends[row]):
            rank = unsigned(rows.tails[unsigned(at)])
            rows.item_rows[unsigned(cursors[rank])] = row
            cursors[rank] += 1


@helper
def unpack_row(rows: Rows, row: int, ranks: Array) -> int:
    """List a row's ranks in rising order, and return their number."""
    head, size = rows.heads[row], 0
    while head:
        ranks[unsigned(size)] = lowest(head)
        head, size = without_lowest(head), size + 1
    for at in range(rows.starts[row], rows.ends[row]):
        ranks[unsigned(size)] = rows.tails[unsigned(at)]
        size += 1
    return size
