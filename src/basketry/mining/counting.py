"""Counts in baskets the itemsets that a caller names."""

from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.kernels.classical.counting import count_candidates, rank_candidates
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.rules.tables import NO_MARKER
from basketry.kernels.search.listing import Sets
from basketry.kernels.search.rows import Rows
from basketry.mining.ranked_rows import by_rank, ranked_rows
from basketry.mining.workers import Worker
from basketry.model import arrow
from basketry.model.derived_items import with_items_of, with_markers
from basketry.model.disclosure import items_in_rows
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Itemsets, Mined, Rules
from basketry.model.result import Result
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import pool


class Counter:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._workers = [Worker(len(rows.counts), 0) for _ in range(pool().threads)]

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

        pool().map("Counting", run, self._workers[: len(subtrees) - 1], claims=len(subtrees) - 1)
        return candidates.counts


class Candidates:
    """Lists of item codes in any order and with any repeats, ready to be counted in any baskets."""

    def __init__(self, lists: Lists, item_counts: Array) -> None:
        """An item whose count is zero is taken to be in no basket."""
        used = np.zeros(len(item_counts), bool)
        used[lists.codes] = True
        self.codes = by_rank(item_counts, np.flatnonzero(used & (item_counts > 0)))
        ranks = np.full(len(item_counts), -1)
        ranks[self.codes] = np.arange(len(self.codes))
        size = len(lists.offsets) - 1
        ranked = Sets(
            allocate(size + 1, np.int64), allocate(len(lists.codes), CODE), allocate(size, np.int64)
        )
        rank_candidates(lists, ranks, max(1, len(self.codes).bit_length()), ranked)
        self.order = np.argsort(ranked.counts)[size - np.count_nonzero(ranked.counts) :]
        unsorted = ItemLists(ItemTable.of_size(len(self.codes)), ranked.offsets, ranked.items)
        self.ranks = unsorted.select(self.order).copy()
        self._empty = np.diff(lists.offsets) == 0

    def count(self, data: Transactions) -> Array:
        counts: Array = self._empty * len(data)
        counter = Counter(ranked_rows(data, self.codes))
        counts[self.order] = counter.count(self.ranks.offsets, self.ranks.codes)
        return counts


def count_lists(data: Transactions, lists: pl.Series) -> Array:
    """Count lists of item codes, in any order and with any repeats. A null is in no basket."""
    return Candidates(as_arrays(lists, len(data.table)), np.append(data.item_counts, 0)).count(data)


def as_arrays(lists: pl.Series, for_null: int) -> Lists:
    codes = lists.explode(empty_as_null=False).cast(pl.UInt32).fill_null(for_null)
    return Lists(offsets_of(lists.list.len().to_numpy()), codes.to_numpy(writable=True))


def items_by_row(result: Result[Any], codes: pl.Series) -> pl.Series:
    """The items of all of each row's sides, by their `matched` codes."""
    sides = (result.select_lists(name).copy().as_column() for name in result.sides)
    return _recoded(reduce(_united, sides), codes)


def count_in(data: Transactions, table: ItemTable, lists: pl.Series) -> Array:
    """Like `count_lists`, for codes in another item table."""
    data, codes = matched(data, table)
    return count_lists(data, _recoded(lists, codes))


def count_rules_in(
    data: Transactions, table: ItemTable, lefts: pl.Series, rights: pl.Series
) -> dict[str, Array]:
    """The counts of rules whose sides are lists of codes in another item table."""
    data, lists = lists_to_count(data, table, lefts, rights)
    counts = count_lists(data, pl.concat(lists.values(), rechunk=True))
    return dict(zip(lists, counts.reshape(len(lists), len(lefts)), strict=True))


def lists_to_count(
    data: Transactions, table: ItemTable, lefts: pl.Series, rights: pl.Series
) -> tuple[Transactions, dict[str, pl.Series]]:
    """For each of the rules' counts, the lists that give it; and the baskets to count those in."""
    data, codes = matched(data, table)
    data, markers = with_markers(data)
    lefts, rights = _recoded(lefts, codes), _recoded(rights, codes)
    lists = {"count": _united(lefts, rights), "antecedent_count": lefts, "consequent_count": rights}
    if markers.any():
        known = _recoded(rights, pl.Series(markers).replace(NO_MARKER, None)).list.drop_nulls()
        lists |= {"antecedent_count": _united(lefts, known), "n": known}
    return data, lists


def matched(data: Transactions, table: ItemTable) -> tuple[Transactions, pl.Series]:
    """The baskets with the table's intervals and categories, and each item's code there or null."""
    data = data if table is data.table else with_items_of(data, table)
    ours, theirs = table.keys, data.table.keys
    if ours.dtype != theirs.dtype and len(ours) and len(theirs):
        raise DataError(
            f"Items such as {ours[0]!r} cannot be matched with {theirs[0]!r}: one is text, and the "
            "other an integer."
        )
    there = pl.DataFrame({"key": theirs.cast(ours.dtype, strict=False)}).with_row_index("code")
    found = pl.DataFrame({"key": ours}).join(there, "key", "left", maintain_order="left")
    return data, found["code"]


def _recoded(lists: pl.Series, codes: pl.Series) -> pl.Series:
    items = codes.gather(lists.explode(empty_as_null=False))
    return arrow.lists(offsets_of(lists.list.len().to_numpy()), items)


def _united(one: pl.Series, other: pl.Series) -> pl.Series:
    return pl.select(pl.concat_list(one, other)).to_series()


def recounted(result: Mined, data: Transactions) -> Mined:
    result.refuse_across_visits("Counting again")
    table = result.lists.table
    sides = [result.select_lists(name).copy().as_column() for name in result.sides]
    if isinstance(result, Rules):
        counts = count_rules_in(data, table, sides[0], sides[1])
    else:
        counts = {"count": count_in(data, table, sides[0])}
    if isinstance(result, Itemsets):
        result = replace(result, item_counts=_item_counts(*matched(data, table)))
    return with_counts(result, data, counts)


def with_counts(result: Mined, data: Transactions, counts: dict[str, Array]) -> Mined:
    """The thresholds that chose these rows say nothing about the new counts."""
    gaps = result.in_sequences.settings() if result.in_sequences else {}
    return replace(
        result.also_from(data).counted_in(data),
        counts=counts,
        n=len(data),
        settings={"recounted": True, **gaps},
        why_empty=None,
        values={},
        remarks=(),
    )


def absent_items(result: Result[Any], data: Transactions, codes: pl.Series) -> pl.Series:
    """The names of the result's items that no basket holds, given the `matched` codes."""
    return result.lists.table.names.filter(items_in_rows(result) & (_item_counts(data, codes) == 0))


def _item_counts(data: Transactions, codes: pl.Series) -> Array:
    counts: Array = np.append(data.item_counts, 0)[codes.fill_null(len(data.table)).to_numpy()]
    return counts


def require_same(
    data: Transactions,
    result: Result[Any],
    counts: Array,
    again: Array,
    advice: str = "use recount",
) -> None:
    """Refuse baskets other than those that a result was counted in."""
    # With an n for each rule, a file may not tell how many baskets there were in all.
    other_size = len(data) != result.n and not data.table.has_gaps
    if len(counts) and (other_size or (counts != again).any()):
        raise DataError(
            f"These {result.NOUN}s were not counted in this data. To count them there, {advice}."
        )
