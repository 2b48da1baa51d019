"""Which items may not be in one itemset.

Items fall into groups, such as the intervals of one column. An item's row of the *lineage* has its
own group, and then those of its ancestors. Two items *clash* if one's group is in the other's row.
"""

import numpy as np

from basketry.kernels.arrays import Array
from basketry.kernels.compile import helper, kernel

NO_LINEAGE = np.empty((0, 1), np.int32)
LONER = -1
"""The group of an item that clashes with none."""


@helper
def may_clash(lineage: Array, item: int) -> bool:
    return len(lineage) > 0 and lineage[item, 0] != LONER


@helper
def clash(lineage: Array, one: int, other: int) -> bool:
    found = False
    for step in range(lineage.shape[1] if may_clash(lineage, one) else 0):
        found |= lineage[one, step] == lineage[other, 0] or lineage[other, step] == lineage[one, 0]
    return found


@kernel
def find_clashes(lineage: Array, pairs: Array, out: Array) -> None:
    for row in range(len(pairs)):
        out[row] = clash(lineage, pairs[row, 0], pairs[row, 1])
