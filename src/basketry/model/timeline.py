"""Baskets that are moments in a log of events: what came before, and what comes after."""

from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

from basketry.kernels.reading.windows import Moments
from basketry.model.items import Windows
from basketry.runtime.arrays import Array

Events = TypeVar("Events")
"""Always `Transactions`, which holds a timeline and so cannot be imported here."""


@dataclass(frozen=True, eq=False)
class Timeline(Generic[Events]):
    events: Events
    """A list for each event, with its intervals and categories, by host and then by time."""
    event_moments: Moments
    moments: Moments
    """By basket. Of a run of steps, the first."""
    windows: Windows
    edges: Array
    """As in `kernels.reading.windows.slide`."""
    trials: Array
    """By basket: its weight when only windows that do not overlap are counted."""
    most_cells: int
    """How many items the baskets may hold in all, within max_memory."""

    def only(self, rows: Array) -> Self:
        moments = Moments(*(own[rows] for own in self.moments))
        edges = self.edges.take(rows, axis=1)
        return replace(self, moments=moments, edges=edges, trials=self.trials[rows])
