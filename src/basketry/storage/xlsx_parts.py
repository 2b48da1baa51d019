"""What the parser does not tell of a sheet in an .xlsx file. For other workbooks, there is nothing.

The XML is searched a block at a time, and never held whole.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from basketry.runtime.arrays import Array

_BLOCK = 1 << 20
_PLACE = rb"([A-Z]{1,3})(\d{1,7})"
_SHEET = rb"""<(?:\w+:)?sheet\s[^<]*?:id=["']([^"'<]*)"""
_MERGED = rb"""mergeCell\s+ref=["']%s:%s""" % (_PLACE, _PLACE)
_FILLED = rb"""<(?:\w+:)?c\s[^<>]*?\br=["']%s[^<>]*+(?<!/)>(?!</)""" % _PLACE
_BROKEN = zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError


def merged_ranges(content: bytes, sheet: int) -> Array:
    """The first column, first row and last row of each, from 0."""
    ranges = (
        (_column(left), int(top) - 1, int(bottom) - 1)
        for left, top, _, bottom in _in_sheet(content, sheet, _MERGED)
    )
    return np.fromiter(ranges, np.dtype((np.int32, 3)))


def farthest_cells(content: bytes, sheet: int) -> list[str]:
    """A cell of the last row and one of the last column, such as "XFD9". They may be one."""
    lowest = widest = (0, 0, "")
    for letters, digits in _in_sheet(content, sheet, _FILLED):
        row, column, cell = int(digits), _column(letters), (letters + digits).decode()
        lowest, widest = max(lowest, (row, column, cell)), max(widest, (column, row, cell))
    return [cell for cell in dict.fromkeys([lowest[2], widest[2]]) if cell]


def cell_name(left: int, row: int, column: int) -> str:
    """Such as "B7". The row counts from 1, and the column from 0 at the column `left`."""
    letters, rest = "", left + column + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{row}"


def _column(letters: bytes) -> int:
    return sum(26**at * (letter - 64) for at, letter in enumerate(reversed(letters))) - 1


def _in_sheet(content: bytes, sheet: int, pattern: bytes) -> Iterator[tuple[bytes, ...]]:
    with suppress(*_BROKEN), zipfile.ZipFile(io.BytesIO(content)) as archive:
        (key,) = next(islice(_matches(archive, "xl/workbook.xml", _SHEET), sheet, None), ())
        relation = rb"""<(?:\w+:)?Relationship(?=[^<]*\sId=["']%s["'])[^<]*\sTarget=["']([^"'<]*)"""
        targets = _matches(archive, "xl/_rels/workbook.xml.rels", relation % re.escape(key))
        (target,) = next(targets, ())
        part = "xl/" + target.decode().removeprefix("/").removeprefix("xl/")
        yield from _matches(archive, part, pattern)


def _matches(archive: zipfile.ZipFile, part: str, pattern: bytes) -> Iterator[tuple[bytes, ...]]:
    with archive.open(part) as file:
        last_tag = b""
        while block := file.read(_BLOCK):
            text, bracket, rest = (last_tag + block).rpartition(b"<")
            last_tag = (bracket + rest)[:_BLOCK]
            yield from (match.groups() for match in re.finditer(pattern, text))
