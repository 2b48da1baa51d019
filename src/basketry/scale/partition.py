"""Partitioning (Savasere, Omiecinski and Navathe, 1995).

One pass mines each piece at its share of the minimum count. A second counts what they proposed.
"""

from dataclasses import dataclass

import numpy as np

from basketry.mining.subsets import numbered, prints_of
from basketry.model.lists import ItemLists
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array
from basketry.scale.passes import Found, Task
from basketry.scale.shares import Proposal, shares


def partition(task: Task) -> Found:
    spans = task.pieces.spans(task.budget)
    union = _proposed(task, spans)
    # A piece that did not propose a set holds it at most as often as its allowance (see `shares`).
    unsure = union.allowance - union.heard
    hopeful = np.flatnonzero(union.counts + unsure >= task.min_count)
    counts, open_rows = union.counts, hopeful[unsure[hopeful] > 0]
    if len(open_rows):
        counts[open_rows] = task.count(union.lists.select(open_rows).copy(), spans)
    frequent = hopeful[counts[hopeful] >= task.min_count]
    lists = union.lists.select(frequent).copy()
    return Found(lists, counts[frequent], len(union.lists), len(spans))


@dataclass
class _Union:
    lists: ItemLists
    prints: Array
    counts: Array
    """In the pieces that proposed each set."""
    heard: Array
    """The allowances of those pieces."""
    allowance: int
    """Of all the pieces so far."""

    def add(self, proposal: Proposal, task: Task) -> None:
        sets, before = proposal.sets, len(self.lists)
        lists = ItemLists(self.lists.table, sets.offsets, sets.items)
        prints = np.hstack([self.prints, prints_of(lists)])
        numbers, firsts = numbered(prints)
        task.check(len(firsts))
        new = lists.select(firsts[before:] - before).copy()
        self.lists, self.prints = ItemLists.joined([self.lists, new]), prints[:, firsts]
        self.counts, self.heard = (np.pad(a, (0, len(new))) for a in (self.counts, self.heard))
        self.counts[numbers[before:]] += sets.counts
        self.heard[numbers[before:]] += proposal.min_count - 1
        self.allowance += proposal.min_count - 1


def _proposed(task: Task, spans: list[range]) -> _Union:
    """A piece with too many sets raises its count, and the later ones lower theirs to make up."""
    sizes, raised = list(map(task.pieces.baskets_in, spans)), dict[int, int]()
    while shares(task.min_count, sizes, raised):
        union, complete = _one_round(task, spans, sizes, raised)
        if complete:
            return union
    raise task.too_many()


def _one_round(
    task: Task, spans: list[range], sizes: list[int], raised: dict[int, int]
) -> tuple[_Union, bool]:
    none = np.empty(0, np.int64)
    nothing = ItemLists(task.pieces.outline.table, np.zeros(1, np.int64), none.astype(np.uint32))
    union, fixed = _Union(nothing, np.empty((2, 0), np.int64), none, none, 0), dict(raised)
    turns = iter(range(len(spans)))

    def mine(piece: Transactions) -> None:
        if due := shares(task.min_count, sizes, fixed):
            proposal = task.propose(piece, due[at := next(turns)])
            union.add(proposal, task)
            fixed[at] = proposal.min_count
            if proposal.min_count > due[at]:
                raised[at] = proposal.min_count

    task.pieces.visit(spans, mine)
    return union, bool(shares(task.min_count, sizes, fixed))
