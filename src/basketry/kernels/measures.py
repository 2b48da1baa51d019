"""Measures of a rule, each a function of its 2×2 table.

The arguments are the baskets with both sides, with the left, with the right, and in all. Products
of counts are exact up to 2**53, so each formula rounds once. Polars must not compute these: it
divides by a constant through its reciprocal, and a support could show as just under the threshold
that it passed.
"""

from collections.abc import Callable

from basketry.kernels.arrays import Array
from basketry.kernels.compile import helper, kernel

Formula = Callable[[float, float, float, float], float]

MEASURES: dict[str, Callable[[Array, Array, Array, int, Array], None]] = {}
"""For each measure, a kernel that takes columns of counts and fills a column of values."""


def _measure(formula: Formula) -> Formula:
    compiled = helper(formula)

    def fill(both: Array, left: Array, right: Array, n: int, out: Array) -> None:
        for row in range(len(out)):
            out[row] = compiled(float(both[row]), float(left[row]), float(right[row]), float(n))

    fill.__name__ = fill.__qualname__ = f"fill_{formula.__name__}"  # The cache goes by name.
    MEASURES[formula.__name__] = kernel(fill)
    return compiled


@_measure
def support(both: float, left: float, right: float, n: float) -> float:
    return both / n


@_measure
def confidence(both: float, left: float, right: float, n: float) -> float:
    return both / left


@_measure
def lift(both: float, left: float, right: float, n: float) -> float:
    return both * n / (left * right)


@_measure
def leverage(both: float, left: float, right: float, n: float) -> float:
    return (both * n - left * right) / (n * n)


@_measure
def conviction(both: float, left: float, right: float, n: float) -> float:
    return left * (n - right) / (n * (left - both))


@_measure
def jaccard(both: float, left: float, right: float, n: float) -> float:
    return both / (left + right - both)


@_measure
def kulczynski(both: float, left: float, right: float, n: float) -> float:
    return both * (left + right) / (2 * left * right)


@_measure
def certainty(both: float, left: float, right: float, n: float) -> float:
    return (both * n - left * right) / (left * (n - right))


@_measure
def zhangs_metric(both: float, left: float, right: float, n: float) -> float:
    return (both * n - left * right) / max(both * (n - left), left * (right - both))
