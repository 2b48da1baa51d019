"""Some of a bitmap's baskets. Each line that has any takes three words: start, mask, weight bit."""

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
    end, stride, weight_bits = 0, frame.stride, frame.weight_bits
    start = frame.bitmap + lines[0] * stride
    for line in range(lines[0], lines[1]):
        mask = arena[unsigned(start + column)]
        end = _append(out, end, start, mask, arena[unsigned(weight_bits + line)])
        start += stride
    return end


@helper
def select_all(arena: Array, frame: Record, lines: tuple[int, int], out: Array) -> int:
    end = 0
    for line in range(lines[0], lines[1]):
        start = frame.bitmap + line * frame.stride
        end = _append(out, end, start, -1, arena[frame.weight_bits + line])
    return end


@helper
def narrow(arena: Array, selection: Array, column: int, out: Array) -> int:
    """Select those of the selected baskets that the column has. `out` may be the selection."""
    end = 0
    for at in range(0, len(selection), 3):
        start, mask, bit = unpack(selection, at)
        end = _append(out, end, start, mask & arena[unsigned(start + column)], bit)
    return end


@helper
def count_columns(arena: Array, selection: Array, first: int) -> Any:
    """A vector with the weight of the selected baskets in each column from `first` on."""
    counts = zeros(arena, LANES)
    for at in range(0, len(selection), 3):
        start, mask, bit = unpack(selection, at)
        counts = counts + (popcounts(load(arena, start + first, LANES) & mask) << bit)
    return counts


@helper
def unpack(selection: Array, at: int) -> tuple[int, int, int]:
    return selection[unsigned(at)], selection[unsigned(at + 1)], selection[unsigned(at + 2)]


@helper
def _append(out: Array, end: int, start: int, mask: int, bit: int) -> int:
    out[unsigned(end)], out[unsigned(end + 1)], out[unsigned(end + 2)] = start, mask, bit
    return end + 3 * (mask != 0)  # An empty line is overwritten by the next, with no branch.
