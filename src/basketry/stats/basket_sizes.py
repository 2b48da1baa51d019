"""How likely each item is in a basket of each size, if items have nothing to do with each other.

The chance for item i and size s is uᵢvₛ / (1 + uᵢvₛ), fitted to the items' counts and to the sizes.
"""

import numpy as np

from basketry.kernels.stats.significance import SizeModel
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array

_CLASS_RATIO = 1.05  # Large sizes that differ by less than this share a class.
_MOST_ROUNDS, _TOLERANCE = 200, 1e-4


def baskets_by_size(data: Transactions) -> Array:
    return np.bincount(data.lists.sizes(), data.weights if len(data.weights) else None, minlength=1)


def size_at(quantile: float, by_size: Array) -> int:
    return int(np.argmax(by_size.cumsum() >= quantile * by_size.sum()))


def fit_sizes(data: Transactions) -> SizeModel:
    counts, groups, members = np.unique(data.item_counts, return_inverse=True, return_counts=True)
    by_size = baskets_by_size(data)
    # No model if all sizes are equal, or for tables and events, where size follows from the rule.
    if np.count_nonzero(by_size) < 2 or data.table.columns or data.table.has_sides:
        none = np.empty(0)
        return SizeModel(float(len(data)), none, none, none, np.empty((0, 0)), groups)
    present = np.flatnonzero(by_size[1:]) + 1
    _, classes = np.unique(np.floor(np.log(present) / np.log(_CLASS_RATIO)), return_inverse=True)
    baskets = np.bincount(classes, by_size[present])
    sizes = np.bincount(classes, by_size[present] * present) / baskets

    u, v = counts / len(data), sizes / (sizes @ baskets / len(data))
    for _ in range(_MOST_ROUNDS):
        u = counts / ((v / (1 + np.outer(u, v))) @ baskets)
        v = sizes / (members @ (u[:, None] / (1 + np.outer(u, v))))
        chances = 1 - 1 / (1 + np.outer(u, v))
        fitted = np.append(chances @ baskets / counts, members @ chances / sizes)
        if np.abs(fitted - 1).max() < _TOLERANCE:
            break
    variances = np.maximum(members @ (chances * (1 - chances)), 1e-9)
    return SizeModel(float(len(data)), baskets, sizes, variances, chances, groups)
