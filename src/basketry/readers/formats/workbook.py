"""Reads a workbook's sheet by way of CSV, so that titles and headers are found in the same way."""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from basketry.errors import DataError, OptionError
from basketry.feedback import first_few
from basketry.options.reading import Reading
from basketry.readers.detect.asking import ask
from basketry.readers.detect.heuristics import TITLE_ROWS, folded, row_with
from basketry.readers.formats import unread
from basketry.readers.formats.delimited import delimited_table
from basketry.readers.formats.text_files import open_file
from basketry.readers.raw_table import RawTable
from basketry.runtime.context import guard, notes
from basketry.storage.formats import METADATA_SHEET
from basketry.storage.read_sheet import Preview, WorkbookError, read_sheet
from basketry.storage.xlsx_parts import cell_name

_BLOCK = 1 << 19
_FAR_LONGER = 10


def sheet_table(path: Path, reading: Reading) -> RawTable:
    name, choose = str(path), partial(_named if reading.sheet else _first, path, reading)
    try:
        with open_file(path) as file:
            sheet = read_sheet(file, name, guard().budget, header=False, choose=choose)
    except WorkbookError as error:
        raise DataError(
            f"Cannot read {path} as a workbook: {error}. If it is text under that name, rename it."
        ) from None
    sheet.cells.write_csv(text := io.BytesIO(), include_header=False)
    guard().held = text.tell()
    text.seek(0)
    unread.check_text(name, "", text.read(_BLOCK), reading)
    text.seek(0)
    blocks = iter(lambda: text.read(_BLOCK) + text.readline(), b"")
    as_csv = replace(reading, separator=",")
    return delimited_table(name, ".csv", blocks, as_csv, partial(cell_name, sheet.left))


def _named(path: Path, reading: Reading, names: list[str], _: Callable[[int], Preview]) -> int:
    known = list(map(folded, names))
    if folded(reading.sheet) not in known:
        raise OptionError(f"sheet: {path} has no sheet {reading.sheet!r}. Its sheets are {names}.")
    return known.index(folded(reading.sheet))


def _first(path: Path, reading: Reading, names: list[str], look: Callable[[int], Preview]) -> int:
    """The first sheet that is neither hidden nor empty, unless the data seems to be on another."""
    if len(names) < 2 or any(name.startswith(METADATA_SHEET) for name in names):
        return 0
    sheets = ((at, s) for at in range(len(names)) if (s := look(at)).visible and s.height)
    if (found := next(sheets, None)) is None:
        raise DataError(f"Each sheet of {path} is hidden or empty. Name one of {names} in sheet=.")
    chosen, first = found
    if better := [names[at] for at in _likelier(first, sheets, reading)]:
        where = first_few(map(repr, better), len(better), 5)
        raise ask(
            f"The first sheet of {path} is {names[chosen]!r}, but the data seems to be on {where}.",
            {"sheet": better[0]},
        )
    notes().say(f"Read the sheet {names[chosen]!r} of {names}. Choose another with sheet=.")
    return chosen


def _likelier(first: Preview, others: Iterator[tuple[int, Preview]], reading: Reading) -> list[int]:
    """Those with the columns that the first lacks, or with a table where it may be a cover page."""
    if wanted := reading.header_names:
        if row_with(wanted, first.rows) is not None:
            return []
        return [at for at, sheet in others if row_with(wanted, sheet.rows) is not None]
    if first.height > TITLE_ROWS or reading.item_separator:
        return []
    least = _FAR_LONGER * sum(map(bool, first.rows)) if _has_columns(first) else 0
    return [at for at, sheet in others if _has_columns(sheet) and sheet.height >= least]


def _has_columns(sheet: Preview) -> bool:
    return any(len(row) > 1 for row in sheet.rows)
