"""Words for a result that is empty or too large. A setting is tried before it is suggested.

The reason for an empty result goes into files, so it names no item.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from basketry.feedback import first_few, percent, plural
from basketry.mining.result_size import Size
from basketry.model.lists import ItemLists
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime import memory

Trial = Callable[[Transactions, Thresholds, int], Size | None]
"""The size of the result for these baskets and thresholds, if it fits that many bytes."""

TRIAL_BYTES = 200_000_000  # A small target keeps trials quick, and suggestions useful.
_RANKING_TRIAL_BYTES = 20_000_000  # Ranking goes through all the rules of the itemsets that fit.
_PATIENCE_SECONDS = 0.5  # After this long, a suggestion that works is good enough.
_GIANTS_NAMED = 5


def no_itemsets(data: Transactions, thresholds: Thresholds) -> str:
    if not data.item_counts.any():
        return f"There are no items in these {plural(len(data), 'basket')}."
    count, n = int(data.item_counts.max()), len(data)
    needed = thresholds.min_count or thresholds.minimum_count(n)
    if count >= needed and thresholds.containing:
        return "No itemset that meets the thresholds has all the items of containing=."
    if count >= needed and thresholds.kind == "generators":
        return "No frequent itemset within the size limits is rarer than all of its subsets."
    if count >= needed and thresholds.kind:
        return f"There are {thresholds.kind} itemsets, but none within the size limits."
    if count >= needed:
        return f"No {thresholds.min_size} items are together in {plural(needed, 'basket')} or more."
    return (
        f"Nothing is frequent: the commonest item is in {percent(count / n)} of baskets "
        f"({count:,} of {n:,}), and the minimum is {needed:,}."
    )


def no_pairs(data: Transactions, thresholds: Thresholds) -> str:
    if thresholds.largest_size() < 2:
        return "A rule has at least two items, but max_size=1."
    needed = thresholds.minimum_count(len(data))
    if data.item_counts.max(initial=0) < needed:
        return no_itemsets(data, thresholds)
    return (
        f"No two items are together in {plural(needed, 'basket')} or more. The commonest item is "
        f"in {percent(data.item_counts.max() / len(data))} of baskets."
    )


def no_rules(itemsets: ItemLists, thresholds: Thresholds) -> str:
    if thresholds.is_constrained and itemsets.longest < 2:
        return "No frequent itemset of two or more items meets the constraints."
    if itemsets.longest < (needed := thresholds.min_size or 2):
        return f"None of these itemsets has the {needed} items that a rule needs here."
    asked = _criteria(replace(thresholds, min_support=None, min_count=None))
    return (
        f"There are {plural(len(itemsets), 'frequent itemset')}, but no rule from them meets "
        f"{as_options(asked)}."
    )


def as_options(settings: dict[str, Any]) -> str:
    return " and ".join(
        f"{name}={'' if isinstance(value, list) else value}" for name, value in settings.items()
    )


def no_subgroups(thresholds: Thresholds) -> str:
    return f"No rule meets {as_options(_criteria(thresholds))}."


def _criteria(thresholds: Thresholds) -> dict[str, Any]:
    """The settings that a rule can fail."""
    return replace(thresholds, top=None, by=None, mirrored_once=None).settings()


def too_large(
    size: Size,
    data: Transactions,
    thresholds: Thresholds,
    budget: int,
    trial: Trial,
    cause: str = "",
    way: str = "",
    longest_sequence: int = 0,
) -> str:
    """A caller may know the `cause`, and a `way` out, that counts and sizes do not show."""
    target = min(budget, _RANKING_TRIAL_BYTES if thresholds.by else TRIAL_BYTES)

    def attempt(**changes: Any) -> Size | None:
        return trial(data, replace(thresholds, **changes), target)

    higher = _higher_count(data, thresholds, attempt)
    lower = _lower_size(longest_sequence or data.lists.longest, thresholds, attempt)
    ways = list(filter(None, [way, higher, lower]))
    if not (cause or longest_sequence):  # No option of loading leaves out a long sequence.
        cause = _giants(data, lambda rest: trial(rest, thresholds, target), budget) or ""
    sentences = [
        f"There are {size}, too many for the {memory.describe(budget)} of max_memory.",
        cause,
        f"What fits: {'; or '.join(ways)}." if ways else "Raise the thresholds, or max_memory.",
    ]
    return " ".join(filter(None, sentences))


def _higher_count(
    data: Transactions, thresholds: Thresholds, attempt: Callable[..., Size | None]
) -> str | None:
    too_low, fits = thresholds.minimum_count(len(data)), int(data.item_counts.max(initial=0)) + 1
    way, deadline = None, time.monotonic() + _PATIENCE_SECONDS
    while fits - too_low > max(1, too_low // 20) and not (way and time.monotonic() > deadline):
        count = max(too_low + 1, math.isqrt(too_low * fits))
        rounded = round(count, 2 - len(str(count)))
        count = rounded if too_low < rounded < fits else count
        size = attempt(min_support=None, min_count=count)
        if size is None:
            too_low = count
        else:
            fits = count
            way = f"min_count={count} gives {plural(size.rows, size.noun)}" if size.rows else None
    if way and thresholds.top and not thresholds.has_minimum:  # A minimum turns the defaults off.
        way += f", with top={thresholds.top}" + " and productive=True" * bool(thresholds.productive)
    return f"{way}, in place of min_support" if way and thresholds.min_support else way


def _lower_size(
    longest: int, thresholds: Thresholds, attempt: Callable[..., Size | None]
) -> str | None:
    way, deadline = None, time.monotonic() + _PATIENCE_SECONDS
    for max_size in range(thresholds.min_size or 1, min(thresholds.largest_size(), longest)):
        size = attempt(max_size=max_size)
        if size is None:
            break
        if size.rows:
            way = f"max_size={max_size} gives {plural(size.rows, size.noun)}"
        if (way or max_size > 2) and time.monotonic() > deadline:
            break
    return way


def _giants(
    data: Transactions, attempt: Callable[[Transactions], Size | None], budget: int
) -> str | None:
    """Blame the few largest baskets, if the result fits without them."""
    sizes = data.lists.sizes()
    few = max(_GIANTS_NAMED, len(sizes) // 50)
    usual = int(np.partition(sizes, -few - 1)[-few - 1]) if len(sizes) > few else 0
    # A basket of k items holds 3^k rules. It is to blame only if those alone fill the budget.
    smallest_giant = max(int(math.log(budget, 3)) - 3, usual, 8) + 1
    limit = int(sizes.max(initial=0))
    while limit >= smallest_giant:
        limit = max(limit // 2, smallest_giant - 1)
        if (size := attempt(data.subset(sizes <= limit))) is not None:
            giants = np.flatnonzero(sizes > limit)
            largest = giants[np.argsort(-sizes[giants], kind="stable")[:_GIANTS_NAMED]]
            pairs = zip(data.basket_names(largest), sizes[largest], strict=True)
            named = first_few((f"{name} ({size:,} items)" for name, size in pairs), len(giants))
            return (
                f"The cause is {plural(len(giants), 'giant basket')}: {named}. "
                f"Loading with max_basket_size={limit} leaves {plural(size.rows, size.noun)}."
            )
    return None
