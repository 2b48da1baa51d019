"""From itemsets on the driver to the rows of the result, which the workers make."""

from functools import partial

import numpy as np
from pyspark.sql import DataFrame, SparkSession

from basketry.errors import TooLargeError
from basketry.kernels.search.listing import Sets
from basketry.model.lists import CODE, offsets_of
from basketry.runtime.arrays import Array
from basketry.scale.cluster.plan import Plan, chosen
from basketry.scale.cluster.shuffle import narrow
from basketry.scale.cluster.tasks import Batches, in_task

TURNS = 1 << 12
"""The itemsets are dealt out in rounds of so many turns, and each task takes some of those."""


def listed(spark: SparkSession, plan: Plan, sets: Sets, originals: int | None) -> DataFrame:
    """The rows that come of the first `originals` sets, or of all. The others are their subsets."""
    arrays = [narrow(array) for array in (np.diff(sets.offsets), sets.items, sets.counts)]
    return spark.range(TURNS).mapInArrow(partial(_list, plan, arrays, originals), plan.schema)


def _list(plan: Plan, arrays: list[Array], originals: int | None, turns: Batches) -> Batches:
    sizes, items, counts = arrays
    sets = Sets(offsets_of(sizes), items.astype(CODE), counts.astype(np.int64))
    is_own = np.zeros(TURNS, bool)
    for batch in turns:
        is_own[batch["id"].to_numpy()] = True
    with in_task(plan.max_memory):
        yield from _rows(plan, sets, np.flatnonzero(np.resize(is_own, len(counts))[:originals]))


def _rows(plan: Plan, sets: Sets, own: Array) -> Batches:
    others = np.delete(np.arange(len(sets.counts)), own) if plan.for_rules else own[:0]
    try:
        rows = plan.rows(chosen(plan.lists(sets), sets.counts, np.append(own, others)), len(own))
    except TooLargeError:
        if len(own) < 2:
            raise
        rows = (row for half in np.array_split(own, 2) for row in _rows(plan, sets, half))
    return rows
