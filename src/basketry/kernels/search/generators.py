"""Generators: the itemsets that are in fewer baskets than any of their subsets.

Every subset of a generator is one too. So the search drops an extension when the counts at hand
show that it, or the item before it, is implied by the others. What is left are *candidates*, most
of which are generators.
"""

from basketry.kernels.rules.itemset_index import MISSING, Index, look_up, prefetch_subsets
from basketry.kernels.search.listing import Sets
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import kernel


@kernel
def mark_generators(sets: Sets, index: Index, rows: tuple[int, int], out: Array) -> None:
    """A generator less any one item is a candidate, and has a higher count."""
    for row in range(rows[0], rows[1]):
        prefetch_subsets(sets, index, row, rows[1])
        items, minimal = sets.items[sets.offsets[row] : sets.offsets[row + 1]], True
        for item in items[: len(items) * (len(items) > 2)]:  # The search settles the short ones.
            subset = look_up(index, index.fingerprints[row] ^ index.hashes[item])
            minimal &= subset != MISSING and sets.counts[unsigned(subset)] > sets.counts[row]
        out[row] = minimal
