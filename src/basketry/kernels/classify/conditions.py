"""Finds the best further condition on each column, from histograms of the loss's derivatives.

`derivatives[score, row]` holds the loss's gradient and curvature there. Newton's method expects a
rule whose rows have the sums G and H to lower the loss by G² / (H + ridge), up to a factor of 2.
"""

from typing import NamedTuple

from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel

MISSING = 0
"""The first bin of every column."""
RIDGE = 8.0
"""The penalty on a new rule's squared coefficient. It keeps rules of a few rows from winning."""

_NOISE = 1e-9  # Sums that differ by a smaller share than this are over the same rows.


class Cells(NamedTuple):
    """The rows' bins, numbered on through all columns. A column's commonest bin is left out."""

    offsets: Array
    bins: Array
    starts: Array  # By column: its first bin, and at last the number of bins.
    commonest: Array  # By column.
    ordered: Array  # By column: whether it holds numbers.


@kernel
def add_gains(
    cells: Cells, rows: Array, derivatives: Array, overall: float, sums: Array, gains: Array
) -> None:
    """Add to `gains[bin, negated]` the gain of those `rows` that meet this condition too.

    `derivatives` are those of one score, and `overall` is its curvature in all rows. The `sums`
    have a place for each bin.
    """
    gradient, curvature = _histogram(cells, rows, derivatives, sums)
    for column in range(len(cells.ordered)):
        first, last = cells.starts[column], cells.starts[column + 1] - 1
        known_g, known_h = gradient - sums[first, 0], curvature - sums[first, 1]
        gains[first, 0] += _gain(sums[first, 0], sums[first, 1], curvature, overall)
        gains[first, 1] += _gain(known_g, known_h, curvature, overall)
        g = h = 0.0
        for bin in range(first + 1, last):
            if not cells.ordered[column]:
                g = h = 0.0
            g, h = g + sums[bin, 0], h + sums[bin, 1]
            gains[bin, 0] += _gain(g, h, curvature, overall)
            if cells.ordered[column] or last - first > 3:  # Of two categories, `=` says it all.
                gains[bin, 1] += _gain(known_g - g, known_h - h, curvature, overall)


@kernel
def best_by_column(starts: Array, gains: Array, bins: Array, best: Array) -> None:
    """Fill `bins[column, negated]` with the bin of the highest gain, and `best` with that gain."""
    for column in range(len(bins)):
        for negated in range(2):
            bins[column, negated], best[column, negated] = 0, 0.0
            for bin in range(starts[column], starts[column + 1]):
                if gains[bin, negated] > best[column, negated]:
                    best[column, negated] = gains[bin, negated]
                    bins[column, negated] = bin - starts[column]


@kernel
def add_by_group(rows: Array, groups: Array, derivatives: Array, sums: Array) -> None:
    """Add the derivatives in the `rows` to `sums[score, derivative, group]`."""
    for score in range(len(derivatives)):
        for row in rows:
            group = unsigned(groups[unsigned(row)])
            sums[score, 0, group] += derivatives[score, unsigned(row), 0]
            sums[score, 1, group] += derivatives[score, unsigned(row), 1]


@helper
def _histogram(cells: Cells, rows: Array, derivatives: Array, sums: Array) -> tuple[float, float]:
    """Sum the derivatives for each bin. Return their sums in all the rows."""
    for bin in range(len(sums)):
        sums[bin, 0] = sums[bin, 1] = 0.0
    gradient = curvature = 0.0
    for row in rows:
        g, h = derivatives[unsigned(row), 0], derivatives[unsigned(row), 1]
        gradient, curvature = gradient + g, curvature + h
        for cell in range(cells.offsets[unsigned(row)], cells.offsets[unsigned(row + 1)]):
            bin = cells.bins[unsigned(cell)]
            sums[bin, 0] += g
            sums[bin, 1] += h
    for column, commonest in enumerate(cells.commonest):  # It has all that the others leave.
        g, h = gradient, curvature
        for bin in range(cells.starts[column], cells.starts[column + 1]):
            g, h = g - sums[bin, 0], h - sums[bin, 1]
        sums[commonest, 0], sums[commonest, 1] = g, h
    return gradient, curvature


@helper
def _gain(g: float, h: float, before: float, overall: float) -> float:
    """0 for a condition that keeps none or all of the rows. Any other may lead further."""
    if not _NOISE * before < h < (1 - _NOISE) * before:
        return 0.0
    return _NOISE + g * g / (h * (1 - h / overall) + RIDGE)  # The intercept will adapt as well.
