"""Writes a plain frame, such as suggestions, in the formats that results are written in."""

import io
from pathlib import Path
from typing import IO

import polars as pl
import polars.selectors as cs

from basketry.errors import OutputError
from basketry.extras import require
from basketry.storage.destination import writing
from basketry.storage.formats import format_of
from basketry.storage.write import SHEET_ROWS, as_json, check_destination

_BATCH_ROWS = 1 << 18
_USERS_TEXT = cs.string() & cs.by_name("cart", "item", "label", require_all=False)


def write_frame(frame: pl.DataFrame, path: Path) -> None:
    check_destination(path)
    with writing(path) as file:
        write_as(format_of(path), frame, file)


def write_as(kind: str, frame: pl.DataFrame, file: IO[bytes]) -> None:
    whole = kind in ("parquet", "xlsx") or frame.is_empty()
    for at, rows in enumerate([frame] if whole else frame.iter_slices(_BATCH_ROWS)):
        content = io.BytesIO()  # Polars would go round a gzip stream, and hide a closed pipe.
        match kind:
            case "csv":
                _with_json(rows, _USERS_TEXT).write_csv(content, include_header=not at)
            case "jsonl":
                rows.write_ndjson(content)
            case "parquet":
                rows.write_parquet(content)
            case "xlsx":
                _write_xlsx(_with_json(rows, cs.empty()), content)
        file.write(content.getbuffer())


def _with_json(frame: pl.DataFrame, texts: cs.Selector) -> pl.DataFrame:
    """Lists as JSON arrays, and these texts too: a spreadsheet sees no formula or date in one."""
    return frame.with_columns(
        *(as_json(column).alias(column.name) for column in frame.select(cs.list())),
        *(("[" + as_json(column) + "]").alias(column.name) for column in frame.select(texts)),
    )


def _write_xlsx(frame: pl.DataFrame, file: IO[bytes]) -> None:
    if frame.height > SHEET_ROWS:
        raise OutputError(
            f"A sheet holds {SHEET_ROWS:,} rows, and there are {frame.height:,}. Write CSV or "
            "Parquet."
        )
    with require("xlsxwriter", "xlsx").Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, type(sheet).write_string)  # Never as a formula or a link.
        sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
        for row, cells in enumerate(frame.fill_nan(None).iter_rows(), 1):
            if sheet.write_row(row, 0, cells):
                raise OutputError("A text is too long for a sheet's cell. Write CSV or Parquet.")
