"""Reads a workbook's sheet by way of CSV, so that titles and headers are found in the same way."""

import io
from dataclasses import replace
from pathlib import Path

from basketry.errors import DataError, OptionError
from basketry.options.reading import Reading
from basketry.readers.detect.heuristics import folded
from basketry.readers.formats.delimited import delimited_table
from basketry.readers.formats.text_files import open_file
from basketry.readers.raw_table import RawTable
from basketry.runtime.context import guard, notes
from basketry.storage.sheets import WorkbookError, read_sheet

_BLOCK = 1 << 19


def sheet_table(path: Path, reading: Reading) -> RawTable:
    def choose(names: list[str]) -> int:
        if reading.sheet is None:
            if len(names) > 1:
                notes().say(f"Read the first sheet of {names}. Choose another with sheet=.")
            return 0
        known = list(map(folded, names))
        if folded(reading.sheet) not in known:
            raise OptionError(
                f"sheet: {path} has no sheet {reading.sheet!r}. Its sheets are {names}."
            )
        return known.index(folded(reading.sheet))

    try:
        with open_file(path) as file:
            sheet = read_sheet(file, str(path), guard().budget, header=False, choose=choose)
    except WorkbookError as error:
        raise DataError(f"Cannot read {path} as a workbook: {error}") from None
    sheet.write_csv(text := io.BytesIO(), include_header=False)
    guard().held = text.tell()
    text.seek(0)
    blocks = iter(lambda: text.read(_BLOCK) + text.readline(), b"")
    return delimited_table(str(path), ".csv", blocks, replace(reading, separator=","))
