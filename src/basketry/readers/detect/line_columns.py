"""Chooses the columns of order lines. Names alone choose; the first rows may veto, and advise."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import polars as pl

from basketry.errors import DataError
from basketry.readers.detect import heuristics
from basketry.readers.detect.asking import ask
from basketry.readers.detect.heuristics import Rows
from basketry.readers.detect.roles import Roles
from basketry.readers.detect.witnesses import Testimony, as_key
from basketry.readers.raw_table import RawTable
from basketry.runtime.context import notes

_OTHER_LAYOUTS = (
    "If each row is a basket, pass layout='baskets'; if each column is an item, layout='onehot'; "
    "if each is an attribute, layout='table'. With those, columns= chooses the items. For a log, "
    "pass layout='events'."
)


def with_line_columns(table: RawTable, rows: Rows, roles: Roles) -> Roles:
    columns = {
        at: cells
        for at in replace(roles, columns=()).free(table)
        if any(cells := _column(rows, at)) or not rows
        if at not in roles.columns
    }
    keys = list(roles.basket) or [at for at in columns if heuristics.names_basket(table.names[at])]
    items = [at for at in columns if heuristics.names_item(table.names[at])]
    if roles.layout == "long" and len(table.names) == 2 and not (keys or items):
        keys, items = [0], [1]
    if roles.basket and len(columns) == 1:
        items = list(columns)
    if len(items) == 1 and (roles.basket or len(keys) == 1):
        has_rivals = any(at not in (*keys, *items) for at in columns)
        if not (has_rivals and _counts_lines(columns[items[0]], _ids(rows, keys))):
            chosen = "" if roles.basket else f"basket={table.names[keys[0]]!r} and "
            notes().say(f"Read as order lines, with {chosen}item={table.names[items[0]]!r}.")
            return replace(roles, basket=keys, item=items[0], guessed=not roles.basket)
    raise _unclear(table, rows, roles, columns)


def quantity_column(table: RawTable, roles: Roles) -> int | None:
    """The one that its name shows, if there is no doubt."""
    names = {at: table.names[at] for at in replace(roles, columns=()).free(table)}
    plain = [at for at, name in names.items() if heuristics.folded(name) in ("quantity", "qty")]
    found = plain or [at for at, name in names.items() if heuristics.names_quantity(name)]
    if len(found) == 1:
        return found[0]
    if doubtful := [repr(name) for name in names.values() if heuristics.may_name_quantity(name)]:
        notes().say(
            f"Any returns count as purchases, unless quantity= names {' or '.join(doubtful[:3])}."
        )
    return None


def with_customer_column(table: RawTable, roles: Roles) -> Roles:
    """The one that its name shows, if there is no doubt. An id goes before a name."""
    columns = [*replace(roles, columns=()).free(table), *(roles.basket if roles.basket[1:] else ())]
    columns = [at for at in columns if at not in table.list_columns]
    ids = [at for at in columns if heuristics.names_customer_id(table.names[at])]
    found = ids or [at for at in columns if heuristics.names_buyer(table.names[at])]
    if len(found) != 1:
        return roles
    return replace(roles, customer=found[0], guessed_customer=True)


def _unclear(table: RawTable, rows: Rows, roles: Roles, columns: dict[int, list[str]]) -> DataError:
    cause = f"It is not clear how to read {table.source}. {table.listing()}"
    empty = [at for at in roles.free(table) if at not in columns and at not in roles.columns]
    if empty and table.named:
        cause += f" Column {table.names[empty[0]]!r} is empty."
    if table.is_text and table.named and re.search(r"\d", str(table.names)):
        cause += " If that row is no header, pass header=False."
    if not table.named:
        cause = (
            f"It is not clear how to read {table.source}. No header was found: if it has one, pass "
            "header=True. With header=False, the columns are column_1, column_2 and so on."
        )
    if not (advice := _likely_options(table, rows, roles, columns)):
        return DataError(f"{cause} For order lines, pass basket= and item=. {_OTHER_LAYOUTS}")
    advice = advice if table.named else {"header": False, **advice}
    likely = "Each row may hold a basket" if "item_separator" in advice else "It may be order lines"
    return ask(f"{cause} {likely}.", advice, _OTHER_LAYOUTS)


def _likely_options(
    table: RawTable, rows: Rows, roles: Roles, columns: dict[int, list[str]]
) -> dict[str, Any]:
    """Options under which the first rows make baskets of several different items."""
    names = table.names
    if not table.named and 2 * sum(not row[-1] or len(row) < len(names) for row in rows) > len(
        rows
    ):
        return {}  # Order lines are all of one length.
    for keys in [list(roles.basket)] if roles.basket else _likely_keys(table, rows, columns):
        others = {at: cells for at, cells in columns.items() if at not in keys}
        if items := _likely_items(table, others, _ids(rows, keys)):
            basket = [
                names[keys[0]],
                *(as_key(str(names[at]), columns.get(at, [])) for at in keys[1:]),
            ]
            advice = {"basket": basket if keys[1:] else basket[0], "item": names[items[0]]}
            labels = [at for at in items[1:] if _labels(others[at], others[items[0]])]
            labels.sort(key=lambda at: (heuristics.names_item(names[at]), len("".join(others[at]))))
            advice |= {"label": names[labels[-1]]} if labels else {}
            return {n: value for n, value in advice.items() if n != "basket" or not roles.basket}
    for at in sorted(columns, key=lambda at: not heuristics.names_item(names[at])):
        is_text = not all(map(heuristics.is_amount, columns[at]))
        if is_text and (mark := heuristics.joining_mark(columns[at])):
            return {"item": names[at], "item_separator": mark}
    return {}


def _likely_keys(table: RawTable, rows: Rows, columns: dict[int, list[str]]) -> list[list[int]]:
    """Columns that may be ids, the likeliest first, each with any witnesses that vary under it."""
    ranked = []
    witnesses = {
        at: cells for at, cells in columns.items() if heuristics.names_witness(table.names[at])
    }
    for at, cells in columns.items():
        name, distinct = table.names[at], len(set(cells))
        in_runs = heuristics.runs_with_repeats(cells) and distinct > len(cells) / 200
        is_named = heuristics.names_basket(name), heuristics.names_customer(name)
        if (in_runs or any(is_named) or not table.named) and not heuristics.names_item(name):
            ranked.append(((not is_named[0], not in_runs, not is_named[1], -distinct), at))
    keys = []
    for _, at in sorted(ranked)[:5]:
        testimony = Testimony()
        others = {str(table.names[w]): w for w in witnesses if w != at}
        testimony.add(
            pl.Series(columns[at]), {n: pl.Series(witnesses[w]) for n, w in others.items()}
        )
        keys.append([at, *(others[name] for name in testimony.varying())])
    return keys


def _likely_items(table: RawTable, columns: dict[int, list[str]], ids: list[Any]) -> list[int]:
    """Columns that differ within baskets: first those named as items, with codes before names."""

    def fits(at: int) -> bool:
        cells, name = columns[at], table.names[at]
        varies = len(set(zip(ids, cells, strict=True))) > len(set(ids))
        is_text = not all(map(heuristics.is_amount, cells)) or len(table.names) == 2
        wanted = heuristics.names_item(name) or (is_text and not heuristics.names_witness(name))
        if len(set(ids)) == len(ids):  # In a shuffled file, no basket has two of the first rows.
            varies = heuristics.names_item(name) and not heuristics.joining_mark(cells)
        is_filled = 2 * heuristics.filled(cells) > len(cells)
        return wanted and varies and is_filled and not _counts_lines(cells, ids)

    def rank(at: int) -> tuple[bool, bool]:
        return not heuristics.names_item(table.names[at]), any(" " in c for c in columns[at])

    return sorted(filter(fits, columns), key=rank)


def _labels(names: Sequence[str], codes: Sequence[str]) -> bool:
    """Whether nearly every code has one name of its own, and that is longer."""
    pairs, distinct = len(set(zip(names, codes, strict=True))), len(set(codes))
    one_to_one = pairs <= 1.1 * min(distinct, len(set(names)))
    return one_to_one and sum(map(len, names)) > sum(map(len, codes))


def _counts_lines(cells: Sequence[str], ids: Sequence[Any]) -> bool:
    """Whether it numbers the lines, of each basket or of the whole file."""
    numbered = [at for at, cell in enumerate(cells) if heuristics.is_count(cell)]
    if len(numbered) < 0.8 * len(cells):  # A few rows may be rules or totals.
        return False
    cells, ids = [cells[at] for at in numbered], [ids[at] for at in numbered]
    if len(set(ids)) in (0, 1, len(ids)):
        return False
    by_basket: dict[Any, list[int]] = {}
    for basket, cell in zip(ids, cells, strict=True):
        by_basket.setdefault(basket, []).append(int(cell))
    steps = Counter(b - a for own in by_basket.values() for a, b in pairwise(sorted(own)))
    starts = Counter(min(own) for own in by_basket.values())
    even = all(max(counts.values()) >= 0.9 * counts.total() for counts in (steps, starts))
    return (even and not steps[0]) or heuristics.counts_up(cells)


def _column(rows: Rows, at: int) -> list[str]:
    """Without a header, a row may end early."""
    return [row[at] if at < len(row) else "" for row in rows]


def _ids(rows: Rows, keys: Sequence[int]) -> list[tuple[str, ...]]:
    return list(zip(*(_column(rows, at) for at in keys), strict=True))
