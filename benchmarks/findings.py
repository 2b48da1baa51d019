"""`discover` and `compare`: their speed, and what they find where the truth is known."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import basketry as bk
from benchmarks.inputs import data_folder
from benchmarks.timing import best, best_command, header, row, shown
from tests import shuffles
from tests.shops import JOURNEY, RETAIL, clean_retail, journey

_RUNS = 20
_CODES = {"basket": "InvoiceNo", "item": "StockCode"}


def speed():
    header("Data", "Call", "Rules", "API", "Command", left=2)
    retail = RETAIL | {"amount": "Quantity * UnitPrice"}
    shop, across = JOURNEY | {"amount": "sales_value"}, {"across": "family"}
    quarters = {"time": "transaction_timestamp", "period": "quarter"}
    largest = journey().group_by("store_id").len().top_k(50, by=["len", "store_id"])
    with tempfile.TemporaryDirectory() as folder:
        journey().write_parquet(whole := Path(folder, "all.parquet"))
        journey().join(largest, "store_id", "semi").write_parquet(
            stores := Path(folder, "50.parquet")
        )
        online = data_folder() / "online_retail.csv.gz"
        for name, path, verb, reading, options in (
            ("Online Retail", online, bk.discover, retail, across),
            ("Complete Journey", whole, bk.discover, shop, across),
            ("Online Retail, by country", online, bk.compare, retail, {"group": "Country"}),
            ("Complete Journey, by quarter", whole, bk.compare, shop, quarters),
            ("Complete Journey, 50 stores", stores, bk.compare, shop, {"group": "store_id"}),
        ):
            call = partial(verb, path, **reading, **options)
            flags = [f"--{option}={value}" for option, value in (reading | options).items()]
            rules, seconds = len(call()), best(call)
            command = best_command(verb.__name__, path, *flags).seconds
            row(name, f"`{verb.__name__}`", f"{rules:,}", shown(seconds), shown(command))


def nulls():
    header("Data with nothing to find", "Call", f"Runs of {_RUNS} with a finding", left=2)
    retail = clean_retail().select("InvoiceNo", "StockCode", "CustomerID")
    matrix = shuffles.matrix_of(bk.load(data_folder() / "online_retail.csv.gz", **_CODES))
    lines = journey().join(journey("products"), "product_id", maintain_order="left")
    lines = lines.select(basket="basket_id", item="product_category").drop_nulls()

    def seasons(seed):
        held = shuffles.shop(seed, 50_000, items=100, customers=10_000, groups=12, seasons=1.5)
        return bk.discover(shuffles.as_lines(*held), group="shop")

    def categories(seed):
        return bk.discover(lines.with_columns(pl.col("item").shuffle(seed)))

    def halves(seed):
        return bk.compare(_in_halves(retail, seed), **_CODES, group="half")

    for name, verb, run in (
        (
            "Online Retail, items dealt out anew",
            "discover",
            lambda seed: bk.discover(shuffles.independent(matrix, seed)),
        ),
        (
            "Online Retail, items swapped between baskets",
            "discover",
            lambda seed: bk.discover(shuffles.same_sizes(matrix, seed)),
        ),
        (
            "Clean retail, each customer's products renamed",
            "discover",
            lambda seed: bk.discover(shuffles.private_habits(retail, seed), **_CODES),
        ),
        ("Complete Journey, categories shuffled among lines", "discover", categories),
        ("Generated, linked only by season", "discover", seasons),
        ("Clean retail, halved by customer", "compare", halves),
    ):
        row(name, f"`{verb}`", sum(len(run(seed)) > 0 for seed in range(_RUNS)))


def planted():
    header("Planted in clean retail", "Call", "Planted", "Found", left=2)
    retail = (
        clean_retail().select("InvoiceNo", "StockCode", "CustomerID").unique(maintain_order=True)
    )
    ranked = (
        retail["StockCode"].value_counts().sort("count", "StockCode", descending=True)["StockCode"]
    )
    pairs = ranked[20:420].sample(80, shuffle=True, seed=1).reshape((40, 2)).to_list()
    found = bk.discover(_linked(retail, pairs), **_CODES)
    row("Pairs", "`discover`", len(pairs), _hits(found, pairs))

    # The first two of each triple are a planted pair, so that enough baskets hold both.
    triples = [[*pair, other[0]] for pair, other in zip(pairs[:20], pairs[20:], strict=True)]
    found = bk.discover(_linked(_linked(retail, pairs[:20]), triples, 0.7), **_CODES)
    row("Triples", "`discover`", len(triples), _hits(found, triples))

    first, second = (
        part for _, part in _in_halves(retail, 1).group_by("half", maintain_order=True)
    )
    found = bk.compare(pl.concat([first, _linked(second, pairs)]), **_CODES, group="half")
    row("Pairs, in half of the customers", "`compare`", len(pairs), _hits(found, pairs))


def _in_halves(lines, seed):
    customers = lines["CustomerID"].unique().sort()
    halves = np.random.default_rng(seed).integers(2, size=len(customers))
    return lines.with_columns(
        half=pl.col("CustomerID").replace_strict(customers, pl.Series(halves))
    )


def _linked(lines, itemsets, share=0.4):
    """The last item of each set joins that share of the baskets with the others."""
    added = []
    for *left, right in itemsets:
        holders = lines.filter(pl.col("StockCode").is_in(left))
        holders = holders.filter(pl.len().over("InvoiceNo") == len(left), StockCode=left[0])
        added.append(holders.sample(fraction=share, seed=1).with_columns(StockCode=pl.lit(right)))
    return pl.concat([lines, *added]).unique(maintain_order=True)


def _hits(rules, itemsets):
    found = {frozenset(rule.antecedent + rule.consequent) for rule in rules}
    return sum(frozenset(items) in found for items in itemsets)
