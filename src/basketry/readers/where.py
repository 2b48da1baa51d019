"""Filters a table's lines by a SQL condition."""

from itertools import combinations

import polars as pl

from basketry.errors import OptionError
from basketry.model.items import clean
from basketry.readers.layouts import Roles
from basketry.readers.options import Reading
from basketry.readers.table import Table
from basketry.readers.values import Dates, Numbers

Reader = Numbers | Dates


class Condition:
    def __init__(self, table: Table, roles: Roles, reading: Reading) -> None:
        self._table, self._reading, self._sql = table, reading, str(reading.where)
        try:
            names = pl.sql_expr(self._sql).meta.root_names()
        except pl.exceptions.PolarsError as error:
            raise self._fault(error) from None
        self._columns = {name: table.find(name, "where") for name in names}
        self._ids = {*roles.basket, roles.item}
        self._readers: dict[str, Reader] | None = None

    @property
    def columns(self) -> list[int]:
        return list(self._columns.values())

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        if not frame.height:
            return frame
        if self._readers is None:
            self._readers = self._choose_readers(frame)
        values = {
            name: self._readers[name].read(frame)
            if name in self._readers
            else _plain(frame[str(at)])
            for name, at in self._columns.items()
        }
        kept = frame.filter(self._evaluate(pl.DataFrame(values, height=frame.height)))
        self._reading.notes.count(
            "Dropped", frame.height - kept.height, "line", "that where= rules out."
        )
        return kept

    def _choose_readers(self, frame: pl.DataFrame) -> dict[str, Reader]:
        """Read text as the numbers or dates that it looks like, unless the condition wants text."""
        readers: dict[str, Reader] = {}
        for name, at in self._columns.items():
            kinds = [Dates] if at in self._ids else [Numbers, Dates]
            if frame[str(at)].dtype == pl.String:
                options = (kind(self._table, at, self._reading) for kind in kinds)
                readers |= {
                    name: reader
                    for reader in options
                    if name not in readers and reader.mostly_fit(frame)
                }
        # Dates compared as text would silently be in the wrong order.
        optional = [
            n
            for n, r in readers.items()
            if isinstance(r, Numbers) or "like" in self._sql.casefold()
        ]
        failure = None
        for size in range(min(len(optional), 4) + 1):
            for as_text in combinations(optional, size):
                chosen = {name: reader for name, reader in readers.items() if name not in as_text}
                try:
                    self._evaluate(self._specimen(frame, chosen))
                except OptionError as error:
                    failure = failure or error
                else:
                    return chosen
        raise failure or AssertionError

    def _specimen(self, frame: pl.DataFrame, readers: dict[str, Reader]) -> pl.DataFrame:
        """One row of the right types."""
        kinds = {name: _plain(frame[str(at)].clear()).dtype for name, at in self._columns.items()}
        kinds |= {
            n: pl.Float64() if isinstance(r, Numbers) else pl.Datetime("us")
            for n, r in readers.items()
        }
        return pl.DataFrame(schema=kinds).clear(1)

    def _evaluate(self, values: pl.DataFrame) -> pl.Series:
        try:
            passed = values.sql(f"SELECT ({self._sql}\n) AS passed FROM self").to_series()
        except pl.exceptions.PolarsError as error:
            raise self._fault(error, values) from None
        if passed.dtype != pl.Boolean:
            raise OptionError(
                f"where={self._sql!r} is no condition. Compare it with something, as in 'Quantity > 0'."
            )
        return passed

    def _fault(self, error: Exception, values: pl.DataFrame | None = None) -> OptionError:
        texts = (
            []
            if values is None
            else [repr(column.name) for column in values if column.dtype == pl.String]
        )
        hint = f" These columns are text: {', '.join(texts)}." if texts else ""
        return OptionError(
            f"where={self._sql!r} cannot be applied: {str(error).splitlines()[0]}.{hint}"
        )


def _plain(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():
        return values.fill_nan(None)  # To Polars, NaN is greater than any number.
    return (
        clean(values.cast(pl.String))
        if values.dtype in (pl.String, pl.Categorical, pl.Enum)
        else values
    )
