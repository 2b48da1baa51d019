"""Lays sequences out as the cells of a `Database`. An item whose slot is negative is left out."""

from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel


@helper
def _insert(cells: Array, start: int, end: int, slot: int, element: int) -> None:
    """Add a cell to those from `start` up to `end`, in order."""
    at = end
    while at > start and cells[unsigned(at - 1)].slot > slot:
        cells[unsigned(at)] = cells[unsigned(at - 1)]
        at -= 1
    cells[unsigned(at)].slot, cells[unsigned(at)].element = slot, element


@kernel
def lay_out_elements(elements: Lists, slots: Array, cells: Array, bounds: Array) -> None:
    """A cell for each item of each element. `cells` has one to spare."""
    end = bounds[0] = 0
    for element in range(len(bounds) - 1):
        start = end
        for at in range(elements.offsets[element], elements.offsets[element + 1]):
            slot = slots[elements.codes[unsigned(at)]]
            # Rare items are written and then overwritten, which avoids a mispredicted branch.
            _insert(cells, start, end, slot if slot >= 0 else 1 << 31, element)
            end += slot >= 0
        bounds[element + 1] = end


@kernel
def lay_out_sides(
    elements: Lists, starts: Array, slots: Array, seen_in: Array, cells: Array, bounds: Array
) -> None:
    """For rules: a sequence's items where they first come, and then where they last come.

    `slots` and `seen_in` have a row for each side. All of a sequence's cells lie within the
    `bounds` of its first element.
    """
    end = bounds[0] = 0
    for sequence in range(len(starts) - 1):
        first, last = starts[sequence], starts[sequence + 1] - 1
        for side in range(2):
            start = end
            for step in range(last - first + 1):
                element = last - step if side else first + step
                for code in elements.codes[
                    elements.offsets[element] : elements.offsets[element + 1]
                ]:
                    if slots[side, code] >= 0 and seen_in[side, code] <= sequence:
                        seen_in[side, code] = sequence + 1
                        _insert(cells, start, end, slots[side, code], element)
                        end += 1
        for element in range(first, last + 1):
            bounds[element + 1] = end


@kernel
def count_slots(cells: Array, counts: Array) -> None:
    for cell in cells:
        counts[cell.slot] += 1


@kernel
def list_occurrences(cells: Array, limits: Array, cursors: Array, occurrences: Array) -> None:
    """Those of each single item, from its cursor on. `limits` is by element."""
    for at, cell in enumerate(cells):
        occurrence = occurrences[unsigned(cursors[cell.slot])]
        occurrence.cell, occurrence.limit = at, limits[unsigned(cell.element)]
        cursors[cell.slot] += 1
