"""A report's plots, as the JSON that `page/scripts/plots.js` draws."""

import json
import re
from collections.abc import Callable
from typing import Any

import polars as pl

from basketry.views import data_charts
from basketry.views.chart import NARROWEST, Chart
from basketry.views.matrix import matrix_chart
from basketry.views.network import network_chart
from basketry.views.reporting.kinds import Kind
from basketry.views.scatter import scatter_chart
from basketry.views.shortlist import Shortlist

Figures = dict[str, list[dict[str, Any]]]
"""Each figure, in each of its layouts from the narrowest up."""

_ITEMS, _ROWS, _DOTS, _SCATTER_BYTES = 15, 15, 2000, 1_000_000
_LAYOUTS = {NARROWEST: 14, 560: 20, 780: 26, 1020: 32}
"""The widths that figures are laid out for, each with the number of rules in its network."""


def figures_of(shortlist: Shortlist, kind: Kind) -> Figures:
    if kind.chart:
        return {"own": [_plain(kind.chart(shortlist.result, _ROWS, width)) for width in _LAYOUTS]}
    if not shortlist.of_rules:
        return {}
    figures = {
        "network": [
            _plain(network_chart(shortlist, most, width)) for width, most in _LAYOUTS.items()
        ],
    }
    if len(shortlist.by_item["consequent"]) > 1:  # One column would only repeat the table.
        figures["matrix"] = [_plain(matrix_chart(shortlist, 16, width)) for width in _LAYOUTS]
    scatter = shrunk(lambda most: _plain(scatter_chart(shortlist, most)), _DOTS, _SCATTER_BYTES)
    return figures | {"scatter": [scatter]}


def commonest_items(shortlist: Shortlist, items: pl.DataFrame, n: int, whole: bool) -> Figures:
    """`items` is from `named_items`, and `whole` says whether it had the baskets."""
    items = items.drop_nulls("count")
    if shortlist.of_table or items.is_empty():  # A table's would be wide intervals.
        return {}
    codes, counts = items["code"].to_list(), items["count"].to_numpy()
    chart = data_charts.item_frequencies(items["name"], counts, n, _ITEMS, shortlist.unit, codes)
    chart.notes[1:] = [] if whole else ["Only items whose counts this result holds are shown."]
    return {"items": [_plain(chart)]}


def places_in(figures: Figures) -> list[int]:
    """The rows that a click can open, which the page must therefore hold."""
    links = re.findall(r'"row (\d+)(?: turned)?"', json.dumps(figures))
    return list(dict.fromkeys(map(int, links)))


def shrunk(make: Callable[[int], Any], most: int, budget: int) -> Any:
    """`make(most)`, or with fewer rows if its JSON would take more than `budget` bytes."""
    while (
        size := len(json.dumps(made := make(most), ensure_ascii=False).encode())
    ) > budget and most > 1:
        most = max(1, int(most * 0.8 * budget / size))
    return made


def _plain(chart: Chart) -> dict[str, Any]:
    return {
        "title": chart.title,
        "note": " ".join(chart.notes),
        **json.loads(chart.figure.to_json()),
    }
