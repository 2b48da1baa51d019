"""The registry of measures. Each is a function of a rule's 2×2 table.

Of n baskets, a hold the antecedent, c the consequent, and b both. Products of counts are exact up
to 2**53, so most formulas round only once. Polars must not compute these: it divides by a constant
through its reciprocal, and a support could show as just under the threshold that it passed.

`docs/reference/measures.md` is made from the docstrings.
"""

import math
from collections.abc import Callable

from basketry.kernels.stats.tails import hypergeometric_tail
from basketry.runtime.arrays import Array, element
from basketry.runtime.compile import helper, kernel

Formula = Callable[[float, float, float, float], float]

MEASURES: dict[str, Callable[[Array, Array, Array, Array | int, Array], None]] = {}
"""For each measure, a kernel that takes columns of counts and fills a column of values."""

_Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations.


def _measure(formula: Formula) -> Formula:
    compiled = helper(formula)

    def fill(b: Array, a: Array, c: Array, n: Array | int, out: Array) -> None:
        for row in range(len(out)):
            out[row] = compiled(float(b[row]), float(a[row]), float(c[row]), float(element(n, row)))

    fill.__name__ = fill.__qualname__ = f"fill_{formula.__name__}"  # The cache goes by name.
    fill.__doc__ = formula.__doc__
    MEASURES[formula.__name__] = kernel(fill)
    return compiled


@_measure
def support(b: float, a: float, c: float, n: float) -> float:
    """b / n"""
    return b / n


@_measure
def confidence(b: float, a: float, c: float, n: float) -> float:
    """b / a"""
    return b / a


@_measure
def lift(b: float, a: float, c: float, n: float) -> float:
    """confidence / (c / n)"""
    return b * n / (a * c)


@_measure
def leverage(b: float, a: float, c: float, n: float) -> float:
    """support − (a / n)(c / n)"""
    return (b * n - a * c) / (n * n)


@_measure
def conviction(b: float, a: float, c: float, n: float) -> float:
    """(1 − c / n) / (1 − confidence)"""
    return a * (n - c) / (n * (a - b))


@_measure
def antecedent_support(b: float, a: float, c: float, n: float) -> float:
    """a / n, also called coverage"""
    return a / n


@_measure
def consequent_support(b: float, a: float, c: float, n: float) -> float:
    """c / n"""
    return c / n


@_measure
def representativity(b: float, a: float, c: float, n: float) -> float:
    """The share of baskets with no missing cell, as in mlxtend: 1"""
    return n / n


@_measure
def added_value(b: float, a: float, c: float, n: float) -> float:
    """confidence − c / n"""
    return (b * n - a * c) / (a * n)


@_measure
def certainty(b: float, a: float, c: float, n: float) -> float:
    """(confidence − c / n) / (1 − c / n)"""
    return (b * n - a * c) / (a * (n - c))


@_measure
def zhangs_metric(b: float, a: float, c: float, n: float) -> float:
    """(bn − ac) / max(b(n − a), a(c − b))"""
    return (b * n - a * c) / max(b * (n - a), a * (c - b))


@_measure
def jaccard(b: float, a: float, c: float, n: float) -> float:
    """b / (a + c − b)"""
    return b / (a + c - b)


@_measure
def cosine(b: float, a: float, c: float, n: float) -> float:
    """b / √(ac)"""
    return b / math.sqrt(a * c)


@_measure
def kulczynski(b: float, a: float, c: float, n: float) -> float:
    """(b / a + b / c) / 2"""
    return b * (a + c) / (2 * a * c)


@_measure
def all_confidence(b: float, a: float, c: float, n: float) -> float:
    """b / max(a, c), the lower confidence of the two directions"""
    return b / max(a, c)


@_measure
def imbalance(b: float, a: float, c: float, n: float) -> float:
    """abs(a − c) / (a + c − b)"""
    return abs(a - c) / (a + c - b)


@_measure
def laplace(b: float, a: float, c: float, n: float) -> float:
    """(b + 1) / (a + 2)"""
    return (b + 1) / (a + 2)


@_measure
def odds_ratio(b: float, a: float, c: float, n: float) -> float:
    """b(n − a − c + b) / ((a − b)(c − b))"""
    return b * (n - a - c + b) / ((a - b) * (c - b))


@_measure
def relative_risk(b: float, a: float, c: float, n: float) -> float:
    """confidence / ((c − b) / (n − a))"""
    return b * (n - a) / (a * (c - b))


@_measure
def yules_q(b: float, a: float, c: float, n: float) -> float:
    """(odds ratio − 1) / (odds ratio + 1)"""
    return (b * n - a * c) / (b * (n - a - c + b) + (a - b) * (c - b))


@_measure
def kappa(b: float, a: float, c: float, n: float) -> float:
    """Cohen's agreement beyond chance"""
    return 2 * (b * n - a * c) / (a * (n - c) + c * (n - a))


@_measure
def phi(b: float, a: float, c: float, n: float) -> float:
    """The correlation of the two sides"""
    return (b * n - a * c) / math.sqrt(a * c * (n - a) * (n - c))


@_measure
def chi_squared(b: float, a: float, c: float, n: float) -> float:
    """Pearson's statistic, nφ², with no continuity correction"""
    return n * (b * n - a * c) ** 2 / (a * c * (n - a) * (n - c))


@_measure
def fisher(b: float, a: float, c: float, n: float) -> float:
    """The one-sided p-value of Fisher's exact test, not corrected for the search"""
    return hypergeometric_tail(b, a, c, n)


@_measure
def gini(b: float, a: float, c: float, n: float) -> float:
    """How far knowing the antecedent lowers the consequent's Gini impurity"""
    return 2 * (b * n - a * c) ** 2 / (n * n * a * (n - a))


@_measure
def j_measure(b: float, a: float, c: float, n: float) -> float:
    """The antecedent's baskets' part of the mutual information, in nats"""
    return (_information(b, a * c / n) + _information(a - b, a * (n - c) / n)) / n


@_measure
def mutual_information(b: float, a: float, c: float, n: float) -> float:
    """Of the two sides, in nats, not normalised"""
    return j_measure(b, a, c, n) + j_measure(c - b, n - a, c, n)


@_measure
def confidence_low(b: float, a: float, c: float, n: float) -> float:
    """The lower end of Wilson's 95% interval for the confidence"""
    return max(0.0, _wilson(b, a, -_Z)) if b else b / a


@_measure
def confidence_high(b: float, a: float, c: float, n: float) -> float:
    """Its upper end"""
    return min(1.0, _wilson(b, a, _Z)) if b < a else b / a


@_measure
def lift_low(b: float, a: float, c: float, n: float) -> float:
    """The lower end of a 95% interval for the lift, by the delta method on its logarithm"""
    return lift(b, a, c, n) / _lift_spread(b, a, c, n)


@_measure
def lift_high(b: float, a: float, c: float, n: float) -> float:
    """Its upper end, which is infinite if b is 0"""
    return lift(b, a, c, n) * _lift_spread(b, a, c, n) if b else a * c / b


@helper
def _information(observed: float, expected: float) -> float:
    return observed * math.log(observed / expected) if observed else 0.0


@helper
def _wilson(b: float, a: float, z: float) -> float:
    return (b + z * z / 2 + z * math.sqrt(b * (a - b) / a + z * z / 4)) / (a + z * z)


@helper
def _lift_spread(b: float, a: float, c: float, n: float) -> float:
    variance = 1 / b - 1 / a - 1 / c + 2 * b / (a * c) - 1 / n
    return math.exp(_Z * math.sqrt(max(0.0, variance)))
