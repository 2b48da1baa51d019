"""Writes a plain frame, such as suggestions, in the formats that results are written in."""

from pathlib import Path
from typing import IO

import polars as pl
import polars.selectors as cs

from basketry.storage.destination import check_destination, writing
from basketry.storage.encoding import as_cells, as_json, as_plain, write_text
from basketry.storage.formats import as_path, format_of
from basketry.storage.sheets import add_table, new_workbook

_BATCH_ROWS = 1 << 18
_USERS_TEXT = cs.string() & cs.by_name("cart", "item", "label", require_all=False)


def check_frame_destination(path: Path) -> None:
    format_of(path, but="pmml")  # It holds only rules or itemsets.
    check_destination(path)


def write_frame(frame: pl.DataFrame, destination: Path, plain: bool = False) -> None:
    path = as_path(destination)
    check_frame_destination(path)
    with writing(path) as file:
        write_as(format_of(path), frame, file, plain)


def write_as(kind: str, frame: pl.DataFrame, file: IO[bytes], plain: bool = False) -> None:
    """In a `plain` CSV file, users' text is not inside JSON arrays."""
    batches = (frame.slice(at, _BATCH_ROWS) for at in range(0, max(1, frame.height), _BATCH_ROWS))
    match kind:
        case "csv" if plain:
            cells = (pl.DataFrame([as_cells(c, for_csv=True) for c in rows]) for rows in batches)
            write_text(kind, cells, file, quote_style="never")
        case "csv":
            write_text(kind, (_with_json(rows, _USERS_TEXT) for rows in batches), file)
        case "jsonl":
            write_text(kind, batches, file)
        case "parquet":
            frame.write_parquet(file)
        case "xlsx":
            with new_workbook(file) as book:
                columns = {name: name for name in frame.columns}
                add_table(book, None, map(_with_plain_lists, batches), frame.height, columns)


def _with_plain_lists(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(map(as_plain, frame.select(cs.list())))


def _with_json(frame: pl.DataFrame, texts: cs.Selector) -> pl.DataFrame:
    """Lists as JSON arrays, and these texts too: a spreadsheet sees no formula or date in one."""
    return frame.with_columns(
        *(as_json(column).alias(column.name) for column in frame.select(cs.list())),
        *(("[" + as_json(column) + "]").alias(column.name) for column in frame.select(texts)),
    )
