"""Work that a call may still do. It is counted and not timed, so every machine decides alike."""

import math
from dataclasses import dataclass
from typing import Self

from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds

_STEPS_PER_CELL = 10  # Larger data may take longer.
_PAIRS_PER_STEP = 10
_SLOW_SCAN = 5_000_000
_SHORT = 200  # In shorter baskets, the pairs cost about as much as reading them did.


class UnaffordableError(Exception):
    pass


@dataclass
class Allowance:
    steps: float = math.inf
    """A step is one look-up in the index of itemsets, or other work of about ten nanoseconds."""

    @classmethod
    def of(cls, steps: int, data: Transactions) -> Self:
        return cls(steps + _STEPS_PER_CELL * len(data.lists.codes))

    def spend(self, steps: float) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise UnaffordableError


def is_slow_to_scan(data: Transactions, thresholds: Thresholds, min_count: int) -> bool:
    """Whether the baskets are so long that a call can afford only a few searches."""
    return scan_steps(data, thresholds, min_count) > Allowance.of(_SLOW_SCAN, data).steps


def scan_steps(data: Transactions, thresholds: Thresholds, min_count: int) -> float:
    """What a search costs if it finds nothing: it meets each pair of frequent items in a basket."""
    if data.lists.longest <= _SHORT or thresholds.is_constrained:  # Then it meets far fewer.
        return 0
    sizes = data.lists.sums((data.item_counts >= min_count)[data.lists.codes])
    return float((sizes * (sizes - _SHORT).clip(0)).sum() / 2 / _PAIRS_PER_STEP)
