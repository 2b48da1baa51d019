"""How long a report takes to write and to open."""

import tempfile
from pathlib import Path
from statistics import median

import basketry as bk
from benchmarks.inputs import path_of
from benchmarks.timing import best, best_command, header, row, shown
from tests.views.browsing import chromium, opened

_ONLINE = {"basket": "InvoiceNo", "item": "StockCode", "label": "Description", "quantity": False}
WORKLOADS = [
    ("groceries.csv", {}, {"min_count": 20, "min_confidence": 0.25}),
    ("online_retail.csv.gz", _ONLINE, {"min_count": 60, "min_confidence": 0.5}),
    ("retail.dat.gz", {}, {"min_count": 9, "min_confidence": 0.5}),
    ("chess.dat.gz", {}, {"min_count": 2400, "min_confidence": 0.9}),
]
_RUNS = 3


def _opening(browser, path):
    """From the start of navigation until every plot is drawn."""
    with opened(browser, path) as page:
        return page.evaluate("performance.now()") / 1000


def _row(browser, folder, name, reading, thresholds):
    rules = bk.rules(path_of(name), **reading, **thresholds)
    rules.write(saved := folder / "rules.parquet")
    page = saved.with_suffix(".html")
    times = [
        best(lambda: bk.report(rules, page)),
        best_command("report", saved).seconds,
        median(_opening(browser, page) for _ in range(_RUNS)),
    ]
    size = f"{page.stat().st_size / 1e6:.1f} MB"
    row(name.split(".")[0], f"{len(rules):,}", *map(shown, times), size)


def report():
    header("Data", "Rules", "`bk.report`", "`basketry report`", "Opening", "Size")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for workload in WORKLOADS:
            _row(browser, Path(folder), *workload)
