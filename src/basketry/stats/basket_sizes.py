"""The sizes of baskets."""

import numpy as np

from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array


def baskets_by_size(data: Transactions) -> Array:
    return np.bincount(data.lists.sizes(), data.weights if len(data.weights) else None, minlength=1)


def size_at(quantile: float, by_size: Array) -> int:
    return int(np.argmax(by_size.cumsum() >= quantile * by_size.sum()))
