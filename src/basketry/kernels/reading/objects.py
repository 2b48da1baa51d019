"""Copies the items out of Python lists of lists, through CPython's stable interface.

Flattening the lists in Python first would take longer than most searches do.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from basketry.kernels.reading.cells import PADDING, Cells
from basketry.runtime.arrays import Array, address, fetch, unsigned
from basketry.runtime.bits import call, scramble
from basketry.runtime.compile import helper, kernel_with_gil

MEMO = np.dtype([("low", np.int64), ("high", np.int64), ("size", np.int32), ("cell", np.int32)])

_AHEAD = 48
_TEXT_START = 48  # About where a string keeps its bytes. It is only a hint.

_OBJECT = types.intp  # The address of a Python object, as `id` gives it.
_list_size: Any = types.ExternalFunction("PyList_Size", types.intp(_OBJECT))
_list_item: Any = types.ExternalFunction("PyList_GetItem", _OBJECT(_OBJECT, types.intp))
_integer: Any = types.ExternalFunction("PyLong_AsSsize_t", types.intp(_OBJECT))
_error: Any = types.ExternalFunction("PyErr_Occurred", _OBJECT())
_clear_error: Any = types.ExternalFunction("PyErr_Clear", types.void())


@intrinsic
def _utf8(typing: Any, item: Any) -> Any:
    """The address and size of a string's bytes. The address is zero for any other object."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        size = cgutils.alloca_once(builder, args[0].type)
        start = call(builder, "PyUnicode_AsUTF8AndSize", args[0].type, [args[0], size])
        return context.make_tuple(builder, signature.return_type, [start, builder.load(size)])

    return types.UniTuple(types.intp, 2)(_OBJECT), emit


@intrinsic
def _copy_bytes(typing: Any, array: Any, at: Any, start: Any, size: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        source = builder.inttoptr(args[2], cgutils.voidptr_t)
        cgutils.raw_memcpy(builder, address(context, builder, signature, args), source, args[3], 1)

    return types.void(array, types.int64, types.intp, types.intp), emit


@intrinsic
def _short_text(typing: Any, start: Any, size: Any) -> Any:
    """Up to 16 bytes as two words, padded with zeros. Nothing beyond them is read."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        text, word = ir.VectorType(ir.IntType(8), 16), args[1].type
        wanted = builder.trunc(builder.not_(builder.shl(word(-1), args[1])), ir.IntType(16))
        mask = builder.bitcast(wanted, ir.VectorType(ir.IntType(1), 16))
        start = builder.inttoptr(args[0], text.as_pointer())
        loaded = call(
            builder,
            "llvm.masked.load.v16i8.p0",
            text,
            [start, cgutils.int32_t(1), mask, text(None)],
        )
        words = builder.bitcast(loaded, ir.VectorType(word, 2))
        pair = [builder.extract_element(words, cgutils.int32_t(at)) for at in range(2)]
        return context.make_tuple(builder, signature.return_type, pair)

    return types.UniTuple(types.int64, 2)(types.intp, types.int64), emit


@intrinsic
def _prefetch_object(typing: Any, item: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        fetch(builder, builder.inttoptr(args[0], cgutils.voidptr_t))

    return types.void(_OBJECT), emit


@kernel_with_gil
def copy_texts(
    baskets: int, first: int, objects: Array, text: Array, cells: Cells, picks: Array, memos: Array
) -> int:
    """Copy the items' texts into cells, and note each item's cell in `picks`.

    Returns the number of cells, or -1 unless `baskets` is the id of a list of lists of strings
    that all fit. Those from `first` on fill `cells.row_offsets`, which refers to `picks`. `memos`
    starts as zeros.
    """
    items = _list_objects(baskets, first, objects, cells.row_offsets)
    used = end = 0
    for at in range(items):
        # Most of the time would go to waiting for the strings, which lie all over the heap.
        coming = objects[unsigned(min(at + _AHEAD, items - 1))]
        _prefetch_object(coming)
        _prefetch_object(coming + _TEXT_START)
        start, length = _utf8(objects[unsigned(at)])
        if not start or end + length + PADDING > len(text):
            items = -1
            break
        cell = used
        if length <= 16:
            low, high = _short_text(start, length)
            cell = _recall(memos, low, high, length, used)
        picks[unsigned(at)] = cell
        if cell == used:
            _copy_bytes(text, end, start, length)
            cells.starts[unsigned(cell)], cells.ends[unsigned(cell)] = end, end + length
            used, end = used + 1, end + length
    if items < 0:
        _clear_error()
        return -1
    return used


@kernel_with_gil
def copy_integers(
    baskets: int,
    first: int,
    objects: Array,
    values: Array,
    offsets: Array,
    picks: Array,
    memos: Array,
    booleans: tuple[int, int],
) -> int:
    """Like `copy_texts`, for 64-bit integers. `booleans` are the ids of those that are no items."""
    items = _list_objects(baskets, first, objects, offsets)
    used = 0
    for at in range(items):
        _prefetch_object(objects[unsigned(min(at + _AHEAD, items - 1))])
        item = objects[unsigned(at)]
        value = _integer(item)
        if item == booleans[0] or item == booleans[1] or (value == -1 and _error()):
            items = -1
            break
        picks[unsigned(at)] = cell = _recall(memos, value, 0, 8, used)
        if cell == used:
            values[unsigned(cell)] = value
            used += 1
    if items < 0:
        _clear_error()
        return -1
    return used


@helper
def _list_objects(baskets: int, first: int, objects: Array, offsets: Array) -> int:
    """Note the address of each item. Returns how many there are, or -1."""
    items = offsets[0] = 0
    rows = len(offsets) - 1
    if first + rows > _list_size(baskets):  # Another thread has changed it.
        return -1
    for row in range(rows):
        _prefetch_object(_list_item(baskets, first + min(row + _AHEAD, rows - 1)))
        basket = _list_item(baskets, first + row)
        size = _list_size(basket)
        if not 0 <= size <= len(objects) - items:
            return -1
        for at in range(size):
            objects[unsigned(items + at)] = _list_item(basket, at)
        items = offsets[row + 1] = items + size
    return items


@helper
def _recall(memos: Array, low: int, high: int, length: int, new: int) -> int:
    """The cell of an item with the same bytes, if one is remembered, and otherwise `new`."""
    memo = memos[unsigned(scramble(low ^ scramble(high)) & (len(memos) - 1))]
    if memo.low != low or memo.high != high or memo.size != length + 1:
        memo.low, memo.high, memo.size, memo.cell = low, high, length + 1, new
    return int(memo.cell)
