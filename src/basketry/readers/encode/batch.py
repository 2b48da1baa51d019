"""What every reader yields."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.feedback import plural
from basketry.model.amounts import Amounts
from basketry.model.sequences import run_starts
from basketry.options.reading import Reading
from basketry.readers.encode.attributes import RowAttributes
from basketry.runtime.arrays import Array

MAX_BASKETS = 1 << 53
"""Counts up to here are exact as floats."""


class Guess(NamedTuple):
    """A basket id that no option named, and the cells of some rows that can prove it wrong."""

    source: str
    options: Mapping[str, Any]
    """The columns that were chosen, as options would name them."""
    witnesses: Mapping[str, pl.Series]


class Order(NamedTuple):
    """For baskets that are sequences, whose items come together and earliest first."""

    opens: Array
    """For each item, whether it is the first of its element."""
    times: Array | None = None
    """Of each element, in microseconds."""

    @classmethod
    def of(cls, sequences: pl.Series, times: pl.Series) -> Self:
        """From each item's sequence and time. Items that share both are one element."""
        opens = run_starts(sequences, times)
        return cls(opens, times.to_numpy()[opens])


@dataclass(frozen=True)
class Batch:
    """Some rows of a source. A row is a basket, or a part of the one that shares its key."""

    items: pl.Series
    """Text or integers, row after row. A null is no item."""
    sizes: Array | None = None
    """The number of items in each row, if that is not one."""
    picks: Array | None = None
    """If given, the rows hold `items[picks]`. Loading may overwrite it."""
    keys: pl.Series | None = None
    """Named after the columns that they come from."""
    lines: pl.Series | None = None
    """The number of each row in its table, from 1."""
    weights: Array | None = None
    labels: pl.Series | None = None
    """One for each of `items`."""
    values: pl.Series | None = None
    """A number or null for each of `items`, such as its price."""
    amounts: Amounts | None = None
    """Like the next, one for each order line."""
    quantities: Amounts | None = None
    describes: bool = False
    """Whether the items only describe their baskets, as "day=Mon" does."""
    as_written: bool = False
    """Whether each row is a whole basket, with its cells in their own order."""
    guess: Guess | None = None
    """If the basket's id was guessed, what can prove that wrong."""
    attributes: RowAttributes | None = None
    order: Order | None = None
    skip_empty: bool = False
    """Whether a row with no item is no basket, as a blank line is none."""

    @property
    def cells(self) -> int:
        """How many items the rows hold in all."""
        return len(self.items if self.picks is None else self.picks)


def as_items(values: pl.Series, source: str) -> pl.Series:
    """Items are text or 64-bit integers, whatever type a frame keeps them in."""
    kind = values.dtype
    if kind.is_signed_integer() and kind != pl.Int128:
        return values.cast(pl.Int64)
    if kind.is_float():  # As pandas keeps integers with gaps.
        values = values.fill_nan(None)
    if kind.is_numeric():
        integers = values.cast(pl.Int64, strict=False)
        if len(others := values.filter(values.is_not_null() & integers.ne_missing(values))):
            raise DataError(f"{source} holds {others[0]}, but an item is text or a 64-bit integer.")
        return integers
    if kind.is_nested() or kind in (pl.Boolean, pl.Binary, pl.Object, pl.Duration):
        raise DataError(f"{source} holds values of type {kind}, but an item is text or an integer.")
    return spelled(values)


def spelled(values: pl.Series) -> pl.Series:
    """As text, in which different values stay different."""
    if values.dtype == pl.Binary:
        return values.bin.encode("hex")
    if values.dtype == pl.Time:
        return values.dt.to_string("%H:%M:%S%.f")
    return values.dt.to_string("iso") if values.dtype == pl.Duration else values.cast(pl.String)


def as_weights(values: pl.Series, source: str) -> Array:
    if not values.dtype.is_numeric() and len(values):
        found = f"such as {values[0]!r}" if values.dtype == pl.String else f"of type {values.dtype}"
        raise DataError(f"{source} must hold whole numbers, not values {found}.")
    whole = values.cast(pl.Int64, strict=False)
    valid = (whole == values) & whole.is_between(0, MAX_BASKETS)
    if len(others := values.filter(~valid.fill_null(False))):
        found = "one is missing" if others[0] is None else f"one is {others[0]}"
        raise DataError(f"{source}: a weight is a whole number of baskets from 0 up, but {found}.")
    return np.array(whole.to_numpy(), np.int64)


def check_total(baskets: float) -> None:
    if baskets > MAX_BASKETS:
        raise DataError(f"The weights add up to more than {MAX_BASKETS:,} baskets.")


def listed_weights(reading: Reading, baskets: int, otherwise: Array) -> Array:
    """The weights that `weight=` lists, if it is no column's name."""
    weight = reading.weight
    if weight is None or isinstance(weight, str):
        return otherwise
    if reading.where:  # Nobody could tell in which order they are due.
        raise OptionError("With basket= or where=, weight= must name a column.")
    if not isinstance(weight, Iterable) or isinstance(weight, Mapping | Set):
        raise OptionError(
            f"weight must be a column, or one number for each basket, not {weight!r}."
        )
    weights = as_weights(pl.Series(list(weight), strict=False), "weight")
    if len(weights) != baskets:
        raise OptionError(
            f"There are {plural(len(weights), 'weight')} for {plural(baskets, 'basket')}."
        )
    return weights
