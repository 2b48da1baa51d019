"""`layout="baskets"`: each row is a basket, with its items in one cell or in several."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.options.reading import Reading
from basketry.readers.detect.layouts import BRACKETED
from basketry.readers.detect.roles import Roles
from basketry.readers.encode.batch import Batch, as_items
from basketry.readers.formats.frames import as_lists, as_text
from basketry.readers.raw_table import REST, RawTable
from basketry.readers.rows import rows_of

_PRINTED_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,\[\]{}][^,\[\]{}]*"""


def basket_rows(table: RawTable, roles: Roles, reading: Reading) -> Iterator[Batch]:
    in_several = roles.item is None
    # Rows of text may have any width, so there the items are whatever is not read by name.
    in_rest = in_several and (table.is_text or not roles.columns)
    columns = roles.columns
    if in_rest and roles.columns:
        columns = [at for at in range(len(table.names)) if at not in roles.columns]
    blank_is_no_basket = in_several and table.is_text and not (roles.taken or roles.item_separator)
    for rows in rows_of(table, roles, reading, columns, rest=in_rest):
        cells = _item_cells(rows.cells, table, roles) if in_several else rows.cells[str(roles.item)]
        items = listed_batch(cells, roles.item_separator, table.source)
        yield rows.holding(
            replace(items, skip_empty=blank_is_no_basket, as_written=not roles.taken)
        )


def _item_cells(frame: pl.DataFrame, table: RawTable, roles: Roles) -> pl.Series:
    """In text, a column of items is read by name only if `where=` needs it too."""
    named = [at for at in roles.columns if str(at) in frame]
    if not named:
        return frame[REST]
    cells = as_lists(frame, named, table.names)
    return cells.list.concat(frame[REST]) if REST in frame else cells


def listed_batch(cells: pl.Series, separator: str | None, source: str) -> Batch:
    """From cells that each hold a whole basket."""
    if isinstance(cells.dtype, pl.Array):
        cells = cells.arr.to_list()
    if separator:
        if cells.dtype == pl.List:
            as_items(cells.explode(empty_as_null=False).head(0), source)  # Refuses other types.
            cells = (
                cells.cast(pl.List(pl.String)).list.filter(pl.element() != "").list.join(separator)
            )
        cells = _split(as_text(cells).str.strip_chars(), separator)
    items = cells.explode(empty_as_null=False, keep_nulls=False)
    return Batch(as_items(items, source), cells.list.len().fill_null(0).to_numpy().astype(np.int64))


def _split(cells: pl.Series, separator: str) -> pl.Series:
    """Cells that all look like "['a', 'b']" or "{a,b}" also lose their brackets and quotes."""
    if separator == "," and cells.filter(cells != "").str.contains(BRACKETED).all():
        unquoted = pl.element().str.replace(r"""(?s)^['"](.*)['"]$""", "${1}")
        items = cells.str.replace(r"(?s)^\((.*)\)$", "[${1}]").str.extract_all(_PRINTED_ITEM)
        return items.list.eval(unquoted.str.replace_all(r"""\\(['"\\])""", "${1}"))
    return cells.str.split(separator)
