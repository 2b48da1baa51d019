"""How large a result is."""

from typing import NamedTuple

import numpy as np

from basketry.feedback import plural
from basketry.model.lists import CODE
from basketry.runtime import memory

MAX_ROWS = int(np.iinfo(CODE).max) - 1


class Size(NamedTuple):
    rows: int
    memory: int
    noun: str
    exact: bool = True
    """False when the count was stopped, and the result is larger still."""

    def fits(self, budget: float) -> bool:
        return self.exact and self.memory <= budget and self.rows <= MAX_ROWS

    def __str__(self) -> str:
        if self.rows >= 10**36:
            # Python refuses to print very long integers, and nobody would read them.
            return f"more than 10^{(self.rows.bit_length() - 1) * 30102 // 100000} {self.noun}s"
        if self.exact:
            return f"{plural(self.rows, self.noun)} ({memory.describe(self.memory)})"
        rounded = self.rows - self.rows % 10 ** max(0, len(str(self.rows)) - 2)
        return f"more than {plural(rounded, self.noun)}"
