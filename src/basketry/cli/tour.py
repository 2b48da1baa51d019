"""Uses each feature once on a small made-up shop, so that all the kernels come to be compiled.

A kernel is compiled for the types of its arguments, and only a real call knows those.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import basketry as bk
from basketry.kernels.rules.measures import MEASURES

_LINES: dict[str, Any] = {"basket": "Order", "item": "Product"}
_REQUEST = '10.0.0.1 - - [01/Jan/2024:10:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "Mozilla/5.0"\n'


def tour(folder: Path) -> Iterator[object]:
    """The result of each call. It writes some files in the folder."""
    lines = _order_lines()
    data = bk.load(lines, **_LINES, customer="Customer", time="Time", group="Store", amount="Price")
    plain = bk.load(lines, **_LINES, customer=False)
    yield from _loading(lines, folder)
    yield from _mining(plain, folder)
    yield from _findings(data, plain)
    yield from _tables(lines)
    yield from _in_time(data, lines)


def _order_lines() -> pl.DataFrame:
    """Jam goes with bread, brushes follow paint, and each basket has one of two colas."""
    random, rows = np.random.default_rng(0), []
    for order in range(240):
        customer, visit = divmod(order, 8)
        items = [random.choice(["cola", "lemonade"]), random.choice(["eggs", "milk", "rice"])]
        items += [["bread", "jam"], ["paint"], ["brushes"], ["salt", "tea"]][(customer + visit) % 4]
        when = datetime(2024, 1, 1) + timedelta(days=7 * visit, hours=customer)
        store = ("north", "south")[customer % 2]
        rows += [(order, str(item), customer, when, store, len(item) + 0.5) for item in items]
    names = ["Order", "Product", "Customer", "Time", "Store", "Price"]
    return pl.DataFrame(rows, names, orient="row")


def _loading(lines: pl.DataFrame, folder: Path) -> Iterator[object]:
    returns = lines.sort("Product").with_columns(Quantity=pl.col("Order") % 9 - 1)
    returns.write_csv(folder / "lines.csv")
    lines.write_parquet(folder / "lines.parquet")
    lines.head(9).write_ndjson(folder / "lines.jsonl")
    for path in sorted(folder.glob("lines.*")):
        yield bk.load(path, **_LINES, quantity="Quantity" if path.suffix == ".csv" else None)
    (folder / "access.log").write_text(_REQUEST)
    yield bk.load(folder / "access.log", layout="weblog")
    yield bk.count_itemsets([[f"item {number}"] for number in range(4200)], min_count=1)
    yield bk.load([[1, 2], [2, 3]])
    yield bk.load(lines, **_LINES, hierarchy={"cola": "drinks", "tea": "drinks"})


def _mining(data: bk.Transactions, folder: Path) -> Iterator[object]:
    for algorithm in ("apriori", "fpgrowth"):
        yield bk.itemsets(data, min_count=20, algorithm=algorithm)
    yield bk.itemsets(data, min_count=20, kind="generators")
    yield bk.rules(data, min_count=20, kind="minimal")
    yield (rules := bk.rules(data, min_count=20, min_confidence=0.5))
    yield rules.with_measures(*MEASURES).to_polars()
    yield bk.recount(rules, data)
    yield bk.significant(rules).to_polars()
    yield bk.trace(data, min_count=60)
    yield (recommender := bk.Recommender(data)).recommend(["jam"])
    yield recommender.why(["jam"], "bread")
    yield bk.Recommender(rules).recommend_all(data)
    yield bk.related(data)
    yield bk.evaluate(data)
    for name in ("rules.csv", "rules.parquet"):
        rules.write(folder / name)
        yield bk.rules(data, top=3).to_polars(), bk.read_rules(folder / name)


def _findings(data: bk.Transactions, plain: bk.Transactions) -> Iterator[object]:
    for baskets in (data, plain):
        yield bk.discover(baskets).to_polars()
        yield bk.substitutes(baskets).to_polars()
    yield bk.compare(data).to_polars()
    yield bk.bundles(data).to_polars()
    yield bk.rules(data, min_amount=500).to_polars()


def _tables(lines: pl.DataFrame) -> Iterator[object]:
    rows = lines.head(90).select("Product", "Price", pl.when(pl.col("Order") > 3).then("Store"))
    table = bk.load(rows, layout="table")
    yield bk.rules(table, min_count=20).to_polars()
    yield (rules := bk.rules(table, consequent="Store=north", top=3)).to_polars()
    yield bk.discover(table).to_polars()
    if find_spec("sklearn"):
        from basketry.sklearn import RuleClassifier

        yield bk.fires(rules, rows)
        yield RuleClassifier().fit(rows, lines["Price"][:90] > 5).predict(rows)


def _in_time(data: bk.Transactions, lines: pl.DataFrame) -> Iterator[object]:
    yield bk.next_visit(data).to_polars()
    yield (patterns := bk.sequences(data, min_count=25, max_size=2, max_gap=1)).to_polars()
    yield bk.recount(patterns, data)
    yield bk.sequential_rules(data, min_count=25, max_size=2).to_polars()
    log: dict[str, Any] = {"time": "Time", "item": "Product", "per": "Customer"}
    events = bk.load(lines, layout="events", **log, window="7d", horizon="7d")
    yield bk.evaluate(events, consequent="brushes")
