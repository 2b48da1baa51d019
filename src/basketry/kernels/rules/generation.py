"""Rule generation (Agrawal and Srikant, 1994). Every subset of each itemset must be in the index.

Items move from a rule's left side to its right, one at a time and depth first. A move never raises
the confidence, so one that fails is not tried again further down. The exception is an item with a
marker (see `tables`): those move first, and a failure counts only once none of them is left.

Some of an itemset's items are a word of *places*, with a bit for each. A left side is kept as its
fingerprint. Truth values serve as numbers where a branch would often be mispredicted.
"""

from typing import NamedTuple

import numpy as np

from basketry.kernels.rules import tables
from basketry.kernels.rules.criteria import LEFT, RIGHT, UNRANKED, Inputs, least_confidence, meets
from basketry.kernels.rules.itemset_index import look_up, prefetch_subsets
from basketry.kernels.rules.measures import confidence, lift
from basketry.kernels.rules.productive import is_productive
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import low_bits, lowest, popcount, without_lowest
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped

RULE = np.dtype([("whole", np.uint32), ("antecedent", np.uint32), ("consequent", np.uint32)])
"""A rule, as three rows of the itemsets."""

_Node = tuple[int, int, int]  # The depth of the search, and the left and right sides so far.


class RuleColumns(NamedTuple):
    antecedent: Array  # Rows of the itemsets.
    consequent: Array
    rule_count: Array
    antecedent_count: Array
    consequent_count: Array


class _Itemset(NamedTuple):
    row: int
    fingerprint: int
    items: Array
    rule_count: float
    min_confidence: float
    fewest: int  # The fewest items that the right side may have.
    must_move: int  # The places of the items that may not stay on the left.
    marked: int  # The places of those with a marker.


@kernel
def generate_rules(
    signals: Array, inputs: Inputs, rows: tuple[int, int], found: Array, out: Array, stack: Array
) -> None:
    """Count some rows' rules in `found[0]`, and write as many of them as `out` can take."""
    for row in range(rows[0], rows[1]):
        prefetch_subsets(inputs.sets, inputs.lookup, row, rows[1])
        found[0] = _rules_of(signals, inputs, row, out, found[0], stack)


@helper
def _rules_of(signals: Array, inputs: Inputs, row: int, out: Array, at: int, stack: Array) -> int:
    """Write an itemset's rules from `at` on, and return where they end."""
    sets, index, criteria, traits, _ = inputs
    items, count = sets.items[sets.offsets[row] : sets.offsets[row + 1]], float(sets.counts[row])
    size, marked = len(items), tables.marked_places(traits, items)
    fewest, most = size - criteria.max_antecedent, min(size - 1, criteria.max_consequent)
    if not criteria.min_size <= size <= criteria.max_size or most < max(1, fewest):
        return at
    moves, must_move = _movable(criteria.sides, items)
    least = least_confidence(criteria, count, not marked)
    if least > 1 or must_move & ~moves:
        return at

    itemset = _Itemset(row, index.fingerprints[row], items, count, least, fewest, must_move, marked)
    lefts, rights, pending, picks = stack[0], stack[1], stack[2], stack[3]
    depth, left, right = 1, itemset.fingerprint, 0
    while not stopped(signals):
        passed, at = _try_moves(inputs, itemset, (depth, left, right), moves, out, at, picks)
        lefts[depth], rights[depth], pending[depth] = left, right, passed * (depth < most)
        while depth and _is_dead_end(itemset, depth, rights[depth], pending[depth]):
            depth -= 1
        if not depth:
            break
        place = lowest(pending[depth] & marked or pending[depth])
        left, right = lefts[depth] ^ index.hashes[items[place]], rights[depth] | 1 << place
        moves = pending[depth] = pending[depth] & ~(1 << place)
        depth += 1
    return at


@helper
def _try_moves(
    inputs: Inputs, itemset: _Itemset, node: _Node, moves: int, out: Array, at: int, picks: Array
) -> tuple[int, int]:
    """Write the rules with one more item on the right. Return the moves that passed, and `at`."""
    (sets, index, criteria, traits, steps), (depth, left, right) = inputs, node
    more_tests = criteria.min_lift > 0 or criteria.bar.by != UNRANKED or traits is not None
    more_tests |= criteria.productive
    items, count, whole = itemset.items, itemset.rule_count, itemset.fingerprint
    passed, marked_moves = 0, moves & itemset.marked
    steps[0] += popcount(moves)
    while moves:
        bit, item = 1 << lowest(moves), items[unsigned(lowest(moves))]
        rest, moves = left ^ index.hashes[item], without_lowest(moves)
        antecedent, base, n = _left_side(inputs, itemset, rest, right | bit)
        confident = confidence(count, base, 0.0, n) >= itemset.min_confidence
        passed |= bit * (confident | (marked_moves & ~bit != 0))
        allowed = (depth >= itemset.fewest) & (itemset.must_move & ~(right | bit) == 0)
        kept = (confident | criteria.keep_failed) & allowed
        if (at < len(out) or more_tests) and (depth == 1 or kept):
            consequent = index.singles[item] if depth == 1 else look_up(index, whole ^ rest)
            if at < len(out):  # A rule that fails is written too, and overwritten by the next.
                rule = out[unsigned(at)]
                rule.whole, rule.antecedent, rule.consequent = itemset.row, antecedent, consequent
            if more_tests and kept:
                targets = float(sets.counts[consequent])
                kept = meets(criteria, count, base, targets, n, len(items))
                if kept and criteria.productive:
                    kept = is_productive(inputs, items, right | bit, lift(count, base, targets, n))
                kept = kept and not tables.outdone(traits, inputs, items, right | bit, picks)
        at += kept
    return passed, at


@helper
def _left_side(inputs: Inputs, of: _Itemset, left: int, right: int) -> tuple[int, float, float]:
    """The antecedent's row and count, and the number of baskets that the rule is counted over."""
    sets, index, criteria, traits, _ = inputs
    row = look_up(index, left)
    marks = tables.markers_fingerprint(traits, index, of.items, right & of.marked)
    if marks:
        return row, tables.count_of(inputs, left ^ marks), tables.count_of(inputs, marks)
    return row, float(sets.counts[unsigned(row)]), criteria.n


@helper
def _is_dead_end(itemset: _Itemset, depth: int, right: int, pending: int) -> bool:
    """Whether the pending moves are too few for a longer right side, or lack one that it needs."""
    if popcount(pending) <= max(1, itemset.fewest - depth):
        return True
    return itemset.must_move & ~(right | pending) != 0


@helper
def _movable(sides: Array, items: Array) -> tuple[int, int]:
    """The places of the items that may go to the right, and of those that must."""
    if not len(sides):
        return low_bits(len(items)), 0
    may = must = 0
    for place, item in enumerate(items):
        may |= int(sides[item] & RIGHT != 0) << place
        must |= int(sides[item] & LEFT == 0) << place
    return may, must


@kernel
def fill_columns(rules: Array, counts: Array, out: RuleColumns, start: int) -> None:
    for at, rule in enumerate(rules):
        row = unsigned(start + at)
        out.antecedent[row], out.antecedent_count[row] = rule.antecedent, counts[rule.antecedent]
        out.consequent[row], out.consequent_count[row] = rule.consequent, counts[rule.consequent]
        out.rule_count[row] = counts[rule.whole]
