"""Numbers distinct values in the order that they first appear, given two hashes of each."""

import numpy as np

from basketry.kernels.arrays import Array, prefetch, unsigned
from basketry.kernels.compile import kernel

SLOT = np.dtype([("hash", np.int64), ("check", np.uint32), ("number", np.uint32)])
"""A number of zero marks an empty slot, so the others are one too high."""

_AHEAD = 16


@kernel
def number_values(
    slots: Array, known: int, hashes: Array, checks: Array, numbers: Array, firsts: Array
) -> int:
    """Fill `numbers`, list in `firsts` where the new values are, and return how many are new."""
    mask, new = len(slots) - 1, 0
    for at in range(len(hashes)):
        prefetch(slots, hashes[unsigned(min(at + _AHEAD, len(hashes) - 1))] & mask)
        place = hashes[at] & mask
        while True:
            slot = slots[unsigned(place)]
            if not slot.number:
                firsts[new] = at
                new += 1
                slot.hash, slot.check, slot.number = hashes[at], checks[at], known + new
            if slot.hash == hashes[at] and slot.check == checks[at]:
                break
            place = (place + 1) & mask
        numbers[at] = slot.number - 1
    return new


@kernel
def move_slots(old: Array, new: Array) -> None:
    mask = len(new) - 1
    for slot in old:
        if slot.number:
            place = slot.hash & mask
            while new[unsigned(place)].number:
                place = (place + 1) & mask
            new[unsigned(place)] = slot
