"""How the items of a table are related: which may not go together, and which contain which."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from basketry.kernels.search.exclusions import LONER, NO_EXCLUSIONS
from basketry.runtime.arrays import Array

if TYPE_CHECKING:
    from basketry.model.items import ItemTable


def groups_by_item(table: "ItemTable") -> Array:
    """As in `kernels.search.exclusions`, by code."""
    code, key, subject = pl.col("code"), pl.col("key"), pl.col("subject")
    ancestors = table.ancestry()
    # The plain values of a column never meet in a row, and so need no group.
    overlapping = pl.col("low").is_not_null() | key.is_in(ancestors["ancestor"].implode())
    items = (
        table.rows()
        .with_row_index("code")
        .with_columns(key.cast(pl.String))
        .with_columns(
            group=pl.when(subject.is_not_null() & overlapping.any().over(subject))
            .then(code.min().over(subject))
            .otherwise(code),
            item=key if table.columns else pl.coalesce(subject, key),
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
    rows[~related] = LONER
    return rows if related.any() else NO_EXCLUSIONS


def containments(table: "ItemTable", codes: Array) -> pl.DataFrame:
    """Each `code` among these with each `wider` interval among them, the narrowest first."""
    intervals = table.rows().with_row_index("code")[codes].drop_nulls("low")
    intervals = intervals.select("code", "subject", "low", "high")
    return (
        intervals.join(intervals, "subject", suffix="_wider")
        .filter(
            pl.col("code_wider") != pl.col("code"),
            pl.col("low_wider") <= pl.col("low"),
            pl.col("high_wider") >= pl.col("high"),
        )
        .sort("code", "high_wider", "low_wider", descending=[False, False, True])
        .select("code", wider="code_wider")
    )
