"""Sorts baskets into strata, within which counts are expected. See `kernels.stats.strata`."""

import numpy as np
import polars as pl

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.search.listing import Sets
from basketry.kernels.stats.strata import Strata, expect_lists
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, lists_of_rows, offsets_of
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool
from basketry.stats.customers import Customers

_CLASS_RATIO = 1.15  # Sizes that differ by less than this may share a stratum.
_LINKED, _BATCH_CELLS = 3, 1 << 22
_LEAP, _LARGE = 4, 20  # A ratio of chances that is no accident, in strata of so many baskets.


def strata_of(data: Transactions) -> Strata:
    """By group and size."""
    return _stratified(data, data.groups)


def strata_by_size(data: Transactions) -> tuple[Strata, Array]:
    """Strata that mix the groups, each as a group of its own. And their baskets, by real group."""
    strata = _stratified(data, np.zeros_like(data.groups))
    baskets = np.zeros((len(strata.baskets), data.groups.max(initial=0) + 1))
    np.add.at(baskets, (strata.numbers, data.groups), data.counted)
    return strata._replace(groups=np.arange(len(baskets))), baskets


def _stratified(data: Transactions, groups: Array) -> Strata:
    weights, is_plain = data.counted.astype(float), ~data.table.derived
    sizes = data.lists.sums(is_plain[data.lists.codes])
    classes = np.ceil(np.log(sizes + 1) / np.log(_CLASS_RATIO)).astype(int) * sizes_matter(data)
    kinds = groups
    if (customers := data.attribute("customer")) is not None:
        # Baskets with no customer often come from another till or channel.
        kinds = 2 * groups + customers.is_null().to_numpy()
    keys = kinds * (classes.max(initial=0) + 1) + classes
    _, firsts, strata = np.unique(keys, return_index=True, return_inverse=True)
    baskets, seen, chances = _chances(data, strata)
    joins = np.diff(kinds[firsts], prepend=-1) == 0
    joins &= _made_by_items(baskets, seen, chances)
    if joins.any():
        firsts, strata = firsts[~joins], (np.cumsum(~joins) - 1)[strata]
        baskets, seen, chances = _chances(data, strata)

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
    absences = 1 - chances[_cells_of_whole_items(data.table, seen, len(baskets))]
    # One more item, which is in no stratum, stands for any that the baskets lack.
    seen = Lists(np.append(seen.offsets, len(seen.codes)), seen.codes)
    return Strata(baskets, groups[firsts], largest, crowding, seen, chances, absences, strata)


def with_linked_pairs(strata: Strata, data: Transactions, sets: Sets) -> tuple[Strata, Array]:
    """Each pair that is far commoner than expected becomes an item, with the chances that it has.

    This also returns, for each of the sets, that item or zero.
    """
    rows = np.flatnonzero(np.diff(sets.offsets) == 2)
    pairs = sets.items[sets.offsets[rows, None] + np.arange(2)]
    ungrouped = strata._replace(groups=np.zeros_like(strata.groups))
    linked = sets.counts[rows] >= _LINKED * expected_counts(ungrouped, lists_of_rows(pairs))[:, 0]
    rows, pairs, profiles = rows[linked], pairs[linked], np.zeros(len(sets.counts), CODE)
    profiles[rows] = len(strata.seen.offsets) - 1 + np.arange(len(rows))

    by_stratum, step = Customers(data, strata.numbers), _BATCH_CELLS // len(strata.baskets) + 1
    parts = [(np.diff(strata.seen.offsets), strata.seen.codes, strata.chances)]
    for first in range(0, len(pairs), step):
        counts = by_stratum.of(lists_of_rows(pairs[first : first + step])).baskets
        places = counts.nonzero()[1].astype(CODE)
        parts.append(
            ((counts > 0).sum(axis=1), places, counts[counts > 0] / strata.baskets[places])
        )
    sizes, places, chances = map(np.concatenate, zip(*parts, strict=True))
    absences = np.append(strata.absences, 1 - chances[len(strata.absences) :])
    seen = Lists(offsets_of(sizes), places)
    return strata._replace(seen=seen, chances=chances, absences=absences), profiles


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


def _chances(data: Transactions, strata: Array) -> tuple[Array, Lists, Array]:
    """The strata's `baskets`, `seen` and `chances`."""
    baskets, sizes = np.maximum(np.bincount(strata, data.counted), 1.0), data.lists.sizes()
    keys = data.lists.codes.astype(np.int64) * len(baskets) + np.repeat(strata, sizes)
    cells = pl.DataFrame({"key": keys, "count": np.repeat(data.counted, sizes)})
    keys, counts = (column.to_numpy() for column in cells.group_by("key").sum().sort("key"))
    items, places = np.divmod(keys, len(baskets))
    offsets = offsets_of(np.bincount(items, minlength=len(data.table)))
    return baskets, Lists(offsets, places.astype(CODE)), counts / baskets[places]


def _cells_of_whole_items(table: ItemTable, seen: Lists, strata: int) -> Array | slice:
    """A range takes no room of its own in a basket. For its cells, those of the item that does."""
    if table.columns or not table.has_intervals or table.has_sides:
        return slice(None)
    rows = table.rows().with_row_index("code")
    whole = rows["subject"].replace_strict(rows["key"], rows["code"], default=rows["code"])
    own, wholes = (
        np.repeat(c.to_numpy().astype(np.int64), np.diff(seen.offsets)) * strata
        for c in (rows["code"], whole)
    )
    cells: Array = np.searchsorted(own + seen.codes, wholes + seen.codes)
    return cells


def _made_by_items(baskets: Array, seen: Lists, chances: Array) -> Array:
    """By stratum: whether most of it has an item that is far rarer in the one before.

    If a pair is added to baskets of one size, all the larger baskets have it. Their size is then
    the pair's doing, and must not explain the pair away.
    """
    strata, items = (
        seen.codes.astype(np.int64),
        np.repeat(np.arange(len(seen.offsets) - 1), np.diff(seen.offsets)),
    )
    follows = (np.diff(strata, prepend=-2) == 1) & (np.diff(items, prepend=-1) == 0)
    leaps = (chances > 0.5) & (chances > _LEAP * follows * np.roll(chances, 1))
    is_large = baskets >= _LARGE
    made: Array = np.isin(np.arange(len(baskets)), strata[leaps]) & is_large & np.roll(is_large, 1)
    return made
