"""The cases of the suite `limits` for delimited text, JSON, ARFF, Parquet and workbooks."""

from functools import partial

import numpy as np
import polars as pl

from benchmarks.limits import Case

_LONG = {"basket": "Order", "item": "Product"}
_OPTIONS = {
    "baskets": {"layout": "baskets"},
    "long": _LONG,
    "onehot": {"layout": "onehot"},
    "table": {"layout": "table"},
}


def _frame(layout, cells):
    random = np.random.default_rng(1)
    if layout == "long":
        rows = cells // 2
        products = "p" + pl.Series(random.integers(0, 1000, rows)).cast(pl.String)
        return pl.DataFrame({"Order": np.arange(rows) // 5, "Product": products})
    values = random.integers(0, {"baskets": 1000, "onehot": 2, "table": 8}[layout], cells)
    frame = pl.DataFrame(values.reshape(-1, 10), [f"Item {at + 1}" for at in range(10)])
    return frame if layout == "onehot" else frame.select(("v" + pl.all().cast(str)).name.keep())


def _usual(save, layout, path, cells):
    save(_frame(layout, cells), path)


_FORMATS = [
    ("CSV", "x.csv", pl.DataFrame.write_csv, 1_000_000),
    ("Parquet", "x.parquet", pl.DataFrame.write_parquet, 1_000_000),
]
CASES = [
    Case(f"{name}, {layout}", file, partial(_usual, save, layout), cells, options)
    for name, file, save, cells in _FORMATS
    for layout, options in _OPTIONS.items()
]
