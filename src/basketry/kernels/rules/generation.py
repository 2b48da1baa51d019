"""Rule generation. Every subset of each itemset must be in the index."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.rules.criteria import LEFT, RIGHT, UNRANKED, Criteria, least_confidence, meets
from basketry.kernels.rules.itemset_index import Index, look_up, prefetch_slot
from basketry.kernels.rules.measures import confidence
from basketry.kernels.rules.tables import (
    Traits,
    count_of,
    marked_places,
    markers_fingerprint,
    outdone,
)
from basketry.kernels.search.listing import Sets
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import low_bits, lowest, popcount, without_lowest
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped

RULE = np.dtype([("whole", np.uint32), ("antecedent", np.uint32), ("consequent", np.uint32)])
"""A rule, as three rows of the itemsets."""

_AHEAD = 4


class RuleColumns(NamedTuple):
    antecedent: Array  # Rows of the itemsets.
    consequent: Array
    rule_count: Array
    antecedent_count: Array
    consequent_count: Array


@kernel
def generate_rules(
    signals: Array,
    sets: Sets,
    index: Index,
    criteria: Criteria,
    traits: Traits | None,
    rows: tuple[int, int],
    found: Array,
    out: Array,
    scratch: Array,
) -> None:
    """Count some rows' rules in `found[0]`, and write as many of them as `out` can take."""
    for row in range(rows[0], rows[1]):
        coming = min(row + _AHEAD, rows[1] - 1)
        for at in range(sets.offsets[coming], sets.offsets[coming + 1]):
            prefetch_slot(
                index, index.fingerprints[coming] ^ index.hashes[sets.items[unsigned(at)]]
            )
        found[0] = _rules_of(signals, sets, index, criteria, traits, row, out, found[0], scratch)


@helper
def _rules_of(
    signals: Array,
    sets: Sets,
    index: Index,
    criteria: Criteria,
    traits: Traits | None,
    row: int,
    out: Array,
    at: int,
    scratch: Array,
) -> int:
    """Move items to the consequent, depth first. One that fails is not tried again further down.

    But an item with a marker changes the baskets that a rule is counted over, and may so raise its
    confidence. Those move first, and a failure counts only once none of them is left.
    """
    items, count = sets.items[sets.offsets[row] : sets.offsets[row + 1]], float(sets.counts[row])
    size, whole = len(items), index.fingerprints[row]
    fewest, most = size - criteria.max_antecedent, min(size - 1, criteria.max_consequent)
    if not criteria.min_size <= size <= criteria.max_size or most < max(1, fewest):
        return at
    (options, must_move), marked = _movable(criteria, items), marked_places(traits, items)
    least = least_confidence(criteria, count, not marked)
    if least > 1 or must_move & ~options:
        return at
    choosy = criteria.min_lift > 0 or criteria.bar.by != UNRANKED or traits is not None
    lefts, pending, rights, picks = scratch[0], scratch[1], scratch[2], scratch[3]
    moved, left, right = 1, whole, 0
    while not stopped(signals):
        passed, hopes = 0, options & marked
        while options:
            bit, item = 1 << lowest(options), items[unsigned(lowest(options))]
            rest, options = left ^ index.hashes[item], without_lowest(options)
            antecedent = look_up(index, rest)
            base, n = float(sets.counts[unsigned(antecedent)]), criteria.n
            marks = markers_fingerprint(traits, index, items, (right | bit) & marked)
            if marks:
                base, n = count_of(sets, index, rest ^ marks), count_of(sets, index, marks)
            confident = confidence(count, base, 0.0, n) >= least
            passed |= bit * (confident | (hopes & ~bit != 0))
            allowed = (moved >= fewest) & (must_move & ~(right | bit) == 0)
            kept = (confident | criteria.keep_failed) & allowed
            if at >= len(out) and not choosy:
                at += kept
            elif moved == 1 or kept:
                consequent = index.singles[item] if moved == 1 else look_up(index, whole ^ rest)
                if at < len(out):  # Written even if it fails, which spares a hard guess.
                    rule = out[unsigned(at)]
                    rule.whole, rule.antecedent, rule.consequent = row, antecedent, consequent
                if choosy and kept:
                    kept = meets(criteria, count, base, float(sets.counts[consequent]), n, size)
                    kept = kept and not outdone(
                        traits, sets, index, criteria, items, right | bit, picks
                    )
                at += kept

        lefts[moved], pending[moved], rights[moved] = left, passed * (moved < most), right
        while moved and (
            popcount(pending[moved]) <= max(1, fewest - moved)
            or must_move & ~(rights[moved] | pending[moved])
        ):
            moved -= 1
        if not moved:
            break
        place = lowest(pending[moved] & marked or pending[moved])
        left, right = lefts[moved] ^ index.hashes[items[place]], rights[moved] | 1 << place
        options = pending[moved] = pending[moved] & ~(1 << place)
        moved += 1
    return at


@helper
def _movable(criteria: Criteria, items: Array) -> tuple[int, int]:
    """The places of the items that may go to the right, and of those that must."""
    if not len(criteria.sides):
        return low_bits(len(items)), 0
    may = must = 0
    for place in range(len(items)):
        sides = criteria.sides[items[place]]
        may |= int(sides & RIGHT != 0) << place
        must |= int(sides & LEFT == 0) << place
    return may, must


@kernel
def fill_columns(rules: Array, counts: Array, out: RuleColumns, start: int) -> None:
    for at, rule in enumerate(rules):
        row = unsigned(start + at)
        out.antecedent[row], out.antecedent_count[row] = rule.antecedent, counts[rule.antecedent]
        out.consequent[row], out.consequent_count[row] = rule.consequent, counts[rule.consequent]
        out.rule_count[row] = counts[rule.whole]
