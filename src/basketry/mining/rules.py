"""From itemsets that hold all their subsets to rules."""

import itertools
from collections.abc import Callable

import numpy as np

from basketry.kernels.arrays import Array, allocate
from basketry.kernels.bits import WORD
from basketry.kernels.crew import Crew, Stopped
from basketry.kernels.listing import Sets
from basketry.kernels.splits import (
    SPLIT,
    Criteria,
    Index,
    RuleColumns,
    fill_columns,
    hash_items,
    index_sets,
    split_sets,
)
from basketry.mining import advice
from basketry.mining.size import Size
from basketry.mining.thresholds import UNLIMITED, Thresholds
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rules
from basketry.model.items import ItemTable

RULE_BYTES = 32
INDEX_BYTES = 16
"""What the index takes for each itemset, at the least."""

_HOPEFUL_SPLITS = 1 << 24  # So many rules may be noted before it is known that all of them fit.
_COUNTER_WORDS = 16  # Each piece's counter has a cache line to itself.


class Splitter:
    """Counts the rules before it makes their columns, so that too many can be refused."""

    def __init__(
        self, sets: Sets, table: ItemTable, n: int, thresholds: Thresholds, crew: Crew
    ) -> None:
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
        self._found = np.zeros((len(self._pieces), _COUNTER_WORDS), np.int64)
        self._noted: list[Array] = []

    def has_pairs(self) -> bool:
        return len(self._sets.items) > len(self._sets.counts)

    def count(self) -> int:
        self._count(0, until=lambda: False)
        return int(self._found.sum())

    def size(self, budget: float) -> Size:
        """Count until the rules, with the itemsets under them, outgrow the budget."""
        held = sum(array.nbytes for array in (*self._sets, *self._index))

        def so_far() -> Size:
            rules = int(self._found.sum())
            return Size(rules, held + rules * RULE_BYTES, "rule")

        try:
            self._count(
                min(_HOPEFUL_SPLITS, budget / RULE_BYTES), until=lambda: not so_far().fits(budget)
            )
        except Stopped:
            return so_far()._replace(exact=False)
        return so_far()

    def rules(self) -> Rules:
        """List the rules, once `size` has shown that they fit."""
        starts = offsets_of(self._found[:, 0])
        kinds = CODE, CODE, np.int64, np.int64, np.int64
        columns = RuleColumns(*(allocate(starts[-1], kind) for kind in kinds))

        def fill(signals: Array, turn: int) -> None:
            rules, splits = self._found[turn, 0], self._noted[turn]
            if rules > len(splits):
                splits = self._split(signals, turn, np.zeros(rules, SPLIT))
            fill_columns(splits[:rules], self._sets.counts, columns, starts[turn])

        self._crew.map("Listing rules", fill, range(len(self._pieces)))
        antecedent, consequent, *counts = columns
        return Rules(
            lists=self._lists,
            sides={"antecedent": antecedent, "consequent": consequent},
            counts=dict(
                zip(("count", "antecedent_count", "consequent_count"), counts, strict=True)
            ),
            n=self._n,
            settings=self._thresholds.settings(),
            why_empty=None if starts[-1] else advice.no_rules(self._lists, self._thresholds),
        )

    def _count(self, room: float, until: Callable[[], bool]) -> None:
        """Count, and note up to one rule for each item of an itemset if there is room for that."""
        offsets = self._sets.offsets
        notes = allocate(offsets[-1] if offsets[-1] <= room else 0, SPLIT)

        def count(signals: Array, turn: int) -> Array:
            rows = self._pieces[turn]
            return self._split(signals, turn, notes[offsets[rows.start] : offsets[rows.stop]])

        self._noted = self._crew.map("Counting rules", count, range(len(self._pieces)), until=until)

    def _split(self, signals: Array, turn: int, out: Array) -> Array:
        rows, found = (self._pieces[turn].start, self._pieces[turn].stop), self._found[turn]
        found[0] = 0
        scratch = np.empty((2, WORD), np.int64)
        split_sets(signals, self._sets, self._index, self._criteria, rows, found, out, scratch)
        return out

    def _build_index(self, items: int) -> Index:
        size = len(self._sets.counts)
        slots = allocate(1 << (2 * size).bit_length(), CODE)
        index = Index(
            np.empty(items, np.int64), np.empty(items, CODE), allocate(size, np.int64), slots
        )

        def add(rows: slice) -> bool:
            return index_sets(self._sets, index, rows.start, rows.stop)

        for seed in itertools.count(1):
            slots.fill(0)
            hash_items(index.hashes, seed)
            if all(self._crew.map_brief("Indexing", add, self._pieces)):
                break
        return index
