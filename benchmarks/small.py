"""Many calls on a few baskets each, as when each customer is mined apart."""

import multiprocessing
import os
import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from unittest import mock

import polars as pl

import basketry as bk
from benchmarks import tools
from benchmarks.timing import best, header, row, shown
from tests import shops

_CUSTOMERS, _MANY_CUSTOMERS = 200, 10_000
_RULES = {"min_count": 2, "min_confidence": 0.5}
_TINY = "40 baskets of text"


def small():
    header("Each customer has", "Call", "Basketry", "PyFIM", left=2)
    texts, numbers = _customers(_CUSTOMERS, "Item {}".format), _customers(_CUSTOMERS, int)
    frames = list(map(_order_lines, texts))
    named = _RULES | {"basket": "order", "item": "item"}
    _alone(_TINY, "`rules`", texts, _RULES)
    _rules(_TINY, texts, count=2)
    _rules("40 baskets of integers", numbers, count=2)
    for kind in "all", "closed", "maximal":
        jobs = tools.basketry_itemsets, tools.pyfim_itemsets
        _beside_pyfim(_TINY, f"`itemsets`, {kind}", texts, *jobs, count=2, kind=kind)
    _alone(_TINY, "`rules`, no thresholds", texts, {})
    _alone("A Polars frame of those", "`rules`, columns named", frames, named)
    _alone("A Polars frame of those", "`rules`, columns found", frames, _RULES)
    _rules("A household's baskets", _households(), count=3)

    spawned = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as cache:
        empty = {"BASKETRY_CACHE": cache, "BASKETRY_ALWAYS_COMPILE": ""}
        with mock.patch.dict(os.environ, empty), ProcessPoolExecutor(1, spawned) as process:
            whole, last = process.submit(_from_the_start).result()
    print(
        f"\nWith an empty cache, `rules` for {_MANY_CUSTOMERS:,} customers takes {shown(whole)}, "
        f"and each of the last thousand calls {_milliseconds(last)}."
    )


def _customers(number, item):
    """Each has 40 baskets, with one to five of 15 items."""
    draw = random.Random(1)
    return [
        [list(map(item, draw.sample(range(15), draw.randint(1, 5)))) for _ in range(40)]
        for _ in range(number)
    ]


def _order_lines(baskets):
    lines = [(order, item) for order, basket in enumerate(baskets) for item in basket]
    return pl.DataFrame(lines, ["order", "item"], orient="row")


def _households():
    baskets = shops.journey().group_by("household_id", "basket_id").agg("product_id")
    households = baskets.sort("basket_id").group_by("household_id").agg("product_id")
    return households.sort("household_id")["product_id"].head(_CUSTOMERS).to_list()


def _rules(name, customers, count):
    jobs, call = (tools.basketry_rules, tools.pyfim_rules), "`rules`, one consequent"
    _beside_pyfim(name, call, customers, *jobs, count=count, confidence=0.5, max_consequent=1)


def _beside_pyfim(name, call, customers, ours, theirs, **options):
    times, answers = [], []
    for tool in ours, *(partial(theirs, function=own) for own in ("fpgrowth", "eclat")):
        jobs = [tool(baskets, **options) for baskets in customers]
        answers.append([answer_of(mine()) for mine, answer_of in jobs])
        times.append(_each([mine for mine, _ in jobs]))
    if any(answer != answers[0] for answer in answers):
        sys.exit(f"The answers of {call} on {name} differ.")
    row(name, call, _milliseconds(times[0]), _milliseconds(min(times[1:])))


def _alone(name, call, customers, options):
    calls = [partial(_mine, baskets, options) for baskets in customers]
    row(name, call, _milliseconds(_each(calls)), "")


def _mine(baskets, options):
    return bk.rules(baskets, **options).to_polars()


def _each(calls):
    return best(lambda: [len(call()) for call in calls], runs=5) / len(calls)


def _from_the_start():
    customers, ends = _customers(_MANY_CUSTOMERS, "Item {}".format), [time.perf_counter()]
    for baskets in customers:
        _mine(baskets, _RULES)
        ends.append(time.perf_counter())
    return ends[-1] - ends[0], (ends[-1] - ends[-1001]) / 1000


def _milliseconds(seconds):
    return f"{1000 * seconds:.2f} ms"
