"""The one loop over a table's rows. It applies `where=`, and reads what all layouts share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from basketry.errors import DataError
from basketry.model.transactions import ID_JOINER
from basketry.options.reading import Reading
from basketry.readers.detect import heuristics
from basketry.readers.detect.roles import Roles
from basketry.readers.detect.row_checks import RowChecks
from basketry.readers.detect.witnesses import day_of
from basketry.readers.encode.attributes import AttributeSource, RowAttributes
from basketry.readers.encode.batch import Batch, Guess, as_items, as_weights
from basketry.readers.encode.grouping import clean_ids
from basketry.readers.formats.files import blaming
from basketry.readers.formats.frames import as_text
from basketry.readers.raw_table import LINE, RawTable
from basketry.readers.values.fill_down import FillDown
from basketry.readers.values.spellings import Numbers
from basketry.readers.values.sql_expression import Conditions, Expression
from basketry.readers.values.timestamps import on_local_clock, timestamps
from basketry.runtime.arrays import Array
from basketry.runtime.context import notes


class Rows(NamedTuple):
    """Some rows of a table. A field is None if no option asks for it, and else as in `Batch`."""

    cells: pl.DataFrame
    keys: pl.Series | None
    weights: Array | None
    labels: pl.Series | None
    values: pl.Series | None
    attributes: RowAttributes | None
    guess: Guess | None

    def holding(self, items: Batch) -> Batch:
        """The items that a layout found in these rows, with all else that is known of them."""
        known = self._asdict()
        return replace(items, lines=known.pop("cells")[LINE], **known)


def rows_of(
    table: RawTable,
    roles: Roles,
    reading: Reading,
    columns: Iterable[int] = (),
    *,
    rest: bool = False,
    trim: Callable[[pl.DataFrame], pl.DataFrame] | None = None,
) -> Iterator[Rows]:
    """The rows that meet `where=`, a batch at a time.

    Their cells are those of the columns that have a role, of the other `columns`, and if so asked
    the `rest`. `trim` first drops the rows that are no data, such as a footer.
    """
    ids = {*roles.basket, roles.item}
    where = Conditions(table, reading, ids) if reading.where else None
    weights = None if roles.weight is None else Numbers(table, roles.weight, reading)
    values = None if roles.value is None else Numbers(table, roles.value, reading)
    attributes = _AttributeReader(table, roles, reading)
    needed = [*roles.taken, *columns, *(where.columns if where else ()), *attributes.columns]
    fill_down, guesses = FillDown(table, roles, reading), RowChecks(table, roles, where, reading)
    needed += [*fill_down.columns, *guesses.columns]
    with blaming(table.source):
        for cells in table.read(list(dict.fromkeys(needed)), rest):
            cells = fill_down(trim(cells) if trim else cells)
            guesses.check(cells)
            cells = where.filter(cells) if where else cells
            yield Rows(
                cells,
                keys=_basket_keys(cells, table, roles) if roles.basket else None,
                weights=as_weights(weights.read(cells), f"Column {reading.weight!r}")
                if weights
                else None,
                labels=None if roles.label is None else as_text(cells[str(roles.label)]),
                values=values.floats(cells) if values else None,
                attributes=attributes.read(cells),
                guess=guesses.about(cells),
            )
    guesses.close()


class _AttributeReader:
    def __init__(self, table: RawTable, roles: Roles, reading: Reading) -> None:
        self._table, self._reading = table, reading
        # An event's time is its own, and not that of a basket of events.
        self._time = None if reading.layout == "events" else roles.time
        self._named = {"customer": roles.customer, "group": roles.group}
        self._group, self._source = None, AttributeSource(self._with_times, table.line)
        if roles.guessed_customer:
            self._source = self._source._replace(guess=table.names[roles.customer or 0])
        if reading.group and roles.group is None:
            ids = {*roles.basket, roles.item, roles.customer}
            self._group = Expression("group", reading.group, table, reading, ids)
        self.columns = self._group.columns if self._group else []

    def read(self, cells: pl.DataFrame) -> RowAttributes | None:
        found = {n: _key_part(cells[str(at)], n) for n, at in self._named.items() if at is not None}
        if self._group and cells.height:
            found["group"] = _key_part(self._group.evaluate(cells), "group")
        elif self._group:
            found["group"] = pl.Series()
        if self._time is not None:
            times = cells[str(self._time)]
            found["time"] = as_text(times) if times.dtype == pl.Object else times
        return RowAttributes(cells.select(LINE, **found), self._source) if found else None

    def _with_times(self, rows: pl.DataFrame) -> pl.DataFrame:
        if (at := self._time) is None:
            return rows

        def read(cells: pl.Series) -> pl.Series:
            frame = rows.with_columns(cells.alias(str(at)))
            return timestamps(frame, self._table, at, self._reading).cast(pl.Datetime("us"))

        times, written = read(rows["time"]), rows["time"]
        if self._reading.period and times.count() and (times.dt.year() == 1970).all():
            raise DataError(
                f"period= needs dates, but {self._table.names[at]!r} has small numbers. If they "
                "are a spreadsheet's count of days, save them as dates."
            )
        local = on_local_clock(written) if self._reading.period else written
        return rows.with_columns(time=times, clock=times if local is written else read(local))


def without_totals(frame: pl.DataFrame) -> pl.DataFrame:
    """A last row that alone starts with "Total" is no basket."""
    if "0" not in frame or not frame.height or not heuristics.names_total(last := frame["0"][-1]):
        return frame
    is_total = (as_text(frame["0"]) == last).sum() == 1
    notes().count("Skipped", is_total, "row", "of totals.")
    return frame[:-1] if is_total else frame


def _basket_keys(frame: pl.DataFrame, table: RawTable, roles: Roles) -> pl.Series:
    cells = (_dates(frame[str(at)]) if at in roles.days else frame[str(at)] for at in roles.basket)
    parts = [_key_part(column, "basket id") for column in cells]
    name = " or ".join(str(table.names[at]) for at in roles.basket)
    if len(parts) == 1:
        return called(parts[0], name)
    joined = pl.concat_str(map(clean_ids, parts), separator=ID_JOINER)
    return called(pl.select(joined).to_series(), name)


def _dates(times: pl.Series) -> pl.Series:
    if times.dtype == pl.Datetime:
        return times.dt.date()
    return pl.select(day_of(pl.lit(as_text(times)))).to_series()


def called(values: pl.Series, name: object) -> pl.Series:
    """For messages. Polars would take a name such as "^x$" for a pattern."""
    return values.alias(str(name).removeprefix("^"))


def _key_part(values: pl.Series, noun: str) -> pl.Series:
    if values.dtype.is_nested():
        raise DataError(f"A {noun} cannot be a {values.dtype}. Choose another column.")
    if values.dtype.is_numeric():
        with suppress(DataError):
            return as_items(values, "")
        values = values.fill_nan(None) if values.dtype.is_float() else values
    return as_text(values)
