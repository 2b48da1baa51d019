"""How many customers stand behind an itemset. They, and not baskets, are the unit of evidence."""

import math
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.stats.holders import (
    BUYER,
    Purchases,
    Scratch,
    Tallies,
    find_rarest,
    tally_customers,
)
from basketry.model.derived_items import grouped
from basketry.model.lists import CODE, transposed
from basketry.model.result import Result
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array
from basketry.runtime.bits import WORD
from basketry.runtime.context import pool


class Evidence(NamedTuple):
    baskets: Array
    expected: Array
    repeats: Array | int = 1
    """The *design effect*: the counts are worth independent ones so many times smaller."""

    def surprise(self) -> Array:
        return deviance(np.maximum(self.baskets, self.expected), self.expected)

    def least_excess(self) -> Array:
        """By the lower end of a 95% interval for a Poisson mean, from its square root."""
        excess: Array = (np.sqrt(self.baskets) - 0.98 * np.sqrt(self.repeats)) ** 2 - self.expected
        return excess


class Customers:
    """Tallies itemsets by customer, within `groups` if given, which numbers each basket's."""

    def __init__(self, data: Transactions, groups: Array | None = None) -> None:
        lists, rows = data.lists, np.arange(len(data.lists))
        groups = np.zeros(len(lists), np.int64) if groups is None else groups
        customers = (rows if data.customers is None else data.customers) + groups * len(lists)
        self._absent = len(data.table)  # The code of an item that is in no basket.
        holders = transposed(lists.arrays, self._absent + 1, np.argsort(customers))
        buyers = np.empty(len(lists), BUYER)
        buyers["customer"], buyers["group"], buyers["weight"] = customers, groups, data.counted
        self._purchases = Purchases(lists.arrays, holders, buyers)
        self._baskets = np.bincount(groups, data.counted, 1)

    def of(self, itemsets: Lists) -> Tallies:
        """The code `len(data.table)` stands for an item that is in no basket."""
        data, items = self._purchases, len(self._purchases.holders.offsets) - 1
        shape = len(itemsets.offsets) - 1, len(self._baskets)
        baskets, customers, largest = np.zeros((3, *shape), np.int64)
        out = Tallies(baskets, customers, largest, np.zeros(shape))
        rarest, counts = np.full(shape[0], self._absent), np.diff(data.holders.offsets)
        find_rarest(itemsets, counts, rarest)
        tasks = grouped(rarest, np.arange(shape[0]), items)

        def work(signals: Array, _: int) -> None:
            # Each item with a bitmap is in at least as many baskets as that has bits.
            bitmaps = np.empty(2 * (len(data.baskets.codes) // WORD + items + 1), np.int64)
            scratch = Scratch(np.zeros(items, np.int64), bitmaps, np.empty(counts.max(), BUYER))
            tally_customers(signals, data, itemsets, tasks, scratch, out)

        pool().map("Counting customers", work, range(pool().threads), claims=items)
        out.baskets[np.diff(itemsets.offsets) == 0] = self._baskets
        return out

    def of_rows(self, result: Result[Any], codes: pl.Series | None = None) -> Tallies:
        """`codes` are as `matched` gives them, if the result has another item table."""
        offsets, items = result.itemsets().arrays
        if codes is not None:
            items = codes.fill_null(self._absent).to_numpy()[items].astype(CODE)
        return self.of(Lists(offsets, items))

    def corrected(self, log_p: Array, expected: Array, tallies: Tallies, fewest: int) -> Array:
        """Logarithms of p-values, by itemset and test, with customers as the unit of evidence.

        A test's statistic grows in step with its counts, and so does that logarithm. One huge buyer
        would hide what many others share, so the others alone may pass too, at twice the p-value.
        """
        everybody, others = self.evidence(expected, tallies)
        kept = others.surprise() / np.maximum(everybody.surprise(), 1e-9)
        best = np.minimum(log_p / everybody.repeats, log_p * kept / others.repeats + math.log(2))
        return np.where(tallies.customers >= fewest, best, 0)

    def evidence(self, expected: Array, tallies: Tallies) -> tuple[Evidence, Evidence]:
        """That of all of each itemset's customers, and that without the largest."""
        baskets, _, largest, squares = tallies
        whose, weights = (self._purchases.buyers[name] for name in ("customer", "weight"))
        busiest = np.bincount(whose, weights, 1).max() / max(1, weights.sum())
        # Of what is expected, the largest is credited with no more than anybody's share of baskets.
        share = np.minimum(largest / np.maximum(1, baskets), busiest)
        rest, rest_squares = baskets - largest, squares - np.square(largest, dtype=float)
        return (
            Evidence(baskets, expected, np.maximum(1, squares / np.maximum(1, baskets))),
            Evidence(
                rest, expected * (1 - share), np.maximum(1, rest_squares / np.maximum(1, rest))
            ),
        )


def deviance(seen: Array, fitted: Array) -> Array:
    """Of each count, as a Poisson one."""
    fitted = np.maximum(fitted, 1e-9)
    each: Array = 2 * (seen * np.log(np.maximum(seen, 1e-9) / fitted) - seen + fitted)
    return np.maximum(each, 0)


def unknown_buyers(data: Transactions) -> list[str]:
    """A remark on the baskets that swell a count of customers, if there are any."""
    if (names := data.attribute("customer")) is None or not names.null_count():
        return []
    return [
        "A basket with no customer counts as a customer of its own, and that goes for "
        f"{names.null_count():,} here."
    ]


def customer_columns(tallies: Tallies) -> dict[str, Array | pl.Series]:
    """The statistics of a result, from tallies with no groups."""
    with np.errstate(invalid="ignore"):
        share = tallies.largest[:, 0] / tallies.baskets[:, 0]
    return {"customers": pl.Series(tallies.customers[:, 0]), "top_customer_share": share}
