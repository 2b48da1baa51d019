"""How good suggestions are, and how fast. Run it as `python -m benchmarks.recommending`."""

import logging
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import basketry as bk
from benchmarks.inputs import data_folder, lists_of
from tests.analysis.naive_suggestions import popular_among, suggest

_CARTS, _RULES, _CHECKED = 20_000, 300_000, 25
_SPEED = {
    "groceries.csv": {"min_count": 3},
    "retail.dat.gz": {"min_count": 11},
    "online_retail.csv.gz": {"min_count": 55, "max_size": 3},
    "chess.dat.gz": {"min_count": 700, "max_size": 4},
    "mushroom.dat.gz": {"min_count": 50, "max_size": 4},
}


def quality():
    msweb = {"test": data_folder() / "msweb_test.csv.gz", "basket": "user", "item": "area"}
    workloads = {
        "msweb_train.csv.gz": msweb,
        "groceries.csv": {},
        "online_retail.csv.gz": {"basket": "InvoiceNo", "item": "StockCode"},
        "retail.dat.gz": {},
        "BMS-WebView-2.dat.gz": {},
        "kosarak_100k.dat.gz": {},
    }
    print("\n### Hit rate at 5, with its 95% interval\n")
    print("| Data | Trials | Rules | Popularity | Cosine |\n| --- |" + " ---: |" * 4)
    for name, options in workloads.items():
        scores = bk.evaluate(data_folder() / name, **options)
        rates = (f"{row[1]:.1%} ({row[2]:.1%} to {row[3]:.1%})" for row in scores.rows())
        print(f"| {name.split('.')[0]} | {scores['trials'][0]:,} | {' | '.join(rates)} |")


def speed():
    print(f"\n### {_CARTS:,} carts against {_RULES:,} rules\n")
    print(
        "| Data | Index | All carts | One cart, median | 99th percentile | Command | Scan of one |"
    )
    print("| --- |" + " ---: |" * 6)
    for name, options in _SPEED.items():
        baskets = lists_of(name)
        rules = bk.rules(baskets, max_consequent=1, **options).sort("count", limit=_RULES)
        assert len(rules) == _RULES, (name, len(rules))
        carts = [baskets[at % len(baskets)] for at in range(_CARTS)]
        recommender = bk.Recommender(rules)
        each = sorted(_seconds(partial(recommender.recommend, cart), 1) for cart in carts[:5000])
        times = [
            _seconds(partial(bk.Recommender, rules)),
            _seconds(partial(recommender.recommend_all, carts)),
            median(each),
            each[len(each) * 99 // 100],
            _command(rules, carts),
            _scan(recommender, carts),
        ]
        cells = (f"{1000 * seconds:,.{2 * (seconds < 0.01)}f} ms" for seconds in times)
        print(f"| {name.split('.')[0]} | {' | '.join(cells)} |", flush=True)


def _seconds(call, runs=3):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


def _command(rules, carts):
    """From saved rules and a file of carts to a CSV file, in a new process."""
    with tempfile.TemporaryDirectory() as folder:
        rules.write(Path(folder, "rules.parquet"))
        Path(folder, "carts.csv").write_text("".join(",".join(cart) + "\n" for cart in carts))
        words = "recommend --rules rules.parquet --carts carts.csv --layout baskets -o out.csv"
        command = [sys.executable, "-m", "basketry", *words.split()]
        return _seconds(
            partial(subprocess.run, command, cwd=folder, capture_output=True, check=True)
        )


def _scan(recommender, carts):
    """Check some of the carts against a plain scan of the rules, and time that."""
    rules, found = list(recommender.rules), recommender.recommend_all(carts)
    popular, started = popular_among(rules), time.perf_counter()
    for at in range(0, _CARTS, _CARTS // _CHECKED):
        ours = found.filter(cart=at + 1)["item", "score", "antecedent", "count", "antecedent_count"]
        assert ours.rows() == suggest(rules, popular, carts[at], 5)
    return (time.perf_counter() - started) / _CHECKED


def main():
    logging.getLogger("basketry").setLevel("ERROR")
    quality()
    speed()


if __name__ == "__main__":
    main()
