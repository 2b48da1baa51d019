"""Sums of money as people write them, such as 1.234,50, £3 and (2.00), read as exact decimals."""

from functools import partial

import polars as pl

from basketry.model.amounts import MOST_DECIMALS, with_fewest_decimals
from basketry.options.reading import Reading
from basketry.readers.formats.frames import as_text
from basketry.readers.raw_table import RawTable
from basketry.readers.values.spellings import Values, as_floats, plain_numbers

_EXACT = pl.Decimal(38, MOST_DECIMALS)
_CODE = r"^[A-Z]{3}\b|\b[A-Z]{3}$"  # Such as EUR.
_LEAST_DECIMALS = 3  # Polars gives a quotient six more, which makes all that are kept.
_LARGEST = 1e28
_FIFTEEN_DIGITS = 10 ** (15 - MOST_DECIMALS)  # With all its decimals, a smaller sum has no more.


class Money(Values):
    NOUN, KIND = "a number", pl.Decimal(38, _LEAST_DECIMALS)

    def __init__(self, table: RawTable, column: int, reading: Reading) -> None:
        marks = reading.decimal or ".,"
        super().__init__(table, column, {f"decimal={m!r}": partial(_money, m) for m in marks})
        # Where commas separate cells, 1.234 has a decimal point. Beside semicolons it may not.
        self._point_is_decimal = marks == "." or (marks == ".," and table.separator in (",", None))
        self._currency: str | None = None

    def read(self, frame: pl.DataFrame) -> pl.Series:
        cells = frame[str(self._column)]
        if not cells.dtype.is_numeric():
            frame = frame.with_columns(cells := as_text(cells))
            plain = cells.cast(_EXACT if self._point_is_decimal else pl.Int64, strict=False)
            if plain.count() < (cells != "").sum():
                self._check_currency(frame)
                plain = super().read(frame)
            cells = plain
        return with_fewest_decimals(exact(cells), _LEAST_DECIMALS)

    def _check_currency(self, frame: pl.DataFrame) -> None:
        cells = frame[str(self._column)].unique(maintain_order=True)
        cells = cells.filter(cells.str.contains(r"\d"))
        signs = cells.str.strip_chars().str.extract(rf"\p{{Sc}}|{_CODE}", 0)
        self._currency = self._currency or next(iter(signs.drop_nulls()), None)
        if self._currency and len(others := cells.filter(signs != self._currency)):
            fault = f"is not in {self._currency}, as earlier cells are. Convert it first."
            raise self.fault(frame, others[0], fault)


def exact(numbers: pl.Series) -> pl.Series:
    """As decimals, or null. A float's last digits are noise: 6 * 2.55 is 15.299999999999999."""
    if not numbers.dtype.is_float():
        return numbers.cast(_EXACT, strict=False)
    floats = as_floats(numbers)
    decimals = floats.cast(_EXACT, strict=False)
    if (floats.abs() < _FIFTEEN_DIGITS).all() and decimals.cast(pl.Float64).equals(floats):
        return decimals  # There is no noise, and going through text takes ten times as long.
    finite = floats.set((floats.abs() >= _LARGEST).fill_null(False), None)
    return finite.round_sig_figs(15).cast(pl.String).cast(_EXACT, strict=False)


def _money(decimal: str, text: pl.Series) -> pl.Series:
    return plain_numbers(decimal, text.str.replace(_CODE, "")).cast(_EXACT, strict=False)
