"""The first pass: it counts the baskets and the items, and brings back the frequent ones.

Baskets that prove to be small come back too.
"""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema

from basketry.errors import DataError
from basketry.mining.constraints import sides_of
from basketry.model.items import ItemTable
from basketry.model.lists import CODE
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array
from basketry.scale.cluster.shuffle import PAGE, packed, unpacked
from basketry.scale.cluster.source import Loader, Packed, Source, as_names
from basketry.scale.cluster.tasks import Batches, in_task, task_number

_BUCKETS = 16  # The items are summed in so many. Each is told all the totals.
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

    def codes_of(self, items: pl.Series, codes: Array | None = None) -> Array:
        """Each item's code in this table, or `codes[code]`. One of no use gets the table's size."""
        kept = np.flatnonzero(self.counts)
        new = items.cast(self.table.keys.dtype).replace_strict(
            self.table.keys.gather(kept),
            pl.Series(kept if codes is None else codes[kept]),
            default=len(self.table),
            return_dtype=pl.UInt32,
        )
        return np.array(new, CODE)

    def recoded(self, piece: Transactions, codes: Array | None = None) -> Transactions:
        """The piece's useful items, under their `codes_of`."""
        new = self.codes_of(piece.items, codes)
        return Transactions.from_codes(self.table, *piece.lists.arrays, new, piece.weights)

    def confirm(self, n: int) -> None:
        """Check that a later pass saw as many baskets."""
        if n != self.n:
            raise DataError(_CHANGED)

    def confirm_items(self, counts: Array, items: Array) -> None:
        if (counts != self.counts)[items].any():
            raise DataError(_CHANGED)


def count_items(
    source: Source, thresholds: Thresholds, small: int
) -> tuple[ItemCounts, list[Packed]]:
    """The counts. And all the baskets if they pack into about `small` bytes, or else none."""
    loader = source.loader
    parts = source.frame.mapInArrow(
        partial(_count, loader, small), from_arrow_schema(_schema(loader))
    )
    arrived = _needed(parts, loader, thresholds, small).toArrow()
    pieces = list(unpacked(arrived.filter(arrived["body"].is_valid()).to_batches()))
    rows = pl.DataFrame(arrived.drop_columns(PAGE.names))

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
    sizes = totals["cells"], totals["partitions"], totals["bytes"]
    return ItemCounts(table, counts * useful, totals["baskets"], min_count, *sizes), pieces


def _needed(parts: DataFrame, loader: Loader, thresholds: Thresholds, small: int) -> DataFrame:
    """The sums. Rare items, which may be very many, are kept away from the driver.

    Expressions are written as text, since each operator on a Column is a round trip to Java.
    """

    def total(name: str) -> str:
        return f"max(if(total = '{name}', count, 0)) over (partition by `to`)"

    least = str(min(thresholds.min_count or 1, 1 << 62))
    if thresholds.min_support is not None:
        least = f"{total('baskets')} * {thresholds.min_support:.17e} - 2"
    is_small = f"{total('packed')} <= {small}"
    needed = sql.expr(f"total is not null or count >= {least} or body is not null and {is_small}")
    options = thresholds.antecedent, thresholds.consequent, thresholds.containing
    if named := as_names(i for items in (*options, loader.reading.exclude) for i in items or ()):
        needed |= sql.col("item").cast("string").isin(named)
    return (
        parts.withColumn("to", sql.expr(f"coalesce(`to`, pmod(hash(item), {_BUCKETS}))"))
        .repartition("to")
        .groupBy("item", "total", *PAGE.names)
        .agg(sql.expr("sum(count) as count"))
        .withColumn("needed", needed)
        .where("needed")
    )


def _schema(loader: Loader) -> pa.Schema:
    """A row has an item's count, or a total, or a page of packed baskets."""
    kind = pa.int64() if loader.integers else pa.string()
    return pa.schema([("item", kind), ("total", pa.string()), ("count", pa.int64()), *PAGE])


def _count(loader: Loader, small: int, batches: Batches) -> Batches:
    schema, totals, held = _schema(loader), Counter[str](), list[Packed]()
    # Beyond this, the whole is not small, if the partitions before this one are as large.
    room = small // (task_number() + 1)
    with in_task():
        try:
            for data, excluded, size in loader.pieces(batches):
                totals.update(baskets=len(data), cells=len(data.lists.codes), bytes=size)
                totals["partitions"] = 1
                items = pl.concat([data.items, excluded]).to_arrow()
                counts, none = np.pad(data.item_counts, (0, len(excluded))), pa.nulls(len(items))
                yield pa.record_batch([items, none, counts, *[none] * len(PAGE)], schema=schema)
                if totals["packed"] < room:
                    held.append(Packed.of(data))
                    totals["packed"] += held[-1].nbytes
        except DataError as fault:  # If the task failed, Spark would retry it and bury the message.
            totals[f"{_FAULT}{fault}"] = 1
    if totals and totals["packed"] >= room:
        totals["packed"], held = small + 1, []
    for page in packed((task_number() % _BUCKETS, piece) for piece in held):
        yield pa.RecordBatch.from_pylist(page.to_pylist(), schema)
    rows = [{"to": to, "total": t, "count": c} for to in range(_BUCKETS) for t, c in totals.items()]
    yield pa.RecordBatch.from_pylist(rows, schema)
