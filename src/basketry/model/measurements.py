"""The numbers behind the intervals, and which cells of a table are known."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from basketry.model.amounts import Amounts
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists, as_sets, offsets_of
from basketry.runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class Measurements:
    """A *subject* is a column, or an item that comes with a value. An *atom* is one of its values.

    Atoms are sorted by subject and then by number, so an interval is a run of them.
    """

    lists: ItemLists
    """The atoms of each basket."""
    counts: Array
    """By atom: how many baskets have it."""
    subjects: pl.Series
    starts: Array
    """Where each subject's atoms start, and at last where they all end."""
    numbers: Array
    """By atom. NaN, which comes last, stands for any value that is no number."""
    wide_spans: pl.DataFrame | None = None
    """For a table, the `subject` and `span` of open-ended intervals too wide to be items yet."""

    @classmethod
    def of(
        cls,
        subjects: pl.Series,
        values: pl.DataFrame,
        offsets: Array,
        cells: Array,
        weights: Array,
        amounts: Amounts | None = None,
    ) -> Self:
        """`cells` are rows of `values`, with a `number` and a `subject` (an index, or null)."""
        atoms = values.with_row_index("row").drop_nulls("subject")
        atoms = atoms.with_columns(pl.col("number").fill_null(np.nan)).sort("subject", "number")
        first = atoms.select(
            pl.any_horizontal(pl.col(c).ne_missing(pl.col(c).shift()) for c in values.columns)
        ).to_series()
        distinct = atoms.filter(first)
        codes = np.full(values.height, distinct.height, CODE)
        codes[atoms["row"].to_numpy()] = first.to_numpy().cumsum() - 1
        table = ItemTable.of_size(distinct.height)
        return cls(
            *as_sets(table, offsets.copy(), cells.copy(), codes, weights, amounts),
            subjects,
            offsets_of(np.bincount(distinct["subject"].to_numpy(), minlength=len(subjects))),
            distinct["number"].to_numpy(),
        )

    def only(self, rows: Array, weights: Array) -> Self:
        """For these baskets, which have these weights."""
        lists, counts = self.lists.subset(rows, weights)
        return replace(self, lists=lists, counts=counts)

    @cached_property
    def totals(self) -> Array:
        """By subject: how many values it has. For a column, the rows where it is known."""
        return np.diff(offsets_of(self.counts)[self.starts])

    def places(self, subjects: pl.Series) -> pl.Series:
        """Null for a name that is no subject."""
        places = np.arange(len(self.subjects))
        return subjects.replace_strict(self.subjects, places, default=None, return_dtype=pl.Int64)

    def distribution(self, subject: int) -> tuple[Array, Array]:
        """The subject's distinct numbers, rising, and the baskets that have each."""
        atoms = slice(self.starts[subject], self.starts[subject + 1])
        numbers, counts = self.numbers[atoms], self.counts[atoms]
        present = (counts > 0) & ~np.isnan(numbers)
        return numbers[present], counts[present]

    def runs(self, subjects: Array, low: Array, high: Array) -> tuple[Array, Array]:
        """Where the atoms of some intervals start and end."""
        # As complex numbers, (subject, number) pairs can be searched in one sorted array. NaN
        # would sort last of all, so its atom goes half way to the next subject instead.
        atoms = np.empty(len(self.numbers), complex)
        atoms.real = np.repeat(np.arange(len(self.subjects)), np.diff(self.starts))
        atoms.real += np.isnan(self.numbers) / 2
        atoms.imag = np.nan_to_num(self.numbers, posinf=np.inf, neginf=-np.inf)
        ends = np.empty((2, len(subjects)), complex)
        ends.real, ends.imag = subjects, (low, high)
        return np.searchsorted(atoms, ends[0]), np.searchsorted(atoms, ends[1], "right")
