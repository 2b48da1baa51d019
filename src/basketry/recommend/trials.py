"""Which baskets to test on, and what to hide from them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.feedback import notice, plural
from basketry.model.lists import ItemLists
from basketry.model.transactions import Transactions
from basketry.recommend.carts import Catalogue
from basketry.recommend.in_order import sessions_of, steps_of
from basketry.runtime.arrays import Array


class Hidden(NamedTuple):
    """Carts, each with an item that was hidden from it, and the row of the basket that it was."""

    carts: ItemLists
    hidden: Array
    rows: Array

    def over(self, catalogue: Catalogue) -> "Hidden":
        codes = catalogue.codes_of(self.carts.table)
        carts = catalogue.carts(self.carts.offsets, codes[self.carts.codes])
        return Hidden(carts, codes[self.hidden], self.rows)


def draw(copies: Array, most: int, random: np.random.Generator) -> Array:
    """Sample up to `most` baskets, where row i stands for `copies[i]`. Returns their rows."""
    total = int(copies.sum())
    drawn = np.sort(random.choice(total, min(most, total), replace=False, shuffle=False))
    return np.searchsorted(copies.cumsum(), drawn, "right")


def hold_out(
    data: Transactions, share: float, most: int, random: np.random.Generator
) -> tuple[Array, Transactions]:
    """The rows to test, and the baskets that are left to learn from."""
    copies, usable = data.counted, data.lists.sizes() > 1
    total = int(copies[usable].sum())
    wanted = min(most, max(1, round(share * total)))
    if (times := data.attribute("time")) is not None and total:
        later = _latest(times, copies * usable, wanted)
        rows, left = draw(copies * usable * later, most, random), copies * ~later
    else:
        rows = draw(copies * usable, wanted, random)
        left = copies - np.bincount(rows, minlength=len(copies))
        # Drop the same share of the baskets too small to test, or they would be over-represented.
        gone = np.cumsum(copies * ~usable) * (len(rows) / max(1, total))
        left -= np.diff(gone.astype(np.int64), prepend=0)
    rest = (replace(data, weights=left) if len(data.weights) else data).subset(left > 0)
    return rows, rest.with_items(rest.item_counts > 0)


def _latest(times: pl.Series, copies: Array, wanted: int) -> Array:
    """Whether each basket is among the latest so many. Those of one time stay together."""
    ranks = times.rank("dense").fill_null(0).to_numpy()
    if ranks.max() < 2:
        raise DataError("No basket is later than another. Leave out time=, or give test=.")
    if unknown := times.null_count():
        notice(f"Took {plural(unknown, 'basket')} with no time for the earliest.")
    from_then_on = np.bincount(ranks, copies)[::-1].cumsum()[::-1]
    later: Array = ranks >= max(2, np.flatnonzero(from_then_on >= wanted)[-1])
    return later


def hide_items(data: Transactions, rows: Array, random: np.random.Generator) -> Hidden:
    """Take an item at random from each of these baskets."""
    baskets = data.lists.select(rows).copy()
    cells = _any_cells(baskets.offsets, random)
    offsets = baskets.offsets - np.arange(len(baskets) + 1)
    carts = ItemLists(baskets.table, offsets, np.delete(baskets.codes, cells))
    return Hidden(carts, baskets.codes[cells], rows)


def hide_steps(data: Transactions, rows: Array, random: np.random.Generator) -> Hidden:
    """Stop each of these sessions before one of its steps, at random."""
    examples, owners = steps_of(sessions_of(data).only(np.isin(np.arange(len(data.lists)), rows)))
    steps = _any_cells(np.flatnonzero(np.diff(owners, prepend=-1, append=len(rows))), random)
    trails, outcomes = (lists.select(steps).copy() for lists in examples[:2])
    return Hidden(trails, outcomes.codes[_any_cells(outcomes.offsets, random)], rows[owners[steps]])


def _any_cells(offsets: Array, random: np.random.Generator) -> Array:
    cells: Array = offsets[:-1] + random.integers(np.diff(offsets))
    return cells
