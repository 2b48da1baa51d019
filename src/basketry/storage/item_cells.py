"""Turns the cells of a saved result that hold items back into lists of codes."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from basketry.model import arrow
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Sequences
from basketry.model.result import Result
from basketry.model.sequence_lists import SequenceLists
from basketry.runtime.arrays import Array
from basketry.storage.metadata import described_table, with_constants

BAD_ROW = "a row lacks its items, or has counts that cannot be"


def read_lists(
    kind: type[Result[Any]], frame: pl.DataFrame, about: dict[str, Any], path: Path
) -> tuple[ItemLists, dict[str, Array]]:
    """A result's `lists` and `sides`. `about` is the metadata, if the file has any."""
    is_nested = kind is Sequences
    rows, lists, labels = _lists(kind.LABELS, frame, is_nested)
    if is_nested:  # From here on, each element is a list.
        lengths, lists = _members(lists)
        labels = None if labels is None else labels.explode(empty_as_null=False)
    sizes, items = _members(lists, kind.FEWEST_ITEMS)
    if not isinstance(items.dtype, pl.String | pl.Enum):
        items = items.cast(pl.Int64)

    if about:
        table = described_table(about, items.dtype == pl.Int64)
    else:
        table = with_constants(_listed_table(items, labels), frame)
    table = replace(table, sources={path.absolute(): kind.NOUN})
    codes = _codes(items, table.keys)
    offsets = offsets_of(sizes)
    rising = codes[1:] > codes[:-1]
    rising[offsets[(offsets > 0) & (offsets < len(codes))] - 1] = True
    if not rising.all():  # Somebody has edited a list.
        lists = arrow.lists(offsets, pl.Series(codes)).list.unique().list.sort()
        codes = lists.explode(empty_as_null=False).to_numpy(writable=True)
        offsets = offsets_of(lists.list.len().to_numpy())
    by_side = zip(kind.LABELS.values(), rows.reshape(len(kind.LABELS), frame.height), strict=True)
    found = ItemLists(table, offsets, codes)
    return SequenceLists.of_elements(found, lengths) if is_nested else found, dict(by_side)


def _members(lists: pl.Series, fewest: int = 1) -> tuple[Array, pl.Series]:
    """The size of each list, and all that they hold."""
    sizes, members = lists.list.len(), lists.explode(empty_as_null=False)
    if not (sizes >= fewest).fill_null(False).all() or members.null_count():
        raise ValueError(BAD_ROW)
    return sizes.to_numpy(), members


def _lists(
    columns: Mapping[str, str], frame: pl.DataFrame, is_nested: bool
) -> tuple[Array, pl.Series, pl.Series | None]:
    """Each side's row among some lists of items; those lists; and any labels of theirs."""
    lists = pl.concat(frame.select(*columns.values()).iter_columns())
    labelled = set(columns) <= set(frame.columns)
    labels = pl.concat(frame.select(*columns).iter_columns()) if labelled else None
    if not isinstance(lists.dtype, pl.Categorical):
        return np.arange(len(lists), dtype=CODE), lists, labels
    # Many rules share each list, so each distinct cell of JSON is parsed only once.
    numbers = lists.to_physical()
    firsts = numbers.arg_unique()
    places = np.zeros(len(lists) + 1, CODE)
    places[numbers.gather(firsts).to_numpy()] = np.arange(len(firsts))
    lists = lists.gather(firsts).cast(pl.String)
    integers = len(lists) and not lists.str.contains('"', literal=True).any()
    return (
        places[numbers.to_numpy()],
        _decoded(lists, pl.Int64 if integers else pl.String, is_nested),
        None if labels is None else _decoded(labels.gather(firsts), pl.String, is_nested),
    )


def _decoded(cells: pl.Series, item: type[pl.DataType], is_nested: bool) -> pl.Series:
    try:
        return cells.str.json_decode(pl.List(pl.List(item) if is_nested else item))
    except pl.exceptions.ComputeError:
        example = '[["jam"],["tea"]]' if is_nested else '["jam","tea"]'
        raise ValueError(f"a cell of items is no JSON array such as {example}") from None


def _listed_table(items: pl.Series, label_lists: pl.Series | None) -> ItemTable:
    if label_lists is None:
        return ItemTable(items.unique().sort().alias(""))
    names = label_lists.explode(empty_as_null=False)
    pairs = pl.DataFrame({"key": items, "label": names}).unique("key", keep="first").sort("key")
    return ItemTable(pairs["key"].alias(""), pairs["label"])


def _codes(items: pl.Series, keys: pl.Series) -> Array:
    if keys.dtype == pl.String:
        codes = items.cast(pl.Enum(keys)).to_physical()
    else:
        codes = items.replace_strict(keys, np.arange(len(keys)), return_dtype=pl.UInt32)
    return codes.to_numpy().astype(CODE)
