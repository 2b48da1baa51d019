"""The rules worth a look, with no threshold to guess."""

from dataclasses import replace
from functools import cache, partial
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.feedback import first_few, notice, percent, plural
from basketry.model.columns import usual_ranking
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.methods import Testing, Variety
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import DiscoverOptions
from basketry.runtime.arrays import Array
from basketry.stats.associations import DEFAULTS, Associations, has_strata
from basketry.stats.customers import Customers, Evidence, customer_columns, unknown_buyers
from basketry.stats.families import families_of
from basketry.stats.overlapping_intervals import apart, sureness
from basketry.stats.restated_columns import without_restated
from basketry.stats.search_size import tell_of_limits

_ITEM_OPTIONS = "antecedent", "consequent", "containing"


@verb
def discover(data: Any, **options: Unpack[DiscoverOptions]) -> Rules:
    """Find the rules that stand out, with no threshold to guess.

    These are the associations that chance, basket size, groups, customers' habits and shorter rules
    do not explain. Each comes once: in its more confident direction, unless that leads from an
    accessory to a far dearer item. Those with the most baskets beyond expectation come first, or
    with `amount=` those with the most money. By default, `min_count` is 5, `min_confidence` is 0.1
    and `max_size` is 4.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too, such as
            `basket`, `item`, `label` and `amount`.
        top: Keep only this many of the best.

    Examples:
        Which cross-sells are worth the most?

        >>> bk.discover(bk.examples.orders(), amount="Quantity * Price", across="family", top=3)
        3 rules from 6,121 baskets (...)
        excess_amount is a low estimate of past extra spending, and not a forecast.
        antecedent  consequent    count  confidence  adjusted_lift  customers  excess_amount
        ────────────────────────────────────────────────────────────────────────────────────
        tent        sleeping bag     75       0.750          16.01         71          2,087
        lantern     candles          89       0.494           7.98         83            325
        pasta       parmesan         68       0.453           8.90         67            234
    """
    testing, across = Testing.of(options), Variety.of(options).across
    top, asked = Thresholds.of(options).top, Thresholds.of({**options, "top": None})
    thresholds = Thresholds.of({**DEFAULTS, **asked.given()})
    if thresholds.max_size == 1:
        raise OptionError("A rule has at least two items, but max_size=1.")
    data = baskets_in(data, Reading.of(options)).independent()
    data = without_restated(data, thresholds)
    if data.customers is None:
        testing.refuse("baskets with no customers", "min_customers")
    has_families = not (data.table.columns or data.table.has_sides)
    if not has_families:
        Variety.of(options).refuse("tables or events", "across")
    if across and data.table.derived.any():  # Categories are then families, and not items.
        for name in _ITEM_OPTIONS:
            data.table.refuse_derived(getattr(thresholds, name), name, "with across=")
        data = data.with_items(~data.table.derived)
    tested = cache(partial(Associations.of, data, thresholds, testing, asked.leaves_limits_open))
    by_default = tested if not asked.given() and testing == Testing() else None
    families = families_of(data, across or "family", by_default) if has_families else None

    rules = found = tested().rules()
    tell_of_limits(rules.settings, thresholds)
    if families:
        rules = replace(rules, values={**rules.values, "family": families.of_rules(rules)})
    if across:
        if not data.categories:
            _tell_of_variants(pl.Series(rules.values["family"]))
        rules = rules.filter(pl.col("family").is_null())
        rules = replace(rules, settings={**rules.settings, "across": across})
    rules = replace(rules, values=_statistics(rules, data, tested().prices))
    rules = rules.sort(usual_ranking(rules.values, "count"))
    rules = replace(
        apart(rules, sureness(rules)) if data.table.has_intervals else rules,
        cut=True,
        folds=True,
        remarks=_remarks(data),
        why_empty=None if len(rules) else _why_empty(data, thresholds, testing, len(found)),
    )
    if top and top < len(rules):
        return replace(rules.head(top), settings={**rules.settings, "top": top})
    return rules


def _tell_of_variants(families: pl.Series) -> None:
    """They are a guess, which may take an accessory for a variant."""
    names = families.drop_nulls().value_counts(name="rules")
    names = names.sort(-pl.col("rules").cast(pl.Int64), pl.first())
    if names.height:
        notice(
            f"Left out {plural(families.count(), 'rule')} between what seem to be variants: "
            f"{first_few(map(repr, names.to_series()), names.height, 5)}."
        )


def _statistics(
    rules: Rules, data: Transactions, prices: Array | None
) -> dict[str, Array | pl.Series]:
    count, expected = rules.counts["count"], np.asarray(rules.values["expected_count"])
    excess, of_customers = Evidence(count, expected).least_excess(), {}
    if data.customers is not None:
        customers = Customers(data)
        tallies = customers.of_rows(rules)
        everybody, others = customers.evidence(expected[:, None], tallies)
        excess = np.maximum(everybody.least_excess(), others.least_excess())[:, 0]
        of_customers = customer_columns(tallies)
    values: dict[str, Array | pl.Series] = {"expected_count": expected}
    if has_strata(data) or not data.table.has_sides:
        values["adjusted_lift"] = count / expected
    values |= {"excess_low": excess, "p_value": rules.values["p_value"], **of_customers}
    if prices is not None:
        consequents = rules.select_lists("consequent").copy().codes
        values["excess_amount"] = excess * prices[consequents]
    if "family" in rules.values and "across" not in rules.settings:
        values["family"] = rules.values["family"]
    return values


def _remarks(data: Transactions) -> tuple[str, ...]:
    remarks = unknown_buyers(data)
    if data.groups.any():
        remarks.append(f"Counts are expected within each of {data.groups.max() + 1:,} groups.")
    if data.lists.amounts:
        remarks.append(
            "excess_amount is a low estimate of past extra spending, and not a forecast."
        )
    return tuple(remarks)


def _why_empty(
    data: Transactions, thresholds: Thresholds, testing: Testing, within_families: int
) -> str:
    if within_families:
        return f"Each of the {plural(within_families, 'rule')} that stand out is within one family."
    limits = [f"min_count={thresholds.min_count}", f"min_confidence={thresholds.min_confidence}"]
    if data.customers is not None:
        limits.append(f"min_customers={testing.min_customers}")
    if any(getattr(thresholds, name) for name in _ITEM_OPTIONS):
        limits.append("the items that you named")
    why = (
        f"In {plural(len(data), 'basket')}, no rule with {', '.join(limits[:-1])} and {limits[-1]} "
        "stands out from chance and from the baskets' sizes."
    )
    if data.customers is None or not len(data):
        return why
    baskets = np.bincount(data.customers, data.counted)
    whose = f"They come from {plural(len(baskets), 'customer')}"
    if len(baskets) > 1:
        whose += f", of whom one has {percent(baskets.max() / len(data))}"
    remedy = "With customer=False, each basket counts alone."
    return " ".join([why, f"{whose}.", *unknown_buyers(data), remedy])
