"""Which baskets stand against which."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.errors import DataError, OptionError
from basketry.feedback import first_few, notice, plural
from basketry.model.amounts import Amounts
from basketry.model.lists import ItemLists
from basketry.model.transactions import UNWEIGHTED, Transactions
from basketry.options.reading import Reading
from basketry.runtime.arrays import Array
from basketry.stats.customers import Customers

FEWEST_BASKETS, FEWEST_CUSTOMERS = 100, 10
"""A group with fewer is not tested."""


@dataclass(frozen=True)
class Sides:
    """A *comparison* sets one group, its own side, against the rest or against the one before."""

    data: Transactions
    """Its groups are those of `names`, and then any that are too small, as one."""
    names: pl.Series
    tested: Array
    """By comparison: its own group."""
    in_order: bool
    remarks: tuple[str, ...]

    def split(self, by_group: Array) -> Array:
        """From counts with the groups on their last axis, to those of each side and comparison."""
        own = by_group.take(self.tested, -1)
        other = (
            by_group.take(self.tested - 1, -1)
            if self.in_order
            else by_group.sum(-1, keepdims=True) - own
        )
        return np.stack([own, other])

    @cached_property
    def baskets(self) -> Array:
        """By group."""
        return np.bincount(self.data.groups, self.data.counted).astype(np.int64)

    @cached_property
    def customers(self) -> Customers:
        return Customers(self.data, self.data.groups)


def sides_of(data: Any, after: Any, reading: Reading) -> Sides:
    if after is None:
        baskets = baskets_in(data, reading).independent()
        in_order = baskets.period is not None
    else:
        reading.refuse("two sources, which are the groups", "group", "period")
        baskets, in_order = _pooled(baskets_in(data, reading), baskets_in(after, reading)), True
    if not len(baskets):
        raise DataError("There are no baskets to compare.")
    if (groups := baskets.attribute("group")) is None:
        raise OptionError("Give two sources to compare, or one with group= or period=.")
    if groups.null_count():
        notice(f"Left out {plural(groups.null_count(), 'basket')} with no group.")
        baskets = baskets.subset(groups.is_not_null().to_numpy())
    names = groups.drop_nulls().unique().sort().cast(pl.String)
    if after is not None:
        names = pl.Series(["before", "after"]).gather(groups.unique().sort())
    if len(names) < 2:
        raise DataError(
            f"There is nothing to compare: the baskets have {plural(len(names), 'group')}."
        )
    return _without_small(baskets, names, in_order)


def _without_small(data: Transactions, names: pl.Series, in_order: bool) -> Sides:
    baskets = np.bincount(data.groups, data.counted)
    customers = baskets
    if data.customers is not None:
        customers = np.bincount(np.unique(data.customers * len(names) + data.groups) % len(names))
    large = (baskets >= FEWEST_BASKETS) & (customers >= FEWEST_CUSTOMERS)
    rest = (baskets.sum() - baskets >= FEWEST_BASKETS) & (
        customers.sum() - customers >= FEWEST_CUSTOMERS
    )
    tested = large & (np.append(False, large[:-1]) if in_order else rest)
    if names.to_list() == ["false", "true"]:  # The baskets that fail a condition are only the rest.
        tested[0] = False
    least = f"{FEWEST_BASKETS} baskets" + f" or {FEWEST_CUSTOMERS} customers" * (
        data.customers is not None
    )
    small = names.filter(~large)
    untested = f"Not tested, for having under {least}: {first_few(small, len(small), 30)}."
    if not tested.any():
        raise DataError(f"There are no two sides large enough to compare. {untested}")
    numbers = np.where(large, large.cumsum() - 1, large.sum())
    assert data.attributes is not None
    data = replace(data, attributes=data.attributes.with_columns(group=numbers[data.groups]))
    against = "the one before" if in_order else "all the others"
    remarks = [f"Each group stands against {against}, whose figures start with other_."]
    if len(small):
        remarks.append(untested)
    return Sides(data, names.filter(large), numbers[tested], in_order, tuple(remarks))


def _pooled(before: Transactions, after: Transactions) -> Transactions:
    """Both over one item table, as the groups 0 and 1."""
    parts = before, after
    if any(part.measurements or part.timeline for part in parts):
        raise OptionError(
            "Two tables or logs would get different intervals or windows. Put them in one source, "
            "with a column that tells them apart, and name that in group=."
        )
    ours, theirs = (part.items.cast(pl.String) for part in parts)
    if len(ours) and len(theirs) and not ours.is_in(theirs.implode()).any():
        raise DataError(
            f"The two sources have no item in common: one has items such as {before.items[0]!r}, "
            f"and the other such as {after.items[0]!r}. Write them alike in both."
        )
    rows = pl.concat([part.table.rows() for part in parts], how="vertical_relaxed")
    if before.items.dtype != after.items.dtype:
        rows = rows.cast({"key": pl.String})
    labelled = next((part.table for part in parts if part.table.labels is not None), before.table)
    table, _ = labelled.joined(rows.sort("label", nulls_last=True).unique("key", keep="first"))
    if table.ancestors is not None:
        ancestors = pl.concat([part.table.ancestry() for part in parts]).unique(maintain_order=True)
        table = replace(table, ancestors=ancestors.cast(table.keys.dtype))
    codes = table.keys.search_sorted(rows["key"]).to_numpy(writable=True)
    shifted = replace(after.lists, codes=after.lists.codes + np.uint32(len(before.table)))
    lists = ItemLists.joined([before.lists, shifted])
    amounts = [part.lists.amounts for part in parts if part.lists.amounts]
    weighted = len(before.weights) or len(after.weights)
    pooled = Transactions.from_codes(
        table.with_sources({**before.table.sources, **after.table.sources}),
        *lists.arrays,
        codes,
        np.concatenate([part.counted for part in parts]) if weighted else UNWEIGHTED,
        Amounts.joined(amounts) if len(amounts) == 2 else None,
    )
    attributes = [
        pl.DataFrame(
            {
                **({} if p.attributes is None else p.attributes.to_dict()),
                "group": np.full(len(p.lists), at),
            }
        )
        for at, p in enumerate(parts)
    ]
    return replace(pooled, attributes=pl.concat(attributes, how="diagonal_relaxed"))
