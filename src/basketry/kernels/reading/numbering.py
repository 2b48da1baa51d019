"""Numbers distinct values in the order that they first appear, given two hashes of each."""

import numpy as np

from basketry.runtime.arrays import Array, prefetch, unsigned
from basketry.runtime.compile import kernel

SLOT = np.dtype([("hash", np.int64), ("check", np.uint32), ("number", np.uint32)])
"""A number of zero marks an empty slot, so each number is stored plus one."""

_AHEAD = 96


@kernel
def number_values(
    slots: Array,
    known: int,
    hashes: Array,
    checks: Array,
    start: int,
    numbers: Array,
    firsts: Array,
) -> tuple[int, int]:
    """Fill `numbers` from `start` on, until the slots are half full.

    Returns where it stopped and how many values were new, and lists in `firsts` where those are.
    """
    mask, new = len(slots) - 1, 0
    for at in range(start, len(hashes)):
        prefetch(slots, hashes[unsigned(min(at + _AHEAD, len(hashes) - 1))] & mask)
        hashed, check = hashes[unsigned(at)], np.uint32(checks[unsigned(at)])
        place = hashed & mask
        while True:
            slot = slots[unsigned(place)]
            if not slot.number:
                if 2 * (known + new) > mask:
                    return at, new
                firsts[new] = at
                new += 1
                slot.hash, slot.check, slot.number = hashed, check, known + new
            if slot.hash == hashed and slot.check == check:
                break
            place = (place + 1) & mask
        numbers[unsigned(at)] = slot.number - 1
    return len(hashes), new


@kernel
def move_slots(old: Array, new: Array) -> None:
    mask = len(new) - 1
    for slot in old:
        if slot.number:
            place = slot.hash & mask
            while new[unsigned(place)].number:
                place = (place + 1) & mask
            new[unsigned(place)] = slot
