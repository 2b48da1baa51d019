"""Gives each thread a workspace, and a larger one whenever its kernel comes back for more."""

from collections.abc import Callable

import numpy as np

from basketry.kernels.search.workspace import (
    FRAME,
    MAX_COLUMNS,
    SPARE_DEPTH,
    SPARE_STEPS,
    STATE,
    STEP,
    Workspace,
)
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.bits import WORD

Kernel = Callable[[Array, Workspace], bool]
"""Takes the signals and a workspace. Returns False if that is too small."""

_FIRST_LINES = 128
_FIRST_STEPS, _LATER_STEPS = 1 << 13, 1 << 18
"""Of a journal. Huge pages are slow to clear, so it gets them only once the workspace grows."""
_NO_JOURNAL = np.empty(0, STEP)


class Worker:
    def __init__(self, ranks: int, longest: int, most_steps: float = 0) -> None:
        """The journal is given up once it has more than `most_steps`."""
        self._most_steps = most_steps
        ranks, trail, depth = ranks + WORD, longest + MAX_COLUMNS, 2 * SPARE_DEPTH
        self.space = Workspace(
            state=np.zeros(1, STATE),
            frames=np.zeros(depth, FRAME),
            arena=allocate(1 << 15, np.int64),
            **_lines(_FIRST_LINES),
            entries=allocate(1 << 16, np.int32),
            counts=np.zeros(ranks, np.int64),
            columns=np.zeros(ranks, np.int32),
            words=np.empty(ranks, np.int64),
            found=np.empty(ranks, np.int64),
            found_counts=np.empty(ranks, np.int64),
            table=allocate(1 << MAX_COLUMNS, np.int32),
            patterns=allocate(WORD, np.int64),
            trail=np.empty(trail, np.int32),
            tally=np.zeros((depth, longest + 1), np.int64),
            journal=np.empty(_FIRST_STEPS + SPARE_STEPS + trail if most_steps else 0, STEP),
        )
        self.space.state["item"] = -1

    def run(self, signals: Array, kernel: Kernel) -> None:
        while not kernel(signals, self.space):
            self.space = self._grown()

    def take_journal(self) -> Array:
        journal: Array = self.space.journal[: self.space.state[0]["recorded"]]
        self.space = self.space._replace(journal=_NO_JOURNAL)
        return journal

    def _grown(self) -> Workspace:
        space, state = self.space, self.space.state[0]
        if state["lines_wanted"] > len(space.weight_bits):
            lines = max(state["lines_wanted"] + WORD, 8 * len(space.weight_bits))
            space = space._replace(**_lines(lines))
        if state["depth"] + SPARE_DEPTH > len(space.frames):
            frames, tally = (
                np.concatenate([a, np.zeros_like(a)]) for a in (space.frames, space.tally)
            )
            space = space._replace(frames=frames, tally=tally)
        journal, steps = _NO_JOURNAL, state["recorded"]
        if len(space.journal) and steps <= self._most_steps:
            wanted = max(steps, _LATER_STEPS) + len(space.trail) + SPARE_STEPS
            journal = at_least(space.journal, wanted, steps)
        return space._replace(
            arena=at_least(space.arena, state["arena_wanted"], space.frames[state["depth"]]["end"]),
            entries=at_least(space.entries, state["entries_wanted"], 0),
            journal=journal,
        )


def _lines(lines: int) -> dict[str, Array]:
    words = {
        "gathered": 3 * WORD * (lines + 1),
        "heads": WORD * lines,
        "weight_bits": lines,
        "ends": lines,
    }
    return {name: allocate(size, np.int64) for name, size in words.items()}


def at_least(array: Array, length: int, keep: int) -> Array:
    """The array if it has that length, or else a longer one with the same first elements."""
    if length <= len(array):
        return array
    longer = allocate(max(length, 2 * len(array)), array.dtype)
    longer[:keep].view(np.uint8)[:] = array[:keep].view(np.uint8)  # Fields are slow to copy.
    return longer
