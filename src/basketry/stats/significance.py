"""Keeps the rules that chance does not explain, given how many the search could have found.

A correction over the mined rules alone is not enough, since they were picked for looking good.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import load_if_given, load_like
from basketry.api.verb import verb
from basketry.errors import DataError, OptionError
from basketry.kernels.stats.significance import log_fisher
from basketry.mining.counting import matched, recounted
from basketry.model.disclosure import items_by_side
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.methods import Testing
from basketry.options.verbs import SignificantOptions
from basketry.runtime.arrays import Array
from basketry.stats.customers import Customers, customer_columns
from basketry.stats.same_data import confirmed_origin


@verb
def significant(
    rules: Rules, *, holdout: Any = None, data: Any = None, **options: Unpack[SignificantOptions]
) -> Rules:
    """Keep the rules that pass Fisher's exact test, allowing for how many could have been found.

    Each gets its uncorrected `p_value`. If the baskets have customers, the test allows for repeat
    buyers.

    Args:
        rules: The rules to test.
        alpha: The chance of any false rule, or with "bh" the expected share of false ones.
        holdout: Baskets that the rules were not mined from. The test is then made on those, and
            corrected only for the number of rules.
        data: The baskets that were mined, for saved rules that no longer know their customers or
            how many items they had, and for rules over events, whose overlapping windows are
            thinned for the test.

    Examples:
        >>> rules = bk.rules(bk.examples.orders(), min_count=30, max_size=2)
        >>> len(rules), len(bk.significant(rules))
        (602, 18)
    """
    if not isinstance(rules, Rules):
        raise OptionError("significant takes rules.")
    rules.refuse_across_visits("significant")
    rules.refuse_from("significant", "substitutes", "compare")
    testing = Testing.of(options)
    alpha, method = testing.alpha, testing.method
    if holdout is not None:
        if data is not None:
            raise OptionError("Give holdout= or data=, but not both.")
        baskets: Transactions | None = load_like(rules, holdout, options)
        values = _tested(rules, baskets, testing)
        scaled = values["p_value"] * len(rules)
        values = {"p_value": values["p_value"]}  # The rules' counts are not those of the holdout.
    else:
        if method == "bh" and rules.cut:
            raise OptionError(
                "method='bh' weighs each rule against all the others, so it needs a result that "
                "was not cut."
            )
        baskets = load_if_given(rules, data, options)
        items = _items_searched(rules, baskets)
        if baskets is None and rules.origin and (baskets := rules.origin.baskets) is None:
            raise DataError(
                "The test must allow for these rules' customers, which are not saved with them. "
                "Pass the baskets as data=."
            )
        table = rules.lists.table
        constrained = table.has_sides or rules.settings.keys() & {"antecedent", "consequent"}
        sides = items_by_side(table, rules.settings) if constrained else None
        dependent = baskets is not None and (baskets.timeline or baskets.customers is not None)
        values = _tested(rules, baskets if dependent else None, testing)
        sizes = sum(map(rules.lists.sizes, rules.sides.values()), np.zeros(len(rules), np.int64))
        costs = [
            _cost(size, max(items, size), sides, rules.settings)
            for size in range(sizes.max(initial=0) + 1)
        ]
        scaled = values["p_value"] * np.array(costs)[sizes]
    passed = scaled <= (alpha if method == "bonferroni" else step_up(scaled, alpha))
    # What `discover` found rests on more tests than this one, so its p-value stays.
    earlier = rules.values if "expected_count" in rules.values else {}
    settings = {**rules.settings, "alpha": alpha, "method": method, "holdout": holdout is not None}
    why = None if passed.any() else f"No rule is significant at alpha={alpha}."
    kept = replace(
        rules.also_from(baskets),
        values={**values, **earlier},
        settings=settings,
        why_empty=rules.why_empty or why,
    )
    return kept.take(np.flatnonzero(passed))


def _tested(rules: Rules, baskets: Transactions | None, testing: Testing) -> dict[str, Any]:
    """Fisher's `p_value`, from the rules' own counts, or in these baskets with their customers."""
    if baskets is not None:
        baskets, codes = matched(baskets.independent(), rules.lists.table)
        rules = recounted(rules, baskets)
    counts = rules.to_polars(["count", "antecedent_count", "consequent_count", "n"])
    both, left, right, n = (column.cast(pl.Float64).to_numpy(writable=True) for column in counts)
    log_p = np.empty(len(rules))
    log_fisher(both, left, right, n, log_p)
    if baskets is None or baskets.customers is None:
        testing.refuse("baskets with no customers", "min_customers")
        return {"p_value": np.exp(log_p)}
    customers = Customers(baskets)
    tallies = customers.of_rows(rules, codes)
    expected = left * right / np.maximum(n, 1)
    log_p = customers.corrected(log_p[:, None], expected[:, None], tallies, testing.min_customers)[
        :, 0
    ]
    return {"p_value": np.exp(log_p), **customer_columns(tallies)}


def _items_searched(rules: Rules, baskets: Transactions | None) -> int:
    known = len(rules.lists.table) + rules.lists.table.unlisted.items
    if baskets is None:
        if not rules.settings.keys() & {"min_support", "min_count", "top"}:
            raise DataError(
                "These rules do not say how large their search was. Pass the baskets as data=, "
                "or others as holdout=."
            )
        if rules.lists.table.has_sides:
            raise DataError(
                "Windows that overlap are no independent trials, so these rules must be counted "
                "again in those that do not. Pass the events as data=."
            )
        return known
    confirmed_origin(rules, baskets, "pass it as holdout=")
    return max(len(baskets.table), known)


def step_up(scaled: Array, alpha: float) -> float:
    """Benjamini and Hochberg's limit, for p-values multiplied by their Bonferroni factors."""
    limits = alpha * np.arange(1, len(scaled) + 1)
    return float(limits[np.sort(scaled) <= limits].max(initial=0))


def _cost(size: int, items: int, sides: list[int] | None, settings: Mapping[str, Any]) -> float:
    """A p-value's Bonferroni factor. Each size of rule has its own part of alpha (Webb, 2008)."""
    most_left = settings.get("max_antecedent", math.inf)
    most_right = settings.get("max_consequent", math.inf)
    lefts, rights = sides or (items, items)
    rules = sum(
        min(
            math.comb(items, size) * math.comb(size, right),
            math.comb(lefts, size - right) * math.comb(rights, right),
        )
        for right in range(1, size)
        if right <= most_right and size - right <= most_left
    )
    largest = min(settings.get("max_size", math.inf), most_left + most_right)
    return float(min(rules * (largest - 1 if largest < math.inf else 2 ** (size - 1)), 1e300))
