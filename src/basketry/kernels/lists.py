"""Copies chosen lists with each item's value in place of its code, or turns lists about."""

from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import kernel, unrolled


@kernel
@unrolled
def count_cells(offsets: Array, rows: Array) -> int:
    total = 0
    for row in rows:
        total += offsets[unsigned(row + 1)] - offsets[row]
    return total


@kernel
def gather(
    offsets: Array, codes: Array, rows: Array, values: Array, start: int, ends: Array, out: Array
) -> None:
    """Fill `out` from `start` on, and note where each list ends."""
    end = start
    for at, row in enumerate(rows):
        for cell in range(offsets[row], offsets[unsigned(row + 1)]):
            out[unsigned(end)] = values[codes[unsigned(cell)]]
            end += 1
        ends[unsigned(at)] = end


@kernel
def transpose(offsets: Array, codes: Array, order: Array, cursors: Array, out: Array) -> None:
    """Note each item's lists in the given order. Its cursor is where its list starts in `out`."""
    for row in order:
        for item in codes[offsets[row] : offsets[row + 1]]:
            out[cursors[item]] = row
            cursors[item] += 1
