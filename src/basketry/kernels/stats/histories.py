"""One item's chance in each visit, and what two items' chances give for each customer."""

from typing import NamedTuple

from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper, kernel

_FITTING_ROUNDS = 4


class History(NamedTuple):
    """Of one item, over all the visits of the customers who ever bought it."""

    customers: Array  # Rising.
    offsets: Array  # Where each one's visits start in the other two.
    held: Array
    chances: Array


class Tallies(NamedTuple):
    """Of a pair of items, by customer who bought both."""

    seen: Array
    plain: Array  # What habits alone would give.
    adjusted: Array  # What the fitted chances would give.
    together: Array  # With a lag, two other counts: in the same visit,
    backward: Array  # and in the opposite order.


@kernel
def fit_chances(held: Array, classes: Array, sums: Array, chances: Array) -> None:
    """Iterative proportional fitting of one item's chance in each visit.

    Each row of `classes` sorts the visits in some way, such as by size. In turn, the odds within
    each class are scaled, so that its chances come to add up to its visits that `held` the item.
    `sums` has three rows for the classes to work in.
    """
    seen, fitted, visits = sums[0], sums[1], sums[2]
    for turn in range(_FITTING_ROUNDS * len(classes)):
        own = classes[turn % len(classes)]
        for at in range(len(seen)):
            seen[at] = fitted[at] = visits[at] = 0
        for visit, at in enumerate(own):
            seen[at] += held[visit]
            fitted[at] += chances[visit]
            visits[at] += 1
        for visit, at in enumerate(own):
            yes = chances[visit] * seen[at] * (visits[at] - fitted[at])
            no = (1 - chances[visit]) * (visits[at] - seen[at]) * fitted[at]
            chances[visit] = yes / (yes + no) if yes + no > 0 else held[visit]


@kernel
def tally_pair(
    left: History, right: History, starts: Array, sizes: Array, lag: int, out: Tallies
) -> int:
    """Returns how many customers bought both. `starts` has their first visits among `sizes`."""
    row = other = 0
    for own, customer in enumerate(left.customers):
        while other < len(right.customers) - 1 and right.customers[other] < customer:
            other += 1
        if right.customers[other] == customer:
            one, two = _of_customer(left, own), _of_customer(right, other)
            if lag:
                _tally_next(one[0], two[0], one[1], two[1], out, row)
            else:
                _tally_same(one[0], two[0], one[1], two[1], sizes[starts[customer] :], out, row)
            row += 1
    return row


@helper
def _of_customer(history: History, at: int) -> tuple[Array, Array]:
    start, stop = history.offsets[at], history.offsets[at + 1]
    return history.held[start:stop], history.chances[start:stop]


@helper
def _tally_same(
    a: Array, b: Array, chance_a: Array, chance_b: Array, sizes: Array, out: Tallies, row: int
) -> None:
    out.seen[row] = _dot(a, b)
    out.plain[row] = _dot(a, a) * _dot(b, b) / len(a)
    for visit in range(len(a)):
        # The first item takes one of the basket's places.
        out.adjusted[row] += chance_a[visit] * chance_b[visit] * (1 - 1 / max(1, sizes[visit]))


@helper
def _tally_next(
    a: Array, b: Array, chance_a: Array, chance_b: Array, out: Tallies, row: int
) -> None:
    # Only those pairs of purchases that are in different visits could follow each other.
    pairs, together = _dot(a, a) * _dot(b, b), _dot(a, b)
    apart, fitted_apart = pairs - together, max(0.5, pairs - _dot(chance_a, chance_b))
    out.seen[row], out.backward[row] = _dot(a, b[1:]), _dot(b, a[1:])
    out.plain[row] = apart / len(a)
    out.adjusted[row] = _dot(chance_a, chance_b[1:]) * apart / fitted_apart
    out.together[row] = together * (len(a) - 1) / len(a)


@helper
def _dot(one: Array, other: Array) -> float:
    """Over the length of the second."""
    total = 0.0
    for at in range(len(other)):
        total += one[at] * other[at]
    return total
