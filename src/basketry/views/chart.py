"""What all figures share: their look, their colours, and a title that says what was left out."""

import math
from typing import Any, NamedTuple

import numpy as np

from basketry.extras import require
from basketry.runtime.arrays import Array
from basketry.views.lettering import FONT, LINE, SIZE, markup, wrapped

Figure = Any

NARROWEST = 300
INK, FAINT, PALE = "#1c2733", "#9aa5b1", "#eef1f4"
BLUE, ORANGE = "#0072b2", "#e69f00"  # From Okabe and Ito's colour-blind palette.
COLOUR_BAR = 56
"""The height of the colour bar under a figure."""

_VIRIDIS = ["#bddf26", "#5ec962", "#21918c", "#3b528b", "#440154"]  # Without its pale yellow.
_AXIS = {
    "gridcolor": PALE,
    "linecolor": FAINT,
    "zeroline": False,
    "ticks": "",
    "ticklabelstandoff": 4,
    "title": {"standoff": 8},
}
_LOOK = {
    "font": {"family": FONT, "size": SIZE, "color": INK},
    "hoverlabel": {
        "align": "left",
        "bgcolor": "white",
        "bordercolor": FAINT,
        "font": {"family": FONT, "size": SIZE, "color": INK},
    },
    "hovermode": "closest",
    "showlegend": False,
    "xaxis": _AXIS,
    "yaxis": _AXIS,
    # "Share chart" would upload the figure.
    "modebar": {"remove": ["lasso", "select", "sendChartToCloud"]},
}


class Chart(NamedTuple):
    """A figure, with its title and notes kept separate: a page wraps text better than Plotly."""

    title: str
    notes: list[str]
    figure: Figure

    def titled(self) -> Figure:
        layout = self.figure.layout
        width = (layout.width or NARROWEST + 40) - 20
        lines = [line for note in self.notes for line in wrapped(note, width)]
        room = 52 + LINE * len(lines)
        layout.margin.t += room
        layout.height += room
        layout.title = {
            "text": self.title,
            "font": {"size": 16},
            "subtitle": {"text": markup(*lines), "font": {"size": SIZE, "color": "#52606d"}},
            "x": 0,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 26, "l": 10},
        }
        return self.figure


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    go = require("plotly.graph_objects", "plot")
    return go.Figure(traces, {"template": {"layout": _LOOK}, **layout})


def drawing(
    traces: list[dict[str, Any]], width: int, height: float, below: int, **layout: Any
) -> Figure:
    """A figure whose coordinates are pixels from its top left."""
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        traces,
        width=width,
        height=height + below,
        margin={"l": 0, "r": 0, "t": 0, "b": below},
        xaxis={**hidden, "range": [0, width]},
        yaxis={**hidden, "range": [height, 0]},
        **layout,
    )


def segments(starts: Array, ends: Array, **line: Any) -> dict[str, Any]:
    """A trace of straight lines between pairs of points."""
    points = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2)
    x, y = points.round(1).T
    return {"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False}


def box(
    lines: list[str], centre: Array, fill: str, border: str, ink: str = INK, size: int = SIZE
) -> dict[str, Any]:
    return {
        "text": markup(*lines),
        "x": centre[0],
        "y": centre[1],
        "xanchor": "center",
        "yanchor": "middle",
        "showarrow": False,
        "bgcolor": fill,
        "bordercolor": border,
        "borderpad": 2,
        "font": {"color": ink, "size": size},
    }


def item_link(code: int) -> str:
    """What a report opens on a click: a mark has this as its `customdata`, a label as its name."""
    return f"item {code}"


def row_link(place: int, turned: bool = False) -> str:
    """Like `item_link`, for the row at this place in the ranking."""
    return f"row {place} turned" if turned else f"row {place}"


def hovers(centres: Array, texts: list[str], **trace: Any) -> dict[str, Any]:
    """Tooltips for boxes. Plotly's own for an annotation can run off the figure."""
    return {
        "x": centres[:, 0],
        "y": centres[:, 1],
        "mode": "markers",
        "marker": {"size": 30, "opacity": 0},
        "hovertext": texts,
        "hoverinfo": "text",
        "showlegend": False,
        **trace,
    }


def blank(title: str, reason: str | None) -> Chart:
    return Chart(title, [reason or "There is nothing to show."], drawing([], NARROWEST + 40, 20, 0))


def lift_colours(lifts: Array) -> tuple[Array, dict[str, Any]]:
    """Each lift's place on a logarithmic scale, and the colour axis for that."""
    known = lifts[np.isfinite(lifts) & (lifts > 0)]
    low, high = (known.min(), known.max()) if len(known) else (1, 1)
    low, high = (low, high) if high > 1.1 * low else (low / 1.1, high * 1.1)
    digits = 2 if high > 3 * low else 3
    ticks = sorted({float(f"{tick:.{digits}g}") for tick in np.geomspace(low, high, 11)[1::2]})
    axis = {
        "colorscale": _VIRIDIS,
        "cmin": math.log(low),
        "cmax": math.log(high),
        "colorbar": {
            "title": {"text": "Lift&nbsp;&nbsp;", "side": "right"},
            "orientation": "h",
            "thickness": 10,
            "lenmode": "pixels",
            "len": 240,
            "outlinewidth": 0,
            "x": 1,
            "xanchor": "right",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "tickangle": 0,
            "tickvals": np.log(ticks).tolist(),
            "ticktext": [f"{tick:,g}" for tick in ticks],
        },
    }
    return np.log(np.nan_to_num(lifts, nan=low).clip(low, high)).round(4), axis


def share_axis(title: str) -> dict[str, Any]:
    """A logarithmic axis of percentages, with few enough ticks for a phone at any zoom."""
    return {
        "title": {"text": title},
        "type": "log",
        "showline": True,
        "nticks": 3,
        "tickformat": ".4~p",
    }
