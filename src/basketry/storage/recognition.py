"""Tells saved itemsets from baskets by the names of their columns, and reads little to do so."""

import gzip
import os
import re
import zipfile
import zlib
from pathlib import Path

from basketry.errors import OptionError
from basketry.storage.formats import METADATA_SHEET, format_of, is_zipped

_COLUMNS = {b"items", b"count", b"n"}
_TEXT = re.compile(rb"<t(?: [^<>]*)?>([^<]*)")
_NO_RULES = re.compile(rb"""numberOfRules\s*=\s*["']0["']""")
_START = 1 << 16
_UNREADABLE = OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile


def holds_itemsets(path: Path) -> bool:
    """False also for a file that cannot be read. Loading it as baskets will say why."""
    try:
        if path.is_dir():
            path = min(path.glob("part-*.parquet"), default=path)
        return path.is_file() and {name.strip().lower() for name in _names(path)} >= _COLUMNS
    except (OptionError, *_UNREADABLE):
        return False


def _names(path: Path) -> list[bytes]:
    match format_of(path):
        case "parquet":
            return _parquet_names(path)
        case "xlsx":
            return _workbook_names(path)
        case "pmml":
            return _pmml_names(path)
        case _:
            with gzip.open(path) if is_zipped(path) else path.open("rb") as file:
                line, *_ = file.read(_START).strip().splitlines() or [b""]
            return re.split(rb'[,;\t"]', line.removeprefix("\ufeff".encode()))


def _parquet_names(path: Path) -> list[bytes]:
    """A file ends in its footer's size. That starts with the names, each after its length.

    Polars is not asked, as the footer has not been checked yet, and a damaged one can crash it.
    """
    with path.open("rb") as file:
        file.seek(-8, os.SEEK_END)
        file.seek(-8 - int.from_bytes(file.read(4), "little"), os.SEEK_END)
        footer = file.read(_START)
    return [name for name in _COLUMNS if b"\x18" + bytes([len(name)]) + name in footer]


def _pmml_names(path: Path) -> list[bytes]:
    """A model with no rules is read as itemsets."""
    with path.open("rb") as file:
        return [*_COLUMNS] if _NO_RULES.search(file.read(_START)) else []


def _workbook_names(path: Path) -> list[bytes]:
    """Texts are kept in the sheet, or apart in the order of their first use."""
    with zipfile.ZipFile(path) as archive:
        book, sheet, shared = (
            archive.open(part).read(_START) if part in archive.namelist() else b""
            for part in ("xl/workbook.xml", "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml")
        )
    if f'name="{METADATA_SHEET}itemsets"'.encode() in book:  # Its headings are for people.
        return [*_COLUMNS]
    first_row = sheet.partition(b"</row>")[0]
    return _TEXT.findall(first_row) + _TEXT.findall(shared)[: first_row.count(b't="s"')]
