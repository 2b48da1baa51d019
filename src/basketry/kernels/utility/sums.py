"""Adds up the amounts of given itemsets.

They come as for `classical.counting`: a prefix tree, with a subtree for each first item. The
baskets of that item are laid out, a tile at a time, with a column for each item of the subtree.
"""

from typing import NamedTuple

from basketry.kernels.look_ups import fetch_ahead
from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel, unrolled
from basketry.runtime.threads import claim, stopped

ABSENT = -(1 << 63)
TILE = 512
"""The most baskets in a tile."""


class Baskets(NamedTuple):
    lists: Lists
    amounts: Array
    weights: Array
    holders: Lists  # For each first item, its baskets.


class Scratch(NamedTuple):
    columns: Array  # By item. Zero between uses: column 0 takes what is not wanted.
    tile: Array
    weights: Array
    sizes: Array  # Of the selection for each prefix of the current itemset.
    selected: Array  # Those selections: baskets of the tile,
    amounts: Array  # and the prefix's amount in each.


@kernel
@unrolled
def add_up_itemsets(
    signals: Array, baskets: Baskets, itemsets: Lists, subtrees: Array, work: Scratch, out: Array
) -> None:
    """Add each itemset's amount to `out[0]`, and raise `out[1]` to its most in one basket."""
    while not stopped(signals):
        subtree = claim(signals)
        if subtree >= len(subtrees) - 1:
            break
        span = subtrees[subtree], subtrees[subtree + 1]
        items = itemsets.codes[itemsets.offsets[span[0]] : itemsets.offsets[span[1]]]
        width = 1
        for item in items:
            if not work.columns[item]:
                work.columns[item], width = width, width + 1
        height, (starts, holders) = min(TILE, len(work.tile) // width), baskets.holders
        for top in range(starts[items[0]], starts[items[0] + 1], height):
            if stopped(signals):
                return
            _fill_tile(baskets, holders[top : min(top + height, starts[items[0] + 1])], width, work)
            _walk(itemsets, span, work, out)
        for item in items:
            work.columns[item] = 0


@helper
def _fill_tile(baskets: Baskets, rows: Array, width: int, work: Scratch) -> None:
    (offsets, codes), height = baskets.lists, len(rows)
    work.tile[: width * height] = ABSENT
    work.sizes[0] = height
    for at, row in enumerate(rows):
        fetch_ahead(baskets.lists, rows, at)
        work.weights[at] = baskets.weights[row] if len(baskets.weights) else 1
        work.selected[0, at], work.amounts[0, at] = at, 0
        for cell in range(offsets[row], offsets[row + 1]):
            column = work.columns[codes[unsigned(cell)]]
            work.tile[unsigned(column * height + at)] = baskets.amounts[unsigned(cell)]


@helper
def _walk(itemsets: Lists, span: tuple[int, int], work: Scratch, out: Array) -> None:
    offsets, codes = itemsets
    last = codes[:0]
    for row in range(span[0], span[1]):
        items, shared = codes[offsets[row] : offsets[row + 1]], 0
        while shared < min(len(items), len(last)) and items[shared] == last[shared]:
            shared += 1
        for depth in range(shared, len(items)):
            _narrow(work, depth, work.tile[work.columns[items[depth]] * work.sizes[0] :])
        total, largest = out[0, row], out[1, row]
        selected, amounts = work.selected[len(items)], work.amounts[len(items)]
        for at in range(work.sizes[len(items)]):
            total += amounts[at] * work.weights[selected[at]]
            largest = max(largest, amounts[at])
        out[0, row], out[1, row], last = total, largest, items


@helper
def _narrow(work: Scratch, depth: int, column: Array) -> None:
    """Of the baskets selected at this depth, select for the next those that the column has."""
    kept = 0
    for at in range(work.sizes[depth]):
        basket = work.selected[depth, at]
        work.selected[depth + 1, unsigned(kept)] = basket
        work.amounts[depth + 1, unsigned(kept)] = work.amounts[depth, at] + column[basket]
        kept += column[basket] != ABSENT  # Or else the next overwrites it, with no branch.
    work.sizes[depth + 1] = kept
