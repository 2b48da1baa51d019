"""Baskets that come with ids of their own: a mapping's keys, or the index of a pandas Series.

These only name the baskets. Unlike a column of ids, they are not cleaned, and join no two rows.
"""

import sys
from typing import Any

import polars as pl

from basketry.model.transactions import ID_JOINER
from basketry.options.reading import Reading
from basketry.readers.formats.frame_columns import from_python, holds_lists, valid_text
from basketry.readers.sources import maps_ids_to_baskets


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
