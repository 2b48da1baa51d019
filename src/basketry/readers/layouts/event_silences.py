"""When each host was logging. Steps outside those times are no evidence of anything.

Counted as baskets, they would make every two events look related: both are absent from all of them.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.kernels.reading.windows import Moments
from basketry.runtime.arrays import Array

_SILENCE = 8  # A silence is this many usual pauses. Of random pauses, 1 in 65,000 is as long.
_ENOUGH_PAUSES = 8


class Stretches(NamedTuple):
    """The times of activity, by host and then by time."""

    hosts: Array
    firsts: Array
    lasts: Array
    of_events: Array
    """The number of each event's stretch."""


def stretches_of(events: Moments, span: int) -> Stretches:
    """A host is active from its first event to its last, except in silences.

    A silence is a pause that is longer than a basket's span, and far longer than the host's usual.
    """
    starts = np.append(True, np.diff(events.hosts) != 0)
    pauses = _pauses(events, span)
    # If a host has few pauses, all may be silences. So the usual pause of all hosts caps its own.
    overall = pauses.select(_usual_pause()).item()
    usual = pauses.group_by("host").agg(usual=_usual_pause(), few=pl.len() < _ENOUGH_PAUSES)
    limit = pl.when("few").then(pl.col("usual").clip(None, overall)).otherwise("usual")
    silences = pauses.join(usual, "host").filter(
        pl.col("length") > span, pl.col("length") // _SILENCE > limit
    )
    starts[silences["next"].to_numpy()] = True
    ends = np.roll(starts, -1)
    return Stretches(
        events.hosts[starts], events.times[starts], events.times[ends], starts.cumsum() - 1
    )


def _pauses(events: Moments, span: int) -> pl.DataFrame:
    """Cuts time into slots of one span, and gives the pause after each slot's last event.

    So the short pauses inside a burst do not make the quiet between bursts look unusual. A busy
    slot weighs a little more, or else a few stray times could outvote a short log.
    """
    same_host = np.diff(events.hosts) == 0
    nexts = 1 + np.flatnonzero(~same_host | (np.diff(events.times // span) != 0))
    pauses = {
        "next": nexts,
        "host": events.hosts[nexts],
        "length": events.times[nexts] - events.times[nexts - 1],
        "weight": np.frexp(np.diff(nexts, prepend=0))[1].astype(np.int64),  # 1 + log2(events)
    }
    return pl.DataFrame(pauses).filter(same_host[nexts - 1]).sort("length")


def _usual_pause() -> pl.Expr:
    """The upper quartile, among pauses that are sorted by length."""
    weight = pl.col("weight")
    return pl.col("length").filter(4 * weight.cum_sum() >= 3 * weight.sum()).first()
