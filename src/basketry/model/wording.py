"""Plain words for a result's columns and settings, which reports and workbooks share."""

from typing import Any

import polars as pl

from basketry.feedback import first_few
from basketry.model.items import ItemTable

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
