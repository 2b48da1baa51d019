"""Bends the lines of a network around the boxes and dots that are not their own."""

import numpy as np

from basketry.kernels.arrays import Array
from basketry.views.placing import GAP, crosses

_CLEARANCE = GAP / 2 - 0.5  # So a line can pass between any two boxes.
_ROOMY = 11  # A line keeps this far from a box where that is no great detour.
_TIGHT, _BEND = 14, 6  # What passing closer and what a bend cost, in pixels of length.
_ARROWHEAD, _CRAMPED = 10, 30  # A bend nearer its own box would hide the arrow: each pixel costs.
_HASTE = 2  # Overrating the way ahead finds a good line much sooner than the best.
_CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])


def route(edge: Array, centres: Array, sizes: Array, width: float) -> Array:
    """The points of a short line between two nodes that touches no other."""
    others = np.delete(np.arange(len(centres)), edge)
    middles, halves = centres[others], sizes[others] / 2
    line: Array = centres[edge]
    # Only those that the line has come near are looked at, which keeps each search small.
    heeded = np.zeros(len(others), bool)
    while _met(line[:-1], line[1:], middles[~heeded], halves[~heeded] + _CLEARANCE).any():
        heeded |= _met(line[:-1], line[1:], middles, halves + 2 * _ROOMY).any(axis=0)
        bends = _bends(middles[heeded], halves[heeded], width)
        from_own = (np.abs(bends[:, None] - centres[edge]) - sizes[edge] / 2).max(2).min(1)
        tolls = np.append([0, 0], _BEND + _CRAMPED * (_ARROWHEAD - from_own).clip(0))
        points = np.concatenate([centres[edge], bends])
        line = _shortest(points, tolls, middles[heeded], halves[heeded])
    return line


def _met(starts: Array, ends: Array, middles: Array, halves: Array) -> Array:
    """For each segment, whether it meets each box."""
    return crosses(starts[:, None], ends[:, None], middles, halves)


def _bends(middles: Array, halves: Array, width: float) -> Array:
    """The points just off the boxes' corners that are within the picture."""
    offs = _CLEARANCE + 0.2, _ROOMY + 0.2
    points = np.concatenate([middles + way * (halves + off) for way in _CORNERS for off in offs])
    inside: Array = points[(points >= 0).all(axis=1) & (points[:, 0] <= width)]
    return inside


def _shortest(points: Array, tolls: Array, middles: Array, halves: Array) -> Array:
    """From the first point to the second by way of others, with the A* search."""
    ahead = _HASTE * np.linalg.norm(points - points[1], axis=1)
    costs, before = np.full(len(points), np.inf), np.zeros(len(points), int)
    done = np.zeros(len(points), bool)
    costs[at := 0] = 0
    while at != 1:
        done[at] = True
        through = costs[at] + np.linalg.norm(points - points[at], axis=1) + tolls
        rows = np.flatnonzero((through < costs) & ~done)
        rows = rows[~_met(points[[at]], points[rows], middles, halves + _CLEARANCE).any(axis=1)]
        tight = _met(points[[at]], points[rows], middles, halves + _ROOMY).any(axis=1)
        through[rows] += _TIGHT * tight
        rows = rows[through[rows] < costs[rows]]
        costs[rows], before[rows] = through[rows], at
        hopes = np.where(done, np.inf, costs + ahead)
        at = int(hopes.argmin()) if np.isfinite(hopes).any() else 1
    path = [1]
    while path[-1]:
        path.append(before[path[-1]])
    return points[path[::-1]]
