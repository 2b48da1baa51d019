"""What an output may name: the items in its rows, and their categories.

The other items of the data may be anything, such as patients' names or a link with a password.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from basketry.kernels.rules.criteria import LEFT, RIGHT
from basketry.model.items import ItemTable, Unlisted, clean
from basketry.model.result import Result
from basketry.runtime.arrays import Array

ITEM_SETTINGS = "antecedent", "consequent", "containing", "starts_with", "ends_with"
_COMMON_COUNT, _COMMON_SHARE = 10, 0.01


def items_in_rows(result: Result[Any]) -> Array:
    """By item: whether some row of the result has it."""
    lists, rows = result.lists, result.lists.used_by(result.sides.values())
    used = np.zeros(len(lists.table), bool)
    used[lists.codes if rows.all() else lists.codes[np.repeat(rows, lists.sizes())]] = True
    return used


def is_common(counts: Array, n: int) -> Array:
    """By item: whether it is in so many of the baskets that a report may name it anyway."""
    return (counts >= _COMMON_COUNT) & (counts / max(1, n) >= _COMMON_SHARE)


def disclosed(result: Result[Any]) -> tuple[ItemTable, dict[str, Any]]:
    """The result's item table and settings, with the items that it may not name only counted."""
    whole = result.lists.table
    table, members = _narrowed(whole, items_in_rows(result))
    settings = _settings_about(table, dict(result.settings))
    allowed = items_by_side(whole, result.settings)
    left, right = np.subtract(allowed, items_by_side(table, settings)).tolist()
    items = whole.unlisted.items + len(whole) - len(table)
    unlisted = Unlisted(items, left, right, whole.unlisted.members + members, whole.unlisted.gaps)
    return replace(table, unlisted=unlisted), settings


def items_by_side(table: ItemTable, settings: Any) -> list[int]:
    """How many items, unlisted ones too, the settings allow on the left and on the right."""
    sides = table.sides(settings.get("antecedent"), settings.get("consequent"))
    sides = sides if len(sides) else np.full(len(table), LEFT | RIGHT)
    return [
        int(np.count_nonzero(sides & side)) + unlisted
        for side, unlisted in ((LEFT, table.unlisted.left), (RIGHT, table.unlisted.right))
    ]


def _narrowed(whole: ItemTable, keep: Array) -> tuple[ItemTable, int]:
    """A table of some items, and how many members of its categories it leaves out."""
    table = whole.only(keep)
    if table.labels is not None:  # "tea (007)" keeps its code when the other "tea" is gone.
        labels = whole.names.filter(keep).set(table.labels.is_null(), None)
        table = replace(table, labels=labels)
    subjects = table.rows()["subject"].drop_nulls()
    columns = {name: gaps for name, gaps in table.columns.items() if name in subjects}
    table = replace(table, columns=columns, unlisted=Unlisted())
    if table.ancestors is None:
        return table, 0
    named, pairs = pl.concat([table.keys.cast(pl.String), subjects]).implode(), table.ancestry()
    kept = pairs["item"].is_in(named)
    members = pairs["item"].filter(~kept & pairs["ancestor"].is_in(named)).n_unique()
    return replace(table, ancestors=table.ancestors.filter(kept)), members


def _settings_about(table: ItemTable, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings, with their lists of items narrowed to those of the table."""
    for option in settings.keys() & ITEM_SETTINGS:
        known = {*table.keys.cast(pl.String), *table.names, *table.rows()["subject"]}
        given = settings[option]
        names = table.later(given) if option == "consequent" else given
        cleaned = clean(pl.Series(map(str, names), dtype=pl.String))
        settings[option] = [i for i, name in zip(given, cleaned, strict=True) if name in known]
    return settings
