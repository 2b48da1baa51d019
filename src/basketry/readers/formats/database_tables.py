"""Replaces the rows of a database table in one transaction, so readers see the old or the new.

The table itself stays, and with it its indexes, its grants and the views that use it.
"""

import math
import os
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self, cast

import polars as pl

from basketry.errors import OptionError, OutputError
from basketry.options.uris import is_uri
from basketry.readers.formats.database_engines import (
    Location,
    explained,
    file_location,
    new_location,
    uri_location,
)
from basketry.storage.destination import check_writable
from basketry.storage.formats import as_path

_TYPES = {pl.String: "TEXT", pl.Int64: "BIGINT", pl.Float64: "DOUBLE PRECISION"}


@dataclass(frozen=True)
class Table:
    location: Location
    parts: list[str]
    """Its name, after its schema's if it has one."""

    @classmethod
    def at(cls, database: str | os.PathLike[str], table: str) -> Self:
        if not all(parts := table.split(".")) or len(parts) > 2:
            raise OptionError(f"table must be such as 'related' or 'shop.related', not {table!r}.")
        if not isinstance(database, str | os.PathLike):
            raise OptionError(f"database must be a URI or a file, not a {type(database).__name__}.")
        found: Location | None
        if is_uri(database):
            found = uri_location(str(database), may_be_new=True)
        elif not (found := file_location(path := as_path(database)) or new_location(path)):
            raise OptionError(
                f"There is no SQLite or DuckDB database at {database}. To make one, give a new "
                "name that ends in .db or .duckdb."
            )
        if isinstance(found.place, Path):
            check_writable(found.place)
        return cls(found, parts)

    def replace_rows(self, frame: pl.DataFrame) -> None:
        doing = f"Cannot write the table {'.'.join(self.parts)} of"
        explained(lambda: self._replace_rows(frame), self.location, OutputError, doing)

    def _replace_rows(self, frame: pl.DataFrame) -> None:
        """After a failure or a kill, the database undoes what was never committed."""
        engine, name = self.location.engine, ".".join(map(_quoted, self.parts))
        frame = frame.cast({pl.selectors.integer(): pl.Int64})
        columns = ", ".join(f"{_quoted(c.name)} {_TYPES[c.dtype.base_type()]}" for c in frame)
        with (
            closing(engine.connect(self.location.place, read_only=False)) as connection,
            closing(connection.cursor()) as cursor,
        ):
            cursor.execute("BEGIN")
            cursor.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
            if engine.lock:
                cursor.execute(engine.lock.format(name))
            self._require_columns(cursor, name, frame.columns)
            cursor.execute(f"DELETE FROM {name}")
            engine.append(cursor, self.parts, name, frame)
            for column in frame:
                self._require_unchanged(cursor, name, column)
            cursor.execute("COMMIT")

    def _require_columns(self, cursor: Any, name: str, wanted: list[str]) -> None:
        """A slip in the name must not empty another table."""
        cursor.execute(f"SELECT * FROM {name} LIMIT 0")
        found = [column[0] for column in cursor.description]
        cursor.fetchall()
        if found != wanted:
            raise OutputError(
                f"The table {'.'.join(self.parts)} has other columns, so it was left as it is. It "
                f"has {', '.join(found)}, and needs just {', '.join(wanted)}, in that order. "
                "Choose another name, or drop it first."
            )

    def _require_unchanged(self, cursor: Any, name: str, column: pl.Series) -> None:
        """A database converts values to the types of its columns, which may turn "007" into 7."""
        if (lost := _lost_value(cursor, name, column)) is not None:
            raise OutputError(
                f"The column {column.name} of the table {'.'.join(self.parts)} would not keep "
                f"{lost!r}, so the table was left as it is. Make that column "
                f"{_TYPES[column.dtype.base_type()]}, or drop the table first."
            )


def _lost_value(cursor: Any, name: str, column: pl.Series) -> Any:
    """One that was written and does not come back, if any. A float may come back rounded."""
    own = _quoted(column.name)
    if column.dtype.is_float():  # PostgreSQL would take its bytes for an integer's.
        cursor.execute(f"SELECT MAX(CAST({own} AS DOUBLE PRECISION)) FROM {name}")
        (largest,), written = cursor.fetchall()[0], cast(float, column.max())
        kept = column.is_empty() or math.isclose(largest, written, rel_tol=1e-6, abs_tol=1)
        return None if kept else written
    cursor.execute(f"SELECT DISTINCT {own}, CAST({own} AS TEXT) FROM {name}")
    stored = set(chain.from_iterable(cursor.fetchall()))
    values = column.drop_nulls().unique(maintain_order=True)
    return next((value for value in values if stored.isdisjoint([value, str(value)])), None)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
