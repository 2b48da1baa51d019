"""Rows of text cells, of any widths."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from basketry.kernels.arrays import Array
from basketry.kernels.reading.cells import Cells, view_column
from basketry.model import arrow

Empty = Callable[[int, Any], Array]


def empty_cells(cells: int, rows: int, empty: Empty = np.empty) -> Cells:
    return Cells(*(empty(size, np.int32) for size in (cells, cells, rows + 1, rows)))


@dataclass(frozen=True)
class Grid:
    text: Array
    cells: Cells
    empty: Empty = np.empty
    """Gives the memory for columns."""

    def __len__(self) -> int:
        return len(self.cells.lines)

    @property
    def lines(self) -> Array:
        return self.cells.lines

    @property
    def widths(self) -> Array:
        return np.diff(self.cells.row_offsets)

    def rows(self, start: int, stop: int) -> Self:
        offsets = self.cells.row_offsets[start : stop + 1]
        cells = slice(offsets[0], offsets[-1])
        starts, ends = self.cells.starts[cells], self.cells.ends[cells]
        offsets = offsets - offsets[0] if start else offsets
        return replace(self, cells=Cells(starts, ends, offsets, self.lines[start:stop]))

    def column(self, column: int) -> pl.Series:
        """Each row's cell in a column. A row that ends before it has an empty one."""
        return self._view(column, len(self))

    def flat(self) -> pl.Series:
        """Every cell, row after row."""
        return self._view(-1, len(self.cells.starts))

    def _view(self, column: int, size: int) -> pl.Series:
        views = self.empty(16 * (size + 1), np.uint8)
        view_column(self.text, self.cells, column, views, views.view(np.int32))
        return arrow.texts(views[:-16], [self.text])
