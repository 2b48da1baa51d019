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
STRETCH_ITEMS = 1024
MAX_RANKS = 1 << 25  # A rank must leave six bits of an int32 free.
INFREQUENT = MAX_RANKS
"""The rank of an item that takes no part in the search."""


class Rows(NamedTuple):
    words: Array  # First the bare heads, by row, which are quick to scan. Then the records.
    cells: Array  # The same memory in smaller numbers, for the tails.
    cell_shift: int  # A word has 2 ** this many cells.
    records: Array  # By row.
    weights: Array  # By row. Empty when every row counts once.
    counts: Array  # By rank.
    item_starts: Array  # By rank: where a tail item's records start in `item_records`.
    item_records: Array


class Stretch(NamedTuple):
    """Some baskets, end to end. A loop for each basket would mispredict where it ends."""

    heads: Array  # By place: the exclusive-or of the head bits of the items before it,
    sizes: Array  # and the number of tail items before it.
    ranks: Array  # The tail items, unsorted.
    records: Array  # Beside a tail's first item, its record. Elsewhere zero.


@helper
def tail_of(rows: Rows, record: int) -> tuple[int, int]:
    """Where a record's tail starts and ends in `cells`."""
    start = (record + 1 << rows.cell_shift) + 1
    return start, start + rows.cells[unsigned(start - 1)]


@kernel
def write_records(
    signals: Array,
    block: tuple[int, int],
    lists: Lists,
    ranks: Array,
    rows: Rows,
    end: int,
    cursors: Array,
    stretch: Stretch,
) -> None:
    """Write a block's records from word `end` on, and list each at its tail items' cursors."""
    offsets, first = lists.offsets, block[0]
    while first < block[1] and not stopped(signals):
        stop = first + 1
        while stop < block[1] and offsets[unsigned(stop)] < offsets[first] + STRETCH_ITEMS:
            stop += 1
        size = _split_items(lists.codes[offsets[first] : offsets[stop]], ranks, stretch)
        for row in range(first, stop):
            before = unsigned(offsets[unsigned(row)] - offsets[first])
            after = unsigned(offsets[unsigned(row + 1)] - offsets[first])
            head, start = stretch.heads[before] ^ stretch.heads[after], stretch.sizes[before]
            length = stretch.sizes[after] - start
            if len(rows.weights):
                rows.words[unsigned(end)] = rows.weights[row]
                end += 1
            rows.records[unsigned(row)] = end
            rows.words[unsigned(row)] = rows.words[unsigned(end)] = head
            rows.cells[unsigned(end + 1 << rows.cell_shift)] = length
            stretch.records[unsigned(start)] = end * (length > 0)
            end += 2 + (length >> rows.cell_shift)
        _write_tails(signals, rows, cursors, stretch, size)
        first = stop


@helper
def _split_items(codes: Array, ranks: Array, stretch: Stretch) -> int:
    """Fill in the stretch, but for its records. Returns the number of its tail items."""
    heads = size = 0
    for at, code in enumerate(codes):
        rank = stretch.ranks[unsigned(size)] = ranks[code]
        heads ^= int(rank < WORD) << (rank & (WORD - 1))
        size += (rank >= WORD) & (rank != INFREQUENT)
        stretch.heads[unsigned(at + 1)], stretch.sizes[unsigned(at + 1)] = heads, size
    return size


@helper
def _write_tails(signals: Array, rows: Rows, cursors: Array, stretch: Stretch, size: int) -> None:
    """A rank's place follows from how many in its tail are as high. That sorts with no branch."""
    record = first = 0
    for at in range(size):
        if stretch.records[at]:
            record, first = stretch.records[at], at
        stretch.records[at] = 0
        rank, (start, stop) = stretch.ranks[at], tail_of(rows, record)
        as_high, lanes, end = 0, first, first + stop - start
        while lanes < end and not stopped(signals):
            others = load(stretch.ranks, lanes, SORT_LANES)
            as_high += popcount((others >= rank) & low_bits(end - lanes))
            lanes += SORT_LANES
        if lanes < end:
            return
        rows.cells[unsigned(stop - as_high)] = rank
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
        ranks[unsigned(size)] = rows.cells[unsigned(at)]
        size += 1
    return size
