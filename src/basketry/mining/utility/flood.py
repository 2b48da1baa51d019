"""Sees from one long itemset that a search will find too many, long before it has counted them."""

import numpy as np

from basketry.kernels.utility.workspace import Goal
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array

LONG_ITEMSET = 8
"""A shorter one is no sign of a flood."""

_MOST_ITEMS = 200
_STEPS = 2000


def certain_itemsets(
    data: Transactions, units: Array, own: Array, goal: Goal, itemset: Array
) -> int:
    """At least so many itemsets reach the goal: subsets of what this one's baskets all hold.

    Each has at least its amount in those baskets, if no other basket can make a loss.
    """
    unlimited = not (goal.min_all_confidence or len(goal.exclusions)) and goal.min_size <= 2
    if len(itemset) < LONG_ITEMSET or not unlimited or min(units.min(), own.min()) < 0:
        return 0
    lists, holding = data.lists, data.lists.holding(itemset)
    cells = np.flatnonzero(np.repeat(holding, lists.sizes()))
    amounts = np.zeros(len(data.table), np.int64)
    np.add.at(amounts, lists.codes[cells], units[cells])
    shared = amounts[np.bincount(lists.codes[cells], minlength=len(amounts)) == holding.sum()]
    slack = int(shared.sum() + own[holding].sum()) - goal.bar[0]
    if slack < 0 or len(shared) > goal.max_size or data.counted[holding].sum() < goal.min_count:
        return 0
    # ways[s] counts the choices of items to leave out that cost s steps, each cost rounded up.
    step = slack // _STEPS + 1
    ways = np.eye(1, slack // step + 1)[0]
    for cost in np.sort(-(-shared // step))[:_MOST_ITEMS]:
        ways[cost:] += ways[: max(0, len(ways) - cost)].copy()
    # Less a margin for rounding, and the sets of under two items.
    return max(0, int(0.99 * ways.sum()) - len(shared) - 1)
