"""Baskets that come with ids of their own: a mapping's keys, or the index of a pandas Series.

These only name the baskets. Unlike a column of ids, they are not cleaned, and join no two rows.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from basketry.model.transactions import ID_JOINER, UNWEIGHTED, Transactions
from basketry.options.reading import Reading
from basketry.readers.encode.assemble import assemble
from basketry.readers.encode.batch import Batch, listed_weights
from basketry.readers.formats.frame_columns import from_python, holds_lists, valid_text
from basketry.readers.sources import maps_ids_to_baskets
from basketry.runtime.threads import Crew


def own_ids(source: Any, reading: Reading) -> pl.Series | None:
    if maps_ids_to_baskets(source, reading):
        return _as_ids(list(source))
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.Series):
        index = source.index
        if index.name is not None or not index.equals(pandas.RangeIndex(len(index))):
            return _as_ids(index.tolist())
    return None


def _as_ids(keys: list[Any]) -> pl.Series:
    """Text, numbers and dates keep their type, so that they can be joined with their source."""
    if not holds_lists(keys):
        ids = from_python(keys)
        plain = ids.dtype.is_numeric() or ids.dtype in (pl.String, pl.Date, pl.Datetime)
        if plain and not ids.null_count():
            return ids
    parts = (key if isinstance(key, tuple) else [key] for key in keys)
    return pl.Series([ID_JOINER.join(map(valid_text, key)) for key in parts], dtype=pl.String)


def assemble_with_ids(
    batches: Iterable[Batch], ids: pl.Series, reading: Reading, crew: Crew
) -> Transactions:
    """The rows go by their positions, which tell in the end which of them are left."""
    rest = iter(batches)
    first = list(islice(rest, 1))
    if not first or first[0].keys is not None:  # A column says which rows go together.
        return assemble(chain(first, rest), reading, crew)
    weights = listed_weights(reading, len(ids), UNWEIGHTED)

    def numbered() -> Iterator[Batch]:
        done = 0
        for batch in chain(first, rest):
            assert batch.sizes is not None
            rows = np.arange(done, done := done + len(batch.sizes))
            if batch.lines is not None:
                rows = batch.lines.to_numpy().astype(np.int64) - 1
            batch = replace(batch, keys=pl.Series(rows))
            yield replace(batch, weights=weights[rows]) if len(weights) else batch

    data = assemble(numbered(), replace(reading, weight=None) if len(weights) else reading, crew)
    assert data.ids is not None
    return replace(data, ids=ids.gather(data.ids.cast(pl.Int64)))
