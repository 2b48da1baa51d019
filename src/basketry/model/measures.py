"""Measures of an itemset or a rule, each a function of its counts.

They use NumPy's division, which rounds correctly. Polars multiplies by the reciprocal of a
constant, so a support there could show as just under the threshold that it passed.
"""

from collections.abc import Callable
from typing import NamedTuple

from basketry.kernels import ratios
from basketry.kernels.arrays import Array


class Counts(NamedTuple):
    """The baskets with both sides, with the left, with the right, and in all. As floats."""

    both: Array
    left: Array
    right: Array
    n: Array


MEASURES: dict[str, Callable[[Counts], Array]] = {
    "support": lambda c: c.both / c.n,
    "confidence": lambda c: ratios.confidence(c.both, c.left),
    "lift": lambda c: ratios.lift(*c),
    "leverage": lambda c: (c.both * c.n - c.left * c.right) / (c.n * c.n),
    "conviction": lambda c: c.left * (c.n - c.right) / (c.n * (c.left - c.both)),
}
