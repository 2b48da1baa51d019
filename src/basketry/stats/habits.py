"""Pairs of items whose count departs from what each customer's own habits give.

`substitutes` looks within one visit, at a `lag` of 0, and `next_visit` at a `lag` of 1. This is a
quick test of all pairs. Those that pass it get a closer one, in `circumstances`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from basketry.kernels.stats.habits import (
    Habits,
    Partners,
    Sparse,
    count_company,
    poisson_tails,
    screen_pairs,
)
from basketry.model.columns import with_role
from basketry.model.items import Item, ItemTable
from basketry.model.lists import CODE, ItemLists, lists_of_rows, offsets_of, runs, transposed
from basketry.model.patterns import Rules
from basketry.model.sequence_database import SequenceDatabase
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool
from basketry.stats.significance import step_up

_PIECE_PAIRS = 1 << 20
_WHOLE = ["left", "right", "count"]
_COMPANY = 1000
"""How many of the commonest items describe the baskets that an item is found in."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Finds pairs. Its frames have the ranks of their items as `left` and `right`."""

    habits: Habits
    codes: Array
    """By rank, which is commonest first: the item's code."""
    counts: Array
    """By rank: in how many visits it is."""

    @classmethod
    def of(cls, visits: SequenceDatabase, least_buyers: int, weights: Array | None = None) -> Self:
        """Over the items that at least so many customers bought."""
        lists, owners = visits.elements, visits.owners()
        weights = np.ones(len(lists)) if weights is None else weights.astype(float)
        by_code = _transposed(
            Sparse(*lists.arrays, np.repeat(weights, lists.sizes())), len(lists.table)
        )
        buyers = _merged(by_code, owners)
        counts = np.diff(offsets_of(by_code.values.astype(np.int64))[by_code.offsets])
        codes = np.argsort(-counts, kind="stable")
        codes = codes[np.diff(buyers.offsets)[codes] >= least_buyers]
        item_visits, item_customers = _rows(by_code, codes), _rows(buyers, codes)
        habits = Habits(
            _transposed(item_visits, len(lists)),
            item_visits,
            _transposed(item_customers, len(visits)),
            item_customers,
            owners,
            np.bincount(owners, weights).astype(float),
        )
        return cls(habits, codes, counts[codes])

    def __len__(self) -> int:
        return len(self.codes)

    def among(self, table: ItemTable, items: Iterable[Item] | None, option: str) -> Array:
        """By rank: whether it is one of the items that an option names, if that was given."""
        if items is None:
            return np.ones(len(self), bool)
        return np.isin(self.codes, table.family(items, option))

    def screened(self, lefts: Array, partners: Partners, alpha: float) -> tuple[pl.DataFrame, int]:
        """The pairs that pass a Poisson test of their totals, and how many pairs were tested."""
        lefts = np.flatnonzero(lefts)

        def screen(signals: Array, piece: slice) -> tuple[Array, int]:
            items, sums = lefts[piece], np.zeros((2, len(self)))
            out = np.empty((partners.limits[items].sum(), 4))
            rows, tested = screen_pairs(signals, self.habits, items, partners, sums, out)
            p_values = poisson_p(out[:rows, 2], out[:rows, 3], partners.lag)
            return np.column_stack([out[:rows], p_values])[p_values <= alpha], tested

        pieces = pool().slices(len(lefts), 1, _PIECE_PAIRS // (len(self) + 1) + 1) or [slice(0)]
        parts, tests = zip(*pool().map("Counting pairs", screen, pieces), strict=True)
        pairs = pl.DataFrame(
            np.concatenate(parts), [*_WHOLE, "expected_count", "p_value"], orient="row"
        )
        pairs = pairs.with_columns(pl.col(_WHOLE).cast(pl.Int64))
        return discoveries(pairs, sum(tests), alpha), sum(tests)

    def likeness(self, pairs: pl.DataFrame) -> Array:
        """For each pair, the cosine between its items' counts with the commonest other items."""
        items, places = np.unique(pairs["left", "right"].to_numpy(), return_inverse=True)
        company = np.zeros((len(items), min(len(self), _COMPANY)))
        pool().map_brief(
            "Comparing items",
            lambda piece: count_company(self.habits, items[piece], company[piece]),
            pool().slices(len(items), 1, 16),
        )
        among = np.flatnonzero(items < company.shape[1])
        company[among, items[among]] = 0
        # Chance adds x to the square of a count x, which would make a rare item unlike any other.
        company /= np.sqrt((company * (company - 1)).sum(axis=1, keepdims=True).clip(min=1))
        return np.array([company[left] @ company[right] for left, right in places.reshape(-1, 2)])

    def coded(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """With the items' codes in place of their ranks."""
        return pairs.with_columns(**{s: self.codes[pairs[s].to_numpy()] for s in ("left", "right")})


def poisson_p(counts: Array | pl.Series, means: Array | pl.Series, lag: int) -> Array:
    """The chance of so few in one visit, or of so many in the next."""
    p_values = np.empty(len(counts))
    poisson_tails(np.array(counts, float), np.array(means, float), lag > 0, p_values)
    return p_values


def discoveries(pairs: pl.DataFrame, tested: int, alpha: float) -> pl.DataFrame:
    """Benjamini and Hochberg's choice, given that all the other tested pairs have failed."""
    scaled = pairs["p_value"].to_numpy() * tested
    return pairs.filter(scaled <= step_up(scaled, alpha))


def item_pairs(table: ItemTable, pairs: pl.DataFrame) -> ItemLists:
    """`coded` pairs as itemsets."""
    return ItemLists.of_matrix(table, np.sort(pairs["left", "right"].to_numpy()).astype(CODE))


def as_rules(table: ItemTable, pairs: pl.DataFrame, n: int, item_counts: Sequence[Array]) -> Rules:
    """From `coded` pairs, whose other columns are statistics. `item_counts` is for each side."""
    lefts, rights = pairs["left"].to_numpy(), pairs["right"].to_numpy()
    rows = np.arange(2 * len(pairs), dtype=CODE)
    return Rules(
        lists=ItemLists.of_matrix(table, np.append(lefts, rights).astype(CODE)[:, None]),
        sides={"antecedent": rows[: len(pairs)], "consequent": rows[len(pairs) :]},
        counts={
            "count": pairs["count"].to_numpy(writable=True),
            "antecedent_count": item_counts[0][lefts],
            "consequent_count": item_counts[1][rights],
        },
        n=n,
        settings={},
        values={name: pairs[name].to_numpy() for name in with_role("statistic") if name in pairs},
    )


def _transposed(matrix: Sparse, columns: int) -> Sparse:
    offsets, cells = transposed(lists_of_rows(matrix.columns[:, None]), columns)
    rows = np.repeat(np.arange(len(matrix.offsets) - 1, dtype=CODE), np.diff(matrix.offsets))
    return Sparse(offsets, rows[cells], matrix.values[cells])


def _merged(matrix: Sparse, owners: Array) -> Sparse:
    """With the columns of each owner added up."""
    columns = owners[matrix.columns]
    opens = np.append(np.diff(columns, prepend=-1) != 0, True)
    opens[matrix.offsets] = True
    starts = np.flatnonzero(opens[:-1])
    values = np.add.reduceat(matrix.values, starts)
    return Sparse(np.searchsorted(starts, matrix.offsets), columns[starts].astype(CODE), values)


def _rows(matrix: Sparse, rows: Array) -> Sparse:
    offsets, cells = runs(matrix.offsets, rows)
    return Sparse(offsets, matrix.columns[cells], matrix.values[cells])
