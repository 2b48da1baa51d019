"""The benchmarks' inputs, as files and as Python lists."""

import csv
import gzip
import os
import re
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.generate import generate

GENERATED = {
    "sparse_1M": {"baskets": 1_000_000},
    "wide_1M": {"baskets": 1_000_000, "size": 8, "items": 200_000, "patterns": 100_000},
    "wide_500k": {"baskets": 500_000, "items": 110_000, "patterns": 150_000},
    "long_1M": {"baskets": 1_000_000, "size": 40, "pattern_size": 10},
    "dense_1M": {
        "baskets": 1_000_000,
        "size": 45,
        "pattern_size": 14,
        "items": 100,
        "patterns": 25,
    },
    "sparse_10M": {"baskets": 10_000_000},
}


def data_folder():
    return Path(os.environ["BASKETRY_DATA"])


def path_of(name):
    """Public data is where it is. The rest is made once, and kept in the temporary folder."""
    if (public := data_folder() / name).exists():
        return public
    folder = Path(
        os.environ.get("BASKETRY_BENCH_INPUTS")
        or Path(tempfile.gettempdir()) / "basketry-benchmarks"
    )
    path = folder / (f"{name}.parquet" if name in GENERATED else name)
    if not path.exists():
        folder.mkdir(exist_ok=True)
        _make(name, draft := path.with_suffix(".part"))
        draft.replace(path)
    return path


def _make(name, path):
    if name in GENERATED:
        generate(**GENERATED[name]).to_frame().write_parquet(path)
    elif name.startswith("lines_20M"):
        _order_lines(shuffled="shuffled" in name, wide="wide" in name).write_csv(path)
    elif name.startswith("census_"):
        census(int(re.search(r"\d+", name)[0])).write_csv(path)
    elif name.startswith("orders_"):
        _write_orders(path, 10**6 * int(re.search(r"\d+", name)[0]))
    else:
        path.write_bytes(gzip.decompress((data_folder() / f"{name}.gz").read_bytes()))


def census(rows):
    """Rows drawn from the census table, with a weight that is different in nearly all."""
    table = pl.read_csv(data_folder() / "adult.csv.gz").sample(rows, with_replacement=True, seed=1)
    return table.with_columns(pl.col("fnlwgt") + np.random.default_rng(1).random(rows).round(3))


def _write_orders(path, orders):
    """Each order has lines in both halves of the file."""
    baskets = generate(orders).to_frame("Product").with_row_index("Order", 10**7)
    with path.open("wb") as file:
        file.write(b"Order,Product\n")
        for half in (0, 1):
            for part in baskets.iter_slices(1_000_000):
                lines = part.explode("Product", empty_as_null=False).gather_every(2, half)
                lines = lines.with_columns(pl.format("SKU-{}", "Product"))
                lines.write_csv(file, include_header=False)


def _order_lines(shuffled, wide, lines=20_000_000, orders=2_700_000, products=350_000):
    dice = np.random.default_rng(1)
    order = dice.permutation(
        np.concatenate([np.arange(orders), dice.integers(orders, size=lines - orders)])
    )
    product = dice.permutation(products)[(products * dice.random(lines) ** 3).astype(int)]
    frame = pl.DataFrame(
        {"Order": 10**7 + (order if shuffled else np.sort(order)), "Product": product}
    )
    frame = frame.with_columns(pl.format("SKU-{}", "Product"))
    if wide:
        frame = frame.with_columns(
            Name=pl.format("A name for product {}", "Product"),
            Quantity=dice.integers(1, 10, lines),
            Price=dice.integers(1, 10_000, lines) / 100,
            Date=pl.lit("2024-01-31 09:30:00"),
        )
    return frame


def lists_of(name):
    """Items from a text file are strings, each a separate object, as reading it would give."""
    if name == "groceries_with_giants":
        baskets = lists_of("groceries.csv")
        return baskets + [sorted({item for basket in baskets for item in basket})[:40]] * 2
    path = path_of(name)
    if name in GENERATED:
        return pl.read_parquet(path).to_series().to_list()
    if name.startswith("online_retail"):
        baskets = {}
        with gzip.open(path, "rt", newline="") as file:
            for line in csv.DictReader(file):
                baskets.setdefault(line["InvoiceNo"], []).append(line["StockCode"])
        return list(baskets.values())
    if name.endswith(".dat.gz"):
        return [line.split() for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
    return [[item.strip() for item in row] for row in csv.reader(path.read_text().splitlines())]
