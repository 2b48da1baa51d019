"""Turns weighted rows into the lines of a bitmap."""

from typing import Any

from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, low_bits, lowest, without_lowest
from basketry.runtime.compile import helper
from basketry.runtime.vectors import load, transposed, where, zeros


@helper
def transpose(words: Array, start: int, size: int) -> Any:
    """A vector whose lane i has bit j set where word j has bit i set. It reads 64 words."""
    return transposed(where(low_bits(size), load(words, start, WORD), zeros(words, WORD)))


@helper
def deal(values: Array, weights: Array, dealt: Array, sizes: Array, weight_bits: Array) -> int:
    """Deal values into lines of at most 64 that have one weight, and return the number of lines.

    A value of weight 5 goes into a line with weight bit 0, and one with weight bit 2.
    """
    bits_left = 0
    for weight in weights:
        bits_left |= weight
    height = end = 0
    while bits_left:
        bit, start = lowest(bits_left), end
        for at in range(len(values)):
            dealt[unsigned(end)] = values[at]
            end += (weights[at] >> bit) & 1
        height = add_lines(end - start, bit, height, sizes, weight_bits)
        bits_left = without_lowest(bits_left)
    return height


@helper
def add_lines(values: int, bit: int, height: int, sizes: Array, weight_bits: Array) -> int:
    """Add the lines for so many values with one weight bit, and return the new height."""
    for first in range(0, values, WORD):
        sizes[height], weight_bits[height] = min(WORD, values - first), bit
        height += 1
    return height
