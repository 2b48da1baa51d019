"""Makes a basket of each moment of a timeline, from the events before and after it."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import TooLargeError
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.reading.windows import Tally, slide
from basketry.kernels.rules.criteria import LEFT, RIGHT
from basketry.model.items import LATER, ItemTable
from basketry.model.lists import CODE, offsets_of
from basketry.model.timeline import Timeline
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import pool


def windowed_baskets(timeline: Timeline[Transactions], weights: Array) -> Transactions:
    table, codes = _both_sides(replace(timeline.events.table, windows=timeline.windows))
    events = timeline.events.lists.arrays
    later = _onsets(timeline, quiet) if (quiet := timeline.windows.onset) else events

    def fill(cells: int) -> Lists:
        out = Lists(np.zeros(len(timeline.trials) + 1, np.int64), allocate(cells, CODE))
        tally = Tally(*np.zeros((3, len(table)), np.int64))
        pool().run("Loading", slide, events, later, timeline.edges, tally, out)
        return out

    cells = int(fill(0).offsets[-1])
    if cells > timeline.most_cells:
        raise TooLargeError(
            f"These windows would hold {cells:,} items in all, too many for max_memory. Raise "
            "that, shorten window= or horizon=, or pass a long step=."
        )
    baskets = Transactions.from_codes(table, *fill(cells), codes, weights)
    return replace(baskets, timeline=timeline)


def _onsets(timeline: Timeline[Transactions], quiet: int) -> Lists:
    """Each event's list, with only the items that its host has not had for so long."""
    lists = timeline.events.lists
    order = np.argsort(lists.codes, kind="stable")
    hosts, times = (np.repeat(own, lists.sizes())[order] for own in timeline.event_moments)
    repeats = (np.diff(lists.codes[order]) == 0) & (np.diff(hosts) == 0) & (np.diff(times) < quiet)
    kept = np.ones(len(order), bool)
    kept[order[1:][repeats]] = False
    return Lists(offsets_of(kept)[lists.offsets], lists.codes[kept])


def _both_sides(table: ItemTable) -> tuple[ItemTable, Array]:
    before = table.rows().cast({"key": pl.String}).with_columns(side=pl.lit(LEFT, pl.UInt8))
    after = before.with_columns(
        *((LATER + pl.col(name)).alias(name) for name in ("key", "label", "subject")),
        side=pl.lit(RIGHT, pl.UInt8),
    )
    if table.windows and table.windows.onset:
        # The onset of a narrow range need not be that of a wider one, so none holds another.
        after = after.with_columns(pl.lit(None, pl.Float64).alias(end) for end in ("low", "high"))
    if table.ancestors is not None:
        ancestry = table.ancestry()
        later = ancestry.select((LATER + pl.col(name)).alias(name) for name in ancestry.columns)
        table = replace(table, ancestors=pl.concat([ancestry, later]))
    return table.joined(before, after)
