"""The commonest operations, in a few of LLVM's instructions each.

Numba's own forms serve every stride and dimension, and take up to 150. Writing those and optimising
them away again would be much of the time of compiling. They still serve whatever these do not.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite.ir import IntType, IRBuilder, Value
from numba import types
from numba.core import cgutils, imputils
from numba.core.typing.templates import AbstractTemplate
from numba.np import arrayobj

SHORTCUTS = imputils.Registry("basketry")
_ZERO, _ONE = IntType(64)(0), IntType(64)(1)


def _extreme(beats: Callable[[Any, Any], Any]) -> Any:
    @SHORTCUTS.lower(name := f"extreme by {beats.__name__}", types.VarArg(types.Any))
    def lower(context: Any, builder: IRBuilder, signature: Any, args: Any) -> Value:
        better, best = context.get_function(beats, types.boolean(*signature.args[:2])), args[0]
        for other in args[1:]:
            best = builder.select(better(builder, (other, best)), other, best)
        return best

    class Typing(AbstractTemplate):
        key = name

        def generic(self, args: Any, keywords: Any) -> Any:
            kind = self.context.unify_types(*args)
            return kind(*[kind] * len(args)) if len(args) > 1 else None

    return types.Function(Typing)


FUNCTIONS = {min: _extreme(operator.lt), max: _extreme(operator.gt)}
"""Of two or more numbers. Numba would compile a helper for each mix of types."""


@SHORTCUTS.lower(operator.contains, types.UniTuple, types.Number)
def _contains(context: Any, builder: IRBuilder, signature: Any, args: Any) -> Value:
    found, (kinds, sought) = cgutils.false_bit, signature.args
    for value, kind in zip(cgutils.unpack_tuple(builder, args[0]), kinds, strict=True):
        equal = context.generic_compare(builder, operator.eq, (kind, sought), (value, args[1]))
        found = builder.or_(found, equal)
    return found


def _result(context: Any, builder: IRBuilder, signature: Any, *members: Value) -> Value:
    kind = context.get_value_type(signature.return_type)
    return cgutils.make_anonymous_struct(builder, members, kind)


@SHORTCUTS.lower(range, types.int64)
@SHORTCUTS.lower(range, types.int64, types.int64)
def _range(context: Any, builder: IRBuilder, signature: Any, args: Any) -> Value:
    start, stop = [_ZERO, *args][-2:]
    return _result(context, builder, signature, start, stop, _ONE)


@SHORTCUTS.lower("getiter", types.range_state64_type)
def _start_range(context: Any, builder: IRBuilder, signature: Any, args: Any) -> Value:
    """As in Numba, the loop counts down the turns that are left. The step must not be zero."""
    start, stop, step = cgutils.unpack_tuple(builder, args[0], 3)
    falling = builder.icmp_signed("<", step, _ZERO)
    span = builder.select(falling, builder.sub(start, stop), builder.sub(stop, start))
    stride = builder.select(falling, builder.neg(step), step)
    turns = builder.sdiv(builder.add(span, builder.sub(stride, _ONE)), stride)
    value, left = (cgutils.alloca_once_value(builder, first) for first in (start, turns))
    return _result(context, builder, signature, value, stop, step, left)


@SHORTCUTS.lower("iternext", types.range_iter64_type)
def _next_in_range(context: Any, builder: IRBuilder, signature: Any, args: Any) -> Value:
    value, _, step, left = cgutils.unpack_tuple(builder, args[0], 4)
    current, turns = builder.load(value), builder.load(left)
    builder.store(builder.add(current, step), value)
    builder.store(builder.sub(turns, _ONE, flags=["nsw"]), left)
    return _result(context, builder, signature, current, builder.icmp_signed(">", turns, _ZERO))


@SHORTCUTS.lower(len, types.Array)
def _length(context: Any, builder: IRBuilder, signature: Any, args: Any) -> Value:
    shape = context.data_model_manager[signature.args[0]].get(builder, args[0], "shape")
    return builder.extract_value(shape, 0)


def _on_plain_arrays(usual: Callable[..., Any], operation: Any, *others: Any) -> Any:
    """Register a shortcut for arrays of one dimension with no gaps, where no bounds are checked."""

    def register(shortcut: Callable[..., Any]) -> None:
        @SHORTCUTS.lower(operation, types.Array, *others)
        def either(context: Any, builder: IRBuilder, signature: Any, args: Any) -> Any:
            array = signature.args[0]
            plain = array.ndim == 1 and array.layout == "C" and not context.enable_boundscheck
            return (shortcut if plain else usual)(context, builder, signature, args)

    return register


def _from_end(builder: IRBuilder, at: Value, length: Value) -> Value:
    return builder.select(builder.icmp_signed("<", at, _ZERO), builder.add(at, length), at)


def _place(context: Any, builder: IRBuilder, signature: Any, args: Any) -> Value:
    array, index = signature.args[:2]
    at = context.cast(builder, args[1], index, types.int64)
    if index.signed:
        at = _from_end(builder, at, _length(context, builder, signature, args))
    return builder.gep(context.data_model_manager[array].get(builder, args[0], "data"), [at])


@_on_plain_arrays(arrayobj.getitem_arraynd_intp, operator.getitem, types.Integer)
def _get(context: Any, builder: IRBuilder, signature: Any, args: Any) -> Value:
    place = _place(context, builder, signature, args)
    return arrayobj.load_item(context, builder, signature.args[0], place)


@_on_plain_arrays(arrayobj.setitem_array, operator.setitem, types.Integer, types.Number)
def _set(context: Any, builder: IRBuilder, signature: Any, args: Any) -> None:
    array, _, kind = signature.args
    value = context.cast(builder, args[2], kind, array.dtype)
    arrayobj.store_item(context, builder, array, value, _place(context, builder, signature, args))


@_on_plain_arrays(arrayobj.getitem_arraynd_intp, operator.getitem, types.slice2_type)
def _slice(context: Any, builder: IRBuilder, signature: Any, args: Any) -> Value:
    model, part = context.data_model_manager[signature.args[0]], args[0]
    whole = _length(context, builder, signature, args)

    def within(lowest: Value, bound: Value) -> Value:
        at = _from_end(builder, bound, whole)
        at = builder.select(builder.icmp_signed(">", at, lowest), at, lowest)
        return builder.select(builder.icmp_signed("<", at, whole), at, whole)

    start = within(_ZERO, builder.extract_value(args[1], 0))
    length = builder.sub(within(start, builder.extract_value(args[1], 1)), start)
    part = model.set(builder, part, builder.gep(model.get(builder, part, "data"), [start]), "data")
    part = model.set(builder, part, length, "nitems")
    return model.set(builder, part, cgutils.pack_array(builder, [length]), "shape")
