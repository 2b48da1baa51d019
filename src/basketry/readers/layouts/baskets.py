"""From a table to batches of baskets."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from basketry.errors import DataError
from basketry.model.transactions import ID_JOINER
from basketry.options.reading import Reading
from basketry.readers.detect import heuristics
from basketry.readers.detect.layouts import choose_roles
from basketry.readers.encode.batch import Batch, as_items, as_weights
from basketry.readers.encode.grouping import clean_ids
from basketry.readers.formats.frames import as_lists, as_text
from basketry.readers.formats.objects import python_items
from basketry.readers.layouts.list_cells import listed_batch
from basketry.readers.layouts.onehot import onehot_batch
from basketry.readers.raw_table import LINE, REST, RawTable
from basketry.readers.values.spellings import Numbers
from basketry.readers.values.where import Condition
from basketry.runtime.notes import Notes


class TableReader:
    def __init__(self, table: RawTable, reading: Reading) -> None:
        reading.refuse("a source with named columns", "item_names")
        self._table, self._reading, self._notes = table, reading, reading.notes
        self._roles = roles = choose_roles(table, reading)
        self._condition = Condition(table, roles, reading) if reading.where else None
        self._weights = None if roles.weight is None else Numbers(table, roles.weight, reading)
        self._values = None if roles.value is None else Numbers(table, roles.value, reading)
        self._in_rows = roles.layout == "baskets" and roles.item is None
        self._in_rest = self._in_rows and (table.is_text or not roles.columns)
        """Whether the items are the cells of all the columns that are not read by name."""
        self._spells_zeros = (
            table.is_text
            and roles.layout == "onehot"
            and any(
                row[at].casefold() in heuristics.FALSE_WORDS
                for row in table.sample()
                for at in roles.columns
                if at < len(row)
            )
        )
        quantities = [at for at, name in enumerate(table.names) if heuristics.names_quantity(name)]
        self._quantities = quantities[:1] if roles.layout == "long" else []

    def __iter__(self) -> Iterator[Batch]:
        for frame in self._table.read(self._columns(), self._in_rest):
            if self._roles.layout == "onehot":
                if 0 not in self._roles.columns:
                    frame = without_totals(frame, self._notes)
                frame = self._without_remarks(frame)
            if self._condition:
                frame = self._condition.apply(frame)
            keys = (
                basket_keys(frame, self._table, self._roles.basket) if self._roles.basket else None
            )
            weights = None
            if self._weights:
                weights = as_weights(self._weights.read(frame), f"Column {self._reading.weight!r}")
            yield replace(self._items(frame), keys=keys, lines=frame[LINE], weights=weights)

    def _columns(self) -> list[int]:
        roles, table = self._roles, self._table
        columns = [
            *roles.taken,
            *self._quantities,
            *(self._condition.columns if self._condition else ()),
        ]
        if not self._in_rest:
            columns += [at for at in roles.columns if self._in_rows or at not in table.sparse]
        elif roles.columns:
            columns += [at for at in range(len(table.names)) if at not in roles.columns]
        return list(dict.fromkeys(columns))

    def _items(self, frame: pl.DataFrame) -> Batch:
        roles, table = self._roles, self._table
        if roles.layout == "onehot":
            return onehot_batch(frame, table, roles.columns, self._reading)
        cells = self._row_cells(frame) if self._in_rows else frame[str(roles.item)]
        if roles.layout == "baskets":
            blank_is_no_basket = (
                self._in_rows and table.is_text and not (roles.taken or roles.item_separator)
            )
            return replace(
                listed_batch(cells, roles.item_separator, table.source),
                skip_empty=blank_is_no_basket,
            )

        name = table.names[roles.item or 0]
        items = (
            python_items(cells.to_list())
            if cells.dtype == pl.Object
            else as_items(cells, f"Column {name!r}")
        )
        for column in self._quantities:
            self._count_returns(frame[str(column)], str(table.names[column]))
        labels = None if roles.label is None else as_text(frame[str(roles.label)])
        values = self._values.floats(frame) if self._values else None
        return Batch(_called(items, name), labels=labels, values=values, skip_empty=True)

    def _row_cells(self, frame: pl.DataFrame) -> pl.Series:
        """In text, a column of items is read by name only if `where=` needs it too."""
        named = [at for at in self._roles.columns if str(at) in frame]
        if not named:
            return frame[REST]
        cells = as_lists(frame, named, self._table.names)
        return cells.list.concat(frame[REST]) if self._in_rest else cells

    def _without_remarks(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Where a file spells out its zeros, a row with no value at all is a footer or the like."""
        if not self._spells_zeros:
            return frame
        columns, blank = list(map(str, self._roles.columns)), ["", "-"]
        if not frame[columns[0]].is_in(blank).any():
            return frame
        kept = frame.filter(~pl.all_horizontal(pl.col(columns).is_in(blank)))
        self._notes.count("Skipped", frame.height - kept.height, "row", "with no values.")
        return kept

    def _count_returns(self, quantities: pl.Series, name: str) -> None:
        if quantities.dtype == pl.String:
            returns = int(quantities.str.starts_with("-").sum())
        else:
            returns = int((quantities < 0).sum()) if quantities.dtype.is_numeric() else 0
        self._notes.negative_quantities += returns
        self._notes.count(
            "Kept",
            returns,
            "line",
            f"with a negative {name}. To drop returns, pass where='{name} > 0'.",
        )


def without_totals(frame: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """A last row that alone starts with "Total" is no basket."""
    if "0" not in frame or not frame.height or not heuristics.names_total(last := frame["0"][-1]):
        return frame
    is_total = (as_text(frame["0"]) == last).sum() == 1
    notes.count("Skipped", is_total, "row", "of totals.")
    return frame[:-1] if is_total else frame


def basket_keys(frame: pl.DataFrame, table: RawTable, columns: Sequence[int]) -> pl.Series:
    parts = [_key_part(frame[str(at)]) for at in columns]
    name = " or ".join(str(table.names[at]) for at in columns)
    if len(parts) == 1:
        return _called(parts[0], name)
    joined = pl.concat_str(map(clean_ids, parts), separator=ID_JOINER)
    return _called(pl.select(joined).to_series(), name)


def _called(values: pl.Series, name: object) -> pl.Series:
    """For messages. Polars would take a name such as "^x$" for a pattern."""
    return values.alias(str(name).removeprefix("^"))


def _key_part(values: pl.Series) -> pl.Series:
    if values.dtype.is_nested():
        raise DataError(f"A basket id cannot be a {values.dtype}. Choose another column.")
    if values.dtype.is_numeric():
        with suppress(DataError):
            return as_items(values, "")
        values = values.fill_nan(None) if values.dtype.is_float() else values
    return as_text(values)
