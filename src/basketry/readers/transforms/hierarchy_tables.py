"""Reads the files, frames and mappings of a hierarchy as tables of text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import polars as pl

from basketry.errors import DataError, OptionError, TooLargeError
from basketry.model.items import clean, without_point_zero
from basketry.options.reading import Reading
from basketry.readers.detect.heuristics import MISSING_WORDS, folded, names_item
from basketry.readers.formats.files import blaming, suffix_of
from basketry.readers.formats.frames import as_text
from basketry.readers.raw_table import RawTable
from basketry.readers.sources import Source
from basketry.runtime import memory
from basketry.runtime.context import guard, loading

DEEPEST = 100
TOO_DEEP = f"The hierarchy is over {DEEPEST} levels deep. Is each item given with its category?"
CELL_BYTES, _LETTER_BYTES = 400, 8
"""About what a cell takes, and each letter in it."""

_GAPS = list(MISSING_WORDS - {"none"})


@dataclass(frozen=True)
class Table:
    source: str
    columns: dict[str, pl.Series]
    """Not a frame, as Polars takes a name such as "*" for a pattern."""
    named: bool = True
    is_mapping: bool = False

    @classmethod
    def of(cls, source: str, names: Iterable[str], frame: pl.DataFrame, **more: bool) -> Self:
        return cls(source, dict(zip(names, frame.unique(maintain_order=True), strict=True)), **more)

    def frame(self, *names: str) -> pl.DataFrame:
        """These columns, or all, each named by its position."""
        return pl.DataFrame(
            {str(at): self.columns[n] for at, n in enumerate(names or self.columns)}
        )

    def rows(self, positions: pl.Series) -> Self:
        return replace(self, columns={n: c.gather(positions) for n, c in self.columns.items()})

    def find(self, name: str) -> str | None:
        """The column of that name. "Aisle ID" is also "aisle_id"."""
        alike = (
            own for same in (str, folded, bare) for own in self.columns if same(own) == same(name)
        )
        return next(alike, None)

    def fit(self, name: str, items: pl.Series) -> tuple[bool, int, int]:
        """How likely a column is to hold the items. Its name counts, as all ids look alike."""
        values = self.columns[name].drop_nulls().unique()
        found = int(values.is_in(items.implode()).sum())
        return not names_parent(name), found * (2 if names_item(name) else 1), len(values)

    def item_column(self, items: pl.Series) -> str:
        return max(self.columns, key=lambda name: self.fit(name, items))


def bare(name: str) -> str:
    return re.sub(r"[\s_.-]", "", folded(name))


def names_parent(name: str) -> bool:
    return bare(name).startswith("parent")


def are_numbers(column: pl.Series) -> bool:
    return column.str.contains(r"^\d+$").all()


def check_size(size: int) -> None:
    if size > (budget := guard().budget):
        raise TooLargeError(
            f"The hierarchy will not fit in {memory.describe(budget)}. Raise max_memory, or "
            "leave out the items that the data lacks."
        )


def read_tables(sources: Sequence[Any], items: pl.Series, encoding: str | None) -> list[Table]:
    """`items` has the keys and the labels of the data."""
    tables, size = [], 0
    with loading():  # Keeps notes about these files out of the baskets' notes.
        for source in sources:
            if isinstance(source, Mapping):
                pairs = pl.DataFrame(
                    list(_pairs(source)), dict.fromkeys("01", pl.String), orient="row"
                )
                frame = pl.DataFrame(map(clean, pairs))
                tables.append(Table.of("the mapping", ["child", "parent"], frame, is_mapping=True))
                continue
            for raw in _raw_tables(source, encoding):
                parts, columns = [], list(range(len(raw.names)))
                with blaming(raw.source):
                    for frame in raw.read(columns, False):
                        part = pl.DataFrame([as_text(frame[str(at)]) for at in columns])
                        size += CELL_BYTES * part.height * part.width
                        size += _LETTER_BYTES * int(part.estimated_size())
                        check_size(size)
                        parts.append(part)
                tables.append(_table(raw, parts, items))
    return _stacked([_with_own_names(table, tables) for table in tables])


def _pairs(mapping: Mapping[Any, Any], depth: int = 1) -> Iterator[tuple[str, str]]:
    """A single value is its key's parent. A list or a mapping holds the key's members."""
    if depth > DEEPEST + 1:
        raise DataError(TOO_DEEP)
    for key, value in mapping.items():
        if isinstance(value, str | Integral):
            yield str(key), str(value)
        elif isinstance(value, Iterable):
            yield from ((str(member), str(key)) for member in value)
            if isinstance(value, Mapping):
                yield from _pairs(value, depth + 1)
        elif value is not None and value == value:
            raise OptionError(f"hierarchy: a category is text or an integer, not {value!r:.60}.")


def _raw_tables(source: Any, encoding: str | None) -> Iterator[RawTable]:
    for one in Source.of(source).paths or [source]:
        is_text = isinstance(one, Path) and suffix_of(one) in (".csv", ".tsv", ".txt", "")
        reading = Reading(layout="table", encoding=encoding if is_text else None)
        yield from Source.of(one).tables(reading, "hierarchy=")


def _table(raw: RawTable, parts: list[pl.DataFrame], items: pl.Series) -> Table:
    names, named = list(map(str, raw.names)), raw.named
    if raw.is_text and named and items.is_in(names).any():  # The first row is no header after all.
        parts = [pl.DataFrame({str(at): [name] for at, name in enumerate(names)}), *parts]
        names, named = [f"column_{at + 1}" for at in range(len(names))], False
    if not any(map(len, parts)):
        raise DataError(f"The hierarchy in {raw.source} has no rows.")
    if len(names) < 2:
        raise DataError(
            f"A hierarchy has a column of items, and one for each level above them. That "
            f"is not so in {raw.source}."
        )
    cells = [without_point_zero(clean(column)) for column in pl.concat(parts)]
    known = items.implode()
    cells = [c.set(c.str.to_lowercase().is_in(_GAPS) & ~c.is_in(known), None) for c in cells]
    uses = Counter(names)
    names = [f"{name} {at}" if uses[name] > 1 else name for at, name in enumerate(names, 1)]
    return Table.of(raw.source, names, pl.DataFrame(cells), named=named)


def _with_own_names(table: Table, tables: Sequence[Table]) -> Table:
    """The "id" and "name" of aisles.csv are "aisle_id" and "aisle", if another table says so."""
    stem = Path(table.source).name.partition(".")[0]
    for thing in stem, stem.removesuffix("s"), re.sub("ies$", "y", stem):
        if not table.find(key := f"{thing}_id") and any(other.find(key) for other in tables):
            own = {"id": key} if table.find(thing) else {"id": key, "name": thing}
            return replace(
                table, columns={own.get(bare(n), n): c for n, c in table.columns.items()}
            )
    return table


def _stacked(tables: Sequence[Table]) -> list[Table]:
    """Tables with the same columns are parts of one."""
    wholes: dict[tuple[str, ...], Table] = {}
    for table in tables:
        names = tuple(sorted(map(bare, table.columns)))
        if (first := wholes.setdefault(names, table)) is not table:
            more = table.frame(*(table.find(name) or name for name in first.columns))
            both = Table.of(first.source, first.columns, pl.concat([first.frame(), more]))
            wholes[names] = replace(first, columns=both.columns)
    return list(wholes.values())
