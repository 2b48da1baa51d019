"""Cells that each hold a whole basket."""

import numpy as np
import polars as pl

from basketry.readers.detect.layouts import BRACKETED
from basketry.readers.encode.batch import Batch, as_items
from basketry.readers.formats.frames import as_text

_PRINTED_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,\[\]{}][^,\[\]{}]*"""


def listed_batch(cells: pl.Series, separator: str | None, source: str) -> Batch:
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
        items = cells.str.extract_all(_PRINTED_ITEM)
        return items.list.eval(unquoted.str.replace_all(r"""\\(['"\\])""", "${1}"))
    return cells.str.split(separator)
