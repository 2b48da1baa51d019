"""From baskets and thresholds to a search by amount. It extends the items of `containing`."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.utility.workspace import Goal
from basketry.mining.amounts import weighted_units
from basketry.mining.constraints import Containing
from basketry.mining.utility.search import UtilitySearch
from basketry.model.amounts import LOWEST
from basketry.model.transactions import Transactions
from basketry.options.thresholds import UNLIMITED, Thresholds


class Start(NamedTuple):
    search: UtilitySearch
    containing: Containing | None
    alone: list[int]
    """The amount of the items of `containing`, if they are one of the itemsets by themselves."""


def start_of(data: Transactions, thresholds: Thresholds) -> Start:
    least, amounts = thresholds.min_amount, data.lists.amounts
    units = LOWEST if least is None or amounts is None else amounts.units_to_reach(least)
    goal = Goal(
        bar=(units, 0, -UNLIMITED),
        min_count=thresholds.minimum_count(len(data)),
        min_size=min(thresholds.min_size or 1, UNLIMITED),
        max_size=thresholds.largest_size(),
        min_all_confidence=thresholds.min_all_confidence or 0.0,
        item_counts=data.item_counts,
        exclusions=data.table.exclusions,
    )
    if thresholds.containing:
        return _with_given_items(data, Containing.of(data, thresholds), goal)
    return Start(UtilitySearch(data, np.zeros(len(data.lists), np.int64), 0, goal), None, [])


def _with_given_items(data: Transactions, containing: Containing, goal: Goal) -> Start:
    given, baskets, lists = containing.codes, containing.baskets, data.lists
    own = lists.sums(weighted_units(data) * np.isin(lists.codes, given))[lists.holding(given)]
    amount, commonest = int(own.sum()), int(data.item_counts[given].max())
    alone = (
        goal.min_size <= len(given) <= goal.max_size
        and len(baskets) >= goal.min_count
        and len(baskets) / commonest >= goal.min_all_confidence
        and amount >= goal.bar[0]
    )
    rest = goal._replace(
        min_count=goal.min_count if len(given) < goal.max_size else len(data) + 1,
        min_size=max(1, goal.min_size - len(given)),
        max_size=goal.max_size - len(given),
    )
    return Start(UtilitySearch(baskets, own, commonest, rest), containing, [amount] * alone)
