"""One item's chance in each visit, and what two items' chances give for each customer."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.look_ups import place_of
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel

CLASS = np.dtype([("visits", "i8"), ("seen", "i8"), ("fitted", "f8"), ("yes", "f8"), ("no", "f8")])
"""The sums over a class of visits. Its odds are next to be scaled by `yes` over `no`."""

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
    `sums` has a row of zeros of `CLASS` for each way.
    """
    for way in range(len(classes)):
        for visit, at in enumerate(classes[way]):
            own = sums[way, at]
            own.visits += 1
            own.seen += held[unsigned(visit)]
            if not way:
                own.fitted += chances[unsigned(visit)]
    for turn in range(_FITTING_ROUNDS * len(classes)):
        way, next_way = turn % len(classes), (turn + 1) % len(classes)
        scales, next_sums, next_classes = sums[way], sums[next_way], classes[next_way]
        for own in scales:
            own.yes = own.seen * (own.visits - own.fitted)
            own.no, own.fitted = (own.visits - own.seen) * own.fitted, 0
        for place, at in enumerate(classes[way]):
            visit = unsigned(place)
            yes, no = chances[visit] * scales[at].yes, (1 - chances[visit]) * scales[at].no
            chances[visit] = chance = yes / (yes + no) if yes + no > 0 else held[visit]
            next_sums[next_classes[visit]].fitted += chance


@kernel
def label_times(times: Array, starts: Array, labels: Array, out: Array) -> None:
    """Each label holds from its start until the next one's."""
    for at, time in enumerate(times):
        out[at] = labels[place_of(time, starts)]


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
