"""Reads the table of a saved workbook, and undoes what was done to it for people."""

from collections.abc import Callable
from typing import IO, Any, NamedTuple

import polars as pl
import polars.selectors as cs

from basketry.model.columns import COLUMNS, with_role
from basketry.model.result import Result
from basketry.runtime.context import current
from basketry.storage.encoding import as_plain
from basketry.storage.formats import METADATA_SHEET
from basketry.storage.metadata import as_described, parse_metadata
from basketry.storage.read_sheet import Preview, read_sheet
from basketry.storage.sheets import INFINITY


class Workbook(NamedTuple):
    cells: pl.DataFrame
    about: dict[str, Any]
    names: pl.DataFrame
    """The lists of items as people see them."""

    def check_names(self, result: Result[Any]) -> None:
        """The items come from the hidden columns, so the others must not say something else."""
        for seen in self.names:
            held = as_plain(result.to_polars(seen.name).to_series())
            if len(rows := (seen != held).arg_true()):
                raise ValueError(
                    f"a row shows {seen[rows[0]]!r}, but its hidden columns hold "
                    f"{held[rows[0]]!r}. Sort whole rows, and put new names in a new column"
                )


def read_workbook(file: IO[bytes], name: str) -> Workbook:
    about: dict[str, Any] = {}

    def choose(sheets: list[str], look: Callable[[int], Preview]) -> int:
        for at, sheet in enumerate(sheets):
            if sheet.startswith(METADATA_SHEET):
                about.update(parse_metadata("".join(c for row in look(at).rows for c in row)))
                return sheets.index(about["sheet"]) if about["sheet"] in sheets else 0
        return 0

    cells = read_sheet(file, name, current().budget, header=True, choose=choose).cells
    if not about and "n" in cells and "count" not in map(str.lower, cells.columns):
        raise ValueError("it lacks the hidden sheet that says what its headings mean")
    if not about:  # A plain table under the names of its columns, which is read like CSV.
        # Asked for text, the parser would round a p-value of 1e-12 to 0.
        texts = cells.with_columns(cs.float().cast(pl.String).str.strip_suffix(".0"))
        return Workbook(texts.cast(pl.String), {}, pl.DataFrame())
    headings = {title: column for title, column in about["headings"].items() if title in cells}
    ours = [name for name in cells.columns if name in headings or name in COLUMNS]
    cells = cells.filter(pl.any_horizontal(cells[name].is_not_null() for name in ours))
    sides = with_role("items")
    listed = {*sides, *(COLUMNS[side].labels for side in sides)}
    lists = [title for title, column in headings.items() if column in listed]
    names = cells[lists].cast(pl.String).rename(headings, strict=False)
    # The parser names the columns that have no heading.
    unused = [c.name for c in cells if c.name.startswith("__UNNAMED__") and not c.count()]
    cells = cells.drop(*lists, *unused).rename(headings, strict=False)
    return Workbook(as_described(pl.DataFrame(map(_restored, cells)), about), about, names)


def _restored(cells: pl.Series) -> pl.Series:
    """A sheet has only one type of number, and no infinity."""
    if not cells.count():
        return cells.cast(pl.String)
    if not cells.dtype.is_float():
        return cells
    if (cells.abs() < 2**53).all() and (cells == cells.floor()).all():
        return cells.cast(pl.Int64)
    return cells.replace([INFINITY, -INFINITY], [float("inf"), -float("inf")])
