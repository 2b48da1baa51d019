"""A step of the search that reads the rows: the first, and any where a bitmap would be too sparse.

Only commoner items extend an item, so every itemset is found once, under its rarest item.
"""

from basketry.kernels.search.families import ALL, begin, needs_bitmap, sift, sort_found
from basketry.kernels.search.row_gather import LANE_BITS, fill_bitmap, gather_rows
from basketry.kernels.search.rows import Rows
from basketry.kernels.search.workspace import Limits, Record, Workspace, place
from basketry.runtime.arrays import unsigned
from basketry.runtime.bits import WORD, low_bits, lowest, without_lowest
from basketry.runtime.compile import helper
from basketry.runtime.vectors import load, popcounts, store, zeros


@helper
def open_from_rows(rows: Rows, limits: Limits, work: Workspace, item: int, count: int) -> bool:
    """Build the next frame. Return False, to be called again, if the workspace is too small."""
    state = work.state[0]
    parent, frame = work.frames[state.depth], work.frames[state.depth + 1]
    begin(work, parent, frame, item, count)
    if limits.kind == ALL and limits.max_size == 1:
        return True
    trail = work.trail[: frame.trail_size]
    reach = item if limits.kind == ALL else len(rows.counts)
    height = gather_rows(rows, work, trail, reach)
    if height < 0:
        return False

    for rank in trail:
        work.columns[rank] = -1  # Marks what the itemset already has.
    _sift_heads(limits, work, frame, item, reach, height)
    _sift_tails(limits, work, frame, item, reach, height)
    for rank in trail:
        work.columns[rank] = 0
    sort_found(work, frame.columns)

    # Without rivals a bitmap never has more bits than the data has items. With them it may.
    too_empty = height * frame.columns > max(
        limits.small_bitmap, 4 * work.ends[height - 1] + WORD * height
    )
    frame.from_rows = limits.kind != ALL and too_empty
    if frame.from_rows or not needs_bitmap(limits, frame, state.depth + 1):
        height = 0
    place(frame, parent.end, height)
    state.arena_wanted = frame.end + 3 * height + WORD  # A selection, or a vector, may follow.
    if state.arena_wanted > len(work.arena):
        return False
    for column in range(frame.columns):
        work.arena[frame.items + column] = work.found[column]
        work.arena[frame.counts + column] = work.found_counts[column]
    fill_bitmap(work, frame)
    return True


@helper
def _sift_heads(
    limits: Limits, work: Workspace, frame: Record, item: int, reach: int, height: int
) -> None:
    counts = zeros(work.heads, WORD)
    for line in range(height):
        counts = counts + (popcounts(load(work.heads, line * WORD, WORD)) << work.weight_bits[line])
    store(work.counts, 0, counts)
    _sift_ranks(limits, work, frame, item, 0, reach)


@helper
def _sift_tails(
    limits: Limits, work: Workspace, frame: Record, item: int, reach: int, height: int
) -> None:
    counts, entries, end = work.counts, work.entries, 0
    for line in range(height):
        weight = 1 << work.weight_bits[line]
        for at in range(end, work.ends[line]):
            counts[unsigned(entries[unsigned(at)] >> LANE_BITS)] += weight
        end = work.ends[line]
    if 4 * end > reach:  # Looking at every rank is then quicker than looking at every entry.
        for first in range(WORD, reach, WORD):
            _sift_ranks(limits, work, frame, item, first, reach)
        return
    for at in range(end):
        rank = entries[at] >> LANE_BITS
        count = counts[unsigned(rank)]
        counts[unsigned(rank)] = 0
        if count >= limits.min_count and not work.columns[rank]:
            sift(limits, work, frame, rank, rank, count, rank > item)


@helper
def _sift_ranks(
    limits: Limits, work: Workspace, frame: Record, item: int, first: int, reach: int
) -> None:
    """Sift the frequent ones among 64 ranks, and set all their counts back to zero."""
    frequent = (load(work.counts, first, WORD) >= limits.min_count) & low_bits(reach - first)
    while frequent:
        rank = first + lowest(frequent)
        if not work.columns[rank]:
            sift(limits, work, frame, rank, rank, work.counts[rank], rank > item)
        frequent = without_lowest(frequent)
    store(work.counts, first, zeros(work.counts, WORD))
