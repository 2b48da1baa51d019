"""The "data" strategy: pieces of the baskets propose candidates, and their counts are summed.

The baskets stay where they are. The candidates reach them by way of the driver, so this strategy
gives up where those are many. Rules are made by the workers, and may be any number.
"""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from basketry.kernels.search.listing import Sets
from basketry.mining.constraints import holding_all
from basketry.mining.counting import Candidates
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.runtime.context import current
from basketry.scale.cluster.plan import Plan, chosen
from basketry.scale.cluster.source import PIECE_BYTES
from basketry.scale.cluster.tasks import Batches, in_task, task_number
from basketry.scale.shares import cover, most_pieces, propose, share, shares

MOST_CANDIDATES = 1_000_000

_PROPOSAL_BYTES = 1 << 25
_ROUNDS = 4
_ALL_BASKETS = -1  # Their number follows the counts of the candidates.

Place = tuple[int, int]
"""A partition, and which of its pieces."""


def fewest_pieces(plan: Plan) -> int:
    return plan.totals.arrow_bytes // PIECE_BYTES + 1


def mine_by_data(baskets: DataFrame, plan: Plan, partitions: int | None) -> tuple[Sets, int] | None:
    """As `Miner.sets_with_subsets`, or None if the candidates are too many."""
    for pieces, frame in _cuts(baskets, plan, partitions):
        if (candidates := _candidates(frame, plan, pieces)) is not None:
            return _wanted_first(plan, _frequent(frame, plan, candidates))
    return None


def _cuts(
    baskets: DataFrame, plan: Plan, partitions: int | None
) -> Iterator[tuple[int, DataFrame]]:
    """The ways to cut the baskets that are worth a try, each with the most pieces that it gives."""
    fewest, totals = fewest_pieces(plan), plan.totals
    if partitions:
        yield partitions + fewest - 1, baskets.repartition(partitions)
        return
    usual = min(totals.partitions, max(fewest, most_pieces(totals.min_count)))
    yield usual + fewest - 1, baskets.coalesce(usual)
    if usual + fewest > 2:  # This costs a shuffle, but makes the pieces alike.
        yield 2 * fewest - 1, baskets.repartition(fewest)


def _candidates(baskets: DataFrame, plan: Plan, pieces: int) -> ItemLists | None:
    """Each round stands alone, as Spark does not promise to cut the same pieces twice."""
    totals, due, fixed = plan.totals, dict[Place, int](), dict[Place, int]()
    for _ in range(_ROUNDS):
        found = baskets.mapInArrow(
            partial(_propose, plan, pieces, due), "codes array<int>, report array<long>"
        )
        rows = pl.DataFrame(found.distinct().limit(MOST_CANDIDATES + 1).toArrow())
        if rows.height > MOST_CANDIDATES:
            return None
        sizes, reached = {}, {}
        for partition, turn, size, asked, count in rows["report"].drop_nulls().to_list():
            sizes[partition, turn], reached[partition, turn] = size, count
            if count > asked:
                fixed[partition, turn] = count
        totals.confirm(sum(sizes.values()))
        if cover(totals.min_count, reached.values()):
            codes = rows["codes"].drop_nulls()
            flat = np.array(codes.explode(empty_as_null=False), CODE)
            return ItemLists(totals.table, offsets_of(codes.list.len().to_numpy()), flat)
        floors = {at: fixed[place] for at, place in enumerate(sizes) if place in fixed}
        if (counts := shares(totals.min_count, list(sizes.values()), floors)) is None:
            return None
        due = dict(zip(sizes, counts, strict=True))
    return None


def _propose(plan: Plan, pieces: int, due: Mapping[Place, int], batches: Batches) -> Batches:
    totals, partition = plan.totals, task_number()
    schema = pa.schema({"codes": pa.list_(pa.int32()), "report": pa.list_(pa.int64())})
    with in_task(plan.max_memory):
        budget = min(current().budget, _PROPOSAL_BYTES)
        for turn, piece in enumerate(plan.loader.pieces(batches)):
            data = totals.recoded(piece.baskets)
            asked = due.get((partition, turn), share(totals.min_count, len(data), totals.n, pieces))
            sets, count = propose(data, asked, plan.thresholds.largest_size(), budget)
            codes = pa.ListArray.from_arrays(sets.offsets, sets.items)
            yield pa.record_batch([codes, pa.nulls(len(codes))], schema=schema)
            report = [partition, turn, len(data), asked, count]
            yield pa.RecordBatch.from_pylist([{"report": report}], schema)


def _frequent(baskets: DataFrame, plan: Plan, candidates: ItemLists) -> Sets:
    totals = plan.totals
    sums = (
        baskets.mapInArrow(partial(_count, plan, candidates), "candidate long, count long")
        .groupBy("candidate")
        .agg(sql.sum("count").alias("count"))
        .where(sql.col("count") >= totals.min_count)
    )
    rows, found = pl.DataFrame(sums.toArrow()).to_numpy().T
    counts = np.zeros(len(candidates) + 1, np.int64)
    counts[rows] = found
    singles, item_counts = np.flatnonzero(candidates.sizes() == 1), np.zeros_like(totals.counts)
    item_counts[candidates.codes[candidates.offsets[singles]]] = counts[singles]
    totals.confirm(counts[_ALL_BASKETS])
    totals.confirm_items(item_counts, totals.counts > 0)
    return chosen(candidates, counts, np.flatnonzero(counts[:_ALL_BASKETS]))


def _count(plan: Plan, candidates: ItemLists, batches: Batches) -> Batches:
    counts = np.zeros(len(candidates) + 1, np.int64)
    with in_task(plan.max_memory):
        ready = Candidates(candidates.arrays, plan.totals.counts)
        for piece in plan.loader.pieces(batches):
            data = plan.totals.recoded(piece.baskets)
            counts += np.append(ready.count(data), len(data))
    rows = np.flatnonzero(counts)
    yield pa.record_batch({"candidate": rows, "count": counts[rows]})


def _wanted_first(plan: Plan, sets: Sets) -> tuple[Sets, int]:
    lists, thresholds = plan.lists(sets), plan.thresholds
    wanted = (lists.sizes() >= (thresholds.min_size or 1)) & holding_all(lists, thresholds)
    return chosen(lists, sets.counts, np.argsort(~wanted, kind="stable")), int(wanted.sum())
