"""The order of a sorted result."""

from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from basketry.errors import OptionError
from basketry.model.lists import CODE, ItemLists
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool

if TYPE_CHECKING:
    from basketry.model.result import Result


def rank(
    result: "Result[Any]", by: Sequence[str], descending: list[bool], limit: int | None
) -> Array:
    """The result's rows in order: by these columns, then count, size and items."""
    result.check_columns(by)
    if not set(by).isdisjoint([*result.sides, *result.LABELS]):
        raise OptionError("sort takes counts and measures. Ties are put in item order.")
    if not isinstance(limit, Integral | None):
        raise OptionError(f"limit takes a whole number, not {limit!r}.")
    if limit is not None and limit < 0:
        raise OptionError(f"The number of rows to keep cannot be negative, but is {limit}.")
    frame = result.to_polars(by).fill_nan(None)
    keys = [frame[name] for name in by]
    rows = _contenders(keys[0], descending[0], limit)
    sides = [side[rows] for side in result.sides.values()]
    places = _item_order(result.lists, sides)
    # Sorting takes as long as it has columns, so each tie-breaker shares one where it can.
    counts, sizes = result.counts["count"][rows], sum(map(result.lists.sizes, sides))
    room = 2 * result.lists.longest + 1
    in_order = sum(places[side].astype(np.uint64) << 32 * at for at, side in enumerate(sides[::-1]))
    ties = (
        [sizes - counts * room, in_order]
        if result.n * room < 1 << 63
        else [-counts, sizes, in_order]
    )
    columns = [*(key.gather(rows) for key in keys), *ties]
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


def _contenders(key: pl.Series, descending: bool, limit: int | None) -> Array:
    """The rows that may be among the first `limit`, whatever becomes of ties."""
    if not limit or limit >= key.count():
        return np.arange(len(key))
    if descending:
        return (key >= key.top_k(limit).min()).arg_true().to_numpy()
    return (key <= key.bottom_k(limit).max()).arg_true().to_numpy()


def _item_order(lists: ItemLists, sides: list[Array]) -> Array:
    """For each list that the sides use, its place in dictionary order."""
    used = np.zeros(len(lists), bool)
    for side in sides:
        used[side] = True
    rows = np.flatnonzero(used)
    codes = lists.select(rows).copy().as_column()
    places = np.empty(len(lists), CODE)
    places[rows[codes.arg_sort().to_numpy()]] = np.arange(len(rows), dtype=CODE)
    return places
