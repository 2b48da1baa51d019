"""The best rules that the search for subgroups has found so far."""

import threading

import numpy as np

from basketry.errors import TooLargeError
from basketry.kernels.rules.criteria import RANKINGS, Bar
from basketry.kernels.rules.measures import MEASURES
from basketry.kernels.rules.subgroups import COUNTS, NO_ITEM
from basketry.mining import top
from basketry.mining.subsets import distinct
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime import memory
from basketry.runtime.arrays import Array

_NAMES = "count", "antecedent_count", "consequent_count", "n"


class Contenders:
    """All rules that reach the `bar`, which rises as threads add to them."""

    def __init__(self, thresholds: Thresholds, max_size: int, budget: int) -> None:
        self.bar, self._lock, self._budget = Bar(), threading.Lock(), budget
        self._wanted, self._by = top.rules_wanted(thresholds), thresholds.by or "leverage"
        self._parts = [np.empty((0, COUNTS + max_size), np.int64)]
        self._held = self._sifted = 0

    def batch(self) -> Array:
        """Room for the rules that a thread may find before it looks at the bar again."""
        return np.empty((min(self._wanted // 4 + 32, 1 << 16), self._parts[0].shape[1]), np.int64)

    def add(self, found: Array) -> None:
        with self._lock:
            self._parts, self._held = [*self._parts, found], self._held + len(found)
            if len(found) and self._held >= max(self._wanted, self._sifted * 9 // 8):
                self._raise_bar()
            if self._held > top.most_ranked(self._budget):
                raise TooLargeError(
                    "The top rules, with those that tie for the last place, are too many for the "
                    f"{memory.describe(self._budget)} of max_memory. Lower top or max_size."
                )

    def rules(self, data: Transactions, codes: Array, own_n: bool) -> Rules:
        """`codes` are those of the items of the search. With `own_n`, each rule keeps its `n`."""
        found = np.concatenate(self._parts)
        rights, lefts = found[:, COUNTS], np.sort(found[:, COUNTS + 1 :], axis=1)
        sizes = np.append((lefts != NO_ITEM).sum(axis=1), np.ones(len(found), np.int64))
        items = codes[np.append(lefts[lefts != NO_ITEM], rights)].astype(CODE)
        lists, rows = distinct(ItemLists(data.table, offsets_of(sizes), items))
        return Rules(
            lists=lists,
            sides={"antecedent": rows[: len(found)], "consequent": rows[len(found) :]},
            counts=dict(zip(_NAMES[: 3 + own_n], found.T.copy(), strict=False)),
            n=len(data),
            settings={},
        )

    def _raise_bar(self) -> None:
        found = np.concatenate(self._parts)
        counts, values = found[:, :COUNTS].T.copy(), np.empty(len(found))
        MEASURES[self._by](counts[0], counts[1], counts[2], counts[3], values)
        sizes = (found[:, COUNTS:] != NO_ITEM).sum(axis=1)
        order = np.lexsort([sizes, -counts[0], -values])
        last = order[self._wanted - 1]
        keep = (values == values[last]) & (counts[0] == counts[0, last]) & (sizes == sizes[last])
        keep[order[: self._wanted]] = True
        self.bar = Bar(
            RANKINGS.index(self._by), float(values[last]), int(counts[0, last]), int(sizes[last])
        )
        self._parts = [found[keep]]
        self._held = self._sifted = int(keep.sum())
