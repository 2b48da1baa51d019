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
class TextCells:
    """A block of text, with where each of its cells and rows starts and ends."""

    text: Array
    bounds: Cells
    empty: Empty = np.empty
    """Allocates the arrays of columns, as `np.empty` does."""

    def __len__(self) -> int:
        return len(self.bounds.lines)

    @property
    def lines(self) -> Array:
        return self.bounds.lines

    @property
    def widths(self) -> Array:
        return np.diff(self.bounds.row_offsets)

    def rows(self, start: int, stop: int) -> Self:
        offsets = self.bounds.row_offsets[start : stop + 1]
        cells = slice(offsets[0], offsets[-1])
        starts, ends = self.bounds.starts[cells], self.bounds.ends[cells]
        offsets = offsets - offsets[0] if start else offsets
        return replace(self, bounds=Cells(starts, ends, offsets, self.lines[start:stop]))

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
        return self._views([-1], len(self.bounds.starts))[0]

    def _views(self, columns: Sequence[int], size: int) -> list[pl.Series]:
        shape = len(columns), VIEW_BYTES * (size + 1)
        views = self.empty(shape[0] * shape[1], np.uint8).reshape(shape)
        view_columns(self.text, self.bounds, np.array(columns, int), views, views.view(np.int32))
        return [arrow.texts(own[:-VIEW_BYTES], [self.text]) for own in views]
