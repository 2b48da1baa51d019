"""Counts pairs of items beside what each customer's habits would give.

A customer who has item a in kₐ of V visits and b in k_b, independently, has both in kₐk_b / V.
In a random order of the visits, b follows a (kₐk_b − k_ab) / V times, where k_ab visits have both.
"""

import math
from typing import NamedTuple

from basketry.kernels.look_ups import fetch_ahead
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.stats.tails import log_poisson_tail, poisson_lower_tail
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped

LEAST_COUNT = 5
"""A pair must be expected this often in one visit, or be seen this often in successive ones."""


class Sparse(NamedTuple):
    """A matrix. Row r has `values` in the rising `columns`, from `offsets[r]` to the next."""

    offsets: Array
    columns: Array
    values: Array


class Habits(NamedTuple):
    """Visits are in order of customer. Items are numbered commonest first."""

    visit_items: Sparse  # The visit's weight.
    item_visits: Sparse
    customer_items: Sparse  # In how many visits.
    item_customers: Sparse
    owners: Array  # By visit: its customer.
    lengths: Array  # By customer: the number of visits.


class Partners(NamedTuple):
    """What items are paired with."""

    limits: Array  # By item: its partners are numbered below this.
    allowed: Array  # By item: whether it may be a partner.
    lag: int  # 0 for a partner in the same visit, and 1 for the next.


@kernel
def screen_pairs(
    signals: Array, habits: Habits, items: Array, partners: Partners, sums: Array, out: Array
) -> tuple[int, int]:
    """Count each of the items with its partners.

    A pair that is rarer than expected in one visit, or commoner in the next, gets a row of `out`:
    its items, count and expected count. This returns the numbers of rows and of pairs tested.
    `sums` has two rows of zeros for the items, and is left so.
    """
    (limits, allowed, lag), counts, expected = partners, sums[0], sums[1]
    least_count, least_expected = (LEAST_COUNT, 1e-12) if lag else (0, LEAST_COUNT)
    rows = tested = 0
    for item in items:
        if stopped(signals):
            break
        _add_up(habits, item, limits[item], lag, counts, expected)
        counts[item] = expected[item] = 0
        for other in range(limits[item]):
            count, mean = counts[other], expected[other]
            counts[other] = expected[other] = 0
            testable = allowed[other] & (mean >= least_expected)  # `&` is faster: it has no branch.
            tested += testable
            if testable & (count >= least_count) & ((count > mean) == (lag > 0)):
                out[rows, 0], out[rows, 1], out[rows, 2], out[rows, 3] = item, other, count, mean
                rows += 1
    return rows, tested


@helper
def _add_up(
    habits: Habits, item: int, limit: int, lag: int, counts: Array, expected: Array
) -> None:
    (starts, buyers, times), owners = habits.item_customers, habits.owners
    customers = buyers[starts[item] : starts[item + 1]]
    for at, customer in enumerate(customers):
        _fetch_rows(habits.customer_items, customers, at)
        share = times[starts[item] + at] / habits.lengths[customer]
        _add_row(habits.customer_items, customer, share, limit, expected)
    starts, holders, _ = habits.item_visits
    visits = holders[starts[item] : starts[item + 1]]
    for at, visit in enumerate(visits):
        _fetch_rows(habits.visit_items, visits, at)
        if visit + lag < len(owners) and owners[visit + lag] == owners[visit]:
            _add_row(habits.visit_items, visit + lag, 1.0, limit, counts)
        if lag:
            _add_row(habits.visit_items, visit, -1 / habits.lengths[owners[visit]], limit, expected)


@helper
def _fetch_rows(matrix: Sparse, rows: Array, at: int) -> None:
    fetch_ahead(Lists(matrix.offsets, matrix.columns), rows, at)
    fetch_ahead(Lists(matrix.offsets, matrix.values), rows, at)


@helper
def _add_row(matrix: Sparse, row: int, times: float, limit: int, sums: Array) -> None:
    for at in range(matrix.offsets[row], matrix.offsets[row + 1]):
        column = matrix.columns[unsigned(at)]
        if column >= limit:
            break
        sums[column] += times * matrix.values[unsigned(at)]


@kernel
def count_company(habits: Habits, items: Array, out: Array) -> None:
    """In each item's row of `out`, how often it shares a visit with each of the commonest items."""
    visits = habits.item_visits
    for row, item in enumerate(items):
        for visit in visits.columns[visits.offsets[item] : visits.offsets[item + 1]]:
            _add_row(habits.visit_items, visit, 1.0, out.shape[1], out[row])


@kernel
def poisson_tails(counts: Array, means: Array, upper: bool, out: Array) -> None:
    for at in range(len(out)):
        if upper:
            out[at] = math.exp(log_poisson_tail(counts[at], means[at]))
        else:
            out[at] = poisson_lower_tail(counts[at], means[at])
