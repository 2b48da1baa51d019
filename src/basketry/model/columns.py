"""Every column of a result. Storage, display, ranking and reports follow these declarations.

A kind of result lists its own as the fields of its row, and may carry any statistic besides.
"""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple

import polars as pl

from basketry.kernels.rules.measures import MEASURES

Role = Literal["items", "count", "measure", "statistic"]
"""A measure follows from the counts, so it is computed when asked for. The others are stored."""


class Column(NamedTuple):
    role: Role
    dtype: Any = pl.Float64
    screen: str = ""
    """Its format on a screen. Without one, it is shown only on request."""
    title: str = ""
    """Its heading in a report, if that is not its name."""
    meaning: str = ""
    """Its entry in a report's glossary. Without one, a report shows a row's field on request."""
    hides: Collection[str] = ()
    """The columns that it makes needless on a screen."""
    hides_in_report: Collection[str] = ()
    ranks_as: str = ""
    """If rows are ranked by it unless the user chooses, what to call that."""
    lower_is_better: bool = False
    labels: str = ""
    """For items, the column of their labels."""


# A screen has them in this order. Of those that rank, the last that a result has wins.
COLUMNS = {
    "items": Column("items", pl.List, labels="item_labels"),
    "sequence": Column("items", pl.List, labels="sequence_labels"),
    "antecedent": Column("items", pl.List, labels="antecedent_labels"),
    "consequent": Column("items", pl.List, labels="consequent_labels"),
    "group": Column("statistic", pl.String, "{}", meaning="The group or period that is counted."),
    "change": Column(
        "statistic",
        pl.String,
        "{}",
        meaning="How the rule differs from the other side: stronger, weaker, new or gone.",
        hides=("n", "support", "lift", "p_value", "customers"),
        hides_in_report=("support", "leverage", "conviction"),
    ),
    "count": Column(
        "count", pl.Int64, "{:,}", "Baskets", "How many baskets hold all of the items."
    ),
    "other_count": Column(
        "statistic",
        pl.Int64,
        "{:,}",
        "Other baskets",
        "The same on the other side: the other groups, or the period before.",
    ),
    "other_antecedent_count": Column("statistic", pl.Int64),
    "other_consequent_count": Column("statistic", pl.Int64),
    "other_n": Column("statistic", pl.Int64),
    "antecedent_count": Column("count", pl.Int64),
    "consequent_count": Column("count", pl.Int64),
    "n": Column("count", pl.Int64, "{:,}"),
    "support": Column(
        "measure",
        screen="{:.3g}",
        meaning="Their share of all the baskets that are counted.",
    ),
    "confidence": Column(
        "measure",
        screen="{:.3f}",
        meaning="Of the baskets with the left side, the share that have the right side too.",
    ),
    "other_confidence": Column(
        "statistic", screen="{:.3f}", meaning="The confidence on the other side."
    ),
    "other_lift": Column("statistic", meaning="The lift on the other side."),
    "lift": Column(
        "measure",
        screen="{:,.2f}",
        meaning="Confidence divided by the right side’s share of all baskets. At 1, the two sides "
        "are unrelated.",
        ranks_as="lift",
    ),
    "leverage": Column(
        "measure",
        meaning="Support, less what it would be if the two sides were unrelated. It favours rules "
        "that are both common and strong.",
    ),
    "conviction": Column(
        "measure",
        meaning="How many times as often the rule would fail if the two sides were unrelated. "
        "∞ means that it never fails.",
    ),
    "all_confidence": Column("measure", screen="{:.3f}"),
    "amount": Column(
        "statistic",
        pl.Decimal,
        "{:,f}",
        meaning="What the items bring in, over the baskets that hold them all.",
        hides=("support",),
        ranks_as="amount",
    ),
    "top_basket_share": Column(
        "statistic",
        screen="{:.0%}",
        meaning="The share of the amount that comes from the one basket that gives the most.",
        lower_is_better=True,
    ),
    "bundle_price": Column(
        "statistic",
        screen="{:,.2f}",
        meaning="The sum of the items’ median amounts in a basket, before the discount.",
    ),
    "one_short": Column(
        "statistic", pl.Int64, "{:,}", meaning="How many baskets lack exactly one of the items."
    ),
    "break_even": Column(
        "statistic",
        screen="{:.1%}",
        meaning="The share of those baskets that must add the item, for the discount to pay. "
        "Above 100%, or at ∞, they cannot pay for it.",
        lower_is_better=True,
    ),
    "expected_count": Column(
        "statistic",
        screen="{:,.1f}",
        title="Expected",
        meaning="The baskets that basket sizes and shorter rules would give.",
        hides=("support", "p_value"),
        hides_in_report=("leverage", "conviction"),
    ),
    "adjusted_lift": Column(
        "statistic",
        screen="{:,.2f}",
        title="Times expected",
        meaning="Baskets divided by expected baskets.",
        hides=("lift",),
    ),
    "excess_low": Column(
        "statistic",
        title="Extra baskets",
        meaning="How many baskets more than expected hold the items, by a low estimate.",
        ranks_as="extra baskets",
    ),
    "shortfall": Column(
        "statistic",
        screen="{:,.0f}",
        title="Missing baskets",
        meaning="How many baskets fewer than expected hold both sides.",
        hides=("confidence", "lift"),
        hides_in_report=("support", "confidence", "lift"),
        ranks_as="missing baskets",
    ),
    "excess_visits": Column(
        "statistic",
        screen="{:,.0f}",
        title="Extra visits",
        meaning="How many next visits more than expected have the right side.",
        hides=("lift",),
        hides_in_report=("support", "lift"),
        ranks_as="extra visits",
    ),
    "weight": Column(
        "statistic", screen="{:.3f}", meaning="What the rule adds to a recommender’s score."
    ),
    "p_value": Column(
        "statistic",
        screen="{:.2g}",
        title="By chance",
        meaning="How often luck alone would give as much: the p-value. The search tried many "
        "things, and allowed for that in choosing these.",
        lower_is_better=True,
    ),
    "customers": Column(
        "statistic", pl.Int64, "{:,}", meaning="How many customers those baskets belong to."
    ),
    "buyer_share": Column(
        "statistic",
        screen="{:.0%}",
        meaning="Of the customers who buy the left side, the share who also buy the right side.",
    ),
    "top_customer_share": Column(
        "statistic",
        title="Top customer",
        meaning="The largest share of those baskets that one customer has.",
        lower_is_better=True,
    ),
    "excess_amount": Column(
        "statistic",
        screen="{:,.0f}",
        title="Extra amount",
        meaning="The extra baskets, times the right side’s median amount in a basket. It is what "
        "was spent, not a forecast.",
        hides=("expected_count",),
        ranks_as="extra amount",
    ),
    "baskets_changed": Column(
        "statistic",
        meaning="How many more or fewer baskets hold the rule than would if it were as strong as "
        "on the other side.",
        ranks_as="baskets changed",
    ),
    "amount_changed": Column(
        "statistic",
        screen="{:,.0f}",
        meaning="The baskets changed, times the right side’s median amount in a basket.",
        ranks_as="amount changed",
    ),
    "family": Column(
        "statistic", pl.String, meaning="If both sides are variants of one product, its name."
    ),
}
COLUMNS |= {
    name: Column("measure", lower_is_better=name == "fisher")
    for name in MEASURES
    if name not in COLUMNS
}

OF_ALL_FOUR_CELLS = {
    "zhangs_metric", "jaccard", "imbalance", "odds_ratio", "relative_risk", "yules_q", "kappa",
    "phi", "chi_squared", "fisher", "gini", "mutual_information", "lift_low", "lift_high",
}  # fmt: skip
"""The measures that take `count` for the number of baskets that hold both sides at all."""

_STYLES = {
    "share": ("support", "confidence", "confidence_low", "confidence_high", "share", "break_even"),
    "chance": ("p_value", "fisher"),
    "ratio": ("lift", "conviction"),
    "whole": ("count", "excess_low", "shortfall", "_visits", "_changed", "excess_amount"),
    "money": ("amount", "price"),
}
"""The kinds of number, each with the endings of its columns' names."""


def style_of(name: str) -> str:
    """What kind of number a column holds, for a report or a workbook to write it as."""
    return next((style for style, endings in _STYLES.items() if name.endswith(endings)), "digits")


def declared(name: str) -> Column:
    """A column that somebody added to a file has the defaults."""
    return COLUMNS.get(name, Column("statistic"))


def with_role(role: Role, names: Collection[str] = COLUMNS) -> list[str]:
    return [name for name in names if COLUMNS[name].role == role]


def usual_ranking(names: Collection[str], default: str) -> str:
    return next((n for n in reversed(COLUMNS) if n in names and COLUMNS[n].ranks_as), default)
