"""`amount=`: what each order line is worth."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.model.amounts import Amounts
from basketry.options.reading import Reading
from basketry.readers.detect.roles import Roles
from basketry.readers.raw_table import RawTable
from basketry.readers.values.money import Money, exact
from basketry.readers.values.sql_expression import Expression


class LineAmounts:
    def __init__(self, table: RawTable, roles: Roles, reading: Reading) -> None:
        self._table, self._column = table, roles.amount
        if roles.amount is None:
            ids = {*roles.basket, roles.item}
            self._sql = Expression("amount", str(reading.amount), table, reading, ids, exact=True)
        else:
            self._money = Money(table, roles.amount, reading)

    @property
    def columns(self) -> list[int]:
        return self._sql.columns if self._column is None else [self._column]

    def read(self, frame: pl.DataFrame, counted: pl.Series) -> Amounts:
        """Only the lines that are `counted` need an amount. The others are about to be dropped."""
        lines, units = frame.filter(counted), np.zeros(frame.height, np.int64)
        if not lines.height:
            return Amounts(units, 0)
        found = self._evaluate(lines) if self._column is None else self._money.read(lines)
        if found.null_count():
            row = found.is_null().arg_max() or 0
            blank = (at for at in self.columns if lines[str(at)][row] in (None, ""))
            place = self._table.place(lines, row, next(blank, next(iter(self.columns), 0)))
            raise DataError(
                f"{place}: the amount is missing, or no number. Leave such lines out with where=, "
                "or count them as nothing, as with amount='COALESCE(Price, 0)'."
            )
        amounts = Amounts.of(found)
        units[counted.to_numpy()] = amounts.units
        return replace(amounts, units=units)

    def _evaluate(self, lines: pl.DataFrame) -> pl.Series:
        values = self._sql.evaluate(lines)
        if not values.dtype.is_numeric():
            raise self._sql.fault(f"gives values of type {values.dtype}, and not numbers.")
        return exact(values)
