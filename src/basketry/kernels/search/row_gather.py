"""Gathers the rows that hold some items, and makes a bitmap of them.

The rows are dealt into lines of 64. `work.heads` gets each line's heads, transposed, and
`work.entries` gets all the tails as one flat list, with `work.ends` saying where each line stops.
"""

from basketry.kernels.search.bitmap_lines import add_lines, deal, transpose
from basketry.kernels.search.rows import TAIL_LANES, Rows, tail_of
from basketry.kernels.search.workspace import LANES, Record, Workspace
from basketry.runtime.arrays import Array, prefetch, unsigned
from basketry.runtime.bits import WORD, low_bits, lowest, popcount, without_lowest
from basketry.runtime.compile import helper
from basketry.runtime.vectors import load, store, widened, zeros

LANE_BITS = 6
"""An entry is a rank, and in these low bits the row's place in its line."""

_AHEAD = 32  # How many rows ahead to prefetch.


@helper
def gather_rows(rows: Rows, work: Workspace, items: Array, reach: int) -> int:
    """Gather the ranks below `reach`. Return the number of lines, or -1 if `work` is too small."""
    state, found = work.state[0], work.gathered
    state.lines_wanted = min(rows.counts[items[0]], len(rows.records)) // WORD + 2
    if state.lines_wanted > len(work.weight_bits):
        return -1
    size = _records_with(rows, items[0], reach <= WORD and not len(rows.weights), found)
    for item in items[1:]:
        size = _keep_records_with(rows, item, found[:size])

    if len(rows.weights):
        third = len(found) // 3
        weights, dealt, copies = found[third:], found[2 * third :], 0
        for at in range(size):
            weights[at] = rows.words[found[at] - 1]
            copies += popcount(weights[at])
        state.lines_wanted = copies // WORD + WORD
        if state.lines_wanted > len(work.weight_bits):
            return -1
        height = deal(found[:size], weights[:size], dealt, work.ends, work.weight_bits)
        found, size = dealt, copies
    else:
        height = add_lines(size, 0, 0, work.ends, work.weight_bits)
    return height if _copy_records(rows, work, reach, found[:size], height) else -1


@helper
def _records_with(rows: Rows, item: int, bare_heads_will_do: bool, found: Array) -> int:
    if item >= WORD:
        records = rows.item_records[rows.item_starts[item] : rows.item_starts[item + 1]]
        for at in range(len(records)):
            found[at] = records[at]
        return len(records)
    size = 0
    for start in range(0, len(rows.records), WORD):
        lacking = (load(rows.words, start, WORD) << (WORD - 1 - item)) >= 0
        holding = ~lacking & low_bits(len(rows.records) - start)
        at, size = size, size + popcount(holding)
        while True:  # Eight at a time, needed or not, so that the loop's end is easy to predict.
            for _ in range(8):
                found[unsigned(at)] = start + lowest(holding)
                at, holding = at + 1, without_lowest(holding)
            if not holding:
                break
    for at in range(0 if bare_heads_will_do else size):
        found[at] = rows.records[unsigned(found[at])]
    return size


@helper
def _keep_records_with(rows: Rows, item: int, found: Array) -> int:
    size = 0
    for record in found:
        found[size] = record
        if item < WORD:
            size += rows.words[record] >> item & 1
        else:
            start, stop = tail_of(rows, record)
            for at in range(start, stop):
                size += rows.cells[at] == item
    return size


@helper
def _copy_records(rows: Rows, work: Workspace, reach: int, found: Array, height: int) -> bool:
    """The tails go into one list, so that later loops need no branch at the end of each row."""
    heads, entries, end, first = work.heads, work.entries, 0, 0
    for line in range(height):
        size = work.ends[line]
        for lane in range(size if reach > WORD else 0):
            coming = found[unsigned(min(first + lane + _AHEAD, len(found) - 1))]
            prefetch(rows.words, coming)
            prefetch(rows.cells, (coming + 1 << rows.cell_shift) + TAIL_LANES)
            start, stop = tail_of(rows, found[unsigned(first + lane)])
            taken = TAIL_LANES
            while taken == TAIL_LANES:
                if end + TAIL_LANES > len(entries):
                    work.state[0].entries_wanted = end + TAIL_LANES
                    return False
                ranks = widened(load(rows.cells, start, TAIL_LANES), entries)
                store(entries, end, ranks << LANE_BITS | lane)
                taken = lowest((ranks >= reach) | 1 << min(TAIL_LANES, stop - start))
                start += TAIL_LANES
                end += taken
        for lane in range(size):
            heads[unsigned(line * WORD + lane)] = rows.words[
                unsigned(found[unsigned(first + lane)])
            ]
        store(heads, line * WORD, transpose(heads, line * WORD, size))
        work.ends[line], first = end, first + size
    return True


@helper
def fill_bitmap(work: Workspace, frame: Record) -> None:
    """Write the gathered rows into the frame's bitmap, with a column for each of its items."""
    arena, words, entries = work.arena, work.words, work.entries
    items = arena[frame.items : frame.items + frame.columns]
    for rank in items:
        words[rank] = 0
    start = 0
    for line in range(frame.height):
        arena[frame.weight_bits + line] = work.weight_bits[line]
        # Ranks with no column get their bits too, which is quicker than asking. Nobody reads them.
        store(words, 0, load(work.heads, line * WORD, WORD))
        for at in range(start, work.ends[line]):
            entry = entries[unsigned(at)]
            words[unsigned(entry >> LANE_BITS)] |= 1 << (entry & (WORD - 1))
        first, start = frame.bitmap + line * frame.stride, work.ends[line]
        store(arena, first + frame.stride - LANES, zeros(arena, LANES))
        for column in range(len(items)):
            rank = unsigned(items[column])
            arena[unsigned(first + column)], words[rank] = words[rank], 0
