"""Prepares baskets for the search.

Frequent items are ranked, commonest first. A basket becomes a row: its *head* is one word with a
bit for each of the 64 commonest items, and its *tail* lists the other ranks in rising order.

The search jumps from row to row, so all of a row lies in one *record*: its weight if there are
weights, its head, the length of its tail, and the tail. A record goes by the place of its head.
Threads work on blocks of baskets.
"""

from typing import NamedTuple

from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, prefetch, unsigned
from basketry.runtime.bits import WORD, low_bits, lowest, popcount, without_lowest
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped
from basketry.runtime.vectors import load

TAIL_LANES, SORT_LANES = 16, 32
PENDING_RANKS = 1024
MAX_RANKS = 1 << 25  # A rank must leave six bits of an int32 free.
INFREQUENT = MAX_RANKS
"""The rank of an item that takes no part in the search."""


class Rows(NamedTuple):
    words: Array  # First the bare heads, by row, which are quick to scan. Then the records.
    halves: Array  # The same memory as 32-bit numbers, for the tails.
    records: Array  # By row.
    weights: Array  # By row. Empty when every row counts once.
    counts: Array  # By rank.
    item_starts: Array  # By rank: where a tail item's records start in `item_records`.
    item_records: Array


class Pending(NamedTuple):
    """Tails that are yet to be sorted, end to end. One loop over many has few mispredictions."""

    ranks: Array
    records: Array  # Beside a tail's first rank, its record. Elsewhere zero.


@helper
def tail_of(rows: Rows, record: int) -> tuple[int, int]:
    """Where a record's tail starts and ends in `halves`."""
    start = 2 * record + 3
    return start, start + rows.halves[unsigned(start - 1)]


@kernel
def write_records(
    signals: Array,
    block: tuple[int, int],
    lists: Lists,
    ranks: Array,
    rows: Rows,
    end: int,
    cursors: Array,
    pending: Pending,
) -> None:
    """Write a block's records from word `end` on, and list each at its tail items' cursors."""
    size = 0
    for row in range(block[0], block[1]):
        head, start = 0, size
        for at in range(lists.offsets[unsigned(row)], lists.offsets[unsigned(row + 1)]):
            rank = ranks[lists.codes[unsigned(at)]]
            head |= int(rank < WORD) << (rank & (WORD - 1))
            pending.ranks[unsigned(size)] = rank
            size += (rank >= WORD) & (rank != INFREQUENT)
        if len(rows.weights):
            rows.words[unsigned(end)] = rows.weights[row]
            end += 1
        rows.records[unsigned(row)] = end
        rows.words[unsigned(row)] = rows.words[unsigned(end)] = head
        rows.halves[unsigned(2 * end + 2)] = size - start
        pending.records[unsigned(start)] = end * (size > start)
        end += 2 + (size - start >> 1)
        if size >= PENDING_RANKS or row == block[1] - 1:
            _write_tails(signals, rows, cursors, pending, size)
            size = 0
            if stopped(signals):
                return


@helper
def _write_tails(signals: Array, rows: Rows, cursors: Array, pending: Pending, size: int) -> None:
    """A rank's place follows from how many in its tail are as high. That sorts with no branch."""
    record = first = 0
    for at in range(size):
        if pending.records[at]:
            record, first = pending.records[at], at
        pending.records[at] = 0
        rank, (start, stop) = pending.ranks[at], tail_of(rows, record)
        as_high, lanes, end = 0, first, first + stop - start
        while lanes < end and not stopped(signals):
            others = load(pending.ranks, lanes, SORT_LANES)
            as_high += popcount((others >= rank) & low_bits(end - lanes))
            lanes += SORT_LANES
        if lanes < end:
            return
        rows.halves[unsigned(stop - as_high)] = rank
        cursor = cursors[unsigned(rank)]
        rows.item_records[unsigned(cursor)], cursors[unsigned(rank)] = record, cursor + 1
        prefetch(rows.item_records, cursor + 8)


@kernel
def count_codes(codes: Array, counts: Array) -> None:
    for code in codes:
        counts[code] += 1


@helper
def unpack_row(rows: Rows, row: int, ranks: Array) -> int:
    """List a row's ranks in rising order, and return their number."""
    head, size = rows.words[row], 0
    while head:
        ranks[unsigned(size)] = lowest(head)
        head, size = without_lowest(head), size + 1
    start, stop = tail_of(rows, rows.records[row])
    for at in range(start, stop):
        ranks[unsigned(size)] = rows.halves[unsigned(at)]
        size += 1
    return size
