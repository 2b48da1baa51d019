"""Adds to some itemsets all their subsets, which their rules need the counts of."""

from typing import NamedTuple

import numpy as np
import polars as pl

from basketry import memory
from basketry.errors import DataError, TooLargeError
from basketry.kernels.arrays import Array
from basketry.kernels.index import hash_items
from basketry.kernels.search.listing import Sets
from basketry.mining.search import CELL_BYTES, ROW_BYTES
from basketry.model.lists import CODE, ItemLists, offsets_of

_WORK_BYTES = 64  # For each item of each set of the size in hand.


class Closure(NamedTuple):
    sets: Sets
    """The given sets, once each; then the others, each with its supersets' highest count."""
    given: int


def with_subsets(lists: ItemLists, counts: Array, budget: int) -> Closure:
    """Go down from the largest size. Sets are told apart by 128 bits of fingerprint."""
    hashes = np.empty((2, len(lists.table)), np.int64)
    for seed, row in enumerate(hashes, 1):
        hash_items(row, seed)
    _check_room(ROW_BYTES << lists.longest, budget)
    sizes = lists.sizes()
    is_first = np.zeros(len(lists), bool)
    added: list[tuple[Array, Array]] = []
    above, above_counts, held = np.empty((0, lists.longest + 1), CODE), np.empty(0, np.int64), 0

    for size in range(lists.longest, 0, -1):
        _check_room(held + above.size * _WORK_BYTES, budget)
        rows = np.flatnonzero(sizes == size)
        own = lists.codes[lists.offsets[rows, None] + np.arange(size)]
        prints = [
            np.concatenate([_xor(h[own]), (_xor(h[above])[:, None] ^ h[above]).ravel()])
            for h in hashes
        ]
        level_counts = np.concatenate([counts[rows], np.repeat(above_counts, size + 1)])
        distinct = (
            pl.DataFrame({"one": prints[0], "two": prints[1], "count": level_counts})
            .with_row_index("at")
            .group_by("one", "two")
            .agg(pl.col("at").min(), pl.col("count").max())
            .sort("at")
        )
        at, most = distinct["at"].to_numpy(), distinct["count"].to_numpy()
        known = np.searchsorted(at, len(rows))
        for wrong in np.flatnonzero(most[:known] > level_counts[at[:known]])[:1]:
            items = lists.table.names.gather(own[at[wrong]]).to_list()
            raise DataError(
                f"The counts cannot be right: {items} is in fewer baskets than a set that holds it."
            )
        is_first[rows[at[:known]]] = True
        parents, places = np.divmod(at[known:] - len(rows), size + 1)
        new = above[parents][np.arange(size + 1) != places[:, None]].reshape(-1, size)
        added.append((new, most[known:]))
        above, above_counts = np.concatenate([own[at[:known]], new]), most
        held += len(above) * ROW_BYTES + above.size * CELL_BYTES

    all_sizes = [sizes[is_first], *(np.full(len(new), new.shape[1]) for new, _ in added)]
    items = [lists.codes[np.repeat(is_first, sizes)], *(new.ravel() for new, _ in added)]
    all_counts = np.concatenate([counts[is_first], *(most for _, most in added)])
    sets = Sets(offsets_of(np.concatenate(all_sizes)), np.concatenate(items), all_counts)
    return Closure(sets, len(all_sizes[0]))


def _xor(hashes: Array) -> Array:
    prints: Array = np.bitwise_xor.reduce(hashes, axis=1)
    return prints


def _check_room(needed: int, budget: int) -> None:
    if needed > budget:
        raise TooLargeError(
            f"The subsets of these itemsets are too many for the {memory.describe(budget)} of "
            "max_memory. Raise the threshold, or lower max_size: a set of k items has 2^k subsets."
        )
