"""Baskets that are moments in a log of events: what came before, and what comes after."""

from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

from basketry.model.items import Windows
from basketry.runtime.arrays import Array

Events = TypeVar("Events")
"""Always `Transactions`, which holds a timeline and so cannot be imported here."""


@dataclass(frozen=True, eq=False)
class Timeline(Generic[Events]):
    events: Events
    """A list for each event, with its intervals and categories, by host and then by time."""
    windows: Windows
    edges: Array
    """As in `kernels.reading.windows.slide`."""
    trials: Array
    """By basket: its weight when only windows that do not overlap are counted."""
    most_cells: int
    """How many items the baskets may hold in all, within max_memory."""

    def only(self, rows: Array) -> Self:
        return replace(self, edges=self.edges.take(rows, axis=1), trials=self.trials[rows])
