"""Finds the items that share the most baskets with each item, beyond what chance would give."""

import math
from typing import NamedTuple

import numpy as np

from basketry.kernels.look_ups import fetch_ahead
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.shortlist import Shortlist, offer, put_best_first
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import claim, stopped

TALLY = np.dtype([("count", "i8"), ("squares", "f8"), ("customer", "i8"), ("own", "i8")])
"""`squares` sums the square of each customer's count, and `own` is the count of the latest."""
COMPANION = np.dtype([("code", "i8"), ("score", "f8"), ("count", "i8")])


class Purchases(NamedTuple):
    baskets: Lists
    holders: Lists  # By item: its baskets, in order of customer.
    copies: Array  # By basket: how many it stands for.
    customers: Array  # By basket, or empty.
    reach: Array  # By item. Chance gives two items the product of theirs, in baskets.
    families: Lists  # By item: those that it is in.


class Scratch(NamedTuple):
    tallies: Array  # By item. Zero between items.
    touched: Array  # One longer than there are items.
    marks: Array  # By family: one more than the last item in hand that was in it.
    best: Shortlist


@kernel
def find_companions(
    signals: Array, data: Purchases, min_count: int, work: Scratch, out: Array
) -> None:
    """Fill the start of each item's row of `out`, best first."""
    tallies, (offsets, families) = work.tallies, data.families
    while not stopped(signals):
        item = claim(signals)
        if item >= len(out):
            break
        for family in families[offsets[item] : offsets[item + 1]]:
            work.marks[family] = item + 1
        met, size = work.touched[: _tally(data, item, tallies, work.touched)], 0
        for other in met:
            count = tallies[other].count
            if count < min_count or other == item:
                continue
            repeats = tallies[other].squares / count if len(data.customers) else 1.0
            expected = data.reach[item] * data.reach[other]
            score = _surprise(count / repeats - 1, expected / repeats)
            for family in families[offsets[other] : offsets[other + 1]]:
                score *= work.marks[family] != item + 1
            if score > 0:
                size = offer(work.best, size, score, other)
        put_best_first(work.best, size)
        for at, other in enumerate(work.best.numbers[:size]):
            found = out[item, at]
            found.code, found.score, found.count = other, work.best.scores[at], tallies[other].count
        for other in met:
            tallies[other].count = tallies[other].squares = tallies[other].own = 0


@helper
def _tally(data: Purchases, item: int, tallies: Array, touched: Array) -> int:
    (offsets, items), met = data.baskets, 0
    baskets = data.holders.codes[data.holders.offsets[item] : data.holders.offsets[item + 1]]
    for at, basket in enumerate(baskets):
        copies, customer = data.copies[basket], data.customers[basket] if len(data.customers) else 0
        fetch_ahead(data.baskets, baskets, at)
        for other in items[offsets[basket] : offsets[basket + 1]]:
            tally = tallies[other]
            touched[unsigned(met)] = other
            met += (tally.count == 0) & (copies > 0)
            tally.count += copies
            if len(data.customers):
                own = tally.own * (tally.customer == customer)
                tally.squares += copies * (2.0 * own + copies)
                tally.customer, tally.own = customer, own + copies
    return met


@helper
def _surprise(count: float, expected: float) -> float:
    """The log likelihood ratio of a Poisson count, or 0 if it is no more than was expected."""
    return count * math.log(count / expected) - count + expected if count > expected else 0.0
