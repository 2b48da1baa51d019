"""A database as a source: a cursor, or `query=` with a connection, a file or a URI."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from basketry.errors import DataError, OptionError
from basketry.feedback import first_few
from basketry.options.reading import Reading
from basketry.readers.formats.database_cursors import batches_of, column_names, executed
from basketry.readers.formats.database_engines import Location, explained
from basketry.readers.formats.database_rows import FetchedRows
from basketry.readers.raw_table import RawTable


def is_cursor(data: object) -> bool:
    """DuckDB's connection is one too. Its relations can be read again, and count as frames."""
    return callable(getattr(data, "fetchmany", None)) and not hasattr(data, "__arrow_c_stream__")


def is_connection(data: object) -> bool:
    return callable(getattr(data, "cursor", None))


class Database:
    """Its rows are fetched once, on the calling thread, however often they are read."""

    def __init__(self, source: Location | Any) -> None:
        self._source = source
        self._table: RawTable | None = None

    @property
    def files(self) -> list[Path]:
        place = self._source.place if isinstance(self._source, Location) else None
        return [place] if isinstance(place, os.PathLike) else []

    def table(self, reading: Reading, check: Callable[[RawTable], object]) -> RawTable:
        """`check` sees the columns before any row is fetched, so a misspelled name costs none."""
        reading.check_format("database", "a database")
        if self._table is None:
            fetch = partial(self._fetch, reading.query, check)
            self._table = explained(fetch, self._source, DataError, "Cannot read")
        return self._table

    def _fetch(self, query: str | None, check: Callable[[RawTable], object]) -> RawTable:
        with self._cursor(query) as cursor:
            if cursor is None or not (names := column_names(cursor)):
                raise DataError(
                    "The query gives no result. Pass a SELECT."
                    if query
                    else "The cursor has no result. Execute a SELECT on it first, or pass query=."
                )
            rows = FetchedRows(names)
            check(rows.table())
            with _closing_on_failure(cursor), closing(batches_of(cursor, names)) as batches:
                for batch in batches:
                    rows.add(batch)
        if not query and not rows.height:  # DB-API cannot tell these two apart.
            raise DataError(
                "The cursor has no rows: its query found none, or they have been fetched. A "
                "cursor can be read once, so execute it again, or keep what load returns."
            )
        return rows.table()

    @contextmanager
    def _cursor(self, query: str | None) -> Iterator[Any]:
        """Whatever is opened here is closed, and whatever the user opened is left open."""
        source, options = self._source, {}
        with ExitStack() as opened:
            if isinstance(source, Location):
                options = source.engine.cursor_options
                source = opened.enter_context(closing(source.engine.connect(source.place)))
            elif not query and not is_cursor(source):
                raise OptionError("A connection needs query=, with the SQL that selects its rows.")
            if not is_cursor(source):
                source = opened.enter_context(closing(source.cursor(**options)))
            if not query and isinstance(self._source, Location):
                raise _needs_query(self._source, source)
            yield executed(source, query) if query else source


@contextmanager
def _closing_on_failure(cursor: Any) -> Iterator[None]:
    """Or a second try would get only the rows that are left."""
    try:
        yield
    except BaseException:
        if not is_connection(cursor):  # DuckDB has given up the whole result already.
            with suppress(Exception):
                cursor.close()
        raise


def _needs_query(location: Location, cursor: Any) -> OptionError:
    cursor.execute(location.engine.tables)
    names = sorted(name for (name,) in cursor.fetchall())
    listed = first_few(map(repr, names), len(names), 25)
    return OptionError(
        f"{location.name if isinstance(location.place, Path) else 'This'} is a "
        f"{location.engine.name} database. Pass query= with the SQL that selects its rows. "
        + (f"Its tables are {listed}." if names else "It has no tables.")
    )
