"""Some of a bitmap's baskets, as three words for each line that has any: start, mask and plane."""

from typing import Any

from basketry.kernels.search.workspace import LANES, Record
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper
from basketry.runtime.vectors import load, popcounts, zeros


@helper
def select_column(
    arena: Array, frame: Record, column: int, lines: tuple[int, int], out: Array
) -> int:
    """Select the column's baskets in a range of lines. Return where they end in `out`."""
    end, start, stride, planes = (
        0,
        frame.bitmap + lines[0] * frame.stride,
        frame.stride,
        frame.planes,
    )
    for line in range(lines[0], lines[1]):
        end = _append(
            out, end, start, arena[unsigned(start + column)], arena[unsigned(planes + line)]
        )
        start += stride
    return end


@helper
def select_all(arena: Array, frame: Record, lines: tuple[int, int], out: Array) -> int:
    end = 0
    for line in range(lines[0], lines[1]):
        end = _append(out, end, frame.bitmap + line * frame.stride, -1, arena[frame.planes + line])
    return end


@helper
def narrow(arena: Array, selection: Array, column: int, out: Array) -> int:
    """Select those of the selected baskets that the column has. `out` may be the selection."""
    end = 0
    for at in range(0, len(selection), 3):
        start, mask, plane = unpack(selection, at)
        end = _append(out, end, start, mask & arena[unsigned(start + column)], plane)
    return end


@helper
def count_columns(arena: Array, selection: Array, first: int) -> Any:
    """A vector with the weight of the selected baskets in each column from `first` on."""
    counts = zeros(arena, LANES)
    for at in range(0, len(selection), 3):
        start, mask, plane = unpack(selection, at)
        counts = counts + (popcounts(load(arena, start + first, LANES) & mask) << plane)
    return counts


@helper
def unpack(selection: Array, at: int) -> tuple[int, int, int]:
    return selection[unsigned(at)], selection[unsigned(at + 1)], selection[unsigned(at + 2)]


@helper
def _append(out: Array, end: int, start: int, mask: int, plane: int) -> int:
    out[unsigned(end)], out[unsigned(end + 1)], out[unsigned(end + 2)] = start, mask, plane
    return end + 3 * (mask != 0)
