"""Finds what separates a text file's cells, from its first block."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import dropwhile, pairwise
from typing import NamedTuple

import numpy as np

from basketry.errors import DataError
from basketry.model.lists import offsets_of
from basketry.options.reading import Reading
from basketry.readers.detect import heuristics
from basketry.readers.detect.heuristics import Rows
from basketry.readers.formats.text_files import cut_block
from basketry.runtime.context import guard

_MARKS = "\t;|,"  # On a tie the first wins, as the later ones occur more often inside cells.
_WIDE_MARKS = "\uff0c\uff1b、"  # As in Chinese. They also occur in names, so the others come first.
COMMENT = re.compile(r"#$|# |sep=|```")
_SAMPLE_ROWS, _SAMPLE_CELLS = 1000, 1 << 20


class Sample(NamedTuple):
    """A file's first rows, as one separator cuts them."""

    separator: str
    rows: Rows
    lines: Sequence[int]

    @property
    def split(self) -> int:
        """How many rows the separator splits, after any comments at the top."""
        rows = dropwhile(lambda row: COMMENT.match(row[0]), self.rows)
        return sum(heuristics.filled(row) > 1 or len(row) > 2 for row in rows)


def take_sample(name: str, suffix: str, block: bytes, reading: Reading) -> Sample:
    guard().check_row(name, _last_line_length(block))
    cut = partial(_cut, block, guard().most_columns + 1)
    if reading.separator:
        return cut(reading.separator)
    samples = [cut(mark) for mark in _MARKS + " " if mark.encode() in block]
    if not any(sample.split for sample in samples if sample.separator != " "):
        samples += [cut(mark) for mark in _WIDE_MARKS if mark.encode() in block]
    if by_header := _by_header(cut, samples, reading):
        return by_header

    marks = sorted((s for s in samples if s.split and s.separator != " "), key=lambda s: -s.split)
    if reading.item_separator and len(marks) > 1:
        marks = [sample for sample in marks if sample.separator != reading.item_separator]
    best, *rivals = marks or [cut(" " if suffix == ".dat" else ",")]
    spaces = next((s for s in samples if s.split and s.separator == " "), None)
    if spaces and not reading.item_separator:
        if _spaces_separate(spaces, best, suffix):
            return spaces
        joined = any(mark in row[0] for row in best.rows for mark in _MARKS)
        if best.split < spaces.split / 10 and not joined and suffix != ".tsv":
            raise _unclear(name, best, spaces)
    if rivals and 2 * rivals[0].split >= best.split and best.separator != "\t":
        regular = [sample for sample in (best, rivals[0]) if _is_regular(sample)]
        if not regular:
            raise _unclear(name, best, rivals[0])
        return regular[0]
    return best


def _last_line_length(block: bytes) -> int:
    """A first block is small, so only its last line can be too long."""
    block = block.rstrip(b"\r\n")
    return len(block) - 1 - max(block.rfind(b"\n"), block.rfind(b"\r"))


def _cut(block: bytes, widest: int, separator: str) -> Sample:
    """Keeps `widest` cells a row, and fewer rows if they are wide, as all get padded later."""
    cells = cut_block(block, separator)
    widths = np.minimum(cells.widths[:_SAMPLE_ROWS], widest)
    padded = np.maximum.accumulate(widths) * np.arange(len(widths))
    cells = cells.rows(0, int(np.count_nonzero(padded < _SAMPLE_CELLS)))
    widths = widths[: len(cells)]
    kept = np.arange(len(cells.bounds.starts)) < np.repeat(
        cells.bounds.row_offsets[:-1] + widths, cells.widths
    )
    texts = cells.flat().filter(kept).str.strip_chars().to_list()
    rows = [texts[start:stop] for start, stop in pairwise(offsets_of(widths).tolist())]
    if separator == " ":  # Blanks at the end of a line separate nothing.
        rows = [row if row[-1] or len(row) == 1 else row[:-1] for row in rows]
    return Sample(separator, rows, cells.lines.tolist())


def _by_header(
    cut: Callable[[str], Sample], samples: list[Sample], reading: Reading
) -> Sample | None:
    """The separator that gives a row with all the columns that the options name."""
    widths = {
        at: len(sample.rows[row])
        for at, sample in enumerate(samples)
        if (row := heuristics.row_with(reading.header_names, sample.rows)) is not None
    }
    if max(widths.values(), default=0) > 1:
        return samples[
            max(widths, key=lambda at: 0 if samples[at].separator == " " else widths[at])
        ]
    return cut("\t") if widths and reading.item_separator else None  # A single column.


def _spaces_separate(spaces: Sample, best: Sample, suffix: str) -> bool:
    cells = [cell for row in spaces.rows[1:] for cell in row]
    if cells and all(heuristics.is_number(cell) and "," not in cell for cell in cells):
        return spaces.split > best.split
    if suffix == ".dat":
        return spaces.split > 2 * best.split
    return not best.split and suffix not in (".csv", ".tsv")


def _is_regular(sample: Sample) -> bool:
    """Whether it cuts the rows evenly, and not merely through numbers such as 1,5."""
    cuts = [(one[-1:], other[:1]) for row in sample.rows for one, other in pairwise(row)]
    decimal = sample.separator == "," and all((one + other).isdigit() for one, other in cuts)
    return heuristics.rectangular(sample.rows) and not decimal


def _unclear(name: str, one: Sample, other: Sample) -> DataError:
    first, second = ("space" if s.separator == " " else s.separator for s in (one, other))
    return DataError(
        f"{name}: it is not clear what separates the cells. "
        f"Pass separator={first!r} or separator={second!r}."
    )
