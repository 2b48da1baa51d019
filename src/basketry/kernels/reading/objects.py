"""Copies the items out of Python lists of lists.

Flattening the lists in Python first would take longer than most searches do. Lists and tuples are
read in place, as CPython's own macros read them. Items are read through its stable interface.
"""

import sys
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from basketry.kernels.reading.cells import PADDING, Cells
from basketry.runtime.arrays import Array, address, fetch, unsigned
from basketry.runtime.bits import SCRAMBLER, call
from basketry.runtime.compile import helper, kernel_with_gil
from basketry.runtime.vectors import Vector, store

MEMO = np.dtype([("low", np.int64), ("high", np.int64), ("size", np.int32), ("cell", np.int32)])

_ODD = SCRAMBLER - (1 << 64)
_AHEAD = 48
_LANES = 16
_ENOUGH_OBJECTS = 4096  # So few addresses stay in the cache until they are used.
SPARE_OBJECTS = _LANES + _AHEAD

# Where an object keeps its parts, in bytes from its start.
_SIZE, _WORD_BYTES = object.__basicsize__, np.dtype(np.intp).itemsize
_TYPE, _LIST_ITEMS, _TUPLE_ITEMS = _SIZE - _WORD_BYTES, _SIZE + _WORD_BYTES, tuple.__basicsize__
_TEXT = sys.getsizeof("")  # About where a string's bytes are. It is only a hint.

_OBJECT = types.intp  # The address of a Python object, as `id` gives it.
_integer: Any = types.ExternalFunction("PyLong_AsSsize_t", types.intp(_OBJECT))
_error: Any = types.ExternalFunction("PyErr_Occurred", _OBJECT())
_clear_error: Any = types.ExternalFunction("PyErr_Clear", types.void())


class Source(NamedTuple):
    """Some baskets of a list. The types are passed in, as each process has its own addresses."""

    baskets: int  # The list's id.
    first: int
    of_integers: bool
    list_type: int = id(list)
    tuple_type: int = id(tuple)
    bool_type: int = id(bool)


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
def _word_at(typing: Any, start: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return builder.load(builder.inttoptr(args[0], args[0].type.as_pointer()))

    return types.intp(types.intp), emit


def _load_some(builder: ir.IRBuilder, kind: ir.VectorType, start: Any, lanes: Any) -> ir.Value:
    """Up to 16 lanes from an address, padded with zeros. Nothing beyond them is read."""
    wanted = builder.trunc(builder.not_(builder.shl(lanes.type(-1), lanes)), ir.IntType(_LANES))
    mask = builder.bitcast(wanted, ir.VectorType(ir.IntType(1), _LANES))
    args = [builder.inttoptr(start, kind.as_pointer()), cgutils.int32_t(1), mask, kind(None)]
    return call(builder, f"llvm.masked.load.v{_LANES}{kind.element}.p0", kind, args)


@intrinsic
def _some_objects(typing: Any, start: Any, size: Any) -> Any:
    vector = Vector(_OBJECT, _LANES)
    return vector(types.intp, types.int64), lambda _, builder, __, args: _load_some(
        builder, vector.llvm, *args
    )


@intrinsic
def _short_text(typing: Any, start: Any, size: Any) -> Any:
    """Up to 16 bytes as two words."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        loaded = _load_some(builder, ir.VectorType(ir.IntType(8), _LANES), *args)
        words = builder.bitcast(loaded, ir.VectorType(args[1].type, 2))
        pair = [builder.extract_element(words, cgutils.int32_t(at)) for at in range(2)]
        return context.make_tuple(builder, signature.return_type, pair)

    return types.UniTuple(types.int64, 2)(types.intp, types.int64), emit


@intrinsic
def _prefetch_at(typing: Any, item: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        fetch(builder, builder.inttoptr(args[0], cgutils.voidptr_t))

    return types.void(_OBJECT), emit


@kernel_with_gil
def copy_items(
    source: Source, objects: Array, text: Array, cells: Cells, picks: Array, memos: Array
) -> tuple[int, int]:
    """Copy the items into cells of `text`, and note each item's cell in `picks`.

    An integer is copied as its eight bytes. It stops short of an item of another type, or when an
    array is full, and returns the numbers of rows and of cells. `cells.row_offsets` refers to
    `picks`, and `memos` starts as zeros.
    """
    offsets = cells.row_offsets
    row = used = end = offsets[0] = 0
    while True:
        stop = _list_objects(source, row, objects, offsets, len(picks))
        if stop == row:
            return row, used
        own_picks, used_before = picks[offsets[row] : offsets[stop]], used
        for at in range(len(own_picks)):
            # Most of the time would go to waiting for the items, which lie all over the heap.
            item, coming = objects[at], objects[at + _AHEAD]
            _prefetch_at(coming + _TYPE)
            if source.of_integers:
                low, high, start, size = _integer(item), 0, 0, 8
                is_valid = _word_at(item + _TYPE) != source.bool_type and (
                    low != -1 or not _error()
                )
            else:
                _prefetch_at(coming + _TEXT)
                start, size = _utf8(item)
                is_valid = start != 0
                # A short text is known again by its bytes, and a long one only as the same object.
                low, high = _short_text(start, size) if is_valid and size <= _LANES else (item, 0)
            if not is_valid or end + size + PADDING > len(text):
                _clear_error()
                return row, used_before
            own_picks[at] = cell = _recall(memos, low, high, size, used)
            if cell == used:
                if start:
                    _copy_bytes(text, end, start, size)
                else:
                    text[end : end + 8].view(np.int64)[0] = low
                cells.starts[unsigned(cell)], cells.ends[unsigned(cell)] = end, end + size
                used, end = used + 1, end + size
        row = stop


@helper
def _list_objects(source: Source, row: int, objects: Array, offsets: Array, most: int) -> int:
    """Note the addresses of the items of some rows from this one on. Returns the next row."""
    baskets = _word_at(source.baskets + _LIST_ITEMS) + _WORD_BYTES * source.first
    # Another thread may have shortened the list before this began.
    last = min(len(offsets) - 1, _word_at(source.baskets + _SIZE) - source.first) - 1
    before, items = offsets[row], 0
    while row <= last and items < _ENOUGH_OBJECTS:
        far = _word_at(baskets + _WORD_BYTES * min(row + _AHEAD, last))
        near = _first_item(source, _word_at(baskets + _WORD_BYTES * min(row + _AHEAD // 2, last)))
        for coming in (far + _TYPE, far + _LIST_ITEMS, near, near + 64, near + 127):
            _prefetch_at(coming)
        basket = _word_at(baskets + _WORD_BYTES * row)
        if _word_at(basket + _TYPE) not in (source.list_type, source.tuple_type):
            break
        start, end = _first_item(source, basket), items + _word_at(basket + _SIZE)
        if before + end > most:
            break
        while items < end:
            store(objects, items, _some_objects(start, min(_LANES, end - items)))
            start, items = start + _LANES * _WORD_BYTES, items + _LANES
        row, items = row + 1, end
        offsets[unsigned(row)] = before + end
    return row


@helper
def _first_item(source: Source, basket: int) -> int:
    """Where a list or a tuple keeps the addresses of its items."""
    if _word_at(basket + _TYPE) == source.list_type:
        return int(_word_at(basket + _LIST_ITEMS))
    return basket + _TUPLE_ITEMS


@helper
def _recall(memos: Array, low: int, high: int, size: int, new: int) -> int:
    """The cell of an item with the same bytes, if one is remembered, and otherwise `new`."""
    slot = (low + high * _ODD) * _ODD >> 48
    while True:
        memo = memos[unsigned(slot & (len(memos) - 1))]
        if memo.low == low and memo.high == high and memo.size == size + 1:
            return int(memo.cell)
        if not memo.size or 2 * new >= len(memos):  # In a crowded table, the newest takes the slot.
            memo.low, memo.high, memo.size, memo.cell = low, high, size + 1, new
            return new
        slot += 1
