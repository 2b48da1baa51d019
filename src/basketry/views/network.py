"""Rules as dots, joined to the boxes of their items."""

import numpy as np

from basketry.runtime.arrays import Array
from basketry.views.chart import (
    COLOUR_BAR,
    FAINT,
    Chart,
    blank,
    box,
    drawing,
    hovers,
    item_link,
    lift_colours,
    row_link,
    segments,
)
from basketry.views.lettering import LINE, fitted, tooltip, width_of
from basketry.views.placing import place
from basketry.views.routing import route
from basketry.views.shortlist import SIDES, Shortlist

_RULES_PER_ITEM = 4


def network_chart(shortlist: Shortlist, most: int, width: int) -> Chart:
    title = "The network of rules"
    if not len(shortlist.result):
        return blank(title, shortlist.result.why_empty)
    all_fit = len(shortlist.result) <= most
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
    routes = route(edges, centres, sizes, width)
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
        "customdata": [row_link(rule["place"]) for rule in rules],
        "hovertext": list(map(shortlist.tooltip, rules)),
        "hoverinfo": "text",
    }
    links = list(map(item_link, items))
    traces = [
        segments(legs[:, 0], legs[:, 1], color=FAINT, width=1.2),
        _arrowheads(last_bends, centres[outward[:, 0]], sizes[outward[:, 0]]),
        marks,
        hovers(boxes, [tooltip(shortlist.names[item]) for item in items], customdata=links),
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
                box(lines, at, "#f5f8fb", "#c3ccd5") | {"name": link}
                for lines, at, link in zip(labels, boxes, links, strict=True)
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
