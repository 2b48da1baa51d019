"""Which patterns are wanted, and which are worth growing."""

from basketry.kernels.search.exclusions import clash, may_clash
from basketry.kernels.search.workspace import Record
from basketry.kernels.sequences.workspace import ANYWHERE, FIRST, Guide, Limits, Pattern
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper


@helper
def element_end(trail: Array, start: int) -> int:
    end = start + 1
    while end < len(trail) and trail[end] & 1:
        end += 1
    return end


@helper
def element_start(trail: Array, end: int) -> int:
    start = end - 1
    while trail[start] & 1:
        start -= 1
    return start


@helper
def has(entries: Array, item: int) -> bool:
    found = False
    for entry in entries:
        found |= entry >> 1 == item
    return found


@helper
def clashes(exclusions: Array, entries: Array, item: int) -> bool:
    """Whether the item may not join these, as a category may not join its member."""
    found = False
    if may_clash(exclusions, item):
        for entry in entries:
            found |= clash(exclusions, item, entry >> 1)
    return found


@helper
def _has_there(trail: Array, item: int, where: int) -> bool:
    start = 0 if where in (FIRST, ANYWHERE) else element_start(trail, len(trail))
    return has(trail[start : element_end(trail, 0) if where == FIRST else len(trail)], item)


@helper
def has_required(limits: Limits, trail: Array) -> bool:
    found = True
    for row in range(len(limits.required)):
        found &= _has_there(trail, limits.required[row, 0], limits.required[row, 1])
    return found


@helper
def may_gain_required(limits: Limits, trail: Array, tallies: Array) -> bool:
    """A missing item must be frequent after the pattern, unless max_gap has hidden it so far."""
    possible = True
    for row in range(len(limits.required)):
        item, where = limits.required[row, 0], limits.required[row, 1]
        follows = limits.has_max_gap or tallies[2 * item].count >= limits.min_count
        joins = tallies[2 * item + 1].count >= limits.min_count
        in_first = element_end(trail, 0) == len(trail)
        may_come = joins & in_first if where == FIRST else joins | follows
        possible &= may_come or _has_there(trail, item, where)
    return possible


@helper
def is_too_short(limits: Limits, pattern: Pattern) -> bool:
    """Whether too few of its sequences have enough cells left for it to reach `min_size`."""
    lacking, long_enough = limits.min_size - len(pattern.trail), 0
    if lacking <= 0:
        return False
    for own in pattern.occurrences:
        long_enough += own.limit - own.cell > lacking
    return long_enough < limits.min_count


@helper
def is_confident(limits: Limits, frame: Record, count: int) -> bool:
    return count / frame.antecedent_count >= limits.min_confidence


@helper
def joins_last(limits: Limits, frame: Record, slot: int) -> bool:
    """Whether the slot adds to the frame's last element or side, and starts no new one."""
    return slot & 1 == (frame.slot & 1 if limits.rules else 1)


@helper
def may_extend(limits: Limits, pattern: Pattern, slot: int, count: int) -> bool:
    """Whether a slot that is frequent makes a pattern or a rule that is allowed."""
    frame, trail, item = pattern.frame, pattern.trail, slot >> 1
    if joins_last(limits, frame, slot) and clashes(limits.exclusions, trail[-frame.run :], item):
        return False
    if not limits.rules:
        return True
    if frame.slot & 1:  # Growing the right side only lowers the confidence.
        return is_confident(limits, frame, count)
    if slot & 1:  # The parents have dropped the rest of the left side from the right.
        return bool(item != frame.slot >> 1)
    return len(trail) < min(limits.max_antecedent, limits.max_size - 1)


@helper
def follow_guide(guide: Guide, parent: Record, frame: Record) -> bool:
    """Note the frame's count if the guide has its pattern. Returns whether it has longer ones."""
    low, high = guide.firsts[parent.prefix], guide.firsts[parent.prefix + 1]
    while low < high:
        middle = (low + high) // 2
        if guide.slots[middle] == frame.slot:
            frame.prefix, guide.counts[middle] = middle, frame.count
            return guide.firsts[middle] < guide.firsts[middle + 1]
        low, high = (middle + 1, high) if guide.slots[middle] < frame.slot else (low, middle)
    return False
