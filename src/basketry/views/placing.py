"""Places the boxes of a network within a given width, so that no two overlap."""

from collections.abc import Iterator

import numpy as np

from basketry.runtime.arrays import Array

_EDGE, GAP, _APART = 52, 9, 22  # Pixels: along an edge, between boxes, between components.
_WIDENING = np.array([1.5, 1.0])  # Labels are wider than they are high.
_STEPS = np.stack(np.meshgrid(*[np.arange(-5, 6)] * 2), axis=-1).reshape(-1, 2)
_STRIDES = 24, 14, 24, 8, 14, 4
_MOST_SQUEEZE = 1.8
_HIDDEN_EDGE = 5.0  # What an edge that must bend around a box costs, in units of stress.
_ELBOW_ROOM, _CROWDING = 30, 2.0  # Pixels wanted between neighbours, and the cost of having none.


def place(sizes: Array, edges: Array, width: float) -> tuple[Array, float]:
    """The centres of boxes of these widths and heights, and the height that they take."""
    hops = _hops(len(sizes), edges)
    centres = np.zeros((len(sizes), 2))
    shelves: list[tuple[list[Array], Array]] = []
    for nodes in _components(hops):
        inner = np.searchsorted(nodes, edges[np.isin(edges[:, 0], nodes)])
        halves = sizes[nodes] / 2
        points = _Component(halves, inner, hops[np.ix_(nodes, nodes)], width - 4).settle()
        points -= (points - halves).min(axis=0)
        extent = (points + halves).max(axis=0) + _APART
        fitting = (shelf for shelf in shelves if shelf[1][0] + extent[0] <= width + _APART - 4)
        if (shelf := next(fitting, None)) is None:
            shelves.append(shelf := ([], np.zeros(2)))
        members, used = shelf
        centres[nodes] = points + np.array([used[0], -extent[1] / 2])
        members.append(nodes)
        used[:] = used[0] + extent[0], max(used[1], extent[1])
    top = 0.0
    for members, (across, down) in shelves:
        spare = (width - across + _APART) / (len(members) + 1)
        for turn, nodes in enumerate(members, 1):
            centres[nodes] += spare * turn, top + (down + _APART) / 2
        top += down
    return centres, top


def _hops(count: int, edges: Array) -> Array:
    """The lengths of the shortest paths, by Floyd and Warshall's method."""
    hops = np.full((count, count), np.inf)
    hops[edges[:, 0], edges[:, 1]] = hops[edges[:, 1], edges[:, 0]] = 1
    np.fill_diagonal(hops, 0)
    for via in range(count):
        np.minimum(hops, hops[:, [via]] + hops[via], out=hops)
    return hops


def _components(hops: Array) -> Iterator[Array]:
    """The largest first."""
    firsts, sizes = np.unique(np.isfinite(hops).argmax(axis=1), return_counts=True)
    for first in firsts[np.argsort(-sizes, kind="stable")]:
        yield np.flatnonzero(np.isfinite(hops[first]))


class _Component:
    """Keeps distances close to path lengths: the squared misfit is called stress."""

    def __init__(self, halves: Array, edges: Array, hops: Array, width: float) -> None:
        self.halves, self.edges, self.hops, self.width = halves, edges, hops, width
        self.weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
        self.points = self._unconstrained()
        # A picture that would be too wide grows downwards instead.
        room = width - 2 * halves[:, 0].max()
        self.scale = _EDGE * _WIDENING
        if np.ptp(self.points[:, 0]) * self.scale[0] > _MOST_SQUEEZE * room:
            self.points = self.points[:, ::-1]
        squeeze = min(1, room / max(1, np.ptp(self.points[:, 0]) * self.scale[0]))
        self.scale *= squeeze, squeeze**-0.4
        self.points = (self.points - (self.points.max(0) + self.points.min(0)) / 2) * self.scale

    def settle(self) -> Array:
        nodes = np.arange(len(self.points))
        # Each node takes the nearest place that the earlier ones leave free.
        for node in nodes.tolist():
            stride = 6
            while not len(free := self._free(node, stride, nodes[:node])):
                stride += 6
            self.points[node] = free[((free - self.points[node]) ** 2).sum(axis=1).argmin()]
        for stride in _STRIDES:
            for node in nodes.tolist():
                free = self._free(node, stride, nodes[nodes != node])
                if len(free) > 1:
                    self.points[node] = free[self._costs(node, free).argmin()]
        return self.points

    def _unconstrained(self) -> Array:
        """Stress majorisation from a seeded start, turned so that the long axis is level."""
        points = np.random.default_rng(0).normal(size=(len(self.hops), 2))
        squares = self.hops**2 - (self.hops**2).mean(axis=0)
        values, vectors = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
        points = points / 20 + vectors[:, -2:] * np.sqrt(values[-2:].clip(0))
        inverse = np.linalg.pinv(np.diag(self.weights.sum(axis=1)) - self.weights, hermitian=True)
        for _ in range(100):
            dx, dy = _offsets(points, points)
            pull = self.weights * self.hops / np.sqrt(dx**2 + dy**2).clip(1e-6)
            points = inverse @ (pull.sum(axis=1, keepdims=True) * points - pull @ points)
        level: Array = points @ np.linalg.svd(points, full_matrices=False)[2].T
        return level

    def _free(self, node: int, stride: int, others: Array) -> Array:
        """The places around a node where it would touch none of the others."""
        near = self.points[node] + stride * _STEPS
        reach = self.width / 2 - self.halves[node, 0]
        near[:, 0] = near[:, 0].clip(-reach, reach)
        dx, dy = _offsets(near, self.points[others])
        w, h = (self.halves[others] + self.halves[node] + GAP - 1e-6).T
        free: Array = near[((abs(dx) >= w) | (abs(dy) >= h)).all(axis=1)]
        return free

    def _costs(self, node: int, places: Array) -> Array:
        dx, dy = _offsets(places, self.points)
        distances = np.sqrt((dx / self.scale[0]) ** 2 + (dy / self.scale[1]) ** 2)
        stress = (distances - self.hops[node]) ** 2 @ self.weights[node]
        w, h = (self.halves + self.halves[node]).T
        gaps = np.maximum(abs(dx) - w, abs(dy) - h)
        crowding = (1 - gaps / _ELBOW_ROOM).clip(0) ** 2 @ (self.hops[node] > 0)
        costs: Array = stress + _HIDDEN_EDGE * self._hidden(node, places) + _CROWDING * crowding
        return costs

    def _hidden(self, node: int, places: Array) -> Array:
        """For each place, how often an edge would meet this box, or one of its edges another."""
        points, halves, places = self.points, self.halves + 3, places[:, None]
        firsts, seconds = self.edges.T
        apart = (firsts != node) & (seconds != node)
        by_box = crosses(points[firsts[apart]], points[seconds[apart]], places, halves[node])
        neighbours = np.flatnonzero(self.hops[node] == 1)
        by_edge = crosses(places[:, None], points[neighbours, None], points, halves)
        by_edge &= (self.hops[neighbours] > 0) & (self.hops[node] > 0)
        hidden: Array = by_box.sum(axis=1) + by_edge.sum(axis=(1, 2))
        return hidden


def _offsets(places: Array, points: Array) -> tuple[Array, Array]:
    """From each point to each place. NumPy is far slower with x and y along a last axis."""
    return places[:, :1] - points[:, 0], places[:, 1:] - points[:, 1]


def crosses(starts: Array, ends: Array, centres: Array, halves: Array) -> Array:
    """Whether segments meet boxes: they do unless an axis or the segment's normal parts them."""
    middles, reach = (starts + ends) / 2, (ends - starts) / 2
    x, y = middles[..., 0] - centres[..., 0], middles[..., 1] - centres[..., 1]
    dx, dy, w, h = reach[..., 0], reach[..., 1], halves[..., 0], halves[..., 1]
    across = abs(x * dy - y * dx) <= w * abs(dy) + h * abs(dx)
    meets: Array = across & (abs(x) <= w + abs(dx)) & (abs(y) <= h + abs(dy))
    return meets
