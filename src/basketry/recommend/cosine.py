"""The usual rival of rules: the items most like those in the cart."""

import numpy as np

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.cosine import Baskets, Scratch, fill_rows, most_similar
from basketry.kernels.recommend.suggest import NONE
from basketry.model.lists import CODE, ItemLists, transposed
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array, allocate_zeros
from basketry.runtime.context import pool

_MOST_COSINES = 1 << 24  # The size of a cache. It affects only the speed.


def by_cosine(data: Transactions, carts: ItemLists, k: int) -> Array:
    """For each cart, the codes of the k items with the highest sum of cosines, padded with NONE."""
    codes = np.argsort(-data.item_counts, kind="stable")
    numbers = np.argsort(codes).astype(CODE)
    baskets = _numbered(data, codes, numbers)

    def scratch() -> Scratch:
        return Scratch(np.zeros(len(data.lists)), np.empty(len(data.lists) + 1, CODE))

    common = min(len(codes), _MOST_COSINES // max(1, len(codes)))
    rows = allocate_zeros(common * len(codes), float).reshape(common, len(codes))
    items = numbers[carts.codes]
    needed = np.unique(items[items < len(rows)])
    pool().map(
        "Comparing items",
        lambda signals, piece: fill_rows(signals, baskets, needed[piece], rows, scratch()),
        pool().slices(len(needed), 1, 1 << 8),
    )
    out = np.full((len(carts), min(k, len(codes))), NONE, np.int32)

    def fill(signals: Array, piece: slice) -> None:
        offsets, scores = carts.offsets[piece.start :], np.empty(len(codes))
        most_similar(signals, baskets, rows, offsets, items, scratch(), scores, out[piece])

    pool().map("Comparing carts", fill, pool().slices(len(out), 1 << 6, 1 << 10))
    return np.append(codes, NONE)[out]


def _numbered(data: Transactions, codes: Array, numbers: Array) -> Baskets:
    lists = Lists(data.lists.offsets, numbers[data.lists.codes])
    scales = 1 / np.sqrt(np.maximum(1, data.item_counts[codes]))
    return Baskets(lists, data.counted.astype(float), transposed(lists, len(codes)), scales)
