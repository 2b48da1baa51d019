"""Replays a search's journal to list the itemsets of its families, each with its items in order.

`cursors[rank]` says where the itemsets found under that first item go: a row and a cell.
"""

from typing import NamedTuple

from basketry.kernels.search.workspace import Limits
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped


class Sets(NamedTuple):
    offsets: Array
    items: Array
    counts: Array


@kernel
def measure(signals: Array, journal: Array, limits: Limits, sizes: Array, scratch: Array) -> None:
    """Add up the rows and cells that each first item's itemsets will take."""
    chosen_at = scratch[0]
    first = 0
    for step in journal:
        if step.position == 0:
            first = step.entry
        chosen = chosen_at[step.position] + (step.entry >= 0)
        chosen_at[step.position + 1] = chosen
        if step.count:
            perfect = step.position + 1 - chosen
            for taken in range(
                max(0, limits.min_size - chosen), min(perfect, limits.max_size - chosen) + 1
            ):
                ways = 1
                for i in range(min(taken, perfect - taken)):
                    ways = ways * (perfect - i) // (i + 1)
                sizes[first, 0] += ways
                sizes[first, 1] += ways * (chosen + taken)


@kernel
def replay(
    signals: Array,
    journal: Array,
    limits: Limits,
    codes: Array,
    cursors: Array,
    sets: Sets,
    scratch: Array,
) -> None:
    trail, members, perfect, picks = scratch[0], scratch[1], scratch[2], scratch[3]
    size = perfect_size = row = cell = 0
    for step in journal:
        while size + perfect_size > step.position:
            entry = trail[size + perfect_size - 1]
            if entry < 0:
                perfect_size -= 1
            else:
                size = _remove(members, size, codes[entry])
        if step.position == 0:
            row, cell = cursors[step.entry, 0], cursors[step.entry, 1]
        trail[step.position] = step.entry
        if step.entry < 0:
            perfect[perfect_size] = codes[~step.entry]
            perfect_size += 1
        else:
            size = _insert(members, size, codes[step.entry])
        if not step.count:
            continue

        # Walk the subsets of the perfect extensions, depth first, within the size limits.
        picked = candidate = 0
        while not stopped(signals):
            if size >= limits.min_size:
                for at in range(size):
                    sets.items[unsigned(cell + at)] = members[at]
                sets.counts[unsigned(row)] = step.count
                row, cell = row + 1, cell + size
                sets.offsets[unsigned(row)] = cell
            while picked and not _can_grow(limits, size, perfect_size - candidate):
                picked -= 1
                size = _remove(members, size, perfect[picks[picked]])
                candidate = picks[picked] + 1
            if not _can_grow(limits, size, perfect_size - candidate):
                break
            size = _insert(members, size, perfect[candidate])
            picks[picked] = candidate
            picked, candidate = picked + 1, candidate + 1
        else:
            return


@helper
def _can_grow(limits: Limits, size: int, candidates: int) -> bool:
    return candidates > 0 and size < limits.max_size and size + candidates >= limits.min_size


@helper
def _insert(members: Array, size: int, code: int) -> int:
    for at in range(size):
        members[at], code = min(members[at], code), max(members[at], code)
    members[size] = code
    return size + 1


@helper
def _remove(members: Array, size: int, code: int) -> int:
    for at in range(size - 1):
        members[at] = members[at + (members[at] >= code)]
    return size - 1
