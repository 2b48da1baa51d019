"""Numbers and dates in text columns, however they are spelled.

A column has several possible *spellings*, and each cell rules some out. If those that remain
disagree, as on 01/02/2024 or 1,234, that is an error which names the option to pass.
"""

import re
from collections.abc import Callable
from functools import partial

import polars as pl

from basketry.errors import DataError, OptionError
from basketry.options.reading import Reading
from basketry.readers.detect.heuristics import FALSE_WORDS, MISSING_WORDS, TRUE_WORDS
from basketry.readers.formats.frames import as_text
from basketry.readers.raw_table import RawTable

Spelling = Callable[[pl.Series], pl.Series]
"""Reads trimmed text, and gives null where it cannot."""

LONG = 2.0**53
"""From here on, a float stands for several integers."""

_TIME = (
    r"(?i)[ T,:]+(\d{1,2}:\d{2}(?::\d{2}(?:[.,]\d+)?)? ?(?:[AP]M)?)"
    r" ?(?:Z|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)?$"
)
_TIME_FORMATS = "%H:%M:%S%.f", "%H:%M", "%I:%M:%S%p", "%I:%M%p"


def plain_numbers(decimal: str, text: pl.Series) -> pl.Series:
    """As Python would write them, or null for what is no number with this decimal mark."""
    point, thousands = (r"\.", ",") if decimal == "." else (",", r"\.")
    pattern = rf"^[+-]?([1-9]\d{{0,2}}({thousands}\d{{3}})+|\d*)({point}\d*)?([eE][+-]?\d+)?$"
    text = text.str.replace_all(r"[\s'’\p{Sc}]", "").str.replace("−", "-")
    text = text.str.replace(r"^\((.*)\)$|^(.*)-$", "-${1}${2}")  # As accountants write it.
    plain = text.str.replace_all(thousands, "").str.replace(",", ".")
    return plain.set(~text.str.contains(pattern), None)


def _number(decimal: str) -> Spelling:
    return lambda text: plain_numbers(decimal, text).cast(pl.Float64, strict=False)


def _time(text: pl.Series) -> pl.Series:
    clock = text.str.replace(" ", "").str.replace(",", ".")
    return pl.select(
        pl.coalesce(clock.str.to_time(f, strict=False) for f in _TIME_FORMATS)
    ).to_series()


def _exactly(date_format: str, text: pl.Series) -> pl.Series:
    if ",%f" in date_format:
        text = text.str.replace(r"(:\d\d),(\d)", "${1}.${2}")
    # To Python, %f is a fraction of a second. To Polars, it is a number of nanoseconds.
    date_format = re.sub(r"[.,]%f", "%.f", date_format)
    return text.str.to_datetime(date_format, time_unit="us", strict=False)


def _flag(text: pl.Series) -> pl.Series:
    words = {**dict.fromkeys(TRUE_WORDS, True), **dict.fromkeys(FALSE_WORDS, False)}
    return text.str.to_lowercase().replace_strict(words, default=None, return_dtype=pl.Boolean)


def _date(*formats: str) -> Spelling:
    def read(text: pl.Series) -> pl.Series:
        day = (
            text.str.replace(_TIME, "")
            .str.replace(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)\w*,? ", "")
            .str.replace_all(r"[-/., ]+", "-")
        )
        day = day.str.replace(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", "${1}-${2}-${3}")
        clock = text.str.extract(_TIME).fill_null("0:00")
        day = day.str.replace(r"^(\w{1,3}-\w{1,3})-([0-6]\d)$", "${1}-20${2}").str.replace(
            r"^(\w{1,3}-\w{1,3})-([7-9]\d)$", "${1}-19${2}"
        )
        day = day.set(~day.str.contains(r"^\d{4}-\w+-\d+$|^\w+-\w+-\d{4}$"), None)
        dates = pl.coalesce(day.str.to_date(f, strict=False) for f in formats)
        return pl.select(dates.dt.combine(pl.lit(_time(clock)))).to_series()

    return read


def as_floats(numbers: pl.Series) -> pl.Series:
    """By way of its digits, a float32 of 0.1 is 0.1, and not a little more."""
    exact = numbers.cast(pl.String) if numbers.dtype in (pl.Float32, pl.Decimal) else numbers
    return exact.cast(pl.Float64).fill_nan(None)


def either_number(text: pl.Series) -> pl.Series:
    """For where only a number's sign matters."""
    if text.is_empty():
        return text.cast(pl.Float64)
    return _number(".")(text).fill_null(_number(",")(text))


class Values:
    """Reads one column, frame after frame."""

    NOUN: str
    HINT = ""
    KIND: pl.DataType

    def __init__(self, table: RawTable, column: int, spellings: dict[str, Spelling]) -> None:
        self._table, self._column = table, column
        self._spellings = spellings
        """By the option that would choose each."""

    def mostly_fit(self, frame: pl.DataFrame) -> bool:
        text = _present(frame[str(self._column)].head(1000))
        return any(2 * read(text).count() >= len(text) for read in self._spellings.values())

    def read(self, frame: pl.DataFrame) -> pl.Series:
        cells = frame[str(self._column)]
        if cells.dtype != pl.String:
            return cells
        distinct = cells.unique(maintain_order=True).drop_nulls()
        distinct = distinct.filter(~_missing(distinct))
        readings = {
            name: read(distinct.str.strip_chars()) for name, read in self._spellings.items()
        }
        best = min(readings.values(), key=pl.Series.null_count)
        if best.null_count():
            raise self.fault(
                frame, distinct.filter(best.is_null())[0], f"is not {self.NOUN}.{self.HINT}"
            )
        self._spellings = {n: s for n, s in self._spellings.items() if not readings[n].null_count()}
        for name in self._spellings:
            if len(unclear := distinct.filter(readings[name] != best)):
                raise self.fault(
                    frame, unclear[0], f"can be read two ways. Pass {' or '.join(self._spellings)}."
                )
        return cells.replace_strict(distinct, best, default=None, return_dtype=best.dtype)

    def fault(self, frame: pl.DataFrame, cell: str, fault: str) -> DataError:
        row = frame[str(self._column)].index_of(cell) or 0
        return DataError(f"{self._table.place(frame, row, self._column)}: {cell!r} {fault}")


class Numbers(Values):
    NOUN, KIND = "a number", pl.Float64()

    def __init__(self, table: RawTable, column: int, reading: Reading) -> None:
        super().__init__(
            table, column, {f"decimal={mark!r}": _number(mark) for mark in reading.decimal or ".,"}
        )
        # Where commas separate cells, 1.234 has a decimal point. Beside semicolons it may not.
        self._point_is_decimal = reading.decimal == "." or (
            not reading.decimal and table.separator in (",", None)
        )

    def read(self, frame: pl.DataFrame) -> pl.Series:
        cells = frame[str(self._column)]
        if cells.dtype == pl.String:
            plain = cells.cast(pl.Float64 if self._point_is_decimal else pl.Int64, strict=False)
            if plain.count() == (cells != "").sum():
                return plain.cast(pl.Float64).fill_nan(None)
        return super().read(frame)

    def floats(self, frame: pl.DataFrame) -> pl.Series:
        cells = frame[str(self._column)]
        numbers = (
            cells if cells.dtype.is_numeric() else self.read(frame.with_columns(as_text(cells)))
        )
        return as_floats(numbers)


def long_integers(cells: pl.Series, floats: pl.Series) -> pl.Series:
    """Where text was read as a float that may have lost digits of an integer, that integer."""
    rows = (floats.abs() >= LONG).arg_true()
    digits = cells.gather(rows).str.replace(r"[.,]00?\s*$", "").str.replace_all("[^0-9]", "")
    signs = floats.gather(rows).sign().cast(pl.Int128)
    integers = digits.cast(pl.Int128, strict=False) * signs
    same = (integers.cast(pl.Float64) == floats.gather(rows)).fill_null(False)  # Unlike "1e20".
    nothing = pl.repeat(None, len(cells), dtype=pl.Int128, eager=True)
    return nothing.scatter(rows.filter(same), integers.filter(same))


class Dates(Values):
    NOUN, KIND = "a date", pl.Datetime("us")
    HINT = " For another spelling, pass date_format=."

    def __init__(self, table: RawTable, column: int, reading: Reading) -> None:
        plain = "%Y-%m-%d", "%d-%B-%Y", "%B-%d-%Y"
        spellings = {
            f"date_format={f!r}": _date(f.replace("/", "-"), *plain)
            for f in ("%d/%m/%Y", "%m/%d/%Y")
        }
        if given := reading.date_format:
            any_time = _date(re.sub(r"[-/., ]+", "-", given.replace("%y", "%Y")))
            exact = partial(_exactly, given)
            spellings = {given: exact if re.search("%M|%.%", given) else any_time}
            try:
                spellings[given](pl.Series([""]))
            except pl.exceptions.PolarsError as error:
                cause = str(error).splitlines()[0]
                raise OptionError(f"date_format={given!r:.60} cannot be used. {cause}") from None
        super().__init__(table, column, spellings)


class Times(Values):
    NOUN, KIND = "a time of day", pl.Time()

    def __init__(self, table: RawTable, column: int, reading: Reading) -> None:
        super().__init__(table, column, {"": _time})


class Flags(Values):
    NOUN, KIND = "true or false", pl.Boolean()

    def __init__(self, table: RawTable, column: int, reading: Reading) -> None:
        super().__init__(table, column, {"": _flag})


def _missing(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().str.to_lowercase().is_in(list(MISSING_WORDS))


def _present(text: pl.Series) -> pl.Series:
    return text.filter(~_missing(text)).str.strip_chars()
