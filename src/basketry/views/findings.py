"""What a report says about the rules and where they came from."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.feedback import first_few
from basketry.model.items import ItemTable
from basketry.model.patterns import MAIN_FAMILIES, Rules
from basketry.runtime.arrays import Array
from basketry.views.shortlist import SIDES, Row, Shortlist

_SETTINGS = {
    "min_support": "Minimum support",
    "min_count": "Minimum baskets",
    "min_confidence": "Minimum confidence",
    "min_lift": "Minimum lift",
    "min_size": "Fewest items in a rule",
    "max_size": "Most items in a rule",
    "max_antecedent": "Most items on the left",
    "max_consequent": "Most items on the right",
    "antecedent": "On the left",
    "consequent": "On the right",
    "min_customers": "Minimum customers",
    "by": "Ranked by",
    "productive": "Productive rules only",
    "mirrored_once": "Mirrored pairs once",
    "alpha": "Error rate",
    "method": "Correction",
    "min_count_by_size": "Minimum baskets by size",
}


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


def reworded(text: str, unit: str) -> str:
    """Our own text, with "basket" replaced by the unit: "row" or "moment"."""
    if unit != "basket":
        text = text.replace("basket sizes", "the items per basket")
    return text.replace("basket", unit).replace("Basket", unit.capitalize())


def settings(table: ItemTable, given: dict[str, Any], unit: str) -> dict[str, str]:
    """The settings and their values, in words that need no manual."""
    given = (table.windows.options() if table.windows else {}) | given

    def shown(name: str, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if name in ("min_support", "min_confidence", "alpha"):
            return f"{100 * value:g}%"
        if isinstance(value, dict):
            return ", ".join(f"{count:,} for {size} items" for size, count in value.items())
        if isinstance(value, list):
            named = dict(zip(table.keys.cast(pl.String), table.names, strict=True))
            names = (named.get(str(item), str(item)) for item in value)
            return first_few(names, len(value)) or "some items"
        return f"{value:,}" if isinstance(value, int) else str(value)

    return {
        reworded(_SETTINGS.get(name, name.replace("_", " ").capitalize()), unit): shown(name, value)
        for name, value in given.items()
    }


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
