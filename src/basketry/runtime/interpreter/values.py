"""Numbers, arrays and records that behave as they do in compiled code.

NumPy's own scalars would not: two of its bytes add up to a byte, and two truth values to True.
"""

from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from basketry.runtime.arrays import Array

_HALF = 1 << 63
ALL_BITS = 2 * _HALF - 1


class OutOfStepsError(Exception):
    pass


@dataclass
class Trial:
    """A run that may take so many turns of a loop, and can be taken back."""

    steps: int
    overwritten: list[tuple[Any, Any, Any]] = field(default_factory=list)

    def undo(self) -> None:
        for holder, place, old in reversed(self.overwritten):
            holder[place] = old


current_trial: ContextVar[Trial | None] = ContextVar("trial", default=None)


def step() -> None:
    if trial := current_trial.get():
        trial.steps -= 1
        if trial.steps < 0:
            raise OutOfStepsError


def wrapped(value: Any) -> Any:
    """An integer overflows as a signed word does. Anything else stays as it is."""
    if type(value) is int and not -_HALF <= value < _HALF:
        return (value + _HALF & ALL_BITS) - _HALF
    return value


def for_kernel(value: Any) -> Any:
    """An argument, a constant or an element, as interpreted code takes it."""
    if isinstance(value, np.ndarray):
        return View(value)
    if isinstance(value, np.generic):
        return Record(value) if isinstance(value, np.void) else value.item()
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(for_kernel, value))
    return value


def _write(holder: Any, place: Any, value: Any) -> None:
    old = holder[place].copy()
    if trial := current_trial.get():
        trial.overwritten.append((holder, place, old))
    try:
        holder[place] = value
    except OverflowError:  # Compiled code keeps the low bits.
        holder[place] = np.array(value).astype(old.dtype)


class View:
    def __init__(self, array: Array) -> None:
        self.array, self.shape, self.size = array, array.shape, array.size

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return map(for_kernel, self.array)

    def __getitem__(self, at: Any) -> Any:
        return for_kernel(self.array[_index(at)])

    def __setitem__(self, at: Any, value: Any) -> None:
        if isinstance(value, View | Record):
            value = value.array
        _write(self.array, _index(at), value)

    def __repr__(self) -> str:
        return repr(self.array)


def _index(at: Any) -> Any:
    """NumPy would take a truth value for a mask."""
    if type(at) is tuple:
        return tuple(map(_index, at))
    return int(at) if type(at) is bool else at


class Record:
    """One element of a structured array, with its fields as attributes."""

    array: Any

    def __init__(self, element: np.void) -> None:
        vars(self)["array"] = element

    def __getattr__(self, name: str) -> Any:
        return for_kernel(self.array[name])

    def __setattr__(self, name: str, value: Any) -> None:
        _write(self.array, name, value)

    def __repr__(self) -> str:
        return repr(self.array)
