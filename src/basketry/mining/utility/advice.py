"""Words for a result by amount that is empty or too large."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

import numpy as np

from basketry.feedback import first_few, plural
from basketry.mining import advice
from basketry.mining.amounts import weighted_units
from basketry.mining.result_size import Size
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array

_MOST_BLAMED = 10


def nothing_reaches(data: Transactions, thresholds: Thresholds) -> str:
    if data.item_counts.max(initial=0) < thresholds.minimum_count(len(data)):
        return advice.no_itemsets(data, thresholds)
    asked = replace(thresholds, top=None, by=None).settings()
    wanted = (f"{name}={'' if name == 'containing' else value}" for name, value in asked.items())
    reason = f"No itemset meets {' and '.join(wanted)}."
    if thresholds.min_amount is None:
        return reason
    return f"{reason} To see the amounts that there are, use top=20 and by='amount' in its place."


def flooding_baskets(data: Transactions, flooded_at: Callable[[Transactions], Array | int]) -> str:
    """Blame a few baskets, if the result fits without them.

    `flooded_at` gives the number of itemsets if they fit, or else one from among the flood. A flood
    is the subsets of what a few baskets share, so the richest of that one's baskets is left out.
    """
    if (amounts := data.lists.amounts) is None:
        return ""
    totals, kept = data.lists.sums(weighted_units(data)), np.ones(len(data.lists), bool)
    blamed: list[int] = []
    while not isinstance(found := flooded_at(data.subset(kept)), int):
        holding = np.flatnonzero(data.lists.holding(found) & kept)
        if not 0 < len(holding) <= _MOST_BLAMED - len(blamed):
            return ""
        blamed.append(holding[totals[holding].argmax()])
        kept[blamed[-1]] = False
    if not blamed:
        return ""
    rows = np.array(sorted(blamed, key=lambda row: -totals[row]))
    about = zip(data.basket_names(rows), data.lists.sizes(rows), totals[rows], strict=True)
    named = (
        f"{name} ({plural(size, 'item')}, worth {amounts.decimal(total):,f})"
        for name, size, total in about
    )
    return (
        f"The cause is the subsets of {plural(len(rows), 'basket')}: "
        f"{first_few(named, len(rows), _MOST_BLAMED)}. The others have {plural(found, 'itemset')}."
    )


def higher_amount(
    data: Transactions, thresholds: Thresholds, attempt: Callable[[Thresholds], Size | None]
) -> str:
    """A `min_amount` that fits, within about a tenth of the lowest that does."""
    if thresholds.min_amount is None or (amounts := data.lists.amounts) is None:
        return ""
    too_low = max(thresholds.min_amount, amounts.decimal(1))
    fits, way = amounts.decimal(weighted_units(data).clip(0).sum() + 1), ""
    while fits > too_low * Decimal("1.1"):
        amount = Decimal(f"{(too_low * fits).sqrt():.3g}")
        if (size := attempt(replace(thresholds, min_amount=amount))) is None:
            too_low = amount
        else:
            fits = amount
            way = f"min_amount={amount:f} gives {plural(size.rows, size.noun)}" if size.rows else ""
    return way
