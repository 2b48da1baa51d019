"""Writes a result piece by piece, so that its size in a frame never matters."""

import json
import os
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from basketry.feedback import progress
from basketry.kernels.crew import Crew
from basketry.model.result import Result
from basketry.storage.destination import check_destination, writing
from basketry.storage.encoding import as_json, write_sheet, write_text
from basketry.storage.formats import METADATA_KEY, VERSION, as_path, format_of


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
    write_text("csv", _with_json_lists(result, quoted=True), file, quote_style="never")


def _write_jsonl(result: Result[Any], file: IO[bytes]) -> None:
    write_text("jsonl", (batch.to_polars() for batch in _batches(result)), file)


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
    def add_sheet(book: Any) -> Any:
        sheet = book.add_worksheet(f"{result.NOUN}s")
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(result), len(result.columns) - 1)
        for at, name in enumerate(result.columns):
            sheet.set_column(at, at, 40 if name in _list_columns(result) else len(name) + 5)
        return sheet

    write_sheet(_with_json_lists(result, quoted=False), len(result), file, add_sheet)


def _batches(result: Result[Any]) -> Iterator[Result[Any]]:
    done = 0
    with progress("Writing") as show:
        for batch in result.batches():
            yield batch
            done += len(batch)
            show(done / max(1, len(result)))


def _list_columns(result: Result[Any]) -> list[str]:
    return [name for name in result.columns if name in result.sides or name in result.LABELS]


def _with_json_lists(result: Result[Any], *, quoted: bool) -> Iterator[pl.DataFrame]:
    """Frames in which each list is the text of a JSON array, which may be `quoted` for CSV.

    Many rules share each list, and many lists each item, so each is spelled only once.
    """
    table = result.lists.table
    items = {
        name: as_json(table.names if name in result.LABELS else table.keys)
        for name in _list_columns(result)
    }
    quote = pl.lit("")
    if quoted:
        items = {name: texts.str.replace_all('"', '""') for name, texts in items.items()}
        quote = pl.when(pl.first().str.contains('[",]')).then(pl.lit('"')).otherwise(quote)
    array = pl.concat_str(quote, pl.lit("["), pl.first(), pl.lit("]"), quote)
    with Crew() as crew:
        for batch in _batches(result):
            frame = batch.to_polars([name for name in result.columns if name not in items])
            for name, texts in items.items():
                side = batch.sides[result.LABELS.get(name, name)]
                rows, places = np.unique(side, return_inverse=True)
                joined = result.lists.select(rows, crew).series(texts).list.join(",")
                frame = frame.hstack(joined.to_frame().select(array.alias(name))[places])
            yield frame.select(result.columns)
