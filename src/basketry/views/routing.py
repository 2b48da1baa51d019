"""Bends the lines of a network around the boxes and dots that are not their own."""

from functools import cache

import numpy as np

from basketry.runtime.arrays import Array
from basketry.views.placing import GAP, crosses

_CLEARANCE = GAP / 2 - 0.5  # So a line can pass between any two boxes.
_ROOMY = 11  # A line keeps this far from a box where that is no great detour.
_TIGHT, _BEND = 14, 6  # The costs, in pixels of length, of passing closer and of a bend.
_ARROWHEAD, _CRAMPED = 10, 30  # The arrow's length, and the cost per pixel of bending within it.
_HASTE = 2  # Weighted A*: it finds a good line much sooner than the best one.
_CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])


def route(edges: Array, centres: Array, sizes: Array, width: float) -> list[Array]:
    """For each edge, the points of a short line between its nodes that touches no other."""
    ways = _Ways(centres, sizes / 2, width)
    return [ways.line(start, end) for start, end in edges.tolist()]


class _Ways:
    """The straight segments ("legs") that lines are made of, each computed once, on demand."""

    def __init__(self, centres: Array, halves: Array, width: float) -> None:
        self._centres, self._halves = centres, halves
        offs = _CLEARANCE + 0.2, _ROOMY + 0.2
        bends = np.concatenate([centres + way * (halves + off) for way in _CORNERS for off in offs])
        slants = np.repeat(_CORNERS.prod(axis=1), len(offs) * len(centres))
        covered = crosses(bends[:, None], bends[:, None], centres, halves + _CLEARANCE).any(axis=1)
        usable = ~covered & (bends >= 0).all(axis=1) & (bends[:, 0] <= width)
        self._bends, self._slants = bends[usable], slants[usable]
        """The points just off the boxes' corners, and the diagonal that each corner is on."""
        self._from_node, self._from_bend = cache(self._node_legs), cache(self._bend_legs)

    def line(self, start: int, end: int) -> Array:
        first, last = self._centres[[start, end]]
        met = crosses(first, last, self._centres, self._halves + _CLEARANCE)
        bends = self._search(start, end) if met.sum() > 2 else []
        return np.vstack([first, self._bends[bends], last])

    def _search(self, start: int, end: int) -> list[int]:
        """The bends between two nodes, by the A* search."""
        ahead = _HASTE * np.hypot(*(self._bends - self._centres[end]).T)
        costs, last_legs = self._from_node(start).copy(), self._from_node(end)
        before, best, last = np.full(len(costs), -1), np.inf, -1
        while (hopes := costs + ahead)[at := int(hopes.argmin())] < best:
            ahead[at] = np.inf
            if costs[at] + last_legs[at] < best:
                best, last = costs[at] + last_legs[at], at
            through = costs[at] + self._from_bend(at)
            better = through < costs
            costs[better], before[better] = through[better], at
        path = []
        while last >= 0:
            path.append(last)
            last = before[last]
        return path[::-1]

    def _node_legs(self, node: int) -> Array:
        centre, others = self._centres[node], np.delete(np.arange(len(self._centres)), node)
        from_own = (np.abs(self._bends - centre) - self._halves[node]).max(axis=1)
        costs: Array = self._legs(centre, 0, others) + _CRAMPED * (_ARROWHEAD - from_own).clip(0)
        return costs

    def _bend_legs(self, bend: int) -> Array:
        return self._legs(self._bends[bend], self._slants[bend], np.arange(len(self._centres)))

    def _legs(self, start: Array, slant: int, boxes: Array) -> Array:
        """What it costs to go straight to each bend: infinity if one of the boxes is in the way."""
        dx, dy = (self._bends - start).T
        # A short line only grazes a corner: it never heads into the box, or straight away from it.
        rows = np.flatnonzero((dx * dy * self._slants <= 0) & (dx * dy * slant <= 0))
        # The nearest boxes hide most of the bends, which leaves few to check against the rest.
        boxes = boxes[np.hypot(*(self._centres[boxes] - start).T).argsort()]
        for some in np.split(boxes, [8, 40]):
            rows = rows[~self._blocked(start, rows, some, _CLEARANCE)]
        costs = np.full(len(self._bends), np.inf)
        tight = self._blocked(start, rows, boxes, _ROOMY)
        costs[rows] = np.hypot(dx[rows], dy[rows]) + _BEND + _TIGHT * tight
        return costs

    def _blocked(self, start: Array, rows: Array, boxes: Array, margin: float) -> Array:
        centres, halves = self._centres[boxes, None], self._halves[boxes, None] + margin
        return np.asarray(crosses(start, self._bends[rows], centres, halves).any(axis=0))
