"""Thins out rules that differ only in where their intervals begin and end."""

import numpy as np
import polars as pl

from basketry.model.patterns import Rules
from basketry.runtime.arrays import Array
from basketry.stats.customers import deviance


def apart(rules: Rules, merits: Array) -> Rules:
    """Drop each rule that differs from a better kept one only by intervals that overlap."""
    families, items = _families(rules)
    bounds = rules.lists.table.rows()
    lows, highs = (
        np.append(bounds[name].fill_null(end), end)
        for name, end in (("low", -np.inf), ("high", np.inf))
    )
    kept, rows = np.zeros(len(rules), bool), np.lexsort([-merits, families])
    while len(rows):  # Each round keeps the first of each family, and drops what overlaps that.
        is_first = np.diff(families[rows], prepend=-1) > 0
        firsts = rows[is_first]
        own, first = items[rows], items[firsts[np.cumsum(is_first) - 1]]
        overlaps = ((lows[own] <= highs[first]) & (lows[first] <= highs[own])).all(axis=1)
        kept[firsts], rows = True, rows[~(overlaps | is_first)]
    return rules.take(np.flatnonzero(kept))


def sureness(rules: Rules) -> Array:
    """A merit. The excess would favour too wide an interval, which dilutes what is expected."""
    hits, rows = rules.counts["count"], rules.counts["antecedent_count"]
    expected = np.asarray(rules.values["expected_count"])
    both: Array = deviance(hits, expected) + deviance(rows - hits, rows - expected)
    return both


def _families(rules: Rules) -> tuple[Array, Array]:
    """A number that rules share if only their intervals differ, and their items, lined up alike."""
    lists, table = rules.itemsets(), rules.lists.table
    code, is_range = pl.col("code"), pl.col("low").is_not_null()
    first_range = code.min().over("subject", is_range)
    kinds = (
        table.rows()
        .with_row_index("code")
        .select(pl.when(is_range).then(first_range).otherwise(code))
    )
    kind = np.append(kinds.to_series(), len(table))  # One more item pads the shorter rules.
    sizes = lists.sizes()
    items = np.full((len(lists), sizes.max(initial=1)), len(table), np.int32)
    items[np.arange(items.shape[1]) < sizes[:, None]] = lists.codes
    items = np.take_along_axis(items, np.argsort(kind[items], axis=1), axis=1)
    rows = pl.DataFrame(kind[items], orient="row")
    firsts = rows.with_row_index("row").select(pl.col("row").min().over(rows.columns))
    return firsts.to_series().to_numpy().astype(np.int64), items
