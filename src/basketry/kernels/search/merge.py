"""Shrinks a narrow bitmap by merging equal baskets into one with a weight."""

from basketry.kernels.search.bitmap_lines import deal, transpose
from basketry.kernels.search.workspace import Record
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, popcount, scramble
from basketry.runtime.compile import helper
from basketry.runtime.vectors import store

MERGE_EFFORT = 600
"""Roughly, the processor cycles that merging takes for each line."""

_DISTINCT = WORD // 2  # With more distinct baskets than this for each line, merging gives up.


@helper
def arena_for_merge(height: int) -> int:
    """The scratch space that `merge` may use above the frame."""
    return 4 * _DISTINCT * height + 8 * WORD


@helper
def merge(arena: Array, frame: Record) -> None:
    """Rewrite the frame's bitmap with fewer lines, or leave it as it is."""
    most = _DISTINCT * frame.height
    lanes = arena[frame.end + WORD :]
    baskets = lanes[WORD:]
    weights = baskets[most + WORD :]
    scratch = weights[most + WORD :]
    size = _distinct(arena, frame, lanes, baskets[: most + WORD], weights, scratch)
    if size > most:
        return

    copies = weight_bits = 0
    for at in range(size):
        copies += popcount(weights[at])
        weight_bits |= weights[at]
    if 4 * (copies // WORD + popcount(weight_bits)) > 3 * frame.height:
        return
    sizes, dealt = scratch, scratch[frame.height :]
    frame.height = deal(baskets[:size], weights[:size], dealt, sizes, arena[frame.weight_bits :])
    first = 0
    for line in range(frame.height):
        # The 64 lanes run on into the next lines, which are written afterwards.
        words = transpose(dealt, first, sizes[line])
        store(arena, frame.bitmap + line * frame.stride, words)
        first += sizes[line]


@helper
def _distinct(
    arena: Array, frame: Record, lanes: Array, baskets: Array, weights: Array, slots: Array
) -> int:
    """List the baskets with their summed weights, until `baskets` is full.

    A slot remembers only the latest basket that hashed to it. A miss merely leaves two equal
    baskets unmerged, and so the loop needs no branch.
    """
    mask = WORD - 1
    while mask < len(baskets) - WORD:
        mask += mask + 1
    for slot in range(mask + 1):
        slots[slot] = 0
    size, baskets[0], weights[0] = 1, 0, 0
    for line in range(frame.height):
        if size > len(baskets) - WORD:
            break
        store(lanes, 0, transpose(arena, frame.bitmap + line * frame.stride, frame.columns))
        weight = 1 << arena[frame.weight_bits + line]
        for lane in range(WORD):
            basket = lanes[lane]
            slot = unsigned(scramble(basket) & mask)
            at = slots[slot]
            new = baskets[unsigned(at)] != basket
            at = size if new else at
            baskets[unsigned(size)], weights[unsigned(size)] = basket, 0
            weights[unsigned(at)] += weight
            slots[slot] = at
            size += new
    return size
