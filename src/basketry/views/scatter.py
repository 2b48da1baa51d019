"""Rules as dots, by support and confidence."""

import math

import numpy as np
import polars as pl

from basketry.runtime.arrays import Array
from basketry.views.chart import (
    COLOUR_BAR,
    Chart,
    blank,
    figure,
    lift_colours,
    row_link,
    share_axis,
)
from basketry.views.shortlist import Shortlist


def scatter_chart(shortlist: Shortlist, most: int) -> Chart:
    title = "Support against confidence"
    points = shortlist.result.to_polars(["support", "confidence", "lift"]).with_row_index("row")
    placed = points.filter(pl.col("support") > 0)
    if placed.is_empty():
        return blank(title, shortlist.result.why_empty)
    shown = shortlist.frame(_spread(placed, most)).sort("lift", maintain_order=True)
    colours, scale = lift_colours(shown["lift"].to_numpy())
    low, high = np.quantile(shown["confidence"], [0, 1])
    spare = max(0.01, 0.04 * (high - low))
    dots = {
        "x": shown["support"].to_numpy(),
        "y": shown["confidence"].to_numpy(),
        "mode": "markers",
        "marker": {
            "color": colours,
            "coloraxis": "coloraxis",
            "size": 9 if shown.height < 300 else 6,
            "opacity": 0.85,
        },
        "customdata": list(map(row_link, shown["place"])),
        "hovertext": list(map(shortlist.tooltip, shown.iter_rows(named=True))),
        "hoverinfo": "text",
    }
    how = (
        "where they crowd, the one with the highest lift"
        if placed.height > most
        else f"those that are in some {shortlist.unit}"
    )
    return Chart(
        title,
        [
            "Each dot is a rule. Common rules are to the right, and reliable ones at the top.",
            shortlist.extent(shown.height, how),
        ],
        figure(
            [dots],
            height=460,
            margin={"l": 66, "r": 16, "t": 24, "b": 48 + COLOUR_BAR},
            xaxis=share_axis("Support"),
            yaxis={
                "title": {"text": "Confidence"},
                "range": [low - spare, high + spare],
                "tickformat": ".3~%",
                "showline": True,
            },
            coloraxis=scale,
        ),
    )


def _spread(points: pl.DataFrame, most: int) -> Array:
    """One row from each cell of a fine grid, so that the outline and the outliers stay."""

    def cell(values: pl.Expr, cells: int) -> pl.Expr:
        place = (values - values.min()) / (values.max() - values.min())
        return (place.fill_nan(0) * (cells - 1)).round().cast(pl.Int32)

    cells = 4 * math.isqrt(most)
    while points.height > most:
        grid = cell(pl.col("support").log(), cells), cell(pl.col("confidence"), 1 + cells // 2)
        points = points.filter(
            pl.col("row") == pl.col("row").get(pl.col("lift").arg_max()).over(grid)
        )
        cells = cells * 3 // 4
    return points["row"].to_numpy()
