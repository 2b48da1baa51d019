"""How many itemsets `discover` tests. Where they are too many, the commonest are chosen."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

from basketry.feedback import notice
from basketry.mining.allowance import is_slow_to_scan
from basketry.mining.automatic_minimum import affordable_count
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds

MOST_LONGER = 1_500_000
"""The most itemsets of each size above two that one search tests."""

_MOST_IN_ALL = 3_000_000  # Of each size, pairs too, over all the searches of a call.
_RULE_COST = 4  # A rule that passes costs as much as testing so many itemsets.
_LEAST_PART = 16  # However many rules pass, one part in so many of a share is left.


class SearchSize(NamedTuple):
    thresholds: Thresholds
    share: int | None = None
    """Where the call chooses its limits, the most itemsets of a size for each of its searches."""

    @classmethod
    def chosen(cls, data: Transactions, thresholds: Thresholds, searches: int) -> Self:
        if is_slow_to_scan(data, thresholds, thresholds.minimum_count(len(data))):
            return cls(replace(thresholds, max_size=2), _MOST_IN_ALL // 4 // searches)
        return cls(thresholds, max(_MOST_IN_ALL, len(data.lists.codes)) // searches)

    def floor(self, data: Transactions, size: int, least: int, passed: int) -> int:
        """The minimum count for this size, once so many shorter rules have `passed`."""
        if self.share is None and size == 2:
            return least
        most = MOST_LONGER
        if self.share is not None:
            left = max(self.share - _RULE_COST * passed, self.share // _LEAST_PART)
            most = left if size == 2 else min(most, left)
        return affordable_count(data, self.thresholds, size, least, most)


def tell_of_limits(settings: Mapping[str, Any], asked: Thresholds) -> None:
    counts = settings.get("min_count_by_size", {}).items()
    limits = [f"a count of {n:,} for {size} items" for size, n in counts if n > asked.min_count]
    if settings["max_size"] != asked.max_size:
        limits.append(f"max_size={settings['max_size']}")
    if limits:
        notice(f"To keep the search short, it has these limits: {', '.join(limits)}.")
