"""Adds to each basket the items that its contents imply, such as categories and intervals."""

from typing import NamedTuple

from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel


class Lists(NamedTuple):
    offsets: Array
    codes: Array


class Implied(NamedTuple):
    """Each code in a basket's list of `causes` is of some kind, and gains that kind's items."""

    causes: Lists
    kinds: Array
    gains: Lists


@kernel
def measure_extended(own: Lists, implied: Implied, span: tuple[int, int], sizes: Array) -> None:
    causes, kinds, gains = implied
    for basket in range(span[0], span[1]):
        size = own.offsets[basket + 1] - own.offsets[basket]
        for at in range(causes.offsets[basket], causes.offsets[basket + 1]):
            kind = kinds[causes.codes[unsigned(at)]]
            size += gains.offsets[kind + 1] - gains.offsets[kind]
        sizes[basket] = size


@kernel
def extend(own: Lists, implied: Implied, span: tuple[int, int], out: Lists) -> None:
    causes, kinds, gains = implied
    end = out.offsets[span[0]]
    for basket in range(span[0], span[1]):
        end = _append(own, basket, out.codes, end)
        for at in range(causes.offsets[basket], causes.offsets[basket + 1]):
            end = _append(gains, kinds[causes.codes[unsigned(at)]], out.codes, end)


@helper
def _append(lists: Lists, row: int, out: Array, end: int) -> int:
    for at in range(lists.offsets[row], lists.offsets[row + 1]):
        out[unsigned(end)] = lists.codes[unsigned(at)]
        end += 1
    return end
