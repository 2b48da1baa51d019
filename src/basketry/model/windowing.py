"""Makes a basket of each moment of a timeline, from the events before and after it."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import TooLargeError
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.reading.windows import Tally, slide
from basketry.kernels.rules.criteria import LEFT, RIGHT
from basketry.model.items import LATER, ItemTable
from basketry.model.lists import CODE
from basketry.model.timeline import Timeline
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import pool


def windowed_baskets(timeline: Timeline[Transactions], weights: Array) -> Transactions:
    table, codes = _both_sides(replace(timeline.events.table, windows=timeline.windows))
    events = timeline.events.lists.arrays

    def fill(cells: int) -> Lists:
        out = Lists(np.zeros(len(timeline.trials) + 1, np.int64), allocate(cells, CODE))
        tally = Tally(*np.zeros((3, len(table)), np.int64))
        pool().run("Loading", slide, events, timeline.edges, tally, out)
        return out

    cells = int(fill(0).offsets[-1])
    if cells > timeline.most_cells:
        raise TooLargeError(
            f"These windows would hold {cells:,} items in all, too many for max_memory. Raise "
            "that, shorten window= or horizon=, or pass a long step=."
        )
    baskets = Transactions.from_codes(table, *fill(cells), codes, weights)
    return replace(baskets, timeline=timeline)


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
