"""A query's rows, kept in memory while they are few, and then in a temporary file.

A cursor can be read once, and a query may give other rows the next time. And in SQLite the last
row may change a column's type, which loading must know from the first.
"""

import io
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import IO

import polars as pl

from basketry.errors import DataError, OutputError
from basketry.readers.formats.database_cursors import as_texts, has_long_numbers
from basketry.readers.formats.frames import converting, sliced_table
from basketry.readers.raw_table import RawTable
from basketry.runtime.context import guard

_MEMORY_SHARE = 8  # Rows stay in memory until they take this part of max_memory.
_CELL_BYTES = 8  # Polars' estimate leaves out where each text is.
_DAYS = -719_162, 2_932_896  # Since 1970, of the years 1 to 9999.


class FetchedRows:
    def __init__(self, names: Sequence[str]) -> None:
        self.height = 0
        self._names = names
        self._types = [_ColumnType() for _ in names]
        self._memory_left = guard().budget // _MEMORY_SHARE
        self._in_memory: list[pl.DataFrame] = []
        self._on_disk: list[tuple[int, int]] = []
        """Where each later batch starts in the file, and its size."""

    def add(self, columns: Sequence[pl.Series]) -> None:
        for kind, column in zip(self._types, columns, strict=True):
            kind.see(column)
        frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
        self.height += frame.height
        self._memory_left -= int(frame.estimated_size()) + _CELL_BYTES * frame.height * frame.width
        if self._memory_left > 0:
            self._in_memory.append(frame)
        else:
            self._write(frame)

    def table(self) -> RawTable:
        """Of the rows so far."""
        kinds = [kind.common() for kind in self._types]

        def slices(columns: list[int], rows: int) -> Iterator[pl.DataFrame]:
            for frame in self._frames():
                cast = {}
                for at in columns:
                    with converting(f"Column {self._names[at]!r}"):
                        cast[str(at)] = _cast(frame[str(at)], kinds[at])
                yield from pl.DataFrame(cast or None, height=frame.height).iter_slices(rows)

        lists = [at for at, kind in enumerate(kinds) if isinstance(kind, pl.List | pl.Array)]
        table = sliced_table("the query's result", self._names, slices, list_columns=lists)
        return table.with_short_batches()

    @cached_property
    def _file(self) -> IO[bytes]:
        """It has no name, so it is gone however the process ends."""
        file = tempfile.TemporaryFile(prefix="basketry-")  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def _write(self, frame: pl.DataFrame) -> None:
        frame.write_ipc(content := io.BytesIO())
        try:
            self._on_disk.append((self._file.tell(), self._file.write(content.getbuffer())))
            self._file.flush()
        except OSError as error:
            raise OutputError(
                f"Cannot keep the query's rows in {tempfile.tempdir or 'a temporary folder'}: "
                f"{error.strerror}. Free some space there, or set TMPDIR to another folder."
            ) from None

    def _frames(self) -> Iterator[pl.DataFrame]:
        yield from self._in_memory
        for start, size in self._on_disk:
            self._file.seek(start)
            yield pl.read_ipc(self._file.read(size))


class _ColumnType:
    """The one type that holds all the batches of a column."""

    def __init__(self) -> None:
        self._seen: dict[pl.DataType, None] = {}
        self._if_empty: pl.DataType = pl.String()
        self._has_long_integers = False

    def see(self, column: pl.Series) -> None:
        if column.dtype == pl.List and not column.explode(empty_as_null=True).count():
            self._if_empty = column.dtype
        elif column.count():
            self._seen[column.dtype] = None
            self._has_long_integers |= column.dtype.is_integer() and has_long_numbers(column)

    def common(self) -> pl.DataType:
        kinds = list(self._seen) or [self._if_empty]
        if len(kinds) == 1:
            return kinds[0]
        numbers = all(kind.is_numeric() for kind in kinds) and not self._has_long_integers
        if numbers or all(kind == pl.List for kind in kinds):
            frames = (pl.DataFrame(schema={"": kind}) for kind in kinds)
            return pl.concat(frames, how="vertical_relaxed").dtypes[0]
        return pl.String()


def _cast(column: pl.Series, kind: pl.DataType) -> pl.Series:
    if column.dtype in (pl.Date, pl.Datetime) and not column.dt.epoch("d").is_between(*_DAYS).all():
        raise DataError("It has a date such as 'infinity'. Make that NULL in the query.")
    if column.dtype == kind:
        return column
    if not column.count():
        return pl.Series(dtype=kind).clear(len(column))
    return as_texts(column) if kind == pl.String else column.cast(kind)
