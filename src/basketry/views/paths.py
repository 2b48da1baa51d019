"""The commonest sequential patterns, as trees that grow from left to right."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from basketry.feedback import item_list, percent, plural
from basketry.model.result import Result
from basketry.views.chart import (
    BLUE,
    FAINT,
    PALE,
    Chart,
    blank,
    box,
    drawing,
    hovers,
    item_link,
    row_link,
)
from basketry.views.lettering import LINE, fitted, tooltip, width_of

_TITLE = "The main paths"
_LEAST_COLUMN, _WIDE_COLUMN, _MOST_COLUMN, _LINK = 100, 150, 330, 44
_THICKEST = 14

Path = tuple[tuple[int, ...], ...]


@dataclass
class _Step:
    """The last element of a path, with all that the figure shows after it."""

    path: Path
    count: int | None
    """None if the result lacks this beginning of a longer pattern."""
    least: int
    """What the count is at least, which is that of a longer pattern."""
    link: str
    after: dict[Path, "_Step"] = field(default_factory=dict)
    y: float = 0


def paths_chart(found: Result[Any], top: int, width: int) -> Chart:
    patterns = found.select_lists("sequence").copy().as_column()
    rows = pl.DataFrame({"path": patterns, "count": found.counts["count"]}).with_row_index("place")
    long_names = (found.lists.table.names.str.len_chars() > 16).any()
    length, columns = (
        pl.col("path").list.len(),
        width // (_WIDE_COLUMN if long_names else _LEAST_COLUMN),
    )
    ordered = rows.filter(length > 1)
    fitting = ordered.filter(length <= columns)
    if fitting.is_empty():
        too_long = "Every pattern is too long for this width." if ordered.height else None
        return blank(_TITLE, too_long or found.why_empty or "No pattern has two elements.")
    chosen = fitting.top_k(top, by=["count", length, "path"], reverse=[False, True, True])
    chosen = chosen.sort("count", "path", descending=[True, False])
    notes = [
        f"A number is how many of the {plural(found.n, 'sequence')} follow the path that far.",
        f"Showing {chosen.height:,} of {plural(ordered.height, 'pattern')} of several elements.",
    ]
    if left_out := ordered.height - fitting.height:
        notes.append(f"{left_out:,} with more than {columns} elements would not fit.")
    depth = chosen.select(length.max()).item()
    trees = _trees(chosen, rows)
    drawer = _Drawer(
        found,
        min(width / depth, _MOST_COLUMN),
        max(s.least for first in trees for s in first.after.values()),
    )
    for first in trees:
        drawer.draw(first)
        drawer.height += LINE / 2
    traces = [*drawer.links, hovers(np.array(drawer.centres), drawer.tooltips)]
    return Chart(_TITLE, notes, drawing(traces, width, drawer.height, 0, annotations=drawer.boxes))


def _trees(chosen: pl.DataFrame, rows: pl.DataFrame) -> list[_Step]:
    """Paths that begin alike share their first steps. The earlier paths come first."""
    paths = chosen["path"]
    beginnings = pl.concat(paths.list.head(n + 1) for n in range(max(paths.list.len())))
    known = rows.join(beginnings.to_frame(), "path", "semi").iter_rows()
    steps = {tuple(map(tuple, path)): (count, row_link(place)) for place, path, count in known}
    root = _Step((), None, 0, "")
    for _, elements, least in chosen.iter_rows():
        step = root
        for element in elements:
            path = (*step.path, tuple(element))
            count, link = steps.get(path, (None, item_link(element[0])))
            step = step.after.setdefault(path, _Step(path, count, count or least, link))
    return list(root.after.values())


class _Drawer:
    def __init__(self, found: Result[Any], column: float, highest: int) -> None:
        self._names, self._n = found.lists.table.names, found.n
        self._column, self._highest = column, highest
        self.height = 0.0
        self.links: list[dict[str, Any]] = []
        self.boxes: list[dict[str, Any]] = []
        self.centres: list[tuple[float, float]] = []
        self.tooltips: list[str] = []

    def draw(self, step: _Step, room: float = 0) -> None:
        """A step lies level with the middle of those after it, which take up at least its room."""
        names = [item_list(self._names.gather(list(element))) for element in step.path]
        count = "" if step.count is None else f" ({step.count:,})"
        lines, top = fitted(names[-1] + count, self._column - _LINK, 3), self.height
        room = max(room, LINE * len(lines) + 12)
        for later in step.after.values():
            self.draw(later, room / len(step.after))
        self.height = max(self.height, top + room)
        step.y, x = (top + self.height) / 2, self._left(step)
        centre = x + width_of(*lines) / 2, step.y
        label = box(lines, np.array([x, step.y]), PALE, FAINT)
        self.boxes.append(label | {"xanchor": "left", "name": step.link})
        self.centres.append(centre)
        share = "" if step.count is None else f"in {percent(step.count / self._n)} of sequences"
        self.tooltips.append(tooltip(" → ".join(names), *filter(None, [share])))
        self.links += [self._link(step, width_of(*lines), later) for later in step.after.values()]

    def _left(self, step: _Step) -> float:
        return 10 + (len(step.path) - 1) * self._column

    def _link(self, step: _Step, width: float, later: _Step) -> dict[str, Any]:
        """From under one box, level as far as its end, and then in a curve to the next."""
        along, bend = np.linspace(0, 1, 16), self._left(step) + width
        eased = along**2 * (3 - 2 * along)
        return {
            "x": np.append(bend - width / 2, bend + (self._left(later) + 2 - bend) * along).round(
                1
            ),
            "y": np.append(step.y, step.y + (later.y - step.y) * eased).round(1),
            "mode": "lines",
            "line": {"color": BLUE, "width": 1 + _THICKEST * later.least / self._highest},
            "opacity": 0.45,
            "hoverinfo": "skip",
        }
