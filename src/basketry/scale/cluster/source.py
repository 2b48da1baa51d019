"""From a DataFrame to one row for each basket, and from those rows to loaded pieces."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import polars as pl
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import ArrayType, MapType, NumericType, StringType, StructType

from basketry.errors import DataError, OptionError
from basketry.model.items import Item, clean
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.readers import pipeline, sources
from basketry.readers.detect.layouts import choose_roles
from basketry.readers.encode.assemble import assemble
from basketry.readers.encode.grouping import clean_ids
from basketry.readers.raw_table import RawTable
from basketry.readers.transforms.exclude import narrowed, present, wanted_items
from basketry.runtime.arrays import Array
from basketry.runtime.context import loading
from basketry.scale.cluster.shuffle import narrow
from basketry.scale.cluster.tasks import Batches

PIECE_BYTES = 1 << 26
"""A task loads about this much of its partition at a time."""


class Packed(NamedTuple):
    """Baskets in few bytes."""

    items: pl.Series
    sizes: Array
    codes: Array
    weights: Array

    @classmethod
    def of(cls, data: Transactions) -> "Packed":
        return cls(data.items, narrow(data.lists.sizes()), narrow(data.lists.codes), data.weights)

    @property
    def nbytes(self) -> int:
        return int(self.items.estimated_size()) + sum(array.nbytes for array in self[1:])


class Piece(NamedTuple):
    baskets: Transactions
    excluded: pl.Series
    """The items that `exclude=` took out of them."""
    arrow_bytes: int


@dataclass(frozen=True)
class Loader:
    """What a task needs to load its rows just as `load` would."""

    reading: Reading
    from_lines: bool
    """Order lines that hold no item make no basket, but an empty list is one."""
    integers: bool

    def pieces(self, batches: Batches) -> Iterator[Piece]:
        held, size = [], 0
        for batch in batches:
            held.append(batch)
            size += batch.nbytes
            if size >= PIECE_BYTES:
                yield self._piece(held, size)
                held, size = [], 0
        if held:
            yield self._piece(held, size)

    def _piece(self, batches: list[pa.RecordBatch], size: int) -> Piece:
        rows, given = pl.DataFrame(pa.Table.from_batches(batches)), self.reading
        if "highest" in rows:
            for low, high in rows.filter(pl.col("weight") != pl.col("highest"))[:1, 1:].rows():
                raise DataError(
                    f"The lines of a basket have different weights, {low} and {high}. A weight is "
                    "the number of copies of a whole basket, not a quantity."
                )
        reading = Reading(
            layout="baskets",
            item="item",
            weight="weight" if "weight" in rows else None,
            item_separator=given.item_separator,
        )
        if "lines" in rows:
            rows = (
                rows.with_row_index("basket").explode("lines", empty_as_null=False).unnest("lines")
            )
            named = "quantity" if given.quantity else None  # Or else it is found by that name.
            reading = replace(reading, layout="long", basket=["basket"], quantity=named)
        with loading():
            loaded = pipeline.batches(sources.Source(rows), reading)
            data = assemble((replace(b, skip_empty=self.from_lines) for b in loaded), reading)
            # An item that the whole has may be missing from a piece.
            wanted = wanted_items(data.table, present(data.table, given.exclude))
            kept = narrowed(data, wanted, given.max_basket_size).without_unused()
        return Piece(kept, data.items.filter(~wanted), size)


class Source(NamedTuple):
    frame: DataFrame
    """A row for each basket, with the column `item`, and perhaps `weight`."""
    loader: Loader


def as_names(items: Iterable[Item]) -> list[str]:
    """The items that an option names, spelled as their keys would be."""
    return clean(pl.Series(list(map(str, items)), dtype=pl.String)).drop_nulls().to_list()


def refuse_expressions(options: Mapping[str, object]) -> None:
    for name, value in options.items():
        parts = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(part, Column) for part in parts):
            raise OptionError(
                f"{name}= takes no Column. Give a column by its name, and add a computed one to "
                "the DataFrame first, with withColumn()."
            )


def source_of(frame: DataFrame, reading: Reading) -> Source:
    if not isinstance(frame, DataFrame):
        raise OptionError(
            "This takes a Spark DataFrame. For other data, use basketry.itemsets or basketry.rules."
        )
    if frame.isStreaming:
        raise OptionError("A stream has no end, so it cannot be mined. Read it as a batch.")
    if not isinstance(reading.weight, str | None):
        raise OptionError("On Spark, weight= must name a column.")
    kinds = [field.dataType for field in frame.schema]
    lists = [at for at, kind in enumerate(kinds) if isinstance(kind, ArrayType)]
    heading = RawTable(
        "the DataFrame", frame.columns, list, lambda *_: iter(()), list_columns=lists
    )
    if reading.item is None:
        raise OptionError(
            "Name the column of items with item=, and for order lines the basket's with basket=. "
            + heading.listing()
        )
    roles = choose_roles(heading, reading)
    assert roles.item is not None
    if roles.days:
        raise OptionError("On Spark, basket= takes only columns. Add one for the date first.")
    for at in roles.basket:
        if isinstance(kinds[at], ArrayType | MapType | StructType):
            raise DataError(
                f"A basket id cannot be a {kinds[at].simpleString()}. Give its parts as several "
                "columns in basket=."
            )
    columns = {"item": roles.item, "weight": roles.weight, "quantity": roles.quantity}
    keys = {f"key{at}": at for at in roles.basket}
    # Going by position spares us Spark's rules for dots and backticks in names.
    frame = frame.toDF(*(f"c{at}" for at in range(len(kinds)))).select(
        *(sql.col(f"c{at}").alias(name) for name, at in (columns | keys).items() if at is not None)
    )
    if keys:
        texts = [name for name, at in keys.items() if isinstance(kinds[at], StringType)]
        if texts:
            # Under a collation such as UTF8_LCASE, Spark would take "a" and "A" for one basket.
            frame = frame.withColumns({name: sql.collate(name, "UTF8_BINARY") for name in texts})
            frame = frame.mapInArrow(partial(_with_clean_ids, texts), frame.schema)
        frame = _grouped(frame.dropna(subset=list(keys)), list(keys), roles.item in lists)
    kind = kinds[roles.item].elementType if roles.item in lists else kinds[roles.item]
    integers = isinstance(kind, NumericType) and not reading.item_separator
    return Source(frame, Loader(reading, roles.layout == "long", integers))


def _with_clean_ids(names: Sequence[str], batches: Batches) -> Batches:
    for batch in batches:
        cleaned = {name: clean_ids(pl.Series(batch[name])).to_arrow() for name in names}
        columns = [cleaned.get(name, batch[name]) for name in batch.column_names]
        yield pa.record_batch(columns, schema=batch.schema)


def _grouped(lines: DataFrame, keys: list[str], listed: bool) -> DataFrame:
    items = sql.collect_list("item")
    columns = [(sql.flatten(items) if listed else items).alias("item")]
    if "quantity" in lines.columns:  # The loader takes these lines apart again, and adds them up.
        columns = [sql.collect_list(sql.struct("item", "quantity")).alias("lines")]
    if "weight" in lines.columns:
        lowest = sql.when(sql.count("weight") == sql.count("*"), sql.min("weight"))
        columns += [lowest.alias("weight"), sql.max("weight").alias("highest")]
    return lines.groupBy(*keys).agg(*columns).drop(*keys)
