"""Decides what a table's columns mean. Where the data leaves doubt, it asks and does not guess."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from basketry.errors import DataError, OptionError
from basketry.readers import clues
from basketry.readers.clues import Rows
from basketry.readers.options import Layout, Reading
from basketry.readers.table import Table


@dataclass(frozen=True)
class Roles:
    """Columns, by position."""

    layout: Layout | None
    basket: Sequence[int]
    item: int | None
    label: int | None
    weight: int | None
    columns: Sequence[int]
    """Where several columns hold the items. For baskets, none stands for all the others."""
    row_ids: Sequence[int] = ()
    """Columns that only number the rows."""

    @property
    def taken(self) -> list[int]:
        single = [at for at in (self.item, self.label, self.weight) if at is not None]
        return list(dict.fromkeys([*self.basket, *single, *self.row_ids]))


def choose_roles(table: Table, reading: Reading) -> Roles:
    def find(option: str) -> int | None:
        name = getattr(reading, option)
        is_name = isinstance(name, str) or (name is not None and option != "weight")
        return table.find(name, option) if is_name else None

    roles = Roles(
        layout=reading.layout,
        basket=[table.find(name, "basket") for name in reading.basket],
        item=find("item"),
        label=find("label"),
        weight=find("weight"),
        columns=[table.find(name, "columns") for name in reading.columns],
    )
    if roles.item is None:
        roles = _infer(table, roles, reading)
    if roles.item is not None:
        roles = _with_item_column(table, roles, reading)
    if roles.layout != "long":
        reading.refuse(f"layout={roles.layout!r}", "label")
    if roles.layout == "onehot":
        reading.refuse("layout='onehot'", "item_separator")
    return roles


def _with_item_column(table: Table, roles: Roles, reading: Reading) -> Roles:
    reading.refuse("a table with one column of items", "columns")
    if roles.layout == "onehot":
        raise OptionError("item= does not apply to layout='onehot'. Choose columns with columns=.")
    if roles.item in roles.basket:
        raise OptionError("basket= and item= name the same column.")
    if roles.item in table.list_columns or reading.item_separator:
        return replace(roles, layout="baskets")
    if not roles.basket:
        raise OptionError(
            f"{table.source}: item= needs basket= to say which lines go together, or "
            f"item_separator=',' if a cell holds a whole basket. {table.listing()}"
        )
    return replace(roles, layout="long")


def _infer(table: Table, roles: Roles, reading: Reading) -> Roles:
    rows = table.sample()
    if not roles.basket and roles.layout != "long":
        roles = replace(roles, row_ids=_row_ids(table, rows, roles))
    free = list(roles.columns) or [at for at in range(len(table.names)) if at not in roles.taken]
    lists = [at for at in free if at in table.list_columns]
    if len(lists) == 1 and roles.layout != "onehot":
        if len(table.names) > 1:
            reading.notes.say(f"Each list in {table.names[lists[0]]!r} is a basket.")
        return replace(roles, item=lists[0], columns=(), row_ids=())

    layout = None if lists else roles.layout or _evident_layout(table, rows, free, roles, reading)
    if layout in (None, "long"):
        return _order_lines(table, rows, replace(roles, row_ids=()), reading)
    if not free and table.named:
        raise DataError(f"{table.source} has no column left for the items. {table.listing()}")
    if layout == "baskets" and not reading.item_separator and not roles.layout:
        _refuse_joined_items(table, rows, free)
    for at in roles.row_ids:
        reading.notes.say(
            f"Column {table.names[at] or at + 1!r} identifies the baskets, and is no item."
        )
    if layout == "onehot" and not roles.layout:
        reading.notes.say("Read as one-hot: each row is a basket, and each column an item.")
    if layout == "baskets" and table.named and (table.is_text or not roles.layout):
        heading = "The first row is a header, and each other" if table.is_text else "Each"
        reading.notes.say(f"{heading} row is a basket.")
    return replace(roles, layout=layout, columns=free if layout == "onehot" else roles.columns)


def _row_ids(table: Table, rows: Rows, roles: Roles) -> list[int]:
    """The columns that tell the rows apart, and so cannot hold items."""
    if roles.columns or not rows or not table.names:
        return []
    if not table.named:
        firsts, others = (
            [row[0].removeprefix("T") for row in rows],
            (c for row in rows for c in row[1:]),
        )
        counting = all(map(str.isdecimal, firsts)) and all(
            int(b) == int(a) + 1 for a, b in pairwise(firsts)
        )
        return (
            [0]
            if counting
            and len(rows) > 2
            and not any(map(clues.is_number, others))
            and any(len(r) > 1 for r in rows)
            else []
        )
    found = []
    for at, name in enumerate(table.names):
        cells = [row[at] for row in rows]
        distinct = len(set(cells)) == len(cells) and all(cells)
        flags = all(map(clues.is_flag, cells))
        if (
            at not in roles.taken
            and distinct
            and clues.names_id(name)
            and not (flags and name and len(rows) < 3 and at)
        ):
            found.append(at)
        elif (
            at == 0
            and at not in roles.taken
            and distinct
            and not flags
            and len(rows) > 1
            and not clues.numbered(table.names)
        ):
            others = [cell for row in rows for cell in row[1:]]
            numbers = all(map(clues.is_number, cells))
            if all(
                clues.is_flag(c) or (clues.is_number(c) and (len(rows) > 20 or not numbers))
                for c in others
            ):
                found.append(at)
    return found if len(found) < len(table.names) else []


def _evident_layout(
    table: Table, rows: Rows, free: list[int], roles: Roles, reading: Reading
) -> Layout | None:
    body = [[row[at] for at in free if at < len(row)] for row in rows]
    if not table.named:
        return None if _may_be_a_table(table, body) else "baskets"
    names = [table.names[at] for at in free]
    columns = [set(column) for column in zip(*body, strict=True)]
    flags = [all(map(clues.is_flag, column)) for column in columns]
    if table.sparse or (rows and free and all(flags) and not table.ragged):
        return "onehot"
    quantities = bool(rows and free) and all(
        flag
        or (
            any(map(clues.is_absent, column))
            and all(clues.is_flag(c) or clues.is_number(c) for c in column)
        )
        for flag, column in zip(flags, columns, strict=True)
    )
    if quantities and not any(map(clues.names_item, names)) and not table.ragged:
        return "onehot"
    if table.ragged or (reading.item_separator and len(free) == 1):
        return "baskets"
    if clues.numbered(names):
        return None if not table.is_text and _may_be_a_table(table, body) else "baskets"
    return (
        "baskets"
        if clues.items_move(body) and (roles.columns or not any(map(clues.names_id, names)))
        else None
    )


def _may_be_a_table(table: Table, rows: Rows) -> bool:
    if (
        rows
        and clues.rectangular(rows)
        and all(clues.is_flag(c) for row in rows for c in row)
        and any(clues.is_absent(c) and c for row in rows for c in row)
    ):
        return True
    # Wide rows of numbers between spaces are the usual form of benchmark data.
    return not (table.separator == " " and len(table.names) > 3) and clues.like_a_table(rows)


def _order_lines(table: Table, rows: Rows, roles: Roles, reading: Reading) -> Roles:
    free = [at for at in range(len(table.names)) if at not in roles.taken]
    baskets = [at for at in free if clues.names_basket(table.names[at])]
    items = [at for at in free if clues.names_item(table.names[at])]
    if roles.layout == "long" and len(table.names) == 2 and not (baskets or items or roles.basket):
        baskets, items = [0], [1]
    if roles.basket and len(free) == 1:
        items = free
    keys = list(roles.basket) or baskets
    asked = roles.layout or roles.basket or reading.item_separator
    if len(items) == 1 and (roles.basket or len(baskets) == 1):
        if not asked and len({row[keys[0]] for row in rows}) == len(rows):
            _refuse_joined_items(table, rows, items)
        chosen = "" if roles.basket else f"basket={table.names[keys[0]]!r} and "
        reading.notes.say(f"Read as order lines, with {chosen}item={table.names[items[0]]!r}.")
        return replace(roles, basket=keys, item=items[0])

    basket = table.names[keys[0] if keys else 0] if table.names else "Order"
    item = table.names[items[0] if items else -1] if table.names else "Product"
    example = f"basket={basket!r} item={item!r}".replace(" item=", " and item=")
    columns = (
        table.listing()
        if table.named
        else f"It has no header, so its columns are called column_1 to {table.names[-1]}."
    )
    raise DataError(
        f"It is not clear how to read {table.source}. {columns} For order lines, name the columns, such as "
        f"{'header=False, ' * (not table.named)}{example}. If each row is a basket, pass layout='baskets'. "
        "If each column is an item, pass layout='onehot'."
    )


def _refuse_joined_items(table: Table, rows: Rows, columns: list[int]) -> None:
    cells = [[row[at] for at in columns if at < len(row) and row[at]] for row in rows]
    if any(len(row) > 1 for row in cells) or table.ragged:
        return
    texts = [cell for row in cells for cell in row]
    mark = max(",;|\t", key=lambda mark: sum(mark in text for text in texts))
    if sum(mark in text for text in texts) > len(texts) / 4:
        example = next(text for text in texts if mark in text)
        raise DataError(
            f"In {table.source}, each basket is one {'quoted ' * (mark == table.separator)}cell, such as {example[:60]!r}. "
            f"Pass item_separator={mark!r} to split it into items."
        )
