"""Visits the baskets that hold each itemset, to see whose they are.

Itemsets with the same rarest item are taken together. That item's baskets get a bitmap for each
other item that is needed, so an itemset's baskets are the bits that all of its bitmaps share.
"""

from typing import NamedTuple

import numpy as np

from basketry.kernels.look_ups import fetch_ahead
from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, low_bits, lowest, without_lowest
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import claim, stopped

BUYER = np.dtype([("customer", "i8"), ("group", "i8"), ("weight", "i8")])
"""Of one basket. No customer's number is used in two groups."""


class Purchases(NamedTuple):
    baskets: Lists
    holders: Lists  # By item: its baskets, in order of group and then of customer.
    buyers: Array  # By basket.


class Scratch(NamedTuple):
    starts: Array  # By item: zero, or while it has a bitmap, where that starts.
    bitmaps: Array
    buyers: Array  # Those of the rarest item's baskets, side by side.


class Tallies(NamedTuple):
    """By itemset and group."""

    baskets: Array
    customers: Array
    largest: Array  # The most baskets of one customer.
    squares: Array  # The sum of the squares of the customers' numbers of baskets.


@kernel
def find_rarest(itemsets: Lists, counts: Array, out: Array) -> None:
    for row in range(len(out)):
        for at, item in enumerate(
            itemsets.codes[itemsets.offsets[row] : itemsets.offsets[row + 1]]
        ):
            if not at or counts[item] < counts[out[row]]:
                out[row] = item


@kernel
def tally_customers(
    signals: Array, data: Purchases, itemsets: Lists, tasks: Lists, work: Scratch, out: Tallies
) -> None:
    """`tasks` has, for each item, the itemsets in which it is the rarest."""
    (offsets, codes), (baskets, bought), (starts, bitmaps, buyers) = itemsets, data.baskets, work
    while not stopped(signals):
        rarest = claim(signals)
        if rarest >= len(starts):
            break
        rows = tasks.codes[tasks.offsets[rarest] : tasks.offsets[rarest + 1]]
        if not len(rows):
            continue
        holders = data.holders.codes[
            data.holders.offsets[rarest] : data.holders.offsets[rarest + 1]
        ]
        words = (len(holders) + WORD - 1) // WORD
        end = words  # The first bitmap takes the bits of items that are not needed.
        for row in rows:
            for item in codes[offsets[row] : offsets[row + 1]]:
                if not starts[item]:
                    starts[item], end = end, end + words
        is_alone = end == 2 * words  # Then the one bitmap is full, and no basket need be read.
        bitmaps[:end] = -1 if is_alone else 0
        for at, basket in enumerate(holders):
            buyers[at] = data.buyers[basket]
            if not is_alone:
                fetch_ahead(data.baskets, holders, at)
                for item in bought[baskets[basket] : baskets[basket + 1]]:
                    bitmaps[unsigned(starts[item] + at // WORD)] |= 1 << (at % WORD)
        for row in rows:
            if not stopped(signals):
                _tally(work, len(holders), codes[offsets[row] : offsets[row + 1]], out, row)
        for row in rows:
            for item in codes[offsets[row] : offsets[row + 1]]:
                starts[item] = 0


@helper
def _tally(work: Scratch, holders: int, items: Array, out: Tallies, row: int) -> None:
    customer, own = -1, 0  # The customer in hand, and their baskets so far.
    for first in range(0, holders, WORD):
        shared = low_bits(holders - first)
        for item in items:
            shared &= work.bitmaps[work.starts[item] + first // WORD]
        while shared:
            buyer, shared = work.buyers[unsigned(first + lowest(shared))], without_lowest(shared)
            cell, weight = (unsigned(row), unsigned(buyer.group)), buyer.weight
            own, customer = own * (buyer.customer == customer), buyer.customer
            out.baskets[cell] += weight
            out.customers[cell] += (own == 0) & (weight > 0)
            out.squares[cell] += weight * (2.0 * own + weight)
            own += weight
            out.largest[cell] = max(out.largest[cell], own)
