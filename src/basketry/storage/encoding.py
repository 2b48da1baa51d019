"""Frames as the bytes of a text file or of a workbook."""

import io
from collections.abc import Callable, Iterable
from typing import IO, Any

import polars as pl
import polars.selectors as cs

from basketry.errors import OutputError
from basketry.extras import require

_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767


def as_json(values: pl.Series) -> pl.Series:
    objects = values.to_frame("v").to_struct().struct.json_encode()
    return objects.str.strip_prefix('{"v":').str.strip_suffix("}")


def write_text(kind: str, frames: Iterable[pl.DataFrame], file: IO[bytes], **options: Any) -> None:
    """As CSV, with these options of Polars, or as JSON Lines."""
    # Polars would go round a gzip stream, and hide a closed pipe. One buffer serves all the
    # frames, because fresh memory is slow to touch.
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
    content, row = io.BytesIO(), 0
    with require("xlsxwriter", "xlsx").Workbook(content, {"constant_memory": True}) as book:
        sheet = add_sheet(book)
        sheet.add_write_handler(str, type(sheet).write_string)  # Never as a formula or a link.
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
    file.write(content.getbuffer())
