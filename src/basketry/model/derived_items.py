"""Baskets with more items than were read: intervals, ancestors, and markers of known columns."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import DataError, TooLargeError
from basketry.kernels.reading.derived_items import Implied, Lists, extend, measure_extended
from basketry.kernels.rules.tables import NO_MARKER
from basketry.model import intervals
from basketry.model.amounts import Amounts
from basketry.model.items import FLAGS, LATER, ItemTable, Unlisted, Windows
from basketry.model.lists import CODE, ItemLists, as_sets, offsets_of
from basketry.model.measurements import Measurements
from basketry.model.transactions import Transactions
from basketry.model.windowing import windowed_baskets
from basketry.runtime import memory
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import current, pool

NO_CATEGORY = "(no category)"

_CELL_BYTES = 8  # An item of a basket, and its copy for the search.
_HOLDS_NOTHING = "1..0"  # An interval, for an item that belongs to a column but is in no row.
_VALUE = pl.col("key").str.strip_prefix(pl.col("subject") + "=")


def with_intervals(data: Transactions, spans: pl.DataFrame) -> Transactions:
    """Add an item for each `subject` and `span`. A value counts in every interval that holds it."""
    values, table = data.measurements, data.table
    assert values is not None
    subject, span = pl.col("subject"), pl.col("span")
    of_items = table.rows().select("label", "side", subject=pl.col("key").cast(pl.String))
    new = spans.join(
        of_items.clear() if table.columns else of_items, "subject", "left", maintain_order="left"
    ).with_columns(
        label=intervals.named(pl.col("label"), span, False), **intervals.bounds(spans["span"])
    )
    if "key" not in new:
        new = new.with_columns(key=intervals.named(subject, span, bool(table.columns)))
    old = table.rows().with_columns(pl.col("key").cast(pl.String))
    if not table.columns:  # An item is the widest of its own ranges.
        whole = subject.is_null() & pl.col("key").is_in(values.subjects.implode())
        old = old.with_columns(
            subject=pl.when(whole).then("key").otherwise(subject),
            low=pl.when(whole).then(-np.inf).otherwise("low"),
            high=pl.when(whole).then(np.inf).otherwise("high"),
        )
    runs = values.runs(
        *(c.to_numpy() for c in (values.places(new["subject"]), new["low"], new["high"]))
    )
    return _extended(
        data, *table.joined(old, new), _by_runs(values, *runs, len(table)), values.lists
    )


def with_ancestors(data: Transactions, ancestors: pl.DataFrame) -> Transactions:
    """Add to each basket every `ancestor` of each `item` in it."""
    old = data.table.rows()
    if old["key"].dtype != ancestors["item"].dtype:
        old, ancestors = old.cast({"key": pl.String}), ancestors.cast(pl.String)
    pairs = old.with_row_index("code").join(ancestors, left_on="key", right_on="item")
    return _with_gains(data, replace(data.table, ancestors=ancestors), old, pairs)


def _with_gains(
    data: Transactions, table: ItemTable, old: pl.DataFrame, pairs: pl.DataFrame
) -> Transactions:
    """The item of each `code` gains its `ancestor`. `old` has the rows of the present items."""
    new = _category_rows(table, pairs).join(old, "key", "anti")
    table, codes = table.joined(old, new)
    implied = _by_pairs(data, pairs, pl.concat([old["key"], new["key"]]), 0)
    return _extended(data, table, codes, implied, data.lists)


def rolled_up(data: Transactions, rollup: pl.DataFrame) -> Transactions:
    """Replace each `item` by its `ancestor`, which may have the name of some other item."""
    table, key, kind = data.table, pl.col("key"), rollup["ancestor"].dtype
    old, rollup_text = table.rows().cast({"key": pl.String}), rollup.cast(pl.String)
    pairs = old.with_row_index("code").join(rollup_text, left_on="key", right_on="item", how="left")
    # If the baskets have categories already, their members stand for them.
    is_added = key.is_in(table.ancestry()["ancestor"].implode())
    pairs = pairs.filter(pl.col("ancestor").is_not_null() | ~is_added)
    # Other baskets may be at that level as they come. Equal numbers would be no proof of that.
    is_category = key.is_in(rollup_text["ancestor"].implode()) & key.str.contains(r"\D")
    otherwise = pl.when(is_category | bool(table.columns)).then(key).otherwise(pl.lit(NO_CATEGORY))
    ancestor = pl.coalesce("ancestor", otherwise).cast(kind, strict=False)
    pairs = pairs.with_columns(ancestor).drop_nulls("ancestor")
    if table.columns:  # The other values of a table keep their columns and bounds.
        kept = old.filter(key.is_in(pairs["ancestor"].implode()))
    else:
        kept = old.clear().cast({"key": kind})
    new = _category_rows(table, pairs).join(kept, "key", "anti")
    level, codes = replace(
        table,
        labels=None,
        ancestors=pl.DataFrame(schema={"item": kind, "ancestor": kind}),
        unlisted=Unlisted(members=rollup["item"].n_unique()),
        rollup=rollup,
    ).joined(kept, new)
    dropped = np.full(len(table), len(level), codes.dtype)
    implied = _by_pairs(data, pairs, pl.concat([kept["key"], new["key"]]), len(table))
    return _extended(data, level, np.concatenate([dropped, codes]), implied, data.lists)


def _category_rows(table: ItemTable, pairs: pl.DataFrame) -> pl.DataFrame:
    """A category of one column's values belongs to that column."""
    subject = pl.col("subject")
    return pairs.group_by(key="ancestor").agg(
        pl.when((subject.n_unique() == 1) & bool(table.columns)).then(subject.first())
    )


def _by_pairs(data: Transactions, pairs: pl.DataFrame, keys: pl.Series, first: int) -> Implied:
    """The item of each `code` gains its `ancestor`, as `first` plus its place among the keys."""
    places = first + np.arange(len(keys))
    gained = pairs["ancestor"].replace_strict(keys, places, return_dtype=pl.UInt32)
    gains = grouped(pairs["code"].to_numpy(), gained.to_numpy(), len(data.table))
    return Implied(data.lists.arrays, np.arange(len(data.table), dtype=CODE), gains)


class Marked(NamedTuple):
    baskets: Transactions
    markers: Array
    """By item, as in `kernels.rules.tables`."""


def markers_of(data: Transactions) -> Array:
    """As `Marked.markers`, for the columns that have gaps in these baskets."""
    markers, values = np.full(len(data.table), NO_MARKER, CODE), data.measurements
    if data.table.columns and values is not None:
        places = values.places(data.table.rows()["subject"]).fill_null(-1).to_numpy()
        gapped = np.append(values.totals < len(data), False)[places]
        markers[gapped] = len(data.table) + places[gapped]
    return markers


def known_rows(data: Transactions, markers: Array) -> Array | None:
    """Whether each row has all these markers. None stands for every row."""
    values, known = data.measurements, None
    for column in np.unique(markers[markers != NO_MARKER]) - len(data.table):
        assert values is not None
        atoms = values.lists
        own = (atoms.codes >= values.starts[column]) & (atoms.codes < values.starts[column + 1])
        has = np.diff(offsets_of(own)[atoms.offsets]) > 0
        known = has if known is None else known & has
    return known


def with_markers(data: Transactions) -> Marked:
    """Baskets that serve only for counting. Their items keep their codes."""
    markers, values = markers_of(data), data.measurements
    if values is None or not markers.any():
        return Marked(data, markers)
    size = len(data.table) + len(values.subjects)
    gapped = values.totals < len(data)
    runs = values.starts[:-1], np.where(gapped, values.starts[1:], values.starts[:-1])
    table, codes = ItemTable.of_size(size), np.arange(size, dtype=CODE)
    implied = _by_runs(values, *runs, len(data.table))
    return Marked(_extended(data, table, codes, implied, values.lists), markers)


def with_items_of(data: Transactions, other: ItemTable) -> Transactions:
    """Add the intervals and categories of another table, so that its rules can be counted here."""
    if timeline := data.timeline:
        if other.windows not in (None, timeline.windows):
            raise DataError(
                f"These rules are about {_in_words(other.windows)}, and would mean something else "
                f"with {_in_words(timeline.windows)}. Load the events as they were for the rules."
            )
        keys = other.keys.cast(pl.String).str.strip_prefix(LATER).unique()
        plain = ItemTable(
            keys, ancestors=other.ancestors, unlisted=other.unlisted, rollup=other.rollup
        )
        events = with_items_of(timeline.events, plain)
        if other.has_intervals and events.measurements is None:
            raise DataError("These rules have intervals. Load the events with value=.")
        same = events is timeline.events
        return data if same else windowed_baskets(replace(timeline, events=events), data.weights)
    if other.rollup is not None and data.table.rollup is None:
        data = rolled_up(data, other.rollup)
    if other.ancestors is not None and data.table.ancestors is None:
        if other.unlisted.members:
            raise DataError(
                "These rules have categories, and their file does not list the members. Load the "
                "data with hierarchy=, and any level= that they were mined at."
            )
        data = with_ancestors(data, other.ancestors)
    if other.has_sides:
        raise DataError("These rules look ahead in time. Load the data with layout='events'.")
    if data.measurements is None:
        if other.columns or other.has_intervals:
            option = "layout='table'" if other.columns else "value="
            raise DataError(f"These rules have columns or intervals. Load the data with {option}.")
        return data
    keys, subjects = other.keys.cast(pl.String), data.measurements.subjects
    lacking = keys.filter(~keys.is_in(data.table.keys.cast(pl.String).implode()))
    spans = intervals.parsed(lacking).filter(pl.col("subject").is_in(subjects.implode()))
    if data.table.columns:  # A value that is in no row here is still one of its column's.
        values = lacking.filter(~lacking.is_in(spans["key"].implode())).to_frame("key")
        values = values.join(subjects.to_frame("subject"), how="cross").filter(
            pl.col("key").str.starts_with(pl.col("subject") + "=")
        )
        span = _as_flag(_VALUE).fill_null(_HOLDS_NOTHING)
        spans = pl.concat([spans, values.unique("key", keep="first").with_columns(span=span)])
        if (pairs := _spelled_otherwise(data.table, spans)).height:
            data = _with_gains(data, data.table, data.table.rows(), pairs)
            spans = spans.filter(~pl.col("key").is_in(pairs["ancestor"].implode()))
    return with_intervals(data, spans) if spans.height else data


def _spelled_otherwise(table: ItemTable, spans: pl.DataFrame) -> pl.DataFrame:
    """The `code` of each value in a column of text, with each span that holds it as `ancestor`.

    Such a column may have numbers that were taken for codes, or `True` for `true` or 1.
    """
    number = pl.coalesce(_as_flag(_VALUE), _VALUE).cast(pl.Float64, strict=False)
    texts = table.rows().with_row_index("code").filter(pl.col("low").count().over("subject") == 0)
    numbers = texts.select("code", "subject", number=number).drop_nulls()
    # Any other single number may be a code, and 007 is not 7.
    wanted = spans.with_columns(**intervals.bounds(spans["span"])).filter(
        (pl.col("low") < pl.col("high")) | pl.col("span").is_in(list(FLAGS))
    )
    pairs = numbers.join(wanted, "subject").filter(pl.col("number").is_between("low", "high"))
    return pairs.select("code", "subject", ancestor="key")


def _as_flag(values: pl.Expr) -> pl.Expr:
    return values.str.to_lowercase().replace_strict(FLAGS, default=None, return_dtype=pl.String)


def _in_words(windows: Windows) -> str:
    return ", ".join(f"{name}={length!r}" for name, length in windows.options().items())


def grouped(rows: Array, codes: Array, size: int) -> Lists:
    """A list for each of `size` rows, with the codes that are paired with it."""
    offsets = offsets_of(np.bincount(rows, minlength=size))
    return Lists(offsets, codes[np.argsort(rows, kind="stable")].astype(CODE))


def _by_runs(values: Measurements, starts: Array, ends: Array, first: int) -> Implied:
    """The atoms of run r gain the item `first + r`. Those between two ends of runs are one kind."""
    edges = np.unique(np.concatenate([[0, len(values.numbers)], starts, ends]))
    kinds = np.repeat(np.arange(len(edges) - 1, dtype=CODE), np.diff(edges))
    lowest = np.searchsorted(edges, starts)
    widths = np.maximum(0, np.searchsorted(edges, ends) - lowest)
    covered = np.arange(widths.sum()) + np.repeat(lowest - offsets_of(widths)[:-1], widths)
    items = first + np.repeat(np.arange(len(starts)), widths)
    return Implied(values.lists.arrays, kinds, grouped(covered, items, len(edges)))


def _extended(
    data: Transactions, table: ItemTable, codes: Array, implied: Implied, causes: ItemLists
) -> Transactions:
    """`codes` are those in `table` of the present items, and then of the gained ones."""
    own, sizes = data.lists.arrays, np.empty(len(data.lists), np.int64)
    spans = [(piece.start, piece.stop) for piece in pool().slices(len(sizes), 1 << 13, 1 << 16)]
    pool().map_brief("Loading", lambda span: measure_extended(own, implied, span, sizes), spans)
    if (needed := _CELL_BYTES * int(sizes.sum())) > max(current().budget, memory.LEAST_BUDGET):
        raise TooLargeError(
            f"With their categories and intervals, these baskets would take "
            f"{memory.describe(needed)}. Raise max_memory, or keep fewer levels or intervals."
        )
    out = Lists(offsets_of(sizes), allocate(sizes.sum(), CODE))
    pool().map_brief("Loading", lambda span: extend(own, implied, span, out), spans)
    amounts = _extended_amounts(data.lists, causes, implied, out.offsets)
    lists, counts = as_sets(table, *out, codes, data.weights, amounts)
    if sequences := data.sequences:
        elements = Transactions(sequences.elements, data.item_counts)
        implied = implied._replace(causes=elements.lists.arrays)
        sequences = sequences.with_elements(
            _extended(elements, table, codes, implied, elements.lists).lists
        )
    return replace(data, lists=lists, item_counts=counts, sequences=sequences)


def _extended_amounts(
    own: ItemLists, causes: ItemLists, implied: Implied, offsets: Array
) -> Amounts | None:
    """In the order of `extend`. A gained item gets the amount of each cause that brings it."""
    if own.amounts is None or causes.amounts is None:
        return None
    is_own = np.zeros(offsets[-1], bool)
    is_own[np.arange(len(own.codes)) + np.repeat((offsets - own.offsets)[:-1], own.sizes())] = True
    gains = np.diff(implied.gains.offsets)[implied.kinds[causes.codes]]
    units = np.empty(offsets[-1], np.int64)
    units[is_own], units[~is_own] = own.amounts.units, np.repeat(causes.amounts.units, gains)
    return replace(own.amounts, units=units)
