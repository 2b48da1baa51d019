"""Polars columns over our own arrays, with nothing copied.

Arrow keeps a text as a 16-byte view: the text itself if it is short, or else where it lies in a
shared buffer. So copying views makes a text column, and no character is copied or checked again.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import nanoarrow as na
import numpy as np
import polars as pl

from basketry.runtime.arrays import Array, allocate

_VIEW = np.complex128  # Any 16-byte type that Numba can copy.
_TEXTS = na.c_schema(na.string_view())


def take_apart(values: pl.Series) -> tuple[Array, Callable[[Array, Array], pl.Series]]:
    """A fixed-size cell for each text or integer, and the way from offsets and cells to lists."""
    if values.dtype != pl.String:
        return values.to_numpy(writable=True), lambda ends, cells: lists(ends, pl.Series(cells))
    source = _single_chunk(values)
    _, views, *buffers, _ = source.view().buffers
    cells = np.frombuffer(views, _VIEW)[source.offset : source.offset + len(values)].copy()
    shared = [np.frombuffer(bytes(buffer), np.uint8) for buffer in buffers]
    return cells, lambda ends, cells: _lists(ends, _texts(cells, shared), pl.String)


def texts(views: Array, buffers: Sequence[Array]) -> pl.Series:
    return pl.Series(_texts(views, buffers))


def lists(offsets: Array, values: pl.Series) -> pl.Series:
    return _lists(offsets, _single_chunk(values), values.dtype)


def decimals(units: Array, scale: int) -> pl.Series:
    halves = allocate(2 * len(units), np.int64)  # A decimal is a signed integer of 128 bits.
    halves[::2] = units
    np.right_shift(units, 63, out=halves[1::2])
    return pl.Series(_array(na.decimal128(38, scale), len(units), [halves.view(np.uint8)]))


def take(values: pl.Series, rows: Array) -> pl.Series:
    """Like `values.gather(rows)`, but without the fixed cost of a query."""
    return values[pl.Series(rows.astype(np.uint32, copy=False))]


def _texts(views: Array, buffers: Sequence[Array]) -> Any:
    sizes = np.array([len(buffer) for buffer in buffers], np.int64)
    return _array(_TEXTS, views.nbytes // 16, [views.view(np.uint8), *buffers, sizes])


def _lists(offsets: Array, items: Any, kind: Any) -> pl.Series:
    return pl.Series(_array(_list_of(kind), len(offsets) - 1, [offsets], children=[items]))


@lru_cache
def _list_of(kind: Any) -> Any:
    return _single_chunk(pl.Series(dtype=pl.List(kind))).schema


def _single_chunk(values: pl.Series) -> Any:
    (chunk,) = na.c_array_stream(values.rechunk())
    return chunk


def _array(kind: Any, length: int, buffers: list[Array], **children: Any) -> Any:
    return na.c_array_from_buffers(
        kind, length, [None, *buffers], null_count=0, validation_level="none", **children
    )
