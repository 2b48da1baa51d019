"""The events in a table or a web log, as one frame."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import polars as pl

from basketry.errors import DataError, OptionError
from basketry.model.items import clean
from basketry.options.reading import Reading
from basketry.readers.detect.roles import Roles
from basketry.readers.encode.attributes import Attributes, RowAttributes
from basketry.readers.encode.batch import as_items
from basketry.readers.encode.grouping import clean_ids
from basketry.readers.encode.numbering import Numbering
from basketry.readers.formats.frames import as_text, polars_table
from basketry.readers.formats.text_files import STDIN, text_blocks
from basketry.readers.formats.weblog import is_weblog
from basketry.readers.layouts.web_sessions import cleaned_requests
from basketry.readers.raw_table import LINE, RawTable
from basketry.readers.rows import rows_of
from basketry.readers.sources import Source
from basketry.readers.values.timestamps import timestamps
from basketry.runtime.context import guard, loading, notes

_EVENT_BYTES, _LETTER_BYTES = 200, 3
"""About the most that an event, and each letter of its cells, take on the way to baskets."""


class Series:
    """The `customer` and `group` of each `per`."""

    def __init__(self) -> None:
        self._numbering, self._attributes = Numbering("per"), Attributes()

    def add(self, per: pl.Series, rows: RowAttributes) -> None:
        known = per.is_not_null()
        numbers = self._numbering.number(per.filter(known))
        self._attributes.add(rows._replace(cells=rows.cells.filter(known)), numbers)

    def attributes_of(self, per: pl.Series) -> pl.DataFrame | None:
        found = self._attributes.by_basket(self._numbering.size, None)
        return None if found is None else found[self._numbering.number(per)]


def event_log(source: Source, reading: Reading, series: Series) -> pl.DataFrame:
    """Each event's `per`, `time` in microseconds and `item`, and if asked `label` and `value`."""
    if source.paths and _is_log(source.paths[0], reading):
        tables = iter([polars_table("the log", cleaned_requests(source, reading))])
        reading = replace(
            reading,
            time=reading.time or "time",
            item=reading.item or "page",
            per=reading.per or ["session"],
        )
    elif reading.time is None or reading.item is None:
        raise OptionError("layout='events' needs two columns: time= and item=.")
    else:
        tables = source.tables(reading, "layout='events'")
    records = pl.concat(_records(tables, reading, series), how="vertical_relaxed")
    needed = {"time": reading.time, "item": reading.item, "per": " or ".join(reading.per)}
    for column, name in needed.items():
        if name:
            notes().count("Dropped", records[column].null_count(), "line", f"with no {name}.")
            records = records.drop_nulls(column)
    return records


def _is_log(path: Path, reading: Reading) -> bool:
    if path == STDIN or not path.is_file():  # A stream can be read only once.
        return reading.time is None
    try:
        with loading(), closing(text_blocks(path, reading.encoding)) as blocks:
            return is_weblog(next(blocks, b""))
    except DataError:  # It is no text, or the reader of tables will say what is wrong.
        return False


def _records(
    tables: Iterator[RawTable], reading: Reading, series: Series
) -> Iterator[pl.DataFrame]:
    held, event_bytes = 0, _EVENT_BYTES * (1 if reading.value is None else 2)
    for table in tables:
        time, frames = table.find(reading.time, "time"), []
        for frame in _frames(table, time, reading, series):
            held += event_bytes * len(frame) + _LETTER_BYTES * _letters(frame)
            guard().check(held)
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


def _frames(table: RawTable, time: int, reading: Reading, series: Series) -> Iterator[pl.DataFrame]:
    roles = Roles.named_in(table, reading)
    for rows in rows_of(table, roles, reading):
        items = rows.cells[str(roles.item)]
        if items.dtype == pl.Object:
            items = as_text(items)
        items = as_items(items, f"Column {reading.item!r}")
        per = None if rows.keys is None else clean_ids(rows.keys)
        if rows.attributes and per is not None:
            series.add(per, rows.attributes)
        optional = {"label": rows.labels, "value": rows.values}
        yield rows.cells.select(
            LINE,
            str(time),
            item=clean(items) if items.dtype == pl.String else items,
            per=per,
            **{name: column for name, column in optional.items() if column is not None},
        )
