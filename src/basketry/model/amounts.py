"""Sums of money, kept as whole numbers so that they add up exactly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Self, SupportsInt

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.model import arrow
from basketry.runtime.arrays import Array

MOST_DECIMALS = 9
_LARGEST = 1 << 62  # No sum of some of the amounts can then wrap around.
LOWEST = -_LARGEST


@dataclass(frozen=True, eq=False)
class Amounts:
    units: Array
    decimals: int
    """With 2, the units are pence."""

    @classmethod
    def of(cls, values: pl.Series) -> Self:
        """From decimals, with as few digits as they need. A null is 0."""
        values = with_fewest_decimals(values.fill_null(0))
        assert isinstance(values.dtype, pl.Decimal)
        units, decimals = values.to_physical(), values.dtype.scale
        check_total(float(units.cast(pl.Float64).abs().sum()), decimals)
        return cls(units.cast(pl.Int64).to_numpy(writable=True), decimals)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """End to end, in the finest of their units."""
        decimals = max(part.decimals for part in parts)
        return cls(np.concatenate([part.in_units_of(decimals) for part in parts]), decimals)

    def in_units_of(self, decimals: int) -> Array:
        factor: int = 10 ** (decimals - self.decimals)
        units = self.units.astype(np.int64, copy=False)
        check_total(np.abs(units).sum(dtype=float) * factor, decimals)
        return units * factor

    def decimal(self, units: SupportsInt) -> Decimal:
        return Decimal(int(units)).scaleb(-self.decimals)

    def units_to_reach(self, amount: Decimal) -> int:
        """The fewest units that are at least this amount, as far as any sum can go."""
        return min(max(math.ceil(Fraction(amount) * 10**self.decimals), LOWEST), _LARGEST)

    def to_series(self) -> pl.Series:
        return arrow.decimals(self.units, self.decimals).alias("amount")


def with_fewest_decimals(values: pl.Series, least: int = 0) -> pl.Series:
    """The same numbers with no more decimals than they need. Those past the ninth are rounded."""
    distinct = values.unique().cast(pl.Decimal(38, MOST_DECIMALS))
    choices = range(least, MOST_DECIMALS + 1)
    decimals = next(decimals for decimals in choices if distinct.round(decimals).equals(distinct))
    return values.cast(pl.Decimal(38, decimals))


def check_total(units: float, decimals: int) -> None:
    """`units` is a sum in which every amount is taken as positive."""
    if units >= _LARGEST:
        raise DataError(
            f"With {decimals} decimals, amounts can add up to at most "
            f"{_LARGEST // 10**decimals:,}. Round them or use a larger unit, as with "
            "amount='ROUND(Price / 1000, 2)'."
        )
