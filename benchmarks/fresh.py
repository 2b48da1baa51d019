"""Baskets of shapes that nobody has tuned to, since each run draws its own."""

import secrets

import numpy as np

import basketry as bk
from benchmarks.comparing import compare
from benchmarks.inputs import lists_of

_WORKLOADS = 20


def fresh(suite, **options):
    """Runs a suite's tools on new workloads. A workload's name has the seed that makes it."""
    names = [f"fresh_{secrets.randbelow(10**6)}" for _ in range(_WORKLOADS)]
    compare(suite._replace(workloads=[(name, {"count": _count(name)} | options) for name in names]))


def _count(name):
    """Falls until there are enough itemsets: from 10,000 to 200,000, by the seed."""
    enough = 10 ** np.random.default_rng([int(name.removeprefix("fresh_")), 1]).uniform(4, 5.3)
    data = bk.load(lists_of(name))
    count = len(data) // 2
    while count > 5 and bk.count_itemsets(data, min_count=count) < enough:
        count = int(0.9 * count)
    return count
