"""How good suggestions are, and how fast."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import basketry as bk
from benchmarks.inputs import data_folder, lists_of
from benchmarks.timing import best, header, row
from tests.recommend.naive_suggestions import popular_among, suggest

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
        "online_retail.csv.gz": {"basket": "InvoiceNo", "item": "StockCode", "quantity": False},
        "retail.dat.gz": {},
        "BMS-WebView-2.dat.gz": {},
        "kosarak_100k.dat.gz": {},
    }
    header("Data", "Trials", "Rules", "Popularity", "Cosine")
    for name, options in workloads.items():
        scores = bk.evaluate(data_folder() / name, **options)
        rates = ("{1:.1%} ({2:.1%} to {3:.1%})".format(*score) for score in scores.rows())
        row(name.split(".")[0], f"{scores['trials'][0]:,}", *rates)


def speed():
    header("Data", "Index", "All carts", "One cart", "99th percentile", "Command", "Scan of one")
    for name, options in _SPEED.items():
        baskets = lists_of(name)
        rules = bk.rules(baskets, max_consequent=1, **options).sort("count", limit=_RULES)
        assert len(rules) == _RULES, (name, len(rules))
        carts = [baskets[at % len(baskets)] for at in range(_CARTS)]
        recommender = bk.Recommender(rules)
        each = sorted(best(partial(recommender.recommend, cart), 1) for cart in carts[:5000])
        times = [
            best(partial(bk.Recommender, rules)),
            best(partial(recommender.recommend_all, carts)),
            median(each),
            each[len(each) * 99 // 100],
            _command(rules, carts),
            _scan(recommender, carts),
        ]
        cells = (f"{1000 * seconds:,.{2 * (seconds < 0.01)}f} ms" for seconds in times)
        row(name.split(".")[0], *cells)


def _command(rules, carts):
    """From saved rules and a file of carts to a CSV file, in a new process."""
    with tempfile.TemporaryDirectory() as folder:
        rules.write(Path(folder, "rules.parquet"))
        Path(folder, "carts.csv").write_text("".join(",".join(cart) + "\n" for cart in carts))
        words = "recommend --rules rules.parquet --carts carts.csv --layout baskets -o out.csv"
        command = [sys.executable, "-m", "basketry", *words.split()]
        return best(partial(subprocess.run, command, cwd=folder, capture_output=True, check=True))


def _scan(recommender, carts):
    """Check some of the carts against a plain scan of the rules, and time that."""
    rules, found = list(recommender.rules), recommender.recommend_all(carts)
    popular, started = popular_among(rules), time.perf_counter()
    for at in range(0, _CARTS, _CARTS // _CHECKED):
        ours = found.filter(cart=at + 1)["item", "score", "antecedent", "count", "antecedent_count"]
        assert ours.rows() == suggest(rules, popular, carts[at], 5)
    return (time.perf_counter() - started) / _CHECKED
