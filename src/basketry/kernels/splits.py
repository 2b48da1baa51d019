"""Splits itemsets into rules. Every subset of each must be in the index."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Array, unsigned
from basketry.kernels.bits import low_bits, lowest, popcount, without_lowest
from basketry.kernels.compile import helper, kernel
from basketry.kernels.crew import stopped
from basketry.kernels.index import Index, look_up
from basketry.kernels.measures import confidence, lift
from basketry.kernels.search.listing import Sets

SPLIT = np.dtype([("whole", np.uint32), ("antecedent", np.uint32), ("consequent", np.uint32)])
"""A rule, as three rows of the itemsets."""


class Criteria(NamedTuple):
    n: float
    min_confidence: float
    min_lift: float
    min_size: int
    max_size: int
    max_antecedent: int
    max_consequent: int
    keep_failed: bool


class RuleColumns(NamedTuple):
    antecedent: Array  # Rows of the itemsets.
    consequent: Array
    rule_count: Array
    antecedent_count: Array
    consequent_count: Array


@kernel
def split_sets(
    signals: Array,
    sets: Sets,
    index: Index,
    criteria: Criteria,
    rows: tuple[int, int],
    found: Array,
    out: Array,
    scratch: Array,
) -> None:
    """Count some rows' rules in `found[0]`, and write as many of them as `out` can take."""
    for row in range(rows[0], rows[1]):
        found[0] = _split(signals, sets, index, criteria, row, out, found[0], scratch)


@helper
def _split(
    signals: Array,
    sets: Sets,
    index: Index,
    criteria: Criteria,
    row: int,
    out: Array,
    at: int,
    scratch: Array,
) -> int:
    """Move items to the consequent, depth first. One that fails is not tried again further down."""
    start, count, whole = sets.offsets[row], sets.counts[row], index.fingerprints[row]
    size = sets.offsets[row + 1] - start
    fewest, most = size - criteria.max_antecedent, min(size - 1, criteria.max_consequent)
    if not criteria.min_size <= size <= criteria.max_size or most < max(1, fewest):
        return at
    lefts, pending = scratch[0], scratch[1]
    moved, left, options = 1, whole, low_bits(size)
    while not stopped(signals):
        passed = 0
        while options:
            item = sets.items[unsigned(start + lowest(options))]
            rest = left ^ index.hashes[item]
            antecedent = look_up(index, rest)
            share = confidence(
                float(count), float(sets.counts[unsigned(antecedent)]), 0.0, criteria.n
            )
            passed |= int(share >= criteria.min_confidence) << lowest(options)
            options = without_lowest(options)
            kept = ((share >= criteria.min_confidence) | criteria.keep_failed) & (moved >= fewest)
            if at >= len(out) and not criteria.min_lift:
                at += kept
            elif moved == 1 or kept:
                consequent = index.singles[item] if moved == 1 else look_up(index, whole ^ rest)
                if at < len(out):  # Written even if it fails, which spares a hard guess.
                    split = out[unsigned(at)]
                    split.whole, split.antecedent, split.consequent = row, antecedent, consequent
                at += kept & _lifts(sets.counts, criteria, row, antecedent, consequent)

        lefts[moved], pending[moved] = left, passed if moved < most else 0
        while moved and popcount(pending[moved]) <= max(1, fewest - moved):
            moved -= 1
        if not moved:
            break
        left = lefts[moved] ^ index.hashes[sets.items[start + lowest(pending[moved])]]
        options = pending[moved] = without_lowest(pending[moved])
        moved += 1
    return at


@helper
def _lifts(counts: Array, criteria: Criteria, whole: int, antecedent: int, consequent: int) -> bool:
    if not criteria.min_lift:
        return True
    both, left, right = float(counts[whole]), float(counts[antecedent]), float(counts[consequent])
    return bool(lift(both, left, right, criteria.n) >= criteria.min_lift)


@kernel
def fill_columns(splits: Array, counts: Array, out: RuleColumns, start: int) -> None:
    for at, split in enumerate(splits):
        row = unsigned(start + at)
        out.antecedent[row], out.antecedent_count[row] = split.antecedent, counts[split.antecedent]
        out.consequent[row], out.consequent_count[row] = split.consequent, counts[split.consequent]
        out.rule_count[row] = counts[split.whole]
