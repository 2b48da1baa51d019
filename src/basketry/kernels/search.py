"""The depth-first search for frequent itemsets. `docs/design.md` describes it."""

from basketry.kernels.bits import WORD
from basketry.kernels.compile import helper, kernel
from basketry.kernels.crew import claim, stopped
from basketry.kernels.families import note
from basketry.kernels.first_item import open_item
from basketry.kernels.arrays import Array
from basketry.kernels.merge import MERGE_EFFORT, merge, room_for_merge
from basketry.kernels.next_item import open_column, room_for_column
from basketry.kernels.rows import Rows
from basketry.kernels.table import MAX_COLUMNS, count_by_table, table_columns
from basketry.kernels.workspace import Limits, Record, Workspace

# What one step may add, beyond a whole trail.
SPARE_DEPTH = MAX_COLUMNS + 2
SPARE_STEPS = 1 << MAX_COLUMNS


@kernel
def search(signals: Array, rows: Rows, limits: Limits, work: Workspace) -> bool:
    """Claim items and search each. Return False, to be called again, if `work` is too small."""
    state, items = work.state[0], len(rows.counts)
    while not stopped(signals):
        chosen = state.depth + 1
        parent = work.frames[state.depth]
        if state.depth and parent.next == parent.width:
            state.depth -= 1
            continue
        if not _has_room(work):
            return False

        if state.depth:
            # A column's search is much like the one before, so that tells whether merging pays.
            expected_effort = state.effort - parent.effort_before
            parent.effort_before = state.effort
            open_column(limits, work, chosen, parent.next)
            parent.next += 1
        else:
            if state.item < 0:
                piece = claim(signals)
                if piece >= items:
                    break
                state.item = items - 1 - piece  # The commonest come last: they finish quickly.
            if not open_item(rows, limits, work, state.item):
                return False
            state.item, expected_effort = -1, 0

        frame = work.frames[chosen]
        work.tally[chosen, frame.trail_size - chosen] += 1
        note(work, limits, frame.trail_size, frame.count)
        if frame.width and frame.trail_size + frame.width >= limits.min_size:
            state.depth = chosen
            _descend(limits, work, frame, expected_effort)
    return True


@helper
def _descend(limits: Limits, work: Workspace, frame: Record, expected_effort: int) -> None:
    state = work.state[0]
    if (
        frame.height > 8
        and frame.width <= WORD
        and expected_effort > 3 * MERGE_EFFORT * frame.height
    ):
        merge(work.arena, frame)
    frame.effort_before = state.effort
    frame.next = table_columns(limits, frame, state.depth)
    if frame.next:
        count_by_table(limits, work, state.depth, frame.next)


@helper
def _has_room(work: Workspace) -> bool:
    state = work.state[0]
    if state.depth:
        parent = work.frames[state.depth]
        state.arena_wanted = room_for_column(parent) + room_for_merge(parent.height)
    steps_wanted = state.recorded + len(work.trail) + SPARE_STEPS
    return (
        state.arena_wanted <= len(work.arena)
        and state.depth + SPARE_DEPTH <= len(work.frames)
        and not 0 < len(work.journal) < steps_wanted
    )
