"""Runs each call of a kernel interpreted and then compiled, and compares all that they write.

It must be imported before any kernel is. To check every call that some tests make, pass
`-p tests.runtime.both_ways` to pytest.
"""

from collections import Counter

import numpy as np

from basketry.runtime import compile as compiling
from basketry.runtime.interpreter.functions import interpret
from basketry.runtime.interpreter.trials import MOST_ELEMENTS, between_trials, rounds_alike
from basketry.runtime.interpreter.values import OutOfStepsError, Trial, current_trial

KERNELS = set()
CALLS, AGREED, FAULTS = Counter(), Counter(), Counter()
STEPS = 20_000
CHECKS = 3  # Of each kernel, in each test.
RUNNING = []
"""The kernels whose machine code runs unchecked. They may write to the arguments of another."""


def arrays(value):
    if isinstance(value, tuple):
        return [array for part in value for array in arrays(part)]
    return [value] if isinstance(value, np.ndarray) else []


def contents(args):
    return [normal(array).tobytes() for array in arrays(args)]


def normal(array):
    """A NaN may have either sign, and an unwritten truth value any bits."""
    if array.dtype == bool:
        return array.view(np.uint8) != 0
    return np.where(np.isnan(array), np.nan, array) if array.dtype.kind == "f" else array


class BothWays:
    def __init__(self, dispatcher, _):
        self.function = dispatcher.py_func
        self.compiled = compiling._cached(self.function, nogil=True)
        self.name = f"{self.function.__module__}.{self.function.__name__}"
        KERNELS.add(self.name)

    def __call__(self, *args):
        # As with real trials, none may follow once the machine code runs outside the lock.
        with between_trials:
            CALLS[self.name] += 1
            if CALLS[self.name] <= CHECKS and not RUNNING and (interpreted := self.tried(args)):
                result = self.compiled(*args)
                (AGREED if (result, contents(args)) == interpreted else FAULTS)[self.name] += 1
                return lambda *_: result
            CALLS[self.name] += CHECKS
            RUNNING.append(self)
        return self.unchecked

    def unchecked(self, *args):
        try:
            return self.compiled(*args)
        finally:
            RUNNING.remove(self)

    def tried(self, args):
        if sum(array.size for array in arrays(args)) > 4 * MOST_ELEMENTS or not rounds_alike(args):
            return None
        before, trial = contents(args), Trial(STEPS)
        token = current_trial.set(trial)
        try:
            return interpret(self.function, *args), contents(args)
        except OutOfStepsError:
            return None
        except Exception as error:
            FAULTS[f"{self.name}: {error!r}"] += 1
            return None
        finally:
            current_trial.reset(token)
            trial.undo()
            if contents(args) != before:
                FAULTS[f"{self.name}: not undone"] += 1


compiling.Trials = BothWays


def pytest_runtest_setup():
    CALLS.clear()


def pytest_terminal_summary(terminalreporter):
    terminalreporter.line(f"{AGREED.total():,} calls of {len(AGREED)} kernels agree. {FAULTS}")
    terminalreporter.line(f"Never compared: {sorted(KERNELS - AGREED.keys())}")
