"""Rows of text cells, of any widths."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from basketry.kernels.reading.cells import VIEW_BYTES, Cells, view_columns
from basketry.model import arrow
from basketry.runtime.arrays import Array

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

    def slices(self, rows: int) -> Iterator[Self]:
        for start in range(0, max(1, len(self)), rows):
            yield self.rows(start, min(start + rows, len(self)))

    def column(self, column: int) -> pl.Series:
        """Each row's cell in a column. A row that ends before it has an empty one."""
        return self.columns([column])[0]

    def columns(self, columns: Sequence[int]) -> list[pl.Series]:
        return self._views(columns, len(self))

    def flat(self) -> pl.Series:
        """Every cell, row after row."""
        return self._views([-1], len(self.cells.starts))[0]

    def _views(self, columns: Sequence[int], size: int) -> list[pl.Series]:
        shape = len(columns), VIEW_BYTES * (size + 1)
        views = self.empty(shape[0] * shape[1], np.uint8).reshape(shape)
        view_columns(self.text, self.cells, np.array(columns, int), views, views.view(np.int32))
        return [arrow.texts(own[:-VIEW_BYTES], [self.text]) for own in views]
