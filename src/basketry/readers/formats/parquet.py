"""A Parquet file as a table.

Polars decodes whole row groups, several at once, and a few bytes may stand for a billion cells.
It does not report their sizes, so those are taken from the file's footer first.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import DataError, TooLargeError
from basketry.kernels.reading.thrift import FIELD, LEVEL, list_fields
from basketry.readers.detect.heuristics import Rows
from basketry.readers.formats.frames import polars_table
from basketry.readers.formats.text_files import open_file
from basketry.readers.raw_table import LINE, RawTable
from basketry.runtime import memory
from basketry.runtime.arrays import Array
from basketry.runtime.context import guard

_DEEPEST = 100
_LEAST_BUDGET = 400_000_000  # The usual row groups are read whatever max_memory is.
_TEXT_BYTES, _NESTED_BYTES = 16, 24

# Paths in the format's FileMetaData: its schema is field 2, and its row groups are field 4.
_NAME, _CHILDREN = 0x0204, 0x0205
_ROWS, _VALUES, _UNZIPPED_BYTES = 0x0403, 0x04010305, 0x04010306


class _Groups(NamedTuple):
    rows: Array
    values: Array
    """By row group and column."""
    unzipped_bytes: Array


def parquet_table(path: Path) -> RawTable:
    name, budget = str(path), max(guard().budget, _LEAST_BUDGET)
    groups = _row_groups(name, _footer(path, budget))
    scan = pl.scan_parquet(path.resolve(), glob=False)
    table = polars_table(name, scan)
    if groups.values.shape[1] != len(table.names):
        raise _damaged(name)
    sizes = groups.values * _cell_bytes(scan.collect_schema()) + groups.unzipped_bytes
    starts = np.concatenate([[0], np.cumsum(groups.rows)]).tolist()
    row_bytes = path.stat().st_size / max(1, starts[-1])

    def parts(columns: Sequence[int]) -> Iterator[tuple[int, RawTable]]:
        """Runs of row groups that fit together, each with the number of rows before it."""
        needed = sizes[:, columns].sum(axis=1)
        if 2 * needed.max(initial=0) > budget:
            raise TooLargeError(
                f"{name} has a row group of about {memory.describe(int(needed.max()))}, which is "
                "over half of max_memory. Name the columns to read, or save it in smaller groups."
            )
        firsts = np.flatnonzero(np.diff(np.cumsum(needed) // (budget // 8))) + 1
        for first, last in pairwise([0, *firsts, len(needed)]):
            rows = scan.slice(starts[first], starts[last] - starts[first])
            yield starts[first], polars_table(name, rows)

    @cache
    def sample() -> Rows:
        return next(parts(range(len(table.names))))[1].sample()

    def read(columns: list[int], rest: bool) -> Iterator[pl.DataFrame]:
        for before, part in parts(range(len(table.names)) if rest else columns):
            for frame in part.read(columns, rest):
                guard().done += int(frame.height * row_bytes)
                yield frame.with_columns(frame[LINE] + before)

    return replace(table, sample=sample, read=read)


def _footer(path: Path, budget: int) -> Array:
    """The footer's fields. A file ends with the footer, the footer's size, and "PAR1"."""
    with open_file(path) as file:
        end = file.seek(0, os.SEEK_END)
        file.seek(max(0, end - 8))
        size, mark = int.from_bytes(file.read(4), "little"), file.read()
        if mark != b"PAR1" or size + 8 > end:
            raise _damaged(str(path))
        if 32 * size > budget:
            raise TooLargeError(
                f"{path} has too many row groups and columns for max_memory. Raise that, or save "
                "it in larger groups."
            )
        file.seek(end - 8 - size)
        footer = np.frombuffer(file.read(size), np.uint8)
    fields = np.empty(size, FIELD)
    if (found := list_fields(footer, np.empty(64, LEVEL), fields)) < 0:
        raise _damaged(str(path))
    return fields[:found]


def _row_groups(name: str, fields: Array) -> _Groups:
    paths, values = fields["path"], fields["value"]
    is_name, is_parent = paths == _NAME, paths == _CHILDREN
    guard().check_columns(name, int(is_name.sum()) - 1)
    children = np.zeros(1 + np.count_nonzero(is_name), np.int64)
    children[np.cumsum(is_name)[is_parent]] = values[is_parent]
    columns = _column_of_each_leaf(name, children[2:].tolist())  # Those after the root.
    rows = values[paths == _ROWS]

    def by_column(path: int) -> Array:
        leaves = values[paths == path]
        if len(leaves) != len(rows) * len(columns) or (leaves < 0).any() or (rows < 0).any():
            raise _damaged(name)
        sums = np.zeros((max(columns, default=-1) + 1, len(rows)))
        np.add.at(sums, columns, leaves.reshape(len(rows), len(columns)).T)
        return sums.T

    return _Groups(rows, by_column(_VALUES), by_column(_UNZIPPED_BYTES))


def _column_of_each_leaf(name: str, children: list[int]) -> list[int]:
    """The schema is a tree, listed depth first. Only its leaves are stored."""
    columns, column = [], -1
    to_come: list[int] = []  # How many children each open node has left.
    for count in children:
        if to_come:
            to_come[-1] -= 1
        else:
            column += 1
        if count:
            to_come.append(count)
        else:
            columns.append(column)
        if len(to_come) > _DEEPEST:
            raise DataError(f"{name} has a column nested over {_DEEPEST} deep. Save it without.")
        while to_come and not to_come[-1]:
            to_come.pop()
    return columns


def _cell_bytes(schema: pl.Schema) -> Array:
    @cache
    def of(kind: pl.DataType) -> float:
        if kind.is_nested():
            return _NESTED_BYTES
        if kind in (pl.String, pl.Binary):
            return _TEXT_BYTES
        return pl.Series(dtype=kind).clear(64).estimated_size() / 64

    return np.array([of(kind) for kind in schema.dtypes()])


def _damaged(name: str) -> DataError:
    return DataError(f"Cannot read {name}: it is no Parquet file, or is damaged or encrypted.")
