"""Numbers for texts that may be many or long, with an account of the memory that they take."""

import numpy as np
import polars as pl

from basketry.readers.encode.numbering import Numbering
from basketry.runtime.arrays import Array

_TEXT_BYTES, _LETTER_BYTES = 200, 6
"""About the most that a distinct text, and each of its letters, take on the way to an item."""


class Vocabulary(Numbering):
    memory = 0

    def number(self, values: pl.Series) -> Array:
        known = self.size
        numbers = super().number(values)
        # Numbers are given in order, so a new text's is above all those before it.
        is_new = np.diff(np.maximum.accumulate(np.append(known - 1, numbers))) > 0
        letters = int(values.filter(is_new).str.len_bytes().cast(pl.Int64).sum())
        self.memory += _TEXT_BYTES * (self.size - known) + _LETTER_BYTES * letters
        return numbers
