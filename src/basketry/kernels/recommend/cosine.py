"""Item-to-item cosine: an item's score is the sum of its cosines with the items of the cart.

A table of all pairs could outgrow any memory. So only the commonest items have a row of cosines,
and for the others the sum is taken through the baskets that hold them.
"""

from typing import NamedTuple

from basketry.kernels.look_ups import fetch_ahead
from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped


class Baskets(NamedTuple):
    """Items are numbered commonest first."""

    lists: Lists
    weights: Array
    holders: Lists  # By item.
    scales: Array  # By item: one over the root of its count.


class Scratch(NamedTuple):
    overlaps: Array  # By basket. Zero between carts.
    touched: Array  # The baskets with an overlap.


@kernel
def fill_rows(signals: Array, baskets: Baskets, items: Array, rows: Array, work: Scratch) -> None:
    for at, item in enumerate(items):
        if not stopped(signals):
            _add_through_baskets(baskets, items[at : at + 1], 0, work, rows[item])


@kernel
def most_similar(
    signals: Array,
    baskets: Baskets,
    rows: Array,
    offsets: Array,
    items: Array,
    work: Scratch,
    scores: Array,
    out: Array,
) -> None:
    """Fill the start of each cart's row of `out` with items. Ties go to the commoner."""
    for row in range(len(out)):
        if stopped(signals):
            return
        cart, chosen = items[offsets[row] : offsets[row + 1]], out[row]
        scores[:] = 0
        for item in cart:
            if item < len(rows):
                for other in range(len(scores)):
                    scores[other] += rows[item, other]
        _add_through_baskets(baskets, cart, len(rows), work, scores)
        for item in range(len(scores)):
            scores[item] *= baskets.scales[item]
        for item in cart:
            scores[item] = -1
        found, bar = 0, -0.5
        for item in range(len(scores)):
            if scores[item] > bar:
                found = min(found + 1, len(chosen))
                at = found - 1
                while at and scores[chosen[at - 1]] < scores[item]:
                    chosen[at] = chosen[at - 1]
                    at -= 1
                chosen[at] = item
                if found == len(chosen):
                    bar = scores[chosen[found - 1]]


@helper
def _add_through_baskets(
    baskets: Baskets, cart: Array, first: int, work: Scratch, sums: Array
) -> None:
    """Add each item's cosines with cart items from `first` on. The caller applies its own scale."""
    (offsets, items), (starts, holders), met = baskets.lists, baskets.holders, 0
    for item in cart:
        if item >= first:
            for basket in holders[starts[item] : starts[item + 1]]:
                work.touched[unsigned(met)] = basket
                met += work.overlaps[basket] == 0
                work.overlaps[basket] += baskets.scales[item]
    touched = work.touched[:met]
    for basket in touched:  # In a loop of its own, many of these are fetched at once.
        work.overlaps[basket] *= baskets.weights[basket]
    for at, basket in enumerate(touched):
        share, work.overlaps[basket] = work.overlaps[basket], 0
        fetch_ahead(baskets.lists, touched, at)
        for other in items[offsets[basket] : offsets[basket + 1]]:
            sums[other] += share
