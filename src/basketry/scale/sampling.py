"""Sampling (Toivonen, 1996).

A sample is mined at a lowered count. One pass counts its sets and their *negative border*: the
smallest sets that it lacks. If none of the border is frequent, nothing was missed. Otherwise the
border moves out, and is counted again.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from basketry.kernels.search.workspace import Limits
from basketry.mining.joins import Joins, PairFilter, pairs_in
from basketry.mining.ranked_rows import by_rank, ranked_rows, with_exclusions
from basketry.mining.subsets import numbered, prints_of
from basketry.model.lists import CODE, ItemLists
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool
from basketry.scale.passes import Found, Task

_SAMPLE_COUNT = 200  # A set that is just frequent is to be about this often in the sample.
_DEVIATIONS = 3.5  # The sample's count is so far below that.
_FEW_ITEMS = 1000  # All their pairs can be counted, with no pass to filter them.


def sampling(task: Task, parts: int | None = None, deviations: float = _DEVIATIONS) -> Found:
    pieces, n = task.pieces, len(task.pieces.outline)
    spans = pieces.spans(task.budget)
    parts = parts or math.ceil(len(pieces.parts) * _SAMPLE_COUNT / task.min_count)
    sample = pieces.load(pieces.spans(task.budget, parts)[0])
    share = len(sample) / max(1, n)
    expected = share * task.min_count
    # In a small sample, going lower still would cost more than a miss does.
    margin = min(deviations * math.sqrt(expected * (1 - share)), expected / 4)
    lowered = max(min(2, task.min_count), math.ceil(expected - margin))
    sets, reached = task.propose(sample, lowered)
    guessed = ItemLists(sample.table, sets.offsets, sets.items)
    if len(sample) == n and reached == task.min_count:
        pieces.passes += 1
        return Found(guessed, sets.counts, len(guessed), 1)

    codes = by_rank(pieces.outline.item_counts, np.flatnonzero(task.frequent))
    pairs = pairs_in(ranked_rows(sample, codes)) / (share or 1)
    del sample
    border = _Border(task, codes, guessed, pairs, spans)
    while len(unknown := border.uncounted()):
        border.learn(unknown, task.count(unknown, spans))
    return border.found(len(spans))


class _Level(NamedTuple):
    lists: ItemLists
    counts: Array
    """Negative for a set that is not counted yet."""


class _Border:
    """Apriori's candidates, if the sets that are not counted yet are as the sample has them."""

    def __init__(
        self, task: Task, codes: Array, guessed: ItemLists, pairs: float, spans: list[range]
    ) -> None:
        self._task, self._codes, outline = task, codes, task.pieces.outline
        singles = ItemLists.of_matrix(outline.table, self._codes[:, None])
        self._guessed, self._known = prints_of(guessed), prints_of(singles)
        self._counts = outline.item_counts[self._codes]
        self._levels: list[_Level] = []
        filtered = len(self._codes) > _FEW_ITEMS and task.max_size > 1
        most = task.candidate_budget // (16 * pool().threads)
        self._filter = PairFilter(len(self._codes), pairs, task.min_count if filtered else 0, most)
        if filtered:
            task.pieces.visit(spans, self._hash_pairs)
        limits = with_exclusions(Limits(task.min_count, 1, task.max_size), outline, self._codes)
        self._joins = Joins(self._filter, limits.exclusions)

    def uncounted(self) -> ItemLists:
        self._levels = list(self._walk())
        return self._chosen([level.counts < 0 for level in self._levels])

    def learn(self, lists: ItemLists, counts: Array) -> None:
        self._known = np.hstack([self._known, prints_of(lists)])
        self._counts = np.append(self._counts, counts)

    def found(self, pieces: int) -> Found:
        frequent = [level.counts >= self._task.min_count for level in self._levels]
        counts = [level.counts[keep] for level, keep in zip(self._levels, frequent, strict=True)]
        return Found(self._chosen(frequent), np.concatenate(counts), len(self._counts), pieces)

    def _walk(self) -> Iterator[_Level]:
        task, total = self._task, 0

        def check(size: int, more: int) -> None:
            task.check(total + more)

        candidates = np.arange(len(self._codes), dtype=CODE)[:, None]
        while True:
            matrix = np.sort(self._codes[candidates], axis=1)
            lists = ItemLists.of_matrix(task.pieces.outline.table, matrix)
            prints, total = prints_of(lists), total + len(lists)
            counts = np.append(self._counts, -1)[_places(prints, self._known)]
            yield _Level(lists, counts)
            in_sample = _places(prints, self._guessed) < self._guessed.shape[1]
            survivors = candidates[np.where(counts < 0, in_sample, counts >= task.min_count)]
            if len(survivors) < 2 or survivors.shape[1] >= task.max_size:
                return
            candidates = self._joins.of(survivors, check).items

    def _chosen(self, masks: list[Array]) -> ItemLists:
        pairs = zip(self._levels, masks, strict=True)
        return ItemLists.joined(
            [level.lists.select(np.flatnonzero(mask)).copy() for level, mask in pairs]
        )

    def _hash_pairs(self, piece: Transactions) -> None:
        self._filter.add(ranked_rows(piece, self._codes), piece.lists)


def _places(prints: Array, among: Array) -> Array:
    """Where each fingerprint is among some distinct ones, or else their number."""
    size = among.shape[1]
    places: Array = np.minimum(numbered(np.hstack([among, prints]))[0][size:], size)
    return places
