"""The minimum count that keeps a search affordable, where the user gave none."""

import math
from bisect import bisect_left

import numpy as np

from basketry.kernels.search.workspace import Limits
from basketry.mining.allowance import is_slow_to_scan
from basketry.mining.constraints import Containing, Scope, scope_of
from basketry.mining.search import CELL_BYTES, ROW_BYTES, Search
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.context import current

_SAMPLED = 6  # Where searches are slow, one item in so many stands for the others.


def affordable_count(
    data: Transactions, thresholds: Thresholds, size: int, floor: int, most: int
) -> int:
    """As `affordable_floor`, for the itemsets that can give rules within these constraints."""
    if is_slow_to_scan(data, thresholds, floor):
        data = data.with_items(
            np.random.default_rng(0).permutation(len(data.table)) % _SAMPLED == 0
        )
        most //= _SAMPLED**size
    scope, budget = scope_of(data, thresholds), current().budget
    if thresholds.containing:
        containing = Containing.of(data, thresholds)
        data, size = containing.baskets, max(1, size - len(containing.codes))
        scope = scope._replace(anchors=None)
    return affordable_floor(data, size, floor, most=most, fineness=3, budget=budget, scope=scope)


def affordable_floor(
    data: Transactions,
    size: int,
    floor: int,
    *,
    most: int,
    fineness: int,
    budget: int,
    scope: Scope = Scope(),  # noqa: B008
) -> int:
    """The first count that no more than `most` itemsets of this size reach.

    The counts to choose from start at `floor`, and rise by one part in `fineness`.
    """
    if math.comb(np.count_nonzero(data.item_counts >= floor), size) <= most:
        return floor
    counts, highest = [floor], data.item_counts.max(initial=0)
    while counts[-1] <= highest:
        counts.append(counts[-1] + max(1, counts[-1] // fineness))
    # Listing as many itemsets as the data has cells costs about one search, and saves several.
    each = ROW_BYTES + size * CELL_BYTES
    listed = max(most, min(len(data.lists.codes), budget // each))
    too_low, at, enough = -1, 0, len(counts) - 1
    while too_low < at < enough:
        search = Search(data, Limits(counts[at], size, size), *scope)
        found = search.size(listed * each, ROW_BYTES, listing=listed > most)
        if not found.fits(listed * each):
            too_low = at
        elif found.rows <= most:
            enough = at
        else:
            left_out = np.partition(search.sets().counts, -most - 1)[-most - 1]
            return counts[bisect_left(counts, left_out + 1)]
        at = min(bisect_left(counts, 2 * counts[at]), (too_low + enough) // 2)
    return counts[enough]
