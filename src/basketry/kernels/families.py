"""How the search reports what it finds, without listing it.

An item that is in every basket of an itemset is *free*: adding it leaves the count as it is. So
the search finds *families*: some chosen items, together with every subset of some free items.
The *trail* holds the current family, chosen items as `rank` and free ones as `~rank`.

`tally[c, f]` counts the families with c chosen and f free items. That gives the exact number of
itemsets of each size, however many there are. The *journal* notes each change of the trail, so
that the itemsets can be listed once they are known to fit.
"""

from basketry.kernels.compile import helper
from basketry.kernels.workspace import Limits, Record, Workspace


@helper
def choose(work: Workspace, position: int, rank: int) -> None:
    """Cut the trail back to `position`, and put a chosen item there."""
    state = work.state[0]
    work.trail[position] = rank
    state.shared = min(state.shared, position)


@helper
def note(work: Workspace, limits: Limits, trail_size: int, count: int) -> None:
    """Add the trail's family to the journal. Only its last step carries the count."""
    state = work.state[0]
    if len(work.journal) and trail_size >= limits.min_size:
        for position in range(state.shared, trail_size):
            step = work.journal[state.recorded]
            step.position = position
            step.entry = work.trail[position]
            step.count = count if position == trail_size - 1 else 0
            state.recorded += 1
        state.shared = trail_size


@helper
def sift(work: Workspace, frame: Record, rank: int, source: int, count: int) -> None:
    """Judge a frequent extension of the frame's itemset: it is free, or it gets a column."""
    if count == frame.count:
        work.trail[frame.trail_size] = ~rank
        frame.trail_size += 1
    else:
        work.found[frame.width] = source
        work.found_counts[frame.width] = count
        frame.width += 1


@helper
def needs_bitmap(limits: Limits, frame: Record, chosen: int) -> bool:
    """Whether any two extensions may go together. If not, their counts are all there is to know."""
    return (
        frame.width > 1
        and chosen + 2 <= limits.max_size
        and frame.trail_size + frame.width >= limits.min_size
    )


@helper
def sort_found(work: Workspace, width: int) -> None:
    """Put the commonest extension first (Shell's sort), which keeps later bitmaps small."""
    found, counts = work.found, work.found_counts
    gap = 1
    while gap < width // 9:
        gap = 3 * gap + 1
    while gap:
        for column in range(gap, width):
            source, count, at = found[column], counts[column], column
            while at >= gap and (counts[at - gap], source) < (count, found[at - gap]):
                found[at], counts[at] = found[at - gap], counts[at - gap]
                at -= gap
            found[at], counts[at] = source, count
        gap //= 3
