"""A column's values as numbered bins, and the conditions that choose among those."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.kernels.classify.conditions import MISSING
from basketry.model.intervals import digits
from basketry.model.items import FLAGS, without_point_zero
from basketry.readers.formats.frames import as_text
from basketry.readers.transforms.discretize import base_starts
from basketry.runtime.arrays import Array

BIN = np.uint16
_INTERVALS, _MOST_CATEGORIES = 64, 1000


class Condition(NamedTuple):
    """`<=` a bin of numbers, `=` a category, or "is missing". Negated: `>`, `!=` or "is known"."""

    column: int
    bin: int
    negated: bool


Conjunction = tuple[Condition, ...]
"""A rule's conditions, in order."""


@dataclass(frozen=True, eq=False)
class Numbers:
    name: str
    edges: Array
    """Bin b ends with `edges[b - 1]`. The last bin has no end."""

    @classmethod
    def of(cls, values: pl.Series, weights: Array) -> Self:
        """With about the same weight in each bin."""
        numbers = values.cast(pl.Float64).to_numpy()
        finite = np.isfinite(numbers)
        distinct, places = np.unique(numbers[finite], return_inverse=True)
        starts = base_starts(np.bincount(places, weights[finite]), _INTERVALS)
        cuts = np.array(starts[1:], np.int64)
        # An edge may move a third of the way into either bin, to find a number with few digits.
        room = np.diff([*starts, len(distinct)]) // 3
        return cls(values.name, _round(distinct[cuts - 1 - room[:-1]], distinct[cuts + room[1:]]))

    @property
    def size(self) -> int:
        return len(self.edges) + 2

    def bins(self, values: pl.Series) -> Array:
        if not values.dtype.is_numeric() and values.count():
            raise DataError(
                f"Column {self.name!r} held numbers in training, but now has values such as "
                f"{values.drop_nulls()[0]!r}. Make it numeric."
            )
        numbers = values.cast(pl.Float64).to_numpy()
        return np.where(np.isnan(numbers), MISSING, 1 + self.edges.searchsorted(numbers))

    def value(self, bin: int) -> str:
        return digits(self.edges[bin - 1])


@dataclass(frozen=True, eq=False)
class Categories:
    name: str
    categories: list[str]
    """Bin b is `categories[b - 1]`. The last bin has all others, such as those never seen."""

    @classmethod
    def of(cls, values: pl.Series, weights: Array) -> Self:
        rows = pl.DataFrame({"text": category_names(values), "weight": weights}).drop_nulls()
        totals = rows.group_by("text").sum().sort("weight", "text", descending=[True, False])
        return cls(values.name, totals["text"].head(_MOST_CATEGORIES).to_list())

    @property
    def size(self) -> int:
        return len(self.categories) + 2

    def bins(self, values: pl.Series) -> Array:
        names = category_names(values)
        flags = {FLAGS.get(name.lower()): name for name in self.categories}
        if None not in flags and len(flags) == len(self.categories):  # True, true and 1 are one.
            spellings = {word: flags[flag] for word, flag in FLAGS.items() if flag in flags}
            names = names.str.to_lowercase().replace(spellings)
        places = names.cast(pl.Enum(self.categories), strict=False).to_physical().cast(pl.Int64)
        bins = 1 + places.fill_null(len(self.categories)).to_numpy()
        return np.where(names.is_null().to_numpy(), MISSING, bins)

    def value(self, bin: int) -> str:
        name = self.categories[bin - 1]
        is_plain = name and name == name.strip() and " and " not in name
        return name if is_plain else f'"{name}"'


Column = Numbers | Categories


def category_names(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():
        return without_point_zero(as_text(values.fill_nan(None)))
    return as_text(values).set(values.is_null(), None)


def firing(
    rule: Conjunction, columns: list[Column], bins: Array | Mapping[int, Array], rows: int
) -> Array:
    """Whether each row meets all the conditions, given the `bins` of each column."""
    fires = np.ones(rows, bool)
    for condition in rule:
        fires &= _meets(condition, columns[condition.column], bins[condition.column])
    return fires


def _meets(condition: Condition, column: Column, bins: Array) -> Array:
    """A missing value meets only "is missing"."""
    _, bin, negated = condition
    met: Array
    if bin != MISSING and isinstance(column, Numbers):
        met = bins > bin if negated else (bins <= bin) & (bins != MISSING)
    else:
        met = (bins != bin) & (bins != MISSING) if negated else bins == bin
    return met


def in_words(rule: Conjunction, columns: list[Column]) -> str:
    """Such as "30 < age <= 45 and job != clerk"."""
    parts: dict[tuple[int, int], str] = {}
    for at, bin, negated in rule:
        column = columns[at]
        if bin == MISSING:
            parts[at, bin] = f"{column.name} is {'known' if negated else 'missing'}"
        elif isinstance(column, Categories):
            parts[at, bin] = f"{column.name} {'!=' if negated else '='} {column.value(bin)}"
        elif lower := [c.bin for c in rule if c.column == at and MISSING < c.bin < bin]:
            parts[at, lower[0]] = f"{column.value(lower[0])} < {column.name} <= {column.value(bin)}"
        else:
            parts[at, bin] = f"{column.name} {'>' if negated else '<='} {column.value(bin)}"
    return " and ".join(parts.values())


def _round(lows: Array, highs: Array) -> Array:
    """For each pair, a number with few digits from the low one up to, but not at, the high one."""
    places = np.arange(-15, 16)[:, None]
    up, down = 10.0 ** places.clip(0), 10.0 ** (-places).clip(0)
    with np.errstate(over="ignore"):
        rounded = np.floor((lows / 4 + highs * 0.75) * up / down) * down / up
    fits = (lows <= rounded) & (rounded < highs)
    return np.where(fits.any(axis=0), rounded[fits.argmax(axis=0), np.arange(len(lows))], lows)
