"""Loaded baskets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from basketry.errors import OptionError
from basketry.feedback import plural
from basketry.model import arrow
from basketry.model.amounts import Amounts
from basketry.model.items import Item, ItemTable
from basketry.model.lists import CODE, ItemLists, as_sets, offsets_of
from basketry.model.measurements import Measurements
from basketry.model.sequence_database import SequenceDatabase
from basketry.model.timeline import Timeline
from basketry.options.methods import Resources
from basketry.runtime.arrays import Array
from basketry.runtime.context import using
from basketry.runtime.forks import require_threads

ID_JOINER = "\x1f"
"""Stands between the parts of an id that comes from several columns."""
UNWEIGHTED = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class Transactions:
    """These are loaded baskets, ready to be mined any number of times.

    `load` makes them, and `len()` counts them with their weights.

    Examples:
        >>> data = bk.load([["tea", "jam"], ["tea"]], weight=[3, 1])
        >>> len(data)
        4
        >>> bk.count_itemsets(data, min_count=3)
        3
    """

    lists: ItemLists
    item_counts: Array
    weights: Array = field(default_factory=lambda: UNWEIGHTED)
    """One for each list, or empty when every list counts once."""
    ids: pl.Series | None = None
    """What the source calls each basket. No result keeps them."""
    attributes: pl.DataFrame | None = None
    """Each basket's `customer`, `time` and `group`, as far as they were asked for."""
    period: str | None = None
    """If the groups are periods of time, their length: "month", say."""
    notes: tuple[str, ...] = ()
    """What loading chose, dropped or merged."""
    negative_quantities: int = 0
    """How many lines or cells of the source had one."""
    measurements: Measurements | None = None
    """For a table, or with `value=`."""
    timeline: "Timeline[Transactions] | None" = None
    """For events."""
    categories: Callable[[int | str], pl.DataFrame] | None = None
    """With `hierarchy=`, gives each `item` that was read with its `ancestor` at a level."""
    sequences: SequenceDatabase | None = None
    """If each basket is a whole sequence, as a web session is, the order within it."""

    @classmethod
    def from_codes(
        cls,
        table: ItemTable,
        offsets: Array,
        items: Array,
        codes: Array,
        weights: Array,
        amounts: Amounts | None = None,
    ) -> Self:
        """Baskets from the arguments of `as_sets`, which takes over `offsets` and `items`."""
        return cls(*as_sets(table, offsets, items, codes, weights, amounts), weights)

    def __len__(self) -> int:
        return self._n

    def __repr__(self) -> str:
        return f"<Transactions: {plural(len(self), 'basket')}, {plural(len(self.table), 'item')}>"

    @cached_property
    def _n(self) -> int:
        return int(self.weights.sum()) if len(self.weights) else len(self.lists)

    @property
    def table(self) -> ItemTable:
        return self.lists.table

    @property
    def items(self) -> pl.Series:
        """These are the distinct items, in order.

        Examples:
            >>> bk.load([["tea", "jam"], ["tea"]]).items.to_list()
            ['jam', 'tea']
        """
        return self.table.keys.alias("item")

    def attribute(self, name: str) -> pl.Series | None:
        """Each list's `customer`, `time` or `group`, if it was loaded."""
        return None if self.attributes is None else self.attributes.get_column(name, default=None)

    @cached_property
    def customers(self) -> Array | None:
        """Each list's customer, numbered from 0. A basket with none is a customer of its own."""
        if (names := self.attribute("customer")) is None:
            return None
        ranks = names.rank("dense")
        numbers = ranks.fill_null(0).to_numpy().astype(np.int64) - 1
        numbers[numbers < 0] = numbers.max(initial=-1) + 1 + np.arange(ranks.null_count())
        return numbers

    @cached_property
    def groups(self) -> Array:
        """Each list's group, numbered in order from 0. Those with none come last, as one group."""
        if (names := self.attribute("group")) is None:
            return np.zeros(len(self.lists), np.int64)
        ranks = names.rank("dense").cast(pl.Int64) - 1
        return ranks.fill_null(names.drop_nulls().n_unique()).to_numpy(writable=True)

    @property
    def counted(self) -> Array:
        """How many times each list counts."""
        return self.weights if len(self.weights) else np.ones(len(self.lists), np.int64)

    def count(self, itemsets: Iterable[Iterable[Item]], *, threads: int | None = None) -> list[int]:
        """Count the baskets that hold each itemset. An item goes by its key or its label.

        Examples:
            >>> bk.load(bk.examples.orders()).count([["tent"], ["tent", "sleeping bag"]])
            [100, 75]
        """
        from basketry.mining.counting import count_lists

        require_threads()
        given = (
            [getattr(row, "items", row) for row in itemsets]
            if isinstance(itemsets, Iterable)
            else [None]
        )
        if any(isinstance(items, str) or not isinstance(items, Iterable) for items in given):
            raise OptionError("count takes a list of itemsets, such as [['tea'], ['tea', 'jam']].")
        lists = [list(items) for items in given]
        codes = self.table.codes(chain.from_iterable(lists), "count")
        wanted = arrow.lists(
            offsets_of(np.array(list(map(len, lists)), np.int64)), pl.Series(codes)
        )
        with using(threads=Resources.of({"threads": threads}).threads):
            counts: list[int] = count_lists(self, wanted).tolist()
        return counts

    def to_polars(self) -> pl.DataFrame:
        """Make a Polars frame with a row for each item in each basket.

        The columns are `basket` and `item`, and then whichever of `label`, `amount`, `weight`,
        `customer`, `time` and `group` were loaded.

        Examples:
            >>> bk.load({"A": ["tea", "jam"], "B": ["tea"]}).to_polars().rows()
            [('A', 'tea'), ('A', 'jam'), ('B', 'tea')]
        """
        lists, baskets = self.lists, np.arange(len(self.lists))
        rows = np.repeat(baskets, lists.sizes())
        columns = {
            "basket": self.basket_names(baskets).gather(rows),
            "item": self.items.gather(lists.codes),
            "label": None if self.table.labels is None else self.table.names.gather(lists.codes),
            "amount": lists.amounts and lists.amounts.to_series(),
            "weight": self.weights[rows] if len(self.weights) else None,
        }
        lines = pl.DataFrame({name: c for name, c in columns.items() if c is not None})
        return lines if self.attributes is None else lines.hstack(self.attributes[rows])

    def read_from(self, files: Iterable[Path]) -> Self:
        """The same baskets, whose results will not be written over these files."""
        if not (sources := dict.fromkeys(files, "basket")):
            return self
        return replace(self, lists=replace(self.lists, table=self.table.with_sources(sources)))

    def subset(self, keep: Array) -> Self:
        """The baskets where `keep` is true, over the same item table."""
        if keep.all():
            return self
        rows = np.flatnonzero(keep)
        weights = self.weights[rows] if len(self.weights) else UNWEIGHTED
        ids = None if self.ids is None else self.ids.gather(rows)
        offsets, dropped = self.lists.offsets, np.flatnonzero(~keep)
        if self.timeline is None and np.array_equal(offsets[dropped], offsets[dropped + 1]):
            # Only empty baskets go, so no item has to move.
            lists, counts = (
                replace(self.lists, offsets=np.delete(offsets, dropped)),
                self.item_counts,
            )
        else:
            lists, counts = self.lists.subset(rows, weights)
        return replace(
            self,
            lists=lists,
            item_counts=counts,
            weights=weights,
            ids=ids,
            attributes=None if self.attributes is None else self.attributes[rows],
            measurements=self.measurements and self.measurements.only(rows, weights),
            timeline=self.timeline and self.timeline.only(rows),
            sequences=self.sequences and self.sequences.only(keep),
        )

    def independent(self) -> Self:
        """The baskets that a test may take for independent trials."""
        if self.timeline is None:
            return self
        trials = self.timeline.trials
        return replace(self, weights=trials).subset(trials > 0)

    def without_customers(self) -> Self:
        if self.attributes is None:
            return self
        others = self.attributes.drop("customer", strict=False)
        return replace(self, attributes=others if others.width else None)

    def without_unused(self) -> Self:
        return self if self.item_counts.all() else self.with_items(self.item_counts > 0)

    def with_items(self, keep: Array) -> Self:
        """The same baskets with only the items where `keep` is true, over a table of those."""
        table = self.table.only(keep)
        codes = np.where(keep, keep.cumsum() - 1, len(table)).astype(CODE)
        offsets, items = self.lists.offsets.copy(), self.lists.codes.copy()
        kept = self.from_codes(table, offsets, items, codes, self.weights, self.lists.amounts)
        if sequences := self.sequences:
            offsets, items = map(np.copy, sequences.elements.arrays)
            sequences = sequences.with_elements(
                as_sets(table, offsets, items, codes, UNWEIGHTED)[0]
            )
        return replace(self, lists=kept.lists, item_counts=kept.item_counts, sequences=sequences)

    def basket_names(self, rows: Array) -> pl.Series:
        """Ids where the source has them, or else positions such as "#3", from 1."""
        if self.ids is None:
            return "#" + pl.Series(rows + 1).cast(pl.String)
        ids = self.ids.gather(rows)
        if ids.dtype == pl.Struct:
            parts = ids.struct.unnest().select(pl.concat_str(pl.all(), separator=ID_JOINER))
            ids = parts.to_series().str.strip_suffix(".000000")  # A time in whole seconds.
        return ids.cast(pl.String).str.replace_all(ID_JOINER, " / ", literal=True)
