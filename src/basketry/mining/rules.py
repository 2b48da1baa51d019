"""From itemsets that hold all their subsets to rules."""

import itertools
from collections.abc import Callable

import numpy as np

from basketry.kernels.arrays import Array
from basketry.kernels.bits import WORD
from basketry.kernels.crew import Crew, Stopped
from basketry.kernels.listing import Sets
from basketry.kernels.splits import Criteria, Index, Splits, hash_items, index_sets, split_sets
from basketry.mining import advice
from basketry.mining.size import Size
from basketry.mining.thresholds import UNLIMITED, Thresholds
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rules
from basketry.model.items import ItemTable

RULE_BYTES = 32
INDEX_BYTES = 16
"""What the index takes for each itemset, at the least."""

_CURSOR_WORDS = 16  # Each cursor has a cache line to itself.


class Splitter:
    """Counts the rules first, so that they can be refused or else written straight into place."""

    def __init__(self, sets: Sets, table: ItemTable, n: int, thresholds: Thresholds, crew: Crew) -> None:
        self._sets, self._n, self._thresholds, self._crew = sets, n, thresholds, crew
        self._lists = ItemLists(table, sets.offsets, sets.items)
        self._pieces = crew.slices(len(sets.counts), 1 << 10, 1 << 16)
        self._criteria = Criteria(
            n=float(n),
            min_confidence=thresholds.min_confidence or 0.0,
            min_lift=thresholds.min_lift or 0.0,
            min_size=min(thresholds.min_size or 2, UNLIMITED),
            max_size=thresholds.largest_size(),
            max_antecedent=min(thresholds.max_antecedent or UNLIMITED, UNLIMITED),
            max_consequent=min(thresholds.max_consequent or UNLIMITED, UNLIMITED),
        )
        self._index = self._build_index(len(table))
        self._cursors = np.zeros((len(self._pieces), _CURSOR_WORDS), np.int64)

    def has_pairs(self) -> bool:
        return len(self._sets.items) > len(self._sets.counts)

    def count(self) -> int:
        self._split(0)
        return int(self._cursors[:, 0].sum())

    def size(self, budget: float) -> Size:
        """Count until the rules, with the itemsets under them, outgrow the budget."""
        held = sum(array.nbytes for array in (*self._sets, *self._index))

        def so_far() -> Size:
            rules = int(self._cursors[:, 0].sum())
            return Size(rules, held + rules * RULE_BYTES, "rule")

        try:
            self._split(0, until=lambda: not so_far().fits(budget))
        except Stopped:
            return so_far()._replace(exact=False)
        return so_far()

    def rules(self) -> Rules:
        """List the rules, once `size` has shown that they fit."""
        starts = offsets_of(self._cursors[:, 0])
        self._cursors[:, 0] = starts[:-1]
        antecedent, consequent, *counts = self._split(starts[-1])
        return Rules(
            lists=self._lists,
            sides={"antecedent": antecedent, "consequent": consequent},
            counts=dict(zip(("count", "antecedent_count", "consequent_count"), counts, strict=True)),
            n=self._n,
            settings=self._thresholds.settings(),
            why_empty=None if starts[-1] else advice.no_rules(self._lists, self._thresholds),
        )

    def _split(self, rules: int, until: Callable[[], bool] = lambda: False) -> Splits:
        out = Splits(*(np.empty(rules, kind) for kind in (CODE, CODE, np.int64, np.int64, np.int64)))

        def split(signals: Array, turn: int) -> None:
            rows = self._pieces[turn].start, self._pieces[turn].stop
            scratch = np.empty((4, WORD), np.int64)
            split_sets(signals, self._sets, self._index, self._criteria, rows, self._cursors[turn], out, scratch)

        self._crew.map("Making rules", split, range(len(self._pieces)), until=until)
        return out

    def _build_index(self, items: int) -> Index:
        size = len(self._sets.counts)
        slots = np.zeros(1 << (2 * size).bit_length(), CODE)
        index = Index(np.empty(items, np.int64), np.empty(size, np.int64), slots)

        def add(signals: Array, rows: slice) -> bool:
            return index_sets(self._sets, index, rows.start, rows.stop)

        for seed in itertools.count(1):
            hash_items(index.hashes, seed)
            if all(self._crew.map("Indexing", add, self._pieces)):
                break
            slots.fill(0)
        return index
