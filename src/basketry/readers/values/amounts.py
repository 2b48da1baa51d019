"""`amount=` and `quantity=`: what each order line is worth, and how many units it has."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.model.amounts import Amounts
from basketry.options.reading import Reading
from basketry.readers.detect.roles import Roles
from basketry.readers.formats.frames import as_text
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
        if not (lines := frame.filter(counted)).height:
            return Amounts(np.zeros(frame.height, np.int64), 0)
        found = self._evaluate(lines) if self._column is None else self._money.read(lines)
        if found.null_count():
            row = found.is_null().arg_max() or 0
            blank = (at for at in self.columns if lines[str(at)][row] in (None, ""))
            place = self._table.place(lines, row, next(blank, next(iter(self.columns), 0)))
            raise DataError(
                f"{place}: the amount is missing, or no number. Leave such lines out with where=, "
                "or count them as nothing, as with amount='COALESCE(Price, 0)'."
            )
        return _spread(found, counted)

    def _evaluate(self, lines: pl.DataFrame) -> pl.Series:
        values = self._sql.evaluate(lines)
        if not values.dtype.is_numeric():
            raise self._sql.fault(f"gives values of type {values.dtype}, and not numbers.")
        return exact(values)


class LineQuantities:
    """A line with a blank quantity counts as one unit."""

    def __init__(self, table: RawTable, column: int, reading: Reading) -> None:
        self._column, self._numbers = column, Money(table, column, reading)
        self._is_guess, self._fits = reading.quantity is None, True if reading.quantity else None

    def read(self, frame: pl.DataFrame, counted: Callable[[], pl.Series]) -> Amounts | None:
        cells = frame[str(self._column)]
        if cells.dtype == pl.String or cells.dtype.is_integer():
            whole = cells.cast(pl.Int32, strict=False)
            if not whole.null_count():
                self._fits = self._fits or bool(len(whole)) or None
                return Amounts(whole.shrink_dtype().to_numpy(), 0)
        if cells.dtype == pl.String:  # Such as "2 EA".
            frame = frame.with_columns(
                cells.str.replace(r"^(\s*\S*\d\S*)\s+\pL{1,5}\.?\s*$", "${1}")
            )
        if self._fits is None:  # A column called "Units" may hold "kg" and "each".
            self._fits = self._numbers.mostly_fit(frame.with_columns(as_text(frame[cells.name])))
        if not self._fits or not (lines := counted()).any():
            return None
        try:
            return _spread(self._numbers.read(frame.filter(lines)).fill_null(1), lines)
        except DataError as error:
            hint = " If it is no quantity, pass quantity=False." if self._is_guess else ""
            raise DataError(f"{error}{hint}") from None


def _spread(values: pl.Series, counted: pl.Series) -> Amounts:
    """The values of the counted lines, and 1 for each other."""
    amounts, units = Amounts.of(values), np.ones(len(counted), np.int64)
    units[counted.to_numpy()] = amounts.units
    return replace(amounts, units=units)
