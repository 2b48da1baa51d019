"""Short vectors of integers for kernels, which LLVM maps to AVX-512, AVX2, SSE or NEON.

Loops over a few items are too short for the automatic vectoriser. With these, a kernel writes
`load(words, at, 8) & mask`. A number beside a vector stands for that number in every lane, and
a comparison gives a word with one bit for each lane.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from basketry.runtime.arrays import address
from basketry.runtime.bits import WORD, call


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype = dtype
        self.lanes = lanes
        self.llvm = ir.VectorType(ir.IntType(dtype.bitwidth), lanes)
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _pick(builder: ir.IRBuilder, vector: ir.Value, lanes: list[int]) -> ir.Value:
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, len(lanes))(lanes))


def _as_vector(context: Any, builder: ir.IRBuilder, value: Any, kind: Any, like: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    number = context.cast(builder, value, kind, like.dtype)
    first = builder.insert_element(like.llvm(None), number, cgutils.int32_t(0))
    return _pick(builder, first, [0] * like.lanes)


def _define_operator(symbol: Any, emit: Any, returns: Any = None) -> None:
    @type_callable(symbol)
    def typing(context: Any) -> Any:
        return lambda left, right: (returns or left) if isinstance(left, Vector) else None

    @lower_builtin(symbol, Vector, Vector)
    @lower_builtin(symbol, Vector, types.Integer)
    def lowering(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        left, right = signature.args
        return emit(builder, args[0], _as_vector(context, builder, args[1], right, left))


def _comparison(symbol: str) -> Any:
    def emit(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
        lanes = builder.icmp_signed(symbol, left, right)
        return builder.zext(builder.bitcast(lanes, ir.IntType(left.type.count)), ir.IntType(WORD))

    return emit


_define_operator(operator.add, ir.IRBuilder.add)
_define_operator(operator.and_, ir.IRBuilder.and_)
_define_operator(operator.or_, ir.IRBuilder.or_)
_define_operator(operator.lshift, ir.IRBuilder.shl)
_define_operator(operator.ge, _comparison(">="), returns=types.int64)
_define_operator(operator.eq, _comparison("=="), returns=types.int64)


@intrinsic(prefer_literal=True)
def zeros(typing: Any, like: Any, lanes: Any) -> Any:
    """A vector of zeros, of the same type as the elements of the array `like`."""
    vector = Vector(like.dtype, lanes.literal_value)
    return vector(like, lanes), lambda *_: vector.llvm(None)


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    """`array[at : at + lanes]`, where `lanes` is a constant."""
    vector = Vector(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        start = address(context, builder, signature, args, vector.lanes)
        return builder.load(builder.bitcast(start, vector.llvm.as_pointer()), align=1)

    return vector(array, types.int64, lanes), emit


@intrinsic
def store(typing: Any, array: Any, at: Any, vector: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        start = address(context, builder, signature, args, vector.lanes)
        builder.store(args[2], builder.bitcast(start, vector.llvm.as_pointer()), align=1)

    return types.void(array, types.int64, vector), emit


@intrinsic
def widened(typing: Any, vector: Any, like: Any) -> Any:
    """With lanes of the type of the array `like`. None may be negative."""
    wide = Vector(like.dtype, vector.lanes)
    return wide(vector, like), lambda _, builder, __, args: builder.zext(args[0], wide.llvm)


@intrinsic
def popcounts(typing: Any, vector: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        name = f"llvm.ctpop.v{vector.lanes}i{vector.dtype.bitwidth}"
        return call(builder, name, vector.llvm, args)

    return vector(vector), emit


@intrinsic
def where(typing: Any, bits: Any, chosen: Any, other: Any) -> Any:
    """The lanes of `chosen` whose bit is set in the word `bits`, and of `other` elsewhere."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        bits = builder.trunc(args[0], ir.IntType(chosen.lanes))
        lanes = builder.bitcast(bits, ir.VectorType(ir.IntType(1), chosen.lanes))
        return builder.select(lanes, args[1], args[2])

    return chosen(types.int64, chosen, other), emit


@intrinsic(prefer_literal=True)
def add_partners(typing: Any, vector: Any, bit: Any) -> Any:
    """Add lane `i + bit` to each lane `i` that lacks that bit, a constant power of two."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        lanes, step = range(vector.lanes), bit.literal_value
        partners = _pick(builder, args[0], [lane ^ step for lane in lanes])
        lacking = vector.llvm([0 if lane & step else -1 for lane in lanes])
        return builder.add(args[0], builder.and_(partners, lacking))

    return vector(vector, bit), emit


@intrinsic
def transposed(typing: Any, vector: Any) -> Any:
    """Of 64 words, as a square of bits: it swaps ever larger blocks across the diagonal."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        (words,), lanes = args, range(WORD)
        for step in (1, 2, 4, 8, 16, 32):
            partners = _pick(builder, words, [lane ^ step for lane in lanes])
            turns = vector.llvm([WORD - step if lane & step else step for lane in lanes])
            turned = call(builder, "llvm.fshl.v64i64", vector.llvm, [partners, partners, turns])
            swapped = [sum(1 << bit for bit in lanes if (bit ^ lane) & step) for lane in lanes]
            changes = builder.and_(builder.xor(words, turned), vector.llvm(swapped))
            words = builder.xor(words, changes)
        return words

    return vector(vector), emit
