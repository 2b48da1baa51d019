"""From the items in a cart to codes in the item table of some rules."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from basketry.model.items import Item, ItemTable, clean
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.readers.values.urls import readable, without_query
from basketry.runtime.arrays import Array

UNKNOWN = -1
EARLIER, LOOK_BACK = "earlier ", 3
"""Starts the key of the item that stands for a page among so many before the one in hand."""


class Catalogue:
    """Finds items by key or label as `ItemTable.codes` does, but faster, and may give UNKNOWN."""

    def __init__(self, table: ItemTable, in_order: bool = False) -> None:
        self.table = table
        earlier = self.codes([EARLIER + key for key in table.keys] if in_order else [])
        self._earlier = np.append(earlier, UNKNOWN)  # Its last place is that of UNKNOWN.

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {
            name: code
            for names in (self.table.names, self.table.keys.cast(pl.String))
            for code, name in enumerate(names.to_list())
        }

    def codes_of(self, other: ItemTable) -> Array:
        """`codes` for all the items of a table, which may be very many."""
        own, theirs = self.table.keys, other.keys
        if self.table.labels is not None or own.dtype != theirs.dtype:
            return self.codes(theirs.to_list())
        codes = pl.int_range(len(own), eager=True)
        return theirs.replace_strict(own, codes, default=UNKNOWN, return_dtype=pl.Int64).to_numpy()

    def codes(self, items: Sequence[Item]) -> Array:
        codes = np.array([self._codes.get(str(item), UNKNOWN) for item in items], np.int64)
        if len(missed := np.flatnonzero(codes == UNKNOWN)):
            cleaned = clean(pl.Series([str(items[at]) for at in missed.tolist()]))
            codes[missed] = [self._codes.get(name, UNKNOWN) for name in cleaned]
        return codes

    def codes_as_requested(self, items: Sequence[Item]) -> Array:
        """A site knows a page as it was requested, but a log's have no escapes, and no query."""
        codes = self.codes(items)
        for spelled in readable, lambda page: without_query(readable(page)):
            missed = np.flatnonzero(codes == UNKNOWN).tolist()
            if pages := [at for at in missed if str(items[at]).startswith("/")]:
                codes[pages] = self.codes([spelled(str(items[at])) for at in pages])
        return codes

    @cached_property
    def labels(self) -> set[str]:
        """One of these is UNKNOWN only if several items share it."""
        return set(() if self.table.labels is None else self.table.labels)

    def is_several(self, text: str) -> bool:
        """Whether it is no item, but a list of them between commas, semicolons or spaces."""
        lists = re.split("[,;]", text.strip(",; ")), text.split()
        return self.codes([text])[0] == UNKNOWN and any(
            parts and (self.codes(parts) != UNKNOWN).all() for parts in lists
        )

    def carts(self, offsets: Array, codes: Array) -> ItemLists:
        """What the antecedents of rules are matched against: the items that are known."""
        carts = len(offsets) - 1
        return self.sets(np.repeat(np.arange(carts), np.diff(offsets)), codes, carts)

    def trails(self, offsets: Array, codes: Array, starts: Array, ends: Array) -> ItemLists:
        """Carts of the lists from `starts` up to `ends`. The last list has the page in hand."""
        first, last = (offsets[np.maximum(starts, ends - back)] for back in (1 + LOOK_BACK, 1))
        sizes = offsets[ends] - first
        rows = np.repeat(np.arange(len(ends)), sizes)
        cells = np.arange(len(rows)) + (first - offsets_of(sizes)[:-1])[rows]
        pages = codes[cells]
        return self.sets(rows, np.where(cells < last[rows], self._earlier[pages], pages), len(ends))

    def sets(self, rows: Array, codes: Array, size: int) -> ItemLists:
        """So many lists, with each known code once in its row."""
        width = max(1, len(self.table))
        cells = np.sort((rows * width + codes)[codes != UNKNOWN])
        rows, codes = np.divmod(cells[np.diff(cells, prepend=-1) > 0], width)
        offsets = offsets_of(np.bincount(rows, minlength=size))
        return ItemLists(self.table, offsets, codes.astype(CODE))
