"""`layout="sequences"`: each sequence is a basket that keeps the order within it."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.model.lists import offsets_of
from basketry.options.reading import Reading
from basketry.readers.encode.batch import Batch, Order
from basketry.readers.formats.objects import any_batch, as_basket, python_items
from basketry.readers.layouts.event_log import Series, event_log
from basketry.readers.sources import Source

_SEQUENCES_AT_ONCE = 1 << 14
_ITEMS = {str, int}


def of_events(source: Source, reading: Reading) -> Iterator[Batch]:
    """A sequence for each `per`, where events of the same time are one element."""
    if not (per := reading.per or ([str(reading.customer)] if reading.customer else ())):
        raise OptionError("Name the column that says whose sequence an event is in, with per=.")
    if reading.time is None or reading.item is None:
        raise OptionError("Sequences of events need two more columns: time= and item=.")
    log = event_log(source, replace(reading, per=per, customer=None), Series()).sort("per", "time")
    yield Batch(
        log["item"],
        keys=log["per"],
        labels=log.get_column("label", default=None),
        order=Order.of(log["per"], log["time"]),
    )


def one_by_one(batch: Batch) -> Batch:
    """A row's items as a sequence, unless its format has marked the elements."""
    return batch if batch.order else replace(batch, order=Order(np.ones(batch.cells, bool)))


def of_objects(data: Any) -> Iterator[Batch]:
    """Lists of elements, each of which is a list of items, or one bare item."""
    if isinstance(data, Mapping):
        data = data.values()
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise DataError(f"Cannot read sequences from a {type(data).__name__}.")
    sequences = map(_as_sequence, data)
    while chunk := list(islice(sequences, _SEQUENCES_AT_ONCE)):
        elements = [element for sequence in chunk for element in sequence]
        lengths = np.fromiter(map(len, chunk), np.int64, len(chunk))
        if set(map(type, elements)) <= _ITEMS:
            yield one_by_one(Batch(python_items(elements), lengths))
            continue
        batch = any_batch([as_basket(e) if _is_collection(e) else [e] for e in elements])
        assert batch.sizes is not None
        offsets, opens = offsets_of(batch.sizes), np.zeros(batch.cells + 1, bool)
        opens[offsets] = True
        yield Batch(batch.items, np.diff(offsets[offsets_of(lengths)]), order=Order(opens[:-1]))


def _is_collection(value: Any) -> bool:
    return type(value) is list or (
        isinstance(value, Iterable) and not isinstance(value, str | bytes)
    )


def _as_sequence(sequence: Any) -> list[Any]:
    if not _is_collection(sequence) or isinstance(sequence, Set | Mapping):
        raise DataError(
            f"A sequence is a list of elements in order, but one is {sequence!r:.60}. Give lists "
            "such as [['tea'], ['bun', 'jam']], or for a table per=, time= and item=."
        )
    return sequence.to_list() if isinstance(sequence, pl.Series) else as_basket(sequence)
