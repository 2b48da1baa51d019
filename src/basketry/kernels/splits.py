"""Splits itemsets into rules.

An itemset's *fingerprint* is the exclusive-or of its items' hashes, so that of a subset takes one
step. Every subset of a frequent itemset is in the index, and `index_sets` makes sure that no two
sets there share a fingerprint. A match is therefore exact, with no items compared.
"""

from typing import NamedTuple

from basketry.kernels import ratios
from basketry.kernels.bits import WORD, low_bits, lowest, popcount, scramble, without_lowest
from basketry.kernels.compile import helper, kernel
from basketry.kernels.crew import stopped
from basketry.kernels.listing import Sets
from basketry.kernels.arrays import Array, atomic_fill, unsigned

_confidence, _lift = helper(ratios.confidence), helper(ratios.lift)


class Index(NamedTuple):
    hashes: Array  # By item.
    fingerprints: Array  # By itemset.
    slots: Array  # An itemset's row plus one, or zero. The length is a power of two.


class Criteria(NamedTuple):
    n: float
    min_confidence: float
    min_lift: float
    min_size: int
    max_size: int
    max_antecedent: int
    max_consequent: int


class Splits(NamedTuple):
    antecedent: Array  # Rows of the itemsets.
    consequent: Array
    rule_count: Array
    antecedent_count: Array
    consequent_count: Array


@kernel
def hash_items(hashes: Array, seed: int) -> None:
    for item in range(len(hashes)):
        hashes[item] = scramble(scramble(seed) + item)


@kernel
def index_sets(sets: Sets, index: Index, start: int, stop: int) -> bool:
    """Add some rows to the index. Return False if two fingerprints clash."""
    for row in range(start, stop):
        fingerprint = 0
        for at in range(sets.offsets[row], sets.offsets[row + 1]):
            fingerprint ^= index.hashes[sets.items[unsigned(at)]]
        index.fingerprints[row] = fingerprint
    mask = len(index.slots) - 1
    for row in range(start, stop):
        slot = index.fingerprints[row] & mask
        while True:
            taken = atomic_fill(index.slots, slot, row + 1)
            if not taken:
                break
            if index.fingerprints[taken - 1] == index.fingerprints[row]:
                return False
            slot = (slot + 1) & mask
    return True


@helper
def _find(index: Index, fingerprint: int) -> int:
    mask = len(index.slots) - 1
    slot = fingerprint & mask
    while index.fingerprints[unsigned(index.slots[unsigned(slot)] - 1)] != fingerprint:
        slot = (slot + 1) & mask
    return index.slots[unsigned(slot)] - 1


@kernel
def split_sets(
    signals: Array, sets: Sets, index: Index, criteria: Criteria, rows: tuple[int, int], cursor: Array, out: Splits, scratch: Array
) -> None:
    """Write some rows' rules from `cursor[0]` on, and advance it. With an empty `out`, only count."""
    for row in range(rows[0], rows[1]):
        cursor[0] = _split(signals, sets, index, criteria, row, out, cursor[0], scratch)


@helper
def _split(
    signals: Array, sets: Sets, index: Index, criteria: Criteria, row: int, out: Splits, at: int, scratch: Array
) -> int:
    """Move items to the consequent, depth first. One that fails is not tried again further down."""
    start, count, whole = sets.offsets[row], sets.counts[row], index.fingerprints[row]
    size = sets.offsets[row + 1] - start
    fewest, most = size - criteria.max_antecedent, min(size - 1, criteria.max_consequent)
    if not criteria.min_size <= size <= criteria.max_size or most < max(1, fewest):
        return at
    hashes, antecedents, lefts, pending = scratch[0], scratch[1], scratch[2], scratch[3]
    for place in range(size):
        hashes[place] = index.hashes[sets.items[unsigned(start + place)]]

    moved, left, options = 1, whole, low_bits(size)
    while not stopped(signals):
        passed = 0
        while options:
            place = unsigned(lowest(options))
            antecedents[place] = antecedent = _find(index, left ^ hashes[place])
            confidence = _confidence(count, sets.counts[unsigned(antecedent)])
            passed |= int(confidence >= criteria.min_confidence) << lowest(options)
            options = without_lowest(options)
        lefts[moved], pending[moved] = left, passed if moved < most else 0

        if moved < fewest:
            passed = 0
        if not len(out.antecedent) and not criteria.min_lift:
            at, passed = at + popcount(passed), 0
        while passed:
            place = unsigned(lowest(passed))
            consequent = _find(index, whole ^ left ^ hashes[place])
            at = _accept(sets, criteria, count, antecedents[place], consequent, out, at)
            passed = without_lowest(passed)

        while moved and popcount(pending[moved]) <= max(1, fewest - moved):
            moved -= 1
        if not moved:
            break
        left = lefts[moved] ^ hashes[lowest(pending[moved])]
        options = pending[moved] = without_lowest(pending[moved])
        moved += 1
    return at


@helper
def _accept(sets: Sets, criteria: Criteria, count: int, antecedent: int, consequent: int, out: Splits, at: int) -> int:
    left, right = sets.counts[unsigned(antecedent)], sets.counts[unsigned(consequent)]
    if criteria.min_lift and _lift(float(count), float(left), float(right), criteria.n) < criteria.min_lift:
        return at
    if len(out.antecedent):
        row = unsigned(at)
        out.antecedent[row], out.consequent[row] = antecedent, consequent
        out.rule_count[row], out.antecedent_count[row], out.consequent_count[row] = count, left, right
    return at + 1
