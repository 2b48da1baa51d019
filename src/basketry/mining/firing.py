"""Which rules fire in which baskets: those whose whole antecedent is there."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import DataError, TooLargeError
from basketry.feedback import first_few
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.rules.firing import list_firing
from basketry.mining.counting import matched
from basketry.model.items import LATER, ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.transactions import Transactions
from basketry.runtime import memory
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.bits import WORD
from basketry.runtime.context import current, pool


def over_own_items(lists: ItemLists) -> ItemLists:
    """The lists over a table of only their items, and of only the columns that those need."""
    used = np.bincount(lists.codes, minlength=len(lists.table)) > 0
    table = lists.table.only(used)
    # A category may have members in several columns.
    members = _members(table).filter(pl.col("ancestor").is_in(table.keys.cast(pl.String).implode()))
    subjects = set(table.rows()["subject"])
    columns = {
        name: gaps
        for name, gaps in table.columns.items()
        if name in subjects or members["item"].str.starts_with(f"{name}=").any()
    }
    codes = (used.cumsum() - 1).astype(CODE)[lists.codes]
    return ItemLists(replace(table, columns=columns or table.columns), lists.offsets, codes)


def firing(antecedents: ItemLists, data: Transactions, cell_bytes: int) -> Lists:
    """For each list of `data`, the antecedents that it holds, in order.

    `cell_bytes` is the memory that the caller needs in all for each of those.
    """
    data, codes = matched(data, _as_seen_in(data, antecedents.table))
    if data.table.columns:
        _require_columns(data.table, antecedents.table, codes)
    absent, baskets = len(data.table), data.lists
    theirs = codes.fill_null(absent).to_numpy().astype(CODE)
    wanted = Lists(antecedents.offsets, theirs[antecedents.codes])
    pieces = pool().slices(len(baskets), 16 * WORD, 1 << 16)
    steps = len(baskets.codes) + len(baskets) * len(antecedents) // 8

    def fill(ends: Array, out: Array) -> None:
        def work(signals: Array, piece: slice) -> None:
            own = Lists(baskets.offsets[piece.start : piece.stop + 1], baskets.codes)
            list_firing(signals, own, wanted, np.zeros(absent + 1, np.int64), ends[piece], out)

        pool().map("Applying", work, pieces, steps=steps)

    sizes = np.zeros(len(baskets), np.int64)
    fill(sizes, np.empty(0, np.int32))
    offsets = offsets_of(sizes)
    if (cells := int(offsets[-1])) * cell_bytes > current().budget:
        raise TooLargeError(
            f"These rules fire {cells:,} times, which would take "
            f"{memory.describe(cells * cell_bytes)}. Raise max_memory, or take fewer rules or "
            "baskets at a time."
        )
    fill(offsets[:-1].copy(), out := allocate(cells, np.int32))
    return Lists(offsets, out)


def _members(table: ItemTable) -> pl.DataFrame:
    return pl.concat([table.ancestry(), *([] if table.rollup is None else [table.rollup])])


def _as_seen_in(data: Transactions, table: ItemTable) -> ItemTable:
    """How far the baskets look ahead, and for what, does not change the events behind them."""
    if not (table.windows and data.timeline) or table.keys.str.starts_with(LATER).any():
        return table
    _, horizon, _, onset = data.timeline.windows
    return replace(table, windows=table.windows._replace(horizon=horizon, onset=onset))


def _require_columns(data: ItemTable, wanted: ItemTable, codes: pl.Series) -> None:
    """`matched` gives a code to every value of a column that is there, even if no row has it."""
    keys = wanted.keys.cast(pl.String).filter(codes.is_null())
    if len(strays := keys.filter(~keys.is_in(_members(wanted)["ancestor"].implode()))):
        raise DataError(
            f"The table has no column for {strays[0]!r}. Its columns are "
            f"{first_few(map(repr, data.columns), len(data.columns), 25)}. Name them as they were "
            "for the rules."
        )
