"""Gives each thread a workspace, and a larger one whenever the search comes back for more."""

from collections.abc import Callable

import numpy as np

from basketry.errors import TooLargeError
from basketry.kernels.sequences.workspace import (
    CELL,
    CHILD,
    FRAME,
    OCCURRENCE,
    STATE,
    STEP,
    TALLY,
    Workspace,
)
from basketry.mining.sequences.layout import MOST_CELLS
from basketry.mining.workers import at_least
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.bits import WORD

_FIRST_SIZE, _FIRST_DEPTH = 1 << 14, 32
_NO_JOURNAL = np.empty(0, STEP)


class Worker:
    def __init__(self, slots: int, most_steps: float, most_cells: float) -> None:
        """The journal is given up once it has more than `most_steps`."""
        self._most_steps, self._most_cells = most_steps, min(most_cells, MOST_CELLS)
        self.space = Workspace(
            state=allocate(1, STATE),
            frames=np.zeros(_FIRST_DEPTH, FRAME),
            trail=allocate(_FIRST_DEPTH, np.int32),
            tallies=np.zeros(slots + 1, TALLY),
            touched=allocate(slots + 2, np.uint32),
            sums=allocate(WORD, np.int32),
            children=allocate(4 * slots + 4, CHILD),
            cells=allocate(_FIRST_SIZE, CELL),
            occurrences=allocate(_FIRST_SIZE, OCCURRENCE),
            journal=allocate(_FIRST_SIZE, STEP) if most_steps else _NO_JOURNAL,
        )
        self.space.state[:] = 0
        for name in ("next", "stop", "children_end", "occurrences_end"):
            self.space.frames[name][0] = 1

    def run(self, signals: Array, kernel: Callable[[Array, Workspace], bool]) -> None:
        while not kernel(signals, self.space):
            self.space = self._grown()

    def _grown(self) -> Workspace:
        space, state = self.space, self.space.state[0]
        size, steps = state["depth"] + 1, state["recorded"]
        frames = np.append(space.frames, np.zeros(size if size == len(space.frames) else 0, FRAME))
        parent, wanted = frames[size - 1], frames[size]
        if max(wanted["cells_end"], wanted["occurrences_end"]) > self._most_cells:
            raise TooLargeError(
                f"The search has run out of max_memory at a pattern of {size:,} items. Raise that, "
                "or limit the patterns with max_size."
            )
        stacks = {
            name: at_least(getattr(space, name), wanted[f"{name}_end"], parent[f"{name}_end"])
            for name in ("cells", "occurrences")
        }
        children, journal = parent["children_end"], _NO_JOURNAL
        if len(space.journal) and steps <= self._most_steps:
            journal = at_least(space.journal, steps + size, steps)
        return space._replace(
            frames=frames,
            trail=at_least(space.trail, len(frames), size - 1),
            children=at_least(space.children, children + len(space.tallies), children),
            journal=journal,
            **stacks,
        )
