"""Plotly figures of baskets and rules. A figure that leaves something out says so.

Those that take a `width`, in pixels, are laid out for it. The others fill the room they get.
"""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.extras import require
from basketry.model.items import Item
from basketry.model.patterns import Rules, Sequences
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.values import whole_number
from basketry.options.verbs import DataOptions, ItemsetLatticeOptions, LatticeOptions
from basketry.teaching.inspect import inspect
from basketry.teaching.lattice import lattice
from basketry.teaching.notation import parse_items
from basketry.views import data_charts, lattice_charts
from basketry.views.chart import NARROWEST, Figure, blank
from basketry.views.expectation import changes_chart, next_visit_chart, substitutes_chart
from basketry.views.matrix import matrix_chart
from basketry.views.network import network_chart
from basketry.views.paths import paths_chart
from basketry.views.scatter import scatter_chart
from basketry.views.shortlist import Shortlist

require("plotly", "plot")

__all__ = [
    "changes",
    "item_frequencies",
    "itemset_counts",
    "itemset_lattice",
    "matrix",
    "network",
    "next_visit",
    "paths",
    "rule_lattice",
    "scatter",
    "substitutes",
]

_WIDTH = 800
_USUAL_ITEMS, _MOST_ITEMS = 5, 12


@verb
def item_frequencies(data: Any, *, top: int = 20, **options: Unpack[DataOptions]) -> Figure:
    """Plot the share of baskets that each of the `top` commonest items is in.

    Examples:
        >>> from basketry import plot
        >>> figure = plot.item_frequencies(bk.examples.orders(), top=10)
    """
    top = _within("top", top, 1, 200)
    data = baskets_in(data, Reading.of(options))
    return data_charts.item_frequencies(data.table.names, data.item_counts, len(data), top).titled()


@verb
def itemset_counts(data: Any, **options: Unpack[DataOptions]) -> Figure:
    """Plot the number of itemsets against the minimum support, as an aid to choosing that.

    Examples:
        >>> from basketry import plot
        >>> figure = plot.itemset_counts(bk.examples.orders())
    """
    data = baskets_in(data, Reading.of(options))
    return data_charts.itemset_counts(inspect(data).itemsets).titled()


def scatter(rules: Rules, *, top: int = 3000) -> Figure:
    """Plot support against confidence, coloured by lift, with at most `top` dots.

    Examples:
        >>> from basketry import plot
        >>> figure = plot.scatter(bk.rules(bk.examples.orders(), min_count=50))
    """
    top = _within("top", top, 1, 50_000)
    return scatter_chart(_shortlist(rules), top).titled()


def matrix(rules: Rules, *, top: int = 20, by: str | None = None, width: int = _WIDTH) -> Figure:
    """Plot lift for the `top` antecedents of the strongest rules, and as many consequents as fit.

    `by` is the measure of strength. The default is the one that the rules were ranked by when
    they were found, or else leverage.

    Examples:
        >>> from basketry import plot
        >>> figure = plot.matrix(bk.rules(bk.examples.orders(), top=20), by="lift")
    """
    top, width = _within("top", top, 1, 200), _width(width)
    return matrix_chart(_shortlist(rules, by), top, width).titled()


def network(rules: Rules, *, top: int = 30, by: str | None = None, width: int = _WIDTH) -> Figure:
    """Draw items, joined by the `top` strongest rules. `by` is as for `matrix`.

    Examples:
        >>> from basketry import plot
        >>> figure = plot.network(bk.discover(bk.examples.orders()))
    """
    top, width = _within("top", top, 1, 200), _width(width)
    return network_chart(_shortlist(rules, by), top, width).titled()


def changes(rules: Rules, *, top: int = 15, width: int = _WIDTH) -> Figure:
    """Plot the baskets of the first `top` rules of `bk.compare`, beside what the other side gives.

    Examples:
        >>> from basketry import plot
        >>> figure = plot.changes(bk.compare(bk.examples.orders(), group="Store"))
    """
    _require_from("compare", rules, "change")
    top, width = _within("top", top, 1, 200), _width(width)
    return changes_chart(rules, top, width).titled()


def substitutes(pairs: Rules, *, top: int = 15, width: int = _WIDTH) -> Figure:
    """Plot how often the first `top` pairs of `bk.substitutes` met, and were expected to.

    Examples:
        >>> from basketry import plot
        >>> figure = plot.substitutes(bk.substitutes(bk.examples.orders(), time="Time"))
    """
    _require_from("substitutes", pairs, "shortfall")
    top, width = _within("top", top, 1, 200), _width(width)
    return substitutes_chart(pairs, top, width).titled()


def next_visit(rules: Rules, *, top: int = 15, width: int = _WIDTH) -> Figure:
    """Plot how often the first `top` rules of `bk.next_visit` were seen, and were expected.

    Examples:
        >>> from basketry import plot
        >>> figure = plot.next_visit(bk.next_visit(bk.examples.orders(), time="Time"))
    """
    _require_from("next_visit", rules, "excess_visits")
    top, width = _within("top", top, 1, 200), _width(width)
    return next_visit_chart(rules, top, width).titled()


def paths(sequences: Sequences, *, top: int = 20, width: int = _WIDTH) -> Figure:
    """Draw the `top` commonest patterns of two or more elements, joined where they begin alike.

    Examples:
        >>> from basketry import plot
        >>> figure = plot.paths(bk.sequences(bk.examples.orders(), time="Time", min_count=200))
    """
    top, width = _within("top", top, 1, 200), _width(width)
    if not isinstance(sequences, Sequences):
        raise OptionError("paths takes the patterns that sequences gives.")
    return paths_chart(sequences, top, width).titled()


@verb
def rule_lattice(
    data: Any,
    itemset: str | Iterable[Item],
    *,
    width: int = _WIDTH,
    **options: Unpack[LatticeOptions],
) -> Figure:
    """Draw every rule of an itemset, with the pruned ones shaded.

    Examples:
        >>> from basketry import plot
        >>> orders = bk.examples.orders()
        >>> figure = plot.rule_lattice(orders, "eggs, flour, sugar", min_confidence=0.5)
    """
    width = _width(width)
    found = lattice(data, itemset, **options)
    return lattice_charts.rule_lattice(found, width).titled()


@verb
def itemset_lattice(
    data: Any,
    items: str | Iterable[Item] | None = None,
    *,
    width: int = _WIDTH,
    **options: Unpack[ItemsetLatticeOptions],
) -> Figure:
    """Draw the subsets of some items, with the border of the frequent ones.

    By default, the items are the five commonest.

    Examples:
        >>> from basketry import plot
        >>> orders = bk.examples.orders()
        >>> figure = plot.itemset_lattice(orders, "eggs, flour, sugar, tea", min_count=50)
    """
    width, thresholds = _width(width), Thresholds.of(options)
    thresholds.require_minimum()
    data = baskets_in(data, Reading.of(options))
    note = ""
    if items is None:
        codes = sorted(np.argsort(-data.item_counts, kind="stable")[:_USUAL_ITEMS].tolist())
        if not codes:
            return blank("The lattice of itemsets", "There are no items.").titled()
        if len(codes) < len(data.table):
            note = f"Showing the {len(codes)} commonest of {len(data.table):,} items. "
    else:
        codes = parse_items(items, data.table, "items")
        if not 1 <= len(codes) <= _MOST_ITEMS:
            raise OptionError(
                f"This lattice takes from 1 to {_MOST_ITEMS} items, not {len(codes)}."
            )
    least = thresholds.min_count or thresholds.minimum_count(len(data))
    return lattice_charts.itemset_lattice(data, codes, least, note, width).titled()


def _shortlist(rules: Rules, by: str | None = None) -> Shortlist:
    if not isinstance(rules, Rules):
        raise OptionError(f"This takes rules, not {type(rules).__name__}.")
    return Shortlist(rules, by)


def _require_from(source: str, rules: Rules, column: str) -> None:
    if not isinstance(rules, Rules) or column not in rules.values:
        raise OptionError(f"This figure takes what bk.{source} gives.")


def _width(width: int) -> int:
    return _within("width", width, NARROWEST, 10_000)


def _within(name: str, value: int, least: int, most: int) -> int:
    if not least <= (number := whole_number(name, value)) <= most:
        raise OptionError(f"{name} must be from {least:,} to {most:,} in this figure, not {value}.")
    return number
