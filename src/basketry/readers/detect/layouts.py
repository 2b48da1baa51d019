"""Works out a table's layout. Where the data leaves doubt, it asks and does not guess."""

import re
from collections.abc import Sequence
from dataclasses import replace

from basketry.errors import DataError, OptionError
from basketry.options.reading import Layout, Reading
from basketry.readers.detect import heuristics
from basketry.readers.detect.asking import ask
from basketry.readers.detect.heuristics import Rows
from basketry.readers.detect.id_columns import with_ids
from basketry.readers.detect.line_columns import (
    quantity_column,
    with_customer_column,
    with_line_columns,
)
from basketry.readers.detect.roles import Roles
from basketry.readers.raw_table import RawTable
from basketry.runtime.context import notes

BRACKETED = r"(?s)^(\[.*\]|\{.*\}|\('.*\))$"
"""A list as Python, NumPy, JSON or R prints it, or a tuple of text."""


def choose_roles(table: RawTable, reading: Reading) -> Roles:
    if reading.layout == "sequences":
        return _of_sequences(table, replace(reading, layout="baskets"))
    roles = Roles.named_in(table, reading)
    if roles.item is None:
        roles = _infer(table, roles, reading)
    if roles.item is not None:
        roles = _with_item_column(table, roles, reading)
    reading.check_layout(roles.layout)
    return roles


def _of_sequences(table: RawTable, reading: Reading) -> Roles:
    """A row is read like a basket, unless its named columns may hold more than items."""
    roles = choose_roles(table, reading)
    if not table.named or roles.item is not None or reading.columns:
        return roles
    free = roles.free(table)
    names, cells = [table.names[at] for at in free], _cells(table.sample(), free)
    if heuristics.numbered(names) or _evident_layout(table, cells, roles) == "baskets":
        return roles
    cause = f"It is not clear where the sequences are in {table.source}. {table.listing()}"
    otherwise = (
        "If each row is an event, pass per=, time= and item=. If each column is a step, name them "
        "in columns=" + (", or pass header=False if there is no header." if table.is_text else ".")
    )
    for name, column in zip(names, zip(*cells, strict=False), strict=False):
        if mark := heuristics.joining_mark(column):
            raise ask(cause, {"item": name, "item_separator": mark}, otherwise)
    raise DataError(
        f"{cause} If a cell holds a sequence, pass item= and item_separator=. {otherwise}"
    )


def _with_item_column(table: RawTable, roles: Roles, reading: Reading) -> Roles:
    if roles.item in roles.basket:
        raise OptionError("basket= and item= name the same column.")
    in_one_cell = roles.item in table.list_columns or roles.item_separator
    if roles.basket and not in_one_cell:
        if roles.item in roles.columns:
            raise OptionError("columns= and item= name the same column.")
        found = quantity_column(table, roles) if reading.quantity is None else roles.quantity
        roles = replace(roles, layout="long", quantity=found)
        return with_customer_column(table, roles) if reading.customer is None else roles
    reading.refuse("a column of whole baskets", "columns")
    if in_one_cell:
        return replace(roles, layout="baskets")
    if _printed_lists(_cells(table.sample(), [roles.item or 0])):
        return replace(roles, layout="baskets", item_separator=",")
    raise OptionError(
        f"{table.source}: item= needs basket= to say which lines go together, or "
        f"item_separator=',' if a cell holds a whole basket. {table.listing()}"
    )


def _infer(table: RawTable, named: Roles, reading: Reading) -> Roles:
    lists = [at for at in named.free(table) if at in table.list_columns]
    if len(lists) == 1 and named.layout != "onehot":
        if len(table.names) > 1:
            notes().say(f"Each list in {table.names[lists[0]]!r} is a basket.")
        return replace(named, item=lists[0], columns=())

    rows = [row for row in table.sample() if not (row and heuristics.names_total(row[0]))]
    roles = with_ids(table, rows, _without_excluded(table, named, reading))
    free = roles.free(table)
    cells = _cells(rows, free)
    if not lists and roles.layout in (None, "baskets") and _printed_lists(cells):
        return replace(roles, layout="baskets", item_separator=",")
    layout = None if lists else roles.layout or _evident_layout(table, cells, roles)
    if layout in (None, "long"):
        return with_line_columns(table, rows, named)
    if not free and table.named:
        raise DataError(f"{table.source} has no column left for the items. {table.listing()}")
    roles = replace(roles, layout=layout, columns=free if layout == "onehot" else roles.columns)
    _say_what_was_chosen(table, roles, reading)
    return roles


def _without_excluded(table: RawTable, roles: Roles, reading: Reading) -> Roles:
    """In a one-hot table, `exclude=` may name any column, whatever that holds."""
    if not table.named or roles.layout not in (None, "onehot"):
        return roles
    names = {str(name).strip() for name in reading.exclude}
    excluded = [at for at in roles.free(table) if str(table.names[at]) in names]
    columns = [at for at in roles.columns if at not in excluded]
    return (
        replace(roles, excluded=excluded, columns=columns)
        if columns or not roles.columns
        else roles
    )


def _cells(rows: Rows, columns: Sequence[int]) -> Rows:
    """With no header, a row may end before some of the columns."""
    return [[row[at] for at in columns if at < len(row)] for row in rows]


def _say_what_was_chosen(table: RawTable, roles: Roles, reading: Reading) -> None:
    for at in roles.ignored:
        notes().say(f"Column {table.names[at] or at + 1!r} is no item: it holds ids or totals.")
    if roles.guessed:
        notes().say(f"Rows with the same {table.names[roles.basket[0]]!r} are one basket.")
    if roles.layout == "onehot" and not reading.layout:
        notes().say("Read as one-hot: each row is a basket, and each column an item.")
    if roles.layout == "baskets" and table.named and table.is_text:
        notes().say("The first row is a header, and each other row is a basket.")


def _evident_layout(table: RawTable, cells: Rows, roles: Roles) -> Layout | None:
    if not table.named:
        return None if _may_be_a_table(table, cells) else "baskets"
    names = [table.names[at] for at in roles.free(table)]
    if table.ragged or (roles.item_separator and len(names) == 1):
        return "baskets"
    columns = [set(column) for column in zip(*cells, strict=True)]
    if table.sparse or (
        columns and all(all(map(heuristics.is_flag, column)) for column in columns)
    ):
        return "onehot"
    if (
        columns
        and all(map(_holds_purchases, columns))
        and not any(map(heuristics.names_item, names))
    ):
        return "onehot"
    if heuristics.numbered(names):
        return None if not table.is_text and _may_be_a_table(table, cells) else "baskets"
    unexplained_id = not roles.columns and any(map(heuristics.names_id, names))
    return "baskets" if heuristics.items_move(cells) and not unexplained_id else None


def _holds_purchases(column: set[str]) -> bool:
    """Flags, or quantities of which some are zero. Numbers with no zero may be ids or codes."""
    quantities = all(map(heuristics.is_amount, column)) and any(map(heuristics.is_absent, column))
    return quantities or all(map(heuristics.is_flag, column))


def _may_be_a_table(table: RawTable, rows: Rows) -> bool:
    cells = [cell for row in rows for cell in row if cell]
    flags = [
        cell
        for cell in cells
        if heuristics.is_flag(cell) and cell.casefold() not in heuristics.MISSING_WORDS
    ]
    if (
        heuristics.rectangular(rows)
        and 2 * len(flags) > len(cells)
        and any(map(heuristics.is_absent, flags))
    ):
        return True
    # Wide rows of numbers between spaces are the usual form of benchmark data.
    return not (table.separator == " " and len(table.names) > 3) and heuristics.like_a_table(rows)


def _printed_lists(rows: Rows) -> bool:
    texts = [text for row in rows if (text := ",".join(filter(None, row)))]
    return all(re.match(BRACKETED, text) and text.count(text[0]) == 1 for text in texts) and any(
        "," in text or "' '" in text for text in texts
    )
