"""What one thread of the search keeps. All of it lies in arrays, so a search can be resumed."""

from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.compile import helper
from basketry.kernels.arrays import Array

LANES = 8

Record = Any
"""One element of a structured array. Kernels read and write its fields as attributes."""


def _integers(*fields: str) -> np.dtype[Any]:
    return np.dtype([(field, np.int64) for field in fields])


STATE = _integers(
    "item",  # The rank whose itemsets are being searched, or -1 between two items.
    "depth",  # The number of frames on the stack.
    "recorded",  # The number of steps in the journal.
    "shared",  # How much of the trail the journal already has.
    "effort",  # Roughly, the processor cycles spent so far.
    "arena_wanted",
    "entries_wanted",
)

FRAME = _integers(
    # The itemset that this frame extends:
    "count",
    "trail_size",
    # Its extensions, one to a column. They lie in the arena, from these positions on:
    "width",
    "items",
    "counts",
    # Its baskets, as a bitmap with `height` lines of `stride` words. Word c of a line says which
    # of 64 baskets hold the item of column c. Each of those baskets weighs 2 ** the line's plane.
    "height",
    "stride",
    "planes",
    "bitmap",
    "end",
    # How far the search has come:
    "next",
    "effort_before",
)

STEP = np.dtype([("count", np.int64), ("entry", np.int32), ("position", np.int32)])


class Limits(NamedTuple):
    min_count: int
    min_size: int
    max_size: int


class Workspace(NamedTuple):
    state: Array
    frames: Array  # Frame d extends an itemset of d chosen items.
    arena: Array  # The frames' columns and bitmaps; above the top frame, scratch space.
    entries: Array  # The tails of the rows that hold the first item.
    counts: Array  # By rank. Zero between uses.
    columns: Array  # By rank. Zero between uses.
    found: Array  # The extensions of the newest itemset: their columns or ranks,
    found_counts: Array  # and their counts.
    table: Array
    patterns: Array
    trail: Array  # See `families`.
    tally: Array
    journal: Array  # Empty when the search only counts.


@helper
def aligned(position: int) -> int:
    """Round up to whole vectors."""
    return (position + LANES - 1) & -LANES


@helper
def frame_size(width: int, height: int) -> int:
    return 2 * aligned(width) + aligned(height + 1) + (height + 1) * aligned(width + 1)


@helper
def place(frame: Record, start: int, width: int, height: int) -> None:
    """Lay a frame out in the arena. A spare line and a spare column take stray writes."""
    frame.width, frame.height, frame.stride = width, height, aligned(width + 1)
    frame.items = start
    frame.counts = frame.items + aligned(width)
    frame.planes = frame.counts + aligned(width)
    frame.bitmap = frame.planes + aligned(height + 1)
    frame.end = start + frame_size(width, height)
    frame.next = 0
