"""Chooses a reader by what kind of object the source is."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.options.reading import COLUMN_OPTIONS, FILE_OPTIONS, Reading
from basketry.readers.detect.heuristics import names_basket, names_item
from basketry.readers.encode.batch import Batch
from basketry.readers.formats.files import blaming, each_file, find_files, open_table, read_files
from basketry.readers.formats.frames import arrow_table, pandas_table, polars_table
from basketry.readers.formats.objects import read_objects
from basketry.readers.layouts.baskets import TableReader
from basketry.readers.layouts.onehot import read_matrix
from basketry.readers.raw_table import RawTable
from basketry.runtime.threads import ahead


def read(source: Any, reading: Reading) -> Iterable[Batch]:
    if reading.layout == "weblog":
        from basketry.readers.layouts.web_sessions import read_weblog

        return read_weblog(source, reading)
    if reading.layout in ("text", "links"):
        from basketry.readers.layouts.documents import read_documents

        return read_documents(source, reading)
    if paths := paths_in(source):
        return ahead(read_files(paths, reading), reading.threads)
    table = _in_memory(source, reading)
    if table is not None:
        return TableReader(table, reading)

    reading.refuse(
        "baskets without named columns, unlike a frame or a file", *COLUMN_OPTIONS, "item_separator"
    )
    if isinstance(reading.weight, str) or reading.layout == "long":
        raise OptionError(
            "This data has no columns, so it takes no column names and no layout='long'."
        )
    if maps_ids_to_baskets(source, reading):
        source = source.values()
    if _is_matrix(source, reading):
        return read_matrix(source if hasattr(source, "ndim") else _as_matrix(source), reading)
    reading.refuse("baskets that are lists of items", "item_names")
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise DataError(f"Cannot read baskets from a {type(source).__name__}.")
    return read_objects(source)


def tables_of(source: Any, reading: Reading, what: str) -> Iterator[RawTable]:
    """For `what` needs named columns."""
    for path in each_file(paths := paths_in(source), reading):
        with blaming(path):
            table = open_table(path, reading)
        yield table
    if not paths:
        if (found := _in_memory(source, reading)) is None:
            raise OptionError(f"{what} takes a file or a frame, not a {type(source).__name__}.")
        yield found


def paths_in(source: Any) -> list[Path]:
    """The files that a source names. None, if it is the data itself."""
    if not names_files(source):
        return []
    return find_files(source if isinstance(source, list | tuple) else [source])


def names_files(source: Any) -> bool:
    several = isinstance(source, list | tuple) and bool(source) and all(map(_is_path, source))
    return several or isinstance(source, str | os.PathLike)


def _in_memory(source: Any, reading: Reading) -> RawTable | None:
    reading.refuse("data that is not in a file", *FILE_OPTIONS)
    try:
        return _as_table(source, reading)
    except (TypeError, pl.exceptions.PolarsError) as error:
        raise DataError(f"Cannot make a table of this data: {str(error).splitlines()[0]}") from None


def _is_path(value: object) -> bool:
    """Text that names no file is taken for a basket, which is an error that says so."""
    if isinstance(value, str):
        return (
            value == "-"
            or os.path.lexists(value)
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
    if type(source).__name__ == "DuckDBPyConnection":
        return arrow_table("the query's result", source.to_arrow_table())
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
    return bool(reading.named_columns) or reading.layout == "table"


def _holds_columns(source: Mapping[Any, Any], reading: Reading) -> bool:
    return _wants_columns(reading) or (
        len(source) < 100 and any(map(names_basket, source)) and any(map(names_item, source))
    )


def _is_matrix(source: Any, reading: Reading) -> bool:
    if hasattr(source, "tocsr"):
        if reading.layout == "baskets":
            raise OptionError("A sparse matrix is always read as layout='onehot'.")
        return True
    if (
        reading.layout is None
        and isinstance(source, np.ndarray)
        and source.ndim == 2
        and source.dtype.kind in "biuf"
    ):
        if (
            reading.item_names is None
            and source.dtype != bool
            and ((source > 1) | (source < 0)).any()
        ):
            raise DataError(
                "The matrix holds more than 0 and 1. Pass layout='onehot' if they are quantities, "
                "or layout='baskets' if they are item numbers."
            )
        return True
    return reading.layout == "onehot"


def _as_matrix(rows: Any) -> Any:
    try:
        return np.array(list(rows), float)
    except (TypeError, ValueError):
        raise DataError(
            "With layout='onehot', all rows have one length and hold flags or numbers."
        ) from None
