"""Lists arranged as a tree, in which those that start alike share their first nodes."""

from typing import NamedTuple

import numpy as np

from basketry.model.lists import offsets_of
from basketry.runtime.arrays import Array


class PrefixTree(NamedTuple):
    """Node 0 is the empty prefix. The others go by length, then by parent, then by last value."""

    values: Array  # By node: its last value,
    parents: Array  # its parent,
    children: Array  # and the first of its children, which are consecutive. One more ends them.
    ends: Array  # By list: the node that is the whole of it.


def prefix_tree(offsets: Array, values: Array) -> PrefixTree:
    """The tree of the lists that `offsets` marks off, built a level at a time."""
    sizes, width = np.diff(offsets), int(values.max(initial=0)) + 1
    ends, rows = np.zeros(len(sizes), np.int64), np.arange(len(sizes))
    levels, total = [np.zeros(1, np.int64)], 1
    for depth in range(sizes.max(initial=0)):
        rows = rows[sizes[rows] > depth]
        steps = ends[rows] * width + values[offsets[rows] + depth]
        level, places = np.unique(steps, return_inverse=True)
        ends[rows] = total + places
        levels.append(level)
        total += len(level)
    parents, lasts = np.divmod(np.concatenate(levels), width)
    children = 1 + offsets_of(np.bincount(parents[1:], minlength=total))
    return PrefixTree(lasts, parents, children, ends)
