"""What an itemset must reach to be wanted. In a search for the best, it rises as they are found."""

from threading import Lock

import numpy as np

from basketry.kernels.utility.workspace import Key
from basketry.runtime.arrays import Array


class RisingBar:
    def __init__(self, key: Key, top: int) -> None:
        self.key, self._top = key, top
        self._keys: list[Array] = []
        self._held, self._lock = 0, Lock()

    def add(self, keys: Array) -> None:
        """Take note of some more itemsets. Any thread may."""
        with self._lock:
            self._keys.append(keys)
            self._held += len(keys)
            if self._held > self._top * 9 // 8:  # For a large top, sorting is worth a wait.
                held = np.concatenate(self._keys)
                best = held[np.lexsort(held.T[::-1])[-self._top :]]
                self._keys, self._held, self.key = [best], len(best), tuple(best[0].tolist())
