"""Finds an itemset's row by its *fingerprint*: the exclusive-or of its items' hashes.

So removing an item takes one step. No two sets in an index share a fingerprint, so the row found
for a set that is in the index is exact, with no items compared.
"""

from typing import NamedTuple

from basketry.kernels.search.listing import Sets
from basketry.runtime.arrays import Array, atomic_fill, prefetch, unsigned
from basketry.runtime.bits import scramble
from basketry.runtime.compile import helper, kernel

MISSING = -1
_AHEAD = 32
_SETS_AHEAD = 4


class Index(NamedTuple):
    hashes: Array  # By item.
    singles: Array  # By item: the row of the itemset that holds it alone.
    fingerprints: Array  # By itemset.
    slots: Array  # An itemset's row plus one, or zero. The length is a power of two.


@kernel
def hash_items(hashes: Array, seed: int) -> None:
    for item in range(len(hashes)):
        hashes[item] = scramble(scramble(seed) + item)


@kernel
def fingerprint_sets(
    offsets: Array, items: Array, hashes: Array, rows: tuple[int, int], out: Array
) -> None:
    for row in range(rows[0], rows[1]):
        fingerprint = 0
        for at in range(offsets[row], offsets[row + 1]):
            fingerprint ^= hashes[items[unsigned(at)]]
        out[row] = fingerprint


@kernel
def index_sets(sets: Sets, index: Index, start: int, stop: int) -> bool:
    """Add some rows, whose fingerprints are filled in. Return False if two of those are equal."""
    for row in range(start, stop):
        if sets.offsets[row + 1] == sets.offsets[row] + 1:
            index.singles[sets.items[sets.offsets[row]]] = row
    mask = len(index.slots) - 1
    for row in range(start, stop):
        prefetch_slot(index, index.fingerprints[min(row + _AHEAD, stop - 1)])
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
def prefetch_slot(index: Index, fingerprint: int) -> None:
    """Start to fetch a slot that will soon be needed."""
    prefetch(index.slots, fingerprint & (len(index.slots) - 1))


@helper
def prefetch_subsets(sets: Sets, index: Index, row: int, stop: int) -> None:
    """Start to fetch the slots of a coming row's subsets that lack one item."""
    coming = min(row + _SETS_AHEAD, stop - 1)
    for at in range(sets.offsets[coming], sets.offsets[coming + 1]):
        prefetch_slot(index, index.fingerprints[coming] ^ index.hashes[sets.items[unsigned(at)]])


@helper
def look_up(index: Index, fingerprint: int) -> int:
    mask = len(index.slots) - 1
    slot = fingerprint & mask
    while True:
        row: int = index.slots[unsigned(slot)] - 1
        if row == MISSING or index.fingerprints[unsigned(row)] == fingerprint:
            return row
        slot = (slot + 1) & mask
