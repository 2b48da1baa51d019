"""Joins the tables of a hierarchy, such as products, aisles and departments, into one."""

from collections.abc import Sequence

import polars as pl

from basketry.errors import DataError
from basketry.readers.transforms.hierarchy_tables import (
    CELL_BYTES,
    Table,
    are_numbers,
    bare,
    check_size,
    names_parent,
)


def joined(tables: Sequence[Table], items: pl.Series) -> tuple[Table, str]:
    """One table, in whatever order they come, and the name of its column of items."""
    whole, *rest = sorted(tables, key=lambda t: t.fit(t.item_column(items), items), reverse=True)
    item = whole.item_column(items)
    for table in tables if rest else ():
        _refuse_tree(table)
    while rest:
        # A table may share a column only with one that is joined later.
        other = rest.pop(next((at for at, t in enumerate(rest) if _shared(whole, t)), 0))
        whole = _join(whole, other, item, _shared(whole, other) or _by_items(whole, other, item))
    return whole.rows(whole.columns[item].is_not_null().arg_true()), item


def _refuse_tree(table: Table) -> None:
    """A join would follow only the first step from child to parent."""
    for name in filter(names_parent, table.columns):
        children = next(column for own, column in table.columns.items() if own != name)
        if table.columns[name].is_in(children.implode()).any():
            raise DataError(
                f"The hierarchy cannot join {table.source}, where a {name!r} has a parent in its "
                "turn. Give every file just two columns, of children and parents."
            )


def _shared(whole: Table, other: Table) -> dict[str, str]:
    """The other table's name for each column that both have."""
    if not (whole.named and other.named):
        return {}
    return {own: name for name in other.columns if (own := whole.find(name)) is not None}


def _by_items(whole: Table, other: Table, item: str) -> dict[str, str]:
    """Items show by their names under any heading. Numbers might be the ids of anything."""
    items = whole.columns[item]
    name = other.item_column(items)
    if are_numbers(items) or not other.columns[name].is_in(items.implode()).any():
        raise _cannot_join(
            whole,
            other,
            f"they share no column. One has {list(whole.columns)!s:.300}, and the other "
            f"{list(other.columns)!s:.300}. Give the column that links them one name in both.",
        )
    return {item: name}


def _join(whole: Table, other: Table, item: str, shared: dict[str, str]) -> Table:
    key = max(shared, key=lambda own: (own == item, other.columns[shared[own]].n_unique()))
    ours, theirs = whole.columns[key], other.columns[shared[key]]
    if bare(key) == "id" and any(bare(n).endswith("id") for n in whole.columns if n != key):
        raise _cannot_join(
            whole,
            other,
            f"each has a column {key!r}, but perhaps of different things. Name each for what it "
            "identifies, as in 'product_id' and 'aisle_id'.",
        )
    # An item may have several categories. A key must say which row is meant.
    if key != item and len(repeats := theirs.filter(theirs.is_duplicated()).drop_nulls()):
        raise _cannot_join(
            whole,
            other,
            f"they share the column {key!r}, but {other.source} has several different rows for "
            f"{repeats[0]!r:.60}. Keep one row for each {key}.",
        )
    left, right = (
        ours.to_frame("key").with_row_index("left"),
        theirs.to_frame("key").with_row_index("right"),
    )
    matches = int(left.join(right.group_by("key").len(), "key")["len"].cast(pl.Int64).sum())
    if not matches and key != item:
        raise _cannot_join(whole, other, f"they share the column {key!r}, but none of its values.")
    check_size(CELL_BYTES * max(matches, len(ours)) * (len(whole.columns) + len(other.columns)))
    rows = left.join(right, "key", "full" if key == item else "left", maintain_order="left_right")
    columns, added = whole.rows(rows["left"]).columns, other.rows(rows["right"]).columns
    for own, name in shared.items():
        first, second = columns[own], added.pop(name)
        if len(clashes := (first != second).arg_true()):
            at = clashes[0]
            raise _cannot_join(
                whole,
                other,
                f"for the {key} {columns[key][at]!r:.60}, one has the {own} {first[at]!r:.60} and "
                f"the other {second[at]!r:.60}. Correct that, or rename one of the two columns.",
            )
        columns[own] = first.fill_null(second)
    # Only files with no header can still have a name in common.
    columns |= {f"{n} of {other.source}" if n in columns else n: c for n, c in added.items()}
    return Table(whole.source, columns, whole.named or other.named)


def _cannot_join(whole: Table, other: Table, cause: str) -> DataError:
    return DataError(f"The hierarchy cannot join {other.source} to {whole.source}: {cause}")
