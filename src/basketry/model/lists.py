"""Lists of items: the one representation under baskets, itemsets and both sides of a rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from basketry.kernels.lists import count_cells, gather, transpose
from basketry.kernels.reading.baskets import TALLY, add_up, tidy
from basketry.kernels.reading.derived_items import Lists
from basketry.model import arrow
from basketry.model.amounts import Amounts
from basketry.model.items import ItemTable
from basketry.runtime.arrays import Array, allocate, allocate_zeros
from basketry.runtime.context import pool

CODE = np.uint32
"""The type of an item's code, and of a list's row."""

_BLOCK_CELLS = 1 << 16  # Fewer items than this are not worth a thread.


def offsets_of(sizes: Array) -> Array:
    """Where each of several runs starts, and at last where they all end."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=offsets[1:], dtype=np.int64)
    return offsets


def lists_of_rows(matrix: Array) -> Lists:
    return Lists(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())


def runs(offsets: Array, chosen: Array) -> tuple[Array, Array]:
    """Some of the runs that `offsets` marks off, end to end: their new offsets, and old places."""
    sizes = offsets[1:][chosen] - offsets[chosen]
    new = offsets_of(sizes)
    return new, np.arange(new[-1]) + np.repeat(offsets[chosen] - new[:-1], sizes)


def transposed(lists: Lists, width: int, order: Array | None = None) -> Lists:
    """For each code below `width`, the lists that hold it: rising, or in the given order."""
    order = np.arange(len(lists.offsets) - 1) if order is None else order
    offsets = offsets_of(np.bincount(lists.codes, minlength=width))
    holders = Lists(offsets, allocate(len(lists.codes), CODE))
    transpose(*lists, order, offsets.copy(), holders.codes)
    return holders


@dataclass(frozen=True, eq=False)
class ItemLists:
    """List i holds the items `codes[offsets[i] : offsets[i + 1]]`."""

    table: ItemTable
    offsets: Array
    codes: Array
    amounts: Amounts | None = None
    """For baskets with `amount=`, one for each of the `codes`."""

    @classmethod
    def of_matrix(cls, table: ItemTable, matrix: Array) -> "ItemLists":
        return cls(table, *lists_of_rows(matrix))

    @classmethod
    def joined(cls, parts: Sequence["ItemLists"]) -> "ItemLists":
        """Over the last one's table."""
        offsets = offsets_of(np.concatenate([part.sizes() for part in parts]))
        return cls(parts[-1].table, offsets, np.concatenate([part.codes for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def arrays(self) -> Lists:
        """As kernels take them."""
        return Lists(self.offsets, self.codes)

    @cached_property
    def longest(self) -> int:
        return int(self.sizes().max(initial=0))

    def sizes(self, rows: Array | slice = slice(None)) -> Array:
        sizes: Array = self.offsets[1:][rows] - self.offsets[:-1][rows]
        return sizes

    def sums(self, values: Array) -> Array:
        """By list, the sum of some values, of which there is one for each of the `codes`."""
        if values.dtype.kind == "f":  # Differences of running totals would lose digits.
            return np.bincount(np.repeat(np.arange(len(self)), self.sizes()), values, len(self))
        return np.diff(offsets_of(values)[self.offsets])

    def blocks(self, most: int) -> list[tuple[int, int]]:
        """Ranges of lists for threads to take, with about as many items in each."""
        parts = min(most, len(self.codes) // _BLOCK_CELLS + 1)
        cuts = (self.offsets.searchsorted(at * len(self.codes) // parts) for at in range(1, parts))
        return list(pairwise([0, *map(int, cuts), len(self)]))

    def used_by(self, sides: Iterable[Array]) -> Array:
        """Whether each list is among these rows."""
        used = np.zeros(len(self), bool)
        for rows in sides:
            used[rows] = True
        return used

    def holding(self, codes: Array) -> Array:
        """Whether each list has all of these distinct items."""
        wanted = np.zeros(len(self.table), bool)
        wanted[codes] = True
        rows = np.searchsorted(self.offsets, np.flatnonzero(wanted[self.codes]), "right") - 1
        held: Array = np.bincount(rows, minlength=len(self)) == len(codes)
        return held

    def subset(self, rows: Array, weights: Array) -> tuple["ItemLists", Array]:
        """These lists, and each item's count among them, given their `weights`."""
        kept, same = self.select(rows).copy(), np.arange(len(self.table), dtype=CODE)
        amounts = self.amounts
        if amounts:
            shifts = np.repeat(self.offsets[rows] - kept.offsets[:-1], kept.sizes())
            amounts = replace(amounts, units=amounts.units[np.arange(len(shifts)) + shifts])
        return as_sets(self.table, kept.offsets, kept.codes, same, weights, amounts)

    def as_column(self) -> pl.Series:
        """A Polars list column of the items' codes."""
        return arrow.lists(self.offsets, pl.Series(self.codes))

    def select(self, rows: Array) -> "Selection":
        rows, threads = np.require(rows, CODE, ["C", "W"]), pool()
        pieces = threads.slices(len(rows), 1 << 15, 1 << 20)
        totals = threads.map_brief(
            "Measuring", lambda piece: count_cells(self.offsets, rows[piece]), pieces
        )
        return Selection(self, rows, pieces, offsets_of(np.array(totals, np.int64)))


@dataclass(frozen=True, eq=False)
class Selection:
    """Some rows of `ItemLists`, whose size is known before they are copied."""

    lists: ItemLists
    rows: Array
    pieces: list[slice]
    starts: Array

    @property
    def cells(self) -> int:
        return int(self.starts[-1])

    def copy(self) -> ItemLists:
        table = self.lists.table
        return ItemLists(table, *self._gather(np.arange(len(table), dtype=CODE)))

    def series(self, values: pl.Series) -> pl.Series:
        """A Polars list column, with `values[code]` for each item."""
        by_code, as_lists = arrow.take_apart(values)
        return as_lists(*self._gather(by_code))

    def _gather(self, values: Array) -> tuple[Array, Array]:
        offsets, cells = allocate(len(self.rows) + 1, np.int64), allocate(self.cells, values.dtype)
        offsets[0] = 0

        def copy(turn: int) -> None:
            piece, start = self.pieces[turn], self.starts[turn]
            gather(*self.lists.arrays, self.rows[piece], values, start, offsets[1:][piece], cells)

        pool().map_brief("Copying", copy, range(len(self.pieces)))
        return offsets, cells


def as_sets(
    table: ItemTable,
    offsets: Array,
    items: Array,
    codes: Array,
    weights: Array,
    amounts: Amounts | None = None,
) -> tuple[ItemLists, Array]:
    """Lists of `codes[items]` without repeats, and each item's count. This overwrites the input.

    The code `len(table)` drops an item. The `amounts` of repeats add up.
    """
    lists, sizes = ItemLists(table, offsets, items), allocate(len(offsets) - 1, np.int64)
    if amounts:
        sums = allocate(len(items), np.int64)
        kept = add_up(lists.arrays, codes, amounts.units, np.full(len(table), -1), sums)
        amounts = replace(amounts, units=sums[:kept])
    # Each block needs its own count of every item, so many items allow only a few blocks.
    blocks = lists.blocks(min(pool().threads, len(items) // (8 * len(table) + 1) + 1))
    tallies = allocate_zeros(len(blocks) * (len(table) + 1), TALLY).reshape(len(blocks), -1)

    def tidy_block(signals: Array, at: int) -> int:
        return tidy(signals, blocks[at], lists.arrays, codes, weights, tallies[at], sizes)

    ends = pool().map("Loading", tidy_block, range(len(blocks)), steps=len(items))
    starts = [offsets[first] for first, _ in blocks]
    sizes.cumsum(out=offsets[1:])
    for (first, last), start, end in zip(blocks, starts, ends, strict=True):
        items.data[offsets[first] : offsets[last]] = items.data[start:end]
    counts = tallies["count"].sum(axis=0)[:-1]
    return ItemLists(table, offsets, items[: offsets[-1]], amounts), counts
