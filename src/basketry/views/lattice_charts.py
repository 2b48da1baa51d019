"""Figures of lattices: the subsets of a few items, with a row for each size."""

from collections.abc import Callable, Mapping
from itertools import combinations, groupby
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from basketry.feedback import percent, plural
from basketry.model.transactions import Transactions
from basketry.teaching.lattice import Lattice, tally
from basketry.teaching.notation import braces
from basketry.views.chart import BLUE, FAINT, INK, ORANGE, Chart, box, drawing, hovers, segments
from basketry.views.lettering import LINE, SIZE, fitted, tooltip, width_of, wrapped

Subset = tuple[int, ...]
Spelling = Callable[[Subset], list[str]]

_STYLES = [
    (BLUE, BLUE, "white"),
    ("#dcecf7", BLUE, INK),
    (ORANGE, "#8a5f00", INK),
    ("white", FAINT, "#52606d"),
]
"""Fill, border and ink. They differ in lightness as well as in hue."""
_DARK, _LIGHT, _FAILED, _PRUNED = range(4)
_BOX_MARGIN = 8


class _Node(NamedTuple):
    style: int
    lines: Callable[[Spelling], list[str]]
    """Its label, given a way to write items."""
    tooltip: list[str]


def rule_lattice(lattice: Lattice, width: int) -> Chart:
    names = lattice.items
    place = {name: at for at, name in enumerate(names)}
    styles = {"accepted": _DARK, "rejected": _FAILED, "pruned": _PRUNED}

    def node(rule: dict[str, Any]) -> tuple[Subset, _Node]:
        left, right = (tuple(map(place.__getitem__, rule[s])) for s in ("antecedent", "consequent"))
        if rule["pruned_by"]:
            figures, reason = [], f"pruned, since ⇒ {braces(rule['pruned_by'])} failed"
        else:
            figures = [percent(rule["confidence"])]
            reason = f"{rule['status']}: {rule['count']:,} of {rule['antecedent_count']:,} baskets"

        def lines(spell: Spelling) -> list[str]:
            first, *rest = spell(right)
            return [*spell(left), f"⇒{first}", *rest, *figures]

        text = [braces(rule["antecedent"]), f"⇒ {braces(rule['consequent'])}", reason]
        return right, _Node(styles[rule["status"]], lines, text)

    return _draw(
        "The rules of one itemset",
        f"{tally(lattice.rules, lattice.min_confidence)}. Each row moves one more item to the "
        "right. The shaded rules were never tested, since one above them had failed.",
        dict(map(node, lattice.rules.iter_rows(named=True))),
        names,
        {style: status for status, style in styles.items()},
        _PRUNED,
        width,
    )


def itemset_lattice(
    data: Transactions, codes: list[int], least: int, note: str, width: int
) -> Chart:
    names, keys = (column.gather(codes).to_list() for column in (data.table.names, data.table.keys))
    everything = range(len(codes))
    subsets = [subset for size in everything for subset in combinations(everything, size + 1)]
    counts = dict(zip(subsets, data.count([keys[at] for at in s] for s in subsets), strict=True))
    frequent = {subset for subset in subsets if counts[subset] >= least}
    covered = {parent for subset in frequent for parent in _parents(subset)}
    legend = {_LIGHT: "frequent", _DARK: "maximal", _FAILED: "infrequent", _PRUNED: "pruned"}

    def node(subset: Subset) -> _Node:
        if subset in frequent:
            style = _LIGHT if subset in covered else _DARK
        else:
            style = _FAILED if frequent.issuperset(_parents(subset)) else _PRUNED
        count = counts[subset]
        text = [braces(names[at] for at in subset), f"{legend[style]}: {plural(count, 'basket')}"]
        return _Node(style, lambda spell: [*spell(subset), f"{count:,}"], text)

    return _draw(
        "The lattice of itemsets",
        f"{note}Above the dashed border, itemsets are in {plural(least, 'basket')} or more. A "
        "maximal one has no frequent superset here, and a pruned one has an infrequent subset.",
        {subset: node(subset) for subset in subsets},
        names,
        legend,
        _FAILED,
        width,
    )


def _parents(subset: Subset) -> list[Subset]:
    return list(filter(None, combinations(subset, len(subset) - 1)))


def _draw(
    title: str,
    note: str,
    nodes: Mapping[Subset, _Node],
    names: list[str],
    legend: Mapping[int, str],
    first_shaded: int,
    width: int,
) -> Chart:
    """Shaded nodes go to the right of their rows, so that one line can part them from the rest."""
    rows = [
        list(row)
        for _, row in groupby(
            sorted(nodes, key=lambda s: (len(s), nodes[s].style > _LIGHT and nodes[s].style, s)),
            len,
        )
    ]
    room = width / max(map(len, rows)) - 2 * _BOX_MARGIN - width_of("⇒")
    spelled, key = [wrapped(name, room) for name in names], []
    if room >= min(60, width_of(*names)) and sum(map(len, spelled)) <= len(names) + 2:

        def spell(subset: Subset) -> list[str]:
            *first, last = (spelled[at] for at in subset)
            return [line for lines in first for line in (*lines[:-1], f"{lines[-1]},")] + last
    else:
        key = [
            f"{letter}: {fitted(name, width - 50, 1)[0]}"
            for letter, name in zip(ascii_uppercase, names, strict=False)
        ]

        def spell(subset: Subset) -> list[str]:
            return ["".join(ascii_uppercase[at] for at in subset)]

    size = SIZE if room > 25 else SIZE - 2
    labels: dict[Subset, list[str]] = {}
    centres, border, top = {}, [], 0.0
    for row in rows:
        widest = max(width_of(*nodes[s].lines(spell)) for s in row) * size / SIZE + _BOX_MARGIN
        # A row that is too long is sampled evenly, so it keeps its mix of statuses.
        picks = np.linspace(0, len(row) - 1, min(len(row), max(1, int(width // widest))))
        shown = [row[round(at)] for at in picks]
        labels |= {subset: nodes[subset].lines(spell) for subset in shown}
        height = LINE * max(len(labels[subset]) for subset in shown) + 46
        for at, subset in enumerate(shown):
            centres[subset] = (at + 0.5) * width / len(shown), top + height / 2
        x = width * sum(nodes[subset].style < first_shaded for subset in shown) / len(shown)
        border += [(x, top), (x, top := top + height)]

    links = np.array(
        [
            (centres[parent], at)
            for subset, at in centres.items()
            for parent in _parents(subset)
            if parent in centres
        ]
    ).reshape(-1, 2, 2)
    outline = np.array([(width, 0), *border, (width, top)])
    starts, ends = np.array(border[:-1]), np.array(border[1:])
    inside = (starts[:, 0] != ends[:, 0]) | ((starts[:, 0] > 0) & (starts[:, 0] < width))
    traces = [
        {
            "x": outline[:, 0],
            "y": outline[:, 1],
            "mode": "none",
            "fill": "toself",
            "fillcolor": "#e9ecef",
            "hoverinfo": "skip",
            "showlegend": False,
        },
        segments(links[:, 0], links[:, 1], color="#bcc5ce", width=1),
        segments(starts[inside], ends[inside], color=INK, width=1.5, dash="5px,4px"),
        hovers(np.array(list(centres.values())), [tooltip(*nodes[s].tooltip) for s in centres]),
    ]
    for style, name in legend.items():
        fill, edge, _ = _STYLES[style]
        marker = {
            "symbol": "square",
            "size": 12,
            "color": fill,
            "line": {"color": edge, "width": 1},
        }
        traces.append({"x": [None], "y": [None], "mode": "markers", "marker": marker, "name": name})
    thinned = [f"Showing {len(centres):,} of {len(nodes):,}: as many of each row as fit."]
    return Chart(
        title,
        [note, *thinned * (len(centres) < len(nodes)), *key],
        drawing(
            traces,
            width,
            top,
            60 if width < 480 else 40,
            annotations=[
                box(labels[s], np.array(at), *_STYLES[nodes[s].style], size)
                for s, at in centres.items()
            ],
            showlegend=True,
            legend={
                "orientation": "h",
                "y": 0,
                "yanchor": "bottom",
                "yref": "container",
                "x": 0.5,
                "xanchor": "center",
                "itemclick": False,
                "itemdoubleclick": False,
            },
        ),
    )
