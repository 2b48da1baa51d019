"""The search's later steps: from a bitmap and one of its columns to a smaller bitmap."""

from basketry.kernels.bits import WORD, compress, low_bits, lowest, popcount, spill, without_lowest
from basketry.kernels.compile import helper
from basketry.kernels.families import choose, needs_bitmap, sift, sort_found
from basketry.kernels.arrays import Array, unsigned
from basketry.kernels.vectors import load, popcounts, store, zeros
from basketry.kernels.workspace import LANES, Limits, Record, Workspace, aligned, place


@helper
def room_for_column(parent: Record) -> int:
    """The arena that `open_column` may use: a list of lines, then a frame as large as this."""
    return 2 * parent.end - parent.items + aligned(3 * parent.height + 3)


@helper
def open_column(limits: Limits, work: Workspace, chosen: int, column: int) -> None:
    """Build frame `chosen` from a column of the frame below. Earlier columns are its candidates."""
    arena, parent, frame = work.arena, work.frames[chosen - 1], work.frames[chosen]
    choose(work, parent.trail_size, arena[parent.items + column])
    frame.count = arena[parent.counts + column]
    frame.trail_size, frame.width = parent.trail_size + 1, 0
    if chosen == limits.max_size or column == 0:
        return

    lines = arena[parent.end : _select_lines(arena, parent, column)]
    _sift_columns(limits, work, parent, frame, column, lines)
    sort_found(work, frame.width)
    work.state[0].effort += parent.height + len(lines) * (column // LANES + 1 + frame.width) // 2

    start = parent.end + aligned(3 * parent.height + 3)
    place(frame, start, frame.width, len(lines) // 3 * needs_bitmap(limits, frame, chosen))
    for at in range(frame.width):
        arena[frame.items + at] = arena[parent.items + work.found[at]]
        arena[frame.counts + at] = work.found_counts[at]
    if frame.height:
        _pack(arena, frame, lines, work.found)


@helper
def _select_lines(arena: Array, parent: Record, column: int) -> int:
    """Above the frame, list the lines where the column has a basket: start, word and plane."""
    end, start, stride, planes = parent.end, parent.bitmap, parent.stride, parent.planes
    for line in range(parent.height):
        word = arena[unsigned(start + column)]
        arena[unsigned(end)] = start
        arena[unsigned(end + 1)] = word
        arena[unsigned(end + 2)] = arena[unsigned(planes + line)]
        end += 3 * (word != 0)
        start += stride
    return int(end)


@helper
def _sift_columns(
    limits: Limits, work: Workspace, parent: Record, frame: Record, columns: int, lines: Array
) -> None:
    arena = work.arena
    for first in range(0, columns, LANES):
        counts = zeros(arena, LANES)
        for at in range(0, len(lines), 3):
            start, word, plane = (
                lines[unsigned(at)],
                lines[unsigned(at + 1)],
                lines[unsigned(at + 2)],
            )
            counts = counts + (popcounts(load(arena, start + first, LANES) & word) << plane)
        store(work.counts, 0, counts)
        frequent = (counts >= limits.min_count) & low_bits(columns - first)
        while frequent:
            lane = lowest(frequent)
            sift(work, frame, arena[parent.items + first + lane], first + lane, work.counts[lane])
            frequent = without_lowest(frequent)


@helper
def _pack(arena: Array, frame: Record, lines: Array, sources: Array) -> None:
    """Copy the selected baskets of the source columns, closing the gaps between them."""
    width, stride = frame.width, frame.stride
    height, used, last_plane = 0, WORD, -1
    for at in range(0, len(lines), 3):
        start, word, plane = lines[unsigned(at)], lines[unsigned(at + 1)], lines[unsigned(at + 2)]
        if used == WORD or plane != last_plane:
            for column in range(0, width, LANES):
                store(arena, frame.bitmap + height * stride + column, zeros(arena, LANES))
            arena[unsigned(frame.planes + height)] = plane
            height, used, last_plane = height + 1, 0, plane
        target = frame.bitmap + (height - 1) * stride
        for column in range(width):
            bits = compress(arena[unsigned(start + sources[column])], word)
            arena[unsigned(target + column)] |= bits << used
            arena[unsigned(target + stride + column)] = spill(bits, used)
        arena[unsigned(frame.planes + height)] = plane
        used += popcount(word)
        overflowed = used > WORD
        height += overflowed
        used -= WORD * overflowed
    frame.height = height
