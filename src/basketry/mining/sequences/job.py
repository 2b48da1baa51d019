"""From sequences to their patterns, complete and within memory, or to a refusal."""

from dataclasses import dataclass, replace

import numpy as np

from basketry.errors import TooLargeError
from basketry.feedback import percent, plural
from basketry.kernels.sequences.listing import Listed
from basketry.mining import advice, top
from basketry.mining.result_size import Size
from basketry.mining.sequences.search import ROW_BYTES, SequenceSearch
from basketry.model.lists import CODE
from basketry.model.patterns import Sequences
from basketry.model.sequence_lists import SequenceLists
from basketry.model.transactions import Transactions
from basketry.options.gaps import Gaps
from basketry.options.thresholds import Thresholds
from basketry.runtime.context import current


@dataclass(frozen=True)
class SequenceJob:
    data: Transactions
    """A basket for each sequence, as `by_sequence` gives."""
    thresholds: Thresholds
    gaps: Gaps
    for_rules: bool = False

    def count(self) -> int:
        found = self._search(self.thresholds).count(self.thresholds.top)
        return min(found, self.thresholds.top or found)

    def sequences(self) -> Sequences:
        thresholds = self.thresholds
        offsets, codes, opens, counts = self.listed(self._best() if thresholds.top else thresholds)
        found = Sequences(
            lists=SequenceLists(self.data.table, offsets, codes, opens=opens),
            sides={"sequence": np.arange(len(counts), dtype=CODE)},
            counts={"count": counts},
            n=len(self.data),
            settings=thresholds.settings() | self.gaps.settings(),
            cut=len(counts) >= (thresholds.top or np.inf),
            why_empty=None if len(counts) else self.why_empty(),
            in_sequences=self.gaps,
        )
        return found.sort("count", limit=thresholds.top) if thresholds.top else found

    def listed(self, thresholds: Thresholds) -> Listed:
        search, budget = self._search(thresholds), current().budget
        if (size := search.size(budget, listing=True)).fits(budget):
            return search.listed()
        del search  # Its memory is free for the trials.

        def trial(_: Transactions, thresholds: Thresholds, budget: int) -> Size | None:
            size = self._search(thresholds).size(budget, listing=False)
            return size if size.fits(budget) else None

        assert self.data.sequences is not None
        longest = int(self.data.sequences.sizes().max())
        raise TooLargeError(
            advice.too_large(size, self.data, thresholds, budget, trial, longest_sequence=longest)
        )

    def why_empty(self) -> str:
        """It goes into files, so it names no item."""
        count, n = int(self.data.item_counts.max(initial=0)), len(self.data)
        needed = self.thresholds.min_count or self.thresholds.minimum_count(n)
        if not count:
            return f"There are no items in these {plural(n, 'sequence')}."
        if count < needed:
            return (
                f"Nothing is frequent: the commonest item is in {percent(count / n)} of sequences "
                f"({count:,} of {n:,}), and {needed:,} are needed."
            )
        asked = replace(self.thresholds, min_support=None, min_count=None, top=None, by=None)
        others = advice.as_options(asked.settings() | self.gaps.settings())
        return (
            f"No {'rule' if self.for_rules else 'pattern'} {f'with {others} ' if others else ''}is "
            f"in {plural(needed, 'sequence')} or more."
        )

    def _search(self, thresholds: Thresholds) -> SequenceSearch:
        return SequenceSearch(self.data, thresholds, self.gaps, rules=self.for_rules)

    def _best(self) -> Thresholds:
        """Thresholds that give the top patterns, and few others."""
        counts = top.counts_to_try(self.data, self.thresholds)
        if (self.thresholds.top or 0) * ROW_BYTES > current().budget:
            return self.thresholds  # It fits only if there are fewer.
        return top.best_itemsets(
            lambda trial, most: self._search(trial).count(most),
            counts[-1],
            counts[0],
            self.thresholds,
        )
