"""How the search reports what it finds, without listing it.

An item that is in every basket of an itemset is a *perfect extension*: it leaves the count as it
is. So the search finds *families*: some chosen items, with any subset of their perfect extensions.
The *trail* holds the current family: chosen items as `rank`, and perfect extensions as `~rank`.

`tally[c, p]` counts the families with c chosen items and p perfect extensions. That gives the exact
number of itemsets of each size. The *journal* notes each change of the trail, so that the itemsets
can be listed once they are known to fit. A closed or maximal itemset is a family of one: all its
items are on the trail as `rank`, and it is counted in `tally[0, size]`.
"""

from typing import Any

from basketry.kernels.search.exclusions import clash, may_clash
from basketry.kernels.search.workspace import Limits, Record, Workspace
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper

ALL, CLOSED, MAXIMAL = range(3)
AnyWorkspace = Any
"""That of this search or of the search by amount, which has the same trail and journal."""


@helper
def choose(work: AnyWorkspace, position: int, rank: int) -> None:
    """Cut the trail back to `position`, and put a chosen item there."""
    state = work.state[0]
    work.trail[position] = rank
    state.shared = min(state.shared, position)


@helper
def begin(work: Workspace, parent: Record, frame: Record, rank: int, count: int) -> None:
    """Start the frame that adds an item to its parent's itemset."""
    choose(work, parent.trail_size, rank)
    frame.item, frame.count, frame.trail_size = rank, count, parent.trail_size + 1
    frame.width = frame.columns = frame.covered = frame.from_rows = frame.height = frame.next = 0


@helper
def report(limits: Limits, work: Workspace, frame: Record, chosen: int) -> None:
    work.tally[chosen, frame.trail_size - chosen] += 1
    note(work, limits, frame.trail_size, frame.count)


@helper
def note(work: AnyWorkspace, limits: Any, trail_size: int, count: int) -> None:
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
def sift(
    limits: Limits, work: Workspace, frame: Record, rank: int, source: int, count: int, rival: bool
) -> None:
    """Make a frequent extension a column of the frame, or put it on the trail if it is perfect.

    Earlier frames have dropped what clashes with their items. An item that may clash never counts
    as perfect, since not every subset of the perfect extensions would then be allowed.
    """
    if clash(limits.exclusions, rank, frame.item) or (limits.generators and count == frame.count):
        return
    if count < frame.count or may_clash(limits.exclusions, rank):
        work.found[frame.columns] = source
        work.found_counts[frame.columns] = 0 if rival else count  # So that rivals sort last.
        frame.columns += 1
        frame.width += not rival
    elif rival:
        frame.covered = True
    else:
        work.trail[frame.trail_size] = ~rank if limits.kind == ALL else rank
        frame.trail_size += 1


@helper
def needs_bitmap(limits: Limits, frame: Record, chosen: int) -> bool:
    """Whether the search will go on to the extensions' baskets, or needs only their counts."""
    if frame.covered or frame.trail_size + frame.width < limits.min_size:
        return False
    if limits.kind == ALL:
        return bool(frame.width > 1 and chosen + 2 <= limits.max_size)
    return bool(frame.width > 0 and frame.trail_size < limits.max_size)


@helper
def sort_found(work: AnyWorkspace, width: int) -> None:
    """Put the commonest extension first, which keeps later bitmaps small."""
    sort_by_count(work.found, work.found_counts, width)


@helper
def sort_by_count(found: Array, counts: Array, width: int) -> None:
    """The highest count first (Shell's sort)."""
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
