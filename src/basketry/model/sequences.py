"""From loaded baskets to sequences: who did what, in which order."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.feedback import notice, plural
from basketry.model.lists import CODE, ItemLists, as_sets
from basketry.model.sequence_database import SequenceDatabase
from basketry.model.transactions import UNWEIGHTED, Transactions
from basketry.runtime.arrays import Array


def sequences_of(data: Transactions) -> SequenceDatabase:
    """Each customer's baskets in order of time, where those of one time are one element.

    Baskets that have an order within them, as a web log's sessions do, are a sequence each.
    """
    if data.timeline is not None:
        raise OptionError(
            "These events were loaded as windows. For their sequences, load them with "
            "layout='sequences', time=, item= and per=."
        )
    if len(data.weights):
        raise OptionError("weight= does not apply to sequences.")
    if (own := data.sequences) is not None:
        return replace(own, elements=replace(own.elements, table=data.table))
    customers, times = data.attribute("customer"), data.attribute("time")
    if not len(data):
        raise DataError("There are no baskets to put in order.")
    if customers is None and times is None:
        raise OptionError(
            "These baskets have no order. Name the columns that say who bought and when, with "
            "customer= and time=. If each list or row is a sequence, pass layout='sequences'."
        )
    if customers is None or times is None:
        lacks = "who bought, with customer=" if customers is None else "when, with time="
        raise OptionError(f"These baskets have no order. Name the column that says {lacks}.")
    baskets = pl.DataFrame([customers, times.dt.epoch("us")]).with_row_index("row")
    for name in ("customer", "time"):
        if lacking := baskets[name].null_count():
            notice(f"Left out {plural(lacking, 'basket')} with no {name}.")
            baskets = baskets.drop_nulls(name)
    return _merged(data, baskets.sort("customer", "time"))


def by_sequence(data: Transactions) -> Transactions:
    """A basket for each sequence, with all of its items, and the order in its `sequences`."""
    sequences = sequences_of(data)
    if np.diff(sequences.starts).max(initial=0) == 1:
        notice(
            "Nothing comes after anything, since no sequence has two elements. One basket, or all "
            "that has one time, is one element."
        )
    if data.sequences is not None:
        return replace(data, sequences=sequences)
    offsets, codes = sequences.elements.arrays
    lists, counts = _united(data, offsets[sequences.starts], codes.copy())
    return Transactions(lists, counts, sequences=sequences)


def run_starts(*columns: pl.Series) -> Array:
    """Whether each row differs from the one before it."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:  # `shift` and `ne_missing` would each cost a query.
        later, earlier = column.tail(-1), column.head(-1)
        differ = later.ne_missing(earlier) if column.null_count() else later != earlier
        starts[1:] |= differ.to_numpy()
    return starts


def _united(data: Transactions, offsets: Array, codes: Array) -> tuple[ItemLists, Array]:
    return as_sets(data.table, offsets, codes, np.arange(len(data.table), dtype=CODE), UNWEIGHTED)


def _merged(data: Transactions, baskets: pl.DataFrame) -> SequenceDatabase:
    rows, customers, times = baskets
    lists, opens = data.lists.select(rows.to_numpy()).copy(), run_starts(customers, times)
    if not opens.all():
        lists, _ = _united(data, lists.offsets[np.append(opens, True)], lists.codes)
    starts = np.flatnonzero(np.append(run_starts(customers)[opens], True))
    return SequenceDatabase(lists, starts, times.to_numpy()[opens]).with_elements(lists)
