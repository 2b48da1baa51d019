"""The depth-first search, after Pei and others' PrefixSpan (2001)."""

from basketry.kernels.search.workspace import Record
from basketry.kernels.sequences.condensed import takes_an_item
from basketry.kernels.sequences.constraints import (
    guided_prefix,
    has_required,
    is_confident,
    may_extend,
    may_gain_required,
    may_reach_min_size,
)
from basketry.kernels.sequences.extensions import clear_tallies, walk
from basketry.kernels.sequences.listing import report
from basketry.kernels.sequences.workspace import ALL, CLOSED, MAXIMAL, Database, Limits, Workspace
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
            if not _visit(database, tasks, limits, work):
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
def _visit(database: Database, tasks: Array, limits: Limits, work: Workspace) -> bool:
    """Report the top frame's next child, and give it a frame if it has children of its own."""
    state = work.state[0]
    size, parent = state.depth + 1, work.frames[state.depth]
    if not _has_room(work, size, parent.children_end + len(work.tallies)):
        return False
    frame, child, trail = work.frames[size], work.children[parent.next], work.trail[:size]
    cells = work.cells if size > 1 and not len(database.windows) else database.cells
    occurrences = (work.occurrences if size > 1 else database.occurrences)[child.first : child.last]
    _open(limits, work, parent, child, frame)
    is_rule = limits.rules and frame.slot & 1 == 1
    if is_rule and not is_confident(limits, frame.count, frame.antecedent_count):
        return True
    if not may_reach_min_size(limits, size, occurrences):
        return True
    kind, count = limits.kind, frame.count
    is_open = kind == MAXIMAL or (
        kind == CLOSED
        and takes_an_item(database, limits, work, trail, cells, occurrences, count, count)
    )
    if is_open and takes_an_item(database, limits, work, trail, cells, occurrences, count, 0):
        return True
    grows = size < limits.max_size and not (is_rule and frame.run >= limits.max_consequent)
    if len(limits.guide.slots):
        guide = limits.guide
        frame.prefix = guided_prefix(guide, parent.prefix, frame.slot)
        guide.counts[frame.prefix] = count
        grows = frame.prefix > 0 and guide.firsts[frame.prefix] < guide.firsts[frame.prefix + 1]

    best = 0  # The highest count of a child.
    if grows or kind != ALL:
        touched = walk(database, limits, work, cells, occurrences, False)
        best = _choose_children(limits, work, frame, trail, touched)
        frame.cells_end = 0 if len(database.windows) else frame.cells_end
        grows = grows and best > 0 and may_gain_required(limits, trail, work.tallies)
        fits = frame.cells_end <= len(work.cells) and frame.occurrences_end <= len(work.occurrences)
        if grows and fits:
            walk(database, limits, work, cells, occurrences, True)
        clear_tallies(work, touched)
        if grows and not fits:
            return False

    task = tasks[state.task]
    wanted = size >= limits.min_size and is_rule == limits.rules and (size > 1 or not task.share)
    wanted = wanted and has_required(limits, trail)
    if wanted and kind == CLOSED:
        wanted = best < count and not is_open
    elif wanted and kind == MAXIMAL:
        wanted = not best and not takes_an_item(
            database, limits, work, trail, cells, occurrences, count, limits.min_count
        )
    if wanted:
        report(work, size, count)
    if grows:
        state.depth, frame.next, frame.stop = size, parent.children_end, frame.children_end
        if size == 1:
            first, width = frame.next, frame.stop - frame.next
            frame.next = first + width * task.share // task.shares
            frame.stop = first + width * (task.share + 1) // task.shares
    return True


@helper
def _has_room(work: Workspace, size: int, children: int) -> bool:
    in_journal = not 0 < len(work.journal) < work.state[0].recorded + size
    return size < len(work.frames) and children <= len(work.children) and in_journal


@helper
def _open(limits: Limits, work: Workspace, parent: Record, child: Record, frame: Record) -> None:
    state, is_odd = work.state[0], child.slot & 1
    joins = state.depth > 0 and (is_odd == parent.slot & 1 if limits.rules else is_odd == 1)
    work.trail[state.depth] = child.slot - is_odd + joins
    state.shared = min(state.shared, state.depth)
    frame.slot, frame.count, frame.run = child.slot, child.count, parent.run * joins + 1
    frame.antecedent_count = parent.antecedent_count if is_odd else child.last - child.first
    frame.children_end = parent.children_end
    frame.cells_end, frame.occurrences_end = parent.cells_end + 1, parent.occurrences_end


@helper
def _choose_children(
    limits: Limits, work: Workspace, frame: Record, trail: Array, touched: int
) -> int:
    """Give the frequent slots their places in the stacks. Returns the highest count of a pattern
    among them, or of a rule: a longer left side alone is of no use.
    """
    best, bit = 0, 1
    for slot in work.touched[:touched]:
        tally = work.tallies[slot]
        if tally.count >= limits.min_count and may_extend(limits, frame, trail, slot, tally.count):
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
