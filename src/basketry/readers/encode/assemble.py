"""Joins batches into transactions."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from basketry.errors import OptionError
from basketry.model.lists import CODE, offsets_of
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.readers.encode.batch import Batch, listed_weights
from basketry.readers.encode.grouping import Baskets, Grouping, Runs
from basketry.readers.encode.item_encoder import ItemEncoder
from basketry.readers.transforms.steps import transformed
from basketry.runtime.arrays import Array, joined
from basketry.runtime.memory_guard import BASKET_BYTES, CELL_BYTES
from basketry.runtime.notes import Notes
from basketry.runtime.threads import Crew

_ID_BYTES = 96  # A basket's id or an item, with its slot and its counts.


def assemble(batches: Iterable[Batch], reading: Reading, crew: Crew) -> Transactions:
    encoder, pile = ItemEncoder(reading), _Pile()
    for batch in batches:
        pile.add(batch, encoder, crew)
        reading.room.check(pile.memory, _ID_BYTES * (len(encoder) + pile.ids))
    _, baskets = crew.both(encoder.close, lambda: pile.baskets(reading.notes, crew))
    if baskets.ids is not None and not isinstance(reading.weight, str | None):
        raise OptionError("With basket= or where=, weight= must name a column.")
    weights = listed_weights(reading, len(baskets.offsets) - 1, baskets.weights)
    data = encoder.coded(baskets._replace(weights=weights), crew)
    data = transformed(data, reading, crew, encoder.skip_empty)
    encoder.note_placeholders(data.table)
    return replace(data, notes=tuple(reading.notes))


class _Pile:
    """The rows so far."""

    def __init__(self) -> None:
        self.memory = 0
        self._grouping: Grouping | None = None
        self._items: list[Array] = []
        self._sizes: list[Array] = []
        self._weights: list[Array] = []

    @property
    def ids(self) -> int:
        return self._grouping.ids if self._grouping else 0

    def add(self, batch: Batch, encoder: ItemEncoder, crew: Crew) -> None:
        self.memory += CELL_BYTES * batch.cells
        if (keys := batch.keys) is not None:
            grouping = self._grouping = self._grouping or Grouping(keys.name)
            items, runs = crew.both(
                lambda: encoder.add(batch), lambda: grouping.number(batch, keys)
            )
            grouping.runs.append(Runs(*runs, items, batch.weights))
            return
        items = encoder.add(batch)
        self._items.append(items)
        self._sizes.append(np.ones(len(items), np.int64) if batch.sizes is None else batch.sizes)
        self._weights += [] if batch.weights is None else [batch.weights]
        self.memory += BASKET_BYTES * len(self._sizes[-1])

    def baskets(self, notes: Notes, crew: Crew) -> Baskets:
        grouping, self._grouping = self._grouping, None
        if grouping:
            return grouping.baskets(notes, crew)
        offsets = offsets_of(joined(self._sizes, np.int64))
        return Baskets(offsets, joined(self._items, CODE), joined(self._weights, np.int64), None)
