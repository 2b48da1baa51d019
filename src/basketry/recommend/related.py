""" "Frequently bought together": the best companions of every item, as one flat table."""

import os
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import DataError, OptionError
from basketry.feedback import notice, plural
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.companions import (
    COMPANION,
    TALLY,
    Purchases,
    Scratch,
    find_companions,
)
from basketry.kernels.recommend.shortlist import Shortlist
from basketry.model.derived_items import grouped
from basketry.model.lists import CODE, transposed
from basketry.model.transactions import Transactions
from basketry.options.methods import Publishing, Suggesting, Trials, Variety
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import RelatedOptions
from basketry.readers.formats.database_tables import Table
from basketry.recommend.recommender import must_fit, require_plain
from basketry.recommend.sources import min_count_for
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool
from basketry.stats.families import families_of
from basketry.storage.destination import refuse_overwriting
from basketry.storage.formats import as_path
from basketry.storage.frames import check_frame_destination, write_frame

_WEAK_SCORE = 5
_ROW_BYTES = 150  # A companion in a frame, with its temporary copies.


@verb
def related(
    data: Any, *, output: str | os.PathLike[str] | None = None, **options: Unpack[RelatedOptions]
) -> pl.DataFrame:
    """Make a table of the items that are most surely bought with each item, best first.

    The columns are `item`, `rank`, `related`, `score`, `count` and `lift`, and with labels also
    `label` and `related_label`. An item has fewer rows if fewer companions meet it more often than
    expected. Weak ones fill the places that are left, unless you give `min_score`.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        output: A file to write the table to: .csv, .jsonl, .parquet or .xlsx.
        k: How many companions to give for each item.
        min_count: The fewest baskets that two items must share. The default is 2.

    Examples:
        >>> table = bk.related(bk.examples.orders(), k=2)
        >>> table.filter(item="flour").select("item", "rank", "related", "count").rows()
        [('flour', 1, 'eggs', 116), ('flour', 2, 'sugar', 108)]
    """
    k, thresholds, place = Trials.of(options).k, Thresholds.of(options), Publishing.of(options)
    if (place.database is None) != (place.table is None):
        raise OptionError("database= and table= go together: where to write, and under what name.")
    table = Table.at(**place.given()) if place.given() else None
    if output is not None:
        check_frame_destination(output := as_path(output))
    data = baskets_in(data, Reading.of(options))
    if not len(data) and (output is not None or table):  # A failed export must not empty a site.
        raise DataError("There are no baskets, so nothing was written. Check the source.")
    across = Variety.of(options).across
    if across and data.categories and not data.table.has_intervals:
        data = data.with_items(~data.table.derived)  # Categories are then families, and not items.
    require_plain(data.table)
    families = _families(data, across)
    found = _frame(data, _companions(data, families, k, min_count_for(thresholds, len(data))))
    if (least := Suggesting.of(options).min_score) is not None:
        found = found.filter(pl.col("score") >= least)
    elif weak := int((found["score"] < _WEAK_SCORE).sum()):
        notice(
            f"{weak:,} of {plural(found.height, 'companion')} may well be chance. "
            f"min_score={_WEAK_SCORE} leaves those out."
        )
    if lacking := len(data.table) - found["item"].n_unique():
        notice(f"Found no companion for {lacking:,} of {plural(len(data.table), 'item')}.")
    if output is not None:
        refuse_overwriting(output, data.table.sources)
        write_frame(found, output, plain=True)
        notice(f"Wrote {plural(found.height, 'row')} to {output}.")
    if table:
        table.replace_rows(found)
        notice(f"Wrote {plural(found.height, 'row')} to the table {place.table}.")
    return found


def _families(data: Transactions, across: str | None) -> Lists:
    """By item: the families whose other members it may not have for companions."""
    items = families = np.empty(0, np.int64)
    if across:
        items, families = families_of(data, across).members["item", "family"].to_numpy().T
        if not data.categories:
            notice(
                f"Took {plural(len(np.unique(items)), 'item')} for variants, going by their names "
                "and by what sells together. hierarchy= is surer, above all for bare codes."
            )
    return grouped(items, families, len(data.table))


def _companions(data: Transactions, families: Lists, k: int, min_count: int) -> Array:
    """A row of COMPANION for each item. A place that is left has a count of 0."""
    lists, items, copies, customers = data.lists, len(data.table), data.counted, data.customers
    k = max(1, min(k, items - 1))
    must_fit(items * k, _ROW_BYTES)
    # An item that is in large baskets meets every other item more often.
    sizes = lists.sizes()
    meetings = np.bincount(lists.codes, np.repeat(copies * (sizes - 1.0), sizes), items)
    order = None if customers is None else np.argsort(customers, kind="stable")
    purchases = Purchases(
        baskets=lists.arrays,
        holders=transposed(lists.arrays, items, order),
        copies=copies,
        customers=np.empty(0, np.int64) if customers is None else customers,
        reach=meetings / np.sqrt(max(1, meetings.sum())),
        families=families,
    )
    found = np.zeros((items, k), COMPANION)

    def work(signals: Array, _: int) -> None:
        marks = np.zeros(families.codes.max(initial=0) + 1, np.int64)
        best = Shortlist(np.empty(k), np.empty(k, np.int64))
        scratch = Scratch(np.zeros(items, TALLY), np.empty(items + 1, CODE), marks, best)
        find_companions(signals, purchases, min_count, scratch, found)

    pool().map("Comparing items", work, range(pool().threads), claims=items)
    return found


def _frame(data: Transactions, companions: Array) -> pl.DataFrame:
    (items, places), table = np.nonzero(companions["count"]), data.table
    others, scores, counts = (
        companions[name][items, places] for name in ("code", "score", "count")
    )
    labelled, totals = table.labels is not None, data.item_counts.astype(float)
    columns = {
        "item": table.keys.gather(items),
        "label": table.names.gather(items) if labelled else None,
        "rank": places + 1,
        "related": table.keys.gather(others),
        "related_label": table.names.gather(others) if labelled else None,
        "score": scores,
        "count": counts,
        "lift": counts * float(len(data)) / (totals[items] * totals[others]),
    }
    return pl.DataFrame({name: column for name, column in columns.items() if column is not None})
