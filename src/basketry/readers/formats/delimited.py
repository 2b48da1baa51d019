"""Delimited text as a table."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.feedback import plural
from basketry.model import arrow
from basketry.options.reading import Reading
from basketry.readers.detect.headers import find_top
from basketry.readers.detect.separators import take_sample
from basketry.readers.formats.text_cells import Grid
from basketry.readers.formats.text_files import grids
from basketry.readers.raw_table import LINE, REST, RawTable, batch_rows
from basketry.runtime.context import guard, notes, pool


def delimited_table(name: str, suffix: str, blocks: Iterator[bytes], reading: Reading) -> RawTable:
    first = next(blocks, b"")
    sample = take_sample(name, suffix, first, reading)
    title_rows, header, skip = find_top(sample, reading)
    guard().check_columns(name, len(header))
    notes().count("Skipped", title_rows, "title line", "at the top.")
    if (
        sample.split
        and sample.separator not in (",", reading.separator)
        and suffix not in (".dat", ".tsv")
    ):
        spoken = {" ": "spaces", "\t": "tabs"}.get(sample.separator, repr(sample.separator))
        notes().say(f"Cells are separated by {spoken}.")
    body = [row for row in sample.rows[skip:] if row != header]
    widths = [max((at + 1 for at, cell in enumerate(row) if cell), default=0) for row in body]
    while header and not header[-1] and len(header) > max(widths, default=0):
        header.pop()
    names = header or [f"column_{at + 1}" for at in range(max(widths, default=0))]

    def parts(rows: int) -> Iterator[Grid]:
        to_skip = skip
        cut = grids(name, chain([first], blocks), sample.separator, guard().batch_bytes)
        for grid in pool().ahead(cut):
            skipped = min(to_skip, len(grid))
            to_skip -= skipped
            yield from grid.rows(skipped, len(grid)).slices(rows)

    def read(columns: list[int], rest: bool) -> Iterator[pl.DataFrame]:
        guard().check_columns(name, len(columns))
        # Short rows get padded, but not to more cells than the text could hold.
        rows = min(batch_rows(len(columns)), 1 + guard().batch_bytes // max(1, len(columns)))
        for grid in parts(rows):
            if not rest:
                _refuse_long_rows(name, grid, len(names))
            cells = dict(zip(map(str, columns), grid.columns(columns), strict=True))
            frame = pl.DataFrame({LINE: grid.lines, **cells})
            if rest:
                frame = frame.with_columns(_other_cells(grid, columns).alias(REST))
            yield _without_headers(frame, grid, header, reading) if header else frame

    return RawTable(
        source=name,
        names=names,
        sample=lambda: (
            [[*row, *[""] * (len(names) - len(row))] for row in body] if header else body
        ),
        read=read,
        named=bool(header),
        ragged=sum(width > len(names) for width in widths) > len(widths) / 3,
        is_text=True,
        separator=sample.separator,
    )


def _refuse_long_rows(name: str, grid: Grid, width: int) -> None:
    """A cell beyond the last column shows that the row's other cells may have moved along."""
    cells = grid.cells
    long = np.flatnonzero(grid.widths > width)
    if len(long):
        filled_before = np.concatenate([[0], np.cumsum(cells.ends > cells.starts)])
        beyond = (
            filled_before[cells.row_offsets[long + 1]]
            - filled_before[cells.row_offsets[long] + width]
        )
        for row in long[beyond > 0][:1]:
            raise DataError(
                f"{name}, line {grid.lines[row]:,}: there are {plural(grid.widths[row], 'cell')}, "
                f"but {plural(width, 'column')}. Does a cell hold the separator without quotes "
                "around it?"
            )


def _other_cells(grid: Grid, taken: list[int]) -> pl.Series:
    offsets, cells = grid.cells.row_offsets.astype(np.int64), grid.flat()
    for column in taken:
        cells.scatter((offsets[:-1] + column)[grid.widths > column], "")
    return arrow.lists(offsets, cells)


def _without_headers(
    frame: pl.DataFrame, grid: Grid, header: list[str], reading: Reading
) -> pl.DataFrame:
    """Files that were joined end to end repeat their header."""
    taken = set(frame.columns)
    column = max(range(len(header)), key=lambda at: (str(at) in taken, bool(header[at])))
    cells = frame[str(column)] if str(column) in frame else grid.column(column)
    suspects = (cells == header[column]).arg_true()
    if len(suspects) and header[column]:
        for at, name in enumerate(header):
            suspects = suspects.filter(
                grid.column(at).gather(suspects).str.strip_chars("\ufeff \t") == name
            )
        notes().count("Skipped", len(suspects), "repeat", "of the header.")
        return frame.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(suspects.implode()))
    return frame
