"""Splits itemsets into rules.

An itemset's *fingerprint* is the exclusive-or of its items' hashes, so that of a subset takes one
step. Every subset of a frequent itemset is in the index, and `index_sets` makes sure that no two
sets there share a fingerprint. A match is therefore exact, with no items compared.
"""

from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.bits import WORD, low_bits, lowest, popcount, scramble, without_lowest
from basketry.kernels.compile import helper, kernel
from basketry.kernels.crew import stopped
from basketry.kernels.listing import Sets
from basketry.kernels.measures import confidence, lift
from basketry.kernels.arrays import Array, atomic_fill, unsigned


SPLIT = np.dtype([("whole", np.uint32), ("antecedent", np.uint32), ("consequent", np.uint32)])
"""A rule, as three rows of the itemsets."""


class Index(NamedTuple):
    hashes: Array  # By item.
    singles: Array  # By item: the row of the itemset that holds it alone.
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


class RuleColumns(NamedTuple):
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
        if sets.offsets[row + 1] == sets.offsets[row] + 1:
            index.singles[sets.items[sets.offsets[row]]] = row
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
def _find(index: Index, fingerprint: int) -> Any:
    mask = len(index.slots) - 1
    slot = fingerprint & mask
    while index.fingerprints[unsigned(index.slots[unsigned(slot)] - 1)] != fingerprint:
        slot = (slot + 1) & mask
    return np.uint32(index.slots[unsigned(slot)] - 1)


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
            antecedent = _find(index, rest)
            confident = (
                confidence(float(count), float(sets.counts[antecedent]), 0.0, criteria.n)
                >= criteria.min_confidence
            )
            passed |= int(confident) << lowest(options)
            options = without_lowest(options)
            if moved < fewest or (at >= len(out) and not criteria.min_lift):
                at += confident & (moved >= fewest)
            elif moved == 1 or confident:
                consequent = index.singles[item] if moved == 1 else _find(index, whole ^ rest)
                if at < len(out):  # Written even if it fails, which spares a hard guess.
                    split = out[unsigned(at)]
                    split.whole, split.antecedent, split.consequent = row, antecedent, consequent
                at += confident & _lifts(sets.counts, criteria, row, antecedent, consequent)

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
