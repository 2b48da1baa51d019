"""Operations on 64-bit words. LLVM picks the instructions that the processor has.

Words are signed, because Numba turns a mix of signed and unsigned integers into floats.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WORD = 64
SCRAMBLER = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio.
_I64 = ir.IntType(WORD)


def _instruction(emit: Callable[..., ir.Value]) -> Any:
    """Make `emit(builder, word)` a function from integer to integer that kernels can call."""

    def define(typing: Any, word: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, args: emit(builder, *args)

    return intrinsic(define)


@_instruction
def popcount(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    return builder.ctpop(word)


@_instruction
def lowest(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    """The position of the lowest set bit."""
    return builder.cttz(word, cgutils.false_bit)


@_instruction
def without_lowest(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    return builder.and_(word, builder.sub(word, _I64(1)))


@_instruction
def low_bits(builder: ir.IRBuilder, count: ir.Value) -> ir.Value:
    """A word with its lowest `count` bits set: all of them from 64 on."""
    some = builder.not_(builder.shl(_I64(-1), count))
    return builder.select(builder.icmp_signed("<", count, _I64(WORD)), some, _I64(-1))


@_instruction
def scramble(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    """A one-to-one hash, in which every bit of the word moves the low bits."""
    for _ in range(2):
        word = builder.mul(word, _I64(SCRAMBLER))
        word = builder.xor(word, builder.lshr(word, _I64(32)))
    return word


@intrinsic
def spill(typing: Any, word: Any, shift: Any) -> Any:
    """The bits that `word << shift` pushes out, as the low bits of the next word."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        word, shift = args
        return builder.lshr(builder.lshr(word, _I64(1)), builder.sub(_I64(WORD - 1), shift))

    return types.int64(types.int64, types.int64), emit


@intrinsic
def compress(typing: Any, word: Any, mask: Any) -> Any:
    """The bits of `word` that `mask` selects, moved together at the low end."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        _, processor, features = context.codegen().magic_tuple()
        # These AMD processors have the instruction, but run it in slow microcode.
        if "+bmi2" in features.split(",") and processor not in ("bdver4", "znver1", "znver2"):
            return call(builder, "llvm.x86.bmi.pext.64", _I64, args)
        return _compress_by_shifts(builder, *args)

    return types.int64(types.int64, types.int64), emit


def _compress_by_shifts(builder: ir.IRBuilder, word: ir.Value, mask: ir.Value) -> ir.Value:
    """Move each bit down by the number of gaps below it, one binary digit of it at a time.

    Most of the work depends on the mask alone, and LLVM lifts that out of a loop over words.
    """
    distances = [_I64(1 << digit) for digit in range(6)]
    word = builder.and_(word, mask)
    gaps = builder.shl(builder.not_(mask), _I64(1))
    for distance in distances:
        odd = gaps  # Becomes the positions with an odd number of gaps below them.
        for span in distances:
            odd = builder.xor(odd, builder.shl(odd, span))
        movers = builder.and_(odd, mask)
        moving = builder.and_(word, movers)
        mask = builder.or_(builder.xor(mask, movers), builder.lshr(movers, distance))
        word = builder.or_(builder.xor(word, moving), builder.lshr(moving, distance))
        gaps = builder.and_(gaps, builder.not_(odd))
    return word


def call(builder: ir.IRBuilder, name: str, returns: ir.Type, args: Any) -> ir.Value:
    """Emit a call to one of LLVM's built-in functions."""
    kind = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)
