"""Pairs of items, each with its count beside the count that was expected."""

from typing import Any

import numpy as np

from basketry.feedback import item_list, plural
from basketry.model.result import Result
from basketry.views.chart import BLUE, FAINT, INK, Chart, blank, figure, row_link, segments
from basketry.views.lettering import LINE, fitted, markup, tooltip, wrapped

_GAP = 26  # Pixels between two captions.


def changes_chart(rules: Result[Any], most: int, width: int) -> Chart:
    return _chart(rules, most, width, "What changed", "⇒", "baskets with both")


def substitutes_chart(pairs: Result[Any], most: int, width: int) -> Chart:
    known = "customers" in pairs.values
    title, joiner = ("Substitutes", "or") if known else ("Negative rules", "⇒ not")
    return _chart(pairs, most, width, title, joiner, "baskets with both")


def next_visit_chart(rules: Result[Any], most: int, width: int) -> Chart:
    return _chart(rules, most, width, "The next visit", "→", "next visits")


def _chart(rules: Result[Any], most: int, width: int, title: str, joiner: str, unit: str) -> Chart:
    """The first rules, with `joiner` between their sides. `unit` says what was counted."""
    if not len(rules):
        return blank(title, rules.why_empty)
    shown = rules.head(most).for_screen()
    counts, sides = shown["count"].to_numpy(), [*shown["antecedent", "consequent"].rows()]
    sides, afterwords = [tuple(map(item_list, pair)) for pair in sides], [""] * len(shown)
    if "change" in shown:  # What is expected is the count at the other side's strength.
        changed = rules.values["baskets_changed"][:most]
        expected = counts + np.where(shown["change"].is_in(["new", "stronger"]), -1, 1) * changed
        afterwords = [f"({how} in {group})" for how, group in shown["change", "group"].rows()]
    else:
        expected = shown["expected_count"].to_numpy()
    texts = [
        tooltip(left, f"{joiner} {right}", f"{count:,} {unit}", f"{mean:,.1f} expected")
        for (left, right), count, mean in zip(sides, counts, expected, strict=True)
    ]
    rows = np.arange(len(shown))
    dots = [
        {
            "name": name,
            "x": values,
            "y": rows,
            "mode": "markers",
            "marker": {"size": 10, "color": fill, "line": {"color": edge, "width": 1.5}},
            "cliponaxis": False,
            "customdata": list(map(row_link, rows.tolist())),
            "hovertext": texts,
            "hoverinfo": "text",
        }
        for name, values, fill, edge in (
            ("Expected", expected, "white", INK),
            ("Seen", counts, BLUE, BLUE),
        )
    ]
    gaps = segments(np.column_stack([counts, rows]), np.column_stack([expected, rows]), color=FAINT)
    captions = [
        _caption([left, f"{joiner} {right}", afterword], width - 40)
        for (left, right), afterword in zip(sides, afterwords, strict=True)
    ]
    row_height = _GAP + LINE * max(map(len, captions))
    labels = [
        {
            "text": markup(*lines),
            "align": "left",
            "name": row_link(row),
            "x": 0,
            "y": row,
            "xanchor": "left",
            "yanchor": "bottom",
            "yshift": 7,
            "borderpad": 0,
            "showarrow": False,
        }
        for row, lines in enumerate(captions)
    ]
    extent = f"the first {len(shown):,} of " if len(shown) < len(rules) else ""
    return Chart(
        title,
        [f"Showing {extent}{plural(len(rules), 'pair')}."],
        figure(
            [gaps, *dots],
            width=width,
            height=row_height * (len(shown) + 0.3) + 76,
            margin={"l": 14, "r": 22, "t": 28, "b": 48},
            xaxis={
                "title": {"text": unit.capitalize()},
                "range": [0, 1.03 * max(counts.max(), expected.max())],
                "showline": True,
            },
            yaxis={"visible": False, "fixedrange": True, "range": [len(shown) - 0.6, -0.9]},
            showlegend=True,
            legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False},
            annotations=labels,
        ),
    )


def _caption(parts: list[str], width: float) -> list[str]:
    """One line if that fits, and otherwise a line for each part."""
    if len(whole := wrapped(" ".join(parts).strip(), width)) == 1:
        return whole
    return [fitted(part, width, 1)[0] for part in parts if part]
