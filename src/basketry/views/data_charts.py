"""Figures of baskets."""

import numpy as np
import polars as pl

from basketry.feedback import percent, plural
from basketry.runtime.arrays import Array
from basketry.views.chart import BLUE, NARROWEST, Chart, blank, figure, item_link, share_axis
from basketry.views.lettering import fitted, markup, tooltip
from basketry.views.shortlist import share


def item_frequencies(
    names: pl.Series,
    counts: Array,
    n: int,
    most: int,
    unit: str = "basket",
    codes: list[int] | None = None,
) -> Chart:
    """`codes` says what a report calls each item, if not by its position."""
    title = "The commonest items"
    total = int(np.count_nonzero(counts))
    if not total:
        return blank(title, "There are no items.")
    rows = np.argsort(-counts, kind="stable")[: min(most, total)]
    shown = list(zip(names.gather(rows), counts[rows].tolist(), strict=True))
    links = [item_link(codes[row] if codes else row) for row in rows]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": counts[rows] / n,
        "width": 0.3,
        "marker": {"color": BLUE},
        "text": [share(count / n) for _, count in shown],
        "textposition": "outside",
        "textfont": {"size": 11},
        "constraintext": "none",
        "cliponaxis": False,
        "customdata": links,
        "hovertext": [tooltip(name, f"in {count:,} of {plural(n, unit)}") for name, count in shown],
        "hoverinfo": "text",
    }
    # A name above its bar has the whole width, even on a phone.
    labels = [
        {
            "text": markup(*fitted(name, NARROWEST - 10, 1)),
            "name": links[row],
            "x": 0,
            "y": row,
            "xanchor": "left",
            "yanchor": "bottom",
            "yshift": 6,
            "borderpad": 0,
            "showarrow": False,
        }
        for row, (name, _) in enumerate(shown)
    ]
    extent = f"{len(shown):,} of {total:,} items" if len(shown) < total else plural(total, "item")
    return Chart(
        title,
        [f"The share of {plural(n, unit)} that each is in.", f"Showing {extent}."],
        figure(
            [bars],
            height=34 * len(shown) + 10,
            margin={"l": 10, "r": 66, "t": 4, "b": 6},
            xaxis={"visible": False, "fixedrange": True, "range": [0, counts.max() / n]},
            yaxis={"visible": False, "fixedrange": True, "range": [len(shown) - 0.7, -0.7]},
            hovermode="y",
            annotations=labels,
        ),
    )


def itemset_counts(counts: pl.DataFrame) -> Chart:
    """`counts` is as in `Inspection.itemsets`."""
    title = "Itemsets against support"
    notes = ["How many itemsets each minimum support gives."]
    for support in counts.filter(pl.col("itemsets").is_null())["min_support"]:
        notes.append(f"From {percent(support)} down there are too many to count quickly.")
    known = counts.filter(pl.col("itemsets") > 0)
    if known.is_empty():
        return blank(title, notes[1] if notes[1:] else "No support gives an itemset.")
    supports, least, found = (column.to_numpy() for column in known)
    line = {
        "x": supports,
        "y": found,
        "mode": "lines+markers",
        "line": {"color": BLUE},
        "marker": {"size": 8},
        "hovertext": [
            tooltip(plural(sets, "itemset"), f"min_support={support:g}", f"min_count={count}")
            for support, count, sets in zip(supports, least, found, strict=True)
        ],
        "hoverinfo": "text",
    }
    wide = found.max() > 30 * found.min()
    decades = {"type": "log", "dtick": 1} if wide else {"rangemode": "tozero"}
    return Chart(
        title,
        notes,
        figure(
            [line],
            height=360,
            margin={"l": 66, "r": 22, "t": 10, "b": 48},
            xaxis=share_axis("Minimum support"),
            yaxis={"title": {"text": "Itemsets"}, "tickformat": "~s", "showline": True, **decades},
        ),
    )
