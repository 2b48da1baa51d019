"""Gives each distinct value a number, across batches."""

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.kernels.arrays import Array
from basketry.kernels.reading.numbering import SLOT, move_slots, number_values
from basketry.model.lists import CODE

_STEP = 1 << 18  # The table makes room for this many new values at a time.


class Numbering:
    """Values are told apart by 96 bits of hash, which is several times faster than comparing them.

    Among a billion distinct values, the chance that any two clash is under 1 in 10^11.
    """

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._slots = np.zeros(1, SLOT)
        self._parts: list[pl.Series] = []
        self._kind: pl.DataType | None = None
        self.size = 0

    def number(self, values: pl.Series) -> Array:
        self._check_kind(values)
        numbers = np.empty(len(values), CODE)
        for start in range(0, len(values), _STEP):
            self._number(values[start : start + _STEP], numbers[start : start + _STEP])
        return numbers

    def values(self) -> pl.Series:
        """The distinct values, by number."""
        kind = self._kind or pl.String()
        return pl.concat(
            [pl.Series(dtype=kind), *(p.cast(kind) for p in self._parts)], rechunk=True
        )

    def _number(self, values: pl.Series, numbers: Array) -> None:
        if len(self._slots) <= max(2 * self.size, self.size + len(values)):
            slots = np.zeros(1 << (3 * self.size + len(values)).bit_length(), SLOT)
            move_slots(self._slots, slots)
            self._slots = slots
        hashes = values.hash(seed=1).to_numpy().view(np.int64)
        checks = values.hash(seed=2).to_numpy().astype(np.uint32)
        firsts = np.empty(len(values), CODE)
        new = number_values(self._slots, self.size, hashes, checks, numbers, firsts)
        if new:
            self.size += new
            self._parts.append(_detached(values.gather(firsts[:new])).alias(""))

    def _check_kind(self, values: pl.Series) -> None:
        if values.null_count() < len(values):
            if self._kind not in (None, values.dtype):
                raise mixed_kinds(self._noun, self.values().drop_nulls()[0], values.drop_nulls()[0])
            self._kind = values.dtype


def mixed_kinds(noun: str, one: object, other: object) -> DataError:
    return DataError(
        f"The {noun}s mix text and integers, such as {one!r} and {other!r}. Make them all one or the other."
    )


def _detached(values: pl.Series) -> pl.Series:
    """A copy that does not keep the whole block of text that it came from alive."""
    return values + "" if values.dtype == pl.String else values
