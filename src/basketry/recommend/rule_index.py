"""What both ways to score items share: the rules by antecedent, and the frame of suggestions."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
import polars as pl

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.suggest import NONE
from basketry.model.lists import CODE, ItemLists
from basketry.recommend.rule_book import RuleBook, consequents_of
from basketry.recommend.trees import count_held, held_by, lists_in, tree_of
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool

_NEVER_STOPPED = np.zeros(1, np.int64)


class RuleIndex(ABC):
    MERIT: ClassVar[str]
    """What the `merits` are called."""
    merits: Array
    """By rule: what it does for the score of its item."""

    def __init__(self, book: RuleBook) -> None:
        lists, lefts, table = book.lists, book.sides["antecedent"], book.lists.table
        used = lists.used_by([lefts])
        self.tree, nodes = tree_of(lists.select(np.flatnonzero(used)).copy())
        self.book, self.codes = book, consequents_of(book)
        self.nodes: Array = nodes[(used.cumsum(dtype=CODE) - 1)[lefts]]
        self.choices = int(np.count_nonzero(self.nodes == 0))
        every = lists_in(self.tree, table).select(np.arange(len(self.tree.items)))
        self._items = pl.DataFrame({"item": table.keys})
        self._antecedents = pl.DataFrame({"antecedent": every.series(table.keys)})
        if table.labels is not None:
            self._items.insert_column(1, table.names.alias("label"))
            self._antecedents.insert_column(1, every.series(table.names).alias("antecedent_labels"))

    def best(self, carts: ItemLists, k: int) -> tuple[Array, Array]:
        """For each cart, the main rules of its best k items, padded with NONE, and their scores."""
        rows = np.full((len(carts), min(k, self.choices)), NONE, np.int32)
        scores = np.zeros(rows.shape)

        def fill(signals: Array, piece: slice) -> None:
            some = Lists(carts.offsets[piece.start :], carts.codes)
            self._fill(signals, some, rows[piece], scores[piece])

        if len(carts) == 1:  # Waking a thread would take longer than one cart does.
            fill(_NEVER_STOPPED, slice(0, None))
        else:
            pool().map("Recommending", fill, pool().slices(len(rows), 1 << 6, 1 << 13))
        return rows, scores

    def reasons(self, cart: ItemLists, item: int) -> pl.DataFrame:
        """The rules that lead to the item from one cart, the best first."""
        rows = np.flatnonzero(self.codes == item)
        held = held_by(self.tree, cart, count_held(self.tree, cart)).codes
        rows = rows[np.isin(self.nodes[rows], held)]
        rows = rows[np.lexsort([self.nodes[rows], -self.merits[rows]])]
        return self.frame(rows, self.merits[rows]).rename({"score": self.MERIT})

    def frame(self, rows: Array, scores: Array) -> pl.DataFrame:
        """The items that these rules suggest, with their scores and the rules."""
        counts = {name: column[rows] for name, column in self.book.counts.items()}
        count, left = counts["count"].astype(float), counts["antecedent_count"].astype(float)
        with np.errstate(invalid="ignore"):  # Rules that were recounted may have no baskets.
            confidence = count / left
            lift = count * counts.get("n", self.book.n) / (left * counts["consequent_count"])
        return pl.DataFrame(
            [
                *self._items[self.codes[rows]],
                pl.Series("score", scores),
                *self._antecedents[self.nodes[rows]],
                *(pl.Series(name, counts[name]) for name in ("count", "antecedent_count")),
                pl.Series("confidence", confidence),
                pl.Series("lift", lift),
            ]
        )

    @abstractmethod
    def _fill(self, signals: Array, carts: Lists, rows: Array, scores: Array) -> None:
        """Write what `best` gives for these carts."""
