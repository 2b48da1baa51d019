"""Cuts numbers into intervals (Srikant and Agrawal, 1996) or plain bins.

A *subject* is the column or the item that the numbers belong to.
"""

import math
from collections.abc import Iterable, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from itertools import combinations_with_replacement, pairwise
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.errors import OptionError
from basketry.model.intervals import digits
from basketry.model.measurements import Measurements
from basketry.options.reading import MOST_INTERVALS, Reading
from basketry.options.values import whole_number
from basketry.readers.detect.heuristics import folded, is_count
from basketry.runtime.arrays import Array

_INTERVALS, _MAX_SUPPORT = 10, 0.4
_READABLE_DIGITS = 6


class Binning(NamedTuple):
    method: str  # "merged", "depth", "width" or "edges".
    intervals: int
    max_support: float = 0
    edges: tuple[float, ...] = ()
    keeps_wide: bool = False

    def spans(self, numbers: Array, counts: Array) -> dict[str, bool]:
        """Each with whether it is *wide*: open-ended, and over `max_support`."""
        if self.method == "edges":
            return _bins(self.edges)
        if self.method == "width" and len(numbers) > 1:
            return _bins(_even_edges(numbers[np.isfinite(numbers)], self.intervals))
        spans = _merged(numbers, counts, self.intervals, self.max_support)
        return {span: wide for span, wide in spans.items() if self.keeps_wide or not wide}


def spans_of(
    values: Measurements, subjects: Array, of_items: bool, reading: Reading
) -> pl.DataFrame:
    """A row for each `subject` and each of its intervals, whose text is `span`, and `wide`."""
    usual, own = _binnings(reading)
    names, found = values.subjects.to_list(), []
    unused = set(own)
    for subject in subjects.tolist():
        numbers, counts = values.distribution(subject)
        name = folded(names[subject])
        if len(numbers):
            unused.discard(name)
        # An item with a single value needs no interval, unless bins= asks for one.
        least = 2 if of_items and name not in own and usual.method != "edges" else 1
        if len(numbers) >= least:
            spans = own.get(name, usual).spans(numbers, counts)
            found += [(names[subject], *span) for span in spans.items()]
    if unused:
        kind = "item" if of_items else "column"
        raise OptionError(f"bins: there is no {kind} {min(unused)!r} with numbers.")
    return pl.DataFrame(
        found, {"subject": pl.String, "span": pl.String, "wide": pl.Boolean}, orient="row"
    )


def _merged(numbers: Array, counts: Array, intervals: int, max_support: float) -> dict[str, bool]:
    """The base intervals, and each run of them that is open-ended or within `max_support`."""
    starts = base_starts(counts, intervals)
    ends = [*starts[1:], len(numbers)]
    below = np.append(0, counts.cumsum())[[*starts, len(numbers)]].tolist()
    lows = [_rounded(numbers[at], numbers[at - 1], ROUND_FLOOR) if at else "" for at in starts]
    highs = [_rounded(numbers[at - 1], numbers[at], ROUND_CEILING) for at in starts[1:]] + [""]
    spans = {}
    for first, last in combinations_with_replacement(range(len(starts)), 2):
        low, high = lows[first], highs[last]
        wide = first < last and (below[last + 1] - below[first]) / below[-1] > max_support
        if (wide and low and high) or (first < last and not low + high):
            continue
        if ends[last] - starts[first] == 1:
            spans[digits(numbers[starts[first]])] = wide
        elif low and high:
            spans[f"{low}..{high}"] = wide
        else:
            spans[f"<={high}" if high else f">={low or digits(numbers[0])}"] = wide
    return spans


def base_starts(counts: Array, intervals: int) -> list[int]:
    """A value that would fill an interval gets its own. The others share the rest evenly."""
    if len(counts) <= intervals:
        return list(range(len(counts)))
    left, depth = int(counts.sum()), counts.sum() / intervals
    for taken, count in enumerate(np.sort(counts)[:-intervals:-1].tolist(), 1):
        if count < depth:
            break
        left -= count
        depth = left / (intervals - taken)
    common = counts >= depth
    others = np.where(common, 0, counts)
    interval = (others.cumsum() - others / 2) // depth
    changes = common[1:] | common[:-1] | (interval[1:] != interval[:-1])
    return [0, *(np.flatnonzero(changes) + 1).tolist()]


def _rounded(bound: float, beyond: float, outwards: str) -> str:
    """A long bound with fewer digits, which still stops short of the next value."""
    exact = digits(bound)
    if bound.is_integer() or len(exact.strip("-0.")) <= _READABLE_DIGITS + 1:
        return exact
    for precision in range(3, 17):
        rounded = float(Context(precision, outwards).create_decimal(exact))
        if abs(rounded - bound) < abs(beyond - bound) and rounded != beyond:
            return digits(rounded)
    return exact


def _even_edges(numbers: Array, intervals: int) -> list[float]:
    step = (float(numbers[-1]) - float(numbers[0])) / intervals if len(numbers) else 0
    if not 0 < step < math.inf:
        return [0.0]
    places = 3 - math.floor(math.log10(step))
    edges = {round(float(numbers[0]) + step * at, places) for at in range(1, intervals)}
    return sorted(edges) or [numbers[0]]


def _bins(edges: Iterable[float]) -> dict[str, bool]:
    """Each holds its lower edge. What lies beyond the outer edges gets bins too."""
    texts = list(map(digits, edges))
    spans = [f"<{texts[0]}", *(f"[{a}..{b})" for a, b in pairwise(texts)), f">={texts[-1]}"]
    return dict.fromkeys(spans, False)


def _binnings(reading: Reading) -> tuple[Binning, dict[str, Binning]]:
    """The default binning, and by name those of the subjects that have their own."""
    intervals, share = reading.intervals or _INTERVALS, reading.max_support or _MAX_SUPPORT
    bins = reading.bins
    bins = [bins] if isinstance(bins, str) else bins
    if isinstance(bins, list | tuple) and bins and all(isinstance(text, str) for text in bins):
        ways = [text.rpartition("=")[::2] for text in bins]  # As the command gives them.
        if len({folded(name) for name, _ in ways}) < len(ways):
            raise OptionError(f"bins= gives two ways to cut the same numbers: {bins!s:.200}.")
        bins = dict(ways)
    elif not isinstance(bins, Mapping):
        bins = {} if bins is None else {"": bins}
    own = {folded(name): _binning(way, intervals) for name, way in bins.items()}
    if "" in own and reading.max_support is not None:
        raise OptionError("max_support= limits merged intervals, and with bins= there are none.")
    keeps_wide = reading.layout == "table" and reading.max_support is None
    return own.pop("", Binning("merged", intervals, share, keeps_wide=keeps_wide)), own


def _binning(way: Any, intervals: int) -> Binning:
    if isinstance(way, Integral) or (isinstance(way, str) and is_count(way.strip())):
        bins = int(way.strip()) if isinstance(way, str) else way
        return Binning("width", whole_number("bins", bins, most=MOST_INTERVALS))
    if isinstance(way, str) and way.strip() in ("width", "depth"):
        return Binning(way.strip(), intervals)
    try:
        edges = [
            float(edge) for edge in (way.split(",") if isinstance(way, str) else way) if edge != ""
        ]
    except (TypeError, ValueError):
        edges = []
    finite = tuple(filter(math.isfinite, edges))
    if not finite or not all(a < b for a, b in pairwise(edges)):
        raise OptionError(
            f"bins must be 'width', 'depth', a number of bins, or rising edges, not {way!r:.60}."
        )
    return Binning("edges", intervals, edges=finite)
