"""Narrows an itemset's baskets to the items that can still extend it, with the bounds of EFIM.

An amount may rise or fall as an itemset grows, so the search prunes by upper bounds. A row can
give at most the itemset's own amount in it, plus its cells that are no loss. Summed over an item's
rows, that is the item's *local* bound. With only the cells before the item's, it is the *subtree*
bound, since only earlier columns extend a column.
"""

from basketry.kernels.search.exclusions import clash
from basketry.kernels.search.families import sort_found
from basketry.kernels.search.workspace import Record
from basketry.kernels.utility.table import fill_table
from basketry.kernels.utility.workspace import TABLE_COLUMNS, Goal, Projection, Workspace, may_reach
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, scramble
from basketry.runtime.compile import helper, kernel

SLOTS_PER_ROW = 4


@kernel
def project(source: Projection, first_column: int, goal: Goal, work: Workspace, depth: int) -> None:
    """Fill in a frame whose rows still point to the cells of its parent, in `source`."""
    frame, stack = work.frames[depth], work.stack
    columns, cells, amounts = source.columns[first_column:], source.cells, source.amounts
    while True:
        rows = stack.rows[frame.first_row : frame.first_row + frame.height]
        seen = work.seen[: _tally(rows, cells, amounts, work)]
        dropped = _choose_columns(columns, seen, goal, work, frame)
        if frame.width < 2 or frame.size + 2 > goal.max_size:
            return  # No column can be extended.
        # Each item that goes lowers the bounds of the others, which may then go too.
        settled = frame.width <= TABLE_COLUMNS or 4 * dropped < frame.end_cell - frame.first_cell
        if settled and depth and not len(goal.exclusions):
            frame.tabled = min(frame.width, TABLE_COLUMNS)
            fill_table(rows, cells, amounts, work, frame)
            if frame.tabled == frame.width:
                return
        _merge_rows(rows, cells, amounts, work, frame)
        if settled:
            break
        _bound_rows(rows[: frame.height], stack.amounts, goal.max_size - frame.size)
        columns, cells, amounts = stack.columns[frame.first_column :], stack.cells, stack.amounts
    _list_occurrences(stack, frame)
    _sort_rows(stack, goal, frame)


@helper
def _tally(rows: Array, cells: Array, amounts: Array, work: Workspace) -> int:
    """Find each column's count, amount and local bound. Return how many columns are `seen`."""
    seen = 0
    for row in rows:
        weight, own, bound = row.weight, row.amount, row.bound
        for cell in range(row.start, row.end):
            column = cells[unsigned(cell)]
            tally = work.tallies[column]
            work.seen[unsigned(seen)] = column
            seen += tally.cells == 0
            tally.cells += 1
            tally.count += weight
            tally.amount += own + amounts[unsigned(cell)]
            tally.bound += bound
    return seen


@helper
def _choose_columns(source: Array, seen: Array, goal: Goal, work: Workspace, frame: Record) -> int:
    """Keep the hopeful columns, highest bound first. Return how many cells the others have."""
    width = dropped = 0
    for old in seen:
        tally = work.tallies[old]
        tally.item, work.renumbered[old] = source[old].item, -1
        if _is_hopeful(goal, frame, tally):
            # In one row all bounds are equal. Dear items are then best decided on first.
            key = tally.bound if frame.height > 1 else -tally.amount
            work.found[width], work.found_counts[width] = old, key
            width += 1
        else:
            dropped += tally.cells
    sort_found(work, width)

    frame.width, frame.end_cell = width, frame.first_cell
    for new in range(width):
        tally, column = work.tallies[work.found[new]], work.stack.columns[frame.first_column + new]
        work.renumbered[work.found[new]] = new
        column.item, column.count, column.amount = tally.item, tally.count, tally.amount
        column.bound = column.cells = 0
        column.start = column.end = frame.end_cell
        frame.end_cell += tally.cells
    for old in seen:
        tally = work.tallies[old]
        tally.cells = tally.count = tally.amount = tally.bound = 0
    return dropped


@helper
def _is_hopeful(goal: Goal, frame: Record, tally: Record) -> bool:
    commonest = max(frame.commonest, goal.item_counts[tally.item])
    return (
        may_reach(goal, tally.bound, tally.count, frame.size + 1)
        and tally.count >= goal.min_count
        and tally.count / commonest >= goal.min_all_confidence
        and not (frame.size and clash(goal.exclusions, tally.item, frame.item))
    )


@helper
def _merge_rows(rows: Array, cells: Array, amounts: Array, work: Workspace, frame: Record) -> None:
    """Copy the cells of the kept columns, and add up rows that then have the same ones."""
    stack, slots = work.stack, work.slots[: SLOTS_PER_ROW * len(rows)]
    slots[:] = 0
    # Below the root, all rows have their cells in one order. So equal bits mean equal cells.
    height, start, bits_tell = 0, frame.first_cell, frame.size > 0 and frame.width <= WORD
    for row in rows:
        end, bits = start, 0
        for cell in range(row.start, row.end):
            # A cell that is not kept is overwritten by the next, which needs no branch.
            column, amount = work.renumbered[cells[unsigned(cell)]], amounts[unsigned(cell)]
            stack.cells[unsigned(end)], stack.amounts[unsigned(end)] = column, amount
            end, bits = end + (column >= 0), bits | (column >= 0) << (column & WORD - 1)
        if end == start:
            continue
        # A slot has only the latest row with its hash. To miss a merge costs only time.
        slot = unsigned((scramble(bits) & 0x3FFFFFFF) * len(slots) >> 30)
        twin = rows[unsigned(slots[slot])]
        if (
            height
            and twin.bits == bits
            and (bits_tell or _has_cells(stack.cells, twin, start, end))
        ):
            for at in range(end - start):
                stack.amounts[unsigned(twin.start + at)] += stack.amounts[unsigned(start + at)]
            twin.weight += row.weight
            twin.amount += row.amount
        else:
            new, slots[slot] = rows[unsigned(height)], height
            new.start, new.end, new.bits = start, end, bits
            new.weight, new.amount = row.weight, row.amount
            height, start = height + 1, end
    frame.height = height


@helper
def _bound_rows(rows: Array, amounts: Array, room: int) -> None:
    for row in rows:
        gain = largest = 0
        for cell in range(row.start, row.end):
            amount = max(0, amounts[unsigned(cell)])
            gain, largest = gain + amount, max(largest, amount)
        row.bound = max(0, row.amount + _best_of(room, row.end - row.start, gain, largest))


@helper
def _has_cells(cells: Array, row: Record, start: int, end: int) -> bool:
    if row.end - row.start != end - start:
        return False
    for at in range(end - start):
        if cells[unsigned(row.start + at)] != cells[unsigned(start + at)]:
            return False
    return True


@helper
def _best_of(room: int, cells: int, gain: int, largest: int) -> int:
    """A bound on `room` of some cells, whose gains add up to `gain`. Division cannot overflow."""
    return room * largest if room < cells and largest <= gain // room else gain


@helper
def _list_occurrences(stack: Projection, frame: Record) -> None:
    """Move the cells from the rows to the columns. For now, a `bound` is the cell's amount."""
    columns = stack.columns[frame.first_column :]
    for at in range(frame.first_row, frame.first_row + frame.height):
        row = stack.rows[unsigned(at)]
        for cell in range(row.start, row.end):
            column = columns[stack.cells[unsigned(cell)]]
            occurrence = stack.occurrences[unsigned(column.end)]
            occurrence.row, occurrence.bound = at, stack.amounts[unsigned(cell)]
            column.end += 1
        row.end, row.bound, row.largest = row.start, 0, 0


@helper
def _sort_rows(stack: Projection, goal: Goal, frame: Record) -> None:
    """Move the cells back, a column at a time, and find each column's subtree bound on the way.

    A column keeps only the occurrences with enough cells before them to extend it.
    """
    needed, room = max(1, goal.min_size - frame.size - 1), goal.max_size - frame.size - 1
    for number in range(frame.width):
        column = stack.columns[unsigned(frame.first_column + number)]
        end, total, cells = column.start, 0, 0
        for occurrence in stack.occurrences[column.start : column.end]:
            at, amount = occurrence.row, occurrence.bound
            row = stack.rows[unsigned(at)]
            cell, before = row.end, row.end - row.start
            if before >= needed:
                bound = max(0, row.amount + amount + _best_of(room, before, row.bound, row.largest))
                kept = stack.occurrences[unsigned(end)]
                kept.row, kept.cell, kept.bound = at, cell, bound
                end, total, cells = end + 1, total + bound, cells + before
            stack.cells[unsigned(cell)], stack.amounts[unsigned(cell)] = number, amount
            row.end, row.largest = cell + 1, max(row.largest, amount)
            row.bound += max(0, amount)
        column.end, column.bound, column.cells = end, total, cells
