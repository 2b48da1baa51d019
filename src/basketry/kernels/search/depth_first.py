"""The depth-first search for frequent itemsets."""

from basketry.kernels.search.condensed import report_condensed
from basketry.kernels.search.families import ALL, report
from basketry.kernels.search.from_bitmap import arena_for_column, open_column
from basketry.kernels.search.from_rows import open_from_rows
from basketry.kernels.search.merge import MERGE_EFFORT, arena_for_merge, merge
from basketry.kernels.search.rows import Rows
from basketry.kernels.search.table import count_by_table, table_columns
from basketry.kernels.search.workspace import Limits, Record, Workspace, has_room, next_item
from basketry.runtime.arrays import Array
from basketry.runtime.bits import WORD
from basketry.runtime.compile import helper, kernel, unrolled
from basketry.runtime.threads import stopped


@kernel
@unrolled
def search(signals: Array, rows: Rows, limits: Limits, work: Workspace) -> bool:
    """Claim items and search each. Return False, to be called again, if `work` is too small."""
    state, arena = work.state[0], work.arena
    while not stopped(signals):
        chosen, parent = state.depth + 1, work.frames[state.depth]
        if state.depth and parent.next == parent.width:
            state.depth -= 1
            continue
        state.arena_wanted = arena_for_column(parent) + arena_for_merge(parent.height)
        if not has_room(work):
            return False

        # A column costs about what the one before did, which tells whether merging will pay.
        expected_effort = 0
        if state.depth and not parent.from_rows:
            expected_effort = state.effort - parent.effort_before
            parent.effort_before = state.effort
            open_column(limits, work, chosen, parent.next)
        else:
            item = (
                arena[parent.items + parent.next]
                if state.depth
                else next_item(signals, work, len(rows.counts))
            )
            if item < 0 or (not state.depth and item < limits.first_rank):
                break
            count = arena[parent.counts + parent.next] if state.depth else rows.counts[item]
            if not open_from_rows(rows, limits, work, item, count):
                return False
            state.item = -1
        parent.next += 1

        frame = work.frames[chosen]
        if limits.kind == ALL:
            report(limits, work, frame, chosen)
        elif not report_condensed(limits, work, frame):
            continue
        if frame.width and frame.trail_size + frame.width >= limits.min_size:
            state.depth = chosen
            _descend(limits, work, frame, expected_effort)
    return True


@helper
def _descend(limits: Limits, work: Workspace, frame: Record, expected_effort: int) -> None:
    state = work.state[0]
    worthwhile = frame.height > 8 and expected_effort > 3 * MERGE_EFFORT * frame.height
    if worthwhile and frame.columns <= WORD:
        merge(work.arena, frame)
    frame.effort_before = state.effort
    frame.next = table_columns(limits, work, frame, state.depth) if limits.kind == ALL else 0
    if frame.next:
        count_by_table(limits, work, state.depth, frame.next)
