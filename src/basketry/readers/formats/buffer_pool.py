"""Reuses the buffers of one block of a file for the next.

The system takes longer to clear a fresh page than a reader takes to fill it.
"""

import weakref
from collections import defaultdict
from typing import Any

import numpy as np

from basketry.runtime.arrays import Array, allocate

_WORTH_KEEPING = 1 << 18


class BufferPool:
    def __init__(self) -> None:
        self._by_size: dict[int, list[Array]] = defaultdict(list)

    def empty(self, length: int, dtype: Any) -> Array:
        """Like `np.empty`. The memory comes back once nothing has a view of it."""
        size = length * np.dtype(dtype).itemsize
        if size < _WORTH_KEEPING:
            return np.empty(length, dtype)
        size += -size % (1 << size.bit_length() - 3)  # Round up, so that similar sizes share.
        free = self._by_size[size]
        memory = free.pop() if free else allocate(size, np.uint8)
        lent = np.frombuffer(memory.data, dtype, length)  # Views keep this alive, not `memory`.
        weakref.finalize(lent, _give_back, weakref.ref(self), memory)
        return lent


def _give_back(lender: weakref.ref[BufferPool], memory: Array) -> None:
    if buffers := lender():
        buffers._by_size[len(memory)].append(memory)
