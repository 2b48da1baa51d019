"""Joins batches into transactions."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.kernels.arrays import Array, allocate
from basketry.kernels.crew import Crew
from basketry.kernels.reading.baskets import pick
from basketry.model.items import ItemTable, clean
from basketry.model.lists import CODE, offsets_of
from basketry.model.measurements import Measurements
from basketry.model.transactions import Transactions
from basketry.readers.batch import Batch, listed_weights
from basketry.readers.grouping import Baskets, Grouping
from basketry.readers.notes import Notes
from basketry.readers.numbering import Numbering
from basketry.readers.options import Reading
from basketry.readers.refine import refine

_PLACEHOLDERS = ["NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "NONE", "None", "\\N"]


def assemble(batches: Iterable[Batch], reading: Reading, crew: Crew) -> Transactions:
    pile = _Pile()
    for batch in batches:
        pile.add(batch)
    coming = crew.start(_item_table, pile)
    offsets, items, weights, ids = pile.baskets(reading.notes)
    table, codes, spellings = coming.result()
    reading.notes.count(
        "Merged", spellings, "item spelling", "that differed only in spaces or Unicode form."
    )
    if ids is not None and not isinstance(reading.weight, str | None):
        raise OptionError("With basket= or where=, weight= must name a column.")
    weights = listed_weights(reading, len(offsets) - 1, weights)
    measurements = None
    if pile.atoms.size:
        numbers, values = pile.atoms.values().struct.unnest()
        codes = codes[numbers.to_numpy()]
        atoms = pl.DataFrame(
            {"subject": pl.Series(codes).replace(len(table), None), "number": values}
        )
        measurements = Measurements.of(
            table.keys.cast(pl.String), atoms, offsets, items, weights, crew
        )

    given = len(items)
    if (blanks := codes == len(table)).any():
        given -= int(np.count_nonzero(blanks[items]))
        if pile.line_item:
            reading.notes.count("Dropped", len(items) - given, "line", f"with no {pile.line_item}.")
    data = replace(
        Transactions.from_codes(table, offsets, items, codes, weights, crew),
        ids=ids,
        measurements=measurements,
        negative_quantities=reading.notes.negative_quantities,
    )
    reading.notes.count(
        "Merged", given - len(data.lists.codes), "repeat", "of an item within its basket."
    )
    if (
        not reading.layout
        and table.keys.dtype == pl.Int64
        and table.keys[:3].to_list() == [0, 1]
        and given > 1.2 * len(data.lists.codes)
    ):
        raise DataError(
            "The baskets hold only 0 and 1, and repeat them. If they are rows of flags, pass "
            "layout='onehot'."
        )
    data = refine(data, reading, crew, pile.skip_empty)
    suspects = [] if reading.layout == "text" else _PLACEHOLDERS
    for word in data.table.keys.filter(data.table.keys.cast(pl.String).is_in(suspects)):
        reading.notes.say(f"{word!r} is an item. If it marks a missing one, pass exclude={word!r}.")
    return replace(data, notes=tuple(reading.notes))


class _Pile:
    """The batches so far, with items and keys numbered."""

    def __init__(self) -> None:
        self.item_numbers = Numbering("item")
        self.atoms = Numbering("value")
        """With `value=`, baskets hold these pairs of an item's number and a value."""
        self.labels: list[pl.DataFrame] = []
        self.skip_empty = False
        self.line_item = ""
        """For order lines, the name of the item column."""
        self._grouping: Grouping | None = None
        self._items: list[Array] = []
        self._sizes: list[Array] = []
        self._weights: list[Array] = []

    def add(self, batch: Batch) -> None:
        items = self.item_numbers.number(batch.items)
        if batch.labels is not None:
            pairs = pl.DataFrame({"number": items, "label": batch.labels})
            self.labels.append(
                pairs.group_by("number", "label").len().with_columns(pl.col("label") + "")
            )
        if batch.values is not None:
            items = self.atoms.number(
                pl.DataFrame({"item": items, "value": batch.values}).to_struct()
            )
        if batch.picks is not None:
            numbers, items = items, batch.picks.astype(CODE, copy=False)
            pick(numbers, items)
        self.line_item = batch.items.name if batch.sizes is None else ""
        self.skip_empty |= batch.skip_empty
        if batch.keys is not None:
            self._grouping = self._grouping or Grouping(batch.keys.name)
            self._grouping.add(batch, batch.keys, items)
        else:
            self._items.append(items)
            self._sizes.append(
                np.ones(len(items), np.int64) if batch.sizes is None else batch.sizes
            )
            self._weights += [] if batch.weights is None else [batch.weights]
        if self._grouping and self._items:
            raise DataError("Some of the files have a basket column, and some have none.")

    def baskets(self, notes: Notes) -> Baskets:
        grouping, self._grouping = self._grouping, None
        if grouping:
            return grouping.baskets(notes)
        offsets = offsets_of(_joined(self._sizes, np.int64))
        return Baskets(offsets, _joined(self._items, CODE), _joined(self._weights, np.int64), None)


def _joined(parts: list[Array], kind: type) -> Array:
    joined = allocate(sum(map(len, parts)), kind)
    if parts:
        np.concatenate(parts, out=joined)
    parts.clear()
    return joined


def _item_table(pile: _Pile) -> tuple[ItemTable, Array, int]:
    """The table of the cleaned items, each item number's code in it, and how many were merged."""
    raw = pile.item_numbers.values().rechunk()
    cleaned = clean(raw) if raw.dtype == pl.String else raw
    order = cleaned.arg_sort(nulls_last=True)[: cleaned.count()]
    in_order = cleaned.gather(order)
    first = in_order.ne_missing(in_order.shift())
    keys = in_order.filter(first)
    codes = np.full(len(raw), len(keys), CODE)
    codes[order.to_numpy()] = first.to_numpy().cumsum() - 1
    labels = _commonest_labels(pile.labels, codes, len(keys))
    return ItemTable(keys, labels), codes, len(order) - len(keys)


def _commonest_labels(counts: list[pl.DataFrame], codes: Array, items: int) -> pl.Series | None:
    if not counts:
        return None
    pairs = pl.concat(counts)
    best = (
        pairs.with_columns(code=codes[pairs["number"].to_numpy()], label=clean(pairs["label"]))
        .filter(pl.col("label").is_not_null(), pl.col("code") < items)
        .group_by("code", "label")
        .agg(pl.col("len").cast(pl.Int64).sum())
        .sort("len", "label", descending=[True, False])
        .unique("code", keep="first")
    )
    return pl.repeat(None, items, dtype=pl.String, eager=True).scatter(best["code"], best["label"])
