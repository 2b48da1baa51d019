"""Which items may not share an itemset: an item and its category, or two of one column."""

import numpy as np
import polars as pl

from basketry.kernels.search.exclusions import NO_EXCLUSIONS, UNRELATED
from basketry.runtime.arrays import Array


def groups_by_item(table: pl.DataFrame, ancestors: pl.DataFrame, of_columns: bool) -> Array:
    """As in `kernels.search.exclusions`, from the `rows` and `ancestry` of an item table."""
    code, key, subject = pl.col("code"), pl.col("key"), pl.col("subject")
    # The plain values of a column never meet in a row, and so need no group.
    is_range = pl.col("low").is_not_null() | (not of_columns)
    overlapping = is_range | key.is_in(ancestors["ancestor"].implode())
    items = (
        table.with_row_index("code")
        .with_columns(key.cast(pl.String))
        .with_columns(
            group=pl.when(subject.is_not_null() & overlapping.any().over(subject))
            .then(code.min().over(subject))
            .otherwise(code),
            item=key if of_columns else pl.coalesce(subject, key),
        )
    )
    above = (
        items.select("code", "item")
        .join(ancestors, "item")
        .join(items.select("group", ancestor=key), "ancestor")
        .select("code", "group", step=code.cum_count().over(code))
    )
    codes, groups, steps = (column.to_numpy() for column in above)
    own = items["group"].to_numpy()
    rows = np.repeat(own[:, None], steps.max(initial=0) + 1, axis=1).astype(np.int32)
    rows[codes, steps] = groups
    related = np.bincount(own, minlength=len(own))[own] > 1
    related[codes] = related[groups] = True
    rows[~related] = UNRELATED
    return rows if related.any() else NO_EXCLUSIONS
