"""Makes baskets out of coded items."""

from basketry.kernels.arrays import Array, unsigned
from basketry.kernels.compile import kernel
from basketry.kernels.crew import stopped


@kernel
def count_lines(baskets: Array, sizes: Array) -> None:
    for basket in baskets:
        sizes[basket] += 1


@kernel
def place_lines(baskets: Array, items: Array, cursors: Array, out: Array) -> None:
    """Move each line's item to its basket's next place."""
    for line, basket in enumerate(baskets):
        out[unsigned(cursors[basket])] = items[unsigned(line)]
        cursors[basket] += 1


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
