"""What happens to baskets once they are read: dropping, cutting intervals, adding categories."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.feedback import first_few, plural
from basketry.model.derived_items import (
    NO_CATEGORY,
    rolled_up,
    with_ancestors,
    with_intervals,
)
from basketry.model.items import ItemTable
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.readers.transforms.discretize import spans_of
from basketry.readers.transforms.exclude import narrowed, present, wanted_items
from basketry.readers.transforms.hierarchy import Hierarchy
from basketry.runtime.context import notes


def transformed(data: Transactions, reading: Reading) -> Transactions:
    cutting = data.measurements is not None and (reading.layout == "table" or bool(reading.value))
    # An excluded item adds to no category. But a category can be named only once it is there.
    adds_items = cutting or bool(reading.hierarchy)
    early = present(data.table, reading.exclude) if adds_items else reading.exclude
    data = narrowed(data, wanted_items(data.table, early), reading.max_basket_size).without_unused()
    if cutting:
        data = _with_intervals(data, reading).without_unused()
    if reading.hierarchy:
        data = _with_hierarchy(data, reading)
    if late := [item for item in reading.exclude if item not in early]:
        data = narrowed(data, wanted_items(data.table, late))
    return data


def _with_intervals(data: Transactions, reading: Reading) -> Transactions:
    values, of_items = data.measurements, not data.table.columns
    assert values is not None
    subjects = np.arange(len(values.subjects))
    if of_items:
        subjects = values.places(data.table.keys.cast(pl.String)).drop_nulls().to_numpy()
    every = spans_of(values, subjects, of_items, reading)
    spans, wide = (every.filter(wide=wide).drop("wide") for wide in (False, True))
    if wide.height:
        data = replace(data, measurements=replace(values, wide_spans=wide))
    if cut := spans["subject"].unique(maintain_order=True).to_list():
        what = (
            f"the {reading.value} of {plural(len(cut), 'item')}"
            if of_items
            else first_few(cut, len(cut))
        )
        notes().say(f"Cut {what} into {plural(spans.height, 'interval')}.")
    return with_intervals(data, spans) if spans.height or of_items else data


def _with_hierarchy(data: Transactions, reading: Reading) -> Transactions:
    table = data.table
    if table.ancestors is not None or table.has_sides:
        raise OptionError("Events, and baskets with a hierarchy, take none once they are loaded.")
    if reading.level is not None and table.has_intervals and not table.columns:
        raise OptionError("level= would drop the items' ranges. Leave it or value= out.")
    hierarchy = Hierarchy(reading.hierarchy, table, reading.encoding)
    data = replace(data, categories=partial(hierarchy.categories, option="across"))
    pairs = hierarchy.ancestors() if reading.level is None else hierarchy.categories(reading.level)
    keys = table.keys.cast(pl.String)
    listed = pl.concat(pairs) if reading.level is None else pairs["item"]
    placed = keys.is_in(listed.implode())
    if len(keys) and not placed.any():
        at = "" if reading.level is None else f" at level={reading.level!r}"
        raise DataError(f"The hierarchy has none of the items{at}, such as {keys[0]!r}.")
    members = pairs["item"].filter(pairs["item"] != pairs["ancestor"])
    is_mapping = any(isinstance(source, Mapping) for source in reading.hierarchy)
    if is_mapping and len(keys) and not keys.is_in(members.implode()).any():
        raise DataError(
            "In the hierarchy, no item has a category. Map each item to one category, or each "
            "category to a list of its members."
        )
    if reading.level is not None:
        return _at_level(data, pairs, placed)
    if table.labels is None and (labels := hierarchy.labels()) is not None:
        data = _with_labels(data, labels)
    is_range = (table.rows()["subject"] != keys).fill_null(False)
    if strays := table.names.filter(~placed & ~is_range).to_list():
        notes().say(
            f"Kept {plural(len(strays), 'item')} that the hierarchy lacks: {_some(strays)}."
        )
    return with_ancestors(data, _typed_like(table, pairs, pairs.columns))


def _at_level(data: Transactions, pairs: pl.DataFrame, placed: pl.Series) -> Transactions:
    table = data.table
    if not (placed.all() or table.columns):
        strays = table.names.filter(~placed).to_list()
        notes().say(f"Put {plural(len(strays), 'item')} into {NO_CATEGORY!r}: {_some(strays)}.")
        others = table.keys.filter(~placed).cast(pl.String).to_frame("item")
        pairs = pl.concat([pairs, others.with_columns(ancestor=pl.lit(NO_CATEGORY))])
    data = rolled_up(data, _typed_like(table, pairs, ["ancestor"]))
    notes().say(f"Rolled {plural(len(table), 'item')} up into {len(data.table):,}.")
    return data


def _with_labels(data: Transactions, labels: pl.DataFrame) -> Transactions:
    keys = data.table.keys.cast(pl.String).to_frame("item")
    table = replace(
        data.table, labels=keys.join(labels, "item", "left", maintain_order="left")["label"]
    )
    return replace(data, lists=replace(data.lists, table=table))


def _typed_like(table: ItemTable, pairs: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    """These columns as integers, if the items are and that loses nothing."""
    if table.keys.dtype != pl.Int64:
        return pairs
    numbered = pairs.with_columns(pl.col(columns).cast(pl.Int64, strict=False))
    if numbered.cast(pl.String).equals(pairs):
        return numbered
    notes().say("The items are text now, as their categories are.")
    return pairs


def _some(items: list[str]) -> str:
    return first_few(map(repr, items), len(items))
