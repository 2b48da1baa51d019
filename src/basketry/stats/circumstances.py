"""A closer test of a few pairs, against what else could explain their counts.

Two items seem to avoid or to follow each other if they go with baskets of different sizes, seasons
or stores, or if a few customers happen to buy them so. Each explanation gives an expected count,
and a pair must stand out from all of them.
"""

import math
from functools import lru_cache

import numpy as np
import polars as pl

from basketry.kernels.stats.habits import Habits, Sparse
from basketry.kernels.stats.histories import (
    CLASS,
    History,
    Tallies,
    fit_chances,
    label_times,
    tally_pair,
)
from basketry.model.lists import runs
from basketry.model.sequence_database import SequenceDatabase
from basketry.runtime.arrays import Array
from basketry.runtime.context import current, pool
from basketry.stats.habits import poisson_p

_SIZE_RATIO = 1.4  # Sizes that differ by less than this may share a class.
_LONG_PAUSE = 8  # Times the mean between sales. By chance, one gap in 3,000 is so long.
_VISIT_BYTES = 16  # The most that a `History` takes.


class Circumstances:
    """Of each visit: its customer, its size, and its time and group if those are known."""

    def __init__(self, habits: Habits, visits: SequenceDatabase, groups: Array | None = None):
        self._habits, self._visits, self._sizes = habits, visits, visits.elements.sizes()
        by_size = np.log(self._sizes + 1) / math.log(_SIZE_RATIO)
        ways = [by_size, groups] if groups is not None and groups.any() else [by_size]
        self._classes = [classes.astype(np.uint32) for classes in ways]

    def tested(self, pairs: pl.DataFrame, lag: int) -> pl.DataFrame:
        """The pairs with their `customers`, and the expected counts nearest to their counts.

        The customers are those who bought both items, or with a lag, one after the other.
        """
        # Pairs come in order of their left item, so only the others' histories are needed for long.
        rights = set(pairs["right"])
        lasting = lru_cache(self._fitting(rights))(self._history)
        passing = lru_cache(2 * pool().threads)(self._history)

        def test(pair: tuple[int, int]) -> tuple[float, float, int]:
            left, right = (lasting(item) if item in rights else passing(item) for item in pair)
            own = self._tallies(left, right, lag)
            explanations = [own.plain, own.adjusted, *(_spell(own) if lag else [])]
            return (
                (max if lag else min)(expected.sum() for expected in explanations),
                max(self._p_value(own.seen, expected, lag) for expected in explanations),
                int(np.count_nonzero(own.seen)) if lag else len(own.seen),
            )

        verdicts = pool().map_brief("Testing", test, pairs["left", "right"].rows())
        schema = {"expected_count": float, "p_value": float, "customers": int}
        return pairs.with_columns(pl.DataFrame(verdicts, schema, orient="row"))

    def _fitting(self, items: set[int]) -> int:
        """How many histories half of the memory budget holds, even if they are the longest."""
        buyers, lengths = self._habits.item_customers, np.diff(self._visits.starts)
        sizes = np.sort([lengths[_row(buyers, item)].sum() for item in items])[::-1]
        return int(np.searchsorted(sizes.cumsum() * _VISIT_BYTES, current().budget // 2))

    def _history(self, item: int) -> History:
        customers = _row(self._habits.item_customers, item)
        bought = _row(self._habits.item_visits, item)
        offsets, visits = runs(self._visits.starts, customers)
        held, lengths = np.zeros(len(visits), np.uint8), np.diff(offsets)
        held[places := np.searchsorted(visits, bought)] = 1
        owners = np.repeat(np.arange(len(customers), dtype=np.uint32), lengths)
        times = self._visits.times
        periods = [] if times is None else [_periods(times.take(visits), times[bought])]
        classes = np.stack([*(of.take(visits) for of in self._classes), *periods, owners])
        chances = np.repeat(np.bincount(owners[places]) / lengths, lengths)
        fit_chances(held, classes, np.zeros((len(classes), classes.max() + 1), CLASS), chances)
        return History(customers, offsets, held, chances)

    def _tallies(self, left: History, right: History, lag: int) -> Tallies:
        out = np.zeros((len(Tallies._fields), len(left.customers)))
        rows = tally_pair(left, right, self._visits.starts, self._sizes, lag, Tallies(*out))
        return Tallies(*out[:, :rows])

    def _p_value(self, counts: Array, expected: Array, lag: int) -> float:
        """A Poisson test, on totals that shrink the more their gap is owed to a few customers."""
        totals = np.array([counts.sum(), expected.sum()])
        if len(self._visits) > 1:  # Otherwise all baskets stand for one customer's.
            totals /= max(1, np.square(counts - expected).sum() / max(1, *totals))
        return float(poisson_p(totals[:1], totals[1:], lag)[0])


def _spell(tallies: Tallies) -> list[Array]:
    """The counts that drifting habits would give, if there is a sign of those.

    During a spell of buying both items, they meet as readily in one visit or in the opposite order.
    So only what exceeds the smaller of those two counts is owed to the order.
    """
    smaller, plain = min(tallies.together, tallies.backward, key=np.sum), tallies.plain.sum()
    return [smaller] if smaller.sum() > plain + math.sqrt(plain) else []


def _periods(times: Array, sales: Array) -> Array:
    """An item with k sales gets about √k periods, which are short where it sells fast.

    Period 0 is when it is not on sale: before its first sale, after its last, and in long pauses.
    """
    sales = np.sort(sales)
    gaps = np.diff(sales, append=sales[-1])
    periods, places = np.divmod(np.arange(len(sales)), math.isqrt(len(sales)))
    stops = np.append(gaps[:-1] > _LONG_PAUSE * gaps.mean(), True)
    opens = np.roll(stops, 1) | (places == 0)
    off_sale = np.append(times.min(), sales[stops] + 1)
    starts = np.append(off_sale, sales[opens])
    labels = np.append(np.zeros_like(off_sale), 1 + periods[opens])
    order, found = np.argsort(starts, kind="stable"), np.empty(len(times), np.uint32)
    label_times(times, starts[order], labels[order], found)
    return found


def _row(matrix: Sparse, row: int) -> Array:
    return matrix.columns[matrix.offsets[row] : matrix.offsets[row + 1]]
