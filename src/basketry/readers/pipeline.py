"""From any source to transactions."""

import math
from typing import Any

from basketry.errors import OptionError
from basketry.model.result import Result
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.readers.encode.assemble import assemble
from basketry.readers.encode.own_ids import assemble_with_ids, own_ids
from basketry.readers.layouts.attribute_table import read_columns
from basketry.readers.layouts.events import read_events
from basketry.readers.sources import names_files, read, tables_of
from basketry.readers.transforms.steps import transformed
from basketry.runtime.threads import Crew

_FOR_LOADED = {"exclude", "max_basket_size", "hierarchy", "level"}


def transactions(source: Any, reading: Reading, crew: Crew) -> Transactions:
    if isinstance(source, Result):
        raise OptionError(f"This takes baskets, not {source.NOUN}s.")
    if not names_files(source):
        reading.room.budget = math.inf  # It is in memory already.
    if isinstance(source, Transactions):
        reading.refuse("loaded baskets", *reading.given() - _FOR_LOADED)
        return transformed(source, reading, crew) if reading.given() else source
    if reading.layout == "table":
        tables = tables_of(source, reading, "layout='table'")
        return transformed(read_columns(tables, reading, crew), reading, crew)
    if reading.layout == "events":
        return read_events(source, reading, crew)
    batches = read(source, reading)
    if (ids := own_ids(source, reading)) is not None:
        return assemble_with_ids(batches, ids, reading, crew)
    return assemble(batches, reading, crew)
