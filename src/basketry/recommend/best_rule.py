"""Scores items by the best of their rules that apply to a cart, for rules that have no weights."""

import numpy as np
import polars as pl

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.suggest import (
    NONE,
    Filed,
    Leads,
    Scratch,
    file_leads,
    file_rules,
    suggest,
)
from basketry.model.lists import CODE, offsets_of
from basketry.recommend.rule_book import RuleBook
from basketry.recommend.rule_index import RuleIndex
from basketry.runtime.arrays import Array
from basketry.runtime.bits import WORD

SMOOTHING = 20
"""A score is a confidence after adding this many baskets with the item's usual share."""


class BestRule(RuleIndex):
    MERIT = "score"

    def __init__(self, book: RuleBook) -> None:
        super().__init__(book)
        count, left = book.counts["count"], book.counts["antecedent_count"]
        usual = book.counts["consequent_count"] / book.counts.get("n", book.n)
        self.merits = (count + SMOOTHING * usual) / (left + SMOOTHING)
        keys = pl.DataFrame([self.nodes == 0, -self.merits, -count, self.nodes, self.codes])
        self._rows = keys.select(pl.arg_sort_by(keys.columns)).to_series().to_numpy()
        """By rank. Popular items come after all that have a rule."""
        nodes, codes = self.nodes[self._rows], self.codes[self._rows]
        self._filed, self._leads = self._file(nodes, codes), self._leads_of(nodes, codes)

    def _fill(self, signals: Array, carts: Lists, rows: Array, scores: Array) -> None:
        items = len(self._leads.bits) + 1
        heap = np.empty(max(items, len(self.tree.items)), np.int64)
        work = Scratch(np.zeros(items, np.uint8), heap, np.empty(items, CODE))
        suggest(signals, self.tree, self._filed, self._leads, carts, work, rows)
        found = rows != NONE
        rows[found] = self._rows[rows[found]]
        scores[found] = self.merits[rows[found]]

    def _file(self, nodes: Array, codes: Array) -> Filed:
        starts = offsets_of(np.bincount(nodes, minlength=len(self.tree.items)) + 1)
        filed = Filed(
            best=np.full(len(self.tree.items), len(nodes)),
            starts=starts,
            ranks=np.full(starts[-1], NONE, np.int32),
            consequents=np.full(starts[-1], len(self.book.lists.table), CODE),
        )
        file_rules(self.tree, filed, nodes, codes, starts.copy())
        return filed

    def _leads_of(self, nodes: Array, codes: Array) -> Leads:
        items = len(self.book.lists.table)
        below = np.maximum(1, np.diff(self.tree.children))  # About how many antecedents use a node.
        commonest = np.argsort(-np.bincount(self.tree.items[1:], below[1:], items))
        leads = Leads(
            bits=1 << np.minimum(np.argsort(commonest), WORD - 1),
            starts=offsets_of(np.bincount(codes, minlength=items)),
            masks=np.empty(len(nodes), np.int64),
            ranks=np.empty(len(nodes), np.int32),
            nodes=nodes,
        )
        file_leads(self.tree, leads, codes, leads.starts.copy())
        return leads
