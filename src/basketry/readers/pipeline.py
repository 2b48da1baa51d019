"""From any source to `Transactions`. Each stage is a package beside this file:

formats → detect → values → layouts → encode → transforms
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from basketry.errors import DataError, OptionError
from basketry.model.result import Result
from basketry.model.transactions import Transactions
from basketry.options.reading import Layout, Reading
from basketry.readers.detect.layouts import choose_roles
from basketry.readers.detect.plausibility import Evidence, note_doubtful_items
from basketry.readers.detect.roles import Roles
from basketry.readers.encode.assemble import assemble
from basketry.readers.encode.attributes import note_gaps
from basketry.readers.encode.batch import Batch
from basketry.readers.encode.own_ids import own_ids
from basketry.readers.formats.files import blaming, open_baskets
from basketry.readers.formats.objects import read_objects
from basketry.readers.layouts import sequences
from basketry.readers.layouts.attribute_table import attribute_table
from basketry.readers.layouts.baskets import basket_rows
from basketry.readers.layouts.documents import document_batches
from basketry.readers.layouts.events import event_windows
from basketry.readers.layouts.onehot import is_matrix, matrix_batches, onehot_rows
from basketry.readers.layouts.order_lines import order_lines
from basketry.readers.layouts.web_sessions import session_batches
from basketry.readers.raw_table import RawTable
from basketry.readers.sources import Source, maps_ids_to_baskets
from basketry.readers.transforms.steps import transformed
from basketry.runtime.context import loading, notes, pool
from basketry.runtime.frozen import updated
from basketry.runtime.memory import LEAST_BUDGET


class Reader(NamedTuple):
    """How a layout is read. One field is set."""

    rows: Callable[[RawTable, Roles, Reading], Iterator[Batch]] | None = None
    """Batches from a table, once the roles of its columns are known."""
    batches: Callable[[Source, Reading], Iterator[Batch]] | None = None
    """Batches from a source of its own kind."""
    whole: Callable[[Source, Reading], Transactions] | None = None
    """For where all the rows are needed before any basket is known."""


def _sequence_batches(source: Source, reading: Reading) -> Iterator[Batch]:
    if reading.per or reading.customer or reading.time:
        return sequences.of_events(source, reading)
    if source.paths or reading.item or hasattr(source.data, "columns"):
        return map(sequences.one_by_one, _basket_batches(source, reading))
    reading.check_format("lists", "lists of sequences, which have no columns")
    return sequences.of_objects(source.data)


LAYOUTS: dict[Layout | None, Reader] = {
    None: Reader(),  # One of the next three, which is worked out for each table.
    "baskets": Reader(rows=basket_rows),
    "long": Reader(rows=order_lines),
    "onehot": Reader(rows=onehot_rows),
    "weblog": Reader(batches=session_batches),
    "sequences": Reader(batches=_sequence_batches),
    "text": Reader(batches=document_batches),
    "links": Reader(batches=document_batches),
    "table": Reader(whole=attribute_table),
    "events": Reader(whole=event_windows),
}


def transactions(
    source: Source, reading: Reading, least_budget: int = LEAST_BUDGET
) -> tuple[Transactions, list[str]]:
    """The baskets, and the notes that this loading added to them."""
    if isinstance(source.data, Result):
        raise OptionError(f"This takes baskets, not {source.data.NOUN}s.")
    if isinstance(source.data, Transactions) and not reading.given():
        return source.data, []
    with loading(not source.in_memory, least_budget):
        data = _as_read(source, reading)
        if data.timeline is None or data is source.data:  # Events are transformed before windows.
            data = transformed(data, reading)
        is_new = not isinstance(source.data, Transactions)
        # Pages and words are not typed by hand, as items and categories are.
        if (is_new or reading.hierarchy) and not LAYOUTS[reading.layout].batches:
            note_doubtful_items(data)
        if is_new and data.attributes is not None:
            note_gaps(data.attributes)
        added = list(notes())
    data = updated(data, notes=(*data.notes, *added), period=reading.period or data.period)
    inputs = [source, *map(Source.of, reading.hierarchy)]
    return data.read_from(file for one in inputs for file in one.input_files()), added


def batches(source: Source, reading: Reading) -> Iterable[Batch]:
    """The baskets, or their parts, a batch at a time. Each call reads the source anew."""
    if own := LAYOUTS[reading.layout].batches:
        return own(source, reading)
    return _basket_batches(source, reading)


def _basket_batches(source: Source, reading: Reading) -> Iterable[Batch]:
    if source.paths:
        return pool().ahead(_from_files(source, reading))
    if frame := source.frame(reading):
        return _from_table(frame, reading)
    return _from_objects(source.data, reading)


def _as_read(source: Source, reading: Reading) -> Transactions:
    if isinstance(source.data, Transactions):
        reading.check_format("loaded", "loaded baskets. Give it to load, with their source")
        return source.data.without_customers() if reading.customer is False else source.data
    if whole := LAYOUTS[reading.layout].whole:
        return whole(source, reading)
    if LAYOUTS[reading.layout].batches:
        ids = own_ids(source.data, reading) if reading.layout == "sequences" else None
        return assemble(batches(source, reading), reading, ids)
    evidence = Evidence(reading, bool(source.paths))
    data = assemble(
        evidence.watching(batches(source, reading)), reading, own_ids(source.data, reading)
    )
    evidence.check(data)
    return data


def _from_files(source: Source, reading: Reading) -> Iterator[Batch]:
    for path in source.start_reading():
        with blaming(path):
            opened = open_baskets(path, reading)
            yield from _from_table(opened, reading) if isinstance(opened, RawTable) else opened


def _from_table(table: RawTable, reading: Reading) -> Iterator[Batch]:
    roles = choose_roles(table, reading)
    read = LAYOUTS[roles.layout].rows
    assert read
    return read(table, roles, reading)


def _from_objects(data: Any, reading: Reading) -> Iterable[Batch]:
    """Lists of items, or a matrix."""
    if isinstance(reading.weight, str) or reading.layout == "long":
        raise OptionError(
            "This data has no columns, so it takes no column names and no layout='long'."
        )
    if maps_ids_to_baskets(data, reading):
        data = data.values()
    if is_matrix(data, reading):
        reading.check_format("matrix", "a matrix")
        return matrix_batches(data, reading)
    reading.check_format("lists", "lists of items, which unlike a frame or a file have no columns")
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise DataError(f"Cannot read baskets from a {type(data).__name__}.")
    return read_objects(data)
