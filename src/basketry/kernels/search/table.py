"""Counts every subset of a bitmap's first columns at once.

Cell s of the table starts as the weight of the baskets that hold exactly the columns in the bit
set s. Summed over supersets, it is the count of that itemset.
"""

import numpy as np

from basketry.kernels.search.bitmap_lines import transpose
from basketry.kernels.search.exclusions import clash
from basketry.kernels.search.families import choose, note
from basketry.kernels.search.workspace import MAX_COLUMNS, Limits, Record, Workspace
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, lowest, popcount, without_lowest
from basketry.runtime.compile import helper
from basketry.runtime.vectors import add_partners, load, store, zeros

_MAX_COUNT = np.iinfo(np.int32).max
_LANE_COLUMNS = 6
# For each size, the cells among 64 that stand for an itemset of that size.
_CELLS_OF_SIZE = np.array(
    [sum(1 << cell for cell in range(WORD) if cell.bit_count() == size) for size in range(7)],
    np.uint64,
).view(np.int64)


@helper
def table_columns(limits: Limits, work: Workspace, frame: Record, chosen: int) -> int:
    """How many columns to count by table: as many as cost about what reading the baskets does."""
    if (
        frame.width < 5
        or not frame.height
        or limits.generators
        or frame.count > _MAX_COUNT
        or chosen + 3 > limits.max_size
    ):
        return 0
    columns = 9
    while columns < MAX_COLUMNS and 1 << columns < 256 * frame.height:
        columns += 1
    items = work.arena[frame.items : frame.items + min(columns, frame.width)]
    if not len(limits.exclusions):
        return len(items)
    for column in range(len(items)):
        for earlier in items[:column]:
            if clash(limits.exclusions, items[column], earlier):
                return column if column >= 5 else 0
    return len(items)


@helper
def count_by_table(limits: Limits, work: Workspace, chosen: int, columns: int) -> None:
    frame = work.frames[chosen]
    table = work.table[: max(WORD, 1 << columns)]
    _fill(table, work, frame, columns)
    _sum_over_supersets(table)
    table[0] = 0  # The frame's own itemset is already reported.
    work.state[0].effort += 100 * frame.height + len(table) // 2

    for first in range(0, len(table), WORD):
        frequent = load(table, first, WORD) >= limits.min_count
        if not frequent:
            continue
        for size in range(_LANE_COLUMNS + 1):
            families = popcount(frequent & _CELLS_OF_SIZE[size])
            work.tally[chosen + popcount(first) + size, frame.trail_size - chosen] += families
        # In rising order, each cell adds its lowest column to a cell that is still on the trail.
        while frequent and len(work.journal):
            cell = first + lowest(frequent)
            if chosen + popcount(cell) <= limits.max_size:
                trail_size = frame.trail_size + popcount(cell)
                choose(work, trail_size - 1, work.arena[frame.items + lowest(cell)])
                note(work, limits, trail_size, table[cell])
            frequent = without_lowest(frequent)


@helper
def _fill(table: Array, work: Workspace, frame: Record, columns: int) -> None:
    arena, patterns = work.arena, work.patterns
    for first in range(0, len(table), WORD):
        store(table, first, zeros(table, WORD))
    for line in range(frame.height):
        store(patterns, 0, transpose(arena, frame.bitmap + line * frame.stride, columns))
        weight = 1 << arena[unsigned(frame.weight_bits + line)]
        for lane in range(WORD):
            table[unsigned(patterns[lane])] += weight


@helper
def _sum_over_supersets(table: Array) -> None:
    for first in range(0, len(table), WORD):
        cells = add_partners(add_partners(add_partners(load(table, first, WORD), 1), 2), 4)
        store(table, first, add_partners(add_partners(add_partners(cells, 8), 16), 32))
    bit = WORD
    while bit < len(table):
        for half in range(0, len(table) // 2, WORD):
            first = half + (half & -bit)  # The cells that lack the bit.
            store(table, first, load(table, first, WORD) + load(table, first + bit, WORD))
        bit *= 2
