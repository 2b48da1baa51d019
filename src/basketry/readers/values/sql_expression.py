"""One SQL expression over a table's columns, which gives each line a value."""

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import islice, product

import polars as pl

from basketry.errors import OptionError
from basketry.model.items import clean
from basketry.options.reading import Reading
from basketry.readers.formats.frames import as_text
from basketry.readers.raw_table import RawTable
from basketry.readers.values.money import Money
from basketry.readers.values.spellings import (
    LONG,
    Dates,
    Flags,
    Numbers,
    Times,
    Values,
    long_integers,
)
from basketry.readers.values.sql_rewriting import Rewriter
from basketry.readers.values.sql_tokens import SqlError, names, parse, quoted, text_of
from basketry.runtime.context import notes

Readers = dict[str, Values | None]
"""By the name in the expression. None leaves a column as it is."""

_LINES = "(the lines)"
"""A column of nulls, by which an expression with no column still has a value for each line."""
_NOT_ONE_LINE = (
    "needs other lines, as aggregates and window functions do, but must be about one line alone. "
    "Work out that part first, as a number or a column."
)


class Expression:
    """A line's value depends on that line alone, and so not on how the lines come in batches.

    `option` is its name in messages. The columns in `ids` are not read as numbers or flags. If it
    is `exact`, numbers are decimals and not floats.
    """

    def __init__(
        self,
        option: str,
        sql: str,
        table: RawTable,
        reading: Reading,
        ids: Collection[int | None],
        exact: bool = False,
    ) -> None:
        self._option, self._sql, self._table, self._reading = option, sql, table, reading
        self._ids, self._numbers = ids, Money if exact else Numbers
        try:
            self._nodes = parse(sql)
        except SqlError as error:
            raise self.fault(str(error)) from None
        self._columns: dict[str, int] = {}
        for name in dict.fromkeys(names(self._nodes)):
            with suppress(OptionError):  # It is a word of SQL, or else Polars will miss it.
                self._columns[name] = table.find(name, option)
        self._readers: dict[tuple[pl.DataType, ...], Readers] = {}
        self._queries: dict[tuple[pl.DataType, ...], str] = {}
        """Both by the types of the columns, which in a pandas frame may change on the way."""

    @property
    def columns(self) -> list[int]:
        return list(dict.fromkeys(self._columns.values()))

    def fault(self, what: str) -> OptionError:
        return OptionError(f"{self._option}={self._sql!r:.200} {what}")

    def evaluate(self, frame: pl.DataFrame) -> pl.Series:
        """For a frame of the table that has the `columns`."""
        frame = frame.with_columns(_plain(frame[str(at)]) for at in self.columns)
        cells = {name: frame[str(at)] for name, at in self._columns.items()}
        kinds = tuple(column.dtype for column in cells.values())
        if kinds not in self._readers:
            self._readers[kinds] = self._choose_readers(frame)
        readers = self._readers[kinds]
        values = {n: r.read(frame) if r else _trimmed(cells[n]) for n, r in readers.items()}
        integers = {
            name: long_integers(cells[name], values[name])
            for name, reader in readers.items()
            if isinstance(reader, Numbers) and (values[name].abs() >= LONG).any()
        }
        lines = pl.DataFrame({_LINES: pl.repeat(None, frame.height, eager=True), **values})
        return self._run_with(lines, integers)

    def filter(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The lines for which it is true."""
        if not frame.height:
            return frame
        passed = self.evaluate(frame)
        if passed.dtype != pl.Boolean:
            raise self.fault("is no condition. Compare it with something, as in 'Quantity > 0'.")
        kept = frame.filter(passed)
        dropped = frame.height - kept.height
        notes().count("Dropped", dropped, "line", f"that {self._option}= rules out.")
        return kept

    def _run_with(self, lines: pl.DataFrame, integers: dict[str, pl.Series]) -> pl.Series:
        """Lines with integers too long for floats, such as ids, are worked out apart."""
        if not integers:
            return self._run(lines)
        (name, column), *others = integers.items()
        has_one, results = column.is_not_null(), []
        for chosen, version in (has_one, lines.with_columns(column.alias(name))), (~has_one, lines):
            if chosen.any():
                rest = {other: numbers.filter(chosen) for other, numbers in others}
                values = self._run_with(version.filter(chosen), rest)
                results.append(pl.DataFrame({"row": chosen.arg_true(), "value": values}))
        return pl.concat(results, how="vertical_relaxed").sort("row")["value"]

    def _choose_readers(self, frame: pl.DataFrame) -> Readers:
        """The first ways to read the columns under which the expression makes sense."""
        failures = []
        for choice in islice(product(*(self._ways(frame, name) for name in self._columns)), 100):
            readers = dict(zip(self._columns, choice, strict=True))
            kinds = {
                n: r.KIND if r else frame[str(self._columns[n])].dtype for n, r in readers.items()
            }
            try:
                self._run(_nulls(pl.Schema({_LINES: pl.Null(), **kinds}), 1))
            except OptionError as error:
                failures.append(error)
            else:
                return readers
        raise failures[0]

    def _ways(self, frame: pl.DataFrame, name: str) -> list[Values | None]:
        at = self._columns[name]
        if (kind := frame[str(at)].dtype) != pl.String:
            is_money = kind.is_float() and self._numbers is Money
            return [Money(self._table, at, self._reading) if is_money else None]
        # Compared with quoted text for equality, a column is that text, whatever it looks like.
        equals_text = re.search(
            rf"""(?<!\w)({re.escape(name)}|{re.escape(quoted(name))}) """
            r"(=|!=|<>|(not )?(in|i?like)) (\( )?'",
            text_of(self._nodes),
            re.I,
        )
        kinds = (
            [Dates, Times]
            if at in self._ids or equals_text
            else [self._numbers, Flags, Dates, Times]
        )
        ways: list[Values | None] = [kind(self._table, at, self._reading) for kind in kinds]
        ways = [way for way in ways if way and way.mostly_fit(frame)]
        # As text, numbers and dates would silently be in the wrong order.
        return [*ways, None] if equals_text or not ways else ways

    def _run(self, lines: pl.DataFrame) -> pl.Series:
        kinds = tuple(lines.dtypes)
        try:
            if kinds not in self._queries:
                self._queries[kinds] = self._query(lines.schema)
            return lines.sql(self._queries[kinds]).to_series()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise self._explained(error, lines) from None

    def _query(self, schema: pl.Schema) -> str:
        sql = text_of(Rewriter(schema).rewritten(self._nodes))
        query = f"SELECT ( {sql} ) AS value, {quoted(_LINES)} FROM self"
        if not _goes_line_by_line(query, schema):
            raise self.fault(_NOT_ONE_LINE)
        return query

    def _explained(self, error: BaseException, lines: pl.DataFrame) -> OptionError:
        cause = str(error).partition("\n")[0]
        if missing := re.search(r'unable to find column "(.*?)"; valid', cause):
            self._table.find(missing[1], self._option)
        if "aggregate function" in cause:
            return self.fault(_NOT_ONE_LINE)
        if re.search(r"cannot compare '?date", cause):
            return self.fault("has a date that is not understood. Write it as '2025-07-31'.")
        hint = ""
        if "parser error" in cause:  # Its positions are those in the rewritten text.
            cause = cause.partition(" at Line")[0]
            hint = " A column's name goes in double quotes if it has spaces or is a word of SQL."
        elif texts := [repr(column.name) for column in lines if column.dtype == pl.String]:
            hint = f" These columns are text: {', '.join(texts)}."
        elif numbers := [repr(column.name) for column in lines if column.dtype.is_numeric()]:
            hint = (
                f" These columns are numbers: {', '.join(numbers)}. If one is a spreadsheet's "
                "count of days, save it as dates."
            )
        return self.fault(f"cannot be applied: {cause}.{hint}")


class Conditions:
    """Those of `where=`. Each is an expression of its own, and a line must meet them all."""

    def __init__(self, table: RawTable, reading: Reading, ids: Collection[int | None]) -> None:
        self._each = [Expression("where", sql, table, reading, ids) for sql in reading.where]
        self.columns = list(dict.fromkeys(at for one in self._each for at in one.columns))

    def filter(self, frame: pl.DataFrame) -> pl.DataFrame:
        for condition in self._each:
            frame = condition.filter(frame)
        return frame


def _goes_line_by_line(query: str, schema: pl.Schema) -> bool:
    """Asked for the second of three values, Polars reads only that line if it can."""
    heights = []

    def watch(lines: pl.DataFrame) -> pl.DataFrame:
        heights.append(lines.height)
        return lines

    lines = _nulls(schema, 3).lazy()
    watched = lines.map_batches(watch, slice_pushdown=True, predicate_pushdown=True)
    result = watched.sql(query).slice(1, 1).collect()
    return heights == [1] and result.shape == (1, 2)


def _nulls(schema: pl.Schema, height: int) -> pl.DataFrame:
    return pl.DataFrame({name: [None] * height for name in schema}, schema)


def _plain(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():
        return values.fill_nan(None)  # To Polars, NaN is greater than any number.
    if values.dtype.is_integer() and values.dtype != pl.UInt128:
        return values.cast(pl.Int128)  # Narrower ones wrap around.
    return as_text(values) if values.dtype in (pl.Categorical, pl.Enum, pl.Object) else values


def _trimmed(values: pl.Series) -> pl.Series:
    return clean(values) if values.dtype == pl.String else values
