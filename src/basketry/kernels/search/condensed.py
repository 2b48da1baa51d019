"""Closed and maximal itemsets, each decided without comparing it with any other.

For these a frame also has columns for its *rivals*: the frequent extensions that belong to other
branches of the search. If a rival is in all of a frame's baskets, it *covers* the frame: nothing
there or below is closed. Otherwise the chosen items with their perfect extensions are closed. They
are maximal if nothing at all extends them.
"""

from basketry.kernels.search.families import CLOSED, note
from basketry.kernels.search.selection import count_columns, narrow, select_column, unpack
from basketry.kernels.search.workspace import LANES, Limits, Record, Workspace
from basketry.runtime.bits import low_bits, popcount
from basketry.runtime.compile import helper


@helper
def report_condensed(limits: Limits, work: Workspace, frame: Record) -> bool:
    """Report what the frame shows, and return whether anything is left to find below it."""
    if frame.covered:
        return False
    if limits.kind == CLOSED or not frame.columns:
        _report(limits, work, frame.trail_size, frame.count)
    elif frame.height and _all_go_together(limits, work, frame):
        return False
    return bool(frame.trail_size < limits.max_size)


@helper
def _all_go_together(limits: Limits, work: Workspace, frame: Record) -> bool:
    """If all extensions at once are frequent, no other itemset below can be maximal."""
    arena, selection = work.arena, work.arena[frame.end :]
    size = select_column(arena, frame, frame.width - 1, (0, frame.height), selection)
    for column in range(frame.width - 2, -1, -1):
        size = narrow(arena, selection[:size], column, selection)
        if not size:
            return False
    count = 0
    for at in range(0, size, 3):
        _, mask, bit = unpack(selection, at)
        count += popcount(mask) << bit
    if count < limits.min_count:
        return False

    for first in range(frame.width, frame.columns, LANES):
        frequent = count_columns(arena, selection[:size], first) >= limits.min_count
        if frequent & low_bits(frame.columns - first):
            return True
    for column in range(frame.width):
        work.trail[frame.trail_size + column] = arena[frame.items + column]
    _report(limits, work, frame.trail_size + frame.width, count)
    return True


@helper
def _report(limits: Limits, work: Workspace, size: int, count: int) -> None:
    if size <= limits.max_size:
        work.tally[0, size] += 1
        note(work, limits, size, count)
