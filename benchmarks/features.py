"""Each feature through the API and the command, on a small input and a large one, beside a floor.

The large inputs are about ten times the usual: five million order lines, and three million rules.
"""

import tempfile
from collections import deque
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import scipy.sparse

import basketry as bk
from benchmarks.generate import generate
from benchmarks.inputs import census
from benchmarks.timing import as_flags, best, best_command, header, ratio, row, shown

_BASKETS = {"small": 2_000, "large": 500_000}
_SHAPE = {"size": 11, "pattern_size": 5, "items": 3000, "patterns": 1500, "seed": 7}
_RULES = {"small": {"min_count": 12, "min_confidence": 0.9}, "large": {"min_count": 600}}
_SHEET_ROWS = 50_000
_LINES = {"basket": "Order", "item": "Product"}


def _lists(size):
    names = pl.format("SKU-{}", pl.element())
    return generate(_BASKETS[size], **_SHAPE).list.eval(names).to_frame("Product")


def _lines(size):
    return _lists(size).with_row_index("Order").explode("Product", empty_as_null=False)


def _table(title, floor, features):
    """`features(size, folder)` yields a name, a call, the command or None, and the floor."""
    cells = {}
    for size in _BASKETS:
        with tempfile.TemporaryDirectory() as folder:
            for name, call, words, lowest in features(size, Path(folder)):
                ours = best(call)
                cells.setdefault(name, []).extend(
                    [
                        shown(ours),
                        shown(best_command(*words).seconds) if words else "",
                        ratio(ours / best(lowest)) if lowest else "",
                    ]
                )
    header(
        title,
        *(name for size in _BASKETS for name in (f"API, {size}", "Command", f"API ÷ {floor}")),
    )
    for name, figures in cells.items():
        row(name, *figures)


def _sources(size, folder):
    lists, lines = _lists(size), _lines(size)
    text = partial(pl.read_csv, infer_schema=False)
    joined = lists.select(pl.col("Product").list.join(","))
    codes = lines["Product"].str.strip_prefix("SKU-").cast(pl.Int32).to_numpy()
    matrix = scipy.sparse.csr_array((np.ones(len(lines), bool), (lines["Order"].to_numpy(), codes)))
    flags = pl.DataFrame(
        matrix[:, :100].toarray().astype(np.uint8), [f"p{at}" for at in range(100)]
    )
    events = lines.select(
        "Product",
        host=pl.col("Order") % 50,
        time=pl.datetime(2024, 1, 1) + pl.duration(seconds=pl.int_range(pl.len())),
    )
    windows = {
        "layout": "events",
        "time": "time",
        "item": "Product",
        "per": "host",
        "window": "5m",
        "horizon": "5m",
    }
    prices = lines.with_columns(Price=np.random.default_rng(1).integers(100, 140, len(lines)) / 10)
    declared = "".join(f"@attribute {name} {{0,1}}\n" for name in flags.columns) + "@data\n"

    def arff(path):
        path.write_text(declared + flags.write_csv(include_header=False))

    files = {
        "Order lines, CSV": ("a.csv", lines.write_csv, _LINES, text),
        "Order lines, zipped CSV": (
            "a.csv.gz",
            partial(lines.write_csv, compression="gzip", compression_level=1),
            _LINES,
            text,
        ),
        "Order lines, Parquet": ("a.parquet", lines.write_parquet, _LINES, pl.read_parquet),
        "Order lines, JSON Lines": ("a.jsonl", lines.write_ndjson, _LINES, pl.read_ndjson),
        "Order lines, xlsx (50,000 at most)": (
            "a.xlsx",
            lines.head(_SHEET_ROWS).write_excel,
            _LINES,
            pl.read_excel,
        ),
        "Order lines with prices, CSV": (
            "a.csv",
            prices.write_csv,
            _LINES | {"value": "Price"},
            text,
        ),
        "Baskets, CSV": (
            "a.csv",
            partial(joined.write_csv, include_header=False, quote_style="never"),
            {},
            lambda path: pl.read_lines(path).to_series().str.split(","),
        ),
        "Baskets, Parquet": ("a.parquet", lists.write_parquet, {}, pl.read_parquet),
        "100 flags, CSV": ("a.csv", flags.write_csv, {}, text),
        "100 flags, ARFF": ("a.arff", arff, {}, partial(text, skip_lines=101, has_header=False)),
        "Table, CSV": ("a.csv", census(_BASKETS[size]).write_csv, {"layout": "table"}, text),
        "Events, CSV": (
            "a.csv",
            events.write_csv,
            windows,
            partial(pl.read_csv, try_parse_dates=True),
        ),
    }
    for name, (file, write, options, floor) in files.items():
        write(path := folder / file)
        words = ["itemsets", path, *as_flags(options), "--min-support", 1, "--count"]
        yield name, partial(bk.load, path, **options), words, partial(floor, path)

    def group():
        return lines.group_by("Order").agg("Product")

    yield "Order lines, Polars", partial(bk.load, lines, **_LINES), None, group
    yield "Order lines, pandas", partial(bk.load, lines.to_pandas(), **_LINES), None, group
    yield (
        "Python lists",
        partial(bk.load, python := lists.to_series().to_list()),
        None,
        partial(pl.Series, [item for basket in python for item in basket]),
    )
    yield "SciPy sparse", partial(bk.load, matrix), None, None


def _results(size, folder):
    _lines(size).write_parquet(source := folder / "lines.parquet")
    rules = bk.rules(source, **_LINES, **_RULES[size])
    frame, mine = rules.to_polars(), ["rules", source, *as_flags(_LINES | _RULES[size])]
    flat = frame.with_columns(pl.col("antecedent", "consequent").list.join(","))
    wanted = pl.col("lift") > 100
    yield "Mining", partial(bk.rules, source, **_LINES, **_RULES[size]), [*mine, "--count"], None
    yield (
        "`to_polars`",
        rules.to_polars,
        None,
        partial(frame.__getitem__, np.arange(len(frame)) ^ (len(frame) % 2 == 0)),
    )
    yield "`to_pandas`", rules.to_pandas, None, frame.to_pandas
    yield (
        "`sort`",
        partial(rules.sort, "lift"),
        None,
        partial(frame.sort, "lift", "count", descending=True),
    )
    top = [*mine, "--sort", "lift", "--head", 100]
    yield (
        "`sort`, the first 100",
        partial(rules.sort, "lift", limit=100),
        top,
        partial(frame.top_k, 100, by="lift"),
    )
    yield "`filter`", partial(rules.filter, wanted), None, partial(frame.filter, wanted)
    some = rules.head(10 * _SHEET_ROWS)
    yield (
        "Iterating (500,000 at most)",
        lambda: deque(some, 0),
        None,
        lambda: deque(frame.head(len(some)).iter_rows(), 0),
    )
    formats = {
        "csv": (flat.write_csv, pl.read_csv),
        "jsonl": (frame.write_ndjson, pl.read_ndjson),
        "parquet": (frame.write_parquet, pl.read_parquet),
        "xlsx": (flat.drop("conviction").head(_SHEET_ROWS).write_excel, pl.read_excel),
    }
    for ending, (write, read) in formats.items():
        path, limit = folder / f"rules.{ending}", _SHEET_ROWS if ending == "xlsx" else None
        name, words = (
            ending + " (50,000 at most)" * bool(limit),
            [*mine, "-o", path, *["--head", limit] * bool(limit)],
        )
        yield (
            f"Writing {name}",
            partial(rules[:limit].write, path),
            words,
            partial(write, folder / f"floor.{ending}"),
        )
        yield f"Reading {name}", partial(bk.read_rules, path), None, partial(read, path)


sources = partial(_table, "Source", "Polars", _sources)
results = partial(_table, "Rules", "Polars", _results)
