"""Words for a result by amount that is empty or too large."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

import numpy as np

from basketry.feedback import first_few, plural
from basketry.mining import advice
from basketry.mining.amounts import weighted_units
from basketry.mining.result_size import Size
from basketry.mining.utility.flood import LONG_ITEMSET
from basketry.model.amounts import LOWEST
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array

_MOST_BLAMED = 5


def nothing_reaches(data: Transactions, thresholds: Thresholds) -> str:
    if data.item_counts.max(initial=0) < thresholds.minimum_count(len(data)):
        return advice.no_itemsets(data, thresholds)
    asked = replace(thresholds, top=None, by=None).settings()
    reason = f"No itemset meets {advice.as_options(asked)}."
    if thresholds.min_amount is None:
        return reason
    return f"{reason} To see the amounts that there are, use top=20 and by='amount' in its place."


def flooding_baskets(data: Transactions, flooded_at: Callable[[Transactions], Array | int]) -> str:
    """Name the baskets that cause a flood. It is made of the subsets of what some baskets share.

    `flooded_at` gives the number of itemsets if they fit, or else one from among the flood. The
    richest of that one's baskets is left out, until the rest fit.
    """
    if (amounts := data.lists.amounts) is None:
        return ""
    totals, kept = data.lists.sums(weighted_units(data)), np.ones(len(data.lists), bool)

    def named(which: Array) -> str:
        rows = np.flatnonzero(which)
        rows = rows[np.argsort(-totals[rows], kind="stable")]
        about = zip(data.basket_names(rows), data.lists.sizes(rows), totals[rows], strict=True)
        texts = (
            f"{name} ({plural(size, 'item')}, worth {amounts.decimal(total):,f})"
            for name, size, total in about
        )
        return f"{plural(len(rows), 'basket')}: {first_few(texts, len(rows))}"

    sharing = ~kept
    while not isinstance(found := flooded_at(data.subset(kept)), int):
        holding = data.lists.holding(found) & kept
        if len(found) < LONG_ITEMSET or np.count_nonzero(~kept) == _MOST_BLAMED:
            return f"Many are subsets of {named(sharing)}." if sharing.any() else ""
        sharing |= holding
        kept[np.where(holding, totals, LOWEST).argmax()] = False
    if kept.all():
        return ""
    return (
        f"The cause is the subsets of {named(~kept)}. The others have {plural(found, 'itemset')}."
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
