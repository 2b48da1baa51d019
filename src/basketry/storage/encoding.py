"""Frames as the bytes of a text file or of a workbook."""

import io
from collections.abc import Callable, Iterable
from decimal import Decimal
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import IO, Any

import polars as pl
import polars.selectors as cs

from basketry.errors import OutputError
from basketry.extras import require

_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767


def as_json(values: pl.Series) -> pl.Series:
    objects = values.to_frame("v").to_struct().struct.json_encode()
    return objects.str.strip_prefix('{"v":').str.strip_suffix("}")


def as_cells(values: pl.Series, for_csv: bool) -> pl.Series:
    """A column of users' data, and its name, in a form that a spreadsheet will not run."""
    if values.dtype.is_nested():
        values = as_json(values).alias(values.name)
    if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        values = values.cast(pl.String)
    if not for_csv:
        return values
    name = _csv_texts(pl.Series([values.name]))[0]
    return (_csv_texts(values) if values.dtype == pl.String else values).alias(name)


def from_cells(texts: pl.Series) -> pl.Series:
    """Without the apostrophe that `as_cells` puts before what looks like a formula."""
    return texts.str.replace(r"^'(\s*[=+@-])", "${1}")


def _csv_texts(texts: pl.Series) -> pl.Series:
    inert = texts.str.replace(r"^\s*[=+@-]", "'${0}").str.replace_all('"', '""')
    return inert.str.replace(r'(?s)^.*[",\r\n].*$', '"${0}"')


def write_text(kind: str, frames: Iterable[pl.DataFrame], file: IO[bytes], **options: Any) -> None:
    """As CSV, with these options of Polars, or as JSON Lines."""
    # Given the file, Polars would bypass gzip, and hide a closed pipe. One buffer serves all the
    # frames, because new memory is slow on first use.
    text = io.BytesIO()
    for at, frame in enumerate(frames):
        text.seek(0)
        if kind == "csv":
            frame.write_csv(text, include_header=not at, **options)
        else:
            frame.write_ndjson(text)
        file.write(text.getbuffer()[: text.tell()])


def write_sheet(
    frames: Iterable[pl.DataFrame],
    rows: int,
    file: IO[bytes],
    add_sheet: Callable[[Any], Any] = lambda book: book.add_worksheet(),
) -> None:
    """`rows` is the height of all the frames together."""
    if rows > _SHEET_ROWS:
        raise OutputError(
            f"A sheet holds {_SHEET_ROWS:,} rows, and there are {rows:,}. Keep fewer, or write "
            "CSV or Parquet."
        )
    xlsxwriter, content = require("xlsxwriter", "xlsx"), io.BytesIO()
    # The rows wait in temporary files, which a failure must not leave behind.
    with TemporaryDirectory(prefix="basketry-") as folder:
        book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder})
        _fill(book, add_sheet(book), frames)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            cause: OSError = error.args[0]
            clear_frames(cause.__traceback__)  # A half-made zip file would complain at exit.
            raise cause from None
    file.write(content.getbuffer())


def _write_decimal(sheet: Any, row: int, column: int, value: Decimal, *_: Any) -> Any:
    """A spreadsheet keeps 15 digits of a number, so a longer one stays exact as text."""
    if len(value.normalize().as_tuple().digits) > 15:
        return sheet.write_string(row, column, f"{value:f}")
    return sheet.write_number(row, column, value)


def _fill(book: Any, sheet: Any, frames: Iterable[pl.DataFrame]) -> None:
    sheet.add_write_handler(str, type(sheet).write_string)  # Never as a formula or a link.
    sheet.add_write_handler(Decimal, _write_decimal)
    row = 0
    for frame in frames:
        if not row:
            sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
        finite = frame.with_columns(pl.when(cs.float().is_finite()).then(cs.float()))
        for cells in finite.iter_rows():
            row += 1
            if sheet.write_row(row, 0, cells):
                raise OutputError(
                    f"A cell holds {_CELL_CHARACTERS:,} characters, so a text or a list of "
                    "items is too long. Write CSV or Parquet."
                )
