"""Which items may not be in one itemset.

Items fall into groups, such as the intervals of one column. An item's row of the *exclusions* has
its own group, and then its ancestors'. Two items *clash* if one's group is in the other's row.
"""

import numpy as np

from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper, kernel

NO_EXCLUSIONS = np.empty((0, 1), np.int32)
UNRELATED = -1
"""The group of an item that clashes with none."""


@helper
def may_clash(exclusions: Array, item: int) -> bool:
    return len(exclusions) > 0 and exclusions[item, 0] != UNRELATED


@helper
def clash(exclusions: Array, one: int, other: int) -> bool:
    found = False
    if may_clash(exclusions, one):
        for step in range(exclusions.shape[1]):
            found |= exclusions[one, step] == exclusions[other, 0]
            found |= exclusions[other, step] == exclusions[one, 0]
    return found


@kernel
def find_clashes(exclusions: Array, pairs: Array, out: Array) -> None:
    for row in range(len(pairs)):
        out[row] = clash(exclusions, pairs[row, 0], pairs[row, 1])
