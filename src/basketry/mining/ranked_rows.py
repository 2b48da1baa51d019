"""From baskets to the ranked rows that the search reads."""

import numpy as np

from basketry.errors import OptionError, TooLargeError
from basketry.kernels.reading.baskets import lay_out
from basketry.kernels.search.families import ALL, CLOSED, MAXIMAL
from basketry.kernels.search.rows import (
    INFREQUENT,
    MAX_RANKS,
    PENDING_RANKS,
    SORT_LANES,
    Pending,
    Rows,
    count_codes,
    write_records,
)
from basketry.kernels.search.workspace import Limits
from basketry.model.lists import CODE, ItemLists
from basketry.model.transactions import Transactions
from basketry.options.thresholds import UNLIMITED, Thresholds
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.bits import WORD
from basketry.runtime.context import pool

_MOST_SHORT_PLACES = 1 << 32


def kind_of(thresholds: Thresholds) -> int:
    """The kind of itemset or of sequential pattern, as the kernels take it."""
    return {"closed": CLOSED, "maximal": MAXIMAL}.get(thresholds.kind or "all", ALL)


def limits_of(thresholds: Thresholds, n: int) -> Limits:
    """The thresholds as the kernels take them, for `n` baskets."""
    least, kind = min(thresholds.min_size or 1, UNLIMITED), kind_of(thresholds)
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
    cursors, item_starts = _cursors(lists, codes, blocks)

    def first_word(row: int) -> int:
        """Of the records from this row on, if each earlier one were as long as it can be."""
        return len(lists) + (2 + bool(len(data.weights))) * row + int(lists.offsets[row]) // 2

    words = allocate(first_word(len(lists)) + WORD, np.int64)
    place = np.uint32 if len(words) <= _MOST_SHORT_PLACES else np.int64
    rows = Rows(
        words=words,
        halves=words.view(np.int32),
        records=allocate(len(lists), place),
        weights=data.weights,
        counts=data.item_counts[codes],
        item_starts=item_starts,
        item_records=allocate(item_starts[-1], place),
    )

    def write(signals: Array, turn: int) -> None:
        block, room = blocks[turn], PENDING_RANKS + lists.longest + SORT_LANES
        start, pending = (
            first_word(block[0]),
            Pending(np.empty(room, np.int32), np.zeros(room, np.int64)),
        )
        write_records(signals, block, lists.arrays, ranks, rows, start, cursors[turn], pending)

    # Sorting compares each item with its whole basket.
    steps = len(lists.codes) * (1 + lists.longest // SORT_LANES)
    pool().map("Preparing", write, range(len(blocks)), steps=steps)
    return rows


def row_sizes(rows: Rows) -> Array:
    heads = rows.words[: len(rows.records)].view(np.uint64)
    sizes: Array = np.bitwise_count(heads) + rows.halves[2::2][rows.records].astype(np.int64)
    return sizes


def _cursors(lists: ItemLists, codes: Array, blocks: list[tuple[int, int]]) -> tuple[Array, Array]:
    """By block and rank, where that block's records go in `item_records`; and `item_starts`."""
    cursors, starts = (
        np.zeros((len(blocks), len(codes)), np.int64),
        np.zeros(len(codes) + 1, np.int64),
    )

    def count(turn: int) -> None:
        counts, (first, last) = np.zeros(len(lists.table), np.int64), blocks[turn]
        count_codes(lists.codes[lists.offsets[first] : lists.offsets[last]], counts)
        cursors[turn, WORD:] = counts[codes[WORD:]]

    if len(codes) > WORD:
        pool().map_brief("Preparing", count, range(len(blocks)))
        lay_out(cursors, starts)
    return cursors, starts
