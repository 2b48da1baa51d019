"""A table as a row of bits for each item, for the search for subgroups."""

import numpy as np

from basketry.kernels.rules.subgroups import Bitmap, fill_bits
from basketry.model import intervals
from basketry.model.derived_items import grouped
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array, allocate_zeros
from basketry.runtime.bits import WORD
from basketry.runtime.context import pool

_LINE = 8 * WORD  # Each item's bits fill whole cache lines.
_NO_ROW = -1


class ItemBitmap:
    """For some `codes`, which rise. Its items go by their places among those."""

    def __init__(self, data: Transactions, codes: Array, fixed: Array) -> None:
        """The `fixed` codes are given no wider intervals."""
        weights = data.counted
        # A row of weight 5 has one bit in a word with weight bit 0, and one in a word with 2.
        runs = [
            np.flatnonzero(weights >> bit & 1) for bit in range(int(weights.max()).bit_length())
        ]
        runs = [np.append(rows, np.full(-len(rows) % _LINE, _NO_ROW)) for rows in runs]
        self._rows, self._weights = np.concatenate(runs), weights
        weight_bits = np.repeat(np.arange(len(runs)), [len(rows) // WORD for rows in runs])

        places = np.full(len(data.table), len(codes))  # The other items share a spare row of bits.
        places[codes] = np.arange(len(codes))
        bits = allocate_zeros((len(codes) + 1) * len(weight_bits), np.int64)
        bits = bits.reshape(len(codes) + 1, -1)
        pool().map_brief(
            "Preparing",
            lambda words: fill_bits(
                data.lists.arrays, self._rows, places, (words.start, words.stop), bits
            ),
            pool().slices(len(weight_bits), 1 << 6, 1 << 10),
        )
        pairs = intervals.containments(data.table, codes).to_numpy()
        narrow, wide = places[pairs[~np.isin(pairs[:, 0], fixed)]].T
        exclusions = data.table.exclusions
        self.bitmap = Bitmap(
            bits,
            weight_bits,
            exclusions[codes] if len(exclusions) else exclusions,
            grouped(narrow, wide, len(codes)),
        )

    def cover(self, chosen: Array | None) -> tuple[Array, int]:
        """The bits and the weight of the rows where `chosen` is true, or of all."""
        chosen = np.ones(len(self._weights), bool) if chosen is None else chosen
        bits = np.packbits(chosen[self._rows] & (self._rows != _NO_ROW), bitorder="little")
        return bits.view(np.int64), int(self._weights[chosen].sum())
