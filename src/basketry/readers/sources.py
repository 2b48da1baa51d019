"""What the user gave to be read: some files, a database, or an object."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import polars as pl

from basketry.errors import DataError, OptionError
from basketry.options.reading import Layout, Reading
from basketry.options.uris import is_uri
from basketry.readers.detect.heuristics import names_basket, names_item
from basketry.readers.detect.roles import Roles
from basketry.readers.formats.database import Database, is_connection, is_cursor
from basketry.readers.formats.database_engines import file_location, uri_location
from basketry.readers.formats.files import WORKBOOKS, blaming, find_files, open_table, suffix_of
from basketry.readers.formats.folders import HTML, TEXT, files_below
from basketry.readers.formats.frames import arrow_table, pandas_table, polars_table
from basketry.readers.formats.text_files import STDIN
from basketry.readers.raw_table import RawTable
from basketry.runtime.context import guard, notes

_ONLY_FILES = "weblog", "text", "links"
_LOG_LINE = re.compile(r'\] "|\n| - \S+ \[')
_STDIN_FILE = Path("/dev/stdin")  # It leads to the file in `basketry rules - < orders.csv`.


@dataclass(frozen=True, eq=False)
class Source:
    """Nothing is read until it is asked for, and if it is `repeatable` that may be many times."""

    data: Any
    names: Sequence[str | os.PathLike[str]] = ()
    """The files, folders and patterns that it gives, if it is not the data itself."""
    paths: Sequence[Path] = ()
    """What those match."""

    @classmethod
    def of(cls, data: Any, layout: Layout | None = None) -> Self:
        names = data if isinstance(data, list | tuple) else [data]
        if layout in _ONLY_FILES:
            # A log's lines, given in place of its name, must not be quoted as a missing file.
            if not names or not all(map(_may_be_a_name, names)):
                folder = "" if layout == "weblog" else "a folder, "
                raise OptionError(
                    f"layout={layout!r} takes {folder}a file, a pattern or a list of them."
                )
            return cls(data, names, find_files(names))
        if is_cursor(data) or is_connection(data):
            return cls(Database(data))
        if not (isinstance(data, str) or (names and all(map(_is_path, names)))):
            return cls(data)
        servers = [uri_location(str(name)) for name in names if is_uri(name)]
        paths = find_files([name for name in names if not is_uri(name)])
        if not (databases := servers or list(filter(None, map(file_location, paths)))):
            return cls(data, names, paths)
        if len(servers) + len(paths) > 1:
            raise OptionError(
                f"A database is read alone, but {databases[0].name} is one of several."
            )
        return cls(Database(databases[0]))

    @property
    def in_memory(self) -> bool:
        return not self.paths and not isinstance(self.data, pl.LazyFrame | Database)

    @property
    def repeatable(self) -> bool:
        """Whether it can be read again from the start, which a pipe cannot."""
        return not self.in_memory and all(path.is_file() for path in self.paths)

    def input_files(self) -> list[Path]:
        """All the files that are read, as paths that hold if the working folder changes."""
        files = self.data.files if isinstance(self.data, Database) else []
        if isinstance(self.data, pl.LazyFrame):  # Its plan names the first file of each scan.
            plan = self.data.explain(optimized=False)
            files += map(
                Path, re.findall(r"(?m) SCAN \[(.*?)(?:, \.\.\. \d+ other sources?)?\]$", plan)
            )
        for match in self.paths:
            if match.is_dir():
                files += [path for path in files_below(match) if suffix_of(path) in HTML + TEXT]
            else:
                files.append(_STDIN_FILE if match == STDIN else match)
        return [path.absolute() for path in files]

    def start_reading(self) -> Sequence[Path]:
        """The paths. Their size lets the guard judge the whole by its first part."""
        if len(self.paths) > 1:
            notes().say(f"Read {len(self.paths):,} files as one.")
        if self.repeatable and not any(suffix_of(path) in WORKBOOKS for path in self.paths):
            guard().size = sum(path.stat().st_size for path in self.paths)
        return self.paths

    def tables(self, reading: Reading, user: str) -> Iterator[RawTable]:
        """Each file, or the frame. `user` is the option that needs named columns."""
        for path in self.start_reading():
            with blaming(path):
                table = open_table(path, reading)
            yield table
        if not self.paths:
            if (frame := self.frame(reading)) is None:
                kind = type(self.data).__name__
                raise OptionError(f"{user} takes a file or a frame, not a {kind}.")
            yield frame

    def frame(self, reading: Reading) -> RawTable | None:
        """The object as a table, if it has named columns."""
        if isinstance(self.data, Database):
            return self.data.table(reading, lambda table: Roles.named_in(table, reading))
        try:
            table = _as_table(self.data, reading)
        except (TypeError, pl.exceptions.PolarsError) as error:
            cause = str(error).splitlines()[0]
            raise DataError(f"Cannot make a table of this data: {cause}") from None
        if table:
            reading.check_format("frame", "a frame")
        return table


def _may_be_a_name(value: object) -> bool:
    is_text = isinstance(value, str | os.PathLike) and bool(value)
    return is_text and not (_LOG_LINE.search(str(value)) or is_uri(value))


def _is_path(value: object) -> bool:
    """Text that names no file is taken for a basket, which is an error that says so."""
    if isinstance(value, str):
        return (
            value == "-"
            or os.path.lexists(value)
            or is_uri(value)
            or bool(re.search(r"[*/\\].*\.\w+$|\.(csv|tsv|dat|gz|parquet)$", value))
        )
    return isinstance(value, os.PathLike)


def _as_table(source: Any, reading: Reading) -> RawTable | None:
    if (pandas := sys.modules.get("pandas")) and isinstance(
        source, pandas.DataFrame | pandas.Series
    ):
        return pandas_table(
            source
            if source.ndim == 2
            else source.to_frame("items" if source.name is None else source.name)
        )
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return polars_table("the frame", source)
    if isinstance(source, pl.Series):
        return polars_table("the series", source.to_frame())
    if hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__"):
        return arrow_table("the table", source)
    if (
        _wants_columns(reading)
        and isinstance(source, list)
        and source
        and isinstance(source[0], Mapping)
    ):
        return polars_table("the records", pl.from_dicts(source, infer_schema_length=None))
    if isinstance(source, Mapping) and _holds_columns(source, reading):
        return polars_table(
            "the columns", pl.DataFrame(dict(source), strict=reading.layout != "table")
        )
    return None


def maps_ids_to_baskets(source: Any, reading: Reading) -> bool:
    is_matrix = hasattr(source, "tocsr")  # One of SciPy's is a dict.
    return isinstance(source, Mapping) and not is_matrix and not _holds_columns(source, reading)


def _wants_columns(reading: Reading) -> bool:
    return (
        bool(reading.named_columns or reading.group or reading.amount) or reading.layout == "table"
    )


def _holds_columns(source: Mapping[Any, Any], reading: Reading) -> bool:
    return _wants_columns(reading) or (
        len(source) < 100 and any(map(names_basket, source)) and any(map(names_item, source))
    )
