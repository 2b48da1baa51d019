"""Frames as sheets for people: with number formats, widths, and a frozen header with filters."""

import io
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import IO, Any

import numpy as np
import polars as pl
import polars.selectors as cs

from basketry.errors import OutputError
from basketry.extras import require
from basketry.model.columns import COLUMNS, style_of
from basketry.runtime.arrays import Array

INFINITY = 9e307
"""A sheet has no infinity. This sorts and filters like it, and its format shows it as ∞."""
CELL_CHARACTERS = 32_767
HEADING = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3A5F"}
TEXT = {"num_format": "@", "text_wrap": True, "valign": "top"}

_SHEET_ROWS = 1_048_575
_WIDEST, _MARGIN = 60, 3
_LINE_POINTS, _TALLEST = 15, 409


@contextmanager
def new_workbook(file: IO[bytes]) -> Iterator[Any]:
    """Yield a workbook of XlsxWriter, whose sheets must be filled from the top down."""
    xlsxwriter, content = require("xlsxwriter", "xlsx"), io.BytesIO()
    # The rows wait in temporary files, which a failure must not leave behind.
    # Windows cannot remove those that are still open, and that error would hide the first.
    with TemporaryDirectory(prefix="basketry-", ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder})
        yield book
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            cause: OSError = error.args[0]
            clear_frames(cause.__traceback__)  # A half-made zip file would complain at exit.
            raise cause from None
    file.write(content.getbuffer())


def add_sheet(book: Any, name: str | None) -> Any:
    sheet = book.add_worksheet(name)
    sheet.add_write_handler(str, type(sheet).write_string)  # Never as a formula or a link.
    sheet.add_write_handler(float, _write_float)
    sheet.add_write_handler(Decimal, _write_decimal)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    return sheet


def add_table(
    book: Any,
    name: str | None,
    frames: Iterable[pl.DataFrame],
    rows: int,
    columns: Mapping[str, str],
    hidden: Collection[str] = (),
) -> None:
    """`rows` is the height of all the frames together. The first decides how a column looks.

    The frames have the headings for names, and `columns` says which column each stands for.
    """
    if rows > _SHEET_ROWS:
        raise OutputError(
            f"A sheet holds {_SHEET_ROWS:,} rows, and there are {rows:,}. Keep fewer, or write "
            "CSV or Parquet."
        )
    sheet, row = add_sheet(book, name), 0
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.autofilter(0, 0, rows, len(columns) - 1)
    make_room(sheet, 0, 2)  # A filter's button then lies under its heading, and not on it.
    widths: dict[str, int] = {}
    for frame in frames:
        for at, heading in enumerate([] if widths else frame.columns):
            values = frame[heading].alias(columns[heading])
            widths[heading] = _lay_out(book, sheet, at, values, heading, heading in hidden)
        lines = np.ones(frame.height)
        for texts in frame.select(cs.string()).drop(hidden, strict=False):
            lines = np.maximum(lines, lines_of(texts, widths[texts.name]))
        finite = frame.with_columns(cs.float().fill_nan(None).clip(-INFINITY, INFINITY))
        for cells, height in zip(finite.iter_rows(), lines.tolist(), strict=True):
            make_room(sheet, row := row + 1, height)
            if sheet.write_row(row, 0, cells):
                raise OutputError(
                    f"A cell holds {CELL_CHARACTERS:,} characters, so a text or a list of "
                    "items is too long. Write CSV or Parquet."
                )


def lines_of(texts: pl.Series, width: int) -> Array:
    """About how many lines each text takes in a column. A word may not fit at a line's end."""
    widths = _widths(texts)
    lines: Array = np.where(widths <= width - _MARGIN, 1, np.ceil(widths / (0.9 * width)))
    return lines


def make_room(sheet: Any, row: int, lines: float) -> None:
    """Excel would find the height of a row that wraps, but LibreOffice does not."""
    if lines > 1:
        sheet.set_row(row, min(_LINE_POINTS * lines, _TALLEST))


def _widths(texts: pl.Series) -> Array:
    """In the unit of a column's width, which is a digit."""
    capitals, wide = r"\p{Lu}", r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"
    extra = 0.25 * texts.str.count_matches(capitals) + 1.2 * texts.str.count_matches(wide)
    return (0.88 * texts.str.len_chars() + extra).fill_null(0).to_numpy()


def _lay_out(book: Any, sheet: Any, at: int, values: pl.Series, heading: str, hide: bool) -> int:
    """Give a column its heading and its format. Return its width."""
    style: dict[str, Any]
    if values.dtype.is_numeric():
        code, characters = _number_format(values)
        style = {"num_format": code, "valign": "top", "align": "right"}
    else:
        characters = math.ceil(_widths(values.cast(pl.String)).max(initial=0))
        # A hidden text that wrapped would make its row tall.
        style = TEXT | {"text_wrap": not hide, "align": "left", "indent": int(at > 0)}
    width = min(_WIDEST, max(characters, len(heading)) + _MARGIN)
    sheet.set_column(at, at, width, book.add_format(style), {"hidden": hide})
    sheet.write(0, at, heading, book.add_format(style | HEADING | {"num_format": "@"}))
    return width


def _number_format(values: pl.Series) -> tuple[str, int]:
    """A format that shows three digits of most values, and the characters that it needs."""
    if values.name not in COLUMNS:  # It may be a year, or a code.
        return "General", 11
    if (style := style_of(values.name)) == "chance":
        return '[<0.001]"< 0.001";0.000', 7
    sizes = values.cast(pl.Float64).abs()
    usual = sizes.filter(sizes.is_finite() & (sizes > 0))
    low, high = usual.quantile(0.25) or 1, usual.quantile(1) or 1
    places = 2 if style == "money" else 2 - math.floor(math.log10(low))
    if style == "share":
        code = _with_places(max(1, places - 2)) + "%"
        if sizes.is_infinite().any():  # A format has room for only two conditions.
            return f'[>{10**15}]"∞";{code}', len(code)
        # "100.0%" would say that there is no exception.
        return f'[>=1]{code};[>=0.9995]">99.9%";{code}', len(code)
    if not values.dtype.is_float():
        places = getattr(values.dtype, "scale", 0)
    code = _with_places(places)
    characters = len(f"{-high:,.0f}") + len(code.removeprefix("#,##0"))
    if sizes.is_infinite().any():
        code = f'[>{10**15}]"∞";[<-{10**15}]"-∞";{code}'
    return code, characters


def _with_places(places: int) -> str:
    return "#,##0." + "0" * min(places, 9) if places > 0 else "#,##0"


class _AllDigits(float):
    """XlsxWriter formats a number to 16 digits, and a float needs 17 to come back the same."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


def _write_float(sheet: Any, row: int, column: int, value: float, *style: Any) -> Any:
    return sheet.write_number(row, column, _AllDigits(value), *style)


def _write_decimal(sheet: Any, row: int, column: int, value: Decimal, *_: Any) -> Any:
    """A spreadsheet keeps 15 digits of a number, so a longer one stays exact as text."""
    if len(value.normalize().as_tuple().digits) > 15:
        return sheet.write_string(row, column, f"{value:f}")
    return sheet.write_number(row, column, value)
