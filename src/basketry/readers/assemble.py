"""Joins batches into transactions."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.feedback import plural
from basketry.kernels.arrays import Array, allocate
from basketry.kernels.crew import Crew
from basketry.kernels.reading.baskets import count_lines, place_lines
from basketry.model.items import ItemTable, clean
from basketry.model.lists import CODE, offsets_of
from basketry.model.transactions import UNWEIGHTED, Transactions
from basketry.readers.batch import MAX_BASKETS, Batch, as_weights
from basketry.readers.numbering import Numbering
from basketry.readers.options import Reading

_PLACEHOLDERS = ["NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "NONE", "None", "\\N"]


def assemble(batches: Iterable[Batch], reading: Reading, crew: Crew) -> Transactions:
    pile = _Pile()
    for batch in batches:
        pile.add(batch)
    table, codes = _item_table(pile, reading)
    if pile.keyed:
        offsets, items, ids, weights = _group_by_key(pile)
    else:
        offsets, items = offsets_of(_joined(pile.sizes, np.int64)), _joined(pile.items, CODE)
        ids, weights = None, _joined(pile.weights, np.int64)
    if reading.weight is not None and not isinstance(reading.weight, str):
        if pile.keyed or reading.where:  # Nobody could tell in which order they are due.
            raise OptionError("With basket= or where=, weight= must name a column.")
        weights = _listed_weights(reading.weight, len(offsets) - 1)
    if weights.sum(dtype=float) > MAX_BASKETS:
        raise DataError(f"The weights add up to more than {MAX_BASKETS:,} baskets.")

    given = len(items)
    if (blanks := codes == len(table)).any():
        given -= int(np.count_nonzero(blanks[items]))
    data = replace(
        Transactions.from_codes(table, offsets, items, codes, weights, crew),
        ids=ids,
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
            "The baskets hold only 0 and 1, and repeat them. If they are rows of flags, pass layout='onehot'."
        )
    data = narrow(data, reading, crew, pile.skip_empty)
    for word in data.table.keys.filter(data.table.keys.cast(pl.String).is_in(_PLACEHOLDERS)):
        reading.notes.say(f"{word!r} is an item. If it marks a missing one, pass exclude={word!r}.")
    return replace(data, notes=tuple(reading.notes))


class _Pile:
    """The batches so far, with items and keys numbered."""

    def __init__(self) -> None:
        self.item_numbers, self.key_numbers = Numbering("item"), Numbering("basket id")
        self.items: list[Array] = []
        self.sizes: list[Array] = []
        self.keys: list[Array] = []
        self.line_keys: list[Array] = []
        self.weights: list[Array] = []
        self.labels: list[pl.DataFrame] = []
        self.skip_empty = False

    @property
    def keyed(self) -> bool:
        return bool(self.keys)

    def add(self, batch: Batch) -> None:
        if self.items and self.keyed != (batch.keys is not None):
            raise DataError("Some of the files have a basket column, and some have none.")
        items = self.item_numbers.number(batch.items)
        if batch.labels is not None:
            pairs = pl.DataFrame({"number": items, "label": batch.labels})
            self.labels.append(
                pairs.group_by("number", "label").len().with_columns(pl.col("label") + "")
            )
        self.items.append(items if batch.picks is None else items[batch.picks])
        if batch.keys is not None:
            self.keys.append(keys := self.key_numbers.number(batch.keys))
            self.line_keys.append(keys if batch.sizes is None else np.repeat(keys, batch.sizes))
        else:
            self.sizes.append(np.ones(len(items), np.int64) if batch.sizes is None else batch.sizes)
        if batch.weights is not None:
            self.weights.append(batch.weights)
        self.skip_empty |= batch.skip_empty


def _joined(parts: list[Array], kind: type) -> Array:
    joined = allocate(sum(map(len, parts)), kind)
    if parts:
        np.concatenate(parts, out=joined)
    parts.clear()
    return joined


def _item_table(pile: _Pile, reading: Reading) -> tuple[ItemTable, Array]:
    """The table of the cleaned items, and each item number's code in it."""
    raw = pile.item_numbers.values()
    cleaned = clean(raw) if raw.dtype == pl.String else raw
    keys = cleaned.drop_nulls().unique().sort()
    ranks = cleaned.rank("dense").fill_null(len(keys) + 1) - 1
    codes = np.array(ranks.to_numpy(), CODE)
    merged = cleaned.count() - len(keys)
    reading.notes.count(
        "Merged", merged, "item spelling", "that differed only in spaces or Unicode form."
    )
    return ItemTable(keys, _commonest_labels(pile.labels, codes, len(keys))), codes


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


def _group_by_key(pile: _Pile) -> tuple[Array, Array, pl.Series, Array]:
    """Bring each basket's lines together. Baskets are in the order of their first lines."""
    ids = pile.key_numbers.values()
    sizes = np.zeros(len(ids), np.int64)
    for keys in pile.line_keys:
        count_lines(keys, sizes)
    offsets = offsets_of(sizes)
    cursors, items = offsets[:-1].copy(), allocate(offsets[-1], CODE)
    for keys, lines in zip(pile.line_keys, pile.items, strict=True):
        place_lines(keys, lines, cursors, items)
    if not pile.weights:
        return offsets, items, ids, UNWEIGHTED
    keys, given = _joined(pile.keys, CODE), _joined(pile.weights, np.int64)
    weights = np.empty(len(ids), np.int64)
    weights[keys] = given
    if len(odd := np.flatnonzero(weights[keys] != given)):
        raise DataError(
            f"The lines of basket {ids[int(keys[odd[0]])]!r} have different weights, {given[odd[0]]} and "
            f"{weights[keys[odd[0]]]}. A weight is the number of copies of a whole basket, not a quantity."
        )
    return offsets, items, ids, weights


def _listed_weights(weight: object, baskets: int) -> Array:
    if not isinstance(weight, Iterable) or isinstance(weight, Mapping | Set):
        raise OptionError(
            f"weight must be a column, or one number for each basket, not {weight!r}."
        )
    weights = as_weights(pl.Series(list(weight), strict=False), "weight")
    if len(weights) != baskets:
        raise OptionError(
            f"There are {plural(len(weights), 'weight')} for {plural(baskets, 'basket')}."
        )
    return weights


def narrow(
    data: Transactions, reading: Reading, crew: Crew, skip_empty: bool = False
) -> Transactions:
    """Drop the baskets and items that do not count."""
    notes = reading.notes
    keep = data.lists.sizes() > 0 if skip_empty else np.ones(len(data.lists), bool)
    if len(data.weights):
        notes.count("Dropped", np.count_nonzero(data.weights == 0), "basket", "of weight 0.")
        keep &= data.weights > 0
    if reading.exclude:
        wanted = np.ones(len(data.table), bool)
        wanted[data.table.codes(reading.exclude, "exclude")] = False
        notes.count("Excluded", np.count_nonzero(~wanted), "item", "from all baskets.")
        data = data.with_items(wanted, crew)
    if (limit := reading.max_basket_size) is not None:
        giants = keep & (data.lists.sizes() > limit)
        dropped = data.weights[giants].sum() if len(data.weights) else np.count_nonzero(giants)
        notes.count("Dropped", dropped, "basket", f"of more than {plural(limit, 'item')}.")
        keep &= ~giants
    if not keep.all():
        data = data.subset(keep, crew)
    if not data.item_counts.all():
        data = data.with_items(data.item_counts > 0, crew)
    return replace(data, notes=(*data.notes, *notes))
