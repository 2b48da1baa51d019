"""Sampling (Toivonen, 1996).

A sample is mined at a lowered count. One pass counts its sets and their *negative border*: the
smallest sets that it lacks. If none of the border is frequent, nothing was missed. Otherwise the
border moves out, and is counted again.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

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
_SAMPLE_BASKETS = 10_000  # Fewer would save no time, and propose many sets by chance.
_DEVIATIONS = 3.5  # The sample's count is so far below that.
_MOST_GROWTH = 8  # But not so far that its sets take this many times the memory.
_FEW_ITEMS = 1000  # All their pairs can be counted, with no pass to filter them.


def sampling(task: Task, parts: int | None = None, deviations: float = _DEVIATIONS) -> Found:
    pieces, n = task.pieces, len(task.pieces.outline)
    spans = pieces.spans(task.budget)
    enough = max(_SAMPLE_COUNT / task.min_count, _SAMPLE_BASKETS / max(1, n))
    parts = parts or math.ceil(len(pieces.parts) * enough)
    sample = pieces.load(pieces.spans(task.budget, parts)[0])
    share = len(sample) / max(1, n)
    expected = share * task.min_count
    # In a small sample, going lower still would cost more than a miss does.
    margin = min(deviations * math.sqrt(expected * (1 - share)), expected / 4)
    lowered = max(min(2, task.min_count), math.ceil(expected - margin))
    sets, reached = task.propose(sample, max(lowered, math.ceil(expected)))
    if reached > lowered:
        sets, reached = task.propose(sample, lowered, _MOST_GROWTH * sum(a.nbytes for a in sets))
    guessed = ItemLists(sample.table, sets.offsets, sets.items)
    if len(sample) == n and reached == task.min_count:
        pieces.passes += 1
        return Found(guessed, sets.counts, len(guessed), 1)

    codes = by_rank(pieces.outline.item_counts, np.flatnonzero(task.frequent))
    pairs = pairs_in(ranked_rows(sample, codes)) / (share or 1)
    del sample
    border = _Border(task, codes, pairs, spans)
    levels = list(border.around(guessed))
    while levels:
        levels = list(border.beyond(border.count(levels)))
    return border.found()


class _Level(NamedTuple):
    """Candidates of one size."""

    ranks: Array
    guessed: Array
    """Whether each was taken to be frequent, so that its supersets are candidates already."""


class _Border:
    """Apriori's candidates, if the sets that are not counted yet are as the sample has them.

    Sets are matched by one word of their fingerprints, as a false match only adds a candidate.
    """

    def __init__(self, task: Task, codes: Array, pairs: float, spans: list[range]) -> None:
        self._task, self._codes, self._spans, outline = task, codes, spans, task.pieces.outline
        singles = np.arange(len(codes), dtype=CODE)[:, None]
        self._frequent = {1: (singles, outline.item_counts[codes])}  # Ranks and counts, by size.
        self._candidates, self._waiting = len(codes), 0
        filtered = len(codes) > _FEW_ITEMS and task.max_size > 1
        most = task.candidate_budget // (16 * pool().threads)
        self._filter = PairFilter(len(codes), pairs, task.min_count if filtered else 0, most)
        if filtered:
            task.pieces.visit(spans, self._hash_pairs)
        limits = with_exclusions(Limits(task.min_count, 1, task.max_size), outline, codes)
        self._joins = Joins(self._filter, limits.exclusions)

    def around(self, guessed: ItemLists) -> Iterator[_Level]:
        """The sample's sets and their border."""
        prints, sizes, survivors = prints_of(guessed)[0], guessed.sizes(), self._frequent[1][0]
        while len(ranks := self._joined(survivors)):
            in_sample = _among(self._prints(ranks), prints[sizes == ranks.shape[1]])
            yield _Level(ranks, in_sample)
            survivors = ranks[in_sample]

    def beyond(self, misses: list[Array]) -> Iterator[_Level]:
        """The new candidates, each of which is a missed set and one more item."""
        hashes = self._prints(self._frequent[1][0])
        for missed in misses:
            ranks = self._joined(self._frequent[missed.shape[1]][0])
            prints, wanted = self._prints(ranks), self._prints(missed)
            new = np.any([_among(prints ^ hashes[item], wanted) for item in ranks.T], axis=0)
            if new.any():
                yield _Level(ranks[new], np.zeros(new.sum(), bool))

    def count(self, levels: list[_Level]) -> list[Array]:
        """One pass. It returns the sets that are frequent and were not guessed, by size."""
        lists = ItemLists.joined([self._lists(self._codes[level.ranks]) for level in levels])
        self._candidates, self._waiting = self._candidates + len(lists), 0
        counts, misses = self._task.count(lists, self._spans), []
        for ranks, guessed in levels:
            own, counts = np.split(counts, [len(ranks)])
            frequent = own >= self._task.min_count
            self._keep(ranks[frequent], own[frequent])
            misses.append(ranks[frequent & ~guessed])
        return [missed for missed in misses if len(missed)]

    def found(self) -> Found:
        ranks, counts = zip(*self._frequent.values(), strict=True)
        lists = ItemLists.joined([self._lists(np.sort(self._codes[r], axis=1)) for r in ranks])
        return Found(lists, np.concatenate(counts), self._candidates, len(self._spans))

    def _joined(self, survivors: Array) -> Array:
        size = survivors.shape[1]
        if len(survivors) < 2 or size >= self._task.max_size:
            return np.empty((0, size + 1), CODE)
        held = self._waiting + sum(len(counts) for _, counts in self._frequent.values())
        ranks = self._joins.of(survivors, lambda _, more: self._task.check(held + more)).items
        self._waiting += len(ranks)
        return ranks

    def _keep(self, ranks: Array, counts: Array) -> None:
        """Add to the frequent sets of one size, which a join needs distinct and sorted."""
        old_ranks, old_counts = self._frequent.get(ranks.shape[1], (ranks[:0], counts[:0]))
        ranks, counts = np.vstack([old_ranks, ranks]), np.append(old_counts, counts)
        rows = numbered(prints_of(self._lists(self._codes[ranks])))[1]
        rows = rows[np.lexsort(ranks[rows].T[::-1])]
        self._frequent[ranks.shape[1]] = ranks[rows], counts[rows]

    def _lists(self, codes: Array) -> ItemLists:
        return ItemLists.of_matrix(self._task.pieces.outline.table, codes)

    def _prints(self, ranks: Array) -> Array:
        prints: Array = prints_of(self._lists(self._codes[ranks]))[0]
        return prints

    def _hash_pairs(self, piece: Transactions) -> None:
        self._filter.add(ranked_rows(piece, self._codes), piece.lists)


def _among(prints: Array, known: Array) -> Array:
    return pl.Series(prints).is_in(pl.Series(known).implode()).to_numpy()
