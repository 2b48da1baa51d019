"""Sequences of elements, each of which is a set of items."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from basketry.model.lists import ItemLists, offsets_of, runs
from basketry.runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class SequenceDatabase:
    """Sequence s has the elements from `starts[s]` up to `starts[s + 1]`, earliest first."""

    elements: ItemLists
    starts: Array
    times: Array | None = None
    """Of each element, in microseconds. They rise strictly within a sequence."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    def sizes(self) -> Array:
        """The items in each sequence."""
        return np.diff(self.elements.offsets[self.starts])

    def owners(self) -> Array:
        """The sequence of each element."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def with_elements(self, elements: ItemLists) -> Self:
        """The same sequences with other items. An element that has none is no element."""
        kept = elements.sizes() > 0
        if kept.all():
            return replace(self, elements=elements)
        return replace(
            self,
            elements=replace(elements, offsets=elements.offsets[np.append(kept, True)]),
            starts=offsets_of(kept)[self.starts],
            times=None if self.times is None else self.times[kept],
        )

    def only(self, keep: Array) -> Self:
        """The sequences where `keep` is true."""
        return self.take(np.flatnonzero(keep))

    def take(self, sequences: Array) -> Self:
        starts, rows = runs(self.starts, sequences)
        return replace(
            self,
            elements=self.elements.select(rows).copy(),
            starts=starts,
            times=None if self.times is None else self.times[rows],
        )
