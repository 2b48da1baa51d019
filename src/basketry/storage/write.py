"""Writes a result piece by piece, so that it need never fit in one frame."""

import os
from collections.abc import Iterator
from concurrent.futures import wait
from functools import partial
from itertools import takewhile
from threading import Event
from typing import IO, Any

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from basketry.errors import OptionError
from basketry.feedback import progress
from basketry.model.columns import declared
from basketry.model.result import Result
from basketry.runtime.context import pool, using
from basketry.runtime.forks import require_threads
from basketry.storage.destination import check_destination, refuse_overwriting, writing
from basketry.storage.encoding import as_cells, as_json, write_text
from basketry.storage.formats import as_path, format_of
from basketry.storage.metadata import constant_columns, parquet_metadata
from basketry.storage.pmml.write import write_pmml
from basketry.storage.workbook import write_workbook


def write(result: Result[Any], destination: str | os.PathLike[str]) -> None:
    require_threads()
    path = as_path(destination)
    if path.suffix.lower() == ".html":
        raise OptionError(f"For a page to read in a browser, call report(result, {path.name!r}).")
    check_destination(path)
    # A result that was read from a file may be saved there again.
    sources = result.lists.table.sources
    refuse_overwriting(path, [file for file, holds in sources.items() if holds != result.NOUN])
    writers = {
        "csv": write_csv,
        "jsonl": _write_jsonl,
        "parquet": _write_parquet,
        "xlsx": _write_xlsx,
        "pmml": _write_pmml,
    }
    with writing(path) as file:
        writers[format_of(path)](result, file)


def write_csv(result: Result[Any], file: IO[bytes]) -> None:
    write_text("csv", _with_json_lists(result), file, quote_style="never")


def _write_jsonl(result: Result[Any], file: IO[bytes]) -> None:
    constants = constant_columns(result)
    write_text("jsonl", (b.to_polars().with_columns(**constants) for b in _batches(result)), file)


def _write_parquet(result: Result[Any], file: IO[bytes]) -> None:
    stop = Event()

    def until_stopped(*_: object) -> Iterator[pl.DataFrame]:
        for batch in takewhile(lambda _: not stop.is_set(), _batches(result)):
            yield batch.to_polars()

    frames = register_io_source(until_stopped, schema=result.head(0).to_polars().schema)
    # On this thread, one Ctrl-C would be raised twice: by Polars, and then again by Python.
    with using(threads=1):
        sink = pool().start(partial(frames.sink_parquet, file, metadata=parquet_metadata(result)))
        try:
            sink.result()
        finally:
            stop.set()
            wait([sink])


def _write_xlsx(result: Result[Any], file: IO[bytes]) -> None:
    write_workbook(result, _batches(result), file)


def _write_pmml(result: Result[Any], file: IO[bytes]) -> None:
    write_pmml(result, _batches(result), file)


def _batches(result: Result[Any]) -> Iterator[Result[Any]]:
    done = 0
    with progress("Writing") as show:
        for batch in result.batches():
            yield batch
            done += len(batch)
            show(done / max(1, len(result)))


def _list_columns(result: Result[Any]) -> list[str]:
    return [name for name in result.columns if name in result.sides or name in result.LABELS]


def _joined(texts: pl.Series) -> pl.Series:
    """What stands between the outer brackets of each list, which may be one of lists."""
    if texts.dtype == pl.List(pl.String):
        return texts.list.join(",")
    return "[" + texts.list.eval(pl.element().list.join(",")).list.join("],[") + "]"


def _with_json_lists(result: Result[Any]) -> Iterator[pl.DataFrame]:
    """Frames in which each list is the text of a JSON array, quoted for CSV.

    Many rules share each list, and many lists each item, so each is spelled only once.
    """
    table = result.lists.table
    items = {
        name: as_json(table.names if name in result.LABELS else table.keys)
        for name in _list_columns(result)
    }
    items = {name: texts.str.replace_all('"', '""') for name, texts in items.items()}
    quote = pl.when(pl.first().str.contains('[",]')).then(pl.lit('"')).otherwise(pl.lit(""))
    array = pl.concat_str(quote, pl.lit("["), pl.first(), pl.lit("]"), quote)
    constants = constant_columns(result)
    text = [name for name in result.values if declared(name).dtype == pl.String]
    foreign = {*result.annotations, *text}  # These may hold anything.
    for batch in _batches(result):
        frame = batch.to_polars([name for name in result.columns if name not in items])
        for name, texts in items.items():
            side = batch.sides[result.LABELS.get(name, name)]
            rows, places = np.unique(side, return_inverse=True)
            joined = _joined(result.lists.select(rows).series(texts))
            frame = frame.hstack(joined.to_frame().select(array.alias(name))[places])
        frame = frame[result.columns].with_columns(**constants)
        if foreign:
            frame = pl.DataFrame([as_cells(c, True) if c.name in foreign else c for c in frame])
        yield frame
