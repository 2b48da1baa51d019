"""`layout="table"`: each row is a basket of `column=value` items."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import DataError, TooLargeError
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, offsets_of
from basketry.model.measurements import Measurements
from basketry.model.transactions import UNWEIGHTED, Transactions
from basketry.options.reading import Reading
from basketry.readers.detect.column_types import Column
from basketry.readers.detect.heuristics import folded
from basketry.readers.detect.roles import Roles
from basketry.readers.encode.attributes import Attributes
from basketry.readers.encode.batch import listed_weights
from basketry.readers.raw_table import RawTable
from basketry.readers.rows import rows_of, without_totals
from basketry.readers.sources import Source
from basketry.runtime.arrays import Array
from basketry.runtime.context import guard, notes, pool
from basketry.runtime.memory import LEAST_BUDGET

_CELL_BYTES = 40  # With its intervals.
_COLUMN_BYTES = 150_000  # Mostly the hash table of its values.


def attribute_table(source: Source, reading: Reading) -> Transactions:
    """The rows with their plain values as items. Numbers wait in the measurements, to be cut."""
    rows = _Rows(reading)
    for table in source.tables(reading, "layout='table'"):
        rows.add(table)
    # Not in threads, so that the notes come in order.
    kept = [
        (c, values) for c in rows.columns.values() if (values := c.values(rows.size)) is not None
    ]
    if not kept:
        raise DataError("The table has no column left for the items. Name some with columns=.")
    names = pl.Series([column.name for column, _ in kept])
    values = pl.concat(v.with_columns(subject=at) for at, (_, v) in enumerate(kept))
    cells = np.empty((rows.size, len(kept)), CODE)
    for at, start in enumerate(offsets_of(np.array([v.height for _, v in kept]))[:-1]):
        cells[:, at] = kept[at][0].take_cells() + CODE(start)
    offsets, weights = np.arange(rows.size + 1) * len(kept), rows.weights()

    known = pl.col("text").is_not_null() | pl.col("number").is_not_null()
    atoms = values.select(pl.when(known).then("subject").alias("subject"), "number")
    measurements = Measurements.of(names, atoms, offsets, cells.ravel(), weights)
    items, codes = _item_table(values.with_columns(subject=names.gather(values["subject"])))
    gaps = (measurements.totals < (weights.sum() if len(weights) else rows.size)).tolist()
    items = replace(
        items, columns=dict(zip(names, gaps, strict=True)), missing=tuple(map(str, reading.missing))
    )
    return replace(
        Transactions.from_codes(items, offsets, cells.ravel(), codes, weights),
        measurements=measurements,
        ids=pl.concat(rows.ids) if rows.ids else None,
        attributes=rows.attributes.by_basket(rows.size, reading.period),
    )


class _Rows:
    """The rows so far, with each column's values numbered."""

    def __init__(self, reading: Reading) -> None:
        self.columns: dict[str, Column] = {}
        self.ids: list[pl.Series] = []
        self.attributes = Attributes()
        self.size = 0
        self._reading = reading
        self._weights: list[Array] = []

    def add(self, table: RawTable) -> None:
        reading = self._reading
        roles = Roles.named_in(table, reading)
        if len(roles.free(table)) * _COLUMN_BYTES > max(guard().budget, LEAST_BUDGET):
            raise TooLargeError(
                f"{table.source} has too many columns for layout='table' in this max_memory. "
                "Raise that, or choose some with columns=."
            )
        columns = self._columns_of(table, roles)
        first = [0] if table.is_text else []  # It may say "Total".
        trim = without_totals if table.is_text else None
        for rows in rows_of(table, roles, reading, [*first, *columns], trim=trim):
            if rows.attributes:
                self.attributes.add(rows.attributes, self.size + np.arange(rows.cells.height))
            self.size += rows.cells.height
            guard().check(self.size * len(columns) * _CELL_BYTES + self.attributes.memory)
            pool().map_brief(
                "Loading",
                lambda pair: pair[0].add(pair[1]),
                [(column, rows.cells[str(at)]) for at, column in columns.items()],
            )
            if rows.keys is not None:
                self.ids.append(rows.keys)
            if rows.weights is not None:
                self._weights.append(rows.weights)

    def weights(self) -> Array:
        if self._weights:
            return np.concatenate(self._weights)
        return listed_weights(self._reading, self.size, UNWEIGHTED)

    def _columns_of(self, table: RawTable, roles: Roles) -> dict[int, Column]:
        if not table.named and not self._reading.named_columns and self._reading.header is None:
            notes().say("No header was found. If there is one, pass header=True.")
        categorical = {table.find(name, "categorical") for name in self._reading.categorical}
        columns = {
            at: Column(table, at, at in categorical, self._reading) for at in roles.free(table)
        }
        names = {at: folded(column.name) for at, column in columns.items()}
        if len(set(names.values())) < len(names):
            names = {at: column.name for at, column in columns.items()}
        for twin in (name for name, uses in Counter(names.values()).items() if uses > 1):
            raise DataError(f"{table.source} has several columns called {twin!r}. Rename one.")
        self.columns = self.columns or {names[at]: column for at, column in columns.items()}
        for odd in sorted(self.columns.keys() ^ names.values()):
            raise DataError(f"Only some files have a column {odd!r}. Name them with columns=.")
        return {at: self.columns[name] for at, name in names.items()}


def _item_table(values: pl.DataFrame) -> tuple[ItemTable, Array]:
    """The items of the values that are text, and each value's code."""
    texts = values.with_row_index("value").drop_nulls("text")
    items = texts.group_by("subject", key=pl.format("{}={}", "subject", "text")).agg("value")
    empty = ItemTable(pl.Series(dtype=pl.String))
    table, found = empty.joined(empty.rows(), items.drop("value"))
    codes = np.full(values.height, len(table), CODE)
    spellings = items["value"].explode(empty_as_null=False).to_numpy()
    codes[spellings] = np.repeat(found, items["value"].list.len().to_numpy())
    return table, codes
