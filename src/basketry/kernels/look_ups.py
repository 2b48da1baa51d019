"""Ways to find things in large arrays without waiting for memory or for a mispredicted branch."""

from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, prefetch, unsigned
from basketry.runtime.compile import helper

_AHEAD = 6  # So many lists take about as long to read as one takes to arrive from memory.
_LINE_CODES = 16  # As many as a cache line holds.


@helper
def fetch_ahead(lists: Lists, rows: Array, at: int) -> None:
    """In a loop over some rows that has come to `rows[at]`, start to fetch the lists to come."""
    offsets, codes = lists
    if at + 2 * _AHEAD < len(rows):
        prefetch(offsets, rows[at + 2 * _AHEAD])
        start = offsets[rows[at + _AHEAD]]
        prefetch(codes, start)
        prefetch(codes, start + _LINE_CODES)


@helper
def place_of(value: int, rising: Array) -> int:
    """That of the last number that is not above the value, or else 0."""
    place, span = 0, len(rising)
    while span > 1:
        half = span >> 1
        place += half * (rising[unsigned(place + half)] <= value)
        span -= half
    return place
