"""Filters a table's lines by a SQL condition."""

import polars as pl

from basketry.options.reading import Reading
from basketry.readers.detect.roles import Roles
from basketry.readers.raw_table import RawTable
from basketry.readers.values.sql_expression import Expression


class Condition:
    def __init__(self, table: RawTable, roles: Roles, reading: Reading) -> None:
        ids = {*roles.basket, roles.item}
        self._expression = Expression("where", str(reading.where), table, reading, ids)
        self._notes = reading.notes

    @property
    def columns(self) -> list[int]:
        return self._expression.columns

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        if not frame.height:
            return frame
        passed = self._expression.evaluate(frame)
        if passed.dtype != pl.Boolean:
            raise self._expression.fault(
                "is no condition. Compare it with something, as in 'Quantity > 0'."
            )
        kept = frame.filter(passed)
        self._notes.count("Dropped", frame.height - kept.height, "line", "that where= rules out.")
        return kept
