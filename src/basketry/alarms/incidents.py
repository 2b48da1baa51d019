"""The incidents in a log of events, and what an alarm at each moment would amount to."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from basketry.kernels.reading.windows import Moments, count_up_to
from basketry.kernels.stats.alarms import count_alarms
from basketry.model.timeline import Timeline
from basketry.model.transactions import Transactions
from basketry.runtime.arrays import Array

DAY = 86_400 * 10**6

_FALSE, _LATE, _UNSCORED = -1, -2, -3


class Period(NamedTuple):
    """Moments from `first` to `last` are scored. Both are in microseconds."""

    first: int
    last: int

    @classmethod
    def of(cls, timeline: Timeline[Transactions]) -> Self:
        times = timeline.event_moments.times
        return cls(int(times.min()), int(times.max()) - timeline.windows.horizon)

    @property
    def days(self) -> float:
        return (self.last - self.first) / DAY


class Score(NamedTuple):
    incidents: int
    caught: int
    recall: float
    false_alarms: int
    false_alarms_per_day: float
    precision: float
    lead_seconds: float
    late_alarms: int

    @property
    def f1(self) -> float:
        return 2 * self.caught / max(1, self.incidents + self.caught + self.false_alarms)


@dataclass(frozen=True, eq=False)
class Incidents:
    timeline: Timeline[Transactions]
    period: Period
    count: int
    outcomes: Array
    """By basket: the number of the incident that an alarm there would catch, or why it has none."""
    leads: Array
    """By basket: how long before that incident it is."""
    lasts: Array
    """By basket: the last of the steps that it stands for."""

    @classmethod
    def of(cls, data: Transactions, faults: Array, quiet: int, period: Period) -> Self:
        """`faults` marks some events. One starts an incident if its host was so long `quiet`."""
        timeline = data.timeline
        assert timeline is not None
        (window, horizon, step, _), moments = timeline.windows, timeline.moments
        # A fault on no host stands at each end, so that every moment lies between two.
        hosts, times = (
            np.pad(own[faults], 1, constant_values=-1) for own in timeline.event_moments
        )
        is_onset = (np.diff(hosts, prepend=-1) != 0) | (np.diff(times, prepend=0) >= quiet)
        # An incident counts only if all the moments that could warn of it are scored.
        counted = (
            is_onset & (hosts >= 0) & (period.first + horizon <= times) & (times <= period.last)
        )

        before = np.empty(len(moments.times), np.int64)
        count_up_to(Moments(hosts[1:-1], times[1:-1]), moments, 0, before)
        after, leads = before + 1, times[before + 1] - moments.times
        recent = (hosts[before] == moments.hosts) & (moments.times - times[before] < window)
        follows = hosts[after] == moments.hosts
        outcomes = np.select(
            [
                (moments.times < period.first) | (moments.times > period.last),
                recent | (follows & ~is_onset[after]),
                ~follows | (leads > horizon),
                counted[after],
            ],
            [_UNSCORED, _LATE, _FALSE, after],
            _UNSCORED,
        )
        lasts = moments.times + (data.weights - 1) * step if step else moments.times
        return cls(timeline, period, int(counted.sum()), outcomes, leads, lasts)

    def score(self, baskets: Array) -> Score:
        """Of a warning that fires in these baskets, which are in order."""
        outcomes, (_, horizon, step, _) = self.outcomes[baskets], self.timeline.windows
        false, late = (
            count_alarms(self.timeline.moments, self.lasts, baskets[own], step or 1, horizon)
            for own in (outcomes == _FALSE, outcomes == _LATE)
        )
        _, earliest = np.unique(outcomes[outcomes >= 0], return_index=True)
        leads, caught = self.leads[baskets[outcomes >= 0][earliest]], len(earliest)
        return Score(
            self.count,
            caught,
            _ratio(caught, self.count),
            false,
            _ratio(false, self.period.days),
            _ratio(caught, caught + false),
            float(np.median(leads)) / 1e6 if caught else math.nan,
            late,
        )


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.inf * part
