"""Baskets that are moments in a log of events: what came before, and what comes after."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from basketry.errors import TooLargeError
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.reading.windows import Tally, slide
from basketry.kernels.rules.criteria import LEFT, RIGHT
from basketry.model.items import LATER, ItemTable, Windows
from basketry.model.lists import CODE
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import pool


@dataclass(frozen=True, eq=False)
class Timeline:
    events: Transactions
    """A list for each event, with its intervals and categories, by host and then by time."""
    windows: Windows
    edges: Array
    """As in `kernels.reading.windows.slide`."""
    trials: Array
    """By basket: how many of its copies belong to a series that does not overlap."""
    most_cells: int
    """How many items the baskets may hold in all, within max_memory."""

    def only(self, rows: Array) -> Self:
        return replace(self, edges=self.edges.take(rows, axis=1), trials=self.trials[rows])

    def baskets(self, weights: Array) -> Transactions:
        table, codes = _both_sides(replace(self.events.table, windows=self.windows))
        events = self.events.lists.arrays

        def fill(cells: int) -> Lists:
            out = Lists(np.zeros(len(self.trials) + 1, np.int64), allocate(cells, CODE))
            pool().run(
                "Loading",
                slide,
                events,
                self.edges,
                Tally(*np.zeros((3, len(table)), np.int64)),
                out,
            )
            return out

        cells = int(fill(0).offsets[-1])
        if cells > self.most_cells:
            raise TooLargeError(
                f"These windows would hold {cells:,} items in all, too many for max_memory. Raise "
                "that, shorten window= or horizon=, or pass a long step=."
            )
        baskets = Transactions.from_codes(table, *fill(cells), codes, weights)
        return replace(baskets, timeline=self)


def _both_sides(table: ItemTable) -> tuple[ItemTable, Array]:
    before = table.rows().cast({"key": pl.String}).with_columns(side=pl.lit(LEFT, pl.UInt8))
    after = before.with_columns(
        *((LATER + pl.col(name)).alias(name) for name in ("key", "label", "subject")),
        side=pl.lit(RIGHT, pl.UInt8),
    )
    if table.ancestors is not None:
        ancestry = table.ancestry()
        later = ancestry.select((LATER + pl.col(name)).alias(name) for name in ancestry.columns)
        table = replace(table, ancestors=pl.concat([ancestry, later]))
    return table.joined(before, after)
