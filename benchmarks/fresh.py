"""Baskets of shapes that nobody has tuned to, since each run draws its own."""

import logging
import multiprocessing
import os
import secrets
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
import polars as pl

import basketry as bk
from benchmarks import tools
from benchmarks.comparing import WORTH_TIMING
from benchmarks.generate import generate
from benchmarks.timing import best, header, ratio, row, shown

_WORKLOADS = 20
_MOST_ITEMSETS = 500_000  # Beyond a cliff, PyFIM would take many minutes to list the rules.
_RULES = {"confidence": 0.8, "max_consequent": 1}


class Times(NamedTuple):
    peer: float
    ours: float
    one_thread: float


def fresh():
    """Draws workloads until PyFIM's search has taken over 100 ms on twenty."""
    own = ("Basketry", "Ratio", "One thread")
    header("Seed", "Baskets", "Count", "Search: PyFIM", *own, "Rules: PyFIM", *own, left=2)
    timed = {"The search": [], "Lists to rules": []}
    while len(timed["The search"]) < _WORKLOADS:
        seed = secrets.randbelow(10**6)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            shape, count, jobs = process.submit(_measure, seed).result()
        cells = []
        for kept, job in zip(timed.values(), jobs, strict=True):
            ratios = job.peer / job.ours, job.peer / job.one_thread
            kept += [ratios] * (job.peer > WORTH_TIMING)
            cells += [shown(job.peer), shown(job.ours), *map(ratio, ratios)]
        row(seed, shape, count, *cells)
    print("\nGeometric means and ranges, where PyFIM takes over 100 ms:\n")
    for name, kept in timed.items():
        both, one = map(_summary, zip(*kept, strict=True))
        print(f"- {name}, on {len(kept)} workloads: {both}, and on one thread {one}.")


def _summary(ratios):
    return f"{geometric_mean(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"


def _measure(seed):
    logging.getLogger("basketry").setLevel("ERROR")
    baskets = _drawn(seed)
    data = bk.load(baskets)
    count = _count(data, seed)
    search = _times(baskets, tools.pyfim_count, tools.basketry_count, count=count)
    search = search._replace(peer=search.peer - best(tools.pyfim_load(baskets, count)[0], 15, 0.3))
    rules = _times(baskets, tools.pyfim_rules, tools.basketry_rules, count=count, **_RULES)
    size, kind = len(data.lists.codes) / len(data), "texts" if seed % 2 else "integers"
    return f"{len(data):,} × {size:.0f} of {len(data.items):,} {kind}", count, (search, rules)


def _times(baskets, peer, ours, **options):
    """The peer's is that of the faster of its algorithms."""
    peers = [partial(peer, function=name) for name in ("fpgrowth", "eclat")]
    answers, times, cores = set(), [], os.sched_getaffinity(0)
    for tool, allowed in [*((tool, cores) for tool in (*peers, ours)), (ours, {min(cores)})]:
        os.sched_setaffinity(0, allowed)  # Basketry takes a thread for each core that it may use.
        call, answer_of = tool(baskets, **options)
        answers.add(answer_of(call()))
        times.append(best(call, 15, enough=0.6))
    os.sched_setaffinity(0, cores)
    if len(answers) > 1:
        sys.exit(f"The answers differ: {answers}")
    return Times(min(times[:2]), *times[2:])


def _drawn(seed):
    """Short or long, sparse or dense. An odd seed gives text, and an even one integers."""
    dice = np.random.default_rng(seed)

    def between(least, most):
        return round(least * (most / least) ** dice.random())

    size, items = between(5, 30), between(100, 50_000)
    shape = {"pattern_size": between(3, size), "items": items, "patterns": between(50, 5000)}
    baskets = generate(between(500_000, 3_000_000) // size, size, seed=seed, **shape)
    return baskets.cast(pl.List(pl.String if seed % 2 else pl.Int64)).to_list()


def _count(data, seed):
    """Falls until there are enough itemsets: from 10,000 to 200,000, by the seed."""
    enough, count = 10 ** np.random.default_rng([seed, 1]).uniform(4, 5.3), len(data) // 2
    while count > 5:
        itemsets = bk.count_itemsets(data, min_count=(lower := int(0.9 * count)))
        if itemsets >= enough:
            return lower if itemsets <= _MOST_ITEMSETS else count
        count = lower
    return count
