"""Joins batches into transactions."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.model.amounts import Amounts
from basketry.model.lists import CODE, offsets_of
from basketry.model.sequence_database import SequenceDatabase
from basketry.model.transactions import UNWEIGHTED, Transactions
from basketry.options.reading import Reading
from basketry.readers.encode.attributes import Attributes
from basketry.readers.encode.batch import Batch, Order, listed_weights
from basketry.readers.encode.grouping import Baskets, Grouping, Runs
from basketry.readers.encode.item_encoder import ItemEncoder
from basketry.runtime.arrays import Array, joined
from basketry.runtime.context import guard, pool
from basketry.runtime.memory_guard import BASKET_BYTES, CELL_BYTES

_AMOUNT_BYTES, _ORDER_BYTES = 32, 32
_ID_BYTES = 96  # A basket's id or an item, with its slot and its counts.
_STEPS_TO_CLOSE = 64  # For each distinct item, which is cleaned and sorted.


def assemble(
    batches: Iterable[Batch], reading: Reading, own_ids: pl.Series | None = None
) -> Transactions:
    """`own_ids` names each row of the source, for where no column does."""
    encoder, pile = ItemEncoder(reading), _Pile()
    for batch in batches:
        pile.add(batch, encoder)
        if own_ids is not None and batch.lines is not None:
            pile.lines.append(batch.lines)
        guard().check(pile.memory + pile.attributes.memory, _ID_BYTES * (len(encoder) + pile.ids))
    _, baskets = pool().sized_for(_STEPS_TO_CLOSE * len(encoder)).both(encoder.close, pile.baskets)
    if baskets.ids is not None and not isinstance(reading.weight, str | None):
        raise OptionError("With basket= or where=, weight= must name a column.")
    if baskets.ids is None and own_ids is not None:  # `where=` may have left some rows out.
        ids = own_ids.gather(pl.concat(pile.lines) - 1) if pile.lines else own_ids
        baskets = baskets._replace(ids=ids)
    weights = listed_weights(reading, len(baskets.offsets) - 1, baskets.weights)
    attributes = pile.attributes.by_basket(
        len(baskets.offsets) - 1, reading.period, pile.renumbered
    )
    baskets = baskets._replace(weights=weights)
    sequences = _sequences(baskets, pile.orders, encoder) if pile.orders else None
    return encoder.coded(baskets, attributes, sequences)


def _sequences(baskets: Baskets, orders: list[Order], encoder: ItemEncoder) -> SequenceDatabase:
    opens = np.concatenate([*(order.opens for order in orders), [True]])
    if len(opens) <= len(baskets.items):
        raise DataError("Only some of the files have sequences. Read the others apart.")
    timed = [order.times for order in orders if order.times is not None]
    elements = encoder.lists(np.flatnonzero(opens), baskets.items.copy())
    starts = offsets_of(opens)[baskets.offsets]
    times = np.concatenate(timed) if timed else None
    return SequenceDatabase(elements, starts, times).with_elements(elements)


class _Pile:
    """The rows so far."""

    def __init__(self) -> None:
        self.memory = 0
        self.lines: list[pl.Series] = []
        self.attributes = Attributes()
        self.orders: list[Order] = []
        self.renumbered: Array | None = None
        self._rows = 0
        self._grouping: Grouping | None = None
        self._items: list[Array] = []
        self._sizes: list[Array] = []
        self._weights: list[Array | None] = []
        self._amounts: list[Amounts] = []

    @property
    def ids(self) -> int:
        return self._grouping.ids if self._grouping else 0

    def add(self, batch: Batch, encoder: ItemEncoder) -> None:
        self.memory += (CELL_BYTES + (_AMOUNT_BYTES if batch.amounts else 0)) * batch.cells
        if batch.order:
            self.orders.append(batch.order)
            self.memory += _ORDER_BYTES * batch.cells
        if (keys := batch.keys) is not None:
            grouping = self._grouping = self._grouping or Grouping(keys.name)
            items, runs = (
                pool()
                .sized_for(batch.cells)
                .both(lambda: encoder.add(batch), lambda: grouping.number(batch, keys))
            )
            grouping.runs.append(Runs(*runs, items, batch.weights, batch.amounts, batch.quantities))
            if batch.attributes:
                numbers, sizes = runs
                by_row = numbers if len(numbers) == len(keys) else np.repeat(numbers, sizes)
                self.attributes.add(batch.attributes, by_row)
            return
        items = encoder.add(batch)
        self._items.append(items)
        self._sizes.append(np.ones(len(items), np.int64) if batch.sizes is None else batch.sizes)
        self._weights.append(batch.weights)
        if batch.amounts:
            self._amounts.append(batch.amounts)
        first, self._rows = self._rows, self._rows + len(self._sizes[-1])
        if batch.attributes:
            self.attributes.add(batch.attributes, np.arange(first, self._rows))
        self.memory += BASKET_BYTES * (self._rows - first)

    def baskets(self) -> Baskets:
        grouping, self._grouping = self._grouping, None
        if grouping:
            baskets = grouping.baskets()
            self.renumbered = grouping.renumbered
            return baskets
        weights = self._all_weights()
        offsets, items = offsets_of(joined(self._sizes, np.int64)), joined(self._items, CODE)
        return Baskets(offsets, items, weights, None, self._all_amounts(len(items)))

    def _all_weights(self) -> Array:
        """An ARFF file may give weights to only some of its rows."""
        if all(own is None for own in self._weights):
            return UNWEIGHTED
        pairs = zip(self._weights, self._sizes, strict=True)
        return joined([np.ones(len(s), np.int64) if w is None else w for w, s in pairs], np.int64)

    def _all_amounts(self, items: int) -> Amounts | None:
        if not self._amounts:
            return None
        amounts = Amounts.joined(self._amounts)
        if len(amounts.units) < items:
            raise DataError("Only some of the files have utilities. Read the others apart.")
        return amounts
