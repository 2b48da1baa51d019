"""Chooses a reader by a file's name."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import polars as pl

from basketry.errors import DataError
from basketry.options.reading import Reading
from basketry.readers.encode.batch import Batch
from basketry.readers.formats.arff import arff_frame, read_arff
from basketry.readers.formats.delimited import delimited_table
from basketry.readers.formats.frames import polars_table
from basketry.readers.formats.json import json_frame, starts_with_json
from basketry.readers.formats.parquet import parquet_table
from basketry.readers.formats.text_files import STDIN, name_of, text_blocks
from basketry.readers.formats.weblog import is_weblog
from basketry.readers.formats.workbook import sheet_table
from basketry.readers.raw_table import RawTable
from basketry.storage.formats import as_path

WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".ods"
_PARQUET, _JSON = (".parquet", ".pq"), (".jsonl", ".ndjson", ".json")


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


def open_table(path: Path, reading: Reading) -> RawTable:
    name, suffix = name_of(path), suffix_of(path)
    if path.is_dir() or (suffix in (".html", ".htm") and not reading.layout):
        raise DataError(
            f"{name} is a {'folder' if path.is_dir() else 'web page'}. For documents, pass "
            "layout='text' or layout='links'. For data files, give a pattern such as '*.csv'."
        )
    if suffix in WORKBOOKS:
        reading.check_format("workbook", "a workbook")
        return sheet_table(path, reading)
    if suffix == ".arff":
        reading.check_format("arff", "an ARFF file")
        return polars_table(name, arff_frame(name, _text(path, reading)[1]))
    if suffix in _PARQUET:
        reading.check_format("parquet", "a Parquet file")
        return parquet_table(path).with_short_batches()

    first, blocks = _text(path, reading)
    if suffix in _JSON or (not reading.separator and starts_with_json(first)):
        reading.check_format("json", "a JSON file")
        return polars_table(name, json_frame(name, blocks, reading)).with_short_batches()
    reading.check_format("delimited", f"{name}, which is a text file")
    return delimited_table(name, suffix, blocks, reading)


def arff_batches(path: Path, reading: Reading) -> Iterator[Batch]:
    """An ARFF file declares its own items, so it needs no layout."""
    reading.check_format("arff items", "an ARFF file")
    return read_arff(name_of(path), _text(path, reading)[1])


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _text(path: Path, reading: Reading) -> tuple[bytes, Iterator[bytes]]:
    """The first block, and all of them."""
    blocks = text_blocks(path, reading.encoding)
    first = next(blocks, b"")
    if not first.strip():
        raise DataError(f"{name_of(path)} is empty.")
    if is_weblog(first):  # As baskets, its clients' addresses would be items.
        raise DataError(f"{name_of(path)} is a web server's log. Pass layout='weblog'.")
    return first, chain([first], blocks)
