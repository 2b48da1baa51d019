"""The first pass: it counts the baskets and the items, and brings back the frequent ones."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import Column, Window
from pyspark.sql import functions as sql

from basketry.errors import DataError
from basketry.mining.constraints import sides_of
from basketry.model.items import ItemTable
from basketry.model.lists import CODE
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array
from basketry.scale.cluster.source import Loader, Source, as_names
from basketry.scale.cluster.tasks import Batches, in_task

_FAULT = "fault: "
_CHANGED = (
    "The DataFrame changed between two passes over it. If it is random, or its files are being "
    "written, save a copy and mine that."
)


@dataclass(frozen=True)
class ItemCounts:
    table: ItemTable
    """The frequent items, and those that an option names."""
    counts: Array
    """By code. An item that can be in no result has 0."""
    n: int
    min_count: int
    cells: int
    """The items in all baskets, whatever their weights."""
    partitions: int
    arrow_bytes: int

    def recoded(self, piece: Transactions, codes: Array | None = None) -> Transactions:
        """The piece's useful items under this table's codes, or under `codes[code]` if given."""
        kept = np.flatnonzero(self.counts)
        new = piece.items.cast(self.table.keys.dtype).replace_strict(
            self.table.keys.gather(kept),
            pl.Series(kept if codes is None else codes[kept]),
            default=len(self.table),
            return_dtype=pl.UInt32,
        )
        lists = piece.lists
        return Transactions.from_codes(
            self.table, lists.offsets, lists.codes, np.array(new, CODE), piece.weights
        )

    def confirm(self, n: int) -> None:
        """Check that a later pass saw as many baskets."""
        if n != self.n:
            raise DataError(_CHANGED)

    def confirm_items(self, counts: Array, items: Array) -> None:
        if (counts != self.counts)[items].any():
            raise DataError(_CHANGED)


def count_items(source: Source, thresholds: Thresholds) -> ItemCounts:
    loader, options = source.loader, ("antecedent", "consequent", "containing")
    named = as_names(item for option in options for item in getattr(thresholds, option) or ())
    schema = f"item {'long' if loader.integers else 'string'}, total string, count long"
    sums = (
        source.frame.mapInArrow(partial(_count, loader), schema)
        .groupBy("item", "total")
        .agg(sql.sum("count").alias("count"))
    )
    needed = (
        sql.col("total").isNotNull()
        | (sql.col("count") >= _nearly_frequent(thresholds))
        | sql.col("item").cast("string").isin(named + as_names(loader.reading.exclude))
    )
    rows = pl.DataFrame(sums.withColumn("needed", needed).where("needed").toArrow())

    totals = Counter(dict(rows.drop_nulls("total").select("total", "count").rows()))
    if faults := [total for total in totals if total.startswith(_FAULT)]:
        raise DataError(min(faults).removeprefix(_FAULT))
    items = rows.drop_nulls("item").sort("item")
    ItemTable(items["item"]).codes(loader.reading.exclude, "exclude")
    items = items.filter(pl.col("count") > 0)
    table, counts = ItemTable(items["item"]), items["count"].to_numpy()
    table.codes(thresholds.containing or (), "containing")

    min_count = thresholds.minimum_count(totals["baskets"])
    useful, sides = counts >= min_count, sides_of(table, thresholds)
    if len(sides) and not thresholds.kind:  # Closed and maximal are judged against all items.
        useful &= sides > 0
    return ItemCounts(
        table,
        counts * useful,
        totals["baskets"],
        min_count,
        totals["cells"],
        totals["partitions"],
        totals["bytes"],
    )


def _nearly_frequent(thresholds: Thresholds) -> Column:
    """A count that keeps the rare items, which may be very many, away from the driver."""
    if thresholds.min_support is None:
        return sql.lit(float(min(thresholds.min_count or 1, 1 << 62)))
    every_row = Window.partitionBy(sql.col("count") < 0)  # Spark warns of a window with no key.
    n = sql.max(sql.when(sql.col("total") == "baskets", sql.col("count"))).over(every_row)
    return n * thresholds.min_support - 2


def _count(loader: Loader, batches: Batches) -> Batches:
    kind = pa.int64() if loader.integers else pa.string()
    schema = pa.schema({"item": kind, "total": pa.string(), "count": pa.int64()})
    totals = Counter[str]()
    with in_task():
        try:
            for data, excluded, size in loader.pieces(batches):
                totals.update(baskets=len(data), cells=len(data.lists.codes), bytes=size)
                totals["partitions"] = 1
                items = pl.concat([data.items, excluded]).to_arrow()
                counts = np.pad(data.item_counts, (0, len(excluded)))
                yield pa.record_batch([items, pa.nulls(len(items)), counts], schema=schema)
        except DataError as fault:  # If the task failed, Spark would retry it and bury the message.
            totals[f"{_FAULT}{fault}"] = 1
    yield pa.RecordBatch.from_pylist([{"total": t, "count": c} for t, c in totals.items()], schema)
