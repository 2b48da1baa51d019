"""Baskets as Python objects: any iterable of iterables."""

import functools
import math
import operator
from collections.abc import Generator, Iterable, Iterator, Mapping
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.kernels.reading.objects import MEMO, SPARE_OBJECTS, Source, copy_items
from basketry.model.lists import CODE
from basketry.readers.encode.batch import Batch
from basketry.readers.encode.numbering import mixed_kinds
from basketry.readers.formats.text_cells import TextCells, empty_cells
from basketry.runtime.arrays import allocate
from basketry.runtime.compile import worth_compiling

_BATCH_ITEMS, _CHUNK_ITEMS = 1 << 21, 1 << 19
_SPARE_ITEMS = 1 << 12
_KINDS: dict[type, pl.DataType] = {str: pl.String(), int: pl.Int64()}


def read_objects(baskets: Iterable[Any]) -> Iterator[Batch]:
    if type(baskets) is list:  # Read in place if it can be, as even a slice visits each basket.
        done = yield from _plain_batches(baskets)
        baskets = baskets[done:]
    # A generator may hand out one list again and again, refilled. So copy as it goes.
    copies, step = map(as_basket, baskets), 1024
    while chunk := list(islice(copies, step)):
        done = yield from _plain_batches(chunk)
        if done < len(chunk):
            yield any_batch(chunk[done:])
        step = max(1, _CHUNK_ITEMS * len(chunk) // max(len(chunk), sum(map(len, chunk))))


def _plain_batches(baskets: list[Any]) -> Generator[Batch, None, int]:
    """The fast path, for lists and tuples of only strings or only integers. Returns its reach."""
    spread = baskets[:: math.isqrt(len(baskets)) or 1]
    sample = [b for b in spread if type(b) in (list, tuple) and b]
    if not sample:
        return 0
    mean_size, done = sum(map(len, sample)) / len(sample), 0
    while done < len(baskets) and worth_compiling(len(baskets) * mean_size):
        rows = min(len(baskets) - done, int(_BATCH_ITEMS / mean_size) + 1)
        source = Source(id(baskets), done, of_integers=type(sample[0][0]) is int)
        rows, batch = _plain_batch(source, rows, 2 * int(rows * mean_size) + _SPARE_ITEMS)
        if not rows:
            break
        yield batch
        done += rows
    return done


def _plain_batch(source: Source, rows: int, items: int) -> tuple[int, Batch]:
    """Of up to so many rows and items. Returns how many rows it has, too."""
    # The buffers are large, but unused pages are free. As one block, they stay in glibc's heap for
    # the next call. Several would go back to the system each time, and come back page by page.
    block = np.empty(SPARE_OBJECTS + 2 * items + min(4 * items, 1 << 27), np.int64)
    (starts, ends), rest = block[:items].view(np.int32).reshape(2, items), block[items:]
    objects, text = rest[: items + SPARE_OBJECTS], rest[items + SPARE_OBJECTS :].view(np.uint8)
    picks = allocate(items, CODE)
    cells = empty_cells(0, rows)._replace(starts=starts, ends=ends)
    memos = np.zeros(min(1 << 15, 1 << (items // 16).bit_length()), MEMO)
    rows, used = copy_items(source, objects, text, cells, picks, memos)
    if source.of_integers:
        values = pl.Series(text[: 8 * used].view(np.int64))
    else:
        values = TextCells(text, cells._replace(starts=starts[:used])).flat()
    offsets = cells.row_offsets[: rows + 1]
    return rows, Batch(values, np.diff(offsets), picks[: offsets[-1]], as_written=True)


def any_batch(baskets: list[list[Any]]) -> Batch:
    items: list[Any] = functools.reduce(operator.iadd, baskets, [])
    sizes = np.fromiter(map(len, baskets), np.int64, len(baskets))
    return Batch(python_items(items), sizes, as_written=True)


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
    # Among integers, Polars would take True for 1.
    if first in _KINDS and not (first is int and bool in set(map(type, items))):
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
