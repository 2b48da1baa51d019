"""Figures of rules."""

import math

import numpy as np
import polars as pl

from basketry.kernels.arrays import Array
from basketry.views.chart import (
    COLOUR_BAR,
    FAINT,
    NARROWEST,
    PALE,
    Chart,
    blank,
    box,
    drawing,
    figure,
    hovers,
    lift_colours,
    segments,
    share_axis,
)
from basketry.views.lettering import LINE, fitted, markup, tooltip, width_of, wrapped
from basketry.views.placing import place
from basketry.views.routing import route
from basketry.views.shortlist import SIDES, Shortlist, ratio

_RULES_PER_ITEM = 4
_NARROWEST_COLUMN = 34


def scatter(shortlist: Shortlist, most: int) -> Chart:
    title = "Support against confidence"
    points = shortlist.rules.to_polars(["support", "confidence", "lift"]).with_row_index("row")
    placed = points.filter(pl.col("support") > 0)
    if placed.is_empty():
        return blank(title, shortlist.rules.why_empty)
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
            xaxis=share_axis("Support", shown["support"].to_numpy()),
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


def matrix(shortlist: Shortlist, most_rows: int, width: int) -> Chart:
    title = "What leads to what"
    if not len(shortlist.rules):
        return blank(title, shortlist.rules.why_empty)
    room = min(280, 0.4 * width)
    lefts, rights = _axes(shortlist, most_rows, int((width - room - 12) // _NARROWEST_COLUMN))
    cells = _cells(shortlist, lefts, rights)
    colours, scale = lift_colours(cells["lift"].to_numpy())
    z, tips = (np.full((len(lefts), len(rights)), empty, object) for empty in (None, ""))
    for colour, rule in zip(colours, cells.iter_rows(named=True), strict=True):
        at = rule["y"], rule["x"]
        z[at], tips[at] = colour, shortlist.tooltip(rule)

    rows = [_side(shortlist, items, room - 8, 4) for items in lefts]
    margin = max(width_of(*lines) for lines in rows) + 10
    across = min(130, (width - margin - 2) / len(rights))
    margin = max(margin, NARROWEST - 2 - across * len(rights))  # The colour bar needs the room.
    upright = across < 76
    columns = [
        _side(shortlist, items, *((150, 2) if upright else (across - 8, 5))) for items in rights
    ]
    top = 14 + max(width_of(*lines) if upright else LINE * len(lines) for lines in columns)
    down = max(26, LINE * max(map(len, rows)) + 3)
    grid = {"type": "heatmap", "xgap": 2, "ygap": 2}
    backdrop = {
        "z": np.zeros(z.shape),
        "colorscale": [PALE, PALE],
        "showscale": False,
        "hoverinfo": "skip",
    }
    filled = {
        "z": z.tolist(),
        "coloraxis": "coloraxis",
        "hovertext": tips.tolist(),
        "hoverinfo": "text",
        "hoverongaps": False,
    }
    dark = colours > 0.45 * scale["cmin"] + 0.55 * scale["cmax"]
    numbers = {
        "x": cells["x"].to_numpy(),
        "y": cells["y"].to_numpy(),
        "mode": "text",
        "text": list(map(ratio, cells["lift"])),
        "textfont": {"size": 11, "color": np.where(dark, "white", "black").tolist()},
        "hoverinfo": "skip",
    }

    def axis(labels: list[list[str]]) -> dict[str, object]:
        texts = [markup(*lines) for lines in labels]
        return {
            "tickvals": list(range(len(texts))),
            "ticktext": texts,
            "range": [-0.5, len(texts) - 0.5],
            "showgrid": False,
            "fixedrange": True,
        }

    how = f"the rows and columns of the strongest by {shortlist.measure}"
    return Chart(
        title,
        [
            "A cell is the lift of the rule from its row to its column. A grey cell has no rule.",
            shortlist.extent(cells.height, how),
        ],
        figure(
            [grid | backdrop, grid | filled, numbers],
            width=width,
            height=top + down * len(rows) + COLOUR_BAR,
            margin={
                "l": margin,
                "r": width - margin - across * len(rights),
                "t": top,
                "b": COLOUR_BAR,
            },
            xaxis=axis(columns) | {"side": "top", "tickangle": -90 if upright else 0},
            yaxis=axis(rows) | {"range": [len(rows) - 0.5, -0.5]},
            coloraxis=scale,
        ),
    )


def _side(shortlist: Shortlist, items: list[int], width: float, most_lines: int) -> list[str]:
    """If the items must be shortened, each is shortened by itself, so that none goes unseen."""
    if len(lines := wrapped(shortlist.text(items), width)) <= most_lines:
        return lines
    names = [f"{shortlist.names[item]}," for item in items[:-1]] + [shortlist.names[items[-1]]]
    if len(names) > most_lines:
        names[most_lines - 1 :] = [f"and {len(names) - most_lines + 1} more"]
    return [line for name in names for line in fitted(name, width, most_lines // len(names))]


def _axes(
    shortlist: Shortlist, most_rows: int, most_columns: int
) -> tuple[list[list[int]], list[list[int]]]:
    """The sides of the strongest rules, with those of a group next to each other."""
    lefts: list[list[int]] = []
    rights: list[list[int]] = []
    for left, right in shortlist.pool.select(SIDES).iter_rows():
        new_left, new_right = left not in lefts, right not in rights
        if len(lefts) + new_left <= most_rows and len(rights) + new_right <= most_columns:
            lefts += [left] * new_left
            rights += [right] * new_right
    order = {item: at for at, item in enumerate(i for group in shortlist.groups for i in group)}
    for sides in (lefts, rights):
        sides.sort(key=lambda items: sorted(order.get(item, len(order)) for item in items))
    return lefts, rights


def _cells(shortlist: Shortlist, lefts: list[list[int]], rights: list[list[int]]) -> pl.DataFrame:
    """Every rule between these sides, strong or not, so that an empty cell means no rule."""
    rows, columns = (
        pl.Series(side, lists, pl.List(pl.UInt32)).to_frame().with_row_index(name)
        for side, lists, name in zip(SIDES, (lefts, rights), "yx", strict=True)
    )
    rules = shortlist.rules
    counts = shortlist.pool.join(columns, "consequent", "semi")["consequent_count"].unique()
    likely = np.flatnonzero(
        np.isin(rules.counts["consequent_count"], counts.to_numpy())
        & (rules.lists.sizes(rules.sides["antecedent"]) <= max(map(len, lefts)))
    )
    return shortlist.frame(likely).join(columns, "consequent").join(rows, "antecedent")


def network(shortlist: Shortlist, most: int, width: int) -> Chart:
    title = "The network of rules"
    if not len(shortlist.rules):
        return blank(title, shortlist.rules.why_empty)
    all_fit = len(shortlist.rules) <= most
    rules = shortlist.pool.rows(named=True) if all_fit else shortlist.varied(most, _RULES_PER_ITEM)
    items = list(dict.fromkeys(item for rule in rules for side in SIDES for item in rule[side]))
    node = {item: at for at, item in enumerate(items)}
    inward, outward = (
        np.array(
            [(node[item], dot) for dot, rule in enumerate(rules, len(items)) for item in rule[side]]
        )
        for side in SIDES
    )
    labels = [fitted(shortlist.names[item], min(112, width / 3), 4) for item in items]
    counts = np.array([rule["count"] for rule in rules])
    diameters = 9 + 11 * np.sqrt(counts / max(1, counts.max()))
    sizes = np.array(
        [(width_of(*lines) + 7, LINE * len(lines) + 6) for lines in labels]
        + [(d, d) for d in diameters]
    )
    edges = np.concatenate([inward, outward])
    centres, height = place(sizes, edges, width)
    routes = [route(edge, centres, sizes, width) for edge in edges]
    height = max(height, *(points[:, 1].max() + 2 for points in routes))
    legs = np.concatenate([np.stack([points[:-1], points[1:]], axis=1) for points in routes])
    last_bends = np.array([points[1] for points in routes[len(inward) :]])
    boxes, dots = centres[: len(items)], centres[len(items) :]
    colours, scale = lift_colours(np.array([rule["lift"] for rule in rules]))
    marks = {
        "x": dots[:, 0],
        "y": dots[:, 1],
        "mode": "markers",
        "marker": {
            "size": diameters,
            "color": colours,
            "coloraxis": "coloraxis",
            "opacity": 1,
            "line": {"color": "white", "width": 1},
        },
        "hovertext": list(map(shortlist.tooltip, rules)),
        "hoverinfo": "text",
    }
    traces = [
        segments(legs[:, 0], legs[:, 1], color=FAINT, width=1.2),
        _arrowheads(last_bends, centres[outward[:, 0]], sizes[outward[:, 0]]),
        marks,
        hovers(boxes, [tooltip(shortlist.names[item]) for item in items], customdata=items),
    ]
    how = f"the strongest by {shortlist.measure}, without near repeats"
    return Chart(
        title,
        [
            f"Each dot is a rule, and a larger one is in more {shortlist.unit}s. Its arrow points "
            "to what follows from the other items.",
            shortlist.extent(len(rules), how),
        ],
        drawing(
            traces,
            width,
            height,
            COLOUR_BAR,
            coloraxis=scale,
            annotations=[
                box(lines, at, "#f5f8fb", "#c3ccd5")
                for lines, at in zip(labels, boxes, strict=True)
            ],
        ),
    )


def _arrowheads(starts: Array, ends: Array, sizes: Array) -> dict[str, object]:
    """Where the lines from `starts` meet the boxes around `ends`."""
    back = starts - ends
    tips = ends + back / (2 * np.abs(back) / sizes).max(axis=1, keepdims=True)
    return segments(starts, tips, width=0) | {
        "mode": "markers",
        "marker": {
            "symbol": "arrow",
            "angleref": "previous",
            "size": [0, 10, 0] * len(tips),
            "color": "#52606d",
            "opacity": 1,
            "line": {"width": 0},
        },
    }
