"""Cuts the lines of a web server's log into fields.

    address identity user [time] "method target protocol" status size "referrer" "agent"

The common format ends after the size. What a line has before the address, such as a virtual host,
or after the agent, is passed over. Inside quotes, a backslash escapes the next byte.
"""

from basketry.kernels.reading.cells import PADDING, SPACE, Cells
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, lowest
from basketry.runtime.compile import helper, kernel
from basketry.runtime.vectors import load

FIELDS = 8
ADDRESS, USER, TIME, METHOD, PATH, TARGET, STATUS, AGENT = range(FIELDS)
"""The target is the path together with its query string."""
SHORTEST_LINE = 40

_LF, _CR, _QUOTE, _BACKSLASH, _OPEN, _CLOSE, _DASH, _COMMA, _QUERY, _HASH = b'\n\r"\\[]-,?#'
_PROTOCOL = tuple(b" HTTP/")
_TIME_SIZE = len("10/Oct/2000:13:55:36 -0700")


@kernel
def cut_requests(text: Array, line: int, cells: Cells) -> tuple[int, int, int, int]:
    """Write a row of cells for each line that has the form. Blank lines are no lines.

    Returns the number of rows, the number of other lines, the first of those, and the next line.
    """
    size, at, rows, others, first_other = len(text) - PADDING, 0, 0, 0, 0
    cells.row_offsets[0] = 0
    while at < size:
        end = _find(text, at, size, _LF, _CR)
        while at < end and text[at] <= SPACE:  # A log truncated while open starts with NULs.
            at += 1
        if end - at >= SHORTEST_LINE and _cut_line(text, at, end, cells, rows * FIELDS):
            cells.lines[rows] = line
            rows += 1
            cells.row_offsets[rows] = rows * FIELDS
        elif at < end:
            others, first_other = others + 1, first_other or line
        at, line = end + 1 + (text[end] == _CR and text[end + 1] == _LF), line + 1
    return rows, others, first_other, line


@helper
def _cut_line(text: Array, start: int, end: int, cells: Cells, row: int) -> bool:
    opening = _find(text, start + _TIME_SIZE, end, _QUOTE, _QUOTE)
    while opening < end and not (text[opening - 2] == _CLOSE and text[opening - 1] == SPACE):
        opening = _find(text, opening + 1, end, _QUOTE, _QUOTE)
    time = opening - 2 - _TIME_SIZE
    # No quote is allowed in the request, or a line that runs into the next could give its address.
    closing = _closing_quote(text, opening + 1, end)
    if time - 2 <= start or text[time - 1] != _OPEN or closing + 5 >= end:
        return False
    # Every field ends at an ASCII byte. Half a UTF-8 character would crash Polars.
    if text[time - 2] != SPACE or text[closing + 1] != SPACE or text[closing + 5] != SPACE:
        return False
    _put(cells, row + TIME, time, time + _TIME_SIZE)
    _put(cells, row + STATUS, closing + 2, closing + 5)
    _cut_request(text, opening + 1, closing, cells, row)
    referrer = _find(text, closing + 5, end, _QUOTE, _QUOTE) + 1
    agent = min(_find(text, _closing_quote(text, referrer, end) + 1, end, _QUOTE, _QUOTE) + 1, end)
    _put(cells, row + AGENT, agent, _closing_quote(text, agent, end))
    return _cut_client(text, start, time - 2, cells, row)


@helper
def _cut_client(text: Array, start: int, end: int, cells: Cells, row: int) -> bool:
    """A user's name may hold spaces, so go by the identity, which is nearly always a dash."""
    first_gap = gap = _find(text, start, end, SPACE, SPACE)
    while gap < end and not (text[gap + 1] == _DASH and text[gap + 2] == SPACE):
        gap = _find(text, gap + 1, end, SPACE, SPACE)
    if gap + 3 >= end:
        gap = first_gap
    user = _find(text, gap + 1, end, SPACE, SPACE) + 1
    address = gap
    while address > start and (text[address - 1] != SPACE or text[address - 2] == _COMMA):
        address -= 1
    # Proxies add their own addresses to the client's, after commas.
    _put(cells, row + ADDRESS, address, _find(text, address, gap, _COMMA, _COMMA))
    _put(cells, row + USER, user, end)
    return user < end and address < gap


@helper
def _cut_request(text: Array, start: int, end: int, cells: Cells, row: int) -> None:
    gap = _find(text, start, end, SPACE, SPACE)
    target = min(gap + 1, end)
    last_gap = end - 1
    while last_gap >= target and text[unsigned(last_gap)] != SPACE:
        last_gap -= 1
    has_protocol = last_gap >= gap
    for at in range(len(_PROTOCOL)):
        has_protocol &= text[last_gap + at] == _PROTOCOL[at]
    end = max(last_gap, target) if has_protocol else end
    _put(cells, row + METHOD, start, gap)
    _put(cells, row + PATH, target, _find(text, target, end, _QUERY, _HASH))
    _put(cells, row + TARGET, target, _find(text, target, end, _HASH, _HASH))


@helper
def _closing_quote(text: Array, at: int, end: int) -> int:
    at = _find(text, at, end, _QUOTE, _BACKSLASH)
    while at < end and text[at] == _BACKSLASH:
        at = _find(text, at + 2, end, _QUOTE, _BACKSLASH)
    return at


@helper
def _find(text: Array, at: int, end: int, one: int, other: int) -> int:
    """The first place from `at` on that holds either byte, or else `end`."""
    while at < end:
        ahead = load(text, at, WORD)
        found = (ahead == one) | (ahead == other)
        if found:
            return min(at + lowest(found), end)
        at += WORD
    return end


@helper
def _put(cells: Cells, cell: int, start: int, end: int) -> None:
    cells.starts[unsigned(cell)], cells.ends[unsigned(cell)] = start, end
