"""Polars columns over our own arrays, with nothing copied.

Arrow keeps a text as a 16-byte view: the text itself if it is short, or else where it lies in a
shared buffer. So copying views makes a text column, and no character is copied or checked again.
"""

from collections.abc import Callable, Sequence
from typing import Any

import nanoarrow as na
import numpy as np
import polars as pl

from basketry.runtime.arrays import Array, allocate

_VIEW = np.complex128  # Any 16-byte type that Numba can copy.


def take_apart(values: pl.Series) -> tuple[Array, Callable[[Array], pl.Series]]:
    """One fixed-size cell for each text or integer, and the way from such cells to a column."""
    if values.dtype != pl.String:
        return values.to_numpy(writable=True), pl.Series
    source = _single_chunk(values)
    _, views, *buffers, _ = source.view().buffers
    cells = np.frombuffer(views, _VIEW)[source.offset : source.offset + len(values)].copy()
    return cells, lambda cells: texts(cells, [np.frombuffer(bytes(b), np.uint8) for b in buffers])


def texts(views: Array, buffers: Sequence[Array]) -> pl.Series:
    sizes = np.array([len(buffer) for buffer in buffers], np.int64)
    return _column(na.string_view(), views.nbytes // 16, [views.view(np.uint8), *buffers, sizes])


def lists(offsets: Array, values: pl.Series) -> pl.Series:
    items = _single_chunk(values)
    return _column(na.large_list(items.schema), len(offsets) - 1, [offsets], children=[items])


def decimals(units: Array, scale: int) -> pl.Series:
    halves = allocate(2 * len(units), np.int64)  # A decimal is a signed integer of 128 bits.
    halves[::2] = units
    np.right_shift(units, 63, out=halves[1::2])
    return _column(na.decimal128(38, scale), len(units), [halves.view(np.uint8)])


def _single_chunk(values: pl.Series) -> Any:
    (chunk,) = na.c_array_stream(values.rechunk())
    return chunk


def _column(kind: Any, length: int, buffers: list[Array], **children: Any) -> pl.Series:
    return pl.Series(
        na.c_array_from_buffers(
            kind, length, [None, *buffers], null_count=0, validation_level="none", **children
        )
    )
