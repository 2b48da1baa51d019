"""`fill_down=`: many exports write an order's id and status only on its first line."""

import polars as pl

from basketry.options.reading import Reading
from basketry.readers.detect.roles import Roles
from basketry.readers.formats.frames import as_text
from basketry.readers.raw_table import RawTable


class FillDown:
    """A blank id continues the basket above. Another blank is filled only from its own basket."""

    def __init__(self, table: RawTable, roles: Roles, reading: Reading) -> None:
        self.columns = [table.find(name, "fill_down") for name in reading.fill_down]
        self._keys = list(map(str, roles.basket))
        self._item = roles.item
        self._last: pl.DataFrame | None = None

    def __call__(self, cells: pl.DataFrame) -> pl.DataFrame:
        if not self.columns or not cells.height:
            return cells
        cells = self._without_totals(cells)
        names = list(dict.fromkeys(map(str, self.columns)))
        own = pl.DataFrame([blanks_as_nulls(cells[n]) for n in dict.fromkeys(names + self._keys)])
        rows = own if self._last is None else pl.concat([self._last, own], how="vertical_relaxed")
        rows = rows.with_columns(
            pl.col(name).forward_fill() for name in names if name in self._keys
        )
        basket = pl.struct(self._keys).rle_id() if self._keys else pl.repeat(0, pl.len())
        rows = rows.with_columns(pl.col(names).forward_fill().over(basket))
        self._last = rows.tail(1)
        return cells.with_columns(rows.tail(cells.height)[names])

    def _without_totals(self, cells: pl.DataFrame) -> pl.DataFrame:
        """A row of totals has no id either, but it continues no basket."""
        if not self._keys or self._item is None or cells[str(self._item)].dtype != pl.String:
            return cells
        items = cells[str(self._item)]
        is_total = items.str.contains(r"(?i)^\s*(grand |sub-?)?totals?\W*$").fill_null(False)
        return cells.filter(~(is_total & blanks_as_nulls(cells[self._keys[0]]).is_null()))


def blanks_as_nulls(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.Object:
        cells = as_text(cells)
    if cells.dtype == pl.String:
        return cells.set((cells.str.strip_chars() == "").fill_null(False), None)
    return cells.fill_nan(None) if cells.dtype.is_float() else cells
