"""The rule by which pieces of the data propose candidates.

A piece that is mined at a count of c does not propose the sets that it holds up to c - 1 times:
that is its *allowance*. If all the allowances add up to less than the minimum count, a set that no
piece proposes cannot be frequent. Any division of them is exact, so they go where they are needed:

    counts = shares(min_count, sizes)
    proposals = [propose(piece, count, ...) for piece, count in zip(pieces, counts)]

A skewed piece may come back with a higher count than it was given. If the counts then no longer
`cover` the minimum, ask for `shares` again with that one `fixed`, and mine those whose count fell.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple

from basketry.kernels.search.listing import Sets
from basketry.mining.ranked_rows import limits_of
from basketry.mining.search import ROW_BYTES, Search
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds

_LEAST_SHARE = 20  # At lower counts, chance alone makes far more candidates than there are results.
_EVEN = Fraction(1, 16)
"""This part of the allowance is dealt evenly. By size alone, a tiny piece would get none, and
propose every subset of each of its baskets."""


class Proposal(NamedTuple):
    sets: Sets
    min_count: int
    """What the piece was mined at."""


def most_pieces(min_count: int) -> int:
    """How many pieces can share this count and still propose few sets in vain."""
    return max(1, min_count // _LEAST_SHARE)


def cover(min_count: int, counts: Iterable[int]) -> bool:
    """Whether pieces that were mined at these counts have proposed every frequent set."""
    return sum(count - 1 for count in counts) < min_count


def share(min_count: int, size: int, n: int, pieces: int) -> int:
    """The count for a piece of `size` baskets out of `n`, where the other sizes are unknown."""
    return 1 + int((min_count - 1) * _part(size, n, pieces))


def shares(
    min_count: int, sizes: Sequence[int], fixed: Mapping[int, int] | None = None
) -> list[int] | None:
    """A count for each piece, such that they `cover` the minimum and waste none of it.

    `fixed` has the counts of the pieces that can go no lower, by position. The answer is None if
    those alone are too high.
    """
    counts = dict(fixed or {})
    if not cover(min_count, counts.values()):
        return None
    left = min_count - 1 - sum(count - 1 for count in counts.values())
    free = {at: int(size) for at, size in enumerate(sizes) if at not in counts}
    n = sum(free.values())
    ends = accumulate((_part(size, n, len(free)) for size in free.values()), initial=Fraction())
    for at, (start, end) in zip(free, pairwise(ends), strict=True):
        counts[at] = 1 + int(left * end) - int(left * start)
    return [counts[at] for at in range(len(sizes))]


def propose(piece: Transactions, min_count: int, max_size: int | None, budget: int) -> Proposal:
    """The piece's sets at `min_count`, or else at the lowest count at which they fit the budget."""

    def fitting(count: int, listing: bool) -> Search | None:
        thresholds = Thresholds(min_count=count, max_size=max_size)
        search = Search(piece, limits_of(thresholds, len(piece)))
        return search if search.size(budget, ROW_BYTES, listing).fits(budget) else None

    while (search := fitting(min_count, listing=True)) is None:
        higher = range(min_count + 1, int(piece.item_counts.max()) + 1)
        min_count += 1 + bisect_left(higher, True, key=lambda c: bool(fitting(c, listing=False)))
    return Proposal(search.sets(), min_count)


def _part(size: int, n: int, pieces: int) -> Fraction:
    even = Fraction(1, pieces)
    return _EVEN * even + (1 - _EVEN) * (Fraction(size, n) if n else even)
