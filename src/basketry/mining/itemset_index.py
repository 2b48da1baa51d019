"""Builds the index that finds an itemset's subsets."""

import itertools

import numpy as np

from basketry.kernels.rules.itemset_index import Index, fingerprint_sets, hash_items, index_sets
from basketry.kernels.search.listing import Sets
from basketry.model.lists import CODE
from basketry.runtime.arrays import allocate, allocate_zeros
from basketry.runtime.context import pool

INDEX_BYTES = 16
"""What the index takes for each itemset, at the least."""


def build_index(sets: Sets, items: int) -> Index:
    """The sets must be distinct."""
    size = len(sets.counts)
    slots = allocate_zeros(1 << (2 * size).bit_length(), CODE)
    index = Index(np.empty(items, np.int64), np.empty(items, CODE), allocate(size, np.int64), slots)

    def add(rows: slice) -> bool:
        fingerprint_sets(
            sets.offsets, sets.items, index.hashes, (rows.start, rows.stop), index.fingerprints
        )
        return index_sets(sets, index, rows.start, rows.stop)

    for seed in itertools.count(1):
        hash_items(index.hashes, seed)
        if all(pool().map_brief("Indexing", add, pool().slices(size, 1 << 12, 1 << 16))):
            break
        slots.fill(0)
    return index
