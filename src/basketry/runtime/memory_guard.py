"""Stops reading as soon as it is clear that the baskets will not fit in memory."""

from dataclasses import dataclass, field

from basketry.errors import TooLargeError
from basketry.runtime import memory

CELL_BYTES, BASKET_BYTES = 16, 56
"""About what an item in a basket, and a basket, take while they are loaded and mined."""

_ENOUGH_TO_JUDGE = 1 << 25  # Bytes of a file that tell how large all of it will be.
_SMALLEST_BATCH, _LARGEST_BATCH = 1 << 21, 1 << 24
_ROW_BYTES = 1 << 22, 1 << 28  # The bounds of the longest row. Positions in a block are 32-bit.
_COLUMNS = 1 << 14, 1 << 21


class BasketsTooLargeError(TooLargeError):
    """The baskets themselves are too large, whatever is asked of them."""


@dataclass
class MemoryGuard:
    budget: int = field(default_factory=memory.default_budget)
    counts_baskets: bool = False
    """Whether the budget bounds the baskets too. It does not if their source is in memory."""
    size: int = 0
    """The bytes of the files, unless one is a stream or a workbook."""
    done: int = 0
    """How many of those have been read."""
    held: int = 0
    """The memory of a file that is read whole."""

    @property
    def longest_row(self) -> int:
        """In bytes. A row is never split, and each of its cells may be as short as two."""
        return min(max(self.budget // 128, _ROW_BYTES[0]), _ROW_BYTES[1])

    @property
    def most_columns(self) -> int:
        """Columns are limited, since each costs some Python objects in every batch."""
        return min(max(self.budget // 32_000, _COLUMNS[0]), _COLUMNS[1])

    def check_row(self, place: str, size: int, hint: str = "") -> None:
        if size > self.longest_row:
            raise TooLargeError(
                f"{place}: a row is over {memory.describe(self.longest_row)} long.{hint} A row may "
                "be a 128th of max_memory, up to 256 MiB."
            )

    def check_columns(self, name: str, columns: int, noun: str = "columns") -> None:
        if columns > self.most_columns:
            raise TooLargeError(
                f"{name} has over {self.most_columns:,} {noun}. Raise max_memory, or save it with "
                "a list of items for each basket."
            )

    @property
    def batch_bytes(self) -> int:
        """How much text to take at once. Several batches are under way, each with its columns."""
        return min(max(self.budget // 128, _SMALLEST_BATCH), _LARGEST_BATCH)

    def check(self, steady: int, more: int = 0) -> None:
        """Refuse if memory will not suffice. `steady` bytes grow with the file; `more` do not."""
        scale = max(1, self.size / self.done) if self.done >= _ENOUGH_TO_JUDGE else 1
        if self.counts_baskets and steady * scale + more + self.held > self.budget:
            raise BasketsTooLargeError(
                f"This data will not fit in {memory.describe(self.budget)}. Raise max_memory, "
                "or give the file itself to rules or itemsets, which mine it in pieces."
            )
