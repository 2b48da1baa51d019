"""Spares a small job the compiler, which takes seconds where Python takes milliseconds.

Sizes alone cannot tell that a job is small: two baskets may hold a billion rules. So a call with
small arguments gets a *trial* of so many steps. If those run out, or anything else goes wrong, its
writes are undone, and the kernel is compiled and called afresh.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from basketry.runtime.interpreter.functions import interpret
from basketry.runtime.interpreter.values import Trial, current_trial

MOST_ELEMENTS = 1 << 20
"""In all of a call's arrays. Most of that is for workspaces, which are large for any input."""
STEPS_PER_CALL = 8_000  # A few hundredths of a second.
STEPS_PER_KERNEL = 32_000
"""Over the life of a process, so that many small calls come to be compiled too."""
_STEPS_TO_START = 100

between_trials = threading.RLock()
"""Hold it to read what a running kernel writes, so as to see nothing that will be undone."""


class Trials:
    """Stands in for the method that Numba calls when a kernel has no code for its arguments."""

    most_elements = MOST_ELEMENTS
    """For all kernels. It falls once a trial has failed, as the job's next ones mostly would."""

    def __init__(self, dispatcher: Any, must_compile: Callable[[Any, Any], bool]) -> None:
        self._dispatcher, self._compile = dispatcher, dispatcher._compile_for_args
        self._must_compile, self._steps = must_compile, STEPS_PER_KERNEL

    def __call__(self, *args: Any) -> Any:
        """Returns the function that Numba is to call with these arguments."""
        # Threads that share a job must not run its machine code while one of them is on trial.
        with between_trials:
            small = self._steps > 0 and _elements(args) <= Trials.most_elements
            if small and rounds_alike(args) and not self._must_compile(self._dispatcher, args):
                trial = Trial(STEPS_PER_CALL)
                before = current_trial.set(trial)
                try:
                    result = interpret(self._dispatcher.py_func, *args)
                except Exception:
                    trial.undo()
                    Trials.most_elements = STEPS_PER_CALL
                else:
                    self._steps -= _STEPS_TO_START + STEPS_PER_CALL - trial.steps
                    return lambda *_: result
                finally:
                    current_trial.reset(before)
            self._steps = 0
        return self._compile(*args)


def rounds_alike(value: Any) -> bool:
    """Python computes in double precision, so single-precision numbers would come out otherwise."""
    if isinstance(value, tuple):
        return all(map(rounds_alike, value))
    if isinstance(value, np.ndarray):
        return all(rounds_alike(value[name]) for name in value.dtype.names or ()) and (
            value.dtype != np.float32
        )
    return not isinstance(value, np.float32)


def _elements(value: Any) -> int:
    if isinstance(value, tuple):
        return sum(map(_elements, value))
    return value.size if isinstance(value, np.ndarray) else 0
