"""What one thread of the search by amount keeps. It lies in arrays, so a search can be resumed."""

from typing import NamedTuple

from basketry.kernels.search.workspace import LANES, integers
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper

Key = tuple[int, int, int]
"""An itemset's amount, its count, and minus its size. The higher key ranks first."""

TABLE_COLUMNS = LANES
SPARE_STEPS = 1 << TABLE_COLUMNS
"""What one step of the search may add to the journal, beyond a whole trail."""

STATE = integers(
    "depth",  # The number of frames on the stack.
    "first",  # The column of the root that is being searched, or -1 between two.
    "recorded",  # This and the next are the journal's: see `search.families`.
    "shared",
    "itemsets",  # How many were found,
    "items",  # and the sum of their sizes.
    "cells_wanted",
)

FRAME = integers(
    # The itemset that this frame extends:
    "item",  # The last that was chosen.
    "size",
    "commonest",  # The highest count of any of its items.
    # Where its projection lies:
    "first_column",
    "width",
    "first_row",
    "height",
    "first_cell",
    "end_cell",
    "tabled",  # How many of its first columns the table has.
    "next",  # The column that the search has come to.
)

COLUMN = integers(
    "item",
    "count",  # This and the next: of the itemset with this item added.
    "amount",
    "bound",  # No itemset that adds earlier columns to that one has a higher amount.
    "cells",  # In its rows, before its own.
    "start",  # Its occurrences.
    "end",
)

ROW = integers(
    "start",  # Its cells.
    "end",
    "weight",
    "amount",  # Of the frame's own itemset.
    "bound",  # The most that the row gives to any extension.
    "bits",  # One for each of its columns, modulo 64.
    "largest",  # The highest amount of a cell.
)

OCCURRENCE = integers("row", "cell", "bound")


class Projection(NamedTuple):
    """For some itemsets, the baskets that hold each, with only the items that may extend it.

    Those items are its *columns*. A *row* stands for baskets with the same columns, and has a
    *cell* for each. A column lists its cells as *occurrences*.
    """

    columns: Array
    rows: Array
    cells: Array  # The column of each, counted from its frame's first.
    amounts: Array  # By cell, times the weight.
    occurrences: Array


class Goal(NamedTuple):
    bar: Key  # The lowest that is wanted.
    min_count: int
    min_size: int
    max_size: int
    min_all_confidence: float
    item_counts: Array
    exclusions: Array


class Workspace(NamedTuple):
    state: Array
    frames: Array  # Frame d extends an itemset of d items.
    stack: Projection
    tallies: Array  # A COLUMN for each of the parent's. Zero between uses.
    seen: Array  # The tallies that are in use.
    found: Array  # Those that are kept,
    found_counts: Array  # and what they are sorted by.
    renumbered: Array  # For each of the parent's columns, the new one or -1.
    slots: Array  # A hash table of rows.
    table: Array  # This and the next: see `table`.
    totals: Array
    claimed: Array  # By column of the root: whether this thread searched it.
    trail: Array  # The items of the current itemset.
    journal: Array  # Empty when the search only counts.
    amounts: Array  # Of the itemsets in the journal.


@helper
def may_reach(goal: Goal, amount: int, count: int, size: int) -> bool:
    """Whether an itemset with at most this amount and count, and at least this size, may do."""
    return (amount, count, -size) >= goal.bar
