"""Sequential patterns and rules, beside rusket and SPMF."""

import math
import multiprocessing
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import polars as pl

import basketry as bk
from benchmarks.generate import generate
from benchmarks.inputs import path_of
from benchmarks.spmf import spmf
from benchmarks.timing import best, command, header, ratio, row, shown

_PATIENCE, _LEAST_WAIT = 15, 4  # A peer gets so many times our time, and at least these seconds.
_JAVA_START = 1.5  # Seconds beyond that, for what SPMF's clock leaves out.
_SEQUENCES = 1_000_000

_PATTERNS = [
    ("sign", 73),
    ("sign", 37),
    ("leviathan", 58),
    ("fifa", 2600),
    ("msnbc", 320),
    ("kosarak70k", 95),
    ("online_retail", 55),
]
_CLOSED = {"CM-ClaSP": [], "CloSpan": [], "CloFast": []}
_KINDS = [  # Each of SPMF's algorithms with its parameters after the support.
    ("sign", {"min_count": 73, "kind": "closed"}, _CLOSED | {"BIDE+": []}),  # It fails on the next.
    ("online_retail", {"min_count": 55, "kind": "closed"}, _CLOSED),
    ("sign", {"min_count": 73, "kind": "maximal"}, {"VMSP": []}),
    ("online_retail", {"min_count": 55, "kind": "maximal"}, {"VMSP": []}),
    ("sign", {"min_count": 15, "max_gap": 3}, {"SPAM": [1, 999, 3]}),
    ("fifa", {"min_count": 300, "max_gap": 3}, {"SPAM": [1, 999, 3]}),
    ("online_retail", {"min_count": 44, "max_gap": 2}, {"SPAM": [1, 999, 2]}),
    ("sign", {"top": 1000}, {"TKS": []}),
    ("online_retail", {"top": 1000}, {"TKS": []}),
    ("sign", {"min_count": 219, "min_confidence": 0.75}, {"ERMiner": [0.75], "RuleGrowth": [0.75]}),
    (
        "online_retail",
        {"min_count": 65, "min_confidence": 0.5},
        {"ERMiner": [0.5], "RuleGrowth": [0.5]},
    ),
]


@cache
def _loaded(name):
    return bk.load(path_of(f"{name}.seq"))


def _rusket(data, count, rows, limit=None):
    """Infinite if an element has several items, which it cannot take, and None past the limit."""
    starts, codes = data.sequences.starts.astype(np.uintp), data.sequences.elements.codes
    if len(codes) > starts[-1]:
        return math.inf
    with multiprocessing.get_context("spawn").Pool(1) as process:
        process.apply(_time_rusket, (starts[:2], codes[: starts[1]], 2))
        call = process.apply_async(_time_rusket, (starts, codes, count))
        call.wait(limit and limit + 1)
        if limit and not call.ready():
            return None
        seconds, found = call.get()
    assert found == rows
    return seconds


def _time_rusket(starts, codes, count):
    """Its compiled function alone, on arrays that are ready."""
    from rusket._rusket import prefixspan_mine_py

    started = time.perf_counter()
    counts, _ = prefixspan_mine_py(starts, codes, count, None)
    return time.perf_counter() - started, len(counts)


def _spmf(name, options, algorithms, limit, rows):
    """The time of the best algorithm, or the limit if none finishes; and a cell that says so."""
    first = options.get("top") or f"{(options['min_count'] - 0.5) / len(_loaded(name)):.9f}"
    cell = f"over {shown(limit)}"
    for algorithm, others in algorithms.items():
        mined = spmf(algorithm, path_of(f"{name}.seq"), first, *others, limit=limit + _JAVA_START)
        if mined and mined.seconds < limit:
            found = len(set(mined.lines))
            differs = f", {found:,} rows" if found != rows else ""
            limit, cell = mined.seconds, f"{shown(mined.seconds)} ({algorithm}{differs})"
    return limit, cell


def patterns(workloads=_PATTERNS):
    header("Data", "Count", "Patterns", "Basketry", "rusket", "SPMF", "Best peer ÷ Basketry")
    ratios = []
    for name, count in workloads:
        mine = partial(bk.sequences, _loaded(name), min_count=count)
        rows, ours = len(mine()), best(mine)
        rusket = _rusket(_loaded(name), count, rows)
        limit = rusket if rusket < math.inf else max(_PATIENCE * ours, _LEAST_WAIT)
        algorithms = {"PrefixSpan": [], "CM-SPADE": []}
        fastest, cell = _spmf(name, {"min_count": count}, algorithms, limit, rows)
        ratios.append(fastest / ours)
        peer, over = (shown(rusket), "") if rusket < math.inf else ("", "over " * ("over" in cell))
        row(name, f"{count:,}", f"{rows:,}", shown(ours), peer, cell, over + ratio(ratios[-1]))
    row("Geometric mean", *[""] * 5, ratio(geometric_mean(ratios)))


def kinds(workloads=_KINDS):
    header("Data", "Options", "Rows", "Basketry", "SPMF's best", "SPMF ÷ Basketry", left=2)
    for name, options, algorithms in workloads:
        verb = bk.sequential_rules if "min_confidence" in options else bk.sequences
        mine = partial(verb, _loaded(name), **options)
        rows, ours = len(mine()), best(mine)
        theirs, cell = _spmf(name, options, algorithms, max(_PATIENCE * ours, _LEAST_WAIT), rows)
        asked = ", ".join(f"{option}={value}" for option, value in options.items())
        over = "over " * ("over" in cell)
        row(name, f"`{asked}`", f"{rows:,}", shown(ours), cell, over + ratio(theirs / ours))


def clicks(sequences=_SEQUENCES, pages=20_000, links=6):
    """Walks of ten pages on average. A page links to a few others, mostly to popular ones."""
    dice = np.random.default_rng(1)
    popularity = 1 / np.arange(5, pages + 5)
    draw = partial(dice.choice, pages, p=popularity / popularity.sum())
    targets, walkers, at, steps = draw((pages, links)), np.arange(sequences), draw(sequences), []
    while len(walkers):
        steps.append(pl.DataFrame({"who": walkers, "time": len(steps), "item": at}))
        stays = dice.random(len(walkers)) < 0.9
        walkers, at = walkers[stays], at[stays]
        link = targets[at, (dice.geometric(0.4, len(at)) - 1) % links]
        at = np.where(dice.random(len(at)) < 0.85, link, draw(len(at)))
    return pl.concat(steps)


def orders(sequences=_SEQUENCES):
    """Customers with four of the generator's small baskets each, on average."""
    lengths = 1 + np.random.default_rng(1).poisson(3, sequences)
    who = np.repeat(np.arange(sequences), lengths)
    baskets = pl.DataFrame({"who": who, "item": generate(len(who), size=3, pattern_size=2)})
    return baskets.with_row_index("time").explode("item", empty_as_null=False)


def million():
    header("Data", "Options", "Items", "Rows", "Basketry", "rusket", "Command", "Its peak", left=2)
    workloads = {
        clicks: [{"min_count": 100}, {"min_count": 20, "max_gap": 1}],
        orders: [{"min_count": 100}, {"min_count": 100, "min_confidence": 0.02}],
    }
    for make, choices in workloads.items():
        with tempfile.TemporaryDirectory() as folder:
            path, out = Path(folder, "events.parquet"), Path(folder, "out.parquet")
            make().write_parquet(path)
            columns = {"layout": "sequences", "per": "who", "time": "time", "item": "item"}
            data = bk.load(path, **columns)
            for options in choices:
                verb = "sequential_rules" if "min_confidence" in options else "sequences"
                mine = partial(getattr(bk, verb), data, **options)
                found = []
                ours = best(lambda: found.append(len(mine())), 2)  # noqa: B023
                rows, limit, peer = found[0], 10 * ours, math.inf
                if len(options) == 1:
                    peer = _rusket(data, options["min_count"], rows, limit)
                flags = (f"--{name}={value}" for name, value in (columns | options).items())
                run = command(*(w.replace("_", "-") for w in (verb, *flags)), path, "-o", out)
                row(
                    make.__name__,
                    "`" + ", ".join(f"{name}={value}" for name, value in options.items()) + "`",
                    f"{len(data.sequences.elements.codes):,}",
                    f"{rows:,}",
                    shown(ours),
                    f"over {shown(limit)}" if peer is None else shown(peer) * (peer < math.inf),
                    shown(run.seconds),
                    f"{run.peak / 1e6:,.0f} MB",
                )
