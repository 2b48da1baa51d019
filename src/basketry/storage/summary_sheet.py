"""The sheet that says what a workbook's table holds, how it was made, and what its columns mean."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from basketry.feedback import first_few, plural
from basketry.model import wording
from basketry.model.disclosure import disclosed
from basketry.model.patterns import MAIN_FAMILIES, Rules
from basketry.model.result import Result
from basketry.storage.sheets import CELL_CHARACTERS, HEADING, TEXT, add_sheet, lines_of, make_room

_MEMBERS = 8
_TERM_WIDTH, _TEXT_WIDTH = 38, 110


def add_summary(book: Any, result: Result[Any], glossary: Mapping[str, str]) -> None:
    sheet, unit = add_sheet(book, "Summary"), wording.unit_of(result)
    sheet.hide_gridlines(2)
    if not len(result):  # It says why.
        sheet.activate()
    sheet.set_column(0, 0, _TERM_WIDTH, book.add_format(TEXT | {"bold": True}))
    sheet.set_column(1, 1, _TEXT_WIDTH, book.add_format(TEXT))
    title = f"{plural(len(result), result.NOUN)} from {plural(result.n, unit)}"
    make_room(sheet, 0, 1.5)
    sheet.write(0, 0, title, book.add_format({"bold": True, "font_size": 15}))
    sections = {
        "In short": _in_short(result),
        "Main families of variants": _families(result),
        "Settings": wording.settings(*disclosed(result), unit),
        "Glossary": glossary,
    }
    row, band = 0, book.add_format(HEADING)
    for heading, entries in sections.items():
        if entries:
            sheet.write(row := row + 2, 0, heading, band)
            sheet.write_blank(row, 1, None, band)
        for term, text in entries.items():
            terms, texts = pl.Series([term]), pl.Series([text])
            lines = max(*lines_of(terms, _TERM_WIDTH), *lines_of(texts, _TEXT_WIDTH))
            make_room(sheet, row := row + 1, lines)
            sheet.write_row(row, 0, [term[:CELL_CHARACTERS], text[:CELL_CHARACTERS]])


def _in_short(result: Result[Any]) -> dict[str, str]:
    is_part = result.cut and not result.folds
    entries = {
        "How to read it": wording.with_headings(result, " ".join(result.remarks)),
        "Why there are none": result.why_empty or "",
        "Extent": f"This is a selection: some {result.NOUN}s were left out." if is_part else "",
    }
    return {term: text for term, text in entries.items() if text}


def _families(result: Result[Any]) -> dict[str, str]:
    if not (isinstance(result, Rules) and "family" in result.values):
        return {}
    return {
        family: f"{plural(rules, 'rule')} among {first_few(items, len(items), _MEMBERS)}"
        for family, items, rules in result.families().head(MAIN_FAMILIES).iter_rows()
    }
