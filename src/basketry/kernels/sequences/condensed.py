"""Decides closed and maximal patterns where they are found, after Wang and Han's BIDE (2004).

A pattern is closed if no one item can be put into it in all of its sequences, and maximal if none
can in `min_count` of them. The search itself tries the end of the pattern, and this tries the rest.
An item fits beside or into an element if it lies between the earliest match of the elements before
that one, and the latest match of those after it.
"""

from basketry.kernels.search.exclusions import may_clash
from basketry.kernels.sequences.constraints import clashes, element_end, element_start, has
from basketry.kernels.sequences.extensions import clear_tallies, tally_slot
from basketry.kernels.sequences.workspace import Database, Limits, Pattern, Workspace
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper

IN_PLACE = 0
"""Asks for an item that fits into every occurrence without moving its end. It then fits into all
that grows from the pattern, and so none of that is closed."""


@helper
def _holds(database: Database, element: int, entries: Array) -> bool:
    matched = 0
    for at in range(database.bounds[unsigned(element)], database.bounds[unsigned(element + 1)]):
        if database.cells[unsigned(at)].slot == entries[unsigned(matched)] & ~1:
            matched += 1
            if matched == len(entries):
                return True
    return False


@helper
def _match(database: Database, entries: Array, at: int, step: int) -> int:
    """The nearest element that holds the entries, from this cell on or back. There must be one."""
    slot = entries[0]
    while True:
        cell = database.cells[unsigned(at)]
        if cell.slot == slot and (len(entries) == 1 or _holds(database, cell.element, entries)):
            return int(cell.element)
        at += step


@helper
def _after_earliest(database: Database, trail: Array, element: int) -> int:
    """The element after the earliest match that starts from this one."""
    start = 0
    while start < len(trail):
        end = element_end(trail, start)
        start, element = end, _match(database, trail[start:end], database.bounds[element], 1) + 1
    return element


@helper
def _latest(database: Database, trail: Array, element: int) -> int:
    """The first element of the latest match that ends before this one."""
    end = len(trail)
    while end:
        start = element_start(trail, end)
        end, element = start, _match(database, trail[start:end], database.bounds[element] - 1, -1)
    return element


@helper
def takes_an_item(
    database: Database, limits: Limits, work: Workspace, pattern: Pattern, needed: int
) -> bool:
    """Whether one item fits into the pattern in so many of its sequences, or else `IN_PLACE`."""
    frame, trail, cells, occurrences = pattern
    pinned, count, end = needed == IN_PLACE, frame.count, len(trail)
    if pinned:
        needed = count = len(occurrences)
    while end:
        start = element_start(trail, end)
        entries, is_open = trail[start:end], pinned and end == len(trail)
        touched = best = trial = 0
        for at, own in enumerate(occurrences):
            if not pinned and at and occurrences[at - 1].limit == own.limit:
                continue
            trial, last = trial + 1, cells[own.cell].element
            sequence = database.owners[last]
            low = _after_earliest(database, trail[:start], database.starts[sequence])
            high = last + 1 if pinned else database.starts[sequence + 1]
            precedes = False
            for element in range(_latest(database, trail[end:], high) - 1, low - 1, -1):
                matches = not (is_open and precedes) and _holds(database, element, entries)
                for cell in database.cells[database.bounds[element] : database.bounds[element + 1]]:
                    joins = matches and _may_join(limits, entries, cell.slot >> 1, is_open)
                    # Its even slot if it precedes a match, and its odd one if it joins one.
                    for slot in range(cell.slot + (not precedes), cell.slot + 1 + joins):
                        touched = tally_slot(work, touched, slot, trial, True)
                        best = max(best, work.tallies[slot].count)
                precedes |= matches
            if best >= needed or best + count - trial < needed:
                break
        clear_tallies(work, touched)
        if best >= needed:
            return True
        end = start
    return False


@helper
def _may_join(limits: Limits, entries: Array, item: int, is_open: bool) -> bool:
    """An open element may still gain the higher items, and others that clash with this one."""
    if is_open and (item > entries[-1] >> 1 or may_clash(limits.exclusions, item)):
        return False
    return not (has(entries, item) or clashes(limits.exclusions, entries, item))
