"""What every task is told, and how it turns the itemsets that it holds into rows of the result."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from basketry.errors import TooLargeError
from basketry.kernels.search.listing import Sets
from basketry.mining.rule_generation import RuleGenerator
from basketry.model.columns import COLUMNS
from basketry.model.lists import CODE, ItemLists
from basketry.model.patterns import Itemset, Itemsets, Rule
from basketry.model.result import Result
from basketry.options.thresholds import Thresholds
from basketry.runtime import memory
from basketry.runtime.arrays import Array
from basketry.runtime.context import current
from basketry.scale.cluster.item_counts import ItemCounts
from basketry.scale.cluster.source import Loader
from basketry.scale.cluster.tasks import Batches

_BATCH_ROWS = 1 << 16
_MOST_TOP = (1 << 31) - 1  # Spark's limits are 32-bit.


@dataclass(frozen=True)
class Plan:
    loader: Loader
    totals: ItemCounts
    thresholds: Thresholds
    for_rules: bool
    max_memory: int | None

    @property
    def schema(self) -> StructType:
        return from_arrow_schema(self._arrow_schema())

    def lists(self, sets: Sets) -> ItemLists:
        return ItemLists(self.totals.table, sets.offsets, sets.items)

    def rows(self, sets: Sets, originals: int) -> Batches:
        """What the first `originals` sets add to the result. For rules, their subsets follow."""
        result, schema = self._result(sets, originals), self._arrow_schema()
        if self.thresholds.top:
            result = result.sort(self._ranking, limit=self.thresholds.top)
        frames = (batch.to_polars(schema.names) for batch in result.batches(_BATCH_ROWS))
        return (rows for frame in frames for rows in frame.to_arrow().cast(schema).to_batches())

    def best(self, rows: DataFrame) -> DataFrame:
        """Apply `top`, and break ties as `sort` does."""
        if not self.thresholds.top:
            return rows
        sides = ["antecedent", "consequent"] if self.for_rules else ["items"]
        order = sql.desc(self._ranking), sql.desc("count"), sql.size(sql.concat(*sides)), *sides
        return rows.orderBy(*order).limit(min(self.thresholds.top, _MOST_TOP))

    def too_large(self, what: str) -> TooLargeError:
        return TooLargeError(
            f"One task's {what} are too many for the {memory.describe(current().budget)} of "
            "max_memory. Raise partitions= or the thresholds, or lower max_size."
        )

    @property
    def _ranking(self) -> str:
        return self.thresholds.by or "count"

    def _result(self, sets: Sets, originals: int) -> Result[Any]:
        table, n = self.totals.table, self.totals.n
        if not self.for_rules:
            sides, counts = (
                {"items": np.arange(originals, dtype=CODE)},
                {"count": sets.counts[:originals]},
            )
            return Itemsets(lists=self.lists(sets), sides=sides, counts=counts, n=n, settings={})
        generator, budget = (
            RuleGenerator(sets, table, n, self.thresholds, originals),
            current().budget,
        )
        if not generator.size(budget).fits(budget):
            raise self.too_large("rules")
        return generator.rules()

    def _arrow_schema(self) -> pa.Schema:
        items = pa.list_(pa.int64() if self.loader.integers else pa.string())
        types = {pl.List: items, pl.Int64: pa.int64(), pl.Float64: pa.float64()}
        names = Rule._fields if self.for_rules else Itemset._fields
        return pa.schema({name: types[COLUMNS[name].dtype] for name in names})


def chosen(lists: ItemLists, counts: Array, rows: Array) -> Sets:
    """Some of the lists, with their counts."""
    copy = lists.select(rows).copy()
    return Sets(copy.offsets, copy.codes, counts[rows])
