"""Copies the text out of Python lists of lists, through CPython's stable interface.

Flattening the lists in Python first would take longer than most searches do.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from basketry.kernels.arrays import Array, address, unsigned
from basketry.kernels.bits import call
from basketry.kernels.compile import kernel_with_gil
from basketry.kernels.reading.cells import PADDING, Cells

_OBJECT = types.intp  # The address of a Python object, as `id` gives it.
_list_size: Any = types.ExternalFunction("PyList_Size", types.intp(_OBJECT))
_list_item: Any = types.ExternalFunction("PyList_GetItem", _OBJECT(_OBJECT, types.intp))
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


@kernel_with_gil
def copy_texts(baskets: int, text: Array, cells: Cells) -> bool:
    """Return False unless `baskets` is the id of a list of lists of strings that all fit."""
    cell = end = cells.row_offsets[0] = 0
    for row in range(_list_size(baskets)):
        basket = _list_item(baskets, row)
        items = _list_size(basket)
        if not 0 <= items <= len(cells.starts) - cell:
            _clear_error()
            return False
        for at in range(items):
            start, size = _utf8(_list_item(basket, at))
            if not start or end + size + PADDING > len(text):
                _clear_error()
                return False
            _copy_bytes(text, end, start, size)
            cells.starts[unsigned(cell)], cells.ends[unsigned(cell)] = end, end + size
            cell, end = cell + 1, end + size
        cells.row_offsets[row + 1] = cell
    return True
