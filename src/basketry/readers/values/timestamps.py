"""A column of times, as microseconds since 1970 in UTC."""

import re

import polars as pl

from basketry.errors import DataError
from basketry.options.reading import Reading
from basketry.readers.formats.frames import as_text
from basketry.readers.raw_table import RawTable
from basketry.readers.values.spellings import Dates, Numbers
from basketry.runtime.context import notes

_OFFSET = r"\d:\d\d.*?([+-])([0-9]{2}):?([0-9]{2})?\s*$"
_FIXED_WIDTH = re.compile(r"\d{4}-\d\d-\d\d([ T])\d\d:\d\d:\d\d(?:\.(\d{3}|\d{6}|\d{9}))?(Z?)")
_SAMPLE = 100
_NEARLY_ALL = 0.95
_SERIAL_DAYS = 29_000, 55_000  # From 1980 to 2050.
_UNITS = {"nanoseconds": 1e17, "microseconds": 1e14, "milliseconds": 1e11, "seconds": 0}
"""Counted since 1970, a time from 1973 to 5138 is at least this in its unit."""
_FARTHEST = 1 << 61  # In microseconds. A window and a horizon on top of it still fit in 64 bits.


def timestamps(frame: pl.DataFrame, table: RawTable, at: int, reading: Reading) -> pl.Series:
    times = _microseconds(frame, table, at, reading)
    if len(rows := (~times.is_between(-_FARTHEST, _FARTHEST)).arg_true()):
        raise DataError(f"{table.place(frame, rows[0], at)}: this is too large for a time.")
    return times.cast(pl.Int64)


def on_local_clock(cells: pl.Series) -> pl.Series:
    """The times without their zone or offset. Those that have none are handed back."""
    if getattr(cells.dtype, "time_zone", None):
        return cells.dt.replace_time_zone(None)
    if cells.dtype == pl.String and cells.head(_SAMPLE).str.contains(_OFFSET).any():
        return cells.str.replace(r"[+-][0-9]{2}(:?[0-9]{2})?\s*$", "+00:00")
    return cells


def _microseconds(frame: pl.DataFrame, table: RawTable, at: int, reading: Reading) -> pl.Series:
    cells = frame[str(at)]
    if cells.dtype in (pl.Date, pl.Datetime):
        return cells.dt.epoch("us")
    if cells.dtype == pl.Duration:
        return cells.dt.total_microseconds()
    if reading.date_format == "%s":
        return (Numbers(table, at, reading).floats(frame) * 1e6).round()
    if reading.date_format or not cells.dtype.is_numeric():
        frame = frame.with_columns(as_text(cells))
    numbers = Numbers(table, at, reading)
    if not reading.date_format and (cells.dtype.is_numeric() or numbers.mostly_fit(frame)):
        whole = frame[str(at)].cast(pl.Int64, strict=False)
        exact = not cells.dtype.is_float() and whole.count() == cells.count()
        return _from_numbers(whole if exact else numbers.floats(frame), table.names[at], reading)
    return _from_text(frame, table, at, reading)


def _from_numbers(numbers: pl.Series, name: object, reading: Reading) -> pl.Series:
    """Most of the numbers decide what all of them are, so that no stray one can."""
    known = numbers.filter(numbers != 0)
    digits = known.head(1000).cast(pl.String)
    for spelling in ("%Y%m%d", "%Y%m%d%H%M", "%Y%m%d%H%M%S"):
        fitting = digits.filter(digits.str.contains(rf"^(19|20)\d{{{len(spelling)}}}$"))
        if _parsed(fitting, spelling).count() > _NEARLY_ALL * len(digits):
            raise DataError(
                f"Column {name!r} has times such as {fitting[0]}, which look like dates. Pass "
                f"date_format={spelling!r}."
            )
    days = known.filter(known.cast(pl.Float64).is_between(*_SERIAL_DAYS))
    if known.dtype.is_float() and len(days) > _NEARLY_ALL * len(known):
        raise DataError(
            f"Column {name!r} has times such as {days[0]}, which look like a spreadsheet's days. "
            "Save them as dates, or if they are seconds pass date_format='%s'."
        )
    sizes = known.cast(pl.Float64).abs()  # The lowest integer has no opposite.
    if (sizes > 1 << 63).any():
        raise DataError(f"Column {name!r} has a number that is too large for a time.")
    middle = sizes.quantile(0.5, "higher") or 0
    place, unit = next((at, u) for at, (u, least) in enumerate(_UNITS.items()) if middle >= least)
    if numbers.count():
        notes().say(f"The numbers in {name!r} are read as {unit}.")
    if numbers.dtype.is_float():
        return (numbers * 1000.0 ** (place - 1)).round()
    if not place:
        return numbers // 1000
    scale: int = 1000 ** (place - 1)
    most = _FARTHEST // scale + 1  # Still too large, but it does not wrap around.
    return numbers.clip(-most, most) * scale


def _from_text(frame: pl.DataFrame, table: RawTable, at: int, reading: Reading) -> pl.Series:
    text = frame[str(at)]
    for spelling in [] if reading.date_format else _usual_spellings(text):
        if _parsed(text.head(_SAMPLE), spelling).count() == text.head(_SAMPLE).count():
            times = _parsed(text, spelling)
            if times.count() == text.count():
                return times.dt.epoch("us")
    times = Dates(table, at, reading).read(frame)
    if getattr(times.dtype, "time_zone", None):
        return times.dt.epoch("us")
    sign, hours, minutes = text.str.extract_groups(_OFFSET).struct.unnest()
    ahead = (sign + hours).cast(pl.Int64) * 60 + (sign + minutes).cast(pl.Int64).fill_null(0)
    return times.dt.epoch("us") - ahead.fill_null(0) * 60_000_000


def _usual_spellings(text: pl.Series) -> list[str]:
    """These are many times quicker to read than any that may come, and most so at a fixed width."""
    first = text.head(1).str.join().item()
    spellings = ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%+"]
    if fixed := _FIXED_WIDTH.fullmatch(first):
        between, digits, zone = fixed.groups()
        fraction = f".%{len(digits)}f" if digits else ""
        spellings.insert(0, f"%Y-%m-%d{between}%H:%M:%S{fraction}{zone}")
    return spellings if re.match(r"\d{4}-", first) else []


def _parsed(text: pl.Series, spelling: str) -> pl.Series:
    return text.str.to_datetime(spelling, time_unit="us", strict=False, cache=False)
