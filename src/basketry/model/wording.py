"""Plain words for a result's columns and settings, which reports and workbooks share."""

import re
from typing import Any

import polars as pl

from basketry.feedback import first_few
from basketry.kernels.rules.measures import MEASURES
from basketry.model.columns import declared
from basketry.model.items import ItemTable
from basketry.model.itemset_measures import ITEMSET_MEASURES
from basketry.model.result import Result

_SETTINGS = {
    "min_support": "Minimum support",
    "min_count": "Minimum baskets",
    "min_confidence": "Minimum confidence",
    "min_lift": "Minimum lift",
    "min_size": "Fewest items",
    "max_size": "Most items",
    "max_antecedent": "Most items on the left",
    "max_consequent": "Most items on the right",
    "antecedent": "On the left",
    "consequent": "On the right",
    "min_customers": "Minimum customers",
    "by": "Ranked by",
    "productive": "Productive rules only",
    "mirrored_once": "Mirrored pairs once",
    "alpha": "False alarms",
    "method": "Allowing for the search by",
    "holdout": "Tested on other baskets",
    "min_amount": "Minimum amount",
    "min_all_confidence": "Minimum share of each item’s baskets",
    "top": "Only the best",
    "across": "Only across",
    "against": "Each group against",
    "min_count_by_size": "Minimum baskets by size",
}


_OF_RULES = "Of n baskets, b hold both sides, a the left and c the right."
_OF_ITEMSETS = "Of n baskets, b hold all k items, and c each of them."

# The heading and meaning of the columns whose sense depends on what a result is about.
_USUAL = {
    "items": ("Items", "Items that are found together."),
    "sequence": ("Pattern", "Steps in order. The items between two arrows come at one time."),
    "antecedent": ("If a basket has", "The left side: the items that a rule starts from."),
    "consequent": ("it tends to have", "The right side: the items that go with them."),
    "n": ("Out of", "How many baskets are counted."),
}
_ITEMSETS = {
    "lift": ("Lift", "How many times as often the items meet as if they were unrelated."),
    "all_confidence": ("All confidence", "Their share of the commonest item’s baskets."),
}
_IN_ORDER = {
    "antecedent": ("First", "The left side: the items that come first."),
    "consequent": ("and later", "The right side: the items that come after all of those."),
    "count": ("Sequences", "How many sequences have these items in this order."),
    "confidence": ("Confidence", "Their share of the sequences with the left side."),
}
_NEXT_VISIT = {
    "antecedent": ("After a visit with", "The left side: what a customer bought."),
    "consequent": ("the next tends to have", "The right side: what they bought the next time."),
    "count": ("Visits", "How many visits with the left side are followed by the right side."),
    "confidence": ("Confidence", "Their share of the visits with the left side."),
    "expected_count": ("Expected", "The visits that the same customers’ habits would give."),
}
_EVENTS = {"consequent": ("what tends to follow", "The right side: the events that come later.")}
_NEGATIVE_RULES = {
    "consequent": ("it seldom has", "The right side: an item that is seldom with it."),
    "expected_count": ("Expected", "The baskets that chance and basket sizes would give."),
}
_SUBSTITUTES = {
    "antecedent": ("Customers buy", "The left side: an item."),
    "consequent": ("or else", "The right side: an item that is bought in its place."),
    "expected_count": ("Expected", "The baskets that the same customers’ habits would give."),
    "customers": ("Customers", "How many customers buy both items, in any baskets."),
}


def unit_of(result: Result[Any]) -> str:
    """What a reader would call the things that are counted."""
    if "excess_visits" in result.values:
        return "visit"
    table = result.lists.table
    return "moment" if table.has_sides else "row" if table.columns else result.unit


def column(result: Result[Any], name: str) -> tuple[str, str]:
    """A column's heading and its entry in a glossary. A further measure's is its formula."""
    own = _USUAL | _own_words(result)
    title, meaning = own.get(name, (declared(name).title, declared(name).meaning))
    if name in result.SAVED_MEASURES and name not in own:
        meaning = f"{ITEMSET_MEASURES[name].__doc__}. {_OF_ITEMSETS}"
    elif name in MEASURES and not meaning:
        meaning = f"{MEASURES[name].__doc__}. {_OF_RULES}"
    title, unit = title or name.replace("_", " ").capitalize(), unit_of(result)
    return reworded(title, unit), reworded(meaning, unit)


def _own_words(result: Result[Any]) -> dict[str, tuple[str, str]]:
    if "shortfall" in result.values:
        return _SUBSTITUTES if "customers" in result.values else _NEGATIVE_RULES
    if "excess_visits" in result.values:
        return _NEXT_VISIT
    if result.lists.table.has_sides:
        return _EVENTS
    return _IN_ORDER if result.in_sequences else _ITEMSETS if "items" in result.sides else {}


def with_headings(result: Result[Any], remark: str) -> str:
    """A remark that names columns, for a table that has their headings."""
    sides = {"antecedent": "left side", "consequent": "right side"}
    names = [*sides, "count", *(name for name in result.values if "_" in name)]
    return re.sub(
        rf"\b({'|'.join(names)})\b",
        lambda name: sides.get(name[0]) or f"“{column(result, name[0])[0]}”",
        remark.replace(" other_.", " “Other”."),
    )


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
        if name == "alpha":
            return f"at most about 1 in {1 / value:,.0f} findings"
        if name in ("min_support", "min_confidence", "min_all_confidence", "discount", "margin"):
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
