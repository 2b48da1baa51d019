"""Calls with no thresholds: on inputs that invite a flood, and on every public file."""

import logging
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import basketry as bk
from benchmarks.inputs import data_folder
from benchmarks.measure import memory_of
from benchmarks.timing import header, row

MOST_SECONDS, MOST_BYTES = 5, 2e9


def kit(dice, baskets=10_000, items=25):
    """Sparse baskets, of which one in twenty also holds one large set."""
    whole = list(range(1000, 1000 + items))
    return [
        dice.integers(1000, size=5).tolist() + whole * (dice.random() < 0.05)
        for _ in range(baskets)
    ]


def numbers(dice, rows=2_000, columns=50):
    """Five hidden factors tie the columns together."""
    values = dice.normal(size=(rows, 5)) @ dice.normal(size=(5, columns))
    return pl.DataFrame(values + dice.normal(size=(rows, columns)), orient="row")


def noise(dice, rows=2_000, columns=50):
    return pl.DataFrame(dice.normal(size=(rows, columns)), orient="row")


def survey(dice, rows=1_000, columns=50, blanks=0.05):
    """Answers on a scale of five, with some left blank."""
    steps = np.digitize(numbers(dice, rows, columns).to_numpy(), [-2, -0.6, 0.6, 2])
    answers = np.array(["never", "seldom", "sometimes", "often", "always", ""])
    cells = answers[np.where(dice.random(steps.shape) < blanks, 5, steps)]
    return pl.DataFrame({f"q{at}": column for at, column in enumerate(cells.T)}).select(
        pl.all().replace("", None)
    )


def long_baskets(dice, baskets=500, size=3_000):
    return [dice.choice(3 * size, size, replace=False).tolist() for _ in range(baskets)]


def million_items(dice, baskets=300_000, size=10):
    """Half of the lines are of common items, and the others are spread over a long tail."""
    lines = baskets * size
    tail = dice.integers(1_500_000, size=lines)
    items = np.where(dice.random(lines) < 0.5, dice.zipf(1.3, lines) % 50_000, tail)
    return pl.DataFrame({"basket": np.arange(lines) // size, "item": items})


VERBS = {
    "rules": bk.rules,
    "discover": bk.discover,
    "evaluate": bk.evaluate,
    "related": bk.related,
    "substitutes": bk.substitutes,
    "next_visit": bk.next_visit,
    "compare": partial(bk.compare, period="quarter"),
    "bundles": bk.bundles,
}
OF_TABLES, OF_BASKETS, OF_CUSTOMERS = list(VERBS)[:2], list(VERBS)[:5], list(VERBS)[:7]
TABLE = OF_TABLES, {"layout": "table"}
BASKETS = OF_BASKETS, {}


def _lines(verbs, *columns):
    names = "basket", "item", "customer", "time", "amount"
    return list(verbs), dict(zip(names, columns, strict=False))


GENERATED = {
    "kit": (kit, *BASKETS),
    "2,000 × 50 numbers": (numbers, *TABLE),
    "2,000 × 50 of noise": (noise, *TABLE),
    "2,000 × 200 numbers": (partial(numbers, columns=200), *TABLE),
    "survey with blanks": (survey, *TABLE),
    "baskets of 3,000": (long_baskets, *BASKETS),
    "a million items": (million_items, *_lines(OF_BASKETS, "basket", "item")),
}
PUBLIC = {
    "online_retail.csv.gz": _lines(
        VERBS, "InvoiceNo", "StockCode", "CustomerID", "InvoiceDate", "Quantity * UnitPrice"
    ),
    "superstore.xlsx": _lines(
        VERBS, "Order ID", "Sub-Category", "Customer ID", "Order Date", "Sales"
    ),
    "Groceries_dataset.csv": _lines(
        OF_CUSTOMERS, ["Member_number", "Date"], "itemDescription", "Member_number", "Date"
    ),
    "msweb_*.csv.gz": _lines(OF_BASKETS, "user", "area"),
    "access.log.gz": (OF_BASKETS, {"layout": "weblog"}),
    "bgl_events.csv": (
        OF_TABLES,
        {
            "layout": "events",
            "time": "Timestamp",
            "item": "EventId",
            "window": "1h",
            "horizon": "1h",
        },
    ),
    "adult.csv.gz": TABLE,
    "*_split.csv.gz": TABLE,
    "*.util.gz": ([*OF_BASKETS, "bundles"], {}),
    **dict.fromkeys(["*.dat.gz", "*.arff.gz", "*.seq.gz", "Market_*", "Bread*"], BASKETS),
    **dict.fromkeys(["groceries.csv", "groceries_onehot.csv.gz"], BASKETS),
}


def inputs():
    files = {
        path.name: (path, *how)
        for pattern, how in PUBLIC.items()
        for path in sorted(data_folder().glob(pattern))
    }
    return GENERATED | files


def no_thresholds():
    header("Data", *VERBS, "Peak")
    over = []
    for name in inputs():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            seconds, peak = process.submit(timed, name).result()
        cells = (f"{seconds[verb]:.1f} s" if verb in seconds else "" for verb in VERBS)
        row(name.removesuffix(".gz"), *cells, f"{peak / 1e6:,.0f} MB")
        over += [name] * (max(seconds.values()) > MOST_SECONDS or peak > MOST_BYTES)
    print(f"\nOver {MOST_SECONDS} s or 2 GB: {', '.join(over) or 'none'}.")


def timed(name):
    """One run of each verb that applies, with the loading. And the highest memory of any."""
    logging.getLogger("basketry").setLevel("ERROR")
    source, verbs, options = inputs()[name]
    source = source if isinstance(source, Path) else source(np.random.default_rng(2))
    seconds = {}
    for verb in verbs:
        started = time.perf_counter()
        VERBS[verb](source, **options)
        seconds[verb] = time.perf_counter() - started
    return seconds, memory_of("VmHWM")
