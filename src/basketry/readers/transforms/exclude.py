"""Leaves out the items and the baskets that do not count."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from basketry.feedback import plural
from basketry.model.items import Item, ItemTable, clean
from basketry.model.transactions import Transactions
from basketry.readers.encode.batch import check_total
from basketry.runtime.arrays import Array
from basketry.runtime.context import notes


def present(table: ItemTable, items: Sequence[Item]) -> list[Item]:
    """Those of the items that the table has. A part of the data may lack some."""
    if not items:
        return []
    known = pl.concat([table.keys.cast(pl.String), table.names]).implode()
    found = clean(pl.Series(map(str, items), dtype=pl.String)).is_in(known)
    return [item for item, is_known in zip(items, found, strict=True) if is_known]


def wanted_items(table: ItemTable, excluded: Sequence[Item]) -> Array:
    """By item: whether it stays."""
    wanted = np.ones(len(table), bool)
    if excluded:
        wanted[table.family(excluded, "exclude")] = False
    notes().count("Excluded", np.count_nonzero(~wanted), "item", "from all baskets.")
    return wanted


def narrowed(data: Transactions, wanted: Array, max_basket_size: int | None = None) -> Transactions:
    """Only the wanted items, in the baskets that have a weight and are not too large."""
    data = data if wanted.all() else data.with_items(wanted)
    if max_basket_size is None and not len(data.weights):
        return data
    keep = np.ones(len(data.lists), bool)
    if len(data.weights):
        check_total(data.weights.sum(dtype=float))
        notes().count("Dropped", np.count_nonzero(data.weights == 0), "basket", "of weight 0.")
        keep &= data.weights > 0
    if max_basket_size is not None:
        giants = keep & (data.lists.sizes() > max_basket_size)
        dropped = data.weights[giants].sum() if len(data.weights) else np.count_nonzero(giants)
        limit = plural(max_basket_size, "item")
        notes().count("Dropped", dropped, "basket", f"of more than {limit}.")
        keep &= ~giants
    return data.subset(keep)
