"""Makes baskets out of coded items."""

import numpy as np

from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, prefetch, unsigned
from basketry.runtime.compile import kernel
from basketry.runtime.threads import stopped

TALLY = np.dtype([("count", np.int64), ("seen_in", np.int64)])
"""An item's count, and the last basket that had it, from 1."""

_AHEAD = 48


@kernel
def pick(numbers: Array, picks: Array) -> None:
    """`picks[:] = numbers[picks]`, with nothing allocated."""
    for at in range(len(picks)):
        picks[at] = numbers[picks[at]]


@kernel
def count_runs(baskets: Array, sizes: Array, totals: Array) -> None:
    for run in range(len(baskets)):
        prefetch(totals, baskets[min(run + 2 * _AHEAD, len(baskets) - 1)])
        totals[baskets[run]] += sizes[run]


@kernel
def lay_out(cursors: Array, offsets: Array) -> None:
    """Turn the number of entries that each part has for each list into where they go."""
    end = offsets[0] = 0
    for row in range(cursors.shape[1]):
        for part in range(len(cursors)):
            cursors[part, row], end = end, end + cursors[part, row]
        offsets[row + 1] = end


@kernel
def place_runs(baskets: Array, sizes: Array, items: Array, cursors: Array, out: Array) -> None:
    """Move each run's items to its basket's next places."""
    start, last = 0, len(baskets) - 1
    for run in range(len(baskets)):
        prefetch(cursors, baskets[min(run + 2 * _AHEAD, last)])
        prefetch(out, cursors[baskets[min(run + _AHEAD, last)]])
        cursor = cursors[baskets[run]]
        for at in range(sizes[run]):
            out[unsigned(cursor + at)] = items[unsigned(start + at)]
        cursors[baskets[run]], start = cursor + sizes[run], start + sizes[run]


@kernel
def tidy(
    signals: Array,
    baskets: tuple[int, int],
    lists: Lists,
    codes: Array,
    weights: Array,
    tallies: Array,
    sizes: Array,
) -> int:
    """Give some baskets' items their final codes, drop repeats, and count each item.

    The last code, `len(tallies) - 1`, marks what is no item. It is dropped too. What is left moves
    to the front of those baskets' places. Returns where it ends.
    """
    offsets, items = lists
    no_item, end, last = len(tallies) - 1, offsets[baskets[0]], offsets[baskets[1]] - 1
    for basket in range(baskets[0], baskets[1]):
        if stopped(signals):
            break
        weight, start = weights[basket] if len(weights) else 1, end
        for at in range(offsets[basket], offsets[basket + 1]):
            prefetch(tallies, codes[items[unsigned(min(at + _AHEAD, last))]])
            code = codes[items[unsigned(at)]]
            tally = tallies[code]
            fresh = tally.seen_in != basket + 1
            tally.seen_in, tally.count = basket + 1, tally.count + weight * fresh
            items[unsigned(end)] = code
            end += fresh & (code != no_item)
        sizes[basket] = end - start
    return int(end)


@kernel
def add_up(lists: Lists, codes: Array, amounts: Array, places: Array, out: Array) -> int:
    """The amount of each item that `tidy` will leave, with those of its repeats added to it.

    `places` has -1 for each code but the one that marks no item. Returns how many it wrote.
    """
    end = 0
    for basket in range(len(lists.offsets) - 1):
        start = end
        for at in range(lists.offsets[basket], lists.offsets[basket + 1]):
            code = codes[lists.codes[at]]
            if code == len(places):
                continue
            if places[code] < start:
                places[code], out[end] = end, 0
                end += 1
            out[places[code]] += amounts[at]
    return end


@kernel
def blank_returns(
    lists: Lists, codes: Array, quantities: Array, suspects: Array, sums: Array, blank: int
) -> int:
    """Put `blank` in each line whose item adds up to 0 or less in its basket. Returns how many.

    Only the `suspects`, lines of 0 or less in order, can cause that. `sums` is 0 for each code.
    """
    offsets, items = lists
    basket, end, blanked = 0, 0, 0
    for suspect in suspects:
        if suspect < end:  # Its basket is done.
            continue
        while offsets[basket + 1] <= suspect:
            basket += 1
        first, end = offsets[basket], offsets[basket + 1]
        for at in range(first, end):
            sums[codes[items[at]]] += quantities[at]
        for at in range(first, end):
            quantities[at] = sums[codes[items[at]]] > 0  # From here on, whether it was bought.
        for at in range(first, end):
            sums[codes[items[at]]] = 0
            if not quantities[at]:
                items[at], blanked = blank, blanked + 1
    return blanked
