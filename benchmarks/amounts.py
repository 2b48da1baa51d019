"""Times the search by amount beside SPMF's EFIM and rusket, and checks that all agree."""

import json
import multiprocessing
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

import basketry as bk
from benchmarks.generate import generate
from benchmarks.spmf import spmf
from benchmarks.timing import best, best_command, header, ratio, row, shown
from tests import shops
from tests.support import public

SPMF_LIMIT, RUSKET_LIMIT = 15, 3


def shop_lines():
    return {
        "online_retail": (shops.online_retail(), shops.RETAIL | {"amount": "Quantity * UnitPrice"}),
        "Complete Journey": (shops.journey(), shops.JOURNEY | {"amount": "sales_value"}),
    }


def priced(baskets, seed):
    """As in the papers: a log-normal price for each item, and one to five units on each line."""
    dice = np.random.default_rng(seed)
    lines = baskets.to_frame("item").with_row_index("basket").explode("item", empty_as_null=False)
    prices = 1 + (10 * dice.lognormal(size=lines["item"].max() + 1)).astype(int)
    amounts = prices[lines["item"]] * dice.integers(1, 6, lines.height)
    return bk.load(lines.with_columns(paid=amounts), basket="basket", item="item", amount="paid")


def workloads():
    """Each one's name, baskets and threshold, and any known sum of its amounts."""
    for known in json.loads(public("reference_amounts.json").read_text()):
        data = bk.load(public(known["file"]))
        yield known["file"].split(".")[0], data, known["min_amount"], known["sum_of_amounts"]
    lines, options = shop_lines()["online_retail"]  # In pence, since SPMF's sums have 32 bits.
    pence = options | {"amount": "ROUND(100 * Quantity * UnitPrice)"}
    yield "online_retail, in pence", bk.load(lines, **pence), 10_000_000, None
    yield "generated, sparse", priced(generate(100_000), 1), 10_000, None
    yield "generated, long", priced(generate(20_000, 30, 8, 500, 300, seed=2), 2), 100_000, None
    yield "generated, dense", priced(generate(10_000, 25, 10, 60, 30, seed=3), 3), 300_000, None


def amounts(names=None):
    header("Data", "`min_amount`", "Itemsets", "Count", "List", "SPMF", "rusket", *_RATIOS)
    for name, data, least, total in workloads():
        if names is None or name in names:
            _compare(name, data, least, total)


_RATIOS = "SPMF ÷ Count", "SPMF ÷ List", "rusket ÷ List"


def _compare(name, data, least, total):
    found = bk.itemsets(data, min_amount=least).to_polars("amount")["amount"]
    assert total in (None, found.sum())
    counting = best(lambda: bk.count_itemsets(data, min_amount=least))
    listing = best(lambda: bk.itemsets(data, min_amount=least))
    spans = list(pairwise(data.lists.offsets))
    items, units = (
        [cells[start:end].tolist() for start, end in spans]
        for cells in (data.lists.codes + 1, data.lists.amounts.units)
    )
    java, rust = _spmf(items, units, least, found), _rusket(items, units, least, found)
    peers = [
        (java, SPMF_LIMIT, counting),
        (java, SPMF_LIMIT, listing),
        (rust, RUSKET_LIMIT, listing),
    ]
    row(
        *(name, f"{least:,}", f"{len(found):,}", shown(counting), shown(listing)),
        *(shown(took) if took else f"over {limit} s" for took, limit, _ in peers[1:]),
        *("over " * (not took) + ratio((took or limit) / ours) for took, limit, ours in peers),
    )


def _spmf(items, units, least, found):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "baskets.txt"
        lines = (
            f"{' '.join(map(str, codes))}:{sum(own)}:{' '.join(map(str, own))}\n"
            for codes, own in zip(items, units, strict=True)
            if codes
        )
        path.write_text("".join(lines))
        if not (mined := spmf("EFIM", path, least, limit=SPMF_LIMIT)):
            return None
    theirs = pl.Series(mined.lines, dtype=pl.String).str.extract(r"#UTIL: *(\d+)").cast(int)
    assert (len(theirs), theirs.sum()) == (len(found), found.sum())
    return mined.seconds


def _rusket(items, units, least, found):
    """In a process of its own, since nothing else stops it."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(_run_rusket, ([[1]], [[1]], 1))
        try:
            call = pool.apply_async(_run_rusket, (items, units, least))
            seconds, rows = call.get(RUSKET_LIMIT + 0.5)  # Sending the baskets takes some of it.
        except multiprocessing.TimeoutError:
            return None
    assert rows == len(found)
    return seconds


def _run_rusket(items, units, least):
    import rusket

    started = time.perf_counter()
    rows = len(rusket.hupm(items, units, least))
    return time.perf_counter() - started, rows


def richest():
    header("Data", "Top 20", "With `min_count=1`", "Bundles", "The command, from Parquet")
    for name, (lines, options) in shop_lines().items():
        data = bk.load(lines, **options)
        with tempfile.TemporaryDirectory() as folder:
            lines.write_parquet(path := Path(folder) / "lines.parquet")
            flags = [f"--{option}={value}" for option, value in options.items()]
            command = best_command("itemsets", path, *flags, "--top=20", "--by=amount")
        times = (
            best(lambda data=data: bk.itemsets(data, top=20, by="amount")),
            best(lambda data=data: bk.itemsets(data, top=20, by="amount", min_count=1)),
            best(lambda data=data: bk.bundles(data)),
            command.seconds,
        )
        row(name, *map(shown, times))
