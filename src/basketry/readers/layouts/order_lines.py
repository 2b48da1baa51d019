"""`layout="long"`: each row is one item of the basket that its id names."""

from collections.abc import Iterator

import polars as pl

from basketry.options.reading import Reading
from basketry.readers.detect import heuristics
from basketry.readers.detect.roles import Roles
from basketry.readers.encode.batch import Batch, as_items
from basketry.readers.encode.grouping import clean_ids
from basketry.readers.formats.objects import python_items
from basketry.readers.raw_table import RawTable
from basketry.readers.rows import called, rows_of
from basketry.readers.values.amounts import LineAmounts
from basketry.runtime.context import notes


def order_lines(table: RawTable, roles: Roles, reading: Reading) -> Iterator[Batch]:
    name = table.names[roles.item or 0]
    quantities = [at for at, own in enumerate(table.names) if heuristics.names_quantity(own)][:1]
    money = LineAmounts(table, roles, reading) if reading.amount else None
    for rows in rows_of(table, roles, reading, [*quantities, *(money.columns if money else ())]):
        cells = rows.cells[str(roles.item)]
        if cells.dtype == pl.Object:
            items = python_items(cells.to_list())
        else:
            items = as_items(cells, f"Column {name!r}")
        for at in quantities:
            _count_returns(rows.cells[str(at)], str(table.names[at]))
        amounts = money.read(rows.cells, _counted(items, rows.keys)) if money else None
        yield rows.holding(Batch(called(items, name), amounts=amounts, skip_empty=True))


def _counted(items: pl.Series, keys: pl.Series | None) -> pl.Series:
    """Whether each line has both an item and a basket, unlike a row of totals."""
    assert keys is not None
    has_item = (items.str.strip_chars() != "") if items.dtype == pl.String else items.is_not_null()
    return has_item.fill_null(False) & clean_ids(keys).is_not_null()


def _count_returns(quantities: pl.Series, name: str) -> None:
    if quantities.dtype == pl.String:
        returns = int(quantities.str.starts_with("-").sum())
    else:
        returns = int((quantities < 0).sum()) if quantities.dtype.is_numeric() else 0
    notes().negative_quantities += returns
    advice = f"To drop returns, pass where='{name} > 0'."
    notes().count("Kept", returns, "line", f"with a negative {name}. {advice}")
