"""`layout="events"`: a basket for each moment, with what came before it and what comes after."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.feedback import plural
from basketry.kernels.arrays import Array
from basketry.kernels.crew import Crew
from basketry.kernels.windows import Moments, count_up_to, mark_apart
from basketry.model.items import Windows
from basketry.model.timeline import Timeline
from basketry.model.transactions import UNWEIGHTED, Transactions
from basketry.readers.assemble import assemble
from basketry.readers.batch import Batch, check_total
from basketry.readers.durations import microseconds
from basketry.readers.options import Reading
from basketry.readers.records import event_records


def read_events(source: Any, reading: Reading, crew: Crew) -> Transactions:
    if reading.window is None or reading.horizon is None:
        raise OptionError(
            "layout='events' needs to know how far to look back and ahead, as with window='10m' "
            "and horizon='5m'."
        )
    reading.refuse(
        "layout='events'",
        "basket",
        "columns",
        "weight",
        "item_separator",
        "item_names",
        "max_basket_size",
    )
    spans = Windows(
        microseconds("window", reading.window),
        microseconds("horizon", reading.horizon),
        None if reading.step is None else microseconds("step", reading.step),
    )
    records, hosts = _by_host(event_records(source, reading))
    events = Moments(*(records[name].to_numpy(writable=True) for name in ("per", "time")))
    moments, weights, trials = _moments(events, spans, reading)
    edges = np.empty((3, len(trials)), np.int64)
    for shift, row in zip((-spans.window, 0, spans.horizon), edges, strict=True):
        count_up_to(events, moments, shift, row)

    optional = {f"{name}s": records.get_column(name, default=None) for name in ("label", "value")}
    listed = assemble([Batch(records["item"], **optional)], reading, crew)
    data = Timeline(listed, spans, edges, trials).baskets(weights, crew)
    ids = [hosts.gather(moments.hosts), pl.Series("time", moments.times).cast(pl.Datetime("us"))]
    return replace(
        data.without_unused(crew),
        ids=pl.DataFrame(ids[not hosts.count() :]).to_struct(),
        notes=listed.notes,
    )


def _by_host(records: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """The records in order, with a number for each `per`; and what the numbers stand for."""
    hosts = records["per"].unique().sort()
    numbers = pl.col("per").replace_strict(hosts, np.arange(len(hosts)), return_dtype=pl.Int64)
    numbered = records.with_columns(per=numbers if hosts.count() else pl.lit(0, pl.Int64))
    return numbered.sort("per", "time", maintain_order=True), hosts


def _moments(events: Moments, spans: Windows, reading: Reading) -> tuple[Moments, Array, Array]:
    """When the baskets are, with their weights and trials."""
    if not len(events.times):
        raise DataError(" ".join(["There is no event.", *reading.notes]))
    start, last = int(events.times.min()), int(events.times.max()) - spans.horizon
    if last < start:
        raise DataError(
            f"The log covers {(last + spans.horizon - start) / 1e6:,g} seconds, which is less than "
            f"horizon={reading.horizon!r}."
        )
    if spans.step:
        moments, weights, trials = _on_a_grid(events, spans, spans.step, start, last)
    else:
        distinct = _distinct(events)
        moments, weights = _only(distinct, distinct.times <= last), UNWEIGHTED
        late = len(distinct.times) - len(moments.times)
        reading.notes.count("Dropped", late, "basket", "whose horizon runs past the log's end.")
        trials = _thinned(moments, spans.window + spans.horizon)
    baskets = plural(int(weights.sum()) or len(trials), "basket")
    reading.notes.say(
        f"Made {baskets} from {plural(len(events.times), 'event')}. Tests use the "
        f"{trials.sum():,} that do not overlap."
    )
    return moments, weights, trials


def _thinned(moments: Moments, gap: int) -> Array:
    """Mark a series of moments that do not overlap, with no regard to what follows each.

    Taking all that can be had would take only the first of each burst, before its other events
    are in the window. So each is taken by a seeded chance, the lower the more they overlap.
    """
    trials = np.empty(len(moments.times), np.int64)
    mark_apart(moments, gap, np.ones(len(trials), bool), trials)
    chance = max(0.25, trials.sum() / max(1, len(trials)))
    mark_apart(moments, gap, np.random.default_rng(0).random(len(trials)) < chance, trials)
    return trials


def _on_a_grid(
    events: Moments, spans: Windows, step: int, start: int, last: int
) -> tuple[Moments, Array, Array]:
    """A run of steps in which no event comes into view or leaves it is one basket with a weight."""
    steps, hosts = (last - start) // step + 1, np.arange(events.hosts[-1] + 1)
    check_total(steps * len(hosts))
    changes: Iterable[Array] = (
        -((start - events.times - shift) // step) for shift in (-spans.horizon, 0, spans.window)
    )
    firsts = pl.DataFrame(
        {
            "host": np.concatenate([hosts, np.tile(events.hosts, 3)]),
            "step": np.concatenate([np.zeros_like(hosts), *changes]).clip(0),
        }
    )
    firsts = firsts.filter(pl.col("step") < steps).sort("host", "step")
    hosts, begins = _distinct(Moments(*(column.to_numpy() for column in firsts)))
    ends = np.where(np.diff(hosts, append=-1) == 0, np.roll(begins, -1), steps)
    apart = -(-(spans.window + spans.horizon) // step)
    trials = -begins // apart - -ends // apart  # The multiples of `apart` in each run.
    return Moments(hosts, start + begins * step), ends - begins, trials


def _distinct(moments: Moments) -> Moments:
    changed = (np.diff(moments.hosts) != 0) | (np.diff(moments.times) != 0)
    return _only(moments, np.append(True, changed))


def _only(moments: Moments, keep: Array) -> Moments:
    return Moments(moments.hosts[keep], moments.times[keep])
