"""`layout="long"`: each row is one item of the basket that its id names."""

from collections.abc import Iterator

import polars as pl

from basketry.options.reading import Reading
from basketry.readers.detect import heuristics
from basketry.readers.detect.roles import Roles
from basketry.readers.encode.batch import Batch, as_items
from basketry.readers.formats.objects import python_items
from basketry.readers.raw_table import RawTable
from basketry.readers.rows import called, rows_of
from basketry.runtime.context import notes


def order_lines(table: RawTable, roles: Roles, reading: Reading) -> Iterator[Batch]:
    name = table.names[roles.item or 0]
    quantities = [at for at, own in enumerate(table.names) if heuristics.names_quantity(own)][:1]
    for rows in rows_of(table, roles, reading, quantities):
        cells = rows.cells[str(roles.item)]
        if cells.dtype == pl.Object:
            items = python_items(cells.to_list())
        else:
            items = as_items(cells, f"Column {name!r}")
        for at in quantities:
            _count_returns(rows.cells[str(at)], str(table.names[at]))
        yield rows.holding(Batch(called(items, name), skip_empty=True))


def _count_returns(quantities: pl.Series, name: str) -> None:
    if quantities.dtype == pl.String:
        returns = int(quantities.str.starts_with("-").sum())
    else:
        returns = int((quantities < 0).sum()) if quantities.dtype.is_numeric() else 0
    notes().negative_quantities += returns
    advice = f"To drop returns, pass where='{name} > 0'."
    notes().count("Kept", returns, "line", f"with a negative {name}. {advice}")
