"""What one thread of the search keeps. All of it lies in arrays, so a search can be resumed."""

from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.search.exclusions import NO_EXCLUSIONS
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper
from basketry.runtime.threads import claim

LANES = 8
MAX_COLUMNS = 16
"""The most columns that a table covers."""

# The frames, and the journal's steps beyond a whole trail, that one step of the search may add.
SPARE_DEPTH = MAX_COLUMNS + 2
SPARE_STEPS = 1 << MAX_COLUMNS

Record = Any
"""One element of a structured array. Kernels read and write its fields as attributes."""


def integers(*fields: str) -> np.dtype[Any]:
    return np.dtype([(field, np.int64) for field in fields])


STATE = integers(
    "item",  # The rank whose itemsets are being searched, or -1 between two items.
    "depth",  # The number of frames on the stack.
    "recorded",  # The number of steps in the journal.
    "shared",  # How much of the trail the journal already has.
    "effort",  # Roughly, the processor cycles spent so far.
    "arena_wanted",
    "entries_wanted",
    "lines_wanted",
)

FRAME = integers(
    # The itemset that this frame extends:
    "item",  # The last that was chosen.
    "count",
    "trail_size",
    "covered",  # See `condensed`.
    # Its extensions fill `width` columns, and rivals the rest. In the arena they start at:
    "width",
    "columns",
    "items",
    "counts",
    # Its baskets, as a bitmap with `height` lines of `stride` words. Word c of a line says which
    # of 64 baskets hold the item of column c. Each of them weighs 2 ** the line's weight bit.
    "height",
    "stride",
    "weight_bits",
    "bitmap",
    "end",
    "from_rows",  # Whether it has no bitmap, so that its extensions must read the rows.
    # FP-growth has a conditional tree in place of the bitmap:
    "chains",  # Where each column's first node is listed in the arena.
    "tree",
    "branches",  # Whether the tree is more than a single path.
    # How far the search has come:
    "next",
    "effort_before",
)

STEP = np.dtype([("count", np.int64), ("entry", np.int32), ("position", np.int32)])


class Limits(NamedTuple):
    min_count: int
    min_size: int
    max_size: int
    kind: int = 0  # See `families`.
    first_rank: int = 0  # Every itemset has an item of at least this rank.
    small_bitmap: int = 1 << 19  # A bitmap of up to this many words is made however sparse.
    exclusions: Array = NO_EXCLUSIONS  # By rank.
    generators: bool = False  # Whether only the candidates are wanted. See `generators`.


class Workspace(NamedTuple):
    state: Array
    frames: Array  # Frame d extends an itemset of d chosen items.
    arena: Array  # The frames' columns and bitmaps; above the top frame, scratch space.
    gathered: Array  # This and the next four: see `row_gather`.
    heads: Array
    weight_bits: Array
    ends: Array
    entries: Array
    counts: Array  # By rank. Beyond the head, zero between uses.
    columns: Array  # By rank. Zero between uses.
    words: Array  # By rank: one line of a bitmap, while it is filled.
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
def place(frame: Record, start: int, height: int) -> None:
    """Lay a frame out in the arena. Loops without branches write to a spare line and column."""
    frame.height, frame.stride = height, aligned(frame.columns + 1)
    frame.items = start
    frame.counts = frame.items + aligned(frame.columns)
    frame.weight_bits = frame.counts + aligned(frame.columns)
    frame.bitmap = frame.weight_bits + aligned(height + 1)
    frame.end = frame.bitmap + (height + 1) * frame.stride


@helper
def has_room(work: Workspace) -> bool:
    state = work.state[0]
    return bool(
        state.arena_wanted <= len(work.arena)
        and state.depth + SPARE_DEPTH <= len(work.frames)
        and not 0 < len(work.journal) < state.recorded + len(work.trail) + SPARE_STEPS
    )


@helper
def next_item(signals: Array, work: Workspace, items: int) -> int:
    """The first item to work on: an unfinished one, or a new one. Negative when none is left."""
    state = work.state[0]
    if state.item < 0:
        state.item = items - 1 - claim(signals)  # The commonest come last: they finish quickly.
    return int(state.item)
