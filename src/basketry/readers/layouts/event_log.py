"""The events in a table or a web log, as one frame."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from basketry.errors import DataError, OptionError
from basketry.model.items import clean
from basketry.options.reading import Reading
from basketry.readers.detect.roles import Roles
from basketry.readers.encode.batch import as_items
from basketry.readers.encode.grouping import clean_ids
from basketry.readers.formats.files import blaming
from basketry.readers.formats.frames import as_text, polars_table
from basketry.readers.formats.text_files import STDIN, text_blocks
from basketry.readers.formats.weblog import is_weblog
from basketry.readers.layouts.baskets import basket_keys
from basketry.readers.layouts.web_sessions import cleaned_requests
from basketry.readers.raw_table import LINE, RawTable
from basketry.readers.sources import paths_in, tables_of
from basketry.readers.values.spellings import Numbers
from basketry.readers.values.timestamps import timestamps
from basketry.readers.values.where import Condition
from basketry.runtime.notes import Notes

_EVENT_BYTES, _LETTER_BYTES = 200, 3
"""About the most that an event, and each letter of its cells, take on the way to baskets."""


def event_records(source: Any, reading: Reading) -> pl.DataFrame:
    """Each event's `per`, `time` in microseconds and `item`, and if asked `label` and `value`."""
    if (paths := paths_in(source)) and _is_log(paths[0], reading):
        reading.refuse("a web log", "separator", "header", "sheet", "date_format", "decimal")
        tables = iter([polars_table("the log", cleaned_requests(paths, reading))])
        reading = replace(
            reading,
            time=reading.time or "time",
            item=reading.item or "page",
            per=reading.per or ["session"],
        )
    else:
        reading.refuse("events that are not in a web log", "client", "idle", "keep")
        if reading.time is None or reading.item is None:
            raise OptionError("layout='events' needs two columns: time= and item=.")
        tables = tables_of(source, reading, "layout='events'")
        reading.room.size = sum(path.stat().st_size for path in paths if path.is_file())
    records = pl.concat(_records(tables, reading), how="vertical_relaxed")
    needed = {"time": reading.time, "item": reading.item, "per": " or ".join(reading.per)}
    for column, name in needed.items():
        if name:
            reading.notes.count("Dropped", records[column].null_count(), "line", f"with no {name}.")
            records = records.drop_nulls(column)
    return records


def _is_log(path: Path, reading: Reading) -> bool:
    if path == STDIN or not path.is_file():  # A stream can be read only once.
        return reading.time is None
    try:
        with closing(text_blocks(path, reading.encoding, Notes())) as blocks:
            return is_weblog(next(blocks, b""))
    except DataError:  # It is no text, or the reader of tables will say what is wrong.
        return False


def _records(tables: Iterator[RawTable], reading: Reading) -> Iterator[pl.DataFrame]:
    held, event_bytes = 0, _EVENT_BYTES * (1 if reading.value is None else 2)
    for table in tables:
        time, frames = table.find(reading.time, "time"), []
        with blaming(table.source):
            for frame in _frames(table, time, reading):
                held += event_bytes * len(frame) + _LETTER_BYTES * _letters(frame)
                reading.room.check(held)
                # Copies, which let go of the block of text that they came from.
                frames.append(frame.with_columns(pl.col(pl.String) + ""))
        if not frames:
            raise DataError(f"{table.source} has no events.")
        records = pl.concat(frames)
        # All at once, since the last date may be the one that tells days from months.
        times = timestamps(records, table, time, reading)
        yield records.with_columns(time=times).drop(LINE, str(time))


def _letters(frame: pl.DataFrame) -> int:
    return int(frame.select(pl.col(pl.String)).estimated_size())


def _frames(table: RawTable, time: int, reading: Reading) -> Iterator[pl.DataFrame]:
    roles = replace(
        Roles.named_in(table, reading), basket=[table.find(name, "per") for name in reading.per]
    )
    condition = Condition(table, roles, reading) if reading.where else None
    values = None if roles.value is None else Numbers(table, roles.value, reading)
    needed = [time, *roles.taken, *(condition.columns if condition else ())]
    for frame in table.read(list(dict.fromkeys(needed)), False):
        frame = condition.apply(frame) if condition else frame
        items = frame[str(roles.item)]
        items = (
            as_text(items)
            if items.dtype == pl.Object
            else as_items(items, f"Column {reading.item!r}")
        )
        columns: dict[str, Any] = {
            "item": clean(items.cast(pl.String)),
            "per": clean_ids(basket_keys(frame, table, roles.basket)) if roles.basket else None,
        }
        if roles.label is not None:
            columns["label"] = as_text(frame[str(roles.label)])
        if values:
            columns["value"] = values.floats(frame)
        yield frame.select(LINE, str(time), **columns)
