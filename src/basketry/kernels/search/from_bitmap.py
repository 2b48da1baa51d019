"""A step of the search from a bitmap and one of its columns to a smaller bitmap."""

from basketry.kernels.search.families import ALL, begin, needs_bitmap, sift, sort_found
from basketry.kernels.search.selection import count_columns, select_column, unpack
from basketry.kernels.search.workspace import LANES, Limits, Record, Workspace, aligned, place
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, compress, low_bits, lowest, popcount, spill, without_lowest
from basketry.runtime.compile import helper
from basketry.runtime.vectors import store, zeros


@helper
def arena_for_column(parent: Record) -> int:
    """The arena that `open_column` may use: a selection, then a frame as large as this one."""
    return int(2 * parent.end - parent.items + aligned(3 * parent.height + 3))


@helper
def open_column(limits: Limits, work: Workspace, chosen: int, column: int) -> None:
    """Build frame `chosen` from a column of its parent. Earlier columns may extend it."""
    arena, parent, frame = work.arena, work.frames[chosen - 1], work.frames[chosen]
    begin(work, parent, frame, arena[parent.items + column], arena[parent.counts + column])
    if limits.kind == ALL and (chosen == limits.max_size or column == 0):
        return

    selection = arena[parent.end :]
    selection = selection[: select_column(arena, parent, column, (0, parent.height), selection)]
    reach = column if limits.kind == ALL else parent.columns
    for first in range(0, reach, LANES):
        counts = count_columns(arena, selection, first)
        store(work.counts, 0, counts)
        frequent = (counts >= limits.min_count) & low_bits(reach - first)
        while frequent:
            source, count = first + lowest(frequent), work.counts[lowest(frequent)]
            implies_item = limits.generators and count == arena[parent.counts + source]
            if source != column and not implies_item:
                rank = arena[parent.items + source]
                sift(limits, work, frame, rank, source, count, source > column)
            frequent = without_lowest(frequent)
        if frame.covered:
            return
    sort_found(work, frame.width)
    passes = reach // LANES + 1 + frame.columns
    work.state[0].effort += parent.height + len(selection) * passes // 2

    height = len(selection) // 3 if needs_bitmap(limits, frame, chosen) else 0
    place(frame, parent.end + aligned(3 * parent.height + 3), height)
    for at in range(frame.columns):
        arena[frame.items + at] = arena[parent.items + work.found[at]]
        arena[frame.counts + at] = work.found_counts[at]
    if height:
        _pack(arena, frame, selection, work.found)


@helper
def _pack(arena: Array, frame: Record, selection: Array, sources: Array) -> None:
    """Copy the selected baskets of the source columns, closing the gaps between them."""
    columns, stride = frame.columns, frame.stride
    height, used, last_bit = 0, WORD, -1
    for at in range(0, len(selection), 3):
        start, mask, bit = unpack(selection, at)
        if used == WORD or bit != last_bit:
            for column in range(0, columns, LANES):
                store(arena, frame.bitmap + height * stride + column, zeros(arena, LANES))
            arena[unsigned(frame.weight_bits + height)] = bit
            height, used, last_bit = height + 1, 0, bit
        target = frame.bitmap + (height - 1) * stride
        for column in range(columns):
            bits = compress(arena[unsigned(start + sources[column])], mask)
            arena[unsigned(target + column)] |= bits << used
            arena[unsigned(target + stride + column)] = spill(bits, used)
        arena[unsigned(frame.weight_bits + height)] = bit
        used += popcount(mask)
        overflowed = used > WORD  # Used as a number, since a branch on it would be mispredicted.
        height += overflowed
        used -= WORD * overflowed
    frame.height = height
