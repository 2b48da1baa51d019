"""Splits itemsets into rules. Every subset of each must be in the index."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Array, unsigned
from basketry.kernels.bits import low_bits, lowest, popcount, without_lowest
from basketry.kernels.compile import helper, kernel
from basketry.kernels.crew import stopped
from basketry.kernels.criteria import LEFT, RIGHT, UNRANKED, Criteria, least_confidence, meets
from basketry.kernels.index import Index, look_up
from basketry.kernels.measures import confidence
from basketry.kernels.search.listing import Sets

SPLIT = np.dtype([("whole", np.uint32), ("antecedent", np.uint32), ("consequent", np.uint32)])
"""A rule, as three rows of the itemsets."""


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
    least = least_confidence(criteria, float(count))
    options, must_move = _movable(sets, criteria, start, size)
    if least > 1 or must_move & ~options:
        return at
    choosy = criteria.min_lift > 0 or criteria.bar.by != UNRANKED
    lefts, pending, unmoved = scratch[0], scratch[1], scratch[2]
    moved, left = 1, whole
    while not stopped(signals):
        passed = 0
        while options:
            bit, item = 1 << lowest(options), sets.items[unsigned(start + lowest(options))]
            rest, options = left ^ index.hashes[item], without_lowest(options)
            antecedent = look_up(index, rest)
            base = float(sets.counts[unsigned(antecedent)])
            confident = confidence(float(count), base, 0.0, criteria.n) >= least
            passed |= bit * confident
            kept = (confident | criteria.keep_failed) & (moved >= fewest) & (must_move | bit == bit)
            if at >= len(out) and not choosy:
                at += kept
            elif moved == 1 or kept:
                consequent = index.singles[item] if moved == 1 else look_up(index, whole ^ rest)
                if at < len(out):  # Written even if it fails, which spares a hard guess.
                    split = out[unsigned(at)]
                    split.whole, split.antecedent, split.consequent = row, antecedent, consequent
                if choosy:
                    kept &= meets(
                        criteria, float(count), base, float(sets.counts[consequent]), size
                    )
                at += kept

        lefts[moved], pending[moved], unmoved[moved] = left, passed * (moved < most), must_move
        while moved and (
            popcount(pending[moved]) <= max(1, fewest - moved) or unmoved[moved] & ~pending[moved]
        ):
            moved -= 1
        if not moved:
            break
        place = lowest(pending[moved])
        left, must_move = (
            lefts[moved] ^ index.hashes[sets.items[start + place]],
            unmoved[moved] & ~(1 << place),
        )
        options = pending[moved] = without_lowest(pending[moved])
        moved += 1
    return at


@helper
def _movable(sets: Sets, criteria: Criteria, start: int, size: int) -> tuple[int, int]:
    """The places of the items that may go to the right, and of those that must."""
    if not len(criteria.sides):
        return low_bits(size), 0
    may = must = 0
    for place in range(size):
        sides = criteria.sides[sets.items[start + place]]
        may |= int(sides & RIGHT != 0) << place
        must |= int(sides & LEFT == 0) << place
    return may, must


@kernel
def fill_columns(splits: Array, counts: Array, out: RuleColumns, start: int) -> None:
    for at, split in enumerate(splits):
        row = unsigned(start + at)
        out.antecedent[row], out.antecedent_count[row] = split.antecedent, counts[split.antecedent]
        out.consequent[row], out.consequent_count[row] = split.consequent, counts[split.consequent]
        out.rule_count[row] = counts[split.whole]
