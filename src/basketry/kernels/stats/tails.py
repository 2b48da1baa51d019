"""Upper tails of distributions: the chance of a count this high or higher."""

import math

from basketry.runtime.compile import helper

_NEGLIGIBLE = 1e-17


@helper
def _log_poisson(count: float, mean: float) -> float:
    """In a form in which no large terms cancel, so that it holds for huge counts too."""
    if not count:
        return -mean
    stirling = math.lgamma(count + 1) - count * math.log(count) + count
    if count > 100:
        stirling = math.log(2 * math.pi * count) / 2 + (1 - 1 / (30 * count * count)) / (12 * count)
    return count - mean - count * math.log1p((count - mean) / mean) - stirling


@helper
def _log_binomial(hits: float, trials: float, part: float, whole: float) -> float:
    """For a chance of `part` in `whole`: two Poisson counts, given their sum."""
    misses = _log_poisson(trials - hits, trials * (whole - part) / whole)
    return _log_poisson(hits, trials * part / whole) + misses - _log_poisson(trials, trials)


@helper
def hypergeometric_tail(both: float, left: float, right: float, n: float) -> float:
    return math.exp(log_hypergeometric_tail(both, left, right, n))


@helper
def log_hypergeometric_tail(both: float, left: float, right: float, n: float) -> float:
    """Sum away from the mean, where terms shrink. Below the mean, take the other tail from 1."""
    if both <= max(0.0, left + right - n):
        return 0.0
    below_mean = both * n < left * right
    if below_mean:  # Few baskets with the right side are many without it.
        both, right = left - both + 1, n - right
    log_first = _log_binomial(both, right, left, n) + _log_binomial(left - both, n - right, left, n)
    log_first -= _log_binomial(left, n, left, n)
    total = term = 1.0
    while term > _NEGLIGIBLE * total:
        term *= (left - both) * (right - both) / ((both + 1) * (n - left - right + both + 1))
        total, both = total + term, both + 1
    log_tail = min(0.0, log_first + math.log(total))
    return math.log1p(-math.exp(log_tail)) if below_mean else log_tail


@helper
def log_poisson_tail(count: float, mean: float) -> float:
    """For a count above the mean. Any other is no evidence at all, and has a chance of 1."""
    if count <= mean:
        return 0.0
    log_first = _log_poisson(count, mean)
    total = term = 1.0
    while term > _NEGLIGIBLE * total:
        count += 1
        term *= mean / count
        total += term
    return min(0.0, log_first + math.log(total))


@helper
def poisson_lower_tail(count: float, mean: float) -> float:
    """The chance of a count this low or lower. One that is not below the mean gets 1."""
    if count >= mean:
        return 1.0
    log_first = _log_poisson(count, mean)
    total = term = 1.0
    while count > 0 and term > _NEGLIGIBLE * total:
        term *= count / mean
        count -= 1
        total += term
    return min(1.0, math.exp(log_first) * total)
