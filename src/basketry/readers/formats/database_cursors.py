"""The rows of a DB-API cursor as columns of Polars, a batch at a time."""

import re
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from decimal import Decimal
from operator import itemgetter
from typing import Any

import polars as pl

from basketry.errors import DataError
from basketry.extras import require
from basketry.readers.formats.frame_columns import (
    CONVERSION_ERRORS,
    from_arrow,
    from_python,
    holds_lists,
    polars_has,
)
from basketry.readers.formats.frames import as_cell
from basketry.readers.values.spellings import LONG

_BATCH_CELLS = 1 << 18
_LAST_SEMICOLON = re.compile(r""";(?:\s|--[^\n'"$]*+)*$""")
_UUID = r"(.{8})(.{4})(.{4})(.{4})(.{12})"


def executed(cursor: Any, query: str) -> Any:
    """What gives the query's rows."""
    if _is_duckdb(cursor):
        return cursor.sql(query)  # A relation, which makes Arrow batches without a copy.
    if _is_adbc(cursor):  # For PostgreSQL, it puts the query within COPY (...).
        query = _LAST_SEMICOLON.sub("", query) + "\n"
    cursor.execute(query)
    return cursor


def column_names(cursor: Any) -> list[str]:
    """Empty if it has no result."""
    if not hasattr(cursor, "description"):  # A result of SQLAlchemy's.
        return list(map(str, cursor.keys()))
    if cursor.description is None and getattr(cursor, "name", None):
        cursor.fetchmany(0)  # Only then does a server-side cursor of psycopg2's describe itself.
    return [column[0] for column in cursor.description or ()]


def batches_of(cursor: Any, names: Sequence[str]) -> Generator[list[pl.Series]]:
    """A column's type may differ from batch to batch, but is never Object."""
    size = max(1, _BATCH_CELLS // len(names))
    if _is_duckdb(cursor):
        require("pyarrow", "database")
        with warnings.catch_warnings(action="ignore"):  # That a relation would be faster.
            reader = cursor.to_arrow_reader(size)
        if reader is not None:
            with reader:  # Until it is closed, its connection takes no other query.
                yield from _from_arrow_batches(reader, size)
    elif _is_adbc(cursor) and not cursor.rownumber:  # Its reader would skip a batch that was begun.
        require("pyarrow", "database")
        yield from _from_arrow_batches(cursor.fetch_record_batch(), size)
    else:
        yield from _from_rows(cursor, names, size)


def as_texts(values: Iterable[Any]) -> pl.Series:
    """For mixed or unusual types. 101, 101.0 and "101" are then the same, as in a text file."""
    return pl.Series(list(map(_text, values)), dtype=pl.String)


def has_long_numbers(column: pl.Series) -> bool:
    """Whether floats may not hold all its digits."""
    ends: Any = column.min(), column.max()
    return any(abs(end or 0) >= LONG for end in ends)


def _is_duckdb(cursor: Any) -> bool:
    return hasattr(cursor, "to_arrow_reader")


def _is_adbc(cursor: Any) -> bool:
    return hasattr(cursor, "adbc_statement")


def _text(value: Any) -> str | None:
    if isinstance(value, bytes | bytearray | memoryview):
        return value.hex()
    return None if value is None else as_cell(value)


def _from_rows(cursor: Any, names: Sequence[str], size: int) -> Iterator[list[pl.Series]]:
    while rows := cursor.fetchmany(size):
        yield [_from_values(list(map(itemgetter(key), rows))) for key in _keys(rows[0], names)]


def _keys(row: Any, names: Sequence[str]) -> Iterable[str | int]:
    """Where a row has each column's value."""
    if isinstance(row, Mapping) and all(name in row for name in names):
        return names
    if isinstance(row, str | bytes) or not isinstance(row, Sized) or len(row) != len(names):
        raise DataError(
            f"A cursor's row is a tuple or a dict with a value for each column, but here it is a "
            f"{type(row).__name__}. Use the driver's usual rows."
        )
    return row if isinstance(row, Mapping) else range(len(names))


def _from_values(values: list[Any]) -> pl.Series:
    # Other things can be iterated too, such as a network, but only an array is a basket.
    if holds_lists(values) and not set(map(type, values)) <= {list, type(None)}:
        return as_texts(values)
    with suppress(*CONVERSION_ERRORS):
        column = from_python(values)
        rounded = column.dtype.is_float() and has_long_numbers(column) and int in map(type, values)
        if column.dtype != pl.Object and not rounded:
            return column
    if holds_lists(values):
        return from_python([list(map(_text, array or ())) for array in values])
    return as_texts(values)


def _from_arrow_batches(reader: Any, size: int) -> Iterator[list[pl.Series]]:
    """Small batches are joined, as each costs time in every later step."""
    import pyarrow as pa

    def joined(batches: list[Any]) -> list[pl.Series]:
        columns = pa.Table.from_batches(batches).columns
        return list(map(_from_arrow_column, columns, reader.schema))

    held, rows = [], 0
    for batch in reader:
        held.append(batch)
        rows += len(batch)
        if rows >= size:
            yield joined(held)
            held, rows = [], 0
    if rows:
        yield joined(held)


def _from_arrow_column(column: Any, field: Any) -> pl.Series:
    import pyarrow as pa

    if isinstance(field.type, pa.OpaqueType | pa.UuidType | pa.JsonType):
        column = pa.chunked_array([chunk.storage for chunk in column.chunks])
    if not (polars_has(column.type) or pa.types.is_timestamp(column.type)):
        return _from_values(column.to_pylist())
    values, in_postgresql = from_arrow(column), (field.metadata or {}).get(b"POSTGRESQL:type")
    if isinstance(field.type, pa.UuidType):
        return values.bin.encode("hex").str.replace(_UUID, "$1-$2-$3-$4-$5")
    if in_postgresql == b"money":  # It comes as cents.
        return values.cast(pl.Decimal(38, 2)) * Decimal("0.01")
    return values.cast(pl.String) if in_postgresql == b"citext" else values
