"""Baskets as Python objects: any iterable of iterables."""

import functools
import operator
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.readers.batch import Batch
from basketry.readers.numbering import mixed_kinds

_BATCH_ITEMS = 1 << 16  # Few enough to be still in the cache for the second pass over them.
_PLAIN = {list, tuple, set, frozenset}


def read_objects(baskets: Iterable[Any]) -> Iterator[Batch]:
    waiting, step = iter(baskets), 256
    # A generator may hand out one list again and again, refilled. So copy as it goes.
    if not isinstance(baskets, list | tuple):
        waiting = map(_as_tuple, waiting)
    while chunk := list(islice(waiting, step)):
        if not set(map(type, chunk)) <= _PLAIN:
            chunk = list(map(_as_tuple, chunk))
        sizes = np.fromiter(map(len, chunk), np.int64, len(chunk))
        items: list[Any] = functools.reduce(operator.iadd, chunk, [])
        yield Batch(python_items(items), sizes)
        step = max(1, min(8 * step, _BATCH_ITEMS * len(chunk) // max(len(chunk), len(items))))


def _as_tuple(basket: Any) -> tuple[Any, ...]:
    if isinstance(basket, str | bytes):
        raise DataError(
            f"A basket is a list of items, but one is the bare string {basket[:60]!r}. "
            "Split it, or put it in a list if it is one item."
        )
    if isinstance(basket, Mapping):
        raise DataError(
            "A basket is a list of items, but one is a dict. For order lines, give basket= and "
            "item=. If its keys are the items, pass list(basket)."
        )
    if not isinstance(basket, Iterable):
        raise DataError(f"A basket is a list of items, but one is {basket!r}.")
    return tuple(basket.tolist() if isinstance(basket, np.ndarray) else basket)


def python_items(items: list[Any]) -> pl.Series:
    """Text or integers, with null for None and NaN."""
    first = type(items[0]) if items else str
    if first in (str, int):
        try:
            return pl.Series(items, dtype=first)
        except (TypeError, OverflowError, UnicodeError):
            pass  # There is something else among them, so look at each.
    plain = list(map(_plain_item, items))
    examples = {type(item): item for item in plain if item is not None}
    if len(examples) > 1:
        raise mixed_kinds("item", *examples.values())
    try:
        return pl.Series(plain, dtype=next(iter(examples), str))
    except (TypeError, OverflowError, UnicodeError) as error:
        raise DataError(f"An item is neither valid text nor a 64-bit integer: {error}") from None


def _plain_item(item: Any) -> str | int | None:
    if isinstance(item, str):
        return str.__str__(item)
    if item is None or type(item).__name__ in ("NAType", "NaTType") or (isinstance(item, Real) and item != item):
        return None
    if isinstance(item, bool | np.bool_):
        raise DataError(f"An item is text or an integer, not {item}. For rows of flags, pass layout='onehot'.")
    if isinstance(item, Integral) or (isinstance(item, float | np.floating) and item.is_integer()):
        return int(item)
    raise DataError(f"An item is text or an integer, not the {type(item).__name__} {item!r}.")
