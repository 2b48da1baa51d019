"""The search's first step: from the rows that hold one item to a bitmap of its extensions.

Only commoner items extend an item, so every itemset is found once, under its rarest item.
"""

from basketry.kernels.bits import WORD, low_bits, lowest, popcount, without_lowest
from basketry.kernels.compile import helper
from basketry.kernels.families import choose, needs_bitmap, sift, sort_found
from basketry.kernels.lines import deal, transpose
from basketry.kernels.arrays import Array, prefetch, unsigned
from basketry.kernels.rows import TAIL_LANES, Rows
from basketry.kernels.vectors import load, popcounts, store, zeros
from basketry.kernels.workspace import LANES, Limits, Record, Workspace, frame_size, place

_AHEAD = 12  # How many rows ahead to prefetch.
_LANE_BITS = 6  # An entry is a rank, and below it the row's place in its line.


@helper
def open_item(rows: Rows, limits: Limits, work: Workspace, item: int) -> bool:
    """Build frame 1. Return False, to be called again, if the workspace is too small."""
    state, arena, frame = work.state[0], work.arena, work.frames[1]
    choose(work, 0, item)
    frame.count, frame.trail_size, frame.width = rows.counts[item], 1, 0
    if limits.max_size == 1:
        return True

    most = min(frame.count, len(rows.heads)) + WORD + 1
    if not _reserve(work, 2 * most):
        return False
    size, copies = _find_holders(rows, item, arena[:most], arena[most:])

    # Scratch space fills the arena from the top down, and the frame will fill it from below.
    lines = copies // WORD + WORD
    heads_at = (len(arena) - (WORD + 2) * lines - copies - 2 * _AHEAD) & -WORD
    if not _reserve(work, 2 * most + len(arena) - heads_at):
        return False
    heads = arena[heads_at:]
    planes = heads[WORD * lines :]
    sizes = planes[lines:]
    holders = sizes[lines:]
    height = deal(arena[:size], arena[most : most + size], holders, sizes, planes)
    planes, sizes = planes[:height], sizes[:height]

    _transpose_heads(rows, holders, sizes, heads)
    if not _copy_tails(rows, work, item, holders[:copies], sizes):
        return False
    _sift_heads(limits, work, frame, item, heads, planes)
    _sift_tails(limits, work, frame, item, sizes, planes)
    sort_found(work, frame.width)

    height *= needs_bitmap(limits, frame, 1)
    if not _reserve(work, frame_size(frame.width, height) + len(arena) - heads_at):
        return False
    place(frame, 0, frame.width, height)
    _fill(work, frame, heads, sizes, planes)
    return True


@helper
def _reserve(work: Workspace, words: int) -> bool:
    work.state[0].arena_wanted = words
    return words <= len(work.arena)


@helper
def _find_holders(rows: Rows, item: int, holders: Array, weights: Array) -> tuple[int, int]:
    """List the item's rows and their weights. Return their number, before and after dealing."""
    size = 0
    if item < WORD:
        for start in range(0, len(rows.heads) - WORD, WORD):
            lacking = (load(rows.heads, start, WORD) << (WORD - 1 - item)) >= 0
            holding = ~lacking & low_bits(len(rows.starts) - start)
            while holding:
                holders[unsigned(size)] = start + lowest(holding)
                size += 1
                holding = without_lowest(holding)
    else:
        for at in range(rows.holder_starts[item], rows.holder_starts[item + 1]):
            holders[unsigned(size)] = rows.holders[unsigned(at)]
            size += 1
    copies = 0
    for at in range(size):
        weights[at] = rows.weights[holders[at]] if len(rows.weights) else 1
        copies += popcount(weights[at])
    return size, copies


@helper
def _transpose_heads(rows: Rows, holders: Array, sizes: Array, heads: Array) -> None:
    first = 0
    for line in range(len(sizes)):
        for lane in range(sizes[line]):
            heads[unsigned(line * WORD + lane)] = rows.heads[
                unsigned(holders[unsigned(first + lane)])
            ]
        store(heads, line * WORD, transpose(heads, line * WORD, sizes[line], heads))
        first += sizes[line]


@helper
def _copy_tails(rows: Rows, work: Workspace, item: int, holders: Array, sizes: Array) -> bool:
    """Copy the tails, up to the item, into one flat list. `sizes` becomes each line's end in it.

    Loops over that list have no end of row to mispredict.
    """
    entries, end, at = work.entries, 0, 0
    for line in range(len(sizes)):
        for lane in range(sizes[line] if item >= WORD else 0):
            if at + 2 * _AHEAD < len(holders):
                prefetch(rows.starts, holders[unsigned(at + 2 * _AHEAD)])
                prefetch(rows.tails, rows.starts[unsigned(holders[unsigned(at + _AHEAD)])])
            start, taken = rows.starts[unsigned(holders[unsigned(at)])], TAIL_LANES
            while taken == TAIL_LANES:
                if end + TAIL_LANES > len(entries):
                    work.state[0].entries_wanted = end + TAIL_LANES
                    return False
                ranks = load(rows.tails, start, TAIL_LANES)
                store(entries, end, ranks << _LANE_BITS | lane)
                taken = lowest((ranks >= item) | 1 << TAIL_LANES)
                start += TAIL_LANES
                end += taken
            at += 1
        sizes[line] = end
    return True


@helper
def _sift_heads(
    limits: Limits, work: Workspace, frame: Record, item: int, heads: Array, planes: Array
) -> None:
    counts = zeros(heads, WORD)
    for line in range(len(planes)):
        counts = counts + (popcounts(load(heads, line * WORD, WORD)) << planes[line])
    store(work.counts, 0, counts)
    _sift_ranks(limits, work, frame, 0, item)


@helper
def _sift_ranks(limits: Limits, work: Workspace, frame: Record, first: int, item: int) -> None:
    """Judge 64 ranks by their counts, and clear those."""
    frequent = (load(work.counts, first, WORD) >= limits.min_count) & low_bits(item - first)
    while frequent:
        rank = first + lowest(frequent)
        sift(work, frame, rank, rank, work.counts[rank])
        frequent = without_lowest(frequent)
    store(work.counts, first, zeros(work.counts, WORD))


@helper
def _sift_tails(
    limits: Limits, work: Workspace, frame: Record, item: int, ends: Array, planes: Array
) -> None:
    counts, entries, start = work.counts, work.entries, 0
    for line in range(len(ends)):
        weight = 1 << planes[line]
        for at in range(start, ends[line]):
            counts[unsigned(entries[unsigned(at)] >> _LANE_BITS)] += weight
        start = ends[line]
    if 4 * start > item:  # Looking at every rank is then quicker than looking at every entry.
        for first in range(WORD, item, WORD):
            _sift_ranks(limits, work, frame, first, item)
        return
    for at in range(start):
        rank = entries[at] >> _LANE_BITS
        count = counts[unsigned(rank)]
        counts[unsigned(rank)] = 0
        if count >= limits.min_count:
            sift(work, frame, rank, rank, count)


@helper
def _fill(work: Workspace, frame: Record, heads: Array, ends: Array, planes: Array) -> None:
    arena, columns, entries = work.arena, work.columns, work.entries
    for column in range(frame.width):
        arena[frame.items + column] = work.found[column]
        arena[frame.counts + column] = work.found_counts[column]
        columns[work.found[column]] = frame.width - column
    head_columns = 0
    for rank in range(WORD):
        head_columns |= int(columns[rank] > 0) << rank

    start = 0
    for line in range(frame.height):
        arena[frame.planes + line] = planes[line]
        first = frame.bitmap + line * frame.stride
        for at in range(first, first + frame.stride, LANES):
            store(arena, at, zeros(arena, LANES))
        # Columns are counted back from the spare one, which takes the items that have none.
        spare = first + frame.width
        ranks = head_columns
        while ranks:
            rank = lowest(ranks)
            arena[unsigned(spare - columns[rank])] = heads[unsigned(line * WORD + rank)]
            ranks = without_lowest(ranks)
        for at in range(start, ends[line]):
            entry = entries[unsigned(at)]
            arena[unsigned(spare - columns[unsigned(entry >> _LANE_BITS)])] |= 1 << (
                entry & (WORD - 1)
            )
        start = ends[line]

    for column in range(frame.width):
        columns[work.found[column]] = 0
