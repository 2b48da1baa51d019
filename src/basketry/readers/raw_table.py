"""A source with columns, whether a file or a frame."""

import difflib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from basketry.errors import OptionError
from basketry.feedback import first_few
from basketry.readers.detect.heuristics import Rows, folded
from basketry.runtime.arrays import Array

LINE = "line"
"""In each frame read, the number of the line or row, from 1, for messages."""
REST = "rest"
"""If asked for, a list of the cells in all other columns."""

_BATCH_CELLS, _MOST_BATCH_CELLS = 1 << 22, 1 << 24


def batch_rows(columns: int) -> int:
    """How many rows to read at once. Wide batches are larger, as each column costs time."""
    cells = min(max(1024 * columns, _BATCH_CELLS), _MOST_BATCH_CELLS)
    return max(1, cells // max(1, columns))


@dataclass(frozen=True)
class RawTable:
    source: str
    names: Sequence[str | int]
    sample: Callable[[], Rows]
    read: Callable[[list[int], bool], Iterator[pl.DataFrame]]
    """Frames of these columns, each named by its position, with `LINE` and if so asked `REST`."""
    named: bool = True
    """Whether the names are the source's own."""
    ragged: bool = False
    """Whether rows run on beyond the last name."""
    is_text: bool = False
    separator: str | None = None
    list_columns: Sequence[int] = ()
    index_columns: Sequence[int] = ()
    """Those that come from the index of a pandas frame."""
    category_columns: Sequence[int] = ()
    """Those that pandas keeps as categories, though they may hold numbers."""
    sparse: Mapping[int, Array] = field(default_factory=dict)
    """For each column that is kept sparse, the rows that have its item."""

    def find(self, name: object, option: str) -> int:
        for same in (str, folded):
            found = [at for at, own in enumerate(self.names) if same(own) == same(name)]
            if len(found) == 1:
                return found[0]
        if found:
            raise OptionError(
                f"{option}: {self.source} has several columns called {name!r}. Rename one, as AS "
                "does in a query."
            )
        known = {folded(own): own for own in self.names}
        nearest = difflib.get_close_matches(folded(name), known, 1)
        hint = f" Did you mean {known[nearest[0]]!r}?" if nearest else ""
        if option in ("columns", "basket", "per", "categorical") and "," in str(name):
            hint = " For several, give a list, or in the command repeat the option."
        raise OptionError(f"{option}: {self.source} has no column {name!r}.{hint} {self.listing()}")

    def with_short_batches(self) -> Self:
        """Splits batches whose lists hold too many items, which shows only once they are read."""

        def read(columns: list[int], rest: bool) -> Iterator[pl.DataFrame]:
            for frame in self.read(columns, rest):
                lists = [column.list.len() for column in frame if column.dtype == pl.List]
                cells = sum(sizes.fill_null(0).to_numpy().astype(np.int64) for sizes in lists)
                cuts = np.flatnonzero(np.diff(np.cumsum(cells) // _BATCH_CELLS)) + 1
                for start, stop in pairwise([0, *cuts.tolist(), frame.height]):
                    yield frame[start:stop]

        return replace(self, read=read) if self.list_columns else self

    def listing(self) -> str:
        shown = (repr(name)[:60] for name in self.names)
        return f"The columns are {first_few(shown, len(self.names), 25)}."

    def place(self, frame: pl.DataFrame, row: int, column: int) -> str:
        """Where a cell is, for a message."""
        line = self.line(frame[LINE][row]) if LINE in frame else self.source
        return f"{line}, column {self.names[column]!r}"

    def line(self, number: int) -> str:
        return f"{self.source}, {'line' if self.is_text else 'row'} {number:,}"
