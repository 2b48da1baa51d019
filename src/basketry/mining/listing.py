"""Turns the journals of a search into its itemsets."""

from collections.abc import Callable

import numpy as np

from basketry.kernels.search.listing import Sets, measure, replay
from basketry.kernels.search.workspace import Limits
from basketry.model.lists import CODE, offsets_of
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.bits import WORD
from basketry.runtime.context import pool


def listed(journals: list[Array], limits: Limits, codes: Array, longest: int) -> tuple[Sets, Array]:
    """The itemsets, by the rank of their first item; and how many there are for each rank."""

    def run(kernel: Callable[..., None], cells: int, *args: object) -> None:
        def work(signals: Array, journal: Array) -> None:
            kernel(signals, journal, limits, *args, np.zeros((4, longest + 2), np.int64))

        # A step of a journal puts an item in order among those of the trail.
        steps = cells + sum(map(len, journals)) * (1 + longest // WORD)
        pool().map("Listing", work, journals, steps=steps)

    sizes = np.zeros((len(codes), 2), np.int64)
    run(measure, 0, sizes)
    rows, cells = offsets_of(sizes[:, 0]), offsets_of(sizes[:, 1])
    sets = Sets(
        allocate(rows[-1] + 1, np.int64), allocate(cells[-1], CODE), allocate(rows[-1], np.int64)
    )
    sets.offsets[0] = 0
    run(replay, cells[-1], codes, np.column_stack([rows, cells]), sets)
    return sets, sizes[:, 0]
