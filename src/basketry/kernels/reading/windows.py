"""Slides a window and a horizon over events that are sorted by host and then by time."""

from typing import NamedTuple

from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped


class Moments(NamedTuple):
    hosts: Array
    times: Array


class Tally(NamedTuple):
    """The distinct items in view. Those ahead have codes of their own, after all the others."""

    counts: Array  # By item.
    places: Array  # By item: where it is in `members`.
    members: Array


@kernel
def count_up_to(events: Moments, moments: Moments, shift: int, out: Array) -> None:
    """For each moment, shifted in time, the number of events that are not after it."""
    passed = 0
    for at in range(len(out)):
        limit = moments.hosts[at], moments.times[at] + shift
        while passed < len(events.times) and (events.hosts[passed], events.times[passed]) <= limit:
            passed += 1
        out[at] = passed


@kernel
def mark_apart(moments: Moments, gap: int, willing: Array, out: Array) -> None:
    """Mark each moment that `willing` allows, if it is a `gap` after its host's last marked one."""
    host, due = -1, 0
    for at in range(len(out)):
        out[at] = willing[at] and (moments.hosts[at] != host or moments.times[at] >= due)
        if out[at]:
            host, due = moments.hosts[at], moments.times[at] + gap


@kernel
def slide(
    signals: Array, events: Lists, later: Lists, edges: Array, tally: Tally, out: Lists
) -> None:
    """Fill the offsets of `out`, and its codes unless that array is empty.

    Basket b has the events from `edges[0, b]` to `edges[1, b]` in its window, and from there to
    `edges[2, b]` ahead, where their items are those of `later`. The work is that of the output,
    however many events a window holds.
    """
    ahead = len(tally.counts) // 2
    oldest = now = newest = size = end = 0
    for basket in range(edges.shape[1]):
        if stopped(signals):
            return
        size = _change(later, (newest, edges[2, basket]), ahead, 1, tally, size)
        size = _change(later, (now, edges[1, basket]), ahead, -1, tally, size)
        size = _change(events, (now, edges[1, basket]), 0, 1, tally, size)
        size = _change(events, (oldest, edges[0, basket]), 0, -1, tally, size)
        oldest, now, newest = edges[0, basket], edges[1, basket], edges[2, basket]
        for at in range(size if len(out.codes) else 0):
            out.codes[unsigned(end + at)] = tally.members[at]
        end += size
        out.offsets[basket + 1] = end


@helper
def _change(
    events: Lists, span: tuple[int, int], shift: int, step: int, tally: Tally, size: int
) -> int:
    counts, places, members = tally
    for at in range(events.offsets[span[0]], events.offsets[span[1]]):
        item = events.codes[unsigned(at)] + shift
        if not counts[item]:
            places[item], members[size] = size, item
            size += 1
        counts[item] += step
        if not counts[item]:
            size -= 1
            members[places[item]], places[members[size]] = members[size], places[item]
    return size
