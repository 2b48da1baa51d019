"""Each job, as each tool does it.

A tool takes the workload's options and returns the call to time, and a way from that call's result
to an answer that all tools must agree on. Nothing outside the call is timed.
"""

import csv
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.inputs import path_of


def _fraction(count, baskets):
    return (count - 0.5) / len(baskets)  # Most peers round a support wrongly.


def basketry_count(baskets, count):
    import basketry as bk

    data = bk.load(baskets)
    return lambda: bk.count_itemsets(data, min_count=count), int


def pyfim_count(baskets, count, function):
    import fim

    baskets = [*baskets, []]  # Otherwise it omits the items that are in every basket.
    mine = getattr(fim, function)
    return lambda: mine(baskets, supp=-count, report="#"), lambda sizes: int(
        sum(dict(sizes).values())
    )


def pyfim_load(baskets, count):
    """Nothing is this frequent, so all that it does is read the baskets."""
    return pyfim_count(baskets, 10 * len(baskets), "fpgrowth")[0], lambda _: None


def basketry_itemsets(baskets, count, **options):
    import basketry as bk

    return lambda: bk.itemsets(baskets, min_count=count, **options).to_polars(), lambda sets: [
        len(sets),
        sets["count"].sum(),
    ]


def pyfim_itemsets(baskets, count, function, kind="all", algorithm=None):
    import fim

    # An empty basket would make a generator of an item that is in all the others.
    baskets, mine = baskets + [[]] * (kind != "generators"), getattr(fim, function)
    return lambda: mine(baskets, supp=-count, target=kind[0]), lambda sets: [
        len(sets),
        sum(n for _, n in sets),
    ]


def basketry_rules(baskets, count, confidence, max_consequent=None):
    import basketry as bk

    options = {"min_count": count, "min_confidence": confidence, "max_consequent": max_consequent}
    return lambda: bk.rules(baskets, **options).to_polars(), len


def pyfim_rules(baskets, count, confidence, max_consequent, function):
    import fim

    mine, baskets = getattr(fim, function), [*baskets, []]
    options = {"supp": -count, "conf": 100 * confidence - 1e-9, "zmin": 2, "mode": "o"}
    return lambda: mine(baskets, target="r", report="aC", **options), len


def rusket_rules(baskets, count, confidence):
    import rusket

    def mine():
        sets = rusket.fpgrowth(rusket.from_transactions(baskets), _fraction(count, baskets))
        return rusket.association_rules(sets, len(baskets), min_threshold=confidence - 1e-9)

    return mine, len


def efficient_apriori_rules(baskets, count, confidence):
    from efficient_apriori import apriori

    return lambda: apriori(baskets, _fraction(count, baskets), confidence, max_length=99)[1], len


def mlxtend_rules(baskets, count, confidence, ours=False, encoded=False):
    import pandas as pd

    if ours:
        from basketry.compat.mlxtend import TransactionEncoder, association_rules, fpgrowth
    else:
        from mlxtend.frequent_patterns import association_rules, fpgrowth
        from mlxtend.preprocessing import TransactionEncoder

    def encode():
        encoder = TransactionEncoder()
        return pd.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)

    flags = encode() if encoded else None

    def mine():
        sets = fpgrowth(
            flags if encoded else encode(), _fraction(count, baskets), use_colnames=True
        )
        return association_rules(sets, min_threshold=confidence - 1e-9)

    return mine, len


def basketry_verb(baskets, verb, count=None, then=None, **options):
    """A verb on loaded baskets, or else what `then` does to its result."""
    import basketry as bk

    data = bk.load(baskets)
    options |= {"min_count": count} if count else {}
    if "consequent" in options and options["consequent"] not in data.items:  # While warming up.
        del options["consequent"]
    call = partial(getattr(bk, verb), data, **options)
    return partial(getattr(bk, then), call()) if then else call, len


def basketry_filtered(baskets, verb, count, consequent):
    import polars as pl

    mine, _ = basketry_verb(baskets, verb, count)
    return lambda: mine().filter(pl.col("consequent") == [consequent]), len


def basketry_hierarchy(baskets, count, confidence):
    import basketry as bk

    options = {"min_count": count, "min_confidence": confidence, "max_consequent": 1}
    hierarchy = path_of("groceries_hierarchy.csv")
    return lambda: bk.rules(baskets, hierarchy=hierarchy, **options).to_polars(), len


def pyfim_hierarchy(baskets, count, confidence, function):
    """Adding the ancestors, and dropping the trivial rules afterwards, are not timed."""
    _, *rows = csv.reader(path_of("groceries_hierarchy.csv").read_text().splitlines())
    chains = {row[0].strip(): [f"{at} {name}" for at, name in enumerate(row)] for row in rows}
    above = {chain[at]: chain[at + 1 :] for chain in chains.values() for at in range(3)}
    extended = [list({name for item in basket for name in chains[item]}) for basket in baskets]

    def is_plain(right, left, *_):
        items = {right, *left}
        return all(items.isdisjoint(above[item]) for item in items)

    mine, _ = pyfim_rules(extended, count, confidence, 1, function)
    return mine, lambda rules: sum(is_plain(*rule) for rule in rules)


def basketry_load(path, count=None):
    import basketry as bk

    def load():
        data = bk.load(path, basket="Order", item="Product")
        return bk.rules(data, min_count=count) if count else data

    return load, lambda _: None


def polars_read(path):
    import polars as pl

    return lambda: pl.read_csv(
        path, columns=["Order", "Product"], infer_schema=False
    ), lambda _: None


_PANDAS_SCRIPT = """
import sys
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

source, count, confidence, output = sys.argv[1:]
lines = pd.read_csv(source, usecols=["InvoiceNo", "StockCode"], dtype=str)
baskets = lines.groupby("InvoiceNo")["StockCode"].agg(list).tolist()
encoder = TransactionEncoder()
flags = pd.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)
sets = fpgrowth(flags, (int(count) - 0.5) / len(flags), use_colnames=True)
association_rules(sets, min_threshold=float(confidence) - 1e-9).to_csv(output, index=False)
"""


def command(path, count, confidence, ours):
    folder = tempfile.TemporaryDirectory()
    if ours:
        columns = ["--basket", "InvoiceNo", "--item", "StockCode", "--no-quantity"]
        args = [
            "-m",
            "basketry",
            "rules",
            path,
            *columns,
            "--min-count",
            count,
            "--min-confidence",
            confidence,
            "-o",
        ]
    else:
        args = ["-c", _PANDAS_SCRIPT, path, count, confidence]

    def run():
        output = Path(folder.name) / "rules.csv"
        subprocess.run([sys.executable, *map(str, args), output], check=True, capture_output=True)
        return output

    return run, lambda output: len(output.read_text().splitlines()) - 1
