"""Finds what can follow a pattern, by walking over the cells after its occurrences.

Each walk is made twice. The first tallies every slot. The second *delivers*: it lists the
occurrences of the slots that have a cursor. Without gaps it also copies their cells, and only
theirs, to a *projected database* for the longer patterns to read. Walks go backwards, so that a
sequence's limit is known before its cells, and its first occurrence is written last.
"""

from basketry.kernels.search.workspace import Record
from basketry.kernels.sequences.workspace import Database, Limits, Pattern, Workspace
from basketry.runtime.arrays import Array, prefetch, unsigned
from basketry.runtime.bits import WORD
from basketry.runtime.compile import helper
from basketry.runtime.vectors import store, where, zeros

_AHEAD = 8  # How many occurrences early their cells are fetched from memory.


@helper
def tally_slot(work: Workspace, touched: int, slot: int, sequence: int, counts: bool) -> int:
    """Add a cell to a slot's tally. Returns how many slots are touched now."""
    tally = work.tallies[unsigned(slot)]
    work.touched[unsigned(touched)] = slot
    touched += tally.cells == 0
    tally.cells += 1
    tally.count += counts & (tally.sequence != sequence)
    tally.sequence = sequence
    return touched


@helper
def clear_tallies(work: Workspace, touched: int) -> None:
    for slot in work.touched[:touched]:
        tally = work.tallies[slot]
        tally.count = tally.cells = tally.sequence = tally.cursor = tally.bit = 0


@helper
def _deliver(work: Workspace, every: bool, slot: int, cell: int, limit: int, siblings: int) -> bool:
    """Whether the slot is wanted. Any other writes to the spare occurrence, to avoid a branch."""
    tally = work.tallies[unsigned(slot)]
    wanted = tally.cursor > 0
    tally.cursor -= wanted & (every | (tally.sequence != limit))
    tally.sequence = limit
    occurrence = work.occurrences[unsigned(tally.cursor)]
    occurrence.cell, occurrence.limit, occurrence.siblings = cell, limit, siblings
    return bool(wanted)


@helper
def _fetch_ahead(cells: Array, occurrences: Array, at: int) -> None:
    coming = occurrences[max(0, at - _AHEAD)]
    prefetch(cells, coming.cell)
    prefetch(cells, coming.limit - 1)


@helper
def walk_freely(
    cells: Array, occurrences: Array, every: bool, work: Workspace, end: int, delivers: bool
) -> int:
    """With no limit on gaps. The limit is then a sequence's end, which also tells it apart.

    Returns how many slots are touched. The projected database goes below `end`.
    """
    touched = sequence = stop = limit = siblings = 0
    for at in range(len(occurrences) - 1, -1, -1):
        own = occurrences[unsigned(at)]
        _fetch_ahead(cells, occurrences, at)
        if own.limit != sequence:
            sequence, stop, limit, siblings = own.limit, own.limit, end, 0
        is_first = not at or occurrences[unsigned(at - 1)].limit != sequence
        element = cells[unsigned(own.cell)].element
        for place in range(stop - 1, own.cell, -1):
            cell, kept = cells[unsigned(place)], False
            joins = cell.element == element
            if joins and delivers:
                kept = _deliver(work, every, cell.slot + 1, end - 1, limit, 0)
            elif joins:
                touched = tally_slot(work, touched, cell.slot + 1, sequence, True)
            follows = not (joins and is_first)
            if follows and delivers:
                kept |= _deliver(work, every, cell.slot, end - 1, limit, siblings)
                siblings |= work.tallies[cell.slot].bit
            elif follows:
                touched = tally_slot(work, touched, cell.slot, sequence, True)
            if delivers:
                work.cells[unsigned(end - 1)] = cell
                end -= kept
        stop = own.cell + 1
    return touched


@helper
def tally_siblings(occurrences: Array, siblings: Array, work: Workspace, frame: Record) -> int:
    """In place of the first walk, where elements are single items and each sibling has a bit.

    Only a sibling's item can follow a pattern, and each occurrence knows which of them do.
    """
    sums = zeros(work.sums, WORD)
    for own in occurrences:
        sums = where(own.siblings, sums + 1, sums)
        frame.cells_end += own.limit - own.cell
    store(work.sums, 0, sums)
    for bit, sibling in enumerate(siblings):
        work.touched[bit], work.tallies[sibling.slot].count = sibling.slot, work.sums[bit]
    return len(siblings)


@helper
def walk_within_gaps(
    database: Database, occurrences: Array, work: Workspace, delivers: bool
) -> int:
    """An item that is rare within one gap may be common after the next, so no cell is dropped.

    A cell that may follow several occurrences is taken to follow the last, whose span began last.
    """
    touched, cells, taken = 0, database.cells, len(database.cells)
    for at in range(len(occurrences) - 1, -1, -1):
        prefetch(cells, occurrences[max(0, at - 2 * _AHEAD)].cell)
        prefetch(database.windows, cells[occurrences[max(0, at - _AHEAD)].cell].element)
        own = occurrences[unsigned(at)]
        window = database.windows[unsigned(cells[unsigned(own.cell)].element)]
        for joins in range(2):
            start = own.cell + 1 if joins else window.opens
            stop = window.end if joins else min(window.closes, own.limit, taken)
            for place in range(stop - 1, start - 1, -1):
                slot = cells[unsigned(place)].slot + joins
                if delivers:
                    _deliver(work, True, slot, place, own.limit, 0)
                else:
                    touched = tally_slot(work, touched, slot, window.sequence, True)
        taken = window.opens
    return touched


@helper
def walk_sides(
    cells: Array, occurrences: Array, on_left: bool, work: Workspace, end: int, delivers: bool
) -> int:
    """For a rule that has just grown. Cells are as `lay_out_sides` makes them.

    The left side grows first. Each of its items ends the hopes of those on the right that never
    come after it. A left slot's `cells` count all sequences that hold the longer left side, and
    its `count` only those in which something may still follow.
    """
    touched, spare = 0, len(work.tallies) - 1
    for at in range(len(occurrences) - 1, -1, -1):
        own, limit, latest = occurrences[unsigned(at)], end, -1
        _fetch_ahead(cells, occurrences, at)
        after = cells[unsigned(own.cell)].element if on_left else -1
        for place in range(own.limit - 1, own.cell, -1):
            cell = cells[unsigned(place)]
            is_right = cell.slot & 1 == 1
            counts = cell.element > after if is_right else cell.element < latest
            latest = max(latest, cell.element if is_right & counts else -1)
            slot = cell.slot if counts | (not is_right) else spare
            if delivers:
                work.cells[unsigned(end - 1)] = cell
                end -= _deliver(work, True, slot, end - 1, limit, 0)
            else:
                touched = tally_slot(work, touched, slot, own.limit, counts)
    return touched


@helper
def walk(
    database: Database, limits: Limits, work: Workspace, pattern: Pattern, delivers: bool
) -> int:
    frame, _, cells, occurrences = pattern
    depth = work.state[0].depth
    if depth and not (delivers or limits.every):
        first, end = work.frames[depth - 1].children_end, work.frames[depth].children_end
        if end - first <= WORD:
            return tally_siblings(occurrences, work.children[first:end], work, frame)
    if limits.rules:
        return walk_sides(cells, occurrences, frame.slot & 1 == 0, work, frame.cells_end, delivers)
    if len(database.windows):
        return walk_within_gaps(database, occurrences, work, delivers)
    return walk_freely(cells, occurrences, limits.every, work, frame.cells_end, delivers)
