"""Gathers the rows that hold some items, and makes a bitmap of them.

The rows are dealt into lines of 64. `work.heads` gets each line's heads, transposed, and
`work.entries` gets all the tails as one flat list, with `work.ends` saying where each line stops.
"""

from basketry.kernels.search.bitmap_lines import deal, transpose
from basketry.kernels.search.rows import TAIL_LANES, Rows
from basketry.kernels.search.workspace import LANES, Record, Workspace
from basketry.runtime.arrays import Array, prefetch, unsigned
from basketry.runtime.bits import WORD, low_bits, lowest, popcount, without_lowest
from basketry.runtime.compile import helper
from basketry.runtime.vectors import load, store, zeros

LANE_BITS = 6
"""An entry is a rank, and in these low bits the row's place in its line."""

_AHEAD = 12  # How many rows ahead to prefetch.


@helper
def gather_rows(rows: Rows, work: Workspace, items: Array, reach: int) -> int:
    """Gather the ranks below `reach`. Return the number of lines, or -1 if `work` is too small."""
    state, third = work.state[0], len(work.gathered) // 3
    found, weights, dealt = work.gathered, work.gathered[third:], work.gathered[2 * third :]
    state.lines_wanted = min(rows.counts[items[0]], len(rows.starts)) // WORD + 2
    if state.lines_wanted > len(work.weight_bits):
        return -1
    size = _rows_with(rows, items[0], found)
    for item in items[1:]:
        size = _keep_rows_with(rows, item, found[:size])
    copies = 0
    for at in range(size):
        weights[at] = rows.weights[found[at]] if len(rows.weights) else 1
        copies += popcount(weights[at])
    state.lines_wanted = copies // WORD + WORD
    if state.lines_wanted > len(work.weight_bits):
        return -1

    height = deal(found[:size], weights[:size], dealt, work.ends, work.weight_bits)
    _transpose_heads(rows, dealt, work.ends[:height], work.heads)
    return height if _copy_tails(rows, work, items[0], reach, dealt[:copies], height) else -1


@helper
def _rows_with(rows: Rows, item: int, found: Array) -> int:
    size = 0
    if item < WORD:
        for start in range(0, len(rows.starts), WORD):
            lacking = (load(rows.heads, start, WORD) << (WORD - 1 - item)) >= 0
            holding = ~lacking & low_bits(len(rows.starts) - start)
            while holding:
                found[unsigned(size)] = start + lowest(holding)
                size += 1
                holding = without_lowest(holding)
    else:
        for at in range(rows.item_starts[item], rows.item_starts[item + 1]):
            found[unsigned(size)] = rows.item_rows[unsigned(at)]
            size += 1
    return size


@helper
def _keep_rows_with(rows: Rows, item: int, found: Array) -> int:
    size = 0
    for row in found:
        found[size] = row
        if item < WORD:
            size += rows.heads[row] >> item & 1
        else:
            for at in range(rows.starts[row], rows.ends[row]):
                size += rows.tails[at] == item
    return size


@helper
def _transpose_heads(rows: Rows, found: Array, sizes: Array, heads: Array) -> None:
    first = 0
    for line in range(len(sizes)):
        for lane in range(sizes[line]):
            row = found[unsigned(first + lane)]
            heads[unsigned(line * WORD + lane)] = rows.heads[unsigned(row)]
        store(heads, line * WORD, transpose(heads, line * WORD, sizes[line], heads))
        first += sizes[line]


@helper
def _copy_tails(
    rows: Rows, work: Workspace, item: int, reach: int, found: Array, height: int
) -> bool:
    """Copy the tails into one list, so that later loops need no branch at the end of each row."""
    entries, end, at = work.entries, 0, 0
    for line in range(height):
        for lane in range(work.ends[line] if reach > WORD else 0):
            if at + 2 * _AHEAD < len(found):
                prefetch(rows.starts, found[unsigned(at + 2 * _AHEAD)])
                prefetch(rows.tails, rows.starts[unsigned(found[unsigned(at + _AHEAD)])])
            row, taken = unsigned(found[unsigned(at)]), TAIL_LANES
            # Where the item itself ends the copy, the row's end need not be fetched.
            start, stop = rows.starts[row], rows.ends[row] if item < reach else len(rows.tails)
            while taken == TAIL_LANES:
                if end + TAIL_LANES > len(entries):
                    work.state[0].entries_wanted = end + TAIL_LANES
                    return False
                ranks = load(rows.tails, start, TAIL_LANES)
                store(entries, end, ranks << LANE_BITS | lane)
                taken = lowest((ranks >= reach) | 1 << min(TAIL_LANES, stop - start))
                start += TAIL_LANES
                end += taken
            at += 1
        work.ends[line] = end
    return True


@helper
def fill_bitmap(work: Workspace, frame: Record) -> None:
    """Write the gathered rows into the frame's bitmap, with a column for each of its items."""
    arena, columns, entries = work.arena, work.columns, work.entries
    items = arena[frame.items : frame.items + frame.columns]
    # Columns are counted back from a spare one. An item with none has 0, and so needs no branch.
    head_ranks = 0
    for column, rank in enumerate(items):
        columns[rank] = frame.columns - column
        head_ranks |= int(rank < WORD) << (rank & (WORD - 1))

    start = 0
    for line in range(frame.height):
        arena[frame.weight_bits + line] = work.weight_bits[line]
        first = frame.bitmap + line * frame.stride
        for at in range(first, first + frame.stride, LANES):
            store(arena, at, zeros(arena, LANES))
        spare, ranks = first + frame.columns, head_ranks
        while ranks:
            rank = lowest(ranks)
            arena[unsigned(spare - columns[rank])] = work.heads[unsigned(line * WORD + rank)]
            ranks = without_lowest(ranks)
        for at in range(start, work.ends[line]):
            entry = entries[unsigned(at)]
            word = spare - columns[unsigned(entry >> LANE_BITS)]
            arena[unsigned(word)] |= 1 << (entry & (WORD - 1))
        start = work.ends[line]

    for rank in items:
        columns[rank] = 0
