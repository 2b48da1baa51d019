"""What a report says about the rules and where they came from."""

from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.model.patterns import MAIN_FAMILIES, Rules
from basketry.runtime.arrays import Array
from basketry.views.shortlist import SIDES, Row, Shortlist


class Group(NamedTuple):
    items: list[int]
    rule: Row | None
    """The strongest among them."""


def groups(shortlist: Shortlist, most: int) -> list[Group]:
    items = pl.concat_list(SIDES)
    rising = shortlist.pool.filter(pl.col("lift") > 1)
    found = []
    for group in shortlist.groups[:most]:
        within = rising.filter(items.list.eval(pl.element().is_in(group)).list.all())
        found.append(Group(group, within.row(0, named=True) if within.height else None))
    return found


def main_families(shortlist: Shortlist) -> list[Row]:
    if "family" not in shortlist.rules.values:
        return []
    return shortlist.rules.families().head(MAIN_FAMILIES).rows(named=True)


def known_counts(rules: Rules) -> Array:
    """The counts of the items that are a whole side of some rule, and zero for the others."""
    counts = np.zeros(len(rules.lists.table), np.int64)
    whole = rules.to_polars("n").to_series().to_numpy() == rules.n
    for side, rows in rules.sides.items():
        # An antecedent may have been counted in only the rows where its consequent is known.
        alone = (rules.lists.sizes(rows) == 1) & (whole | (side == "consequent"))
        items = rules.lists.codes[rules.lists.offsets[rows[alone]]]
        counts[items] = rules.counts[f"{side}_count"][alone]
    return counts
