"""Gives each distinct value a number, across batches."""

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.kernels.reading.numbering import SLOT, move_slots, number_values
from basketry.model.arrow import take
from basketry.model.lists import CODE
from basketry.runtime.arrays import Array, allocate, allocate_zeros

_FIRST_SLOTS = 1 << 13
_NOTHING = pl.Series([""])
_HASHES = [pl.col("values").hash(seed).alias(str(seed)) for seed in (1, 2)]


class Numbering:
    """Values are told apart by 96 bits of hash, which is several times faster than comparing them.

    Among a billion distinct values, the chance that any two clash is under 1 in 10^11.
    """

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._slots = np.empty(0, SLOT)
        self._parts: list[pl.Series] = []
        self._kind: pl.DataType | None = None
        self.size = 0

    def number(self, values: pl.Series) -> Array:
        self._check_kind(values)
        if not self.size:
            self._slots = np.zeros(min(2 << len(values).bit_length(), _FIRST_SLOTS), SLOT)
        hashes, checks = fingerprints(values)
        numbers, firsts, done = allocate(len(values), CODE), np.empty(len(values), CODE), 0
        while done < len(values):
            done, new = number_values(self._slots, self.size, hashes, checks, done, numbers, firsts)
            if new:
                self.size += new
                self._parts.append(_detached(take(values, firsts[:new])).alias(""))
            if done < len(values):
                slots = allocate_zeros((4 if self.size < 1 << 20 else 2) * len(self._slots), SLOT)
                move_slots(self._slots, slots)
                self._slots = slots
        return numbers

    def values(self) -> pl.Series:
        """The distinct values, by number."""
        kind = self._kind or pl.String()
        return pl.concat([part.cast(kind) for part in self._parts] or [pl.Series(dtype=kind)])

    def _check_kind(self, values: pl.Series) -> None:
        if values.null_count() < len(values):
            if self._kind not in (None, values.dtype):
                raise mixed_kinds(self._noun, self.values().drop_nulls()[0], values.drop_nulls()[0])
            self._kind = values.dtype


def fingerprints(values: pl.Series) -> tuple[Array, Array]:
    both = values.to_frame("values").select_seq(_HASHES)
    hashes, checks = (column.to_numpy().view(np.int64) for column in both.get_columns())
    return hashes, checks


def mixed_kinds(noun: str, one: object, other: object) -> DataError:
    return DataError(
        f"The {noun}s mix text and integers, such as {one!r} and {other!r}. Make them all one or "
        "the other."
    )


def _detached(values: pl.Series) -> pl.Series:
    """A copy that does not keep the whole block of text that it came from alive."""
    return values + _NOTHING if values.dtype == pl.String else values
