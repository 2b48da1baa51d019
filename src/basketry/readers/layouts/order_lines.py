"""`layout="long"`: each row is one item of the basket that its id names."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import polars as pl

from basketry.model.amounts import Amounts
from basketry.model.items import clean, without_point_zero
from basketry.options.reading import Reading
from basketry.readers.detect.roles import Roles
from basketry.readers.encode.batch import Batch, as_items
from basketry.readers.encode.grouping import clean_ids
from basketry.readers.formats.frames import as_text
from basketry.readers.formats.objects import python_items
from basketry.readers.raw_table import RawTable
from basketry.readers.rows import called, rows_of, without_totals
from basketry.readers.values.amounts import LineAmounts, LineQuantities


def order_lines(table: RawTable, roles: Roles, reading: Reading) -> Iterator[Batch]:
    name = table.names[roles.item or 0]
    money = LineAmounts(table, roles, reading) if reading.amount else None
    units = None if roles.quantity is None else LineQuantities(table, roles.quantity, reading)
    others = [*roles.columns, *(money.columns if money else ())]
    trim = without_totals if table.is_text and 0 in roles.basket else None
    for rows in rows_of(table, roles, reading, others, trim=trim):
        cells = rows.cells[str(roles.item)]
        if cells.dtype == pl.Object:
            items = python_items(cells.to_list())
        else:
            items = as_items(cells, f"Column {name!r}")
        counted = cache(partial(_counted, items, rows.keys))
        lines = Batch(
            called(items.cast(pl.String) if roles.columns else items, name),
            amounts=money.read(rows.cells, counted()) if money else None,
            quantities=units.read(rows.cells, counted) if units else None,
            skip_empty=True,
        )
        yield (lines := rows.holding(lines))
        for at in roles.columns:
            yield _describing(lines, table.names[at], rows.cells[str(at)], counted())


def _describing(lines: Batch, name: object, cells: pl.Series, counted: pl.Series) -> Batch:
    """An item such as "day=Mon" for each basket that has such a cell."""
    assert lines.keys is not None
    values = without_point_zero(clean(as_text(cells)))
    pairs = pl.DataFrame({"key": lines.keys, "value": values}).with_row_index()
    rows = pairs.filter(counted).drop_nulls().unique(["key", "value"], keep="first")["index"].sort()
    return Batch(
        f"{name}=" + values.gather(rows),
        keys=lines.keys.gather(rows),
        weights=None if lines.weights is None else lines.weights[rows.to_numpy()],
        values=None if lines.values is None else lines.values.clear(len(rows)),
        amounts=lines.amounts and Amounts(np.zeros(len(rows), np.int64), 0),
        describes=True,
    )


def _counted(items: pl.Series, keys: pl.Series | None) -> pl.Series:
    """Whether each line has both an item and a basket, unlike a row of totals."""
    assert keys is not None
    has_item = (items.str.strip_chars() != "") if items.dtype == pl.String else items.is_not_null()
    return has_item.fill_null(False) & clean_ids(keys).is_not_null()
