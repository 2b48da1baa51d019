"""The items that the batches have brought so far."""

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.kernels.reading.baskets import pick
from basketry.model.amounts import check_total
from basketry.model.arrow import take
from basketry.model.items import ItemTable, clean, without_point_zero
from basketry.model.lists import CODE, ItemLists, as_sets, offsets_of
from basketry.model.measurements import Measurements
from basketry.model.sequence_database import SequenceDatabase
from basketry.model.sequences import run_starts
from basketry.model.transactions import UNWEIGHTED, Transactions
from basketry.options.reading import Reading
from basketry.readers.encode.batch import Batch
from basketry.readers.encode.grouping import Baskets
from basketry.readers.encode.numbering import Numbering
from basketry.readers.encode.returns import leave_out_returns
from basketry.runtime.arrays import Array
from basketry.runtime.context import notes, pool
from basketry.runtime.frozen import updated
from basketry.runtime.notes import NEGATIVE_QUANTITIES


class ItemEncoder:
    """Items get numbers as they come, and codes once all of them are known."""

    def __init__(self, reading: Reading) -> None:
        self._skip_empty = False
        self._reading = reading
        self._items = Numbering("item")
        self._atoms = Numbering("value")
        """With `value=`, baskets hold these pairs of an item's number and a value."""
        self._descriptive: list[Array] = []
        """The numbers of the items that only describe a basket, such as "day=Mon"."""
        self._labels: list[pl.DataFrame] = []
        self._line_item = ""
        """For order lines, the name of the item column."""
        self._keyed: set[bool] = set()

    def __len__(self) -> int:
        return self._items.size + self._atoms.size

    def add(self, batch: Batch) -> Array:
        """The number of each item of each row."""
        items = self._items.number(batch.items)
        if batch.describes:
            self._descriptive.append(np.unique(items))
        if batch.labels is not None:
            self._count_labels(pl.DataFrame({"number": items, "label": batch.labels}))
        if batch.values is not None:
            pairs = pl.DataFrame({"item": items, "value": batch.values})
            items = self._atoms.number(pairs.to_struct())
        if batch.picks is not None:
            numbers, items = items, batch.picks.astype(CODE, copy=False)
            pick(numbers, items)
        if not batch.describes:
            self._line_item = batch.items.name if batch.sizes is None else ""
        self._skip_empty |= batch.skip_empty
        self._keyed.add(batch.keys is not None)
        if len(self._keyed) > 1:
            raise DataError("Some of the files have a basket column, and some have none.")
        return items

    def close(self) -> None:
        """Make the table of the cleaned items, and give each number its code there."""
        raw = self._items.values().rechunk()
        cleaned = _as_one_spelling(raw) if raw.dtype == pl.String else raw
        keys, order = _sorted(cleaned)
        codes = np.arange(len(order))
        if cleaned is not raw and (first := run_starts(keys)).sum() < len(keys):
            keys, codes = keys.filter(first), first.cumsum() - 1
        self._codes = np.full(len(raw), len(keys), CODE)
        self._codes[order] = codes
        self.table = ItemTable(keys, self._commonest_labels(len(keys)))
        self._spellings = len(order) - len(keys)

    def lists(self, offsets: Array, numbers: Array) -> ItemLists:
        """This takes over the arrays."""
        return as_sets(self.table, offsets, numbers, self._codes, UNWEIGHTED)[0]

    def coded(
        self,
        baskets: Baskets,
        attributes: pl.DataFrame | None = None,
        sequences: SequenceDatabase | None = None,
    ) -> Transactions:
        """This takes over the arrays of baskets of numbers."""
        table, codes = self.table, self._codes
        if self._atoms.size:
            numbers, values = self._atoms.values().struct.unnest()
            codes = codes[numbers.to_numpy()]
        codes = np.concatenate([codes, [CODE(len(table))]])  # For the lines of returns.
        blanks = codes == len(table)
        blanks[-1] = False
        given = len(baskets.items) - leave_out_returns(baskets, codes)
        offsets, items, weights, ids, amounts, _ = baskets
        if amounts:
            copies = np.repeat(weights, np.diff(offsets)) if len(weights) else 1
            check_total((np.abs(amounts.units).astype(float) * copies).sum(), amounts.decimals)
        spellings, self._spellings = self._spellings, 0
        notes().count(
            "Merged",
            spellings,
            "item spelling",
            "that differed only in spaces, Unicode form or a final .0.",
        )
        measurements = None
        if self._atoms.size:
            names = table.keys.cast(pl.String)
            subjects = pl.Series(codes).replace(len(table), None)
            atoms = {"subject": subjects, "number": values.extend_constant(None, 1)}
            measurements = Measurements.of(
                names, pl.DataFrame(atoms), offsets, items, weights, amounts
            )

        if blanks.any():
            given -= (lacking := int(np.count_nonzero(blanks[items])))
            if self._line_item:
                notes().count("Dropped", lacking, "line", f"with no {self._line_item}.")
        data = Transactions.from_codes(table, offsets, items, codes, weights, amounts)
        kept = len(data.lists.codes)
        if sequences is None:  # A sequence keeps its repeats.
            notes().count("Merged", given - kept, "repeat", "of an item within its basket.")
        flags = table.keys.dtype == pl.Int64 and table.keys[:3].to_list() == [0, 1]
        if flags and not self._reading.layout and given > 1.2 * kept:
            raise DataError(
                "The baskets hold only 0 and 1, and repeat them. If they are rows of flags, pass "
                "layout='onehot'."
            )
        returns = notes().tally[NEGATIVE_QUANTITIES]
        data = updated(
            data,
            ids=ids,
            attributes=attributes,
            measurements=measurements,
            negative_quantities=returns,
            sequences=sequences,
        )
        return data.subset(self._hold_something(data.lists)) if self._skip_empty else data

    def _hold_something(self, lists: ItemLists) -> Array:
        if not self._descriptive:
            return lists.sizes() > 0
        is_product = ~np.isin(lists.codes, self._codes[np.concatenate(self._descriptive)])
        return np.diff(offsets_of(is_product)[lists.offsets]) > 0

    def _count_labels(self, pairs: pl.DataFrame) -> None:
        counts = pairs.group_by("number", "label").len()
        self._labels.append(counts.with_columns(pl.col("label") + "", pl.col("len").cast(pl.Int64)))
        if len(self._labels) > 4 and sum(map(len, self._labels)) > 4 * len(self._labels[0]):
            self._labels = [pl.concat(self._labels).group_by("number", "label").sum()]

    def _commonest_labels(self, items: int) -> pl.Series | None:
        if not self._labels:
            return None
        pairs = pl.concat(self._labels)
        codes = self._codes[pairs["number"].to_numpy()]
        best = (
            pairs.with_columns(code=codes, label=clean(pairs["label"]))
            .filter(pl.col("label").is_not_null(), pl.col("code") < items)
            .group_by("code", "label")
            .agg(pl.col("len").sum())
            .sort("len", "label", descending=[True, False])
            .unique("code", keep="first")
        )
        labels = pl.repeat(None, items, dtype=pl.String, eager=True)
        return labels.scatter(best["code"], best["label"])


def _sorted(items: pl.Series) -> tuple[pl.Series, Array]:
    """The items that are not null, in order, and where each of them was."""
    if items.dtype == pl.Int64 and not items.null_count():
        order = items.to_numpy().argsort()
        return take(items, order), order
    # As pairs, texts are sorted in under half the time that `arg_sort` takes.
    frame = items.to_frame()
    pairs = frame.hstack([frame.with_row_index("row").to_series()]).to_struct()
    in_order = pairs.sort(multithreaded=pool().sized_for(len(items)).threads > 1)
    keys, rows = in_order.slice(items.null_count()).struct.unnest().get_columns()
    return keys, rows.to_numpy()


def _as_one_spelling(items: pl.Series) -> pl.Series:
    """Where 101 and 101.0 both occur, they are one item. Alone, a 2.0 may be a version's name."""
    items = clean(items)
    whole = without_point_zero(items)
    if whole is items:
        return items
    has_twin = (whole != items) & whole.is_in(items.implode())
    all_numbers = whole.str.contains(r"^-?\d+$").all()
    return whole if all_numbers and has_twin.any() else whole.zip_with(has_twin, items)
