"""Finds the columns that hold no items: ids and totals."""

from dataclasses import replace

from basketry.readers.detect import heuristics
from basketry.readers.detect.asking import ask
from basketry.readers.detect.heuristics import Rows
from basketry.readers.detect.roles import Roles
from basketry.readers.raw_table import RawTable


def with_ids(table: RawTable, rows: Rows, roles: Roles) -> Roles:
    """A column of distinct ids is ignored. If its ids recur, it says which rows go together."""
    if roles.columns or not rows or len(table.names) < 2:
        return roles
    if not table.named:
        return replace(roles, ignored=[0]) if _rows_are_numbered(rows) else roles
    free = [at for at in roles.free(table) if at not in table.list_columns]
    ids = [at for at in free if _holds_ids(table, rows, at, roles)]
    others = [at for at in free if at not in ids]
    recurring = [
        at
        for at in ids
        if len({row[at] for row in rows}) < len(rows) and not _holds_sizes(rows, at, others)
    ]
    keys = [at for at in recurring if heuristics.names_basket(table.names[at])]
    if recurring and not roles.basket:
        if len(keys) != 1:
            return roles  # The columns stay, and make the layout unclear.
        roles = replace(roles, basket=keys, guessed=True)
    ignored = [at for at in ids if at not in roles.basket]
    return replace(roles, ignored=ignored + _total_column(table, rows, set(others)))


def _holds_sizes(rows: Rows, at: int, items: list[int]) -> bool:
    """Whether each cell is the number of items in its row."""
    sizes = [sum(not heuristics.is_absent(row[item]) for item in items) for row in rows]
    return len(set(sizes)) > 1 and [row[at] for row in rows] == list(map(str, sizes))


def _rows_are_numbered(rows: Rows) -> bool:
    """As in "1, tea, jam" and "T2, tea"."""
    others = {cell for row in rows for cell in row[1:]}
    if len(rows) < 3 or not others or any(map(heuristics.is_number, others)):
        return False
    return heuristics.counts_up([row[0] for row in rows])


def _holds_ids(table: RawTable, rows: Rows, at: int, roles: Roles) -> bool:
    cells = [row[at] for row in rows]
    distinct = len(set(cells)) == len(cells) and all(cells)
    flags = all(map(heuristics.is_flag, set(cells)))
    if at in table.index_columns:
        return True
    if heuristics.names_id(table.names[at]):  # But a shop may sell an item called "ticket".
        return not flags or (distinct and at == 0)
    if at or flags or not distinct or heuristics.numbered(table.names):
        return False
    others = {cell for row in rows for cell in row[1:]}
    if not all(map(heuristics.is_number, cells)):
        return len(rows) > 1 and all(map(heuristics.is_amount, others))
    # Distinct numbers might be quantities, if the rows are few and others have quantities too.
    many = len(rows) > 20
    if roles.layout == "onehot":
        if (many or (at == 0 and len(rows) > 3)) and heuristics.counts_up(cells):
            cause = f"In {table.source}, column {table.names[at]!r} seems to number the rows."
            otherwise = "If it holds quantities, name all the items' columns in columns=."
            raise ask(cause, {"basket": table.names[at]}, otherwise)
        return False
    return all(map(heuristics.is_amount if many else heuristics.is_flag, others)) and len(rows) > 1


def _total_column(table: RawTable, rows: Rows, columns: set[int]) -> list[int]:
    """The last column of a pivot table. An item called "Total" would be absent from some rows."""
    last = len(table.names) - 1
    if last not in columns or not heuristics.names_total(table.names[last]):
        return []
    bought = [
        row for row in rows if not all(heuristics.is_absent(row[at]) for at in columns - {last})
    ]
    return [] if any(heuristics.is_absent(row[last]) for row in bought) else [last]
