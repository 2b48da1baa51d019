"""Itemsets and rules as people type and read them: "milk, diapers => beer"."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any

from basketry.errors import OptionError
from basketry.feedback import item_list
from basketry.model.items import ItemTable
from basketry.model.patterns import Itemset

_ARROW_OR_QUOTE = re.compile(r'(?<!=)=+>|(?<!-)-+>|⇒|→|"')


def braces(items: Iterable[object]) -> str:
    return f"{{{item_list(items)}}}"


def parse_items(items: str | Iterable[Any], table: ItemTable, option: str) -> list[int]:
    """The codes of the items, in rising order."""
    return sorted(set(table.codes(_names(items, table, option), option).tolist()))


def _names(items: str | Iterable[Any], table: ItemTable, option: str) -> list[Any]:
    """In text, an item with a comma goes in double quotes."""
    if isinstance(items, str):
        text = items.strip()
        if text in table.names or text in table.keys.cast(str):
            items = [text]
        else:
            text = text[1:-1] if text.startswith("{") and text.endswith("}") else text
            items = [item for item in _cells(text, option) if item.strip()]
    elif isinstance(items, Itemset):
        items = items.items
    elif not isinstance(items, Iterable):
        items = [items]
    return [item.strip() if isinstance(item, str) else item for item in items]


def rule_names(rule: str | Sequence[Any], table: ItemTable) -> tuple[list[Any], list[Any]]:
    """The items of a rule that is text, a pair of lists, or a row of `Rules`."""
    if isinstance(rule, str):
        sides: Sequence[Any] = _sides(rule)
        sides = sides if len(sides) == 2 else rule.split("=>")  # A lone quote, as in 12" pan.
    else:
        sides = rule[:2] if isinstance(rule, Sequence) else ()
    if len(sides) != 2:
        raise OptionError(f"Write a rule as 'milk, diapers => beer', not {rule!r}.")
    return _names(sides[0], table, "rule"), table.later(_names(sides[1], table, "rule"))


def parse_rule(rule: str | Sequence[Any], table: ItemTable) -> tuple[list[int], list[int]]:
    left, right = (parse_items(side, table, "rule") for side in rule_names(rule, table))
    if not left or not right:
        raise OptionError("A rule has at least one item on each side.")
    if both := sorted(set(left) & set(right)):
        raise OptionError(f"{table.names[both[0]]!r} is on both sides of the rule.")
    return left, right


def _cells(text: str, option: str) -> list[str]:
    try:
        return next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    except csv.Error as error:
        raise OptionError(f"{option}: cannot read {text[:60]!r} as items: {error}.") from None


def _sides(rule: str) -> list[str]:
    """Split at the arrows outside quotes, which are those with an even number of quotes to come."""
    sides, start, quotes = [], 0, rule.count('"')
    for mark in _ARROW_OR_QUOTE.finditer(rule):
        if mark[0] == '"':
            quotes -= 1
        elif quotes % 2 == 0:
            sides.append(rule[start : mark.start()])
            start = mark.end()
    return [*sides, rule[start:]]
