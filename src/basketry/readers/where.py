"""Filters a table's lines by a SQL condition."""

import polars as pl

from basketry.readers.expression import Expression
from basketry.readers.options import Reading
from basketry.readers.roles import Roles
from basketry.readers.table import Table


class Condition:
    def __init__(self, table: Table, roles: Roles, reading: Reading) -> None:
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
