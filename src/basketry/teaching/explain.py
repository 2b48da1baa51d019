"""Why a rule has its measures, and why it is or is not among the results."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, product
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.feedback import first_few, notice, percent, plural
from basketry.mining.counting import recounted
from basketry.model import intervals
from basketry.model.derived_items import known_rows, markers_of, with_items_of
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rule, Rules
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import ExplainOptions
from basketry.stats.customers import Customers, customer_columns
from basketry.teaching.notation import braces, parse_rule, rule_names
from basketry.teaching.text_page import Page, aligned

_BASKETS_SHOWN = 10


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Page):
    """This is what `explain` returns. It prints as a page.

    Examples:
        >>> why = bk.explain([["tea", "jam"], ["tea"], ["scone"]], "tea => jam")
        >>> why.rule.confidence
        0.5
    """

    rule: Rule
    """With its counts and measures. Items go by their labels, if they have any."""
    baskets: pl.Series
    """Those that hold both sides: their ids, or positions such as "#3"."""
    exceptions: pl.Series
    """Those that hold the antecedent without the consequent."""
    excluded_by: dict[str, str]
    """For each threshold that the rule fails, how."""
    wider: Rule | None
    """A rule with wider intervals and at least this lift, for which this one is left out."""
    thresholds: dict[str, Any]
    customers: int | None
    """With `customer=`, how many the baskets with both sides belong to,"""
    top_customer_share: float | None
    """and the largest share of those baskets that one of them has."""

    @property
    def table(self) -> list[list[int]]:
        """This counts baskets with and without the antecedent (rows) and the consequent (columns).

        Examples:
            >>> bk.explain([["tea", "jam"], ["tea"], ["scone"]], "tea => jam").table
            [[1, 1], [0, 1]]
        """
        both, left, right, n = self.rule[2:6]
        return [[both, left - both], [right - both, n - left - right + both]]

    def lines(self) -> Iterator[str]:
        left, right = braces(self.rule.antecedent), braces(self.rule.consequent)
        rows = [*self.table, [a + b for a, b in zip(*self.table, strict=True)]]
        cells = [
            [title, *(f"{count:,}" for count in (*row, sum(row)))]
            for title, row in zip((f"with {left}", "without", "all"), rows, strict=True)
        ]
        yield from (f"{left} ⇒ {right}", "")
        yield from aligned([["", f"with {right}", "without", "all"], *cells], "<>>>")
        yield from ("", *_sentences(self.rule, left, right), "")
        if self.customers and self.top_customer_share:
            yield (
                f"Customers: {self.customers:,} bought both sides together. The largest has "
                f"{percent(self.top_customer_share)} of those baskets."
            )
        yield f"Baskets with both sides: {_some(self.baskets)}"
        yield f"Baskets with only the left: {_some(self.exceptions)}"
        if wider := self.wider:
            yield ""
            yield (
                f"It is left out for the wider rule {braces(wider.antecedent)} ⇒ "
                f"{braces(wider.consequent)}, whose lift of {wider.lift:,.3g} is no lower."
            )
        if self.thresholds:
            yield ""
            for name, how in self.excluded_by.items():
                yield f"Excluded by {name}={self.thresholds[name]}: {how}."
            if not self.excluded_by:
                yield "It meets every threshold."


@verb
def explain(data: Any, rule: str | Sequence[Any], **options: Unpack[ExplainOptions]) -> Explanation:
    """Show the counts and baskets behind a rule, and which of the given thresholds exclude it.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        rule: Text such as "milk, diapers => beer", a pair of lists, or a row of `Rules`.

    Examples:
        >>> baskets = [["tea", "jam"], ["tea", "jam", "scone"], ["tea"], ["scone"]]
        >>> bk.explain(baskets, "tea => jam", min_confidence=0.7)
        {tea} ⇒ {jam}
        <BLANKLINE>
                      with {jam}  without  all
          with {tea}           2        1    3
          without              0        1    1
          all                  2        2    4
        <BLANKLINE>
        Support 0.5: 2 of the 4 baskets hold both sides.
        Confidence 0.667: 2 of the 3 baskets with {tea} also hold {jam}.
        Lift 1.33: {jam} is in 67% of those baskets, against 50% of all.
        Leverage 0.125: if the sides were unrelated, 1.5 baskets would hold both, against 2.
        Conviction 1.5: the rule fails in 1 basket, against 1.5 if they were unrelated.
        <BLANKLINE>
        Baskets with both sides: #1, #2.
        Baskets with only the left: #3.
        <BLANKLINE>
        Excluded by min_confidence=0.7: its confidence is 0.6667.
    """
    if hasattr(rule, "excess_visits"):
        raise OptionError("explain does not take the rules of next_visit, which span two baskets.")
    if group := getattr(rule, "group", None):
        notice(f"These counts are of all the baskets that are given, and the row's are of {group}.")
    thresholds = Thresholds.of(options)
    data = baskets_in(data, Reading.of(options))
    names = rule_names(rule, data.table)
    if data.table.has_intervals:  # The rule may name intervals that loading did not make.
        keys = intervals.parsed(pl.Series([*map(str, chain(*names))], dtype=pl.String))["key"]
        data = replace(with_items_of(data, ItemTable(keys.unique())), ids=data.ids)
    left, right = parse_rule(names, data.table)
    alone = _uncounted(data.table, [(left, right)])
    counted, buyers = recounted(alone, data)[0], dict[str, Any]()
    if data.customers is not None:
        buyers = {n: c.item() for n, c in customer_columns(Customers(data).of_rows(alone)).items()}
    wider = _wider(data, left, right, counted.lift)
    if data.table.labels is not None:
        antecedent, consequent = (data.table.names.gather(side).to_list() for side in (left, right))
        counted = counted._replace(antecedent=antecedent, consequent=consequent)
    with_left, with_right = (data.lists.holding(np.array(side)) for side in (left, right))
    if (known := known_rows(data, markers_of(data)[right])) is not None:
        with_left &= known
    return Explanation(
        rule=counted,
        baskets=data.basket_names(np.flatnonzero(with_left & with_right)),
        exceptions=data.basket_names(np.flatnonzero(with_left & ~with_right)),
        excluded_by=_failures(counted, len(data), thresholds),
        wider=wider,
        thresholds=thresholds.settings(),
        customers=buyers.get("customers"),
        top_customer_share=buyers.get("top_customer_share"),
    )


def _uncounted(table: ItemTable, rules: Sequence[tuple[Sequence[int], Sequence[int]]]) -> Rules:
    lists = [side for rule in rules for side in rule]
    offsets = offsets_of(np.array(list(map(len, lists)), np.int64))
    rows = np.arange(len(lists), dtype=CODE)
    return Rules(
        lists=ItemLists(table, offsets, np.array([*chain(*lists)], CODE)),
        sides={"antecedent": rows[::2], "consequent": rows[1::2]},
        counts={"count": np.zeros(len(rules), np.int64)},
        n=0,
        settings={},
    )


def _wider(data: Transactions, left: list[int], right: list[int], lift: float) -> Rule | None:
    """The commonest of the wider rules that have at least this lift."""
    if not data.table.has_intervals:
        return None
    pairs = intervals.containments(data.table, np.arange(len(data.table)))
    ways = [[code, *pairs.filter(code=code)["wider"]] for code in left + right]
    rules = [(way[: len(left)], way[len(left) :]) for way in islice(product(*ways), 1, None)]
    counted = recounted(_uncounted(data.table, rules), data)
    return next(iter(counted.filter(pl.col("lift") >= lift).sort("count", limit=1)), None)


def _failures(rule: Rule, n: int, thresholds: Thresholds) -> dict[str, str]:
    values = {
        **rule._asdict(),
        "support": rule.count / max(1, n),  # min_support is a share of all the baskets.
        "size": len(rule.antecedent) + len(rule.consequent),
        "antecedent": len(rule.antecedent),
        "consequent": len(rule.consequent),
    }
    failures = {}
    for name, limit in thresholds.settings().items():
        bound, measure = name.split("_")
        value = values[measure]
        if value >= limit if bound == "min" else value <= limit:
            continue
        if measure in ("antecedent", "consequent"):
            failures[name] = f"its {measure} has {plural(value, 'item')}"
        else:  # A value that would round to its threshold keeps all its digits.
            rounds = isinstance(value, float) and float(f"{value:.4g}") < limit
            failures[name] = f"its {measure} is {format(value, '.4g' if rounds else '')}"
    return failures


def _sentences(rule: Rule, left: str, right: str) -> Iterator[str]:
    yield (
        f"Support {rule.support:.3g}: {rule.count:,} of the {plural(rule.n, 'basket')} hold both "
        "sides."
    )
    if not rule.antecedent_count:
        yield f"No basket holds {left}, so the rule has no confidence, lift or conviction."
        return
    yield (
        f"Confidence {rule.confidence:.3g}: {rule.count:,} of the "
        f"{plural(rule.antecedent_count, 'basket')} with {left} also hold {right}."
    )
    if rule.consequent_count:
        usual = percent(rule.consequent_count / rule.n)
        yield (
            f"Lift {rule.lift:,.3g}: {right} is in {percent(rule.confidence)} of those baskets, "
            f"against {usual} of all."
        )
    expected = rule.antecedent_count * rule.consequent_count / rule.n
    yield (
        f"Leverage {rule.leverage:.3g}: if the sides were unrelated, {expected:,.1f} baskets would "
        f"hold both, against {rule.count:,}."
    )
    if not math.isnan(rule.conviction):
        failures = plural(rule.antecedent_count - rule.count, "basket")
        yield (
            f"Conviction {rule.conviction:,.3g}: the rule fails in {failures}, against "
            f"{rule.antecedent_count - expected:,.1f} if they were unrelated."
        )


def _some(names: pl.Series) -> str:
    return f"{first_few(names, len(names), _BASKETS_SHOWN) or 'none'}."
