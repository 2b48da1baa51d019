"""The rows to learn from: binned, merged where they are equal, and dealt into folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from basketry.classify.columns import BIN, Column, Conjunction, Numbers, firing
from basketry.kernels.classify.conditions import Cells
from basketry.model.lists import CODE, offsets_of
from basketry.runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class Examples:
    columns: list[Column]
    bins: Array
    """By column and row."""
    cells: Cells
    classes: Array
    """By row, numbered from 0."""
    class_count: int
    weights: Array
    copies: Array
    """By row: how many rows it stands for, which may go to different folds."""

    @classmethod
    def of(
        cls,
        columns: list[Column],
        table: pl.DataFrame,
        classes: Array,
        class_count: int,
        weights: Array,
    ) -> Self:
        """In an order that depends only on what the rows hold."""
        whole = np.array_equal(weights, weights.round())
        copies = weights if whole else np.ones(len(weights))
        rows = np.empty((len(weights), len(columns) + 1), BIN)
        rows[:, -1] = classes
        for at, (column, values) in enumerate(zip(columns, table, strict=True)):
            rows[:, at] = column.bins(values)
        as_bytes = rows.view((np.void, rows[0].nbytes)).ravel()
        _, firsts, merged = np.unique(as_bytes, return_index=True, return_inverse=True)
        by_column = np.ascontiguousarray(rows[firsts].T)
        return cls(
            columns,
            by_column[:-1],
            _cells(columns, by_column[:-1]),
            by_column[-1].astype(np.int64),
            class_count,
            np.bincount(merged, weights if whole else weights / weights.mean()),
            np.bincount(merged, copies).astype(np.int64),
        )

    def firing(self, rule: Conjunction) -> Array:
        """Whether each row meets all the conditions."""
        return firing(rule, self.columns, self.bins, len(self.classes))

    def rows_of(self, rule: Conjunction) -> Array:
        """Those that meet all the conditions, and are not held out."""
        return np.flatnonzero(self.firing(rule) & self._in_use)

    @cached_property
    def _in_use(self) -> Array:
        return self.weights > 0

    def folds(self, count: int, random: np.random.RandomState) -> list[tuple[Self, Array]]:
        """For each fold: the examples without it, and its own weight in each row."""
        # At random: if equal rows were dealt evenly, a fold would mirror the noise of the others.
        dice = np.random.default_rng(random.randint(1 << 30))
        shares = dice.multinomial(self.copies, [1 / count] * count).T / self.copies
        return [(replace(self, weights=self.weights - own), own) for own in self.weights * shares]


def _cells(columns: list[Column], bins: Array) -> Cells:
    starts = offsets_of(np.array([column.size for column in columns]))
    commonest = np.array([np.bincount(own).argmax() for own in bins])
    listed = commonest != bins.T
    return Cells(
        offsets_of(listed.sum(axis=1)),
        (bins.T + starts[:-1].astype(CODE))[listed],
        starts,
        starts[:-1] + commonest,
        np.array([isinstance(column, Numbers) for column in columns]),
    )
