"""Which patterns are wanted, and which are worth growing. The pattern is always `trail`."""

from basketry.kernels.search.exclusions import clash, may_clash
from basketry.kernels.search.workspace import Record
from basketry.kernels.sequences.workspace import ANYWHERE, FIRST, Guide, Limits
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
        may_come = (
            joins and element_end(trail, 0) == len(trail) if where == FIRST else joins | follows
        )
        possible &= may_come or _has_there(trail, item, where)
    return possible


@helper
def may_reach_min_size(limits: Limits, size: int, occurrences: Array) -> bool:
    if size >= limits.min_size:
        return True
    long_enough = 0
    for own in occurrences:
        long_enough += size + own.limit - own.cell > limits.min_size
    return long_enough >= limits.min_count


@helper
def is_confident(limits: Limits, count: int, antecedent_count: int) -> bool:
    return count / antecedent_count >= limits.min_confidence


@helper
def may_extend(limits: Limits, frame: Record, trail: Array, slot: int, count: int) -> bool:
    """Whether a slot that is frequent makes a pattern or a rule that is allowed."""
    item, is_odd, on_right = slot >> 1, slot & 1, frame.slot & 1
    joins = is_odd == on_right if limits.rules else is_odd == 1
    if joins and clashes(limits.exclusions, trail[len(trail) - frame.run :], item):
        return False
    if not limits.rules:
        return True
    if on_right:  # Growing the right side only lowers the confidence.
        return is_confident(limits, count, frame.antecedent_count)
    if is_odd:
        return bool(item != frame.slot >> 1)
    return len(trail) < min(limits.max_antecedent, limits.max_size - 1)


@helper
def guided_prefix(guide: Guide, parent: int, slot: int) -> int:
    """The prefix that is the parent and then this slot, or 0 if there is none."""
    low, high = guide.firsts[parent], guide.firsts[parent + 1]
    while low < high:
        middle = (low + high) // 2
        if guide.slots[middle] == slot:
            return int(middle)
        low, high = (middle + 1, high) if guide.slots[middle] < slot else (low, middle)
    return 0
