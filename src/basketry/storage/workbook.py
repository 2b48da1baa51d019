"""A result as a workbook: a table for people, a summary, and a hidden sheet of metadata.

The table is the only copy of the rows, so it is read back as people sorted, cut or added to it.
What only reading needs, such as the lists of items as JSON, is in its hidden columns.
"""

import json
from collections.abc import Iterable
from typing import IO, Any, NamedTuple

import polars as pl

from basketry.model import wording
from basketry.model.columns import COLUMNS, declared
from basketry.model.result import Result
from basketry.storage.encoding import as_cells, as_json, as_plain
from basketry.storage.formats import METADATA_SHEET
from basketry.storage.metadata import metadata_of
from basketry.storage.sheets import CELL_CHARACTERS, add_sheet, add_table, new_workbook
from basketry.storage.summary_sheet import add_summary

_CODES = {"antecedent_labels": "Left codes", "consequent_labels": "Right codes"}


class Shown(NamedTuple):
    column: str
    heading: str
    meaning: str


def write_workbook(result: Result[Any], batches: Iterable[Result[Any]], file: IO[bytes]) -> None:
    listed = _shown(result)
    stored = [n for n in result.columns if n in result.values or declared(n).role == "count"]
    visible = {column for column, _, _ in listed}
    hidden = [*result.sides, *(name for name in stored if name not in visible)]
    shown = _with_distinct_headings(listed, [*hidden, *result.annotations])
    columns = {heading: column for column, heading, _ in shown}
    columns |= {name: name for name in [*result.annotations, *hidden]}
    frames = (_cells(batch, columns, hidden) for batch in batches)
    name = f"{result.NOUN}s".capitalize()
    with new_workbook(file) as book:
        add_table(book, name, frames, len(result), columns, hidden)
        add_summary(book, result, {heading: meaning for _, heading, meaning in shown})
        _add_metadata(book, result, name, shown)


def _shown(result: Result[Any]) -> list[Shown]:
    """The items by name, the usual columns, and any codes of the items."""
    needless = {name for column in result.values for name in declared(column).hides_in_report}
    usual = [
        name
        for name, column in COLUMNS.items()
        if name in result.columns and column.role != "items" and name not in needless
        if (column.meaning or column.screen) and (name != "n" or name in result.counts)
    ]
    labels = [name for name in result.LABELS if name in result.columns]
    shown = [
        Shown(name, *wording.column(result, result.LABELS.get(name, name)))
        for name in dict.fromkeys([*(labels or result.sides), *usual, *result.measures])
    ]
    return shown + [
        Shown(result.LABELS[name], _CODES.get(name, "Codes"), "The same items, by their codes.")
        for name in labels
    ]


def _with_distinct_headings(shown: list[Shown], others: list[str]) -> list[Shown]:
    """Somebody may have added a column with one of our headings."""
    taken, distinct = set(others), []
    for column, heading, meaning in shown:
        while heading in taken:
            heading += "*"
        taken.add(heading)
        distinct.append(Shown(column, heading, meaning))
    return distinct


def _cells(batch: Result[Any], columns: dict[str, str], hidden: list[str]) -> pl.DataFrame:
    frame = batch.to_polars(list(columns.values()))

    def cells(heading: str, name: str) -> pl.Series:
        if batch.LABELS.get(name, name) not in batch.sides:
            return as_cells(frame[name], for_csv=False)
        return (as_json if heading in hidden else as_plain)(frame[name])

    return pl.DataFrame({heading: cells(heading, name) for heading, name in columns.items()})


def _add_metadata(book: Any, result: Result[Any], table: str, shown: list[Shown]) -> None:
    """Its JSON runs along the second row, in as many cells as it needs."""
    headings = {heading: column for column, heading, _ in shown}
    text = json.dumps(metadata_of(result) | {"sheet": table, "headings": headings})
    cells = [text[at : at + CELL_CHARACTERS] for at in range(0, len(text), CELL_CHARACTERS)]
    sheet = add_sheet(book, f"{METADATA_SHEET}{result.NOUN}s")
    sheet.write(0, 0, "Basketry needs this sheet to read the workbook again.")
    sheet.write_row(1, 0, cells)
    sheet.hide()
