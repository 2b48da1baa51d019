"""The compiler's shortcuts mean what Python does, and leave other users of Numba alone."""

import gc
import itertools

import numpy as np
import pytest

from basketry.runtime.compiler.target import compiled
from tests.support import python


def walk(values, start, stop, step):
    """A number that depends on each thing that has a shortcut."""
    total, part = 0, values[start:stop]
    for at in range(start, stop, step):
        total = 3 * total + at
    for at in range(start, stop):
        total += at in (-2, 1, step)
    for value in part:
        total = 3 * total + value
    if len(part):
        part[-1] = part[0] + part[-len(part)] + min(start, stop, step)
    pair = values[:start], max(stop, 0.5)
    return total, len(pair[0]), len(values[stop:]), pair[1]


@pytest.mark.parametrize("gap", [1, 2])
def test_ranges_slices_and_indices_are_those_of_python(gap):
    kernel, bounds = compiled(walk), range(-6, 7)
    for limits in itertools.product(bounds, bounds, (1, 3, -1, -2)):
        ours, theirs = np.arange(4 * gap), np.arange(4 * gap)
        assert kernel(ours[::gap], *limits) == walk(theirs[::gap], *limits)
        assert ours.tolist() == theirs.tolist()


@pytest.mark.parametrize("switch", [gc.disable, gc.enable])
def test_the_collector_is_left_as_it_was_even_by_an_error(switch):
    switch()
    with pytest.raises(Exception, match="lacking"):
        compiled(lambda number: number.lacking)(1)
    assert gc.isenabled() == (switch is gc.enable)


def test_kernels_and_other_compiled_code_take_turns():
    script = """
import numba, numpy as np
from basketry.runtime.compiler.target import compiled
def last(values): return int(max(values[-1], 0.0) ** 2)
print(compiled(last)(np.arange(4)), numba.njit(lambda: np.arange(4)[1:].sum() + max(1, 2) ** 2)())
print(compiled(last)(np.arange(4.0)), numba.njit(last)(np.arange(4)))
"""
    done = python("-c", script)
    assert done.stdout.split() == ["9", "10", "9", "9"], done.stderr
