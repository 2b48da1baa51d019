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
from basketry.kernels.reading.objects import MEMO, copy_integers, copy_texts
from basketry.model.lists import CODE
from basketry.readers.encode.batch import Batch
from basketry.readers.encode.numbering import mixed_kinds
from basketry.readers.formats.text_cells import TextCells, empty_cells
from basketry.runtime.arrays import Array, allocate, allocate_columns
from basketry.runtime.compile import worth_compiling

_BATCH_ITEMS = 1 << 19
_KINDS: dict[type, pl.DataType] = {str: pl.String(), int: pl.Int64()}


def read_objects(baskets: Iterable[Any]) -> Iterator[Batch]:
    if type(baskets) is list:
        return _read_list(baskets)
    # A generator may hand out one list again and again, refilled. So copy as it goes.
    return _read_in_chunks(map(as_basket, baskets))


def _read_list(baskets: list[Any]) -> Iterator[Batch]:
    """Reads the list in place while its items are alike, as even a slice visits each basket."""
    sample = [len(basket) for basket in baskets[:: len(baskets) // 64 + 1] if type(basket) is list]
    done, step = 0, max(1, _BATCH_ITEMS * len(sample) // (sum(sample) + 64))
    while rows := range(done, min(done + step, len(baskets))):
        if (batch := _plain_batch(baskets, rows)) is None:
            break
        yield batch
        done = rows.stop
    yield from _read_in_chunks(iter(baskets[done:]))


def _read_in_chunks(baskets: Iterator[Any]) -> Iterator[Batch]:
    step = 1024
    while chunk := list(islice(baskets, step)):
        chunk = chunk if set(map(type, chunk)) == {list} else list(map(as_basket, chunk))
        yield (batch := _plain_batch(chunk, range(len(chunk))) or any_batch(chunk))
        step = max(1, _BATCH_ITEMS * len(chunk) // max(len(chunk), batch.cells))


def _plain_batch(baskets: list[Any], rows: range) -> Batch | None:
    """The fast path, for lists that hold only strings or only integers."""
    if not worth_compiling(len(rows)) and not worth_compiling(_items(baskets, rows)):
        return None
    lists = (baskets[row] for row in rows if type(baskets[row]) is list)
    copy = _integers if type(next(filter(None, lists), [""])[0]) is int else _texts
    # The buffers are large, but unused pages are free.
    objects, picks = allocate(2 * _BATCH_ITEMS, np.intp), allocate(2 * _BATCH_ITEMS, CODE)
    memos = np.zeros(min(1 << 15, 4 << len(rows).bit_length()), MEMO)
    return copy(baskets, rows, objects, picks, memos)


def _texts(
    baskets: list[Any], rows: range, objects: Array, picks: Array, memos: Array
) -> Batch | None:
    text, spans = allocate(32 * len(picks), np.uint8), allocate_columns(2, len(picks), np.int32)
    cells = empty_cells(0, len(rows))._replace(starts=spans[0], ends=spans[1])
    if (used := copy_texts(id(baskets), rows.start, objects, text, cells, picks, memos)) < 0:
        return None
    texts = TextCells(text, cells._replace(starts=cells.starts[:used])).flat()
    return Batch(texts, np.diff(cells.row_offsets), picks[: cells.row_offsets[-1]])


def _integers(
    baskets: list[Any], rows: range, objects: Array, picks: Array, memos: Array
) -> Batch | None:
    values, offsets = allocate(len(picks), np.int64), np.empty(len(rows) + 1, np.int64)
    booleans = id(False), id(True)
    used = copy_integers(id(baskets), rows.start, objects, values, offsets, picks, memos, booleans)
    if used < 0:
        return None
    return Batch(pl.Series(values[:used]), np.diff(offsets), picks[: offsets[-1]])


def _items(baskets: list[Any], rows: range) -> int:
    return sum(len(basket) for basket in baskets[rows.start : rows.stop] if type(basket) is list)


def any_batch(baskets: list[list[Any]]) -> Batch:
    items: list[Any] = functools.reduce(operator.iadd, baskets, [])
    return Batch(python_items(items), np.fromiter(map(len, baskets), np.int64, len(baskets)))


def as_basket(basket: Any) -> list[Any]:
    if type(basket) in (list, tuple, set, frozenset):
        return list(basket)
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
    if hasattr(basket, "columns") or hasattr(basket, "column_names"):
        raise DataError(
            "A basket is a list of items, but one is a frame. Concatenate the frames first."
        )
    if not isinstance(basket, Iterable):
        raise DataError(f"A basket is a list of items, but one is {basket!r}.")
    return list(basket.tolist() if isinstance(basket, np.ndarray) else basket)


def python_items(items: list[Any]) -> pl.Series:
    """Text or integers, with null for None and NaN."""
    first = type(items[0]) if items else str
    if first in _KINDS:
        try:
            return pl.Series(items, dtype=_KINDS[first])
        except (TypeError, OverflowError, ValueError):
            pass  # The types are mixed, so check each item.
    plain = list(map(_plain_item, items))
    examples = {type(item): item for item in plain if item is not None}
    if len(examples) > 1:
        raise mixed_kinds("item", *examples.values())
    try:
        return pl.Series(plain, dtype=_KINDS[next(iter(examples), str)])
    except (TypeError, OverflowError, UnicodeError) as error:
        cause = str(error).partition("\n")[0]  # The rest is advice for Polars' own users.
        raise DataError(f"An item is neither valid text nor a 64-bit integer: {cause}") from None


def _plain_item(item: Any) -> str | int | None:
    if isinstance(item, str):
        return str.__str__(item)
    if (
        item is None
        or type(item).__name__ in ("NAType", "NaTType")
        or (isinstance(item, Real) and item != item)
    ):
        return None
    if isinstance(item, bool | np.bool_):
        raise DataError(
            f"An item is text or an integer, not {item}. For rows of flags, pass layout='onehot'."
        )
    if isinstance(item, Integral) or (isinstance(item, float | np.floating) and item.is_integer()):
        return int(item)
    hint = " For sequences of baskets, pass layout='sequences'." if isinstance(item, list) else ""
    raise DataError(
        f"An item is text or an integer, not the {type(item).__name__} {item!r:.60}.{hint}"
    )
