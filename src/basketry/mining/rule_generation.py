"""Rule generation, from itemsets whose subsets are all among them."""

import math
from collections.abc import Callable

import numpy as np

from basketry.errors import TooLargeError
from basketry.kernels.rules.criteria import Bar, Criteria, Inputs, Traits
from basketry.kernels.rules.generation import RULE, RuleColumns, fill_columns, generate_rules
from basketry.kernels.rules.tables import count_over_known
from basketry.kernels.search.listing import Sets
from basketry.mining import advice
from basketry.mining.allowance import Allowance, UnaffordableError
from basketry.mining.constraints import sides_of
from basketry.mining.itemset_index import build_index
from basketry.mining.result_size import Size
from basketry.mining.table_rules import wider_lists, with_known_counts
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.thresholds import UNLIMITED, Thresholds
from basketry.runtime import memory
from basketry.runtime.arrays import Array, allocate, allocate_columns
from basketry.runtime.bits import WORD
from basketry.runtime.context import pool
from basketry.runtime.threads import Stopped

RULE_BYTES = 32

_HOPEFUL_RULES = 1 << 24  # So many rules may be noted before it is known that all of them fit.
_NOTED_RULES = 1 << 20  # In a search for the best. Any more are generated again.
_COUNTER_WORDS = 16  # Each piece's counts of rules and steps have a cache line to themselves.


def criteria_of(thresholds: Thresholds, table: ItemTable, n: int) -> Criteria:
    return Criteria(
        n=float(n),
        min_confidence=thresholds.min_confidence or 0.0,
        min_lift=thresholds.min_lift or 0.0,
        min_size=min(thresholds.min_size or 2, UNLIMITED),
        max_size=thresholds.largest_size(),
        max_antecedent=min(thresholds.max_antecedent or UNLIMITED, UNLIMITED),
        max_consequent=min(thresholds.max_consequent or UNLIMITED, UNLIMITED),
        productive=bool(thresholds.productive),
        keep_failed=False,
        sides=sides_of(table, thresholds),
        bar=Bar(),
    )


def _most_steps(sets: ItemLists, criteria: Criteria) -> int:
    """At worst, each subset is a consequent, and a productive rule is held against each other."""
    doublings = (criteria.max_consequent > 1) + criteria.productive
    return len(sets.codes) << (doublings and doublings * min(sets.longest, WORD))


class RuleGenerator:
    """Counts the rules before it makes their columns, so that too many can be refused."""

    def __init__(
        self,
        sets: Sets,
        table: ItemTable,
        n: int,
        thresholds: Thresholds,
        originals: int | None = None,
        *,
        data: Transactions | None = None,
        budget: float = math.inf,
        allowance: Allowance | None = None,
        keep_failed: bool = False,
    ) -> None:
        """The first `originals` sets give rules, or all do. A trace keeps the failed rules too.

        For a table with gaps, more counts are taken from `data`, within the `budget`.
        """
        self._n, self._thresholds = n, thresholds
        self._allowance = allowance or Allowance()
        originals = len(sets.counts) if originals is None else originals
        self._lists = ItemLists(table, sets.offsets, sets.items)
        self._pieces = pool().slices(originals, 1 << 10, 1 << 16)
        criteria = criteria_of(thresholds, table, n)._replace(keep_failed=keep_failed)
        indexed, traits, items = sets, None, len(table)
        if table.has_intervals or table.has_gaps or (data and data.table.has_gaps):
            indexed, markers = with_known_counts(
                self._lists, sets.counts, criteria, data, budget, self._allowance
            )
            traits = Traits(markers, wider_lists(self._lists, not keep_failed), originals)
            items = max(items, int(markers.max(initial=0)) + 1)
        index = build_index(indexed, items)
        self._inputs = Inputs(indexed, index, criteria, traits, np.zeros(1, np.int64))
        self._counters = np.zeros((len(self._pieces), _COUNTER_WORDS), np.int64)
        self._found, self._steps_taken = self._counters[:, 0], self._counters[:, 1]
        self._noted: list[Array] = []
        self._steps = math.inf if traits else _most_steps(self._lists, criteria)

    def count(self) -> int:
        self._count(0, until=lambda: False)
        return int(self._found.sum())

    def size(self, budget: float, rule_bytes: int = RULE_BYTES) -> Size:
        """Count until the rules, with the itemsets under them, outgrow the budget."""
        held = sum(array.nbytes for array in (*self._inputs.sets, *self._inputs.lookup))

        def so_far() -> Size:
            rules = int(self._found.sum())
            return Size(rules, held + rules * rule_bytes, "rule")

        try:
            self._count(
                min(_HOPEFUL_RULES, budget / RULE_BYTES), until=lambda: not so_far().fits(budget)
            )
        except Stopped:
            return so_far()._replace(exact=False)
        return so_far()

    def fitting_rules(self, budget: int, rule_bytes: int = RULE_BYTES) -> Rules:
        if not (size := self.size(budget, rule_bytes)).fits(budget):
            raise TooLargeError(
                f"There are {size}, too many for the {memory.describe(budget)} of max_memory. "
                "Ask for a higher confidence, or for fewer or smaller itemsets."
            )
        return self.rules()

    def some(self, bar: Bar, capacity: int) -> tuple[Rules, bool]:
        """About `capacity` of the rules that reach the bar, and whether those are all."""
        self._inputs = self._inputs._replace(criteria=self._inputs.criteria._replace(bar=bar))
        noted = min(capacity, max(_NOTED_RULES // max(1, len(self._pieces)), 1 << 10))

        def note(signals: Array, turn: int) -> Array:
            listed = self._generate(signals, turn, np.empty(noted, RULE))
            return listed[: self._found[turn]].copy()

        def is_spent() -> bool:
            return bool(self._steps_taken.sum() > allowance.steps)

        # Only the first call pays. Later ones cost less, by an amount that depends on the threads.
        allowance, self._allowance = self._allowance, Allowance()
        try:
            self._noted = pool().map(
                "Ranking rules", note, range(len(self._pieces)), steps=self._steps, until=is_spent
            )
        except Stopped:
            raise UnaffordableError from None
        allowance.spend(self._steps_taken.sum())
        total = int(self._found.sum())
        if total > capacity:
            self._found[:] = np.ceil(self._found * (capacity / total))
        return self.rules(), total <= capacity

    def rules(self) -> Rules:
        """List the rules, once `size` has shown that they fit."""
        starts = offsets_of(self._found)
        columns = RuleColumns(
            *allocate_columns(2, starts[-1], CODE), *allocate_columns(3, starts[-1], np.int64)
        )

        def fill(signals: Array, turn: int) -> None:
            rules, listed = self._found[turn], self._noted[turn]
            if rules > len(listed):
                listed = self._generate(signals, turn, np.zeros(rules, RULE))
            fill_columns(listed[:rules], self._inputs.sets.counts, columns, starts[turn])

        pool().map("Listing rules", fill, range(len(self._pieces)), steps=self._steps)
        antecedent, consequent, *found = columns
        counts = dict(zip(("count", "antecedent_count", "consequent_count"), found, strict=True))
        if (traits := self._inputs.traits) and traits.markers.any():
            counts["n"] = np.full(len(antecedent), self._n)
            own = counts["antecedent_count"], counts["n"]
            count_over_known(traits, self._inputs, (antecedent, consequent), own)
        return Rules(
            lists=self._lists,
            sides={"antecedent": antecedent, "consequent": consequent},
            counts=counts,
            n=self._n,
            settings=self._thresholds.settings(),
            why_empty=None if starts[-1] else advice.no_rules(self._lists, self._thresholds),
        )

    def _count(self, capacity: float, until: Callable[[], bool]) -> None:
        """Count the rules. If `capacity` allows, keep some, so that they are generated once."""
        offsets = self._inputs.sets.offsets
        cells = offsets[self._pieces[-1].stop] if self._pieces else 0
        notes = allocate(cells if cells <= capacity else 0, RULE)

        def count(signals: Array, turn: int) -> Array:
            rows = self._pieces[turn]
            return self._generate(signals, turn, notes[offsets[rows.start] : offsets[rows.stop]])

        turns = range(len(self._pieces))
        self._noted = pool().map("Counting rules", count, turns, steps=self._steps, until=until)

    def _generate(self, signals: Array, turn: int, out: Array) -> Array:
        rows, found = (self._pieces[turn].start, self._pieces[turn].stop), self._counters[turn]
        found[:] = 0
        inputs = self._inputs._replace(steps=found[1:])
        generate_rules(signals, inputs, rows, found, out, np.empty((4, WORD), np.int64))
        return out
