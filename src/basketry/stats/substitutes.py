"""Items that replace each other. `docs/explanations/habits.md` gives the method."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.feedback import plural
from basketry.kernels.stats.habits import LEAST_COUNT, Partners
from basketry.mining.counting import count_lists
from basketry.model.items import Item, ItemTable
from basketry.model.lists import offsets_of
from basketry.model.patterns import Rules
from basketry.model.sequence_database import SequenceDatabase
from basketry.model.transactions import Transactions
from basketry.options.methods import Testing
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import SubstituteOptions
from basketry.runtime.arrays import Array
from basketry.stats.circumstances import Circumstances
from basketry.stats.customers import unknown_buyers
from basketry.stats.habits import Pairs, as_rules, discoveries, item_pairs, poisson_p
from basketry.stats.strata import expected_counts, sizes_matter, strata_of

_LEAST_LIKENESS = 0.7
_SELDOM = pl.col("count") <= 0.8 * pl.col("expected_count")
"""In large data, even a slight shortfall would be significant."""
_SUBSTITUTES = (
    "The same customers buy both items, but seldom together: in count baskets, where their habits "
    "would give expected_count. buyer_share is the share of the antecedent's buyers who also buy "
    "the consequent."
)
_NEGATIVE_RULES = (
    "Read each as antecedent ⇒ not consequent: only count baskets hold both, where chance and "
    "basket sizes would give expected_count. No customers are known, so the two may be bought by "
    "different people."
)

Asked = tuple[Item, ...] | None
"""The items that `antecedent=` names."""


@verb
def substitutes(data: Any, **options: Unpack[SubstituteOptions]) -> Rules:
    """Find pairs of items that the same customers buy, but seldom in one basket.

    Each pair comes once, and those that fall the most baskets short of expectation come first.
    With no `customer`, these are negative rules, A ⇒ not B, beyond what basket size explains.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        antecedent: The items to find alternatives to.

    Examples:
        With `time`, items that only sell in different seasons are not taken for substitutes.

        >>> for pair in bk.substitutes(bk.examples.orders(), time="Time"):
        ...     print(pair.antecedent, pair.consequent, pair.count, round(pair.expected_count))
        ['lemonade'] ['cola'] 53 184
        ['skimmed milk'] ['whole milk'] 36 155
    """
    testing, wanted = Testing.of(options), Thresholds.of(options)
    data = _products(baskets_in(data, Reading.of(options)), wanted.antecedent)
    known = data.customers is not None
    found, tested = (_by_customer if known else _negative_rules)(data, wanted.antecedent, testing)
    found = discoveries(found.filter(_SELDOM), tested, testing.alpha)
    found = found.with_columns(shortfall=pl.col("expected_count") - pl.col("count"))
    return replace(
        as_rules(data.table, found, len(data), [data.item_counts] * 2).sort("shortfall"),
        settings={"alpha": testing.alpha, **wanted.settings()},
        remarks=_remarks(data),
        why_empty=None if len(found) else _why_empty(data, tested, testing),
    )


def _products(data: Transactions, asked: Asked) -> Transactions:
    """The baskets without the categories and ranges that their items bring."""
    table = data.table
    if table.columns or table.has_sides:
        raise OptionError("substitutes takes baskets, and no table of attributes or log of events.")
    table.refuse_derived(asked, "antecedent", "here")
    return data.with_items(~table.derived) if table.derived.any() else data


def _by_customer(data: Transactions, asked: Asked, testing: Testing) -> tuple[pl.DataFrame, int]:
    """The pairs that may pass, and how many were tested."""
    visits, groups = _returning(data)
    pairs = Pairs.of(visits, testing.min_customers)
    found, tested = _screened(pairs, data.table, asked, testing.alpha)
    same, near = _relatedness(data.table, pairs.coded(found))
    found = found.filter(same | near & (pairs.likeness(found) >= _LEAST_LIKENESS))
    found = Circumstances(pairs.habits, visits, groups).tested(found, 0)
    found = pairs.coded(found.filter(pl.col("customers") >= testing.min_customers))

    # A customer with one basket is no evidence, but belongs in the counts.
    buyers = data.item_counts.copy()
    buyers[pairs.codes] -= pairs.counts - np.diff(pairs.habits.item_customers.offsets)
    once = count_lists(data, item_pairs(data.table, found).as_column()) - found["count"].to_numpy()
    found = found.with_columns(pl.col("count", "expected_count", "customers") + once)
    shares = pl.col("customers") / buyers[found["left"].to_numpy()]
    return found.with_columns(buyer_share=shares), tested


def _returning(data: Transactions) -> tuple[SequenceDatabase, Array]:
    """The baskets of each customer who has several, in any order, and each basket's group."""
    if len(data.weights):
        raise OptionError("weight= does not go with customer= here. Pass one row for each basket.")
    customers, times = np.asarray(data.customers), _times(data)
    baskets = np.bincount(customers)
    rows = np.argsort(customers, kind="stable")
    rows = rows[baskets[customers[rows]] > 1]
    lists, starts = data.lists.select(rows).copy(), offsets_of(baskets[baskets > 1])
    visits = SequenceDatabase(lists, starts, None if times is None else times[rows])
    return visits, data.groups[rows]


def _negative_rules(data: Transactions, asked: Asked, testing: Testing) -> tuple[pl.DataFrame, int]:
    """As if all baskets were one customer's."""
    everybody = SequenceDatabase(data.lists, np.array([0, len(data.lists)]), _times(data))
    pairs = Pairs.of(everybody, 1, data.counted)
    # Rarer partners than these are not expected often enough.
    limits = np.searchsorted(-pairs.counts, -LEAST_COUNT * len(data) / pairs.counts, "right")
    found, tested = _screened(pairs, data.table, asked, testing.alpha, limits)
    found = found.filter(_relatedness(data.table, pairs.coded(found))[1])
    lists = item_pairs(data.table, pairs.coded(found))
    by_size = expected_counts(strata_of(data), lists.arrays).sum(axis=1)
    if not sizes_matter(data):  # They are all equal, and one item still takes one of the places.
        by_size *= 1 - 1 / max(1, data.lists.longest)
    found = discoveries(_lowered(found, by_size), tested, testing.alpha)
    if everybody.times is not None and not len(data.weights):
        seasonal = Circumstances(pairs.habits, everybody, data.groups).tested(found, 0)
        found = _lowered(found, seasonal["expected_count"].to_numpy())
    return pairs.coded(found), tested


def _lowered(found: pl.DataFrame, expected: Array) -> pl.DataFrame:
    """Tested against another expectation, where that is lower."""
    expected = np.minimum(found["expected_count"].to_numpy(), expected)
    p_values = poisson_p(found["count"], expected, 0)
    return found.with_columns(expected_count=expected, p_value=p_values)


def _screened(
    pairs: Pairs, table: ItemTable, asked: Asked, alpha: float, limits: Array | None = None
) -> tuple[pl.DataFrame, int]:
    """Each pair once: with the item that was asked about on the left, or else the rarer one."""
    lefts = pairs.among(table, asked, "antecedent")
    limits = np.full(len(pairs), len(pairs)) if limits is None else limits
    if asked is None:
        limits = np.minimum(limits, np.arange(len(pairs)))
    partners = Partners(limits, np.ones_like(lefts), lag=0)
    found, tested = pairs.screened(lefts & (limits > 0), partners, alpha)
    mirrored = lefts[found["right"].to_numpy()] & (found["left"] < found["right"]).to_numpy()
    return found.filter(~mirrored, _SELDOM), tested


def _relatedness(table: ItemTable, pairs: pl.DataFrame) -> tuple[Array, Array]:
    """By pair: whether its items have the same categories, and whether they may be related at all.

    They may if they share any category, or if the hierarchy lacks one of them.
    """
    above = table.ancestry().group_by("item").agg("ancestor")
    keys = table.keys.cast(pl.String).to_frame("item")
    by_item = keys.join(above, "item", "left", maintain_order="left")["ancestor"].list.sort()
    left, right = by_item.gather(pairs["left"]), by_item.gather(pairs["right"])
    shared = left.list.set_intersection(right).list.len() > 0
    return (left == right).fill_null(False).to_numpy(), shared.fill_null(True).to_numpy()


def _times(data: Transactions) -> Array | None:
    """Baskets with no time count as the earliest."""
    if (times := data.attribute("time")) is None:
        return None
    return times.dt.epoch("us").fill_null(strategy="min").fill_null(0).to_numpy()


def _remarks(data: Transactions) -> tuple[str, ...]:
    if data.customers is None:
        return (_NEGATIVE_RULES,)
    return _SUBSTITUTES, *(f"{remark} That lowers buyer_share." for remark in unknown_buyers(data))


def _why_empty(data: Transactions, tested: int, testing: Testing) -> str:
    source, items, cause = plural(len(data), "basket"), "items", "chance"
    if data.customers is not None:
        if not (returning := np.count_nonzero(np.bincount(data.customers) > 1)):
            return "No customer has two baskets. For negative rules, pass customer=False."
        source = plural(int(returning), "returning customer")
        if returning < testing.min_customers:
            return f"With only {source}, no pair can have min_customers={testing.min_customers}."
        items, cause = "similar items", "their habits"
    if not tested:
        return (
            f"Among {source}, no pair is expected together even {LEAST_COUNT} times, so none can "
            "stand out as rare. Categories, with hierarchy= and level=, give more evidence."
        )
    return (
        f"Among {source}, no two {items} are together much less often than {cause}, basket sizes "
        f"and seasons explain, in {plural(tested, 'pair')} tested."
    )
