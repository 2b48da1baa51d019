"""Brings together the lines that share a basket key."""

from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.kernels.arrays import Array, allocate
from basketry.kernels.reading.baskets import count_runs, place_runs
from basketry.model.items import clean
from basketry.model.lists import CODE, offsets_of
from basketry.model.transactions import UNWEIGHTED
from basketry.readers.batch import Batch
from basketry.readers.notes import Notes
from basketry.readers.numbering import Numbering

_NO_ID = ["NULL", "null", "\\N", "NaN", "nan", "#N/A"]  # As databases and spreadsheets write it.


class Baskets(NamedTuple):
    offsets: Array
    items: Array
    weights: Array
    ids: pl.Series | None


class Runs(NamedTuple):
    """Lines mostly come basket by basket, so a run of lines with one key is handled as one."""

    keys: Array
    sizes: Array
    items: Array
    weights: Array | None


def clean_ids(ids: pl.Series) -> pl.Series:
    """Null where there is no id."""
    if ids.dtype != pl.String:
        return ids
    ids = clean(ids)
    return ids.set(ids.is_in(_NO_ID), None)


def runs_of(batch: Batch, keys: pl.Series) -> tuple[pl.Series, Array]:
    """The key of each run of rows, and its number of items."""
    sizes = batch.sizes
    if sizes is None and batch.weights is None and len(keys):
        changes = keys[1:].ne_missing(keys[:-1])
        if 2 * changes.sum() < len(keys):
            starts = np.append(0, changes.arg_true().to_numpy() + 1)
            keys, sizes = keys.gather(starts), np.diff(starts, append=len(keys))
    return keys, np.ones(len(keys), CODE) if sizes is None else sizes.astype(CODE)


def gathered(all_runs: list[Runs], baskets: int) -> tuple[Array, Array, int]:
    """The baskets' offsets and items, and how many items had the key `baskets`, which is none."""
    sizes = np.zeros(baskets + 1, np.int64)
    for runs in all_runs:
        count_runs(runs.keys, runs.sizes, sizes)
    offsets = offsets_of(sizes)
    cursors, items = offsets[:-1].copy(), allocate(offsets[-1], CODE)
    for runs in all_runs:
        place_runs(runs.keys, runs.sizes, runs.items, cursors, items)
    return offsets[:-1], items[: offsets[-2]], int(sizes[-1])


def weights_of(runs: list[Runs], baskets: int, ids: pl.Series | None) -> Array:
    if runs[0].weights is None:
        return UNWEIGHTED
    keys, given = (np.concatenate([getattr(r, f) for r in runs]) for f in ("keys", "weights"))
    weights = np.empty(baskets + 1, np.int64)
    weights[keys] = given
    for odd in np.flatnonzero((weights[keys] != given) & (keys < baskets))[:1]:
        basket = "a basket" if ids is None else f"basket {ids[int(keys[odd])]!r}"
        raise DataError(
            f"The lines of {basket} have different weights, {given[odd]} and {weights[keys[odd]]}. "
            "A weight is the number of copies of a whole basket, not a quantity."
        )
    return weights[:-1]


class Grouping:
    def __init__(self, name: str) -> None:
        self._name, self._numbering = name, Numbering("basket id")
        self._runs: list[Runs] = []

    @property
    def ids(self) -> int:
        return self._numbering.size

    def add(self, batch: Batch, keys: pl.Series, items: Array) -> None:
        keys, sizes = runs_of(batch, keys)
        self._runs.append(Runs(self._numbering.number(keys), sizes, items, batch.weights))

    def baskets(self, notes: Notes) -> Baskets:
        """In the order of their first lines."""
        ids = self._clean_ids()
        offsets, items, without_id = gathered(self._runs, len(ids))
        notes.count("Dropped", without_id, "line", f"with no {self._name}.")
        return Baskets(offsets, items, weights_of(self._runs, len(ids), ids), ids)

    def _clean_ids(self) -> pl.Series:
        """Ids are cleaned once each, not on every line. That may show two to be the same."""
        raw = self._numbering.values()
        ids = clean_ids(raw)
        if not ids.null_count() and ids.equals(raw):
            return ids
        known, merged = ids.is_not_null(), Numbering("basket id")
        numbers = np.empty(len(raw), CODE)
        numbers[known.to_numpy()] = merged.number(ids.filter(known))
        numbers[~known.to_numpy()] = merged.size
        for runs in self._runs:
            runs.keys[:] = numbers[runs.keys]
        return merged.values()
