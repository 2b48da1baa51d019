"""Gives each thread of the search by amount a workspace, which grows as its kernel asks."""

import numpy as np

from basketry.kernels.search.workspace import STEP
from basketry.kernels.utility.projection import SLOTS_PER_ROW
from basketry.kernels.utility.workspace import (
    COLUMN,
    FRAME,
    OCCURRENCE,
    ROW,
    SPARE_STEPS,
    STATE,
    TABLE_COLUMNS,
    Projection,
    Workspace,
)
from basketry.mining.workers import at_least
from basketry.model.lists import CODE
from basketry.runtime.arrays import Array, allocate

_FIRST_CELLS = 1 << 11
_MOST_SPARE = 1 << 24


def new_projection(columns: int, rows: int, cells: int) -> Projection:
    sizes, kinds = (columns, rows, cells, cells, cells), (COLUMN, ROW, CODE, np.int64, OCCURRENCE)
    return Projection(*map(allocate, sizes, kinds))


class Worker:
    def __init__(self, items: int, baskets: int, longest: int, most_steps: float = 0) -> None:
        """The journal is given up once it has more than `most_steps`."""
        self._most_steps, self._read = most_steps, 0
        steps = 2 * SPARE_STEPS + longest if most_steps else 0
        self.space = Workspace(
            state=np.zeros(1, STATE),
            frames=np.zeros(longest + 2, FRAME),
            stack=new_projection(_FIRST_CELLS, _FIRST_CELLS, _FIRST_CELLS),
            tallies=np.zeros(items, COLUMN),
            seen=np.empty(items + 1, CODE),
            found=np.empty(items, np.int64),
            found_counts=np.empty(items, np.int64),
            renumbered=np.empty(items, np.int32),
            slots=allocate(SLOTS_PER_ROW * baskets, CODE),
            table=allocate(TABLE_COLUMNS << TABLE_COLUMNS, np.int64),
            totals=allocate(2 << TABLE_COLUMNS, np.int64),
            claimed=np.zeros(items, bool),
            trail=np.empty(longest + 1, np.int32),
            journal=allocate(steps, STEP),
            amounts=allocate(steps, np.int64),
        )
        self.state = self.space.state[0]
        self.state["first"] = -1

    @property
    def journal(self) -> Array:
        return self.space.journal[: self.state["recorded"]]

    @property
    def amounts(self) -> Array:
        return self.space.amounts[: self.state["itemsets"]]

    def new_keys(self) -> Array:
        """A `Key` for each itemset that was found since the last call."""
        steps, self._read = self.journal[self._read :], len(self.journal)
        steps = steps[steps["count"] > 0]
        amounts = self.amounts[len(self.amounts) - len(steps) :]
        return np.column_stack([amounts, steps["count"], -1 - steps["position"]])

    def grow(self) -> None:
        space, steps, cells = self.space, self.state["recorded"], self.state["cells_wanted"]
        stack = Projection(*(at_least(array, cells + 1, len(array)) for array in space.stack))
        wanted = steps + len(space.trail) + SPARE_STEPS + 1
        if wanted > len(space.journal):  # Spare memory costs nothing until it is used. Copies do.
            wanted = max(wanted, min(8 * steps, steps + _MOST_SPARE))
        journal, amounts = (
            at_least(array, wanted, steps)
            if len(array) and steps <= self._most_steps
            else allocate(0, array.dtype)
            for array in (space.journal, space.amounts)
        )
        self.space = space._replace(stack=stack, journal=journal, amounts=amounts)
