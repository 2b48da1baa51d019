"""Baskets in random parts, of which only some are in memory at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from basketry.errors import DataError, TooLargeError
from basketry.feedback import notices, progress
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.transactions import UNWEIGHTED, Transactions
from basketry.options.reading import Reading
from basketry.readers.detect.plausibility import Evidence, note_doubtful_items
from basketry.readers.encode.batch import check_total
from basketry.readers.encode.item_encoder import ItemEncoder
from basketry.readers.pipeline import batches
from basketry.readers.sources import Source
from basketry.readers.transforms.exclude import narrowed, wanted_items
from basketry.runtime import memory
from basketry.runtime.context import current, loading, notes
from basketry.runtime.memory_guard import BASKET_BYTES, CELL_BYTES
from basketry.scale.buckets import Buckets
from basketry.scale.scratch import Scratch, Stored

PARTS = 32
"""The least number of parts, so that a sample can be a few of them."""
_PART_BYTES = 1 << 25  # Small enough for a processor's last cache.
_LEAST_BYTES = 1 << 20  # Always allowed, as it is small beside Python's own memory.


class Part(NamedTuple):
    baskets: int
    memory: int

    @classmethod
    def of(cls, baskets: int, lists: int, cells: int) -> "Part":
        return cls(int(baskets), int(BASKET_BYTES * lists + CELL_BYTES * cells))


@dataclass
class Pieces:
    outline: Transactions
    """The items, their counts and the number of baskets, but none of the baskets."""
    parts: Sequence[Part]
    load: Callable[[range], Transactions]
    """Some consecutive parts as one piece."""
    passes: int = 0

    def spans(self, budget: int, parts: int | None = None) -> list[range]:
        """The fewest even pieces that leave half of the budget free, from the first parts."""
        half, sizes = max(budget // 2, _LEAST_BYTES), [part.memory for part in self.parts[:parts]]
        if max(sizes) > max(2 * half, _PART_BYTES):
            raise TooLargeError(
                f"Even the smallest piece of this data takes {memory.describe(max(sizes))}, and "
                f"max_memory is {memory.describe(budget)}."
            )
        pieces = min(len(sizes), -(-sum(sizes) // half) or 1)
        return [
            range(*ends) for ends in pairwise(len(sizes) * at // pieces for at in range(pieces + 1))
        ]

    def baskets_in(self, span: range) -> int:
        return sum(self.parts[at].baskets for at in span)

    def visit(self, spans: Sequence[range], work: Callable[[Transactions], object]) -> None:
        """One pass over the data. No two pieces are held at once."""
        self.passes += 1
        with progress(f"Pass {self.passes}") as show:
            for turn, span in enumerate(spans):
                show(turn / len(spans))
                work(self.load(span))


def in_memory(data: Transactions) -> Pieces:
    dealt = np.random.default_rng(0).integers(PARTS, size=len(data.lists))
    amounts = (data.weights if len(data.weights) else None, None, data.lists.sizes())
    parts = list(map(Part.of, *(np.bincount(dealt, amount, PARTS) for amount in amounts)))
    plain = Transactions(replace(data.lists, amounts=None), data.item_counts, data.weights)

    def load(span: range) -> Transactions:
        return plain.subset((dealt >= span.start) & (dealt < span.stop))

    return Pieces(data, parts, load)


@contextmanager
def on_disk(source: Source, reading: Reading) -> Iterator[Pieces]:
    """Read the source once, and keep its baskets as codes in a temporary file."""
    unchanged, encoder = _watching(source.paths), ItemEncoder(reading)
    evidence = Evidence(reading, bool(source.paths))
    part_bytes = min(_PART_BYTES, max(current().budget // 4, _LEAST_BYTES))
    with closing(Scratch()) as scratch:
        stored = _StoredParts(scratch, unchanged)
        with loading(), closing(Scratch()) as first:
            buckets = Buckets(first)
            for batch in evidence.watching(batches(source, reading)):
                buckets.add(batch, encoder.add(batch))
            unchanged()
            encoder.close()
            wanted = wanted_items(encoder.table, reading.exclude)
            for baskets in buckets.baskets(part_bytes, PARTS):
                stored.put(narrowed(encoder.coded(baskets), wanted, reading.max_basket_size))
            pieces = stored.pieces()
            evidence.check(pieces.outline)
            note_doubtful_items(pieces.outline)
            notices(notes())
        yield replace(pieces, outline=pieces.outline.read_from(source.input_files()))


class _StoredParts:
    """Finished parts on disk."""

    def __init__(self, scratch: Scratch, check: Callable[[], None]) -> None:
        self._scratch, self._check = scratch, check
        self._parts: list[Part] = []
        self._arrays: list[list[Stored]] = []
        self._table, self._counts = ItemTable.of_size(0), np.zeros((), np.int64)

    def put(self, data: Transactions) -> None:
        lists = data.lists
        self._parts.append(Part.of(len(data), len(lists), len(lists.codes)))
        arrays = lists.sizes().astype(CODE), lists.codes, data.weights
        self._arrays.append(list(map(self._scratch.put, arrays)))
        self._table, self._counts = data.table, self._counts + data.item_counts

    def pieces(self) -> Pieces:
        check_total(n := sum(part.baskets for part in self._parts))
        used = self._counts > 0
        table, codes = self._table.only(used), (used.cumsum() - 1).astype(CODE)
        nothing = ItemLists(table, np.zeros(2, np.int64), np.empty(0, CODE))

        def load(span: range) -> Transactions:
            self._check()
            sizes, items, weights = map(
                self._scratch.get, zip(*self._arrays[span.start : span.stop], strict=True)
            )
            weights = weights if len(weights) else UNWEIGHTED
            return Transactions.from_codes(table, offsets_of(sizes), items, codes, weights)

        return Pieces(Transactions(nothing, self._counts[used], np.array([n])), self._parts, load)


def _watching(paths: Sequence[Path]) -> Callable[[], None]:
    """A check that the files are as they are now."""

    def state(path: Path) -> Any:
        status = path.stat() if path.is_file() else None
        return status and (status.st_size, status.st_mtime_ns, status.st_ino)

    before = {path: state(path) for path in paths}

    def check() -> None:
        if path := next((path for path in paths if state(path) != before[path]), None):
            raise DataError(f"{path} changed while it was mined. Try again once it is complete.")

    return check
