"""A rule is *productive* if its lift is above 1, and falls whenever any items are left out.

For one consequent, a higher lift is a higher confidence, as in Webb (2007). Items may be left out
on the right too, or a column with a single value would pad every consequent.
"""

from basketry.kernels.rules.criteria import Inputs
from basketry.kernels.rules.tables import lift_of, marked_places, markers_fingerprint
from basketry.runtime.arrays import Array
from basketry.runtime.bits import low_bits
from basketry.runtime.compile import helper


@helper
def is_productive(inputs: Inputs, items: Array, right: int, own_lift: float) -> bool:
    """For the rule with these places on the right."""
    index, traits = inputs.lookup, inputs.traits
    if own_lift <= 1:
        return False
    marked = marked_places(traits, items)
    for step in range(omissions(len(items))):
        kept = low_bits(len(items)) & ~omission(len(items), step)
        if kept & right and kept & ~right:
            whole = consequent = 0
            for place, item in enumerate(items):
                whole ^= index.hashes[item] * (kept >> place & 1)
                consequent ^= index.hashes[item] * ((kept & right) >> place & 1)
            marks = markers_fingerprint(traits, index, items, kept & right & marked)
            if lift_of(inputs, whole, consequent, marks) >= own_lift:
                return False
    return True


@helper
def omissions(size: int) -> int:
    return size + int(low_bits(size)) - 1


@helper
def omission(size: int, step: int) -> int:
    """Some places to leave out. Each alone comes first, since most padding is a single item."""
    return 1 << step if step < size else step - size + 1
