"""How many baskets would hold an itemset, if items had nothing to do with each other.

Baskets of one group and about one size are a *stratum*. Within it, each item has the chance that
was seen there. So nothing that a group or a size explains is left over as a surprise.
"""

from typing import NamedTuple

from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper, kernel


class Strata(NamedTuple):
    baskets: Array  # By stratum.
    groups: Array  # By stratum.
    largest: Array  # By stratum: the most items in a basket.
    crowding: Array  # By stratum: by how much one rare item in a basket lowers another's chance.
    seen: Lists  # By item: the strata that have it.
    chances: Array  # Beside `seen.codes`: the share of that stratum's baskets with the item.
    absences: Array  # Beside those: the share without it. For a range, without its whole item.
    numbers: Array  # By basket: its stratum.


@helper
def expect(strata: Strata, items: Array, scratch: Array, by_group: Array) -> float:
    """The expected count, of which each group's part is also added to `by_group`.

    A basket has only so much room, which Hájek's approximation for samples of a fixed size allows
    for. `scratch` has three rows of zeros for the strata, and is left so.
    """
    met, chances, taken = scratch[0], scratch[1], scratch[2]
    offsets, seen = strata.seen
    for turn, item in enumerate(items):
        for cell in range(offsets[item], offsets[item + 1]):
            stratum, own, absent = seen[cell], strata.chances[cell], strata.absences[cell]
            if met[stratum] == turn:  # It has all the items so far.
                room = max(0.05, 1 - absent * taken[stratum] * strata.crowding[stratum])
                chances[stratum] = own * room * (chances[stratum] if turn else 1.0)
                taken[stratum] += absent
                met[stratum] += 1
    total = 0.0
    for stratum in seen[offsets[items[0]] : offsets[items[0] + 1]]:
        if met[stratum] == len(items) <= strata.largest[stratum]:
            total += strata.baskets[stratum] * chances[stratum]
            by_group[strata.groups[stratum]] += strata.baskets[stratum] * chances[stratum]
        met[stratum] = taken[stratum] = 0
    return total


@kernel
def expect_lists(strata: Strata, lists: Lists, first: int, scratch: Array, out: Array) -> None:
    """Fill `out`, by list from the `first` on, and by group."""
    for at in range(len(out)):
        items = lists.codes[lists.offsets[first + at] : lists.offsets[first + at + 1]]
        expect(strata, items, scratch, out[at])
