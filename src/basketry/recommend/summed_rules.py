"""Scores items by the sum of the weights of their rules that apply to a cart."""

import numpy as np

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.add_up import Scratch, Weights, add_up
from basketry.kernels.recommend.shortlist import Shortlist
from basketry.kernels.recommend.suggest import NONE
from basketry.model.lists import CODE, lists_of_rows, transposed
from basketry.recommend.rule_book import RuleBook
from basketry.recommend.rule_index import RuleIndex
from basketry.runtime.arrays import Array


class SummedRules(RuleIndex):
    MERIT = "weight"

    def __init__(self, book: RuleBook) -> None:
        super().__init__(book)
        self.merits = np.array(book.values["weight"])
        by_node = transposed(lists_of_rows(self.nodes[:, None]), len(self.tree.items))
        self._rows, bases = by_node.codes, by_node.codes[: self.choices]
        bases[:] = bases[np.lexsort([self.codes[bases], -self.merits[bases]])]
        places = np.zeros(len(book.lists.table), np.int64)
        places[self.codes[bases]] = np.arange(len(bases))
        consequents = Lists(by_node.offsets, self.codes[self._rows])
        weights = self.merits[self._rows].astype(np.float32)
        # A rule with a lift under 1 may have a weight above 0, to correct for two others.
        lifted = book.to_polars("lift")["lift"].to_numpy()[self._rows] > 1
        self._weights = Weights(consequents, weights, weights * lifted, places)

    def _fill(self, signals: Array, carts: Lists, rows: Array, scores: Array) -> None:
        items, k = len(self._weights.bases), rows.shape[1]
        work = Scratch(
            marks=np.zeros(items, np.uint8),
            sums=np.zeros(items),
            heaviest=np.zeros(items, CODE),
            touched=np.empty(items + 1, CODE),
            held=np.empty(len(self.tree.items) + 1, CODE),
            best=Shortlist(np.empty(k), np.empty(k, np.int64)),
        )
        add_up(signals, self.tree, self._weights, carts, work, rows, scores)
        rows[rows != NONE] = self._rows[rows[rows != NONE]]
