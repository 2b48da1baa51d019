"""Sorts baskets into strata, within which counts are expected. See `kernels.stats.strata`."""

import numpy as np
import polars as pl

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.stats.strata import Strata, expect_lists
from basketry.model.lists import CODE, offsets_of
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool

_CLASS_RATIO = 1.15  # Sizes that differ by less than this may share a stratum.


def strata_of(data: Transactions, groups: Array | None = None) -> Strata:
    """By size, and by `groups`, which numbers each basket's. The default is the loaded groups."""
    groups = data.groups if groups is None else groups
    weights, is_plain = data.counted.astype(float), ~data.table.derived
    sizes = np.diff(offsets_of(is_plain[data.lists.codes])[data.lists.offsets])
    classes = np.ceil(np.log(sizes + 1) / np.log(_CLASS_RATIO)).astype(int) * sizes_matter(data)
    keys = groups * (classes.max(initial=0) + 1) + classes
    if (customers := data.attribute("customer")) is not None:
        # Baskets with no customer often come from another till or channel.
        keys = 2 * keys + customers.is_null().to_numpy()
    _, firsts, strata = np.unique(keys, return_index=True, return_inverse=True)
    baskets = np.maximum(np.bincount(strata, weights), 1)

    seen, counts = _items_by_stratum(data, strata, len(baskets))
    chances = counts / baskets[seen.codes]
    largest, crowding = np.full(len(baskets), data.lists.longest), np.zeros(len(baskets))
    if sizes_matter(data):
        largest[:] = 0
        np.maximum.at(largest, strata, sizes)
        # Independent items would give sizes a variance of Σ p(1 − p). What the real variance lacks
        # of that must be the sum of the items' covariances.
        spreads = chances * (1 - chances) * np.repeat(is_plain, np.diff(seen.offsets))
        free = np.maximum(np.bincount(seen.codes, spreads, len(baskets)), 1e-9)
        means = np.bincount(strata, weights * sizes) / baskets
        variances = np.bincount(strata, weights * (sizes - means[strata]) ** 2) / baskets
        crowding = (free - variances) / free**2
        if not is_plain.all():  # One item may bring several categories.
            np.maximum.at(largest, strata, data.lists.sizes())
    return Strata(baskets, groups[firsts], largest, crowding, seen, chances)


def sizes_matter(data: Transactions) -> bool:
    """Not if all are equal, nor for tables and events, where size follows from the rule."""
    sizes = data.lists.sizes()
    return bool((sizes != sizes[:1]).any()) and not (data.table.columns or data.table.has_sides)


def expected_counts(strata: Strata, itemsets: Lists) -> Array:
    """By itemset and group. No itemset may be empty."""
    expected = np.zeros((len(itemsets.offsets) - 1, strata.groups.max(initial=0) + 1))

    def fill(rows: slice) -> None:
        expect_lists(strata, itemsets, rows.start, scratch_for(strata), expected[rows])

    pool().map_brief("Testing", fill, pool().slices(len(expected), 1 << 8, 1 << 13))
    return expected


def scratch_for(strata: Strata) -> Array:
    """What `expect` works in, and a fourth row for sums by group that nobody reads."""
    return np.zeros((4, max(len(strata.baskets), strata.groups.max(initial=0) + 1)))


def _items_by_stratum(data: Transactions, strata: Array, size: int) -> tuple[Lists, Array]:
    """Each item's strata, and its count in each."""
    sizes = data.lists.sizes()
    keys = data.lists.codes.astype(np.int64) * size + np.repeat(strata, sizes)
    cells = pl.DataFrame({"key": keys, "count": np.repeat(data.counted, sizes)})
    keys, counts = (c.to_numpy() for c in cells.group_by("key").sum().sort("key"))
    offsets = offsets_of(np.bincount(keys // max(1, size), minlength=len(data.table)))
    return Lists(offsets, (keys % max(1, size)).astype(CODE)), counts
