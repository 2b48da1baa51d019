"""Stops reading as soon as it is clear that the baskets will not fit in memory."""

import math
from dataclasses import dataclass

from basketry import memory
from basketry.errors import TooLargeError

CELL_BYTES, BASKET_BYTES = 16, 56
"""About what an item in a basket, and a basket, take while they are loaded and mined."""

_ENOUGH_TO_JUDGE = 1 << 25  # Bytes of a file that tell how large all of it will be.
_SMALLEST_BATCH, _LARGEST_BATCH = 1 << 21, 1 << 24


class NoRoomError(TooLargeError):
    """The baskets themselves are too large, whatever is asked of them."""


@dataclass
class Room:
    budget: float = math.inf
    size: int = 0
    """The bytes of the files, unless one is a stream or a workbook."""
    done: int = 0
    """How many of those have been read."""

    @property
    def batch_bytes(self) -> int:
        """How much text to take at once. Several batches are under way, each with its columns."""
        return int(min(max(self.budget / 128, _SMALLEST_BATCH), _LARGEST_BATCH))

    def check(self, steady: int, more: int = 0) -> None:
        """What is read so far takes both amounts. The first grows in step with the file."""
        scale = max(1, self.size / self.done) if self.done >= _ENOUGH_TO_JUDGE else 1
        if steady * scale + more > self.budget:
            raise NoRoomError(
                f"This data will not fit in {memory.describe(int(self.budget))}. Raise max_memory, "
                "or give the file itself to rules or itemsets, which mine it in pieces."
            )
