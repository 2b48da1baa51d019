"""Tests whether an itemset is commoner than its subsets and its baskets' strata would make it.

P-values are kept as logarithms, since the smallest are beyond the range of a float.
"""

import math
from typing import NamedTuple

from basketry.kernels.rules.itemset_index import Index, look_up
from basketry.kernels.search.listing import Sets
from basketry.kernels.stats.strata import Strata, expect
from basketry.kernels.stats.tails import log_hypergeometric_tail, log_poisson_tail
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper, kernel

_PAIR_MARGIN, _MARGIN = 1.02, 1.05  # An expected count is only a model's estimate.


class Counted(NamedTuple):
    """Itemsets with all the subsets that their tests need."""

    sets: Sets
    places: Index
    n: float
    strata: Strata  # With none, they are left out of account.
    modelled: Array  # By itemset: its expected count in the strata, or zero until it is needed.
    profiles: Array  # By itemset: the item of the strata that stands for it, or zero.


class Verdicts(NamedTuple):
    """By itemset that is tested, and by the item that is its consequent."""

    log_p: Array  # Zero for a rule to test, and above that for one to pass over.
    expected: Array
    antecedent_counts: Array


class Workspace(NamedTuple):
    without: Array  # At [i, j]: the row of the itemset in hand, less its items i and j.
    scratch: Array  # For `expect`.
    pair: Array


@kernel
def judge_sets(
    known: Counted,
    rows: Array,
    min_confidence: float,
    most: float,
    work: Workspace,
    out: Verdicts,
) -> None:
    """A rule's tests end as soon as its `log_p` is above `most`, so the cheapest come first."""
    sets, index, without = known.sets, known.places, work.without
    for at, row in enumerate(rows):
        items = sets.items[sets.offsets[row] : sets.offsets[row + 1]]
        count = float(sets.counts[row])
        for i in range(len(items)):
            rest = index.fingerprints[row] ^ index.hashes[items[i]]
            without[i, i] = look_up(index, rest)
            for j in range(i if len(items) > 2 else 0):
                without[i, j] = without[j, i] = look_up(index, rest ^ index.hashes[items[j]])
        for right in range(len(items)):
            left = float(sets.counts[without[right, right]])
            if out.log_p[at, right] or count / left < min_confidence:
                continue
            log_p, expected, best_hits, best_base = -math.inf, 0.0, 0.0, 1.0
            for dropped in range(len(items)):
                hits, base = _rival(known, items, without, right, dropped)
                if left * hits / base > expected:
                    expected, best_hits, best_base = left * hits / base, hits, base
            if count <= expected:
                continue
            # By Stirling's formula, Fisher's p is at least Chernoff's bound over 4 (count + 1).
            bound = _log_table_bound(count, expected, left, best_hits, best_base)
            if bound - math.log(4 * (count + 1)) > most:
                continue
            if len(known.strata.baskets):
                log_p, expected = _within_strata(known, work, row, items, right)
            for dropped in range(len(items)):
                if log_p <= most and (dropped == right or len(items) > 2):
                    hits, base = _rival(known, items, without, right, dropped)
                    log_p = max(log_p, log_hypergeometric_tail(count, left, hits, base))
            out.log_p[at, right], out.expected[at, right] = log_p, expected
            out.antecedent_counts[at, right] = left


@kernel
def log_fisher(both: Array, left: Array, right: Array, n: Array, out: Array) -> None:
    for row in range(len(out)):
        out[row] = log_hypergeometric_tail(both[row], left[row], right[row], n[row])


@helper
def _rival(
    known: Counted, items: Array, without: Array, right: int, dropped: int
) -> tuple[float, float]:
    """The count and the antecedent's count of a rule to beat, which has one item fewer on the left.

    If the consequent is the one `dropped`, the rival has nothing on the left.
    """
    counts = known.sets.counts
    if dropped == right or len(items) == 2:
        return float(counts[known.places.singles[items[right]]]), known.n
    return float(counts[without[dropped, dropped]]), float(counts[without[dropped, right]])


@helper
def _within_strata(
    known: Counted, work: Workspace, row: int, items: Array, right: int
) -> tuple[float, float]:
    """The highest `log_p` against the rivals, and the highest count that one of them would give.

    That is what the strata give, times the ratios by which the antecedent and the rival exceed it.
    """
    without, scratch, pair = work
    count, left = float(known.sets.counts[row]), float(known.sets.counts[without[right, right]])
    plain = count / _excess(known, scratch, row) * _excess(known, scratch, without[right, right])
    if known.profiles[without[right, right]]:
        # Unlinked items meet mostly in large baskets. Linked ones meet in smaller ones too.
        pair[0], pair[1] = known.profiles[without[right, right]], items[right]
        plain = min(plain, expect(known.strata, pair, scratch, scratch[3]))
    if len(items) == 2:  # The count of two common items varies less than a Poisson one.
        hits, base = _rival(known, items, without, right, right)
        in_table = _log_table_bound(count, _PAIR_MARGIN * plain, left, hits, base)
        return min(log_poisson_tail(count, plain), in_table), plain
    log_p, expected = _log_poisson_bound(count, plain), plain
    for dropped in range(len(items)):
        if dropped != right and log_p < 0:
            gain = _excess(known, scratch, without[dropped, dropped])
            mean = plain * gain / _excess(known, scratch, without[dropped, right])
            hits, base = _rival(known, items, without, right, dropped)
            # The rival has this rule's baskets among its own, which leaves less to chance.
            own = _log_table_bound(count, _MARGIN * mean, left, hits, base)
            log_p, expected = max(log_p, own), max(expected, mean)
    return log_p, expected


@helper
def _log_table_bound(count: float, mean: float, left: float, right: float, n: float) -> float:
    """Chernoff's bound for a 2 × 2 table with these margins, whose first cell has this mean."""
    if count <= mean or mean <= left + right - n:
        return _log_poisson_bound(count, mean)
    return -(
        _divergence(count, mean)
        + _divergence(left - count, left - mean)
        + _divergence(right - count, right - mean)
        + _divergence(n - left - right + count, n - left - right + mean)
    )


@helper
def _log_poisson_bound(count: float, mean: float) -> float:
    return -_divergence(count, mean) if count > mean else 0.0


@helper
def _divergence(count: float, mean: float) -> float:
    return (count * math.log(count / mean) if count else 0.0) - count + mean


@helper
def _excess(known: Counted, scratch: Array, row: int) -> float:
    """An itemset's count over the expected one. Threads may race to note that, with one value."""
    sets = known.sets
    if not known.modelled[row]:
        items = sets.items[sets.offsets[row] : sets.offsets[row + 1]]
        known.modelled[row] = expect(known.strata, items, scratch, scratch[3])
    return sets.counts[row] / known.modelled[row]
