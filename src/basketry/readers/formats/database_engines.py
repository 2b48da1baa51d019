"""The kinds of database that Basketry opens itself. A source is opened read-only."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import polars as pl

from basketry.errors import BasketryError, DataError
from basketry.extras import require
from basketry.options.uris import masked, with_encoded_password, without_password
from basketry.storage.formats import as_path

Outcome = TypeVar("Outcome")


class Engine(NamedTuple):
    name: str
    connect: Callable[..., Any]
    """From a path or a URI, and whether it is `read_only`, to a DB-API connection."""
    append: Callable[[Any, list[str], str, pl.DataFrame], None]
    """Adds rows through a cursor. It is given the table's name in parts, and as SQL."""
    tables: str
    """A query for the names of its tables and views."""
    signature: bytes | None = None
    """A pattern for the first bytes of its files. A server has none."""
    cursor_options: dict[str, Any] = {}  # noqa: RUF012
    lock: str | None = None
    """SQL that makes others who would write to a table wait, if they would not anyway."""


def _sqlite(path: Path, read_only: bool = True) -> Any:
    """Not by ADBC, whose driver fails at a column that changes its type."""
    import sqlite3

    return sqlite3.connect(
        f"{path.resolve().as_uri()}?mode={'ro' if read_only else 'rwc'}", uri=True
    )


def _duckdb(path: Path, read_only: bool = True) -> Any:
    return require("duckdb", "database").connect(path.resolve(), read_only=read_only)


def _postgresql(uri: str, read_only: bool = True) -> Any:
    driver = require("adbc_driver_postgresql.dbapi", "database")
    connection = driver.connect(with_encoded_password(uri), autocommit=not read_only)
    if read_only:
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION READ ONLY")
    return connection


def _append_sqlite(cursor: Any, _: list[str], name: str, rows: pl.DataFrame) -> None:
    cursor.executemany(
        f"INSERT INTO {name} VALUES ({','.join('?' * rows.width)})", rows.iter_rows()
    )


def _append_duckdb(cursor: Any, _: list[str], name: str, rows: pl.DataFrame) -> None:
    cursor.register("basketry_rows", rows)
    cursor.execute(f"INSERT INTO {name} SELECT * FROM basketry_rows")


def _append_postgresql(cursor: Any, parts: list[str], _: str, rows: pl.DataFrame) -> None:
    schema, table = [None, *parts][-2:]
    cursor.adbc_ingest(table, rows.to_arrow(), "append", db_schema_name=schema)


_STANDARD_TABLES = """
    SELECT CASE WHEN table_schema = current_schema() THEN '' ELSE table_schema || '.' END
        || table_name
    FROM information_schema.tables WHERE table_schema NOT IN ('information_schema', 'pg_catalog')
"""
_SQLITE_TABLES = """
    SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
"""
_SMALL_BATCHES = {"adbc_stmt_kwargs": {"adbc.postgresql.batch_size_hint_bytes": str(1 << 21)}}
_POSTGRESQL = Engine(
    "PostgreSQL",
    _postgresql,
    _append_postgresql,
    _STANDARD_TABLES,
    cursor_options=_SMALL_BATCHES,
    lock="LOCK TABLE {} IN EXCLUSIVE MODE",
)
_BY_SCHEME = {
    "postgresql": _POSTGRESQL,
    "postgres": _POSTGRESQL,
    "sqlite": Engine("SQLite", _sqlite, _append_sqlite, _SQLITE_TABLES, rb"SQLite format 3\0"),
    "duckdb": Engine("DuckDB", _duckdb, _append_duckdb, _STANDARD_TABLES, rb"(?s).{8}DUCK..\0\0"),
}
_SCHEME_BY_SUFFIX = dict.fromkeys([".db", ".sqlite", ".sqlite3"], "sqlite") | {".duckdb": "duckdb"}


@dataclass(frozen=True)
class Location:
    engine: Engine
    place: Path | str = field(repr=False)
    """A file, or a URI that may hold a password."""

    @property
    def name(self) -> str:
        """For messages."""
        return str(self.place) if isinstance(self.place, Path) else "the database"


def explained(
    work: Callable[[], Outcome], source: object, kind: type[BasketryError], doing: str
) -> Outcome:
    """Do some work on a `Location` or a connection, with a driver's errors as ours."""
    try:
        return work()
    except (BasketryError, MemoryError):
        raise
    except Exception as error:  # Drivers' errors have no other base in common.
        cause = str(error) or type(error).__name__
    # Out here, so that the driver's error is not chained: it may hold a password.
    name = "the database"
    if isinstance(source, Location):
        name, cause = source.name, without_password(cause, str(source.place))
    raise kind(f"{doing} {name}: {' '.join(cause.split())}")


def file_location(path: Path) -> Location | None:
    """By its first bytes, since a name such as shop.db tells nothing."""
    start = b""
    with suppress(OSError):  # The reader of files will say what is wrong.
        if path.is_file():
            with path.open("rb", buffering=0) as file:
                start = file.read(16)
                file.seek(-len(start), os.SEEK_CUR)  # /dev/stdin may share its position.
    engines = (e for e in _BY_SCHEME.values() if e.signature and re.match(e.signature, start))
    return next((Location(engine, path) for engine in engines), None)


def new_location(path: Path) -> Location | None:
    """A database that is yet to be made, by its name. SQLite leaves an empty file until then."""
    scheme = _SCHEME_BY_SUFFIX.get(path.suffix.lower())
    is_new = not path.exists() or (scheme == "sqlite" and not path.stat().st_size)
    return Location(_BY_SCHEME[scheme], path) if scheme and is_new else None


def uri_location(uri: str, may_be_new: bool = False) -> Location:
    """As SQLAlchemy writes them: a driver may follow the scheme, and a path has a third slash."""
    parts = re.fullmatch(r"(?s)(\w+)(?:\+\w+)?://(.*)", uri)
    if not parts or not (engine := _BY_SCHEME.get(parts[1].lower())):
        raise DataError(
            f"There is no file {masked(uri)[:200]!r}, and a URI must start with postgresql://, "
            "sqlite:// or duckdb://. For another database, pass an open connection in Python."
        )
    if not engine.signature:
        return Location(engine, f"postgresql://{parts[2]}")
    path = as_path(parts[2].removeprefix("/"))
    if not (path.is_file() or (may_be_new and path.parent.is_dir())):
        raise DataError(
            f"There is no file at {masked(uri)!r}. Three slashes start a relative path, and four "
            "an absolute one."
        )
    return Location(engine, path)
