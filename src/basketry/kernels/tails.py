"""Upper tails of distributions: the chance of a count this high or higher."""

import math

from basketry.kernels.compile import helper

_NEGLIGIBLE = 1e-17


@helper
def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@helper
def hypergeometric_tail(both: float, left: float, right: float, n: float) -> float:
    """Sum away from the mean, where terms shrink. Below the mean, take the other tail from 1."""
    if both <= max(0.0, left + right - n):
        return 1.0
    below_mean = both * n < left * right
    if below_mean:  # Few baskets with the right side are many without it.
        both, right = left - both + 1, n - right
    log_first = (
        _log_choose(right, both) + _log_choose(n - right, left - both) - _log_choose(n, left)
    )
    total = term = 1.0
    while term > _NEGLIGIBLE * total:
        term *= (left - both) * (right - both) / ((both + 1) * (n - left - right + both + 1))
        total, both = total + term, both + 1
    tail = min(1.0, math.exp(log_first) * total)
    return 1 - tail if below_mean else tail


@helper
def poisson_tail(count: float, mean: float) -> float:
    """For a count above the mean. Any other is no evidence at all, and gets 1."""
    if count <= mean:
        return 1.0
    log_first = count * math.log(mean) - mean - math.lgamma(count + 1)
    total = term = 1.0
    while term > _NEGLIGIBLE * total:
        count += 1
        term *= mean / count
        total += term
    return min(1.0, math.exp(log_first) * total)
