"""Counts rules on both sides of every comparison."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from basketry.kernels.reading.derived_items import Lists
from basketry.mining.counting import as_arrays, lists_to_count
from basketry.mining.subsets import distinct
from basketry.model.items import ItemTable
from basketry.model.lists import ItemLists
from basketry.model.patterns import Rules
from basketry.runtime.arrays import Array
from basketry.stats.comparing.contrast import Tables
from basketry.stats.comparing.sides import Sides
from basketry.stats.customers import Customers
from basketry.stats.strata import expected_counts, sizes_matter, strata_by_size

_BATCH_CELLS = 1 << 21


class Counts(NamedTuple):
    """By side, rule and comparison."""

    first: int
    """The place of the first of these rules among all."""
    tables: Tables
    customers: Array
    squares: Array
    left_squares: Array
    """Those two are as in `Tallies`, for the whole rule and for its left side."""


def count_sides(rules: Rules, sides: Sides) -> Iterator[Counts]:
    """A batch of rules at a time."""
    lefts, rights = (rules.select_lists(side).copy().as_column() for side in rules.sides)
    data, lists = lists_to_count(sides.data, rules.lists.table, lefts, rights)
    customers, sizes = Customers(data, data.groups), _Sizes(sides)
    step = _BATCH_CELLS // max(len(sides.baskets), sizes.classes) + 1
    for first in range(0, max(1, len(rules)), step):
        tallies, chances = {}, {}
        for name, column in lists.items():
            once, places = _distinct(
                as_arrays(column[first : first + step], len(data.table)), len(data.table)
            )
            tallies[name] = customers.of(once), places
            chances[name] = sizes.chances(once)[:, places]
        both, left, right, *known = (
            sides.split(t.baskets[places]) for t, places in tallies.values()
        )
        n = known[0] if known else np.broadcast_to(sides.split(sides.baskets)[:, None], both.shape)
        margins = Tables(*(column.astype(float) for column in (both, left, right, n, both)))
        expected = margins.both_at(sizes.log_odds(*list(chances.values())[:3]))
        (whole, own), (of_left, places) = tallies["count"], tallies["antecedent_count"]
        yield Counts(
            first,
            margins._replace(expected=expected),
            sides.split(whole.customers[own]),
            sides.split(whole.squares[own]),
            sides.split(of_left.squares[places]),
        )


class _Sizes:
    """How likely an itemset would be on each side, if the sides differed only in baskets' sizes."""

    def __init__(self, sides: Sides) -> None:
        self._sides, self._strata = sides, None
        self.classes = 1
        if sizes_matter(sides.data):
            self._strata, baskets = strata_by_size(sides.data)
            by_side = sides.split(baskets)
            self._shares = by_side / by_side.sum(axis=1, keepdims=True)
            self.classes = len(baskets)

    def chances(self, itemsets: Lists) -> Array:
        if self._strata is None:
            return np.ones((2, len(itemsets.offsets) - 1, 1))
        by_size = expected_counts(self._strata, itemsets) / self._strata.baskets
        chances: Array = by_size @ self._shares
        return chances

    def log_odds(self, both: Array, left: Array, right: Array) -> Array:
        """The odds ratio that sizes alone give, from `chances`. It carries over to any margins."""
        if self._strata is None:
            return np.zeros_like(both)
        return Tables(both, left, right, np.ones_like(both), both).log_odds(both, 1e-15)


def _distinct(lists: Lists, items: int) -> tuple[Lists, Array]:
    """Each list once, and the place of each among those."""
    once, places = distinct(ItemLists(ItemTable.of_size(items + 1), *lists))
    return once.arrays, places
