"""The amounts of itemsets and rules that were found by their counts."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.utility.sums import ABSENT, TILE, Baskets, Scratch, add_up_itemsets
from basketry.mining.counting import Candidates, as_arrays, items_by_row, matched
from basketry.model.amounts import Amounts, check_total
from basketry.model.lists import CODE, transposed
from basketry.model.patterns import Itemsets, Mined, Rules
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import pool

_BATCH_ROWS = 1 << 21  # The items of so many rules are spelled out at a time.
_TILE_CELLS = 1 << 19


def weighted_units(data: Transactions) -> Array:
    """Each item's amount in each basket, times the basket's weight. With no amounts, it is 1."""
    amounts = data.lists.amounts or Amounts(np.ones(len(data.lists.codes), np.int64), 0)
    weights = np.repeat(data.weights, data.lists.sizes()) if len(data.weights) else 1
    check_total(float(np.abs(amounts.units * np.asarray(weights, float)).sum()), amounts.decimals)
    return amounts.units * weights


def with_amounts(result: Mined, data: Transactions) -> Mined:
    """The result with each row's `amount` and `top_basket_share`, if the baskets have amounts."""
    if data.lists.amounts is None:
        return result
    data, codes = matched(data, result.lists.table)
    weighted_units(data)  # It refuses amounts whose sums could wrap around.
    batches = (items_by_row(batch, codes) for batch in result.batches(_BATCH_ROWS))
    totals, largest = np.hstack([_add_up(data, lists) for lists in batches])
    with np.errstate(all="ignore"):
        shares = np.where(largest == ABSENT, 0, largest) / totals
    assert data.lists.amounts
    amount = replace(data.lists.amounts, units=totals).to_series()
    return replace(result, values={**result.values, "amount": amount, "top_basket_share": shares})


def amounts_from(itemsets: Itemsets, rules: Rules) -> Rules:
    """The rules, each with any amount that its itemset has."""
    if not (names := [name for name in ("amount", "top_basket_share") if name in itemsets.values]):
        return rules
    same = pl.Series(np.arange(len(rules.lists.table), dtype=CODE))
    theirs, ours = (items_by_row(r, same).list.sort().to_frame("items") for r in (itemsets, rules))
    theirs = theirs.hstack(itemsets.to_polars(names)).unique("items", keep="first")
    found = ours.join(theirs, "items", "left", maintain_order="left")
    return replace(rules, values={**rules.values, **{name: found[name] for name in names}})


def _add_up(data: Transactions, lists: pl.Series) -> Array:
    """Two rows: each list's amount, and its most in any one basket."""
    candidates = Candidates(as_arrays(lists, len(data.table)), np.append(data.item_counts, 0))
    itemsets = Lists(candidates.ranks.offsets, candidates.codes[candidates.ranks.codes])
    firsts = itemsets.codes[itemsets.offsets[:-1]]
    subtrees = np.append(np.flatnonzero(np.diff(firsts, prepend=-1)), len(firsts))
    holders = transposed(data.lists.arrays, len(data.table))
    assert data.lists.amounts
    baskets = Baskets(data.lists.arrays, data.lists.amounts.units, data.weights, holders)
    sums = np.repeat([[0], [ABSENT]], len(lists), axis=1)
    found, depths = sums[:, : len(firsts)].copy(), candidates.ranks.longest + 1

    def work(signals: Array, _: int) -> None:
        scratch = Scratch(
            columns=np.zeros(len(data.table), np.int32),
            tile=allocate(_TILE_CELLS + len(candidates.codes), np.int64),
            weights=np.empty(TILE, np.int64),
            sizes=np.empty(depths, np.int64),
            selected=np.empty((depths, TILE), np.uint16),
            amounts=np.empty((depths, TILE), np.int64),
        )
        add_up_itemsets(signals, baskets, itemsets, subtrees, scratch, found)

    pool().map("Adding up amounts", work, range(pool().threads), claims=len(subtrees) - 1)
    sums[:, candidates.order] = found
    return sums
