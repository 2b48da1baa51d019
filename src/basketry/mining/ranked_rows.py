"""From baskets to the ranked rows that the search reads."""

import numpy as np

from basketry.errors import OptionError, TooLargeError
from basketry.kernels.reading.baskets import lay_out
from basketry.kernels.search.families import ALL, CLOSED, MAXIMAL
from basketry.kernels.search.rows import (
    INFREQUENT,
    MAX_RANKS,
    TAIL_LANES,
    Rows,
    list_item_rows,
    rank_baskets,
)
from basketry.kernels.search.workspace import Limits
from basketry.model.lists import CODE
from basketry.model.transactions import Transactions
from basketry.options.thresholds import UNLIMITED, Thresholds
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.bits import WORD
from basketry.runtime.context import pool


def limits_of(thresholds: Thresholds, n: int) -> Limits:
    """The thresholds as the kernels take them, for `n` baskets."""
    kind = {"closed": CLOSED, "maximal": MAXIMAL}.get(thresholds.kind or "all", ALL)
    least = min(thresholds.min_size or 1, UNLIMITED)
    limits = Limits(thresholds.minimum_count(n), least, thresholds.largest_size(), kind)
    return limits._replace(generators=thresholds.kind == "generators")


def frequent_codes(data: Transactions, min_count: int) -> Array:
    """The codes of the frequent items, by rank: commonest first."""
    return by_rank(data.item_counts, np.flatnonzero(data.item_counts >= min_count))


def by_rank(item_counts: Array, codes: Array) -> Array:
    if len(codes) > MAX_RANKS:
        raise TooLargeError(f"Over {MAX_RANKS:,} items are frequent. Raise min_count.")
    return codes[np.argsort(-item_counts[codes], kind="stable")].astype(CODE)


def with_exclusions(limits: Limits, data: Transactions, codes: Array) -> Limits:
    """The limits for a search over these codes, by rank."""
    exclusions = data.table.exclusions
    if limits.kind != ALL and (len(exclusions) or data.table.has_intervals):
        raise OptionError(
            "Closed and maximal itemsets, and so minimal rules, are not defined over intervals or "
            "a hierarchy. Leave kind= out, or name a table's columns of numbers in categorical=."
        )
    return limits._replace(exclusions=exclusions[codes]) if len(exclusions) else limits


def ranked_rows(data: Transactions, codes: Array) -> Rows:
    lists = data.lists
    ranks = np.full(len(data.table), INFREQUENT, np.int32)
    ranks[codes] = np.arange(len(codes))
    blocks = lists.blocks(pool().threads)
    threads = len(blocks)

    rows = Rows(
        heads=np.zeros(len(lists) + WORD, np.int64),
        starts=allocate(len(lists), np.int64),
        ends=allocate(len(lists), np.int64),
        tails=allocate(len(lists.codes) + TAIL_LANES, np.int32),
        weights=data.weights,
        counts=data.item_counts[codes],
        item_starts=np.empty(0, np.int64),
        item_rows=np.empty(0, CODE),
    )
    held = np.zeros((threads, len(codes)), np.int64)

    def rank(signals: Array, block: int) -> None:
        scratch = np.empty(lists.longest + WORD, np.int32)
        rank_baskets(
            signals, blocks[block], lists.offsets, lists.codes, ranks, rows, held[block], scratch
        )

    # Sorting compares each item with its whole basket.
    steps = len(lists.codes) * (1 + lists.longest // TAIL_LANES)
    pool().map("Preparing", rank, range(threads), steps=steps)
    cursors, starts = held, np.empty(len(codes) + 1, np.int64)
    lay_out(cursors, starts)
    rows = rows._replace(item_starts=starts, item_rows=allocate(starts[-1], CODE))
    if len(rows.item_rows):
        pool().map(
            "Preparing",
            lambda signals, b: list_item_rows(signals, blocks[b], rows, cursors[b]),
            range(threads),
            steps=len(lists.codes),
        )
    return rows
