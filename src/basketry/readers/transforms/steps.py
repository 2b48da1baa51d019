"""What happens to baskets once they are read: dropping, cutting intervals, adding categories."""

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.feedback import first_few, plural
from basketry.model.derived_items import with_ancestors, with_intervals
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.readers.transforms.discretize import spans_of
from basketry.readers.transforms.exclude import narrowed, present, wanted_items
from basketry.readers.transforms.hierarchy import Hierarchy
from basketry.runtime.context import notes


def transformed(data: Transactions, reading: Reading) -> Transactions:
    cutting = data.measurements is not None and (reading.layout == "table" or bool(reading.value))
    # An excluded item adds to no category. But a category can be named only once it is there.
    adds_items = cutting or reading.hierarchy is not None
    early = present(data.table, reading.exclude) if adds_items else reading.exclude
    data = narrowed(data, wanted_items(data.table, early), reading.max_basket_size).without_unused()
    if cutting:
        data = _with_intervals(data, reading).without_unused()
    if reading.hierarchy is not None:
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
    spans = spans_of(values, subjects, of_items, reading)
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
    hierarchy = Hierarchy.read(reading.hierarchy, table, reading)
    ancestors, keys = hierarchy.ancestors(), table.keys.cast(pl.String)
    placed = keys.is_in(pl.concat(ancestors).implode())
    if len(keys) and not placed.any():
        raise DataError(f"The hierarchy has none of the items, such as {keys[0]!r}.")
    if (
        isinstance(reading.hierarchy, dict)
        and len(keys)
        and not keys.is_in(ancestors["item"].implode()).any()
    ):
        raise DataError(
            "In the hierarchy, no item has a category. Map each item to one category, or each "
            "category to a list of its members."
        )
    is_range = (table.rows()["subject"] != keys).fill_null(False)
    if strays := table.names.filter(~placed & ~is_range).to_list():
        notes().say(
            f"Kept {plural(len(strays), 'item')} that the hierarchy lacks: "
            f"{first_few(map(repr, strays), len(strays))}."
        )
    if table.keys.dtype == pl.Int64:
        numbered = ancestors.cast(pl.Int64, strict=False)
        if numbered.cast(pl.String).equals(ancestors):
            ancestors = numbered
        else:
            notes().say("The items are text now, as their categories are.")
    data = with_ancestors(data, ancestors)
    if reading.level is None:
        return data
    rolled = list(hierarchy.rolled_up(keys, reading.level))
    data = data.with_items(data.table.keys.cast(pl.String).is_in(rolled).to_numpy())
    notes().say(f"Rolled {plural(len(keys), 'item')} up into {len(data.table):,}.")
    return data
