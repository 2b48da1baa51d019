"""Chooses a reader by a file's name."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import polars as pl

from basketry.errors import DataError
from basketry.options.reading import COLUMN_OPTIONS, Reading
from basketry.readers.encode.batch import Batch
from basketry.readers.formats.arff import arff_frame, read_arff
from basketry.readers.formats.delimited import delimited_table
from basketry.readers.formats.frames import polars_table
from basketry.readers.formats.json import json_frame, starts_with_json
from basketry.readers.formats.parquet import parquet_table
from basketry.readers.formats.text_files import STDIN, name_of, text_blocks
from basketry.readers.formats.weblog import is_weblog
from basketry.readers.formats.workbook import sheet_table
from basketry.readers.layouts.baskets import TableReader
from basketry.readers.raw_table import RawTable
from basketry.storage.formats import as_path

_WORKBOOKS, _PARQUET = (".xlsx", ".xlsm", ".xls", ".ods"), (".parquet", ".pq")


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


def read_files(paths: list[Path], reading: Reading) -> Iterator[Batch]:
    if all(path.is_file() and _suffix(path) not in _WORKBOOKS for path in paths):
        reading.room.size = sum(path.stat().st_size for path in paths)
    for path in each_file(paths, reading):
        with blaming(path):
            if _suffix(path) == ".arff":
                reading.refuse(
                    "an ARFF file", "layout", "item_separator", "item_names", *COLUMN_OPTIONS
                )
                yield from read_arff(name_of(path), _arff_blocks(path, reading), reading)
            else:
                yield from TableReader(open_table(path, reading), reading)


def each_file(paths: list[Path], reading: Reading) -> list[Path]:
    if len(paths) > 1:
        reading.notes.say(f"Read {len(paths):,} files as one.")
    return paths


@contextmanager
def blaming(source: Path | str) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        name = name_of(source) if isinstance(source, Path) else source
        raise DataError(f"Cannot read {name}: {str(error).splitlines()[0]}") from None


def open_table(path: Path, reading: Reading) -> RawTable:
    name, suffix = name_of(path), _suffix(path)
    if path.is_dir() or (suffix in (".html", ".htm") and not reading.layout):
        raise DataError(
            f"{name} is a {'folder' if path.is_dir() else 'web page'}. For documents, pass "
            "layout='text' or layout='links'. For data files, give a pattern such as '*.csv'."
        )
    if suffix in _WORKBOOKS:
        reading.refuse("a workbook", "separator", "encoding")
        return sheet_table(path, reading)
    if suffix == ".arff":
        return polars_table(name, arff_frame(name, _arff_blocks(path, reading), reading.room))
    reading.refuse(f"{name}, which is no workbook", "sheet")
    if suffix in _PARQUET:
        reading.refuse("a Parquet file", "separator", "header", "encoding")
        return parquet_table(path, reading.room).with_short_batches()

    first, blocks = _text(path, reading)
    if suffix in (".jsonl", ".ndjson", ".json") or (
        not reading.separator and starts_with_json(first)
    ):
        reading.refuse("a JSON file", "separator", "header")
        return polars_table(name, json_frame(name, blocks, reading)).with_short_batches()
    return delimited_table(name, suffix, blocks, reading)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _text(path: Path, reading: Reading) -> tuple[bytes, Iterator[bytes]]:
    """The first block, and all of them."""
    blocks = text_blocks(path, reading.encoding, reading.notes, reading.room)
    first = next(blocks, b"")
    if not first.strip():
        raise DataError(f"{name_of(path)} is empty.")
    if is_weblog(first):  # As baskets, its clients' addresses would be items.
        raise DataError(f"{name_of(path)} is a web server's log. Pass layout='weblog'.")
    return first, chain([first], blocks)


def _arff_blocks(path: Path, reading: Reading) -> Iterator[bytes]:
    reading.refuse("an ARFF file", "separator", "header", "sheet")
    return _text(path, reading)[1]
