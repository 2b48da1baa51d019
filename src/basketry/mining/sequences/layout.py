"""From sequences to what the search reads: their frequent items as cells, and its tasks."""

from typing import NamedTuple

import numpy as np

from basketry.errors import OptionError, TooLargeError
from basketry.kernels.reading.windows import Moments, count_up_to
from basketry.kernels.rules.criteria import LEFT, RIGHT
from basketry.kernels.sequences import layout
from basketry.kernels.sequences.workspace import CELL, OCCURRENCE, TASK, WINDOW, Database
from basketry.model.lists import offsets_of
from basketry.model.sequence_database import SequenceDatabase
from basketry.options.gaps import Distance, Gaps
from basketry.runtime.arrays import Array, allocate

MOST_CELLS = int(np.iinfo(np.int32).max) - 1


class LaidOut(NamedTuple):
    database: Database
    firsts: Array
    """Where each slot's occurrences start."""


def lay_out(sequences: SequenceDatabase, codes: Array, gaps: Gaps, sides: Array | None) -> LaidOut:
    """Item i of the search is `codes[i]`. For rules, `sides` is as the item table gives it."""
    elements, starts, owners = sequences.elements, sequences.starts, sequences.owners()
    most = len(elements.codes) * (1 if sides is None else 2)
    if most > MOST_CELLS:
        raise TooLargeError("These sequences hold too many items for one search. Mine a sample.")
    slots = np.full(len(elements.table), -1)
    slots[codes] = 2 * np.arange(len(codes))
    cells, bounds = allocate(most + 1, CELL), allocate(len(elements) + 1, np.int64)
    if sides is None:
        layout.lay_out_elements(elements.arrays, slots, cells, bounds)
    else:
        sides = sides if len(sides) else np.full(len(slots), LEFT | RIGHT)
        allowed = np.stack([sides & LEFT, sides & RIGHT]).astype(bool) & (slots >= 0)
        slots = np.where(allowed, [slots, slots + 1], -1)
        layout.lay_out_sides(elements.arrays, starts, slots, np.zeros_like(slots), cells, bounds)
    cells, ends = cells[: bounds[-1]], np.repeat(bounds[starts[1:]], np.diff(starts))

    def first_beyond(distance: Distance | None, less: int = 0) -> Array:
        """By element: the first cell that is farther on than the distance."""
        if distance is None:
            return ends
        if distance.is_time and sequences.times is None:
            raise OptionError(
                f"These sequences have no times, so no distance can be {distance.setting()!r}. "
                "Give a number of elements."
            )
        clock = sequences.times if distance.is_time else np.arange(len(elements))
        moments, passed = Moments(owners, np.array(clock)), np.empty(len(elements), np.int64)
        count_up_to(moments, moments, distance.length - less, passed)
        return bounds[passed]

    windows = allocate(len(elements) if gaps.given() else 0, WINDOW)
    if gaps.given():
        windows["sequence"], windows["end"] = owners + 1, bounds[1:]
        windows["opens"] = first_beyond(gaps.min_gap, less=1) if gaps.min_gap else bounds[1:]
        windows["closes"] = first_beyond(gaps.max_gap)
    counts, occurrences = np.zeros(2 * len(codes), np.int64), allocate(len(cells), OCCURRENCE)
    layout.count_slots(cells, counts)
    firsts = offsets_of(counts)
    layout.list_occurrences(cells, first_beyond(gaps.max_span), firsts.copy(), occurrences)
    return LaidOut(Database(cells, occurrences, starts, owners, bounds, windows), firsts)


def tasks_for(items: Array, counts: Array, firsts: Array, threads: int) -> Array:
    """The largest first. An item that may keep one thread busy for long is shared among several."""
    starts, ends = firsts[2 * items], firsts[2 * items + 1]
    work = (ends - starts).astype(float) ** 2
    shares = 1 + (3 * (threads - 1) * work / max(1, work.sum())).astype(np.int64)
    own = np.repeat(np.arange(len(items)), shares * (ends > starts))
    tasks = np.empty(len(own), TASK)
    tasks["slot"], tasks["count"] = 2 * items[own], counts[items[own]]
    tasks["first"], tasks["last"] = starts[own], ends[own]
    tasks["number"], tasks["shares"] = np.arange(len(own)), shares[own]
    tasks["share"] = tasks["number"] - np.searchsorted(own, own)
    return tasks[np.argsort(-work[own], kind="stable")]
