"""The one kernel that counts given candidates.

Candidates list their ranks in falling order, and come sorted. So they form a prefix tree, which is
walked depth first: each node selects the baskets of its parent that hold its item too. A subtree's
baskets are gathered once, into a bitmap over the items that occur in it.
"""

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.search.listing import Sets
from basketry.kernels.search.row_gather import fill_bitmap, gather_rows
from basketry.kernels.search.rows import Rows
from basketry.kernels.search.selection import count_columns, narrow, select_all
from basketry.kernels.search.workspace import LANES, Record, Workspace, next_item, place
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel, unrolled
from basketry.runtime.threads import stopped
from basketry.runtime.vectors import store

_TILE = 512  # The tree is walked over this many lines at a time, which stay in the cache.


@kernel
def rank_candidates(lists: Lists, ranks: Array, bits: int, out: Sets) -> None:
    """Write each list as distinct falling ranks, or as empty if an item has a negative one.

    `out.counts` gets a key to sort by: as many ranks of `bits` bits as fit. Only the first must be
    in order; the others merely save work.
    """
    end = out.offsets[0] = 0
    for row in range(len(out.counts)):
        start, possible = end, True
        for cell in range(lists.offsets[row], lists.offsets[row + 1]):
            rank, repeated = ranks[lists.codes[unsigned(cell)]], False
            possible &= rank >= 0
            for at in range(start, end):
                repeated |= out.items[unsigned(at)] == rank
            for at in range(start, start if repeated else end):
                held = int(out.items[unsigned(at)])
                out.items[unsigned(at)], rank = max(held, rank), min(held, rank)
            out.items[unsigned(end)] = rank
            end += not repeated
        end, key = end if possible else start, 0
        for at in range(min(end - start, 63 // bits)):
            key |= (out.items[unsigned(start + at)] + 1) << (63 - bits * (at + 1))
        out.offsets[row + 1], out.counts[row] = end, key


@kernel
@unrolled
def count_candidates(
    signals: Array, rows: Rows, candidates: Sets, subtrees: Array, work: Workspace
) -> bool:
    """Add to `candidates.counts`. Return False, to be called again, if `work` is too small.

    Subtree s is the candidates from `subtrees[s]` to `subtrees[s + 1]`. They share a first item.
    """
    state, frame = work.state[0], work.frames[1]
    while not stopped(signals):
        subtree = next_item(signals, work, len(subtrees) - 1)
        if subtree < 0:
            break
        span = subtrees[subtree], subtrees[subtree + 1]
        work.trail[0] = candidates.items[candidates.offsets[span[0]]]
        height = gather_rows(rows, work, work.trail[:1], work.trail[0])
        if height < 0:
            return False
        longest = _choose_columns(work, frame, candidates, span)
        place(frame, 0, height)
        state.arena_wanted = frame.end + (longest + 1) * (3 * min(_TILE, height) + 5)
        if state.arena_wanted > len(work.arena):
            return False
        for column in range(frame.columns):
            work.arena[frame.items + column] = work.found[column]
        fill_bitmap(work, frame)

        for column in range(frame.columns):
            work.found_counts[work.found[column]] = column
        for top in range(0, height, _TILE):
            if not stopped(signals):
                _walk(rows, work, candidates, span, (top, min(height, top + _TILE)), longest)
        state.item = -1
    return True


@helper
def _choose_columns(work: Workspace, frame: Record, candidates: Sets, span: tuple[int, int]) -> int:
    """List the subtree's items below the first, and return the size of its longest candidate."""
    frame.columns = longest = 0
    for row in range(span[0], span[1]):
        start, stop = candidates.offsets[row], candidates.offsets[row + 1]
        longest = max(longest, stop - start)
        for at in range(start + 1, stop):
            rank = candidates.items[unsigned(at)]
            work.found[frame.columns] = rank
            frame.columns += not work.columns[rank]
            work.columns[rank] = 1
    for rank in work.found[: frame.columns]:
        work.columns[rank] = 0
    return longest


@helper
def _walk(
    rows: Rows,
    work: Workspace,
    candidates: Sets,
    span: tuple[int, int],
    lines: tuple[int, int],
    longest: int,
) -> None:
    arena, frame, column_of, items = work.arena, work.frames[1], work.found_counts, candidates.items
    # From starts[d] to starts[d + 1] lies the selection for the path's first d + 1 items.
    starts, path = arena[frame.end :], arena[frame.end + longest + 1 :]
    starts[0] = frame.end + 2 * (longest + 1)
    starts[1] = starts[0] + select_all(arena, frame, lines, arena[starts[0] :])
    depth, counted = 1, -1
    for row in range(span[0], span[1]):
        start, size = candidates.offsets[row], candidates.offsets[row + 1] - candidates.offsets[row]
        if size == 1:
            candidates.counts[row] = rows.counts[items[start]]
            continue
        shared = 1
        while shared < min(depth, size - 1) and path[shared] == items[unsigned(start + shared)]:
            shared += 1
        if shared != depth or shared != size - 1:
            depth, counted = size - 1, -1
        for level in range(shared, depth):
            path[level] = items[unsigned(start + level)]
            above, below = arena[starts[level - 1] : starts[level]], arena[starts[level] :]
            starts[level + 1] = starts[level] + narrow(arena, above, column_of[path[level]], below)

        # Siblings often lie in neighbouring columns, which are counted together.
        column = column_of[items[unsigned(start + depth)]]
        if counted != column & -LANES:
            counted = column & -LANES
            selection = arena[starts[depth - 1] : starts[depth]]
            store(work.counts, 0, count_columns(arena, selection, counted))
        candidates.counts[row] += work.counts[column - counted]
