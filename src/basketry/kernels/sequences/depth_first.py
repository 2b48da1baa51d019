"""The depth-first search, after Pei and others' PrefixSpan (2001)."""

from basketry.kernels.search.families import ALL, CLOSED, MAXIMAL
from basketry.kernels.search.workspace import Record
from basketry.kernels.sequences.condensed import IN_PLACE, takes_an_item
from basketry.kernels.sequences.constraints import (
    follow_guide,
    has_required,
    is_confident,
    is_too_short,
    joins_last,
    may_extend,
    may_gain_required,
)
from basketry.kernels.sequences.extensions import clear_tallies, walk
from basketry.kernels.sequences.listing import report
from basketry.kernels.sequences.workspace import (
    Database,
    Limits,
    Pattern,
    Workspace,
)
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import claim, stopped


@kernel
def search(
    signals: Array, database: Database, tasks: Array, limits: Limits, work: Workspace
) -> bool:
    """Claim tasks and search each. Return False, to be called again, if `work` is too small."""
    state = work.state[0]
    while not stopped(signals) and state.rows <= limits.most_rows:
        parent = work.frames[state.depth]
        if parent.next < parent.stop:
            if not _visit(database, tasks[state.task], limits, work):
                return False
            parent.next += 1
        elif state.depth:
            state.depth -= 1
        else:
            state.task = claim(signals)
            if state.task >= len(tasks):
                break
            task, child = tasks[state.task], work.children[0]
            child.slot, child.count = task.slot, task.count
            child.first, child.last, parent.next = task.first, task.last, 0
    return True


@helper
def _visit(database: Database, task: Record, limits: Limits, work: Workspace) -> bool:
    """Report the top frame's next child, and go down to it if it has children of its own."""
    state, kind = work.state[0], limits.kind
    size, parent = state.depth + 1, work.frames[state.depth]
    if not _has_room(work, size, parent.children_end + len(work.tallies)):
        return False
    frame, child = work.frames[size], work.children[parent.next]
    _open(limits, work, parent, child, frame)
    cells = work.cells if size > 1 and not len(database.windows) else database.cells
    occurrences = work.occurrences if size > 1 else database.occurrences
    pattern = Pattern(frame, work.trail[:size], cells, occurrences[child.first : child.last])

    is_rule = limits.rules and frame.slot & 1 == 1
    if (is_rule and not is_confident(limits, frame, frame.count)) or is_too_short(limits, pattern):
        return True
    unclosed = kind == CLOSED and takes_an_item(database, limits, work, pattern, frame.count)
    if (unclosed or kind == MAXIMAL) and takes_an_item(database, limits, work, pattern, IN_PLACE):
        return True
    grows = size < limits.max_size and not (is_rule and frame.run >= limits.max_consequent)
    if len(limits.guide.slots):
        grows = follow_guide(limits.guide, parent, frame)

    best = 0  # The highest count of a child.
    if grows or kind != ALL:
        touched = walk(database, limits, work, pattern, False)
        best = _choose_children(limits, work, pattern, touched)
        frame.cells_end = 0 if len(database.windows) else frame.cells_end  # Nothing is copied.
        grows = grows and best > 0 and may_gain_required(limits, pattern.trail, work.tallies)
        fits = frame.cells_end <= len(work.cells) and frame.occurrences_end <= len(work.occurrences)
        if grows and fits:
            walk(database, limits, work, pattern, True)
        clear_tallies(work, touched)
        if grows and not fits:
            return False

    share, shares = (task.share, task.shares) if size == 1 else (0, 1)
    wanted = size >= limits.min_size and is_rule == limits.rules and share == 0
    wanted = wanted and has_required(limits, pattern.trail)
    if wanted and kind == CLOSED:
        wanted = best < frame.count and not unclosed
    elif wanted and kind == MAXIMAL:
        wanted = not (best or takes_an_item(database, limits, work, pattern, limits.min_count))
    if wanted:
        report(work, size, frame.count)
    if grows:
        first, width = parent.children_end, frame.children_end - parent.children_end
        state.depth, frame.next = size, first + width * share // shares
        frame.stop = first + width * (share + 1) // shares
    return True


@helper
def _has_room(work: Workspace, size: int, children: int) -> bool:
    in_journal = not 0 < len(work.journal) < work.state[0].recorded + size
    return size < len(work.frames) and children <= len(work.children) and in_journal


@helper
def _open(limits: Limits, work: Workspace, parent: Record, child: Record, frame: Record) -> None:
    """Put the child on the trail, and in the frame."""
    state, depth = work.state[0], work.state[0].depth
    joins = depth > 0 and joins_last(limits, parent, child.slot)
    work.trail[depth], state.shared = child.slot & ~1 | joins, min(state.shared, depth)
    frame.slot, frame.count, frame.run = child.slot, child.count, parent.run * joins + 1
    frame.antecedent_count = parent.antecedent_count if child.slot & 1 else child.last - child.first
    frame.children_end, frame.occurrences_end = parent.children_end, parent.occurrences_end
    frame.cells_end = parent.cells_end + 1  # A cell that is not kept may be written below the rest.


@helper
def _choose_children(limits: Limits, work: Workspace, pattern: Pattern, touched: int) -> int:
    """Give the frequent slots their places in the stacks, and return their highest count.

    For rules, only the right side's counts: a longer left side alone is of no use.
    """
    frame, best, bit = pattern.frame, 0, 1
    for slot in work.touched[:touched]:
        tally = work.tallies[slot]
        if tally.count >= limits.min_count and may_extend(limits, pattern, slot, tally.count):
            child = work.children[frame.children_end]
            child.slot, child.count, child.first = slot, tally.count, frame.occurrences_end
            frame.children_end += 1
            frame.cells_end += tally.cells
            frame.occurrences_end += tally.cells if limits.every else tally.count
            child.last = tally.cursor = frame.occurrences_end
            tally.sequence, tally.bit, bit = 0, bit, bit << 1
            if slot & 1 or not limits.rules:
                best = max(best, tally.count)
    return best
