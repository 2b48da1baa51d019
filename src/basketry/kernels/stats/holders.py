"""Visits the baskets that hold each itemset, to see whose they are.

Itemsets with the same rarest item are taken together. That item's baskets get a bitmap for each
other item that is needed, so an itemset's baskets are the bits that all of its bitmaps share.
"""

from typing import NamedTuple

from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, low_bits, lowest, without_lowest
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import claim, stopped


class Purchases(NamedTuple):
    baskets: Lists
    holders: Lists  # By item: its baskets, in order of group and then of customer.
    groups: Array  # By basket.
    customers: Array  # By basket. No number is used in two groups.
    weights: Array  # By basket.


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
    signals: Array,
    data: Purchases,
    itemsets: Lists,
    tasks: Lists,
    starts: Array,
    bitmaps: Array,
    out: Tallies,
) -> None:
    """`tasks` has, for each item, the itemsets in which it is the rarest.

    `starts` is zero for each item. While an item has a bitmap, it is where that starts.
    """
    offsets, codes = itemsets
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
        bitmaps[:end] = 0
        _fill(data.baskets, holders, starts, bitmaps)
        for row in rows:
            if not stopped(signals):
                items = codes[offsets[row] : offsets[row + 1]]
                _tally(data, holders, items, starts, bitmaps, out, row)
        for row in rows:
            for item in codes[offsets[row] : offsets[row + 1]]:
                starts[item] = 0


@helper
def _fill(baskets: Lists, holders: Array, starts: Array, bitmaps: Array) -> None:
    for at, basket in enumerate(holders):
        word, bit = at // WORD, 1 << (at % WORD)
        for item in baskets.codes[baskets.offsets[basket] : baskets.offsets[basket + 1]]:
            bitmaps[unsigned(starts[item] + word)] |= bit


@helper
def _tally(
    data: Purchases,
    holders: Array,
    items: Array,
    starts: Array,
    bitmaps: Array,
    out: Tallies,
    row: int,
) -> None:
    customer, own = -1, 0  # The customer in hand, and their baskets so far.
    for first in range(0, len(holders), WORD):
        shared = low_bits(len(holders) - first)
        for item in items:
            shared &= bitmaps[starts[item] + first // WORD]
        while shared:
            basket, shared = holders[first + lowest(shared)], without_lowest(shared)
            group, weight = data.groups[basket], data.weights[basket]
            own = own if data.customers[basket] == customer else 0
            customer = data.customers[basket]
            out.baskets[row, group] += weight
            out.customers[row, group] += own == 0 and weight > 0
            out.squares[row, group] += weight * (2.0 * own + weight)
            own += weight
            out.largest[row, group] = max(out.largest[row, group], own)
