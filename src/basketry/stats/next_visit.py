"""What customers buy on the visit after. `docs/explanations/habits.md` gives the method."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.feedback import plural
from basketry.kernels.stats.habits import Partners
from basketry.model.patterns import Rules
from basketry.model.sequence_database import SequenceDatabase
from basketry.model.sequences import sequences_of
from basketry.options.methods import Testing
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import NextVisitOptions
from basketry.runtime.arrays import Array
from basketry.stats.circumstances import Circumstances
from basketry.stats.habits import Pairs, as_rules, discoveries

_REMARK = (
    "After a visit with the antecedent, the customer's next one had the consequent count times. "
    "The same customers' habits, basket sizes and seasons would give expected_count. Only visits "
    "that have a next one are counted."
)


@verb
def next_visit(data: Any, **options: Unpack[NextVisitOptions]) -> Rules:
    """Find what customers buy on their next visit, beyond what their own habits explain.

    A rule X ⇒ Y says that a visit with X is followed by one with Y. It needs `customer` and `time`.
    `n` is the number of visits that have a next one, and `antecedent_count` is the number of those
    with X. The rules with the most visits beyond expectation come first.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        antecedent: The items that may be in the earlier visit.
        consequent: The items that may be in the later one.

    Examples:
        >>> for rule in bk.next_visit(bk.examples.orders(), time="Time"):
        ...     print(rule.antecedent, rule.consequent, rule.count, round(rule.expected_count))
        ['paint'] ['brushes'] 306 61
        ['brushes'] ['picture hooks'] 296 61
    """
    testing, wanted = Testing.of(options), Thresholds.of(options)
    data = baskets_in(data, Reading.of(options))
    if data.table.has_intervals:
        raise OptionError("next_visit takes items and categories, and no ranges of numbers.")
    visits = sequences_of(data)
    visits = visits.only(np.diff(visits.starts) > 1)
    pairs = Pairs.of(visits, testing.min_customers)
    lefts = pairs.among(data.table, wanted.antecedent, "antecedent")
    rights = pairs.among(data.table, wanted.consequent, "consequent")
    partners = Partners(np.full(len(pairs), len(pairs)), rights, lag=1)
    found, tested = pairs.screened(lefts, partners, testing.alpha)
    found = Circumstances(pairs.habits, visits).tested(found, 1)
    found = found.filter(pl.col("customers") >= testing.min_customers)
    found = pairs.coded(discoveries(found, tested, testing.alpha))
    found = found.with_columns(excess_visits=pl.col("count") - pl.col("expected_count"))

    n = len(visits.elements) - len(visits)
    counts = (
        _counts_without(visits, visits.starts[1:] - 1),
        _counts_without(visits, visits.starts[:-1]),
    )
    return replace(
        as_rules(data.table, found, n, counts).sort("excess_visits"),
        settings={"alpha": testing.alpha, **wanted.settings()},
        remarks=(_REMARK,),
        why_empty=None if len(found) else _why_empty(visits, tested, testing),
    )


def _counts_without(visits: SequenceDatabase, left_out: Array) -> Array:
    """Each item's count in all the visits but some."""
    lists = visits.elements
    every, some = (
        np.bincount(codes, minlength=len(lists.table))
        for codes in (lists.codes, lists.select(left_out).copy().codes)
    )
    counts: Array = every - some
    return counts


def _why_empty(visits: SequenceDatabase, tested: int, testing: Testing) -> str:
    if not len(visits):
        return "No customer has two visits at different times."
    returning = plural(len(visits), "returning customer")
    if not tested:
        return (
            f"Among {returning}, there is no pair of items to test. Each item needs "
            f"min_customers={testing.min_customers}."
        )
    return (
        f"Among {returning}, no item follows another more often than their habits, basket sizes "
        f"and seasons explain, in {plural(tested, 'pair')} tested. Categories, with hierarchy= "
        "and level=, give more evidence for each."
    )
