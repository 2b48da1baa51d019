"""A ridge regression for each item, on the few antecedents that say most about it.

A *feature* is a node in the tree of antecedents, and an item's *rules* are the features that were
chosen for it. Its *Gram matrix* has the weight of the baskets that hold each two of those.
"""

from typing import NamedTuple

import numpy as np

from basketry.kernels.look_ups import fetch_ahead, place_of
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.antecedents import Tree, has_item
from basketry.kernels.recommend.shortlist import Shortlist, offer, put_best_first
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import claim, stopped

TALLY = np.dtype([("weight", np.float64), ("count", np.int64)])
CHOICE = np.dtype([("feature", np.uint32), ("excess", np.float32), ("count", np.int64)])
"""`excess` is the weight of the baskets with both sides, beyond what chance would give."""

_SWEEPS, _SETTLED = 30, 1e-4


class Features(NamedTuple):
    held: Lists  # By basket.
    weights: Array  # By basket.
    copies: Array  # By basket: how many it stands for.
    totals: Array  # By feature: the weight of its baskets. Feature 0 is in all.
    diagonal: Array  # By feature: its variance times the total weight, plus its penalty.


class Batch(NamedTuple):
    """Some items, whose Gram matrices fit in memory together."""

    rules: Lists  # By item: its features, rising.
    starts: Array  # By item: where its matrix starts.
    grams: Array  # Of each matrix, what lies below the diagonal, row by row.


@kernel
def choose(
    signals: Array,
    tree: Tree,
    features: Features,
    holders: Lists,
    items: Array,
    min_count: int,
    tallies: Array,
    touched: Array,
    best: Shortlist,
    sizes: Array,
    out: Array,
) -> int:
    """List the features that alone would lower each item's error most. Returns how many in all."""
    end = 0
    for row, item in enumerate(items):
        if stopped(signals):
            break
        baskets = holders.codes[holders.offsets[item] : holders.offsets[item + 1]]
        met = touched[: _tally(features, baskets, tallies, touched)]
        share, size = tallies[0].weight / features.totals[0], 0
        for feature in met:
            if tallies[feature].count >= min_count and feature:
                excess = tallies[feature].weight - share * features.totals[feature]
                gain = excess * excess / features.diagonal[feature]
                is_hopeful = size < len(best.numbers) or gain >= best.scores[0]
                if is_hopeful and not has_item(tree, feature, item):
                    size = offer(best, size, gain, feature)
        for at in range(size):  # With equal scores, they are sorted by number.
            offer(best, at, 0.0, best.numbers[at])
        put_best_first(best, size)
        for feature in best.numbers[:size]:
            out[end].feature, out[end].count = feature, tallies[feature].count
            out[end].excess = tallies[feature].weight - share * features.totals[feature]
            end += 1
        sizes[row] = size
        for feature in met:
            tallies[feature].weight = tallies[feature].count = 0
    return end


@helper
def _tally(features: Features, baskets: Array, tallies: Array, touched: Array) -> int:
    """Returns how many features were `touched`."""
    (offsets, held), met = features.held, 0
    # Where the baskets hold more features than there are, it is quicker to look for those later.
    is_sparse = len(baskets) * len(held) < len(features.copies) * len(tallies)
    for at, basket in enumerate(baskets):
        weight, copies = features.weights[basket], features.copies[basket]
        fetch_ahead(features.held, baskets, at)
        for feature in held[offsets[basket] : offsets[basket + 1]]:
            tally = tallies[feature]
            if is_sparse:
                touched[unsigned(met)] = feature
                met += (tally.count == 0) & (copies > 0)
            tally.weight += weight
            tally.count += copies
    for feature in range(0 if is_sparse else len(tallies)):
        touched[unsigned(met)] = feature
        met += tallies[feature].count > 0
    return met


@kernel
def fill_grams(
    signals: Array, features: Features, holders: Lists, users: Lists, batch: Batch, sums: Array
) -> None:
    """Sum each feature's weight with every earlier one, and copy that to the items that use it.

    A matrix of all the features could outgrow any memory. `sums` is one row of it, and starts at 0.
    """
    (offsets, held), chosen = features.held, batch.rules.codes
    while not stopped(signals):
        feature = claim(signals)
        if feature >= len(sums):
            break
        items = users.codes[users.offsets[feature] : users.offsets[feature + 1]]
        if not len(items):
            continue
        baskets, cells = holders.codes[holders.offsets[feature] : holders.offsets[feature + 1]], 0
        for at, basket in enumerate(baskets):
            fetch_ahead(features.held, baskets, at)
            cell, weight = offsets[basket], features.weights[basket]
            while held[unsigned(cell)] < feature:
                sums[held[unsigned(cell)]] += weight
                cell += 1
            cells += cell - offsets[basket]
        for item in items:
            earlier = chosen[batch.rules.offsets[item] : batch.rules.offsets[item + 1]]
            row = place_of(feature, earlier)
            gram = batch.grams[batch.starts[item] + row * (row - 1) // 2 :]
            for column in range(row):
                gram[unsigned(column)] = sums[earlier[unsigned(column)]]
        if 8 * cells > feature:  # Wiping all that may be in use is then the quicker way.
            sums[:feature] = 0
        else:
            for basket in baskets:
                for other in held[offsets[basket] : offsets[basket + 1]]:
                    sums[other] = 0


@kernel
def solve(
    signals: Array,
    features: Features,
    batch: Batch,
    excess: Array,
    work: Array,
    out: Array,
    explained: Array,
) -> None:
    """Find each rule's weight, and by how much each item's base lies below its usual share.

    It may not lie above: a cart is only the start of a basket, so what it lacks is no evidence.
    """
    while not stopped(signals):
        item = claim(signals)
        if item >= len(explained):
            break
        first, end = batch.rules.offsets[item], batch.rules.offsets[item + 1]
        chosen, weights = batch.rules.codes[first:end], out[first:end]
        vector, matrix = work[: len(chosen)], work[len(chosen) :]
        for is_free in (True, False):
            _unfold(features, chosen, batch.grams[batch.starts[item] :], is_free, vector, matrix)
            _gauss_seidel(matrix, excess[first:end], vector, weights)
            lowered = 0.0
            for row, feature in enumerate(chosen):
                lowered += weights[row] * features.totals[feature] / features.totals[0]
            if is_free and lowered >= 0:
                explained[item] = lowered
                break


@helper
def _unfold(
    features: Features, chosen: Array, gram: Array, is_free: bool, shares: Array, matrix: Array
) -> None:
    """Make a Gram matrix square. If the base is free, take off what chance would give."""
    size = len(chosen)
    for row, feature in enumerate(chosen):
        total, below = np.float32(features.totals[feature]), gram[row * (row - 1) // 2 :]
        line, share = matrix[row * size :], features.totals[feature] / features.totals[0]
        for column in range(row):
            line[unsigned(column)] = below[unsigned(column)] - total * shares[unsigned(column)]
        for column in range(row):
            matrix[unsigned(column * size + row)] = line[unsigned(column)]
        shares[row] = share if is_free else 0
        line[row] = features.diagonal[feature] + (0 if is_free else total * share)


@helper
def _gauss_seidel(matrix: Array, wanted: Array, residuals: Array, weights: Array) -> None:
    size = len(weights)
    for row in range(size):
        residuals[row], weights[row] = wanted[row], 0
    for _ in range(_SWEEPS):
        moved = False
        for row in range(size):
            line = matrix[row * size :]
            step = residuals[row] / line[row]
            if abs(step) > _SETTLED:
                weights[row] += step
                moved = True
                for column in range(size):
                    residuals[unsigned(column)] -= step * line[unsigned(column)]
        if not moved:
            break
