"""What the search reads, and what each of its threads keeps.

A pattern grows by one *slot* at a time. Item i has two: 2i starts a new element with it, and
2i + 1 adds it to the last element. In a rule, they add it to the left and to the right side.
"""

from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.search.workspace import Record
from basketry.runtime.arrays import Array


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


CELL = np.dtype([("slot", np.uint32), ("element", np.int32)])
"""An item in a sequence. Elements are numbered on through all the sequences."""

OCCURRENCE = np.dtype(
    [
        ("cell", np.int32),  # Where a pattern ends.
        ("limit", np.int32),  # The first cell that it cannot grow to from there.
        ("siblings", np.int64),  # A bit for each of its parent's children that comes in between.
    ]
)

WINDOW = np.dtype(
    [
        ("sequence", np.int32),  # An element's sequence, from 1,
        ("end", np.int32),  # and the first cell after it.
        ("opens", np.int32),  # The first cell that may come next in a pattern,
        ("closes", np.int32),  # and the first that may no longer.
    ]
)

TALLY = np.dtype(
    [
        ("count", np.int32),  # The sequences in which the slot extends the pattern,
        ("cells", np.int32),  # and the cells.
        ("sequence", np.int32),  # The last one that was counted, from 1.
        ("cursor", np.int32),  # Where the latest occurrence went. Zero if the slot is not wanted.
        ("bit", np.int64),  # Its own among `siblings`.
    ]
)

CHILD = np.dtype(_fields(np.int64, "slot count first last"))
"""An extension of a pattern, whose occurrences lie from `first` up to `last`."""

TASK = np.dtype([*CHILD.descr, *_fields(np.int64, "number share shares")])
"""A first item, with one of several equal shares of its children. `number` orders the output."""

FRAME = np.dtype(
    [
        # The pattern: its last slot, its count, and the items in its last element or side.
        *_fields(np.int64, "slot count run"),
        ("antecedent_count", np.int64),
        ("prefix", np.int64),  # See `Guide`.
        *_fields(np.int64, "next stop"),  # The children that are still to be visited.
        *_fields(np.int64, "children_end cells_end occurrences_end"),  # Of its parts of the stacks.
    ]
)

STATE = np.dtype(
    [
        *_fields(np.int64, "task depth"),
        *_fields(np.int64, "rows items"),  # The size of what it has found.
        ("recorded", np.int64),  # The number of steps in the journal.
        ("shared", np.int64),  # How much of the trail the journal already has.
    ]
)

STEP = np.dtype(_fields(np.int32, "task depth entry count"))
"""In the journal: put `entry` on the trail at `depth`. With a count, the trail is a pattern."""

FIRST, ANYWHERE, LAST = range(3)
"""The elements in which an item may be required."""


class Database(NamedTuple):
    """The frequent items of all sequences. They rise within each element."""

    cells: Array
    occurrences: Array  # Of each item in turn.
    starts: Array  # By sequence: its first element.
    owners: Array  # By element: its sequence,
    bounds: Array  # and its first cell.
    windows: Array  # By element, if gaps are limited.


class Guide(NamedTuple):
    """A prefix tree of the only patterns to visit, or nothing. Prefix 0 is the empty one."""

    firsts: Array  # By prefix: the first of its children, which are consecutive,
    slots: Array  # its last slot, which rises among those,
    counts: Array  # and its count, for the search to fill in.


class Limits(NamedTuple):
    min_count: int
    min_size: int
    max_size: int
    most_rows: int  # A thread stops once it has found more.
    kind: int
    required: Array  # Rows of an item, and where it must be.
    exclusions: Array
    has_max_gap: bool
    every: bool  # Whether a sequence's later occurrences matter too, and not just its first.
    rules: bool
    min_confidence: float
    max_antecedent: int
    max_consequent: int
    guide: Guide


class Pattern(NamedTuple):
    """The pattern or rule that is being visited."""

    frame: Record
    trail: Array
    cells: Array  # Those that its occurrences lie in.
    occurrences: Array


class Workspace(NamedTuple):
    state: Array
    frames: Array  # Frame d has the pattern of the first d items of the trail.
    trail: Array  # Each item's even slot, plus 1 if it joins the element or side before it.
    tallies: Array  # By slot, and one spare. All zero between uses.
    touched: Array  # The slots whose tallies are in use.
    sums: Array  # For each bit of a word.
    children: Array  # This and the next two are stacks, with a part for each frame.
    cells: Array
    occurrences: Array  # The first is spare.
    journal: Array  # Empty when the search only counts.
