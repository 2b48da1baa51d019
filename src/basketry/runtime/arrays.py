"""Arrays for kernels, and ways to reach their elements that Numba lacks."""

import mmap
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic, overload

from basketry.runtime.bits import call

Array = np.ndarray[Any, Any]

unsigned: Any = np.uint64
"""Wraps an index in a hot loop, so that Numba does not test whether it is negative."""


_CACHE_LINE, _HUGE_PAGE = 64, 1 << 21
_SHORT = 1 << 10


def allocate(length: int, dtype: Any) -> Array:
    """Like `np.empty`. All but a short array start on a cache line, so no vector straddles two."""
    return _allocate(length, dtype, np.empty)


def allocate_zeros(length: int, dtype: Any) -> Array:
    return _allocate(length, dtype, np.zeros)


def allocate_columns(columns: int, length: int, dtype: Any) -> list[Array]:
    """Several arrays in one block, which wastes less at the edges of pages."""
    return list(allocate(columns * length, dtype).reshape(columns, length))


def joined(parts: list[Array], dtype: Any) -> Array:
    """Concatenate the parts, and empty the list so that their memory is freed."""
    whole = allocate(sum(map(len, parts)), dtype)
    if parts:
        np.concatenate(parts, out=whole)
    parts.clear()
    return whole


def _allocate(length: int, dtype: Any, small: Callable[..., Array]) -> Array:
    if length < _SHORT:
        return small(length, dtype)
    size = int(length) * np.dtype(dtype).itemsize
    if size < _HUGE_PAGE // 2 or sys.platform != "linux":
        raw = small(size + _CACHE_LINE, np.uint8)
        return np.ndarray(length, dtype, raw, -raw.ctypes.data % _CACHE_LINE)
    # Touching fresh memory in small pages takes longer than most kernels take to fill it. And
    # unlike the heap, a mapping goes back to the system as soon as it is dropped.
    try:
        pages = mmap.mmap(-1, size + 2 * _HUGE_PAGE, mmap.MAP_PRIVATE)
    except OSError:
        raise MemoryError(f"There is no room for another {size:,} bytes.") from None
    raw = np.frombuffer(pages, np.uint8)
    start = -raw.ctypes.data % _HUGE_PAGE
    with suppress(OSError):  # The system may have no huge pages.
        pages.madvise(mmap.MADV_HUGEPAGE, start, (size + _HUGE_PAGE // 2) & -_HUGE_PAGE)
    return raw[start : start + size].view(dtype)


def element(values: Array | int, at: int) -> int:
    """`values[at]`, or the one value that stands for all."""
    return values if isinstance(values, int) else values[at]


@overload(element)
def _element(values, at):  # type: ignore[no-untyped-def]  # Numba compares the signatures.
    if isinstance(values, types.Array):
        return lambda values, at: values[at]
    return lambda values, at: values


def address(
    context: Any, builder: ir.IRBuilder, signature: Any, args: Any, elements: int = 1
) -> ir.Value:
    """The address of `array[at]`, a call's first two arguments. Obeys NUMBA_BOUNDSCHECK."""
    model, (array, at, *_) = context.data_model_manager[signature.args[0]], args
    if config.BOUNDSCHECK and elements:
        for index in (at, builder.add(at, at.type(elements - 1))):
            cgutils.do_boundscheck(context, builder, index, model.get(builder, array, "nitems"))
    return builder.gep(model.get(builder, array, "data"), [at])


def fetch(builder: ir.IRBuilder, pointer: ir.Value) -> None:
    read, keep, data = map(cgutils.int32_t, (0, 3, 1))
    pointer = builder.bitcast(pointer, cgutils.voidptr_t)
    call(builder, "llvm.prefetch.p0", ir.VoidType(), [pointer, read, keep, data])


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Start to fetch `array[at]` into the cache. Any index is safe."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        fetch(builder, address(context, builder, signature, args, 0))

    return types.void(array, types.int64), emit


@intrinsic
def atomic_load(typing: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return builder.load_atomic(address(context, builder, signature, args), "monotonic", 8)

    return types.int64(array, types.int64), emit


@intrinsic
def atomic_increment(typing: Any, array: Any, at: Any) -> Any:
    """Add one to `array[at]`, and return what it held."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        pointer = address(context, builder, signature, args)
        return builder.atomic_rmw("add", pointer, args[1].type(1), "monotonic")

    return types.int64(array, types.int64), emit


@intrinsic
def atomic_fill(typing: Any, array: Any, at: Any, value: Any) -> Any:
    """Set `array[at]` if it is zero, and return what it held."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        pointer = address(context, builder, signature, args)
        return builder.extract_value(
            builder.cmpxchg(pointer, args[2].type(0), args[2], "seq_cst"), 0
        )

    return array.dtype(array, types.int64, array.dtype), emit
