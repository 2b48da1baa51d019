"""Makes baskets out of coded items."""

from basketry.kernels.arrays import Array, prefetch, unsigned
from basketry.kernels.compile import kernel
from basketry.kernels.crew import stopped

_AHEAD = 16


@kernel
def pick(numbers: Array, picks: Array) -> None:
    """`picks[:] = numbers[picks]`, with nothing allocated."""
    for at in range(len(picks)):
        picks[at] = numbers[picks[at]]


@kernel
def count_runs(baskets: Array, sizes: Array, totals: Array) -> None:
    for run in range(len(baskets)):
        totals[baskets[run]] += sizes[run]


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
    offsets: Array,
    items: Array,
    codes: Array,
    weights: Array,
    counts: Array,
    seen_in: Array,
) -> None:
    """In place, give items their final codes, drop repeats, and count each item.

    The last code, `len(counts) - 1`, marks what is no item. It is dropped too.
    """
    no_item = len(counts) - 1
    start = end = 0
    for basket in range(len(offsets) - 1):
        if stopped(signals):
            return
        weight = weights[basket] if len(weights) else 1
        for at in range(start, offsets[basket + 1]):
            code = codes[items[unsigned(at)]]
            fresh = seen_in[code] != basket
            seen_in[code] = basket
            counts[code] += weight * fresh
            items[unsigned(end)] = code
            end += fresh & (code != no_item)
        start, offsets[basket + 1] = offsets[basket + 1], end
