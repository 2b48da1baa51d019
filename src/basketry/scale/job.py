"""A job whose itemsets come from passes over pieces."""

from dataclasses import dataclass, field

import numpy as np

from basketry.errors import TooLargeError
from basketry.feedback import plural
from basketry.kernels.search.listing import Sets
from basketry.mining.constraints import holding_all
from basketry.mining.job import Job
from basketry.mining.miner import DoesNotFitError
from basketry.mining.ranked_rows import limits_of
from basketry.mining.result_size import Size
from basketry.mining.search import CELL_BYTES, ROW_BYTES
from basketry.mining.subsets import prints_of
from basketry.runtime import memory
from basketry.runtime.arrays import Array
from basketry.scale.partition import partition
from basketry.scale.passes import Found, Task
from basketry.scale.pieces import Pieces
from basketry.scale.sampling import sampling

METHODS = {"partition": partition, "sampling": sampling}


@dataclass
class Findings:
    """What the passes have shown. `top=` asks at one count after another."""

    pieces: Pieces
    candidates: int = 0
    last: tuple[Task, Found] | None = None

    def of(self, task: Task, method: str) -> Found:
        known = self.last and self.last[0]
        if not (known and known.min_count <= task.min_count and known.max_size >= task.max_size):
            self.last = None  # Its memory is free meanwhile.
            self.last = task, METHODS[method](task)
            self.candidates += self.last[1].candidates
        assert self.last
        return self.last[1]

    def summary(self, method: str) -> str:
        pieces = plural(self.last[1].pieces if self.last else 0, "piece")
        passes = "1 pass" if self.pieces.passes == 1 else f"{self.pieces.passes} passes"
        name = "Partitioning" if method == "partition" else "Sampling"
        return f"{name} took {passes} over {pieces}, with {plural(self.candidates, 'candidate')}."


@dataclass(frozen=True)
class PiecewiseJob(Job):
    findings: Findings = field(kw_only=True)

    @property
    def baskets(self) -> None:
        return None

    def sets(self, row_bytes: int = ROW_BYTES) -> Sets:
        found, rows = self._frequent()
        sized = found.lists.sizes(rows) >= (self.thresholds.min_size or 1)
        sets = self._in_order(found, rows[sized & holding_all(found.lists, self.thresholds)[rows]])
        size = len(sets.counts)
        self.must_fit(Size(size, size * row_bytes + len(sets.items) * CELL_BYTES, "itemset"))
        return sets

    def sets_with_subsets(self, row_bytes: int = ROW_BYTES) -> tuple[Sets, int | None]:
        found, rows = self.for_rules()._frequent()
        wanted = holding_all(found.lists, self.thresholds)
        return self._in_order(found, rows, ~wanted[rows]), int(wanted[rows].sum())

    def count(self, most: int | None = None) -> int:
        try:
            return len(self.sets(0).counts)
        except (DoesNotFitError, TooLargeError):
            if most is None:
                raise
        return most + 1

    def refusal(self, size: Size, measure: object) -> str:
        return (
            f"There are {size}, too many for the {memory.describe(self.budget)} of max_memory. "
            "Raise that or the thresholds, or lower max_size."
        )

    def _frequent(self) -> tuple[Found, Array]:
        """Some sets, and the rows of those that are frequent and not too large."""
        limits = limits_of(self.thresholds, len(self.data))
        frequent = self.data.item_counts >= limits.min_count
        if self.scope.allowed is not None:
            frequent &= self.scope.allowed
        pieces = self.findings.pieces
        task = Task(pieces, limits.min_count, limits.max_size, frequent, self.budget)
        found = self.findings.of(task, self.algorithm)
        wanted = (found.counts >= limits.min_count) & (found.lists.sizes() <= limits.max_size)
        return found, np.flatnonzero(wanted)

    def _in_order(self, found: Found, rows: Array, *first: Array) -> Sets:
        """The commonest first, in an order that does not depend on how the pieces were cut."""
        keys = prints_of(found.lists)[0][rows], -found.counts[rows], *first
        rows = rows[np.lexsort(keys)]
        lists = found.lists.select(rows).copy()
        return Sets(lists.offsets, lists.codes, found.counts[rows])
