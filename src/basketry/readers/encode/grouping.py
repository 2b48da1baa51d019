"""Brings together the lines that share a basket key."""

from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.kernels.reading.baskets import count_runs, lay_out, place_runs
from basketry.model.amounts import Amounts
from basketry.model.arrow import take
from basketry.model.glance import may_include
from basketry.model.items import clean, without_point_zero
from basketry.model.lists import CODE
from basketry.model.sequences import run_starts
from basketry.model.transactions import UNWEIGHTED
from basketry.readers.detect.heuristics import NO_ID
from basketry.readers.encode.batch import Batch
from basketry.readers.encode.numbering import Numbering
from basketry.runtime.arrays import Array, allocate, allocate_zeros
from basketry.runtime.context import notes, pool
from basketry.runtime.notes import NO_ID_LINES

_SAMPLE = 1 << 12  # Lines that tell whether a batch has runs.
_MOST_PARTS = 4  # Each part keeps a count for every basket.


class Baskets(NamedTuple):
    offsets: Array
    items: Array
    weights: Array
    ids: pl.Series | None
    amounts: Amounts | None = None
    """Like the next, one for each of `items`."""
    quantities: Amounts | None = None
    """None unless some are 0 or less."""


class Runs(NamedTuple):
    """Lines mostly come basket by basket, so a run of lines with one key is handled as one."""

    keys: Array
    sizes: Array
    items: Array
    weights: Array | None
    amounts: Amounts | None = None
    quantities: Amounts | None = None


def clean_ids(ids: pl.Series) -> pl.Series:
    """Null where there is no id."""
    if ids.dtype != pl.String:
        return ids
    ids = without_point_zero(clean(ids))
    if not may_include(ids, NO_ID):
        return ids
    lacking = ids.is_in(NO_ID)
    return ids.set(lacking, None) if lacking.any() else ids


def runs_of(batch: Batch, keys: pl.Series) -> tuple[pl.Series, Array]:
    """The key of each run of rows, and its number of items."""
    sizes = batch.sizes
    head = keys[:_SAMPLE]
    if sizes is None and batch.weights is None and 2 * run_starts(head).sum() < len(head):
        starts = np.flatnonzero(run_starts(keys))
        keys, sizes = take(keys, starts), np.append(starts[1:], len(keys)) - starts
    compact = allocate(len(keys), CODE)
    compact[:] = 1 if sizes is None else sizes
    return keys, compact


def gathered(all_runs: list[Runs], baskets: int) -> tuple[Array, Array, int]:
    """The baskets' offsets and items, and how many items had the key `baskets`, which is none."""
    parts = min(pool().threads, len(all_runs), _MOST_PARTS)
    shares = np.array_split(np.arange(len(all_runs)), parts)
    cursors = allocate_zeros(parts * (baskets + 1), np.int64).reshape(parts, -1)

    def count(part: int) -> None:
        for at in shares[part]:
            count_runs(all_runs[at].keys, all_runs[at].sizes, cursors[part])

    def place(part: int) -> None:
        for at in shares[part]:
            place_runs(
                all_runs[at].keys, all_runs[at].sizes, all_runs[at].items, cursors[part], items
            )

    pool().map_brief("Grouping", count, range(parts))
    offsets = allocate(baskets + 2, np.int64)
    lay_out(cursors, offsets)
    items = allocate(offsets[-1], all_runs[0].items.dtype)
    pool().map_brief("Grouping", place, range(parts))
    return offsets[:-1], items[: offsets[-2]], int(offsets[-1] - offsets[-2])


def numbers_of(all_runs: list[Runs], baskets: int) -> tuple[Amounts | None, Amounts | None]:
    """The amounts and the quantities, which go the same way as the items."""

    def gathered_numbers(parts: list[Amounts | None]) -> Amounts:
        # One file may have no quantities, though another has.
        ones = (Amounts(np.ones(len(runs.items), np.int8), 0) for runs in all_runs)
        known = [part or default for part, default in zip(parts, ones, strict=True)]
        decimals = max(part.decimals for part in known)
        units = [p.units if p.decimals == decimals else p.in_units_of(decimals) for p in known]
        if _are_in_order(all_runs, baskets):
            return Amounts(np.concatenate(units), decimals)
        kind = np.result_type(*{own.dtype for own in units})  # Most quantities fit in a byte.
        pairs = zip(all_runs, units, strict=True)
        as_items = [runs._replace(items=own.astype(kind, copy=False)) for runs, own in pairs]
        return Amounts(gathered(as_items, baskets)[1], decimals)

    amounts, quantities = [r.amounts for r in all_runs], [r.quantities for r in all_runs]
    has_returns = any(part and part.units.min(initial=1) <= 0 for part in quantities)
    return (
        gathered_numbers(amounts) if any(amounts) else None,
        gathered_numbers(quantities) if has_returns else None,
    )


def _are_in_order(all_runs: list[Runs], baskets: int) -> bool:
    """Whether the lines came basket by basket, so that grouping moved none."""
    keys = pl.Series(np.concatenate([runs.keys for runs in all_runs]))
    return keys.is_sorted() and bool((keys[-1:] < baskets).all())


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
        self.runs: list[Runs] = []
        self.renumbered: Array | None = None
        """If cleaning changed the ids, the basket that each earlier number has become."""

    @property
    def ids(self) -> int:
        return self._numbering.size

    def number(self, batch: Batch, keys: pl.Series) -> tuple[Array, Array]:
        """The basket and the size of each run."""
        keys, sizes = runs_of(batch, keys)
        return self._numbering.number(keys), sizes

    def baskets(self) -> Baskets:
        """In the order of their first lines."""
        ids = self._clean_ids()
        offsets, items, without_id = gathered(self.runs, len(ids))
        notes().tally[NO_ID_LINES] += without_id
        notes().count("Dropped", without_id, "line", f"with no {self._name}.")
        return Baskets(
            offsets,
            items,
            weights_of(self.runs, len(ids), ids),
            ids,
            *numbers_of(self.runs, len(ids)),
        )

    def _clean_ids(self) -> pl.Series:
        """Ids are cleaned once each, not on every line. That may show two to be the same."""
        raw = self._numbering.values()
        ids = clean_ids(raw)
        if not ids.null_count() and (ids is raw or ids.equals(raw)):
            return ids
        known, merged = ids.is_not_null(), Numbering("basket id")
        numbers = np.empty(len(raw), CODE)
        numbers[known.to_numpy()] = merged.number(ids.filter(known))
        numbers[~known.to_numpy()] = merged.size
        for runs in self.runs:
            runs.keys[:] = numbers[runs.keys]
        self.renumbered = numbers
        return merged.values()
