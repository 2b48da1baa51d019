"""Finds the title and the header among a text file's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from basketry.options.reading import Reading
from basketry.readers.detect import heuristics
from basketry.readers.detect.heuristics import TITLE_ROWS, Rows
from basketry.readers.detect.separators import COMMENT, Sample

_RULE = re.compile(r"[-=+]*")


class Top(NamedTuple):
    """What comes before the data."""

    title_rows: int
    header: list[str]
    rows: int
    """All rows to skip: the title, the header, and its underline or units."""


def find_top(sample: Sample, reading: Reading) -> Top:
    rows = sample.rows
    at = heuristics.row_with(reading.header_names, rows)
    if at is None and reading.header is not False:
        at = _header_row(rows, reading)
    if at is None:
        at = _title_rows(sample)
        if not reading.header or at == len(rows):
            return Top(at, [], at)
    header, body = list(rows[at]), rows[at + 1 :]
    underlined = bool(body) and len(body[0][0]) > 2 and bool(_RULE.fullmatch("".join(body[0])))
    if _lacks_row_names(header, body):
        header.insert(0, "")
    return Top(at, header, at + 2 if underlined or _starts_with_units(body) else at + 1)


def _starts_with_units(body: Rows) -> bool:
    """Whether the first row has only words such as "kg", each above a column of numbers."""
    units = {at: cell for at, cell in enumerate(body[0]) if cell} if len(body) > 3 else {}
    if not units or any(
        re.search(r"\d", cell) or heuristics.is_flag(cell) for cell in set(units.values()) - {"-"}
    ):
        return False
    below = ({row[at] for row in body[1:] if at < len(row)} - {""} for at in units)
    return all(cells and all(map(heuristics.is_number, cells)) for cells in below)


def _lacks_row_names(header: Sequence[str], body: Rows) -> bool:
    """R leaves the column of row names out of the header."""
    one_longer = all(len(row) == len(header) + 1 and row[-1] for row in body)
    distinct = len({row[0] for row in body}) == len(body) > 1
    if not (one_longer and distinct and len(header) > 1):
        return False
    ids = [row[1] for row in body]  # If the first name is an id's, these must be its cells.
    are_ids = heuristics.runs_with_repeats(ids) and all(re.search(r"\d", own) for own in ids)
    return are_ids or not heuristics.names_id(header[0])


def _header_row(rows: Rows, reading: Reading) -> int | None:
    if not rows:
        return None
    # A header may be repeated whole, and a row of totals may repeat one of its names.
    distinct = {tuple(row) for row in rows if not heuristics.names_total(row[0])}
    seen = Counter(cell for row in distinct for cell in set(row) if cell)
    width = sorted(map(heuristics.filled, rows))[len(rows) * 9 // 10]
    for at, row in enumerate(rows[:TITLE_ROWS]):
        recurring = [seen[cell] > 1 for cell in row if not heuristics.is_number(cell)]
        # A row whose cells recur is data. But in a table, a column "smoker" may hold "smoker".
        if sum(recurring) > (len(recurring) // 2 if reading.layout == "table" else 0):
            return None
        body = [other for other in rows[at + 1 :] if other != row]
        wide = heuristics.filled(row) + (not row[0] or _lacks_row_names(row, body)) >= width
        if _has_usual_names(row, body) or (wide and _differs_from(row, body, reading)):
            return at
        if heuristics.filled(row) >= width:
            return None  # A title is narrower than this.
    return None


def _has_usual_names(row: Sequence[str], body: Rows) -> bool:
    """Such as "Order, Product", "TID, Item 1, Item 2", or "0, 1, 2" above text."""
    names = [cell for cell in row if cell]
    if not body or not names:
        return len(names) > 1 and heuristics.names_basket(names[0])
    if not row[0] and len(body) > 2 and heuristics.counts_up([other[0] for other in body]):
        return True  # R and pandas give no name to the column of row numbers.
    if list(row) == list(map(str, range(len(row)))) and any(other[-1] == "" for other in body):
        return all(len(other) == len(row) for other in body)  # As pandas pads baskets.
    if all(heuristics.names_id(name) or heuristics.names_item(name) for name in names):
        return len(names) > 1 or heuristics.names_item(names[0])
    if len(names) > 1 and row[0] and heuristics.names_id(row[0]) and _above_ids(names, body):
        return True  # Such as "user, path", even if the rows are wider.
    others = [name for name in names if not heuristics.names_id(name)]
    if not heuristics.numbered(others):
        return False
    cells = {cell for other in body for cell in other[len(row) - len(others) :]}
    return heuristics.stem(others[0]) not in map(heuristics.stem, cells)


def _differs_from(row: Sequence[str], body: Rows, reading: Reading) -> bool:
    """Whether a row that is as wide as those below it looks like their header."""
    names = [cell for cell in row if cell]
    if reading.header or (reading.layout == "table" and not any(map(heuristics.is_number, names))):
        return True
    if reading.layout == "baskets" or len(names) < 2 or all(map(heuristics.is_flag, names)):
        return False
    if reading.layout == "onehot" or _above_flags(row, body):
        return True  # One-hot columns may be named by numbers.
    if any(map(heuristics.is_number, names)):
        return False
    usual = sum(heuristics.names_id(name) or heuristics.names_item(name) for name in names)
    needs_names = reading.layout not in (None, "sequences") or reading.named_columns
    if needs_names or usual > 1 or _above_numbers(body):
        return True
    even = bool(body) and heuristics.rectangular([row, *body]) and not heuristics.items_move(body)
    return even and (usual > 0 or len(body) >= 20 or heuristics.like_a_table(body))


def _above_ids(names: Sequence[str], body: Rows) -> bool:
    """Whether every row starts with a cell that has a digit, as none of the names does."""
    return not re.search(r"\d", "".join(names)) and all(re.search(r"\d", row[0]) for row in body)


def _above_flags(row: Sequence[str], body: Rows) -> bool:
    cells = {cell for other in body for cell in other[1:] if cell}
    words = len(cells) < 2 or any(map(heuristics.is_absent, cells))
    return (
        len(row) > 2
        and bool(cells)
        and words
        and all(map(heuristics.is_flag, cells))
        and len(body) > 1
    )


def _above_numbers(body: Rows) -> bool:
    """Whether some column holds only numbers or flags."""
    if len(body) < 2:
        return False
    columns = [[row[at] for row in body if row[at]] for at in range(min(map(len, body)))]
    return any(len(cells) > 1 and all(map(heuristics.is_amount, set(cells))) for cells in columns)


def _title_rows(sample: Sample) -> int:
    """Above baskets, a title is a comment, or lone text that an empty line sets apart."""
    rows = sample.rows
    comments = len(list(takewhile(lambda row: COMMENT.match(row[0]), rows[:-1])))
    gaps = [at + 1 for at, (above, below) in enumerate(pairwise(sample.lines)) if below > above + 1]
    if not gaps or len(gaps) > 1 + len(rows) // 20 or gaps[0] > 5 or gaps[0] >= len(rows) / 2:
        return comments
    seen = Counter(cell for row in rows for cell in row)

    def is_prose(row: Sequence[str]) -> bool:
        alone = heuristics.filled(row) == 1 or sample.separator == " "
        return alone and seen[row[0]] == 1 and not heuristics.is_number(row[0])

    return max(comments, gaps[0]) if all(map(is_prose, rows[comments : gaps[0]])) else comments
