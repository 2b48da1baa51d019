"""Finds the amounts of all subsets of a frame's first few columns at once.

Entry s of the table starts with the rows whose columns, among those few, are the bits of s. Summed
over supersets, it has all the rows that hold them. That costs less than a few projections would.
"""

from basketry.kernels.search.workspace import LANES, Record
from basketry.kernels.utility.workspace import Workspace
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper
from basketry.runtime.vectors import load, store

AMOUNT, COUNT = 0, 1
"""The two `totals` of an entry."""


@helper
def fill_table(rows: Array, cells: Array, amounts: Array, work: Workspace, frame: Record) -> None:
    """The rows still have their old columns."""
    table, totals, width = work.table, work.totals, unsigned(frame.tabled)
    table[: LANES << frame.tabled] = 0
    totals[: 2 << frame.tabled] = 0
    for row in rows:
        subset = 0
        for cell in range(row.start, row.end):
            column = work.renumbered[cells[unsigned(cell)]]
            subset |= (unsigned(column) < width) << (column & LANES - 1)
        for cell in range(row.start, row.end):
            column = work.renumbered[cells[unsigned(cell)]]
            amount = amounts[unsigned(cell)] * (unsigned(column) < width)
            table[unsigned(LANES * subset + (column & LANES - 1))] += amount
        totals[unsigned(2 * subset + AMOUNT)] += row.amount
        totals[unsigned(2 * subset + COUNT)] += row.weight

    for column in range(frame.tabled):
        bit = 1 << column
        for at in range(1 << frame.tabled - 1):
            without = at + (at & -bit)  # A zero is put in at the column's bit.
            having = without + bit
            both = load(totals, 2 * without, 2) + load(totals, 2 * having, 2)
            store(totals, 2 * without, both)
            totals[unsigned(2 * having + AMOUNT)] += table[unsigned(LANES * having + column)]
            lanes = load(table, LANES * without, LANES) + load(table, LANES * having, LANES)
            store(table, LANES * without, lanes)
