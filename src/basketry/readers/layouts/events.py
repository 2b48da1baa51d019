"""`layout="events"`: a basket for each moment, with what came before it and what comes after."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.feedback import plural
from basketry.kernels.reading.windows import Moments, count_up_to, mark_apart
from basketry.model.items import Windows
from basketry.model.timeline import Timeline
from basketry.model.transactions import UNWEIGHTED, Transactions
from basketry.model.windowing import windowed_baskets
from basketry.options.durations import spelled
from basketry.options.reading import Period, Reading
from basketry.readers.encode.assemble import assemble
from basketry.readers.encode.attributes import in_order, periods
from basketry.readers.encode.batch import Batch, check_total
from basketry.readers.encode.numbering import Numbering
from basketry.readers.layouts.event_log import Series, event_log
from basketry.readers.layouts.event_silences import stretches_of
from basketry.readers.sources import Source
from basketry.readers.transforms.steps import transformed
from basketry.runtime.arrays import Array
from basketry.runtime.context import guard, notes
from basketry.runtime.memory_guard import BASKET_BYTES, CELL_BYTES

_RUN_BYTES = 140  # The peak memory for each run of steps, and for each event, in `_in_steps`.


def event_windows(source: Source, reading: Reading) -> Transactions:
    if reading.window is None or reading.horizon is None:
        raise OptionError(
            "layout='events' needs to know how far to look back and ahead, as with window='10m' "
            "and horizon='5m'."
        )
    spans = Windows(reading.window, reading.horizon, reading.step, reading.onset)
    series = Series()
    log, hosts = _by_host(event_log(source, reading, series))
    events = Moments(*(log[name].to_numpy(writable=True) for name in ("per", "time")))
    moments, weights, trials = _moments(events, spans)
    edges = np.empty((3, len(trials)), np.int64)
    for shift, row in zip((-spans.window, 0, spans.horizon), edges, strict=True):
        count_up_to(events, moments, shift, row)

    optional = {f"{name}s": log.get_column(name, default=None) for name in ("label", "value")}
    batch = Batch(log["item"].cast(pl.String), **optional)
    listed = transformed(assemble([batch], reading), reading)
    held = log.estimated_size() + BASKET_BYTES * (len(log) + 2 * len(trials))
    most_cells = int(guard().budget - held) // CELL_BYTES
    data = windowed_baskets(
        Timeline(listed, events, moments, spans, edges, trials, most_cells), weights
    )
    ids = [hosts.gather(moments.hosts), pl.Series("time", moments.times).cast(pl.Datetime("us"))]
    return replace(
        data if spans.onset else data.without_unused(),  # No moment may precede some onsets.
        ids=pl.DataFrame(ids if hosts.count() else ids[1:]).to_struct(),
        attributes=_attributes(series.attributes_of(hosts), moments, reading.period),
    )


def _attributes(
    by_host: pl.DataFrame | None, moments: Moments, period: Period | None
) -> pl.DataFrame | None:
    if by_host is None and period is None:
        return None
    times = pl.Series("time", moments.times).cast(pl.Datetime("us"))
    columns = [*(() if by_host is None else by_host[moments.hosts]), times]
    return in_order([*columns, periods(times, period)] if period else columns)


def _by_host(log: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """The log by host and time, with a code for each `per`; and each code's host."""
    numbering = Numbering("host")
    numbers, hosts = numbering.number(log["per"]), numbering.values().alias("per")
    ranks = hosts.arg_sort().arg_sort().cast(pl.Int64)
    numbered, hosts = log.with_columns(per=ranks.gather(numbers)), hosts.sort()
    # Two sorts by one column are far quicker than one by both, as most logs are in order of time.
    return numbered.sort("time", maintain_order=True).sort("per", maintain_order=True), hosts


def _moments(events: Moments, spans: Windows) -> tuple[Moments, Array, Array]:
    """Each basket's host and time, its weight, and how many independent trials it counts as."""
    if not len(events.times):
        raise DataError(" ".join(["There is no event.", *notes()]))
    start, last = int(events.times.min()), int(events.times.max()) - spans.horizon
    if last < start:
        raise DataError(
            f"The log covers {(last + spans.horizon - start) / 1e6:,.12g} seconds, which is less "
            f"than horizon={spelled(spans.horizon)!r}. To apply rules to it, pass horizon=0."
        )
    if spans.step:
        moments, weights, trials = _in_steps(events, spans, spans.step, start, last)
    else:
        distinct = _distinct(events)
        moments, weights = _only(distinct, distinct.times <= last), UNWEIGHTED
        late = len(distinct.times) - len(moments.times)
        notes().count("Dropped", late, "basket", "whose horizon runs past the log's end.")
        trials = _thinned(moments, spans.window + spans.horizon)
    baskets = plural(int(weights.sum()) or len(trials), "basket")
    notes().say(
        f"Made {baskets} from {plural(len(events.times), 'event')}. Tests use the "
        f"{trials.sum():,} that do not overlap."
    )
    return moments, weights, trials


def _thinned(moments: Moments, gap: int) -> Array:
    """Mark moments whose baskets do not overlap, to serve as independent trials in tests.

    A greedy choice would take only the first of each burst, before its other events are in the
    window. So each is taken at random (seeded), with a lower chance the more they overlap.
    """
    trials = np.empty(len(moments.times), np.int64)
    mark_apart(moments, gap, np.ones(len(trials), bool), trials)
    chance = max(0.25, trials.sum() / max(1, len(trials)))
    mark_apart(moments, gap, np.random.default_rng(0).random(len(trials)) < chance, trials)
    return trials


def _in_steps(
    events: Moments, spans: Windows, step: int, start: int, last: int
) -> tuple[Moments, Array, Array]:
    """A run of steps with the same events in window and horizon is one basket with a weight."""
    steps, span = (last - start) // step + 1, spans.window + spans.horizon

    def step_from(times: Array) -> Array:
        rounded_up: Array = -((start - times) // step)
        return rounded_up.clip(None, steps)

    active = stretches_of(events, span)
    # Every window that holds an event is a basket, so omitting the others changes no confidence.
    opens, closes = step_from(active.firsts), step_from(active.lasts + spans.window)
    check_total((closes - opens).sum(dtype=float))
    inactive = steps * (int(events.hosts[-1]) + 1) - int((closes - opens).sum())
    notes().count("Left out", inactive, "step", "at which nothing was being logged.")

    # The numbering of steps runs on across stretches, so that one sort orders them all.
    offsets, changes = (closes - opens).cumsum() - closes, []
    for shift in (-spans.horizon, 0, spans.window):
        own, at = _distinct(Moments(active.of_events, step_from(events.times + shift)))
        changes.append((offsets[own] + at)[(opens[own] <= at) & (at < closes[own])])
    numbers = np.sort(np.concatenate(changes), kind="stable")
    numbers = numbers[np.diff(numbers, prepend=-1) != 0]
    guard().check(0, _RUN_BYTES * (len(numbers) + len(events.times)))
    stretches = np.searchsorted(offsets + closes, numbers, "right")
    begins = numbers - offsets[stretches]
    ends = np.where(np.diff(stretches, append=-1) == 0, np.roll(begins, -1), closes[stretches])

    # After a stretch's last event nothing can follow, so those baskets are not counted as trials.
    fair = np.clip(step_from(active.lasts + 1)[stretches], begins, ends)
    apart = -(-span // step)
    trials = -begins // apart - -fair // apart  # The multiples of `apart` in each run.
    return Moments(active.hosts[stretches], start + begins * step), ends - begins, trials


def _distinct(moments: Moments) -> Moments:
    changed = (np.diff(moments.hosts) != 0) | (np.diff(moments.times) != 0)
    return _only(moments, np.append(True, changed))


def _only(moments: Moments, keep: Array) -> Moments:
    return Moments(moments.hosts[keep], moments.times[keep])
