"""How fast a recommender is fitted and answers, and how fast and how varied `related` is."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl

import basketry as bk
from benchmarks.baselines import PENALTIES, ease, matrix
from benchmarks.hit_rates import SETS
from benchmarks.inputs import lists_of, path_of
from benchmarks.timing import as_flags, best, best_command, header, ratio, row, shown
from tests.recommend.naive_suggestions import popular_among, suggest
from tests.shops import JOURNEY, journey

_CARTS, _RULES, _CHECKED = 20_000, 300_000, 25
_SPEED = {
    "groceries.csv": {"min_count": 3},
    "retail.dat.gz": {"min_count": 11},
    "online_retail.csv.gz": {"min_count": 55, "max_size": 3},
    "chess.dat.gz": {"min_count": 700, "max_size": 4},
    "mushroom.dat.gz": {"min_count": 50, "max_size": 4},
}


def fitting(names=(*SETS, "Complete Journey", "wide_500k")):
    columns = "Baskets", "Items", "Rules", "Fit", "EASE, six penalties", "Ratio", "One cart"
    header("Data", *columns, "99th percentile", "Command", "Peak")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            path, options = (
                _journey_in(folder) if " " in name else (path_of(name), SETS.get(name, {}))
            )
            data = bk.load(path, **options)
            if len(data.table) > 3000:
                run = best_command(
                    "recommend", path, *as_flags(options), "--save", f"{folder}/r.parquet"
                )
                _fit(name.split(".")[0], data, run)


def _fit(name, data, run):
    seconds, recommender = best(partial(bk.Recommender, data)), bk.Recommender(data)
    carts = data.lists.select(np.arange(2000) * (len(data.lists) // 2000)).series(data.items)
    each = sorted(best(partial(recommender.recommend, cart), 1) for cart in carts.to_list())
    rival = "", ""
    if len(data.table) < 30_000:  # Its matrix must fit in memory.
        started, tried = time.perf_counter(), PENALTIES[: 1 if len(data.table) > 10_000 else None]
        for penalty in tried:
            ease(matrix(data.lists), penalty)
        theirs = (time.perf_counter() - started) * len(PENALTIES) / len(tried)
        rival = shown(theirs), ratio(theirs / seconds)
    sizes = (f"{len(part):,}" for part in (data, data.table, recommender.rules))
    answers = (f"{1000 * each[at]:.2f} ms" for at in (1000, 1980))
    row(
        name,
        *sizes,
        shown(seconds),
        *rival,
        *answers,
        shown(run.seconds),
        f"{run.peak / 1e6:,.0f} MB",
    )


def related():
    header(
        "Customers", "Rows", "`bk.related`", "Command", "Most often first", "For frosting", left=1
    )
    with tempfile.TemporaryDirectory() as folder:
        path, options = _journey_in(folder)
        for customer in (JOURNEY["customer"], False):
            given = options | {"customer": customer}
            seconds = best(partial(bk.related, path, **given))
            run = best_command("related", path, *as_flags(given), "-o", f"{folder}/related.csv")
            found = bk.related(path, **given).join(
                journey("products"), left_on="related", right_on="product_id", maintain_order="left"
            )
            firsts = found.filter(rank=1)["related"].value_counts(normalize=True)["proportion"]
            mixes = found.filter(pl.col("product_type") == "LAYER CAKE MIX", item=838396)["rank"]
            times = shown(seconds), shown(run.seconds)
            frosting = f"Cake mixes at {', '.join(map(str, mixes))}"
            row(
                "Known" if customer else "Unknown",
                f"{found.height:,}",
                *times,
                f"{firsts.max():.1%}",
                frosting,
            )


def _journey_in(folder):
    journey().write_parquet(path := Path(folder, "journey.parquet"))
    return path, JOURNEY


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
