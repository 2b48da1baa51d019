"""From baskets to the ranked rows that the search reads."""

import numpy as np

from basketry.errors import OptionError, TooLargeError
from basketry.kernels.reading.baskets import lay_out
from basketry.kernels.search.families import ALL, CLOSED, MAXIMAL
from basketry.kernels.search.rows import (
    INFREQUENT,
    MAX_RANKS,
    SORT_LANES,
    STRETCH_ITEMS,
    Rows,
    Stretch,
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

    # The search mostly waits for its rows, so they are as small as they can be.
    cell, cell_shift = (np.uint16, 2) if len(codes) < 1 << 16 else (np.int32, 1)

    def first_word(row: int) -> int:
        """Of the records from this row on, if each earlier one were as long as it can be."""
        headers = (2 + bool(len(data.weights))) * row
        return len(lists) + headers + (int(lists.offsets[row]) >> cell_shift)

    words = allocate(first_word(len(lists)) + WORD, np.int64)
    place = np.uint32 if len(words) < 1 << 32 else np.int64
    rows = Rows(
        words=words,
        cells=words.view(cell),
        cell_shift=cell_shift,
        records=allocate(len(lists), place),
        weights=data.weights,
        counts=data.item_counts[codes],
        item_starts=item_starts,
        item_records=allocate(item_starts[-1], place),
    )

    def write(signals: Array, turn: int) -> None:
        block, room = blocks[turn], STRETCH_ITEMS + lists.longest + SORT_LANES
        heads, sizes, records = np.zeros((3, room), np.int64)
        stretch = Stretch(heads, sizes, np.empty(room, np.int32), records)
        start = first_word(block[0])
        write_records(signals, block, lists.arrays, ranks, rows, start, cursors[turn], stretch)

    # Sorting compares each item with its whole basket.
    steps = len(lists.codes) * (1 + lists.longest // SORT_LANES)
    pool().map("Preparing", write, range(len(blocks)), steps=steps)
    return rows


def row_sizes(rows: Rows) -> Array:
    heads = rows.words[: len(rows.records)].view(np.uint64)
    tail_sizes = rows.cells[:: 1 << rows.cell_shift][rows.records + 1]
    sizes: Array = np.bitwise_count(heads) + tail_sizes.astype(np.int64)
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
