"""Counts given itemsets in baskets."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.kernels.arrays import Array
from basketry.kernels.classical.counting import count_candidates
from basketry.kernels.crew import Crew
from basketry.kernels.search.listing import Sets
from basketry.kernels.search.rows import Rows
from basketry.mining.prepare import by_rank, ranked_rows
from basketry.mining.workers import Worker
from basketry.model import arrow
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, offsets_of
from basketry.model.patterns import Mined
from basketry.model.transactions import Transactions


class Counter:
    def __init__(self, rows: Rows, crew: Crew) -> None:
        self._rows, self._crew = rows, crew
        self._workers = [Worker(len(rows.counts), 0) for _ in range(crew.threads)]

    def count(self, offsets: Array, ranks: Array) -> Array:
        """Count sorted candidates, whose ranks fall."""
        candidates = Sets(offsets, ranks, np.zeros(len(offsets) - 1, np.int64))
        firsts = ranks[offsets[:-1]]
        subtrees = np.append(np.flatnonzero(np.diff(firsts, prepend=-1)), len(firsts))

        def run(signals: Array, worker: Worker) -> None:
            worker.run(
                signals,
                lambda signals, work: count_candidates(
                    signals, self._rows, candidates, subtrees, work
                ),
            )

        self._crew.map(
            "Counting", run, self._workers[: len(subtrees) - 1], claims=len(subtrees) - 1
        )
        return candidates.counts


def count_lists(data: Transactions, lists: pl.Series, crew: Crew) -> Array:
    """Count lists of item codes, in any order and with any repeats. A null is in no basket."""
    sizes, codes = lists.list.len().to_numpy(), lists.explode(empty_as_null=False)
    used = np.zeros(len(data.table), bool)
    used[codes.drop_nulls().to_numpy()] = True
    ranked = by_rank(data, np.flatnonzero(used & (data.item_counts > 0)))
    rank_of = pl.repeat(None, len(data.table), dtype=pl.UInt32, eager=True).scatter(
        ranked, np.arange(len(ranked))
    )
    ranks = arrow.lists(offsets_of(sizes), rank_of.gather(codes))

    possible = np.flatnonzero(
        (ranks.list.drop_nulls().list.len().to_numpy() == sizes) & (sizes > 0)
    )
    candidates = ranks.gather(possible).list.unique().list.sort(descending=True)
    order = candidates.arg_sort().to_numpy()
    candidates = candidates.gather(order)
    flat = np.array(candidates.explode(empty_as_null=False).to_numpy(), CODE)

    counts = np.where(sizes == 0, len(data), 0)
    counter = Counter(ranked_rows(data, ranked, crew), crew)
    counts[possible[order]] = counter.count(offsets_of(candidates.list.len().to_numpy()), flat)
    return counts


def count_in(data: Transactions, table: ItemTable, lists: pl.Series, crew: Crew) -> Array:
    """Like `count_lists`, for codes in another item table. Items are matched by their keys."""
    ours, theirs = table.keys, data.table.keys
    if ours.dtype != theirs.dtype and len(ours) and len(theirs):
        raise DataError(
            f"Items such as {ours[0]!r} cannot be matched with {theirs[0]!r}: one is text, and the "
            "other an integer."
        )
    there = pl.DataFrame({"key": theirs.cast(ours.dtype, strict=False)}).with_row_index("code")
    codes = pl.DataFrame({"key": ours}).join(there, "key", "left", maintain_order="left")["code"]
    matched = codes.gather(lists.explode(empty_as_null=False))
    return count_lists(data, arrow.lists(offsets_of(lists.list.len().to_numpy()), matched), crew)


def recounted(result: Mined, data: Transactions, crew: Crew) -> Mined:
    sides = {
        f"{name}_count": result.select_lists(name, crew).copy().as_column() for name in result.sides
    }
    lists = {"count": pl.select(pl.concat_list(*sides.values())).to_series(), **sides}
    wanted = pl.concat([lists[name].alias("") for name in result.counts], rechunk=True)
    counts = count_in(data, result.lists.table, wanted, crew).reshape(
        len(result.counts), len(result)
    )
    columns = dict(zip(result.counts, counts, strict=True))
    # The thresholds that chose these rows say nothing about the new counts.
    return replace(
        result, counts=columns, n=len(data), settings={"recounted": True}, why_empty=None, values={}
    )
