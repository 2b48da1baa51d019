"""Sets to sell together at a discount, and how many must take the offer for it to pay."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.api.verbs import itemsets
from basketry.errors import DataError, OptionError
from basketry.feedback import percent
from basketry.mining.counting import count_lists
from basketry.model.lists import ItemLists
from basketry.model.patterns import Itemsets
from basketry.model.transactions import Transactions
from basketry.options.methods import Offer
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import BundleOptions
from basketry.runtime.arrays import Array
from basketry.stats.money import median_amounts


@verb
def bundles(data: Any, **options: Unpack[BundleOptions]) -> Itemsets:
    """Find sets to sell together, each with the take-up that a discount on it needs.

    They are the top `itemsets` by amount, which must be revenue. `bundle_price` adds up their
    items' median amounts in a basket. `one_short` counts the baskets that lack just one item.
    `break_even` is the share of those that must add it, to pay for the discount that goes to the
    baskets that hold the whole set anyway.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        top: How many bundles. The default is 20.
        min_size: The fewest items in a bundle. The default is 2.

    Examples:
        >>> bk.bundles(bk.examples.orders(), amount="Quantity * Price", top=1)
        1 itemset from 6,121 baskets (...)
        With 10% off, break_even is the share of the one_short baskets that must complete the
        set for the same revenue.
        items               count    amount  bundle_price  one_short  break_even
        ────────────────────────────────────────────────────────────────────────
        sleeping bag, tent     75  9,600.00        128.00         52       35.4%
    """
    offer, asked = Offer.of(options), Thresholds.of(options)
    if 1 in (asked.min_size, asked.max_size):
        raise OptionError("A bundle has at least two items. For single items, use itemsets.")
    baskets = baskets_in(data, Reading.of(options))
    if not len(baskets):
        raise DataError("There are no baskets to find bundles in.")
    if (amounts := baskets.lists.amounts) is None:
        raise OptionError("Bundles need revenue. Load order lines with amount='Quantity * Price'.")
    found = itemsets(baskets, **{"top": 20, "by": "amount", "min_size": 2, **asked.given()})
    sets, whole = found.select_lists("items").copy(), found.counts["count"]

    def by_set(values: Array) -> Array:
        return np.add.reduceat(values, sets.offsets[:-1])

    # By item of each set: the baskets that lack only it, and what they would pay for it.
    short = _counts_without(baskets, sets) - np.repeat(whole, sets.sizes())
    prices = median_amounts(baskets)[sets.codes]
    # A median may lie halfway between two amounts. Any later digit is an error of the sum.
    price, one_short = by_set(prices).round(amounts.decimals + 1), by_set(short)
    gain = offer.margin * by_set(short * prices) - offer.discount * price * one_short
    with np.errstate(all="ignore"):
        break_even = np.where(gain > 0, offer.discount * price * whole / gain, np.inf)
    values: dict[str, Any] = {"bundle_price": price, "one_short": pl.Series(one_short)}
    what = "revenue" if offer.margin == 1 else f"profit, at a margin of {percent(offer.margin)}"
    never = " At inf, no share of them would pay for it." if np.isinf(break_even).any() else ""
    return replace(
        found,
        values={**found.values, **values, "break_even": break_even},
        measures=(),
        settings={**found.settings, **vars(offer)},
        remarks=(
            f"With {percent(offer.discount)} off, break_even is the share of the one_short baskets "
            f"that must complete the set for the same {what}.{never}",
        ),
    )


def _counts_without(data: Transactions, sets: ItemLists) -> Array:
    """For each item of each set, the count of the set's other items."""
    wholes = sets.as_column().gather(np.repeat(np.arange(len(sets)), sets.sizes()))
    frame = pl.DataFrame({"set": wholes, "item": sets.codes})
    others = frame.select(pl.col("set").list.set_difference(pl.concat_list("item")))
    return count_lists(data, others.to_series())
