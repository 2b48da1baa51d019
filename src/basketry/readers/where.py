"""Filters a table's lines by a SQL condition."""

import re
from itertools import islice, product

import polars as pl

from basketry.errors import OptionError
from basketry.model.items import clean
from basketry.readers.frames import as_text
from basketry.readers.options import Reading
from basketry.readers.roles import Roles
from basketry.readers.table import Table
from basketry.readers.values import Dates, Flags, Numbers, Times, Values

Readers = dict[str, Values | None]
"""By the name in the condition. None leaves a column as it is."""


class Condition:
    def __init__(self, table: Table, roles: Roles, reading: Reading) -> None:
        self._table, self._reading, self._sql = table, reading, str(reading.where)
        try:
            names = pl.sql_expr(self._sql).meta.root_names()
        except pl.exceptions.PolarsError as error:
            hint = " A column's name goes in double quotes if it has spaces or is a word of SQL."
            raise self._fault(error, hint) from None
        self._columns = {name: table.find(name, "where") for name in names}
        self._ids = {*roles.basket, roles.item}
        self._readers: Readers | None = None

    @property
    def columns(self) -> list[int]:
        return list(self._columns.values())

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        if not frame.height:
            return frame
        frame_to_read = frame.with_columns(_plain(frame[str(at)]) for at in set(self.columns))
        if self._readers is None:
            self._readers = self._choose_readers(frame_to_read)
        values = {
            name: reader.read(frame_to_read)
            if reader
            else _trimmed(frame_to_read[str(self._columns[name])])
            for name, reader in self._readers.items()
        }
        kept = frame.filter(self._evaluate(pl.DataFrame(values, height=frame.height)))
        self._reading.notes.count(
            "Dropped", frame.height - kept.height, "line", "that where= rules out."
        )
        return kept

    def _choose_readers(self, frame: pl.DataFrame) -> Readers:
        """The first ways to read the columns under which the condition makes sense."""
        failures = []
        for choice in islice(product(*(self._ways(frame, name) for name in self._columns)), 100):
            readers = dict(zip(self._columns, choice, strict=True))
            kinds = {
                n: r.KIND if r else frame[str(self._columns[n])].dtype for n, r in readers.items()
            }
            try:
                self._evaluate(pl.DataFrame({n: [None] for n in kinds}, kinds, height=1))
            except OptionError as error:
                failures.append(error)
            else:
                return readers
        raise failures[0]

    def _ways(self, frame: pl.DataFrame, name: str) -> list[Values | None]:
        at = self._columns[name]
        if frame[str(at)].dtype != pl.String:
            return [None]
        # Compared with quoted text for equality, a column is that text, whatever it looks like.
        equals_text = re.search(
            rf"""\b{re.escape(name)}"?\s*(=|!=|<>|(not\s+)?(in|i?like))\s*\(?\s*'""",
            self._sql,
            re.I,
        )
        kinds = [Dates, Times] if at in self._ids or equals_text else [Numbers, Flags, Dates, Times]
        ways: list[Values | None] = [kind(self._table, at, self._reading) for kind in kinds]
        ways = [way for way in ways if way and way.mostly_fit(frame)]
        # As text, numbers and dates would silently be in the wrong order.
        return [*ways, None] if equals_text or not ways else ways

    def _evaluate(self, values: pl.DataFrame) -> pl.Series:
        try:
            passed = values.sql(f"SELECT ({self._sql}\n) AS passed FROM self").to_series()
        except pl.exceptions.PolarsError as error:
            texts = ", ".join(repr(column.name) for column in values if column.dtype == pl.String)
            raise self._fault(
                error, f" These columns are text: {texts}." if texts else ""
            ) from None
        if passed.dtype != pl.Boolean:
            raise OptionError(
                f"where={self._sql!r} is no condition. Compare it with something, as in 'Quantity "
                "> 0'."
            )
        return passed

    def _fault(self, error: Exception, hint: str) -> OptionError:
        return OptionError(
            f"where={self._sql!r} cannot be applied: {str(error).splitlines()[0]}.{hint}"
        )


def _plain(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():
        return values.fill_nan(None)  # To Polars, NaN is greater than any number.
    return as_text(values) if values.dtype in (pl.Categorical, pl.Enum, pl.Object) else values


def _trimmed(values: pl.Series) -> pl.Series:
    return clean(values) if values.dtype == pl.String else values
