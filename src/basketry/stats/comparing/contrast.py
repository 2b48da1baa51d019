"""Tests whether a rule is as strong on one side as on the other.

Every array has the two sides on its first axis. Each test gives a deviance, which is about
chi-squared with one degree of freedom if nothing has changed.
"""

import math
from typing import NamedTuple

import numpy as np

from basketry.runtime.arrays import Array
from basketry.stats.customers import deviance

SLIGHT = 1.25
"""A ratio up to this is no change. That also absorbs what the allowance for sizes gets wrong."""

_HALVINGS = 24


class Tables(NamedTuple):
    """A rule's counts on each side."""

    both: Array
    left: Array
    right: Array
    n: Array
    expected: Array
    """What `both` would be if only the baskets' sizes linked the items."""

    def at(self, rules: Array, comparisons: Array) -> "Tables":
        return Tables(*(column[:, rules, comparisons] for column in self))

    def cells(self, both: Array) -> list[Array]:
        """The 2 × 2 table with these margins."""
        return [both, self.left - both, self.right - both, self.n - self.left - self.right + both]

    def odds(self, both: Array, least: Array | float = 1e-6) -> Array:
        """The odds ratio of the table with that count. No cell is taken for less than `least`."""
        both, only_left, only_right, neither = (np.maximum(c, least) for c in self.cells(both))
        ratios: Array = both * neither / (only_left * only_right)
        return ratios

    def both_at(self, odds: Array) -> Array:
        """The count that gives this odds ratio: a quadratic's root, in a stable form."""
        gain, product = odds - 1, 2 * odds * self.left * self.right
        middle = self.n + gain * (self.left + self.right)
        root = np.sqrt(np.maximum(middle**2 - 2 * gain * product, 0))
        counts: Array = product / np.maximum(middle + root, 1e-9)
        return counts


def p_values(deviances: Array) -> Array:
    found, some = np.ones(len(deviances)), deviances != 0  # Most are 0, and `erfc` is slow.
    found[some] = list(map(math.erfc, np.sqrt(deviances[some] / 2).tolist()))
    return found


def by_pull(tables: Tables) -> Array:
    """The deviance of one *pull* for both sides, with the sign of the first side's surplus.

    Pull is the share of the left side's baskets that have the right side only because of it. If an
    item merely sells more, it stays as it was.
    """
    both, left, _, _, expected = tables
    pull = (both - expected).sum(0) / np.maximum((left - expected).sum(0), 1e-9)
    fitted = expected + np.maximum(pull, 0) * (left - expected)
    total = (deviance(both, fitted) + deviance(left - both, left - fitted)).sum(0)
    surplus = (both - fitted) * (left - expected)[::-1]
    signed: Array = np.sign(surplus[0] - surplus[1]) * total
    return signed


def by_odds(tables: Tables, signs: Array) -> tuple[Array, Array]:
    """The deviance of odds ratios that differ only slightly, and each side's part in the variance.

    Each ratio is taken relative to the one that basket sizes give. `signs` is the way to look.
    """
    usual = tables.odds(tables.expected)
    usual[0] *= SLIGHT**signs
    # The common ratio is the one that gives the two sides their total. Halving finds its logarithm.
    log, step = np.zeros(len(signs)), 16.0
    for _ in range(_HALVINGS):
        step /= 2
        log += step * np.sign((tables.both - tables.both_at(usual * np.exp(log))).sum(0))
    fitted = np.stack(tables.cells(tables.both_at(usual * np.exp(log))))
    total = deviance(np.stack(tables.cells(tables.both)), fitted).sum(axis=(0, 1))
    variances = (1 / np.maximum(fitted, 1e-9)).sum(0)
    beyond = signs * (tables.both[0] - fitted[0, 0]) > 0
    return total * beyond, variances / variances.sum(0)


def as_on_other_side(tables: Tables) -> Array:
    """The first side's count, if the rule were as strong there as on the second."""
    usual = tables.odds(tables.expected)
    gain = tables.odds(tables.both, 0.5)[1] / usual[1]
    counts: Array = tables.both_at(usual * gain)[0]
    return counts
