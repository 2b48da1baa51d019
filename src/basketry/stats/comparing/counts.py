"""Counts rules on both sides of every comparison."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.stats.holders import Tallies
from basketry.mining.counting import as_arrays, lists_to_count
from basketry.mining.subsets import distinct
from basketry.model.items import ItemTable
from basketry.model.lists import ItemLists
from basketry.model.patterns import Rules
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool
from basketry.stats.comparing.contrast import Tables
from basketry.stats.comparing.sides import Sides
from basketry.stats.customers import Customers
from basketry.stats.strata import expected_counts, sizes_matter, strata_by_size

Verdict = TypeVar("Verdict")

_BATCH_CELLS = 1 << 21  # So many counts come from one pass over the baskets.
_PIECE_CELLS = 1 << 16  # And so many are tested at a time, which a processor's cache holds.


class Counts(NamedTuple):
    """By side, rule and comparison."""

    rows: Array
    """By rule: its place among all."""
    tables: Tables
    customers: Array
    squares: Array
    left_squares: Array
    """Those two are as in `Tallies`, for the whole rule and for its left side."""


class _Tallied(NamedTuple):
    """The itemsets that give one of the counts of some rules, each once."""

    tallies: Tallies
    by_size: Array
    """By itemset and group: the count that baskets' sizes alone would give."""
    places: Array
    """By rule: its itemset."""


def judge_sides(
    rules: Rules, sides: Sides, judge: Callable[[Counts], Verdict]
) -> Iterator[Verdict]:
    """What `judge` says of the counts, for some of the rules at a time."""
    # Rules with one antecedent go together, so that its baskets are read in one batch only.
    order = np.argsort(rules.sides["antecedent"], kind="stable")
    lefts, rights = (rules.take(order).select_lists(s).copy().as_column() for s in rules.sides)
    data, lists = lists_to_count(sides.data, rules.lists.table, lefts, rights)
    customers = sides.customers if data is sides.data else Customers(data, data.groups)
    sizes, groups = _Sizes(sides), len(sides.baskets)
    table = ItemTable.of_size(len(data.table) + 1)  # With an item that no basket has.

    def tallied(column: pl.Series) -> _Tallied:
        once, places = distinct(ItemLists(table, *as_arrays(column, len(data.table))))
        return _Tallied(customers.of(once.arrays), sizes.counts(once.arrays), places)

    def judged(rows: Array, batch: list[_Tallied], piece: slice) -> Verdict:
        parts = [part._replace(places=part.places[piece]) for part in batch]
        return judge(_counts(rows[piece], parts, sides, sizes))

    step, most = _BATCH_CELLS // max(groups, sizes.classes) + 1, _PIECE_CELLS // groups + 1
    for first in range(0, max(1, len(rules)), step):
        rows = order[first : first + step]
        batch = [tallied(column[first : first + step]) for column in lists.values()]
        pieces = pool().slices(len(rows), most, most) or [slice(0)]
        yield from pool().map_brief("Testing", partial(judged, rows, batch), pieces)


def _counts(rows: Array, parts: list[_Tallied], sides: Sides, sizes: "_Sizes") -> Counts:
    """The parts are for whole rules, their two sides, and in a table with gaps their known rows."""
    whole, of_left = parts[:2]
    both, left, right, *known = (
        sides.split(part.tallies.baskets[part.places].astype(float)) for part in parts
    )
    n = known[0] if known else np.broadcast_to(sides.split(sides.baskets)[:, None], both.shape)
    margins = Tables(both, left, right, n, both)
    expected = margins.both_at(sizes.odds([part.by_size[part.places] for part in parts[:3]]))
    return Counts(
        rows,
        margins._replace(expected=expected),
        sides.split(whole.tallies.customers[whole.places]),
        sides.split(whole.tallies.squares[whole.places]),
        sides.split(of_left.tallies.squares[of_left.places]),
    )


class _Sizes:
    """How common an itemset would be, if the groups differed only in baskets' sizes."""

    def __init__(self, sides: Sides) -> None:
        self._sides, self._strata = sides, None
        self.classes = 1
        if sizes_matter(sides.data):
            self._strata, baskets = strata_by_size(sides.data)
            self._shares, self.classes = baskets / self._strata.baskets[:, None], len(baskets)

    def counts(self, itemsets: Lists) -> Array:
        if self._strata is None:
            return np.ones((len(itemsets.offsets) - 1, 1))
        # With `@`, BLAS would start threads of its own, whatever `threads` is.
        by_class = expected_counts(self._strata, itemsets)
        counts: Array = np.einsum("ic,cg->ig", by_class, self._shares)
        return counts

    def odds(self, counts: list[Array]) -> Array:
        """The odds ratio that sizes alone give, which carries over to any margins.

        It takes the `counts` of whole rules, and of their two sides.
        """
        if self._strata is None:
            return np.ones(1)
        n = self._sides.split(self._sides.baskets)[:, None]
        both, left, right = map(self._sides.split, counts)
        return Tables(both, left, right, n, both).odds(both, 1e-15 * n)
