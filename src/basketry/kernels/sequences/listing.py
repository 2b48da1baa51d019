"""Notes patterns in a journal as they are found, and later replays that into the result."""

from typing import NamedTuple

from basketry.kernels.sequences.workspace import Workspace
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped


class Listed(NamedTuple):
    offsets: Array
    codes: Array
    opens: Array  # For each code, whether it is the first of an element or a side.
    counts: Array


@helper
def report(work: Workspace, size: int, count: int) -> None:
    state = work.state[0]
    state.rows += 1
    state.items += size
    if len(work.journal):
        for depth in range(state.shared, size):
            step = work.journal[state.recorded]
            step.task, step.depth, step.entry = state.task, depth, work.trail[depth]
            step.count = count if depth == size - 1 else 0
            state.recorded += 1
        state.shared = size


@kernel
def measure(journal: Array, sizes: Array) -> None:
    """Add up each task's rows and items."""
    for step in journal:
        if step.count:
            sizes[step.task, 0] += 1
            sizes[step.task, 1] += step.depth + 1


@kernel
def replay(
    signals: Array, journal: Array, codes: Array, cursors: Array, trail: Array, out: Listed
) -> None:
    """`cursors` has each task's first row and item."""
    task, row, end = -1, 0, 0
    for step in journal:
        if stopped(signals):
            break
        if step.task != task:
            task, row, end = step.task, cursors[step.task, 0], cursors[step.task, 1]
        trail[step.depth] = step.entry
        if step.count:
            for entry in trail[: step.depth + 1]:
                out.codes[unsigned(end)] = codes[unsigned(entry >> 1)]
                out.opens[unsigned(end)] = not entry & 1
                end += 1
            out.counts[row], out.offsets[row + 1] = step.count, end
            row += 1
