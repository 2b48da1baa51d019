"""How long a report takes to write and to open. Run it with `python -m benchmarks.report`."""

import logging
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import basketry as bk
from benchmarks.inputs import path_of
from tests.views.browsing import chromium, opened

_ONLINE = {"basket": "InvoiceNo", "item": "StockCode", "label": "Description"}
WORKLOADS = [
    ("groceries.csv", {}, {"min_count": 20, "min_confidence": 0.25}),
    ("online_retail.csv.gz", _ONLINE, {"min_count": 60, "min_confidence": 0.5}),
    ("retail.dat.gz", {}, {"min_count": 9, "min_confidence": 0.5}),
    ("chess.dat.gz", {}, {"min_count": 2400, "min_confidence": 0.9}),
]
_RUNS = 3


def _seconds(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def _opening(browser, path):
    """From the start of navigation until every plot is drawn."""
    with opened(browser, path) as page:
        return page.evaluate("performance.now()") / 1000


def _row(browser, folder, name, reading, thresholds):
    rules = bk.rules(path_of(name), **reading, **thresholds)
    rules.write(saved := folder / "rules.parquet")
    page = saved.with_suffix(".html")
    command = [sys.executable, "-m", "basketry", "report", saved]
    ways = [
        lambda: _seconds(lambda: bk.report(rules, page)),
        lambda: _seconds(lambda: subprocess.run(command, check=True, capture_output=True)),
        lambda: _opening(browser, page),
    ]
    times = [f"{median(way() for _ in range(_RUNS)):.2f} s" for way in ways]
    size = f"{page.stat().st_size / 1e6:.1f} MB"
    return " | ".join([name.split(".")[0], f"{len(rules):,}", *times, size])


def main():
    logging.getLogger("basketry").setLevel("ERROR")
    print("| Data | Rules | `bk.report` | `basketry report` | Opening | Size |")
    print("|---|---:|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for workload in WORKLOADS:
            print(f"| {_row(browser, Path(folder), *workload)} |", flush=True)


if __name__ == "__main__":
    main()
