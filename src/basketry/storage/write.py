"""Writes a result piece by piece, so that its size in a frame never matters."""

import io
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
import polars.selectors as cs
from polars.io.plugins import register_io_source

from basketry.errors import OutputError
from basketry.extras import require
from basketry.feedback import progress
from basketry.kernels.crew import Crew
from basketry.model.result import Result
from basketry.storage.destination import check_writable, writing
from basketry.storage.formats import METADATA_KEY, VERSION, as_path, format_of

SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767


def check_destination(path: Path) -> None:
    if format_of(path) == "xlsx":
        require("xlsxwriter", "xlsx")
    check_writable(path)


def write(result: Result[Any], destination: str | os.PathLike[str]) -> None:
    path = as_path(destination)
    check_destination(path)
    writers = {
        "csv": write_csv,
        "jsonl": _write_jsonl,
        "parquet": _write_parquet,
        "xlsx": _write_xlsx,
    }
    with writing(path) as file:
        writers[format_of(path)](result, file)


def write_csv(result: Result[Any], file: IO[bytes]) -> None:
    for at, frame in enumerate(_with_json_lists(result)):
        text = io.BytesIO()  # Polars would go round a gzip stream, and hide a closed pipe.
        frame.write_csv(text, include_header=not at)
        file.write(text.getbuffer())


def _write_jsonl(result: Result[Any], file: IO[bytes]) -> None:
    for batch in _batches(result):
        text = io.BytesIO()
        batch.to_polars().write_ndjson(text)
        file.write(text.getbuffer())


def _write_parquet(result: Result[Any], file: IO[bytes]) -> None:
    table = result.lists.table
    about = {
        "version": VERSION,
        "kind": result.NOUN,
        "n": result.n,
        "settings": dict(result.settings),
        "cut": result.cut,
        "folds": result.folds,
        "why_empty": result.why_empty,
        "items": table.keys.to_list(),
        "labels": None if table.labels is None else table.labels.to_list(),
        "traits": None
        if table.traits is None
        else table.traits.cast(pl.String).to_dict(as_series=False),
        "ancestors": None if table.ancestors is None else table.ancestors.to_dict(as_series=False),
        "columns": dict(table.columns),
        "missing": table.missing,
    }
    frames = register_io_source(
        lambda *_: (batch.to_polars() for batch in _batches(result)),
        schema=result.head(0).to_polars().schema,
    )
    frames.sink_parquet(file, metadata={METADATA_KEY: json.dumps(about)})


def _write_xlsx(result: Result[Any], file: IO[bytes]) -> None:
    if len(result) > SHEET_ROWS:
        raise OutputError(
            f"A sheet holds {SHEET_ROWS:,} rows, and there are {len(result):,}. Keep fewer, or "
            "write CSV or Parquet."
        )
    xlsxwriter = require("xlsxwriter", "xlsx")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
        sheet = book.add_worksheet(f"{result.NOUN}s")
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(result), len(result.columns) - 1)
        for at, name in enumerate(result.columns):
            sheet.set_column(
                at, at, 40 if name in result.sides or name in result.LABELS else len(name) + 5
            )
        sheet.write_row(0, 0, result.columns, book.add_format({"bold": True}))
        row = 0
        for frame in _with_json_lists(result):
            if frame.select(
                pl.any_horizontal(cs.string().str.len_chars() > _CELL_CHARACTERS).any()
            ).item():
                raise OutputError(
                    f"A cell holds {_CELL_CHARACTERS:,} characters, and a list of items has more. "
                    "Write CSV or Parquet."
                )
            # Every text starts with "[", so none is taken for a formula or a link.
            for cells in frame.with_columns(
                pl.when(cs.float().is_finite()).then(cs.float())
            ).iter_rows():
                row += 1
                sheet.write_row(row, 0, cells)
    file.write(content.getbuffer())


def _batches(result: Result[Any]) -> Iterator[Result[Any]]:
    done = 0
    with progress("Writing") as show:
        for batch in result.batches():
            yield batch
            done += len(batch)
            show(done / max(1, len(result)))


def _with_json_lists(result: Result[Any]) -> Iterator[pl.DataFrame]:
    """Frames in which each list is the text of a JSON array."""
    table = result.lists.table
    lists = {
        name: as_json(table.names if name in result.LABELS else table.keys)
        for name in result.columns
        if name in result.sides or name in result.LABELS
    }
    with Crew() as crew:
        for batch in _batches(result):
            frame = batch.to_polars([name for name in result.columns if name not in lists])
            arrays = {
                name: _json_lists(batch, name, values, crew) for name, values in lists.items()
            }
            yield frame.with_columns(**arrays).select(result.columns)


def _json_lists(result: Result[Any], column: str, values: pl.Series, crew: Crew) -> pl.Series:
    """Many rules share each list, which is so spelled only once."""
    rows, places = np.unique(result.sides[result.LABELS.get(column, column)], return_inverse=True)
    return ("[" + result.lists.select(rows, crew).series(values).list.join(",") + "]").gather(
        places
    )


def as_json(values: pl.Series) -> pl.Series:
    objects = values.to_frame("v").to_struct().struct.json_encode()
    return objects.str.strip_prefix('{"v":').str.strip_suffix("}")
