"""One column of a table: whether it holds numbers, categories or ids, and which cells are gaps."""

import re

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.feedback import first_few, plural
from basketry.model.items import clean
from basketry.model.lists import CODE
from basketry.options.reading import Reading
from basketry.readers.detect import heuristics
from basketry.readers.encode.numbering import Numbering
from basketry.readers.formats.frames import as_text
from basketry.readers.raw_table import RawTable
from basketry.readers.values.spellings import Numbers, as_floats, either_number
from basketry.runtime.arrays import Array
from basketry.runtime.context import notes

_ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|uuid|guid))|.*[a-z](Id|ID)")
_MAY_BE_VALUES = {"none", "-"}  # Such as a garage of "None". Among numbers they are gaps.
_PADDED = 0.02  # Numbers are codes, such as postal ones, if over this share have a leading zero.
_WIDE_DIGITS = {chr(ord(own) + 0xFEE0): own for own in "0123456789.,-"}  # As typed in East Asia.
_EXACT = 1 << 53


class Column:
    def __init__(self, table: RawTable, at: int, categorical: bool, reading: Reading) -> None:
        self._table, self._at, self._reading = table, at, reading
        self._categorical = categorical or at in table.category_columns
        self._coded_by: str | None = None
        self._numbering = Numbering("value")
        self._cells: list[Array] = [np.empty(0, CODE)]
        self.name = clean(pl.Series([str(table.names[at])]))[0] or f"column_{at + 1}"

    def add(self, cells: pl.Series) -> None:
        if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
            raise DataError(
                f"Column {self.name!r} holds values of type {cells.dtype}. Choose the others with "
                "columns=."
            )
        self._categorical |= cells.dtype in (pl.Categorical, pl.Enum)
        self._cells.append(
            self._numbering.number(cells if cells.dtype.is_numeric() else as_text(cells))
        )

    def take_cells(self) -> Array:
        """Each row's index into `values()`."""
        cells, self._cells = np.concatenate(self._cells), []
        return cells

    def values(self, rows: int) -> pl.DataFrame | None:
        """Each distinct cell as `text` or as a `number`; a gap has neither. None for ids."""
        raw = self._numbering.values()
        counts = pl.Series(np.bincount(np.concatenate(self._cells), minlength=len(raw)))
        values = self._read_numeric(raw) if raw.dtype.is_numeric() else self._read_text(raw, counts)
        known = values["text"].is_not_null() | values["number"].is_not_null()
        if not self._reading.columns and self._holds_ids(values.filter(known), rows):
            self._say("is left out: it looks like ids. To keep it, name it in columns=.")
            return None
        if self._coded_by:
            self._say(f"has numbers that are taken for codes, by {self._coded_by}.")
        return values

    def _read_numeric(self, raw: pl.Series) -> pl.DataFrame:
        numbers = self._without_gaps(as_floats(raw))
        if self._are_codes(numbers.filter(raw.dtype.is_integer() & numbers.is_not_null())):
            return _values(
                text=raw.cast(pl.String).str.strip_suffix(".0").set(numbers.is_null(), None)
            )
        return _values(number=numbers)

    def _read_text(self, raw: pl.Series, counts: pl.Series) -> pl.DataFrame:
        text = self._without_words(clean(raw), counts, heuristics.MISSING_WORDS - _MAY_BE_VALUES)
        bare = text.str.strip_suffix("%")
        if (bare.str.len_bytes() != bare.str.len_chars()).any():
            bare = bare.str.replace_many(_WIDE_DIGITS)
        numbers = bare.cast(pl.Float64, strict=False)
        spelled = (numbers.is_null() & bare.str.contains(r"\d")).arg_true()
        numbers = numbers.scatter(spelled, either_number(bare.gather(spelled)))
        is_number = numbers.is_not_null()
        numeric = int(counts.filter(is_number).sum())
        if 2 * numeric <= counts.filter(text.is_not_null()).sum():
            return _values(text=text)
        padded = counts.filter(is_number & text.str.contains(r"^0\d")).sum() > _PADDED * numeric
        if self._are_codes(numbers.filter(bare.str.contains(r"^\d{16,}$")), padded):
            return _values(text=text)

        cells = bare.set(~is_number, "").to_frame(str(self._at))
        numbers = Numbers(self._table, self._at, self._reading).read(cells)
        others = self._without_words(text.set(is_number, None), counts, _MAY_BE_VALUES)
        if odd := others.drop_nulls().unique(maintain_order=True).to_list():
            cells_of_text = plural(int(counts.filter(others.is_not_null()).sum()), "cell")
            self._say(
                f"is numeric but for {cells_of_text}: {first_few(map(repr, odd), len(odd), 3)}. "
                "Each of those is an item of its own, unless missing= names it."
            )
        return _values(text=others, number=self._without_gaps(numbers))

    def _are_codes(self, integers: pl.Series, padded: bool = False) -> bool:
        """Whether the numbers are codes and not quantities. If so, records the reason."""
        if self._categorical:
            return True
        reasons = {
            "its name": self._named_id,
            "their leading zeros": padded,
            "their length": (integers.abs() >= _EXACT).any(),
        }
        self._coded_by = next((reason for reason, holds in reasons.items() if holds), None)
        return bool(self._coded_by)

    def _without_words(
        self, text: pl.Series, counts: pl.Series, words: set[str] | frozenset[str]
    ) -> pl.Series:
        given = [str(word).strip().lower() for word in self._reading.missing]
        gaps = text.str.to_lowercase().is_in(given or list(words)).fill_null(False)
        for word, cells in zip(text.filter(gaps), counts.filter(gaps), strict=True):
            notes().count("Read", cells, "cell", f"of {word!r} as missing.")
        return text.set(gaps, None)

    def _without_gaps(self, numbers: pl.Series) -> pl.Series:
        marks = pl.Series(map(str, self._reading.missing), dtype=pl.String)
        gaps = numbers.is_in(marks.cast(pl.Float64, strict=False).drop_nulls().implode())
        return numbers.set(gaps.fill_null(False), None)

    @property
    def _named_id(self) -> bool:
        name = self._table.names[self._at]
        return self._at in self._table.index_columns or bool(
            _ID_NAME.fullmatch(str(name)) or not str(name).strip()
        )

    def _holds_ids(self, values: pl.DataFrame, rows: int) -> bool:
        distinct, numbers = values.height, values["number"].drop_nulls().to_numpy()
        if self._named_id or heuristics.names_id(self.name):
            return 2 * distinct > rows > 1
        if len(numbers):  # Numbers are ids only if they go up by 1 from row to row.
            counting = len(numbers) == rows and (numbers[1:] == numbers[:-1] + 1).all()
            return bool(counting and (rows >= 1000 or (rows >= 20 and numbers[0] in (0, 1))))
        return distinct >= max(20, 0.9 * rows)

    def _say(self, what: str) -> None:
        notes().say(f"Column {self.name!r} {what}")


def _values(**columns: pl.Series) -> pl.DataFrame:
    frame = pl.DataFrame(columns)
    kinds = {"text": pl.String, "number": pl.Float64}
    return frame.select(
        frame.get_column(n, default=pl.repeat(None, frame.height, dtype=k, eager=True)).alias(n)
        for n, k in kinds.items()
    )
