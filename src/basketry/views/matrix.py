"""Rules as cells, with a row for each antecedent and a column for each consequent."""

import numpy as np
import polars as pl

from basketry.views.chart import (
    COLOUR_BAR,
    NARROWEST,
    PALE,
    Chart,
    blank,
    figure,
    lift_colours,
    row_link,
)
from basketry.views.lettering import LINE, fitted, markup, width_of, wrapped
from basketry.views.shortlist import SIDES, Shortlist, ratio

_NARROWEST_COLUMN = 34


def matrix_chart(shortlist: Shortlist, most_rows: int, width: int) -> Chart:
    title = "What leads to what"
    if not len(shortlist.result):
        return blank(title, shortlist.result.why_empty)
    room = min(280, 0.4 * width)
    strongest = shortlist.pool_both_ways
    most_columns = int((width - room - 12) // _NARROWEST_COLUMN)
    lefts, rights = _axes(shortlist, strongest, most_rows, most_columns)
    cells = _cells(shortlist, strongest, lefts, rights)
    colours, scale = lift_colours(cells["lift"].to_numpy())
    z, tips, links = (np.full((len(lefts), len(rights)), no, object) for no in (None, "", ""))
    for colour, rule in zip(colours, cells.iter_rows(named=True), strict=True):
        at = rule["y"], rule["x"]
        z[at], tips[at] = colour, shortlist.tooltip(rule)
        links[at] = row_link(rule["place"], rule["turned"])

    rows = [_side(shortlist, items, room - 8, 4) for items in lefts]
    margin = max(width_of(*lines) for lines in rows) + 10
    across = min(130, (width - margin - 2) / len(rights))
    margin = max(margin, NARROWEST - 2 - across * len(rights))  # The colour bar needs the room.
    upright, spare = across < 76, width - margin - across * len(rights)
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
        "customdata": links.tolist(),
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
            shortlist.extent(cells["place"].n_unique(), how),
        ],
        figure(
            [grid | backdrop, grid | filled, numbers],
            width=width,
            height=top + down * len(rows) + COLOUR_BAR,
            margin={"l": margin, "r": spare, "t": top, "b": COLOUR_BAR},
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
    shortlist: Shortlist, strongest: pl.DataFrame, most_rows: int, most_columns: int
) -> tuple[list[list[int]], list[list[int]]]:
    """The sides of the strongest rules, with those of a group next to each other."""
    lefts: list[list[int]] = []
    rights: list[list[int]] = []
    for left, right in strongest.select(SIDES).iter_rows():
        new_left, new_right = left not in lefts, right not in rights
        if len(lefts) + new_left <= most_rows and len(rights) + new_right <= most_columns:
            if new_left:
                lefts.append(left)
            if new_right:
                rights.append(right)
    order = {item: at for at, item in enumerate(i for group in shortlist.groups for i in group)}
    for sides in (lefts, rights):
        sides.sort(key=lambda items: sorted(order.get(item, len(order)) for item in items))
    return lefts, rights


def _cells(
    shortlist: Shortlist, strongest: pl.DataFrame, lefts: list[list[int]], rights: list[list[int]]
) -> pl.DataFrame:
    """Every rule between these sides, strong or not, so that an empty cell means no rule."""
    rows, columns = (
        pl.Series(side, lists, pl.List(pl.UInt32)).to_frame().with_row_index(name)
        for side, lists, name in zip(SIDES, (lefts, rights), "yx", strict=True)
    )
    rules = shortlist.result
    counts = strongest.join(columns, "consequent", "semi")["consequent_count"].unique()
    likely = np.isin(rules.counts["consequent_count"], counts.to_numpy()) | shortlist.turnable
    likely &= rules.lists.sizes(rules.sides["antecedent"]) <= max(map(len, lefts))
    found = shortlist.both_ways(np.flatnonzero(likely))
    return found.join(columns, "consequent").join(rows, "antecedent").sort("y", "x")
