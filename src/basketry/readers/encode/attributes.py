"""From each row's customer, time and group to each basket's."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.model.items import clean, without_point_zero
from basketry.options.reading import Period
from basketry.readers.detect.heuristics import NO_CUSTOMER, NO_CUSTOMER_ID, NO_ID
from basketry.readers.raw_table import LINE
from basketry.runtime.arrays import Array
from basketry.runtime.context import notes

_ROW_BYTES = 120
_PERIODS = {"week": "%G-W%V", "month": "%Y-%m", "quarter": "%Y-Q%q", "half": "%Y-H%q", "year": "%Y"}


class AttributeSource(NamedTuple):
    """What is needed of a table once all its rows are read."""

    times: Callable[[pl.DataFrame], pl.DataFrame]
    """Reads the column `time`, and may add `clock`: the same as the local clock showed it."""
    place: Callable[[int], str]
    """Names a line, for a message."""
    guess: object = None
    """The column of customers, if no option named it."""


class RowAttributes(NamedTuple):
    cells: pl.DataFrame
    """`LINE`, and any of `customer`, `time` and `group`. Times are still as they were written."""
    source: AttributeSource


class Attributes:
    """Gathers them batch by batch."""

    def __init__(self) -> None:
        self.memory = 0
        self._parts: list[RowAttributes] = []

    def add(self, rows: RowAttributes, baskets: Array) -> None:
        """`baskets` has each row's number. Most rows say the same as the one before, and go."""
        cells = rows.cells.with_columns(basket=baskets.astype(np.int64))
        differs = (pl.col(n).ne_missing(pl.col(n).shift()) for n in cells.columns if n != LINE)
        # Adding "" copies the text, which lets go of the block that it came from.
        kept = cells.filter(pl.any_horizontal(differs)).with_columns(pl.col(pl.String) + "")
        self._parts.append(rows._replace(cells=kept))
        self.memory += _ROW_BYTES * kept.height

    def by_basket(
        self, baskets: int, period: Period | None, renumbered: Array | None = None
    ) -> pl.DataFrame | None:
        """A row for each basket. `renumbered` gives final numbers, where `baskets` is none."""
        if not self._parts:
            return None
        sources, frames = list[AttributeSource](), []
        # A table's times are read at once, since its last date may tell days from months.
        for source, parts in groupby(self._parts, lambda part: part.source):
            cells = pl.concat((part.cells for part in parts), how="vertical_relaxed")
            if renumbered is not None:
                cells = cells.with_columns(basket=renumbered[cells["basket"].to_numpy()])
            cells = cells.filter(pl.col("basket") < baskets)
            frames.append(source.times(cells).with_columns(source=len(sources)))
            sources.append(source)
        rows = pl.concat(frames, how="diagonal_relaxed")
        rows = rows.with_columns(_cleaned(rows[n]) for n in ("customer", "group") if n in rows)
        found = [_one_each(rows["group"], rows, baskets, sources)] if "group" in rows else []
        if "customer" in rows:
            found += _customers(rows, baskets, sources)
        if "time" in rows:
            earliest = rows.drop_nulls("time").sort("time", maintain_order=True)
            times = _first_of_each(earliest, baskets)
            found.append(times["time"])
            if period:
                found.append(periods(times["clock"], period))
        return in_order(found) if found else None


def in_order(columns: list[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame(sorted(columns, key=lambda c: ["customer", "time", "group"].index(c.name)))


def periods(times: pl.Series, period: Period) -> pl.Series:
    """Such as 2024-W05, 2024-02, 2024-Q1, 2024-H1 or 2024. As text they are in order of time."""
    days = times.dt.date()
    distinct = days.unique().drop_nulls()
    names = distinct.dt.to_string(_PERIODS[period])
    if period == "half":  # It has no code of its own, so it was given the quarter's number.
        names = names.str.replace_many({"H2": "H1", "H3": "H2", "H4": "H2"})
    return days.replace_strict(distinct, names, default=None, return_dtype=pl.String).alias("group")


def note_gaps(attributes: pl.DataFrame) -> None:
    for column in attributes:
        notes().count("Kept", column.null_count(), "basket", f"with no {column.name}.")


def _cleaned(values: pl.Series) -> pl.Series:
    if values.dtype != pl.String:
        return values
    values = without_point_zero(clean(values))
    return values.set(values.is_in(NO_ID).fill_null(False), None)


def _customers(rows: pl.DataFrame, baskets: int, sources: list[AttributeSource]) -> list[pl.Series]:
    """Each basket's. A column that was only guessed is given up if it does not fit."""
    guess = sources[0].guess
    try:
        names = _one_each(rows["customer"], rows, baskets, sources)
    except DataError:
        if guess is None:
            raise
        notes().say(f"Column {guess!r} is not taken for customers: it varies within baskets.")
        return []
    counts = names.drop_nulls().value_counts(sort=True, name="baskets")
    name, own = pl.col("customer").cast(pl.String), pl.col("baskets")
    towers = (own > 10 * own.shift(-1).first()) & (own > baskets / 5)
    is_nobody = name.str.contains(NO_CUSTOMER) | (name.str.contains(NO_CUSTOMER_ID) & towers)
    nobodies = counts.filter(is_nobody)["customer"]
    if guess is not None:
        if counts.height - len(nobodies) < 2:
            return []
        notes().say(f"Customers are in {guess!r} (customer=False turns that off).")
    for nobody in nobodies.sort():
        notes().say(f"The customer {nobody!r} is taken to stand for any unknown one.")
    return [names.set(names.is_in(nobodies.implode()).fill_null(False), None)]


def _first_of_each(rows: pl.DataFrame, baskets: int) -> pl.DataFrame:
    """Each basket's first row, or nulls."""
    firsts = np.full(baskets, rows.height)
    np.minimum.at(firsts, rows["basket"].to_numpy(), np.arange(rows.height))
    return pl.concat([rows, rows.clear(1)])[firsts]


def _one_each(
    values: pl.Series, rows: pl.DataFrame, baskets: int, sources: list[AttributeSource]
) -> pl.Series:
    """A blank says nothing, as many exports fill only an order's first line."""
    name, rows = values.name, rows.filter(values.is_not_null())
    firsts = _first_of_each(rows, baskets)
    others = rows.filter(rows[name] != firsts[name].gather(rows["basket"]))
    if others.height:
        other = others.row(0, named=True)
        first = firsts.row(other["basket"], named=True)
        places = [sources[row["source"]].place(row[LINE]) for row in (other, first)]
        raise DataError(
            f"{places[0]}: the {name} is {other[name]!r:.60}, but the same basket has "
            f"{first[name]!r:.60} at {places[1]}. A basket has one {name}. If ids are used again, "
            "as by each store or day, name that column in basket= too."
        )
    return firsts[name]
