"""What partitioning and sampling share: proposing sets from a piece, and counting them in all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from basketry.errors import TooLargeError
from basketry.feedback import plural
from basketry.mining.counting import Candidates
from basketry.model.lists import ItemLists
from basketry.model.transactions import Transactions
from basketry.runtime import memory
from basketry.runtime.arrays import Array
from basketry.scale.pieces import Pieces
from basketry.scale.shares import Proposal, propose

_CANDIDATE_BYTES = 160  # With its fingerprint, its slots and its counts.
_LEAST_BYTES = 1 << 24  # Always allowed, as it is small beside Python's own memory.


class Found(NamedTuple):
    lists: ItemLists
    counts: Array
    candidates: int
    pieces: int


@dataclass(frozen=True)
class Task:
    """What a method needs to find all the frequent sets of some pieces."""

    pieces: Pieces
    min_count: int
    max_size: int
    frequent: Array
    """By item: whether it is frequent in all the data, and wanted."""
    budget: int

    @property
    def candidate_budget(self) -> int:
        """Half of the budget. The other half is for a piece."""
        return max(self.budget // 2, _LEAST_BYTES)

    def propose(self, piece: Transactions, min_count: int, most_bytes: int = 1 << 62) -> Proposal:
        piece = replace(piece, item_counts=piece.item_counts * self.frequent)
        budget = min(self.candidate_budget // 4, max(most_bytes, _LEAST_BYTES))
        return propose(piece, min_count, self.max_size, budget)

    def count(self, lists: ItemLists, spans: Sequence[range]) -> Array:
        candidates = Candidates(lists.arrays, self.pieces.outline.item_counts)
        counts = np.zeros(len(lists), np.int64)
        self.pieces.visit(spans, lambda piece: np.add(counts, candidates.count(piece), out=counts))
        return counts

    def check(self, candidates: int) -> None:
        if candidates * _CANDIDATE_BYTES > self.candidate_budget:
            raise self.too_many()

    def too_many(self) -> TooLargeError:
        pieces = plural(len(self.pieces.spans(self.budget)), "piece")
        return TooLargeError(
            f"At a count of {self.min_count:,}, {pieces} of this data would give too many "
            f"candidates for the {memory.describe(self.budget)} of max_memory. "
            "Raise that or the minimum, or lower max_size."
        )
