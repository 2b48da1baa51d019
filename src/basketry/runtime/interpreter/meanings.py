"""What each intrinsic means in plain Python."""

import ctypes
import functools
import math
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from basketry.runtime import arrays, bits, vectors
from basketry.runtime.arrays import Array
from basketry.runtime.bits import WORD
from basketry.runtime.interpreter.values import ALL_BITS, View, wrapped

_atomic = threading.Lock()


def _atomic_increment(array: View, at: int) -> Any:
    with _atomic:
        held = array[at]
        array[at] = held + 1
    return held


def _atomic_fill(array: View, at: int, value: int) -> Any:
    with _atomic:
        held = array[at]
        array[at] = held or value
    return held


def _scramble(word: int) -> Any:
    for _ in range(2):
        word = word * bits.SCRAMBLER & ALL_BITS
        word ^= word >> 32
    return wrapped(word)


def _compress(word: int, mask: int) -> Any:
    selected = (place for place in range(WORD) if mask >> place & 1)
    return wrapped(sum((word >> place & 1) << at for at, place in enumerate(selected)))


class _Vector:
    """Its lanes are signed, whatever the array that they came from."""

    def __init__(self, lanes: Array) -> None:
        self.lanes = lanes.astype(f"i{lanes.itemsize}")

    def _beside(self, other: Any) -> Array:
        if isinstance(other, _Vector):
            return other.lanes
        return np.array(other).astype(self.lanes.dtype)

    def __add__(self, other: Any) -> "_Vector":
        return _Vector(self.lanes + self._beside(other))

    def __and__(self, other: Any) -> "_Vector":
        return _Vector(self.lanes & self._beside(other))

    def __or__(self, other: Any) -> "_Vector":
        return _Vector(self.lanes | self._beside(other))

    def __lshift__(self, other: Any) -> "_Vector":
        return _Vector(self.lanes << self._beside(other))

    def __ge__(self, other: Any) -> Any:
        return _word(self.lanes >= self._beside(other))

    def __eq__(self, other: Any) -> Any:
        return _word(self.lanes == self._beside(other))


def _word(truths: Array) -> Any:
    return wrapped(int.from_bytes(np.packbits(truths, bitorder="little").tobytes(), "little"))


def _span(array: View, at: int, lanes: int) -> slice:
    if not 0 <= at <= len(array) - lanes:
        raise IndexError("A vector reaches beyond its array.")
    return slice(at, at + lanes)


def _store(array: View, at: int, vector: _Vector) -> None:
    lanes = vector.lanes.view(array.array.dtype)
    array[_span(array, at, len(lanes))] = lanes


def _widened(vector: _Vector, like: View) -> _Vector:
    return _Vector(vector.lanes.view(f"u{vector.lanes.itemsize}").astype(like.array.dtype))


def _popcounts(vector: _Vector) -> _Vector:
    counts = np.bitwise_count(vector.lanes.view(f"u{vector.lanes.itemsize}"))
    return _Vector(counts.astype(vector.lanes.dtype))


def _where(word: int, chosen: _Vector, other: _Vector) -> _Vector:
    return _Vector(np.where(word >> np.arange(len(chosen.lanes)) & 1, chosen.lanes, other.lanes))


def _add_partners(vector: _Vector, bit: int) -> _Vector:
    places = np.arange(len(vector.lanes))
    return vector + _Vector(np.where(places & bit, 0, vector.lanes[places ^ bit]))


def _transposed(vector: _Vector) -> _Vector:
    square = np.unpackbits(vector.lanes.view(np.uint8), bitorder="little").reshape(WORD, WORD)
    return _Vector(np.packbits(square.T.ravel(), bitorder="little").view(np.int64))


def _never_raising(usual: Callable[..., float], at_edges: np.ufunc) -> Callable[..., float]:
    """Where Python raises an error, compiled code gives infinity or NaN, as NumPy does."""

    def function(*numbers: float) -> float:
        try:
            return usual(*numbers)
        except (ArithmeticError, ValueError):
            with np.errstate(all="ignore"):
                return float(at_edges(*numbers))

    return function


divide = _never_raising(lambda top, bottom: float(top) / float(bottom), np.divide)


def power(base: float, exponent: int) -> Any:
    """Compiled code squares by multiplying, which may round otherwise than `pow` does."""
    return wrapped(base * base if exponent == 2 else base**exponent)


@functools.cache
def _c_lgamma() -> Callable[[float], float]:
    """Compiled code calls this one. Python has its own, which rounds otherwise."""
    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    return ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(("lgamma", library))


MEANINGS: dict[Any, Callable[..., Any]] = {
    arrays.unsigned: lambda number: number & ALL_BITS,
    arrays.prefetch: lambda array, at: None,
    arrays.atomic_load: View.__getitem__,
    arrays.atomic_increment: _atomic_increment,
    arrays.atomic_fill: _atomic_fill,
    bits.popcount: lambda word: (word & ALL_BITS).bit_count(),
    bits.lowest: lambda word: (word & -word).bit_length() - 1 if word else WORD,
    bits.without_lowest: lambda word: wrapped(word & word - 1),
    bits.low_bits: lambda count: (1 << count) - 1 if count < WORD else -1,
    bits.scramble: _scramble,
    bits.spill: lambda word, shift: (word & ALL_BITS) >> WORD - shift,
    bits.compress: _compress,
    vectors.zeros: lambda like, lanes: _Vector(np.zeros(lanes, like.array.dtype)),
    vectors.load: lambda array, at, lanes: _Vector(array.array[_span(array, at, lanes)]),
    vectors.store: _store,
    vectors.widened: _widened,
    vectors.popcounts: _popcounts,
    vectors.where: _where,
    vectors.add_partners: _add_partners,
    vectors.transposed: _transposed,
    np.uint32: lambda number: number & 0xFFFFFFFF,
    math.exp: _never_raising(math.exp, np.exp),
    math.lgamma: lambda number: _c_lgamma()(number),
    math.log: _never_raising(math.log, np.log),
    math.log1p: _never_raising(math.log1p, np.log1p),
    math.sqrt: _never_raising(math.sqrt, np.sqrt),
}
