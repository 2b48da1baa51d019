"""How strongly an itemset's items hold together. For a pair, each equals its rules' measure.

Of n baskets, b hold the itemset, and c₁ to cₖ each of its items. The manual's table is made from
the docstrings.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from basketry.runtime.arrays import Array


class Counts:
    """The counts of some itemsets, and of their items end to end."""

    def __init__(self, b: Array, n: int, items: Array, offsets: Array) -> None:
        self.b, self.n, self.c = b, n, items.astype(float)
        self.k, self._starts = np.diff(offsets), offsets[:-1]

    def each(self, combine: np.ufunc, values: Array) -> Array:
        """Combine values, one for each item, into one for each itemset."""
        return combine.reduceat(values, self._starts)

    def expected(self) -> Array:
        """The count if the items were unrelated."""
        return self.n * self.each(np.multiply, self.c / self.n)


def all_confidence(of: Counts) -> Any:
    """b / max(c), the lowest confidence of any rule among its items"""
    return of.b / of.each(np.maximum, of.c)


def lift(of: Counts) -> Any:
    """b / expected, where expected = n (c₁ / n) … (cₖ / n). It grows fast with k"""
    return of.b / of.expected()


def leverage(of: Counts) -> Any:
    """(b − expected) / n"""
    return (of.b - of.expected()) / of.n


def cosine(of: Counts) -> Any:
    """b / the geometric mean of c"""
    return of.b / np.exp(of.each(np.add, np.log(of.c)) / of.k)


def kulczynski(of: Counts) -> Any:
    """the mean of b / c"""
    return of.b * of.each(np.add, 1 / of.c) / of.k


ITEMSET_MEASURES: dict[str, Callable[[Counts], Array]] = {
    measure.__name__: measure for measure in (all_confidence, lift, leverage, cosine, kulczynski)
}
