"""What a number of baskets is worth."""

import numpy as np
import polars as pl

from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array

_FAR_DEARER = 4


def median_amounts(data: Transactions) -> Array:
    """By item: what is spent on it in its middle basket. One vast order would wreck a mean."""
    lists = data.lists
    assert lists.amounts is not None
    weights = np.repeat(data.counted, lists.sizes())
    lines = pl.DataFrame({"item": lists.codes, "units": lists.amounts.units, "weight": weights})
    lines = lines.group_by("item", "units").sum().sort("item", "units")
    # With all baskets in one row, in this order, an item's middle is halfway through its own.
    reached, starts = (
        lines["weight"].cum_sum().to_numpy(),
        data.item_counts.cumsum() - data.item_counts,
    )
    middles = starts + np.array([data.item_counts - 1, data.item_counts]) // 2
    units = np.append(lines["units"], 0)[np.searchsorted(reached, middles, "right")]
    medians: Array = units.mean(axis=0) / 10**lists.amounts.decimals
    return medians


def is_far_dearer(price: Array, other: Array) -> Array:
    """As a product is than its accessory. Losses and free items tell nothing."""
    dearer: Array = (other > 0) & (price > _FAR_DEARER * other)
    return dearer
