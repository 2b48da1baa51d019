"""Finds a text file's separator, title and header from its first block."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from basketry.errors import DataError
from basketry.readers import clues
from basketry.readers.clues import Rows
from basketry.readers.options import Reading
from basketry.readers.text import cut_block

_SEPARATORS = "\t;|,"  # On a tie the first wins: the later ones are the more likely inside a cell.
_SAMPLE_ROWS = 1000
_TITLE_ROWS = 30


class Sample(NamedTuple):
    separator: str
    rows: Rows
    lines: Sequence[int]

    @property
    def split(self) -> int:
        """How many rows the separator splits."""
        return sum(clues.filled(row) > 1 or len(row) > 2 for row in self.rows)


class Shape(NamedTuple):
    sample: Sample
    title_rows: int
    has_header: bool


def sniff(name: str, suffix: str, block: bytes, reading: Reading) -> Shape:
    separators = reading.separator or _SEPARATORS + " "
    samples = [_sample(block, s) for s in separators if s.encode() in block or len(separators) == 1]
    if reading.header is not False and reading.named_columns:
        found = [
            (s, row)
            for s in samples
            if (row := _row_with(reading.named_columns, s.rows)) is not None
        ]
        if found := [(s, row) for s, row in found if len(s.rows[row]) > 1]:
            sample, row = max(
                found, key=lambda pair: len(pair[0].rows[pair[1]]) * (pair[0].separator != " ")
            )
            return Shape(sample, row, True)
    sample = (
        samples[0]
        if reading.separator
        else _choose_separator(name, suffix, block, samples, reading)
    )
    row = None if reading.header is False else _header_row(sample.rows, reading)
    if row is not None:
        return Shape(sample, row, True)
    return Shape(sample, _title_rows(sample), bool(reading.header))


def _sample(block: bytes, separator: str) -> Sample:
    grid = cut_block(block + b"\n", separator).grid
    grid = grid.rows(0, min(len(grid), _SAMPLE_ROWS))
    cells = grid.flat().str.strip_chars().to_list()
    rows = [cells[start:stop] for start, stop in pairwise(grid.cells.row_offsets.tolist())]
    if separator == " ":  # Blanks at the end of a line separate nothing.
        rows = [row if row[-1] else row[:-1] for row in rows]
    return Sample(separator, rows, grid.lines.tolist())


def _row_with(names: list[str], rows: Rows) -> int | None:
    wanted = set(map(clues.folded, names))
    return next(
        (at for at, row in enumerate(rows[:_TITLE_ROWS]) if wanted <= set(map(clues.folded, row))),
        None,
    )


def _choose_separator(
    name: str, suffix: str, block: bytes, samples: list[Sample], reading: Reading
) -> Sample:
    marks = [s for s in samples if s.split and s.separator not in (" ", reading.item_separator)]
    spaces = next((s for s in samples if s.split and s.separator == " "), None)
    marks.sort(key=lambda sample: -sample.split)
    best, *rivals = marks or [_sample(block, "\t" if reading.item_separator == "," else ",")]
    if spaces and not reading.item_separator:
        numbers = all(
            clues.is_number(cell) and "," not in cell for row in spaces.rows[1:] for cell in row
        )
        if (numbers and len(spaces.rows) > 1 and spaces.split > best.split) or (
            suffix == ".dat" and spaces.split > 2 * best.split
        ):
            return spaces
        if not marks and suffix not in (".csv", ".tsv"):
            return spaces
        quoted = any(mark in row[0] for row in best.rows for mark in _SEPARATORS)
        if not quoted and best.split < 0.1 * spaces.split and suffix != ".tsv":
            raise _doubt(name, best, spaces)
    for rival in rivals:
        if 2 * rival.split >= best.split and best.separator != "\t":
            regular = [s for s in (best, rival) if clues.rectangular(s.rows)]
            if not regular:
                raise _doubt(name, best, rival)
            return regular[0]
    return best


def _doubt(name: str, one: Sample, other: Sample) -> DataError:
    first, second = ("space" if s.separator == " " else s.separator for s in (one, other))
    return DataError(
        f"{name}: it is not clear what separates the cells. Pass separator={first!r} or separator={second!r}."
    )


def _header_row(rows: Rows, reading: Reading) -> int | None:
    """A header is as wide as the rows, or made of usual names, and its cells are not in the data."""
    if not rows:
        return None
    seen = Counter(cell for row in set(map(tuple, rows)) for cell in set(row))
    widths = sorted(map(clues.filled, rows))
    width = widths[len(widths) * 9 // 10]
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        body = [other for other in rows[at + 1 :] if other != row]
        if _names_columns(row, body, seen, clues.filled(row) + (not row[0]) >= width, reading):
            return at
        if clues.filled(row) >= width or any(
            seen[cell] > 1 for cell in row if cell and not clues.is_number(cell)
        ):
            return None  # This is data, not a title.
    return None


def _names_columns(
    row: Sequence[str], body: Rows, seen: Counter[str], wide: bool, reading: Reading
) -> bool:
    names = [cell for cell in row if cell]
    if any(seen[name] > 1 for name in names if not clues.is_number(name)) or all(
        map(clues.is_flag, names)
    ):
        return False
    cells = [cell for other in body for cell in other[1:]]
    if (
        wide
        and len(row) > 2
        and cells
        and all(map(clues.is_flag, cells))
        and any(map(clues.is_number, cells))
    ):
        return reading.layout != "baskets"  # One-hot columns may be named by numbers.
    counting = clues.numbered([name for name in names if not clues.names_id(name)])
    if all(map(clues.is_number, names)):
        return (
            counting
            and not any(
                clues.is_number(other[-1]) or clues.is_number(other[min(1, len(other) - 1)])
                for other in body
            )
            and bool(body)
        )
    usual = [clues.names_id(name) or clues.names_item(name) for name in names]
    if bool(body) and (counting or all(usual)) and (len(names) > 1 or clues.names_item(names[0])):
        return True
    if not wide or len(names) < 2 or (reading.layout == "baskets" and not reading.header):
        return False
    if reading.header or reading.layout or reading.named_columns or sum(usual) > 1:
        return (
            not any(map(clues.is_number, names))
            or reading.layout == "onehot"
            or bool(reading.header)
        )
    return (
        not any(map(clues.is_number, names))
        and clues.rectangular([row, *body])
        and bool(body)
        and not clues.items_move(body)
        and (any(usual) or len(body) >= 20 or _differs_in_kind(body) or clues.like_a_table(body))
    )


def _differs_in_kind(body: Rows) -> bool:
    """Whether some column holds only numbers or flags, unlike the text above it."""
    columns = [[row[at] for row in body if at < len(row)] for at in range(len(body[0]))]
    return any(
        any(column)
        and all(clues.is_number(c) or clues.is_flag(c) for c in column)
        and sum(map(bool, column)) > 1
        for column in columns
    )


def _title_rows(sample: Sample) -> int:
    """Above baskets, a title is a comment, or lone text that a blank line sets apart."""
    rows, lines = sample.rows, sample.lines
    seen = Counter(cell for row in rows for cell in row)
    comments = next(
        (
            at
            for at, row in enumerate(rows)
            if not (row[0] in ("#", "sep=") or row[0].startswith(("# ", "sep=")))
        ),
        0,
    )
    gaps = [at + 1 for at, (above, below) in enumerate(pairwise(lines)) if below > above + 1]
    if gaps and len(gaps) <= 1 + len(rows) // 20 and gaps[0] <= 5 and gaps[0] < len(rows) / 2:
        above = rows[comments : gaps[0]]
        prose = all(
            (clues.filled(row) == 1 or sample.separator == " ")
            and seen[row[0]] == 1
            and not clues.is_number(row[0])
            for row in above
        )
        return max(comments, gaps[0] * prose)
    return comments
