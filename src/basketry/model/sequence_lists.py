"""Sequential patterns as lists of items, with a mark on each item that starts an element."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from basketry.model import arrow
from basketry.model.items import ItemTable
from basketry.model.lists import ItemLists, Selection, offsets_of
from basketry.runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class SequenceLists(ItemLists):
    opens: Array = field(kw_only=True)
    """For each of the `codes`, whether it is the first of its element."""

    @classmethod
    def of_elements(cls, elements: ItemLists, lengths: Array) -> Self:
        """Each pattern takes so many of the elements, none of which is empty."""
        opens = np.zeros(len(elements.codes), bool)
        opens[elements.offsets[:-1]] = True
        return cls(
            elements.table, elements.offsets[offsets_of(lengths)], elements.codes, opens=opens
        )

    def nested(self, values: pl.Series) -> pl.Series:
        """A Polars column of lists of lists, from a value for each of the `codes`."""
        elements = arrow.lists(np.flatnonzero(np.append(self.opens, True)), values)
        return arrow.lists(offsets_of(self.opens)[self.offsets], elements)

    def as_column(self) -> pl.Series:
        return self.nested(pl.Series(self.codes))

    def select(self, rows: Array) -> Selection:
        return _Patterns(**vars(super().select(rows)))


class _Patterns(Selection):
    lists: SequenceLists

    def copy(self) -> SequenceLists:
        plain, marks = super().copy(), self.lists.opens.view(np.uint8)
        marked = ItemLists(ItemTable.of_size(2), self.lists.offsets, marks)
        _, opens = replace(self, lists=marked)._gather(np.array([False, True]))
        return SequenceLists(plain.table, *plain.arrays, opens=opens)

    def series(self, values: pl.Series) -> pl.Series:
        patterns = self.copy()
        return patterns.nested(values.gather(patterns.codes))
