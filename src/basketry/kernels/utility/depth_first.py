"""The depth-first search for itemsets with a high amount."""

from basketry.kernels.search.families import choose, note
from basketry.kernels.search.workspace import Record
from basketry.kernels.utility.projection import project
from basketry.kernels.utility.table import AMOUNT, COUNT
from basketry.kernels.utility.workspace import SPARE_STEPS, Goal, Projection, Workspace, may_reach
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import lowest, popcount, without_lowest
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import claim, stopped

_FIND_EFFORT = 1 << 12  # Finds raise the bar, so a few of them are worth a pause.


@kernel
def search(signals: Array, root: Projection, goal: Goal, work: Workspace, effort: int) -> bool:
    """Claim columns of the root and search each.

    Return False, to be called again, if `work` is too small or after about `effort` cells.
    """
    state = work.state[0]
    found_before = state.itemsets
    while not stopped(signals):
        frame, source = work.frames[state.depth], work.stack if state.depth else root
        if state.depth and frame.next == frame.width:
            state.depth -= 1
            continue
        if not state.depth:
            frame.next = state.first = claim(signals) if state.first < 0 else state.first
            if frame.next >= len(root.columns):
                break
            work.claimed[frame.next] = True
        # In one row the last column leads to the best itemset, which raises the bar at once.
        at = frame.width - 1 - frame.next + frame.tabled if frame.height == 1 else frame.next
        column, size = source.columns[frame.first_column + at], state.depth + 1
        extend = column.cells and may_reach(goal, column.bound, column.count, size + 1)
        state.cells_wanted = frame.end_cell + column.cells if extend else 0
        if effort < (state.itemsets - found_before) * _FIND_EFFORT or not _has_room(work):
            return False
        frame.next, state.first = frame.next + 1, -1

        choose(work, state.depth, column.item)
        if size >= goal.min_size and may_reach(goal, column.amount, column.count, size):
            _report(goal, work, column.amount, column.count, size)
        if extend:
            _open(source, goal, work, frame, column)
            project(source, frame.first_column, goal, work, size)
            _report_table(goal, work, work.frames[size])
            state.depth, effort = size, effort - column.cells
    return True


@helper
def _has_room(work: Workspace) -> bool:
    state = work.state[0]
    journal_is_full = 0 < len(work.journal) <= state.recorded + len(work.trail) + SPARE_STEPS
    return bool(state.cells_wanted < len(work.stack.cells) and not journal_is_full)


@helper
def _report(goal: Goal, work: Workspace, amount: int, count: int, size: int) -> None:
    state = work.state[0]
    if len(work.journal):
        note(work, goal, size, count)
        work.amounts[state.itemsets] = amount
    state.itemsets += 1
    state.items += size


@helper
def _report_table(goal: Goal, work: Workspace, frame: Record) -> None:
    """In the order of their numbers, subsets come as a depth-first search would find them."""
    totals, columns, hopeful = work.totals, work.stack.columns[frame.first_column :], 0
    for subset in range(1, 1 << frame.tabled):
        work.table[unsigned(hopeful)] = subset  # Only the totals are still needed.
        hopeful += (totals[2 * subset + AMOUNT] >= goal.bar[0]) & (
            totals[2 * subset + COUNT] >= goal.min_count
        )
    for subset in work.table[:hopeful]:
        amount, count = totals[2 * subset + AMOUNT], totals[2 * subset + COUNT]
        size, commonest = frame.size + popcount(subset), frame.commonest
        if not (goal.min_size <= size <= goal.max_size and may_reach(goal, amount, count, size)):
            continue
        if len(work.journal) or goal.min_all_confidence:
            rest = subset
            for position in range(size - 1, frame.size - 1, -1):
                item, rest = columns[lowest(rest)].item, without_lowest(rest)
                commonest = max(commonest, goal.item_counts[item])
                if work.trail[position] != item:
                    choose(work, position, item)
            if count / commonest < goal.min_all_confidence:
                continue
        _report(goal, work, amount, count, size)
    frame.next = frame.tabled


@helper
def _open(source: Projection, goal: Goal, work: Workspace, parent: Record, column: Record) -> None:
    """Start the frame that adds a column to its parent's itemset, with the rows that have it."""
    frame = work.frames[parent.size + 1]
    frame.item, frame.size, frame.tabled = column.item, parent.size + 1, 0
    frame.commonest = max(parent.commonest, goal.item_counts[column.item])
    frame.first_column, frame.first_cell = parent.first_column + parent.width, parent.end_cell
    frame.first_row, frame.height = parent.first_row + parent.height, column.end - column.start
    for at in range(frame.height):
        occurrence = source.occurrences[unsigned(column.start + at)]
        old, new = source.rows[unsigned(occurrence.row)], work.stack.rows[frame.first_row + at]
        new.start, new.end, new.bound = old.start, occurrence.cell, occurrence.bound
        new.weight, new.amount = old.weight, old.amount + source.amounts[unsigned(occurrence.cell)]
