"""Chooses a reader by a file's name, and by how it starts."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from basketry.errors import DataError
from basketry.options.reading import Reading
from basketry.readers.encode.batch import Batch
from basketry.readers.formats import spmf, unread
from basketry.readers.formats.arff import arff_frame, is_arff, read_arff
from basketry.readers.formats.delimited import delimited_table
from basketry.readers.formats.frames import polars_table
from basketry.readers.formats.json import json_frame, starts_with_json
from basketry.readers.formats.parquet import parquet_table
from basketry.readers.formats.text_files import STDIN, name_of, text_blocks
from basketry.readers.formats.workbook import sheet_table
from basketry.readers.raw_table import RawTable
from basketry.storage.formats import as_path

WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".ods"
_PARQUET, _JSON = (".parquet", ".pq"), (".jsonl", ".ndjson", ".json")


class _Text(NamedTuple):
    name: str
    suffix: str
    first: bytes
    blocks: Iterator[bytes]
    """All of them, from the first."""


def find_files(patterns: Sequence[str | os.PathLike[str]]) -> list[Path]:
    """Each file once, however many patterns match it."""
    paths: dict[str, Path] = {}
    for pattern in patterns:
        path = as_path(pattern)
        literal = path == STDIN or os.path.lexists(path)
        matches = [path] if literal else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not matches:
            raise DataError(f"There is no file {os.fspath(pattern)[:200]!r}.")
        paths |= {os.path.realpath(match): match for match in matches}
    return list(paths.values())


@contextmanager
def blaming(source: Path | str) -> Iterator[None]:
    """Turns an error of Polars into one that names the source."""
    try:
        yield
    except pl.exceptions.PolarsError as error:
        name = name_of(source) if isinstance(source, Path) else source
        raise DataError(f"Cannot read {name}: {str(error).splitlines()[0]}") from None


def open_baskets(path: Path, reading: Reading) -> RawTable | Iterator[Batch]:
    """A table, or the batches of a format that says what its items are, and so needs no layout."""
    table = _open(path, reading)
    if isinstance(table, _Text):
        name, suffix, first, blocks = table
        if suffix == ".arff" or is_arff(first):
            reading.check_format("own items", "an ARFF file")
            return read_arff(name, blocks)
        if reading.separator in (None, " ") and spmf.is_spmf(first):
            _beyond_baskets(reading).check_format("own items", "an SPMF file")
            return spmf.read_spmf(name, first, blocks)
        table = _text_table(table, reading)
    unread.check_columns(table, reading)
    return table


def open_table(path: Path, reading: Reading) -> RawTable:
    table = _open(path, reading)
    return _text_table(table, reading) if isinstance(table, _Text) else table


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _open(path: Path, reading: Reading) -> RawTable | _Text:
    name, suffix = name_of(path), suffix_of(path)
    if path.is_dir() or (suffix in (".html", ".htm") and not reading.layout):
        raise DataError(
            f"{name} is a {'folder' if path.is_dir() else 'web page'}. For documents, pass "
            "layout='text' or layout='links'. For data files, give a pattern such as '*.csv'."
        )
    if suffix in WORKBOOKS:
        reading.check_format("workbook", "a workbook")
        return sheet_table(path, reading)
    if suffix in _PARQUET:
        reading.check_format("parquet", "a Parquet file")
        return parquet_table(path).with_short_batches()
    unread.check_bytes(path)
    blocks = text_blocks(path, reading.encoding)
    first = next(blocks, b"")
    if not first.strip():
        raise DataError(f"{name} is empty.")
    unread.check_text(name, suffix, first, reading)
    return _Text(name, suffix, first, chain([first], blocks))


def _text_table(text: _Text, reading: Reading) -> RawTable:
    name, suffix, first, blocks = text
    if suffix == ".arff" or is_arff(first):
        reading.check_format("arff", "an ARFF file")
        return polars_table(name, arff_frame(name, blocks))
    if suffix in _JSON or (not reading.separator and starts_with_json(first)):
        reading.check_format("json", "a JSON file")
        return polars_table(name, json_frame(name, blocks, reading)).with_short_batches()
    reading.check_format("delimited", f"{name}, which is a text file")
    has_header = reading.header or reading.header_names  # It may start with #.
    if not has_header and spmf.is_numbered(first):
        blocks = spmf.without_comments(blocks)
    return delimited_table(name, suffix, blocks, reading)


def _beyond_baskets(reading: Reading) -> Reading:
    """Without the options that only say what an SPMF file is anyway."""
    layout = None if reading.layout in ("baskets", "sequences") else reading.layout
    return replace(reading, layout=layout, separator=None, header=reading.header or None)
