"""Deals rows into buckets on disk, so that the lines of a basket meet however far apart they were.

A bucket is a random share of the baskets. So the order of a file cannot skew one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from basketry.kernels.reading.baskets import count_runs, place_runs
from basketry.mining.subsets import numbered
from basketry.model.amounts import Amounts
from basketry.model.lists import CODE, offsets_of
from basketry.model.transactions import UNWEIGHTED
from basketry.readers.encode.batch import Batch
from basketry.readers.encode.grouping import (
    Baskets,
    Runs,
    clean_ids,
    gathered,
    numbers_of,
    runs_of,
    weights_of,
)
from basketry.readers.encode.numbering import Numbering, fingerprints
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import notes
from basketry.runtime.notes import NO_ID_LINES
from basketry.scale.scratch import Scratch, Stored

BUCKETS = 1 << 10
_RUN_BYTES, _CELL_BYTES = 110, 8  # While the lines of some buckets are brought together.


class _Dealt(NamedTuple):
    """One batch, sorted by bucket."""

    by_run: dict[str, Stored]
    items: Stored
    run_starts: Array
    item_starts: Array
    quantities: Stored | None
    decimals: int


class Buckets:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._batches: list[_Dealt] = []
        self._dice = np.random.default_rng(0)
        self._kinds = Numbering("basket id")  # It refuses a mix of text and integers.
        self._has_returns = False
        self._memory = np.zeros(BUCKETS, np.int64)

    def add(self, batch: Batch, items: Array) -> None:
        columns = {} if batch.weights is None else {"weights": batch.weights}
        if batch.keys is None:
            sizes = np.ones(len(items), CODE) if batch.sizes is None else batch.sizes.astype(CODE)
            buckets = self._dice.integers(BUCKETS, size=len(sizes), dtype=np.uint16)
        else:
            keys, sizes = runs_of(batch, batch.keys)
            keys = clean_ids(keys)
            self._kinds.number(keys.drop_nulls().head(1))
            hashes, checks = fingerprints(keys)
            columns |= {"hashes": hashes, "checks": checks.astype(np.uint32)}
            # By the high bits, as the low ones pick hash slots. Lines with no id go in no bucket.
            buckets = (hashes.view(np.uint64) // ((1 << 64) // BUCKETS)).astype(np.uint16)
            buckets[keys.is_null().arg_true().to_numpy()] = BUCKETS

        cells = np.zeros(BUCKETS + 1, np.int64)
        count_runs(buckets, sizes, cells)
        if batch.keys is not None:
            notes().tally[NO_ID_LINES] += int(cells[-1])
            notes().count("Dropped", cells[-1], "line", f"with no {batch.keys.name}.")
        runs, order = np.bincount(buckets, minlength=BUCKETS + 1), buckets.argsort(kind="stable")

        def dealt(values: Array) -> Array:
            placed = allocate(len(values), values.dtype)
            place_runs(buckets, sizes, values, offsets_of(cells), placed)
            return placed

        quantities, decimals = None, 0
        if given := batch.quantities:
            units, decimals = dealt(given.units.astype(np.int64)), given.decimals
            quantities = self._scratch.put(units.astype(given.units.dtype))
            self._has_returns |= bool(units.min(initial=1) <= 0)
        by_run = {n: self._scratch.put(c[order]) for n, c in (columns | {"sizes": sizes}).items()}
        run_starts, item_starts = (offsets_of(counts).astype(np.uint32) for counts in (runs, cells))
        self._batches.append(
            _Dealt(
                by_run,
                self._scratch.put(dealt(items)),
                run_starts,
                item_starts,
                quantities,
                decimals,
            )
        )
        self._memory += (_RUN_BYTES * runs + _CELL_BYTES * cells)[:-1]

    def baskets(self, memory: int, fewest: int) -> Iterator[Baskets]:
        """All the baskets, in `fewest` parts or more, each of about `memory` bytes."""
        parts = min(BUCKETS, max(fewest, -(-int(self._memory.sum()) // memory)))
        for part in range(parts):
            yield self._between(part * BUCKETS // parts, (part + 1) * BUCKETS // parts)

    def _between(self, first: int, last: int) -> Baskets:
        get, batches = self._scratch.get, self._batches
        if not batches:
            return Baskets(np.zeros(1, np.int64), np.empty(0, CODE), UNWEIGHTED, None)
        items = get([b.items.between(*b.item_starts[[first, last]]) for b in batches])
        columns = {
            name: get([b.by_run[name].between(*b.run_starts[[first, last]]) for b in batches])
            for name in batches[0].by_run.keys() - {"weights"}
        }
        sizes, weights = columns["sizes"], self._weights(first, last)
        if "hashes" not in columns:
            return Baskets(
                offsets_of(sizes), items, UNWEIGHTED if weights is None else weights, None
            )
        keys, firsts = numbered(np.stack([columns["hashes"], columns["checks"]]))
        runs = [Runs(keys, sizes, items, weights, quantities=self._quantities(first, last))]
        offsets, items, _ = gathered(runs, len(firsts))
        return Baskets(
            offsets,
            items,
            weights_of(runs, len(firsts), None),
            None,
            *numbers_of(runs, len(firsts)),
        )

    def _weights(self, first: int, last: int) -> Array | None:
        """An ARFF file may give weights to only some of its rows."""
        if not any("weights" in batch.by_run for batch in self._batches):
            return None
        parts = []
        for batch in self._batches:
            (start, end), own = batch.run_starts[[first, last]], batch.by_run.get("weights")
            ones = np.ones(end - start, np.int64)
            parts.append(ones if own is None else self._scratch.get([own.between(start, end)]))
        return np.concatenate(parts)

    def _quantities(self, first: int, last: int) -> Amounts | None:
        if not self._has_returns:
            return None
        parts = []
        for batch in self._batches:
            start, end = batch.item_starts[[first, last]]
            units = np.ones(end - start, np.int8)
            if batch.quantities is not None:
                units = self._scratch.get([batch.quantities.between(start, end)])
            parts.append(Amounts(units, batch.decimals))
        return Amounts.joined(parts)
