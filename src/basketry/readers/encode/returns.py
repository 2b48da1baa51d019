"""Returns, voids and zero quantities are no purchases."""

from dataclasses import replace

import numpy as np

from basketry.kernels.reading.baskets import mark_bought
from basketry.kernels.reading.derived_items import Lists
from basketry.model.lists import offsets_of
from basketry.readers.encode.grouping import Baskets
from basketry.runtime.arrays import Array
from basketry.runtime.context import notes
from basketry.runtime.notes import NEGATIVE_QUANTITIES, NOT_BOUGHT


def only_bought(baskets: Baskets, codes: Array, no_item: int) -> Baskets:
    """Without the lines of items whose quantities in a basket add up to 0 or less."""
    if baskets.quantities is None:
        return baskets
    quantities, bought = baskets.quantities.units, np.empty(len(baskets.items), bool)
    lines, sums = Lists(baskets.offsets, baskets.items), np.zeros(no_item + 1, np.int64)
    mark_bought(lines, codes, quantities, sums, bought)
    left_out = len(bought) - int(np.count_nonzero(bought))
    notes().tally[NOT_BOUGHT] += left_out
    notes().tally[NEGATIVE_QUANTITIES] += int(np.count_nonzero(quantities < 0))
    notes().count("Left out", left_out, "line", "of returns and voids (quantity=False keeps them).")
    amounts = baskets.amounts and replace(baskets.amounts, units=baskets.amounts.units[bought])
    offsets = offsets_of(bought)[baskets.offsets]
    return baskets._replace(offsets=offsets, items=baskets.items[bought], amounts=amounts)
