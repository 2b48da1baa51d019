"""Which items a result must have, and which side of a rule each may take."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import OptionError
from basketry.kernels.rules.criteria import LEFT, RIGHT
from basketry.kernels.search.listing import Sets
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array

_RARE = 0.1  # Anchors in a smaller share of the baskets always save more than they cost.


def sides_of(table: ItemTable, thresholds: Thresholds) -> Array:
    """By item, the sides of a rule that it may take. Empty if there are no constraints."""
    return table.sides(thresholds.antecedent, thresholds.consequent)


def most_on_the_right(table: ItemTable, sides: Array) -> int:
    """The longest possible consequent: it has at most one value or range of each subject."""
    subjects = table.rows()["subject"].filter(pl.Series(sides & RIGHT > 0))
    return max(1, subjects.null_count() + subjects.drop_nulls().n_unique())


def holding_all(lists: ItemLists, thresholds: Thresholds) -> Array:
    """Whether each list has all the items of `containing`."""
    if not thresholds.containing:
        return np.ones(len(lists), bool)
    return lists.holding(np.unique(lists.table.codes(thresholds.containing, "containing")))


class Scope(NamedTuple):
    """The part of the search that can give a rule."""

    allowed: Array | None = None
    """By item: whether it may take any side."""
    anchors: Array | None = None
    """By item: each rule has at least one of these."""


EVERY_ITEM = Scope()


def scope_of(data: Transactions, thresholds: Thresholds) -> Scope:
    sides = sides_of(data.table, thresholds)
    if not len(sides):
        return EVERY_ITEM
    anchors = min(
        (sides & side > 0 for side in (LEFT, RIGHT)), key=lambda a: data.item_counts[a].sum()
    )
    narrows = (thresholds.antecedent or thresholds.consequent) and sides[~anchors].any()
    return Scope(sides > 0, anchors if narrows or are_rare(anchors, data) else None)


def are_rare(anchors: Array, data: Transactions) -> bool:
    return bool(data.item_counts[anchors].sum() <= _RARE * len(data))


@dataclass(frozen=True)
class Containing:
    """The itemsets that contain some items are those of the baskets with them, plus those items."""

    codes: Array
    baskets: Transactions
    """Those that hold the items, now without them."""

    @classmethod
    def of(cls, data: Transactions, thresholds: Thresholds) -> "Containing":
        codes = np.unique(data.table.codes(thresholds.containing or (), "containing")).astype(CODE)
        holding = data.subset(data.lists.holding(codes))
        renumbered = np.arange(len(data.table), dtype=CODE)
        for code in codes if len(data.table.exclusions) else ():
            clashing = data.table.clashing(code)
            if len(others := np.setdiff1d(codes[clashing[codes]], code)):
                names = data.table.names.gather([code, others[0]])
                raise OptionError(f"containing: no itemset has both {names[0]!r} and {names[1]!r}.")
            renumbered[clashing] = len(data.table)
        renumbered[codes] = len(data.table)
        offsets, items = holding.lists.offsets.copy(), holding.lists.codes.copy()
        baskets = Transactions.from_codes(
            data.table, offsets, items, renumbered, holding.weights, holding.lists.amounts
        )
        return cls(codes, baskets)

    def rest_of(self, thresholds: Thresholds, n: int) -> Thresholds | None:
        """The thresholds for the other items, or None if the size limits allow none."""
        most = thresholds.largest_size() - len(self.codes)
        least = max(1, (thresholds.min_size or 1) - len(self.codes))
        if most < least:
            return None
        return Thresholds(
            min_count=thresholds.minimum_count(n),
            min_size=least,
            max_size=most,
            kind=thresholds.kind,
        )

    def stands_alone(self, thresholds: Thresholds, n: int) -> bool:
        """Whether the items by themselves are one of the itemsets."""
        count, min_count = len(self.baskets), thresholds.minimum_count(n)
        beaten_at = {None: count + 1, "closed": count, "maximal": min_count}[thresholds.kind]
        sized = (thresholds.min_size or 1) <= len(self.codes) <= thresholds.largest_size()
        return sized and count >= min_count and self.baskets.item_counts.max(initial=0) < beaten_at

    def added_to(self, rest: Sets, alone: bool) -> Sets:
        offsets, items = np.append(np.zeros(int(alone), np.int64), rest.offsets), rest.items
        for code in self.codes:
            lower = np.diff(offsets_of(items < code)[offsets])
            items = np.insert(items, offsets[:-1] + lower, code)
            offsets = offsets + np.arange(len(offsets))
        counts = np.append(np.full(int(alone), len(self.baskets)), rest.counts)
        return Sets(offsets, items, counts)
