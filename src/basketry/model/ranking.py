"""The order of a sorted result."""

import math
from numbers import Integral
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import OptionError
from basketry.model.arrow import take
from basketry.model.lists import CODE, ItemLists
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool


class TieBreakers(NamedTuple):
    counts: Array
    n: int
    """No count is higher."""
    lists: ItemLists
    sides: list[Array]


def rank(
    keys: list[pl.Series], descending: list[bool], limit: int | None, by: TieBreakers
) -> Array:
    """The first rows in order: by the keys, then by count, size and items."""
    if not isinstance(limit, Integral | None):
        raise OptionError(f"limit takes a whole number, not {limit!r}.")
    if limit is not None and limit < 0:
        raise OptionError(f"The number of rows to keep cannot be negative, but is {limit}.")
    keys = list(map(_without_nan, keys))
    rows = _contenders(keys[0], descending[0], limit)
    sides = [side[rows] for side in by.sides]
    places = _item_order(by.lists, sides)
    # Each column slows the sort, so count and size are packed into one integer if they fit.
    counts, sizes = by.counts[rows], sum(map(by.lists.sizes, sides))
    base = 2 * by.lists.longest + 1
    in_order = sum(places[side].astype(np.uint64) << 32 * at for at, side in enumerate(sides[::-1]))
    ties = (
        [sizes - counts * base, in_order] if by.n * base < 1 << 63 else [-counts, sizes, in_order]
    )
    columns = [*(take(key, rows) for key in keys), *ties]
    frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    directions = descending + [False] * len(ties)
    nulls = [True] * len(keys) + [False] * len(ties)  # With True for all, Polars is 4 times slower.
    order = frame.select(
        pl.arg_sort_by(
            frame.columns, descending=directions, nulls_last=nulls, multithreaded=pool().threads > 1
        )
    )
    ranked: Array = rows[order.to_series().to_numpy()[:limit]]
    return ranked


def _without_nan(key: pl.Series) -> pl.Series:
    """To Polars, NaN is greater than any number."""
    return key.fill_nan(None) if key.dtype.is_float() and math.isnan(key.sum()) else key


def _contenders(key: pl.Series, descending: bool, limit: int | None) -> Array:
    """The rows that may be among the first `limit`, whatever becomes of ties."""
    if not limit or limit >= key.count():
        return np.arange(len(key))
    if descending:
        return (key >= key.top_k(limit).min()).arg_true().to_numpy()
    return (key <= key.bottom_k(limit).max()).arg_true().to_numpy()


def _item_order(lists: ItemLists, sides: list[Array]) -> Array:
    """For each list that the sides use, its place in dictionary order."""
    rows = np.flatnonzero(lists.used_by(sides))
    codes = lists.select(rows).copy().as_column()
    places = np.empty(len(lists), CODE)
    places[rows[codes.arg_sort().to_numpy()]] = np.arange(len(rows), dtype=CODE)
    return places
