"""`substitutes` and `next_visit`: their speed, and what they find where the truth is known."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

import basketry as bk
from basketry.model.sequences import sequences_of
from benchmarks.timing import best, best_command, header, ratio, row, shown
from tests.shops import RETAIL, clean_retail, journey

_RUNS, _PLANTED = 20, 20
_LINES = {"basket": "basket", "item": "item", "customer": "customer", "time": "time"}


def _journey(item):
    lines = journey().filter(pl.col("quantity") > 0).join(journey("products"), "product_id")
    columns = ["basket_id", item, "household_id", "transaction_timestamp"]
    return _named(lines, columns).drop_nulls().unique(["basket", "item"]).sort("basket", "item")


def _retail():
    return _named(clean_retail(), [*map(RETAIL.get, ("basket", "item", "customer")), "InvoiceDate"])


def _named(lines, columns):
    return lines.select(**dict(zip(_LINES, columns, strict=True)))


def speed():
    header("Data", "Verb", "Found", "API", "Command", "SciPy, counts only", "SciPy ÷ API", left=2)
    sources = {
        "Online Retail": _retail(),
        "Complete Journey, categories": _journey("product_category"),
        "Complete Journey, products": _journey("product_id"),
    }
    flags = [word for name in _LINES for word in (f"--{name}", name)]
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in sources.items():
            lines.write_parquet(path := Path(folder, "lines.parquet"))
            data = bk.load(path, **_LINES)
            for lag, verb in enumerate([bk.substitutes, bk.next_visit]):
                ours, theirs = best(partial(verb, data)), _sparse_products(data, lag)
                command = best_command(verb.__name__.replace("_", "-"), path, *flags).seconds
                times = map(shown, [ours, command, theirs])
                row(name, f"`{verb.__name__}`", len(verb(data)), *times, ratio(theirs / ours))


def _sparse_products(data, lag):
    """Seconds to get each pair's count and Σ kₐk_b / V, for the same items, with no test."""
    visits = sequences_of(data)
    lists, owners, started = visits.elements, visits.owners(), time.perf_counter()
    held = sparse.csr_array((np.ones(len(lists.codes), np.float32), lists.codes, lists.offsets))
    whose = sparse.csr_array((np.ones(len(owners), np.float32), (owners, np.arange(len(owners)))))
    bought = whose @ held
    common = np.flatnonzero((bought > 0).sum(axis=0) >= 5)
    held, bought = held[:, common], bought[:, common]
    earlier = np.flatnonzero(owners[lag:] == owners[: len(owners) - lag])
    held[earlier].T @ held[earlier + lag]
    bought.T @ sparse.diags_array(1 / whose.sum(axis=1)) @ bought
    return time.perf_counter() - started


def trust():
    columns = f"Runs of {_RUNS} with a finding", "Planted", "Found", f"In the first {_PLANTED}"
    header("Data", "Verb", *columns, "Others", left=2)
    sources = {"products": _journey("product_id"), "categories": _journey("product_category")}
    for name, verb, shuffle, plant in (
        ("products", bk.substitutes, _items_shuffled, _with_rivals),
        ("categories", bk.substitutes, _items_shuffled, _with_rivals),
        ("categories", bk.next_visit, _visits_shuffled, _with_sequels),
    ):
        nulls = (shuffle(sources[name], seed) for seed in range(_RUNS))
        false = sum(len(verb(lines, **_LINES)) > 0 for lines in nulls)
        lines = shuffle(sources[name], _RUNS)
        common = lines["item"].value_counts().sort("count", "item", descending=True)["item"]
        pairs = common[1 : 1 + 4 * _PLANTED].sample(2 * _PLANTED, shuffle=True, seed=0)
        pairs = pl.DataFrame({"item": pairs[:_PLANTED], "other": pairs[_PLANTED:]})
        found = verb(plant(lines, pairs), **_LINES)
        planted = set(map(frozenset, pairs.rows()))
        true = [frozenset(rule.antecedent + rule.consequent) in planted for rule in found]
        cells = false, _PLANTED, sum(true), sum(true[:_PLANTED]), true.count(False)
        row(f"Complete Journey, {name}", f"`{verb.__name__}`", *cells)


def _baskets(lines):
    return lines["customer", "basket", "time"].unique("basket").sort("customer", "time", "basket")


def _items_shuffled(lines, seed):
    """Each purchase moves to one of the same customer's baskets at random."""
    baskets = _baskets(lines).with_row_index("row")
    spans = baskets.group_by("customer").agg(first=pl.col("row").min(), size=pl.len())
    _, first, size = lines["customer",].join(spans, "customer", maintain_order="left")
    rows = first.to_numpy() + np.random.default_rng(seed).integers(size.to_numpy())
    return baskets.drop("row")[rows].with_columns(lines["item"])


def _visits_shuffled(lines, seed):
    baskets = _baskets(lines)
    baskets = baskets.with_columns(luck=np.random.default_rng(seed).random(len(baskets)))
    times = baskets.select("basket", pl.col("time").sort_by("luck").over("customer"))
    return lines.drop("time").join(times, "basket", maintain_order="left")


def _with_rivals(lines, pairs):
    """The second item of a pair leaves each basket that has the first."""
    lost = lines.join(pairs, "item").select("basket", item="other")
    return lines.join(lost, ["basket", "item"], "anti")


def _with_sequels(lines, pairs):
    """One time in ten, the second item of a pair joins the visit after one with the first."""
    later = pl.col("basket", "time").shift(-1).over("customer").name.prefix("next_")
    steps = _baskets(lines).select("basket", later).drop_nulls()
    added = lines.join(pairs, "item").join(steps, "basket").sort("basket", "item")
    added = added.select(basket="next_basket", item="other", customer="customer", time="next_time")
    return pl.concat([lines, added.sample(fraction=0.1, seed=0)], how="diagonal")
