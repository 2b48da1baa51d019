"""Cuts delimited text into rows of cells.

Table readers need every row to have one width, so they cannot take a basket file. This reads any
widths, and tables go through it too, so that all text files share one dialect. Cells may be
quoted as in RFC 4180. A quote inside an unquoted cell is text. Rows end in LF, CRLF or CR. Blanks
before a cell are skipped, and a row with only empty cells is no row.
"""

from typing import NamedTuple

from basketry.runtime.arrays import Array, prefetch, unsigned
from basketry.runtime.bits import WORD, low_bits, lowest, without_lowest
from basketry.runtime.compile import helper, kernel
from basketry.runtime.vectors import load, store, where, zeros

PADDING = 2 * WORD
"""The text must be followed by this many line feeds, which end every scan."""
VIEW_BYTES = 16

SPACE, _TAB, _LF, _CR, _QUOTE = b' \t\n\r"'
_INLINE = 12  # Arrow keeps a text of up to this many bytes inside its view.
_AHEAD, _TILE = 4096, 256


class Cells(NamedTuple):
    starts: Array
    ends: Array
    row_offsets: Array  # Row r has the cells from row_offsets[r] to row_offsets[r + 1].
    lines: Array  # The line of the text on which each row starts.


@kernel
def cut(text: Array, separator: int, line: int, cells: Cells) -> tuple[int, int, int, bool]:
    """Cut the rows that are complete. Their quoted cells are unescaped in place.

    Returns the number of rows, the position and the line where the rest of the text starts,
    and whether that rest starts with a row that is malformed rather than incomplete.
    """
    size, rows, cell, at = len(text) - PADDING, 0, 0, 0
    other = _TAB if separator == SPACE else separator
    blank = SPACE if separator == _TAB else _TAB
    base, stops = -WORD, 0  # The bytes from `base` on that may end a cell, and are not yet passed.
    cells.row_offsets[0] = 0
    while True:
        row_start, row_line, filled, escapes = at, line, 0, 0
        while True:
            while text[unsigned(at)] == SPACE or text[unsigned(at)] == blank:
                at += 1
            start = at
            if text[unsigned(at)] == _QUOTE:
                end, line, doubled = _closing_quote(text, size, at + 1, line)
                start, at, escapes = at + 1, min(end + 1, size), escapes + doubled
                while separator != SPACE and (text[at] == SPACE or text[at] == blank):
                    at += 1
                if text[at] not in (separator, other, _LF, _CR):
                    return rows, row_start, row_line, True
            else:
                end = -1
                while end < at:
                    while not stops:
                        base += WORD
                        stops = _stops(text, base, separator, other)
                    end, stops = base + lowest(stops), without_lowest(stops)
                at = end
            if at >= size:
                return rows, row_start, row_line, False
            cells.starts[unsigned(cell)], cells.ends[unsigned(cell)] = start, end
            cell, filled, at = cell + 1, filled | (end - start), at + 1
            if text[unsigned(at - 1)] == _LF or text[unsigned(at - 1)] == _CR:
                break
        if text[unsigned(at - 1)] == _CR and text[unsigned(at)] == _LF:
            if at == size:  # A line feed may follow in the next block.
                return rows, row_start, row_line, False
            at += 1
        line += 1
        if escapes:
            _unescape(text, cells, cells.row_offsets[rows], cell)
        if filled:
            cells.lines[unsigned(rows)] = row_line
            rows += 1
            cells.row_offsets[unsigned(rows)] = cell
        cell = cells.row_offsets[unsigned(rows)]


@helper
def _stops(text: Array, at: int, separator: int, other: int) -> int:
    prefetch(text, at + _AHEAD)
    ahead = load(text, at, WORD)
    return int((ahead == separator) | (ahead == other) | (ahead == _LF) | (ahead == _CR))


@helper
def _closing_quote(text: Array, size: int, at: int, line: int) -> tuple[int, int, int]:
    """Where it is, on which line, and how many doubled quotes come before it."""
    doubled = 0
    while at < size:
        if text[unsigned(at)] == _QUOTE:
            if text[at + 1] != _QUOTE:
                break
            at, doubled = at + 1, doubled + 1
        line += text[unsigned(at)] == _LF or (text[unsigned(at)] == _CR and text[at + 1] != _LF)
        at += 1
    return at, line, doubled


@helper
def _unescape(text: Array, cells: Cells, first: int, last: int) -> None:
    for cell in range(first, last):
        at = end = cells.starts[cell]
        if at and text[at - 1] == _QUOTE:
            while at < cells.ends[cell]:
                text[end] = text[at]
                at, end = at + 1 + (text[at] == _QUOTE), end + 1
            cells.ends[cell] = end


@kernel
def view_columns(text: Array, cells: Cells, columns: Array, views: Array, words: Array) -> None:
    """Write an Arrow string view of each row's cell in each column, or with -1 of every cell.

    `views` and `words` are the same memory, as bytes and as 32-bit words. They have a row for each
    column, with one spare view.
    """
    rows = views.shape[1] // VIEW_BYTES - 1
    for first in range(0, rows, _TILE):  # These rows stay in the cache for all the columns.
        for at, column in enumerate(columns):
            own, own_words = views[at], words[at]
            for row in range(first, min(first + _TILE, rows)):
                cell = row if column < 0 else cells.row_offsets[unsigned(row)] + column
                start = size = 0
                if column < 0 or cell < cells.row_offsets[unsigned(row + 1)]:
                    start = cells.starts[unsigned(cell)]
                    size = cells.ends[unsigned(cell)] - start
                _view(text, start, size, own, own_words, row)


@helper
def _view(text: Array, start: int, size: int, views: Array, words: Array, row: int) -> None:
    prefetch(text, start + _AHEAD)
    prefetch(views, VIEW_BYTES * row + _AHEAD // 4)
    store(
        views, VIEW_BYTES * row + 4, where(low_bits(size), load(text, start, 16), zeros(text, 16))
    )
    words[unsigned(4 * row)] = size
    if size > _INLINE:
        words[unsigned(4 * row + 2)], words[unsigned(4 * row + 3)] = 0, start
