"""Returns, voids and zero quantities are no purchases."""

import numpy as np

from basketry.kernels.reading.baskets import blank_returns
from basketry.kernels.reading.derived_items import Lists
from basketry.readers.encode.grouping import Baskets
from basketry.runtime.arrays import Array
from basketry.runtime.context import notes
from basketry.runtime.notes import NEGATIVE_QUANTITIES, NOT_BOUGHT


def leave_out_returns(baskets: Baskets, codes: Array) -> int:
    """Blanks the lines of items whose quantities in a basket add up to 0 or less, and counts them.

    The last of the `codes` is that of a blank. This uses up the quantities.
    """
    if baskets.quantities is None:
        return 0
    quantities, lines = baskets.quantities.units, Lists(baskets.offsets, baskets.items)
    suspects, sums = np.flatnonzero(quantities <= 0), np.zeros(codes[-1] + 1, np.int64)
    notes().tally[NEGATIVE_QUANTITIES] += int(np.count_nonzero(quantities[suspects]))
    left_out = blank_returns(lines, codes, quantities, suspects, sums, len(codes) - 1)
    notes().tally[NOT_BOUGHT] += left_out
    notes().count("Left out", left_out, "line", "of returns and voids (quantity=False keeps them).")
    return left_out
