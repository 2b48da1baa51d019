"""From a table, once its columns have their roles, to batches of baskets."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.model.items import clean
from basketry.model.transactions import ID_JOINER
from basketry.readers import clues
from basketry.readers.batch import Batch, as_items, as_weights
from basketry.readers.layouts import Roles, choose_roles
from basketry.readers.onehot import onehot_batch
from basketry.readers.options import Reading
from basketry.readers.table import REST, Table
from basketry.readers.values import Numbers
from basketry.readers.where import Condition

_LISTED_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,\[\]{}][^,\[\]{}]*"""


def read_table(table: Table, reading: Reading) -> Iterator[Batch]:
    reading.refuse("a source with named columns", "item_names")
    roles = choose_roles(table, reading)
    condition = Condition(table, roles, reading) if reading.where else None
    quantity = _quantity_column(table, roles)
    needed = [*roles.taken, *(condition.columns if condition else ()), *quantity]
    rest = roles.layout == "baskets" and roles.item is None
    if rest:  # What is read by name is no item, so read the columns that were not chosen.
        needed += [
            at for at in range(len(table.names)) if roles.columns and at not in roles.columns
        ]
    else:
        needed += [at for at in roles.columns if at not in table.sparse]
    weights = None if roles.weight is None else Numbers(table, roles.weight, reading)

    for frame in table.read(list(dict.fromkeys(needed)), rest):
        if condition:
            frame = condition.apply(frame)
        keys = None
        if roles.basket:
            frame, keys = _with_keys(frame, table, roles, reading)
        if roles.layout == "onehot":
            batch = onehot_batch(frame, table, roles.columns, reading)
        elif roles.layout == "baskets":
            batch = _basket_batch(frame[REST if rest else str(roles.item)], table, reading)
        else:
            labels = None if roles.label is None else frame[str(roles.label)].cast(pl.String)
            items = as_items(frame[str(roles.item)], f"Column {table.names[roles.item or 0]!r}")
            blank = items.null_count() + ((items == "").sum() if items.dtype == pl.String else 0)
            reading.notes.count(
                "Dropped", int(blank), "line", f"with no {table.names[roles.item or 0]}."
            )
            batch = Batch(items, labels=labels, skip_empty=True)
        for column in quantity:
            _count_returns(frame[str(column)], str(table.names[column]), reading)
        if weights:
            batch = replace(
                batch, weights=as_weights(weights.read(frame), f"Column {reading.weight!r}")
            )
        yield replace(
            batch,
            keys=keys,
            skip_empty=batch.skip_empty or (rest and table.is_text and not roles.taken),
        )


def _with_keys(
    frame: pl.DataFrame, table: Table, roles: Roles, reading: Reading
) -> tuple[pl.DataFrame, pl.Series]:
    """Each line's basket key. A line without one is dropped."""
    parts = [_key_part(frame[str(at)]) for at in roles.basket]
    keys = (
        parts[0]
        if len(parts) == 1
        else pl.select(pl.concat_str(parts, separator=ID_JOINER)).to_series()
    )
    if keys.null_count():
        names = " or ".join(str(table.names[at]) for at in roles.basket)
        reading.notes.count("Dropped", keys.null_count(), "line", f"with no {names}.")
        return frame.filter(keys.is_not_null()), keys.drop_nulls()
    return frame, keys


def _key_part(values: pl.Series) -> pl.Series:
    if values.dtype.is_nested():
        raise DataError(f"A basket id cannot be a {values.dtype}.")
    if values.dtype.is_integer() and values.dtype != pl.UInt64:
        return values.cast(pl.Int64)
    if values.dtype.is_float():
        with suppress(DataError):
            return as_items(values, "")
        values = values.fill_nan(None)
    return clean(values.cast(pl.String))


def _basket_batch(cells: pl.Series, table: Table, reading: Reading) -> Batch:
    if isinstance(cells.dtype, pl.Array):
        cells = cells.arr.to_list()
    if separator := reading.item_separator:
        joined = (
            cells.cast(pl.List(pl.String)).list.join(separator)
            if cells.dtype == pl.List
            else cells.cast(pl.String)
        )
        cells = _split(joined.str.strip_chars(), separator)
    items = cells.explode(empty_as_null=False, keep_nulls=False)
    sizes = cells.list.len().fill_null(0).to_numpy().astype(np.int64)
    return Batch(as_items(items, table.source), sizes)


def _split(cells: pl.Series, separator: str) -> pl.Series:
    """Split cells. Those that all look like "['a', 'b']" or "{a,b}" lose their brackets and quotes."""
    if separator == "," and cells.filter(cells != "").str.contains(r"(?s)^(\[.*\]|\{.*\})$").all():
        item = (
            pl.element()
            .str.replace(r"""(?s)^['"](.*)['"]$""", "${1}")
            .str.replace_all(r"""\\(['"\\])""", "${1}")
        )
        return cells.str.extract_all(_LISTED_ITEM).list.eval(item)
    return cells.str.split(separator)


def _quantity_column(table: Table, roles: Roles) -> list[int]:
    named = [at for at, name in enumerate(table.names) if clues.names_quantity(name)]
    return named[:1] if roles.layout == "long" else []


def _count_returns(quantities: pl.Series, name: str, reading: Reading) -> None:
    if quantities.dtype == pl.String:
        returns = quantities.str.starts_with("-").sum()
    else:
        returns = (quantities < 0).sum() if quantities.dtype.is_numeric() else 0
    reading.notes.negative_quantities += int(returns)
    reading.notes.count(
        "Kept",
        int(returns),
        "line",
        f"with a negative {name}. To drop returns, pass where='{name} > 0'.",
    )
