"""Basketry on Spark: its time beside MLlib's FPGrowth, and the bytes that it moves.

python -m benchmarks.cluster race table retail --cuts 2:2 16:2
python -m benchmarks.cluster bytes
python -m benchmarks.cluster reference
"""

import argparse
import json
import secrets
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer

import polars as pl
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import Observation
from pyspark.sql import functions as sql

import basketry.spark
from basketry.runtime.threads import usable_cores
from benchmarks.generate import attributes, generate
from benchmarks.inputs import lists_of, path_of
from tests.scale.sessions import session

SHAPES = {
    "table": (lambda seed: attributes(581_000, most_values=6, kinds=8, seed=seed), 0.001),
    "varied-table": (lambda seed: attributes(581_000, seed=seed), 0.001),
    "sparse": (lambda seed: generate(50_000, seed=seed), 0.001),
    "retail": (lambda _: pl.Series(lists_of("retail.dat.gz")), 0.001),
}
"""Baskets from a seed, and a minimum support."""
CONFIDENCE = 0.5
SIZES, SUPPORT = (1_000_000, 4_000_000, 16_000_000), 0.001

_SETTINGS = {"spark.driver.memory": "8g"}
_KRYO = {"spark.serializer": "org.apache.spark.serializer.KryoSerializer"}
_OUR_RUNS = {"auto": 6, "task": 3}
_WARMING_BASKETS = 3000


def computed(frame):
    """Compute every column, as a write would, and return the number of rows."""
    rows = Observation()
    frame.observe(rows, sql.count("*").alias("rows")).write.format("noop").mode("append").save()
    return rows.get["rows"]


def digests(sets, rules):
    """A hash of all the itemsets with their counts, and one of the rules with their confidences."""

    def digest(frame, sides, number):
        items = ", ".join(f"sort_array(cast({side} as array<string>))" for side in sides)
        return frame.selectExpr(f"bit_xor(xxhash64({items}, {number}))").first()[0]

    sides = "antecedent", "consequent"
    return digest(sets, ["items"], sets.columns[1]), digest(rules, sides, "confidence")


def with_basketry(frame, support, strategy):
    """MLlib's rules have one item on the right. Our two calls share no work."""
    options = {"item": "items", "min_support": support, "strategy": strategy}
    sets = basketry.spark.itemsets(frame, **options)
    return sets, basketry.spark.rules(frame, min_confidence=CONFIDENCE, max_consequent=1, **options)


def with_mllib(frame, support, partitions):
    """The itemsets are cached, or else MLlib would mine them again for the rules."""
    frame.sparkSession.conf.set("spark.sql.shuffle.partitions", partitions)
    model = FPGrowth(minSupport=support, minConfidence=CONFIDENCE, numPartitions=partitions)
    model = model.fit(frame)
    return model.freqItemsets.cache(), model.associationRules


def timed(tool, frame, *settings, patience=3600):
    """The seconds to compute both results, their sizes, and the results. None if it is stopped."""
    context = frame.sparkSession.sparkContext
    context.setInterruptOnCancel(True)
    alarm, started = Timer(patience, context.cancelAllJobs), time.perf_counter()
    alarm.start()
    try:
        results = tool(frame, *settings)
        sizes = tuple(map(computed, results))
        return time.perf_counter() - started, sizes, results
    except (Py4JJavaError, PySparkException):
        if time.perf_counter() - started < patience:
            raise
        return None
    finally:
        alarm.cancel()


def race(spark, frame, support, cuts, patience):
    """Both read cached baskets. MLlib is stopped once it is behind its best."""
    answers, n = set(), frame.count()
    support = (round(support * n) - 0.5) / n  # So that no rounding can differ.

    def show(tool, seconds, sizes, results):
        print(f"| {tool} | {sizes[0]:,} | {sizes[1]:,} | {seconds:.2f} s |", flush=True)
        answers.add((sizes, digests(*results)))
        if len(answers) > 1:
            raise SystemExit(f"The answers differ: {answers}")

    print("| Tool | Itemsets | Rules | Time |\n|---|---|---|---|")
    for strategy, times in _OUR_RUNS.items():
        runs = [timed(with_basketry, frame, support, strategy) for _ in range(times)]
        each = ", ".join(f"{run[0]:.2f}" for run in runs)
        show(f"Basketry, {strategy}, best of {each}", *min(runs, key=lambda run: run[0]))
    timed(with_mllib, frame.sample(_WARMING_BASKETS / n, seed=1), 10 * support, usable_cores())
    for groups, inputs in (map(int, cut.split(":")) for cut in cuts):
        # Each partition of the input builds a tree for every group, so their size matters.
        cut, tool = frame.repartition(inputs).cache(), f"MLlib, {groups}:{inputs}"
        cut.count()
        if run := timed(with_mllib, cut, support, groups, patience=patience):
            show(tool, *run)
            patience = run[0]
        else:
            print(f"| {tool} | | | over {patience:.2f} s |", flush=True)
    spark.catalog.clearCache()
    spark.conf.unset("spark.sql.shuffle.partitions")


def races(shapes, seed, cuts, patience):
    cores = usable_cores()
    with TemporaryDirectory() as folder, session(f"local[{cores}]", _SETTINGS | _KRYO) as spark:
        for shape in shapes:
            print(f"\n{shape}, seed {seed}\n")
            draw, support = SHAPES[shape]
            draw(seed).to_frame("items").write_parquet(path := f"{folder}/{shape}.parquet")
            race(
                spark, spark.read.parquet(path).repartition(cores).cache(), support, cuts, patience
            )


def traffic(sizes):
    """Rules from Parquet files of a million baskets each, as Spark's event log tells it."""
    runs = {}
    with TemporaryDirectory() as folder:
        logging = {
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": folder,
            "spark.eventLog.compress": "false",
            "spark.eventLog.rolling.enabled": "false",
            "spark.eventLog.logBlockUpdates.enabled": "true",
        }
        baskets, files = generate(max(sizes)).to_frame(), []
        for at, part in enumerate(baskets.iter_slices(1_000_000)):
            files.append(f"{folder}/{at}.parquet")
            part.write_parquet(files[-1])
        with session(f"local[{usable_cores()}]", _SETTINGS | logging) as spark:
            for size in (sizes[0], *sizes):  # The first round warms the session.
                frame = spark.read.parquet(*files[: size // 1_000_000])
                for strategy in ("data", "task"):
                    started = time.time()
                    options = {"min_support": SUPPORT, "min_confidence": CONFIDENCE}
                    rules = basketry.spark.rules(frame, item="items", strategy=strategy, **options)
                    runs[size, strategy] = computed(rules), started, time.time()
        (log,) = Path(folder).glob("local-*")
        events = list(map(json.loads, log.read_text().splitlines()))
    print("| Baskets | Strategy | Rules | Tasks | Shuffled | To the driver | From it |")
    print("|---|---|---|---|---|---|---|")
    for (size, strategy), (rules, started, ended) in runs.items():
        moved = _moved(events, started, ended)
        megabytes = " | ".join(f"{moved[way] / 1e6:,.2f} MB" for way in ("shuffled", "in", "out"))
        print(f"| {size:,} | {strategy} | {rules:,} | {moved['tasks']} | {megabytes} |")


def _moved(events, started, ended):
    """Broadcasts are counted once, although each worker fetches them."""
    moved, now = Counter(), 0
    for event in events:
        now = event.get("Submission Time", now)  # Of the latest job.
        if not started <= now / 1000 <= ended:
            continue
        if metrics := event.get("Task Metrics"):
            moved["tasks"] += 1
            moved["shuffled"] += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
            moved["in"] += metrics["Result Size"]
        block = event.get("Block Updated Info", {})
        if "_piece" in block.get("Block ID", "") and block["Storage Level"]["Use Memory"]:
            moved["out"] += block["Memory Size"]
    return moved


def reference_counts(spark, known, strategy, folder, whole=False):
    """What Spark finds for a row of reference.json, under the same names. Or the quicker part."""
    name, options = known["file"], {"item": "items"}
    if name.startswith("online_retail"):
        frame = spark.read.csv(str(path_of(name)), header=True, escape='"')
        options = {"basket": "InvoiceNo", "item": "StockCode", "quantity": False}
    else:
        baskets = pl.DataFrame({"items": lists_of(name)})
        for at, half in enumerate(baskets.iter_slices(len(baskets) // 2 + 1)):
            half.write_parquet(f"{folder}/{at}.parquet")
        frame = spark.read.parquet(str(folder))
    options |= {"min_count": known["min_count"], "strategy": strategy}
    sets = basketry.spark.itemsets(frame, **options)
    totals = sets.agg(sql.max("n"), sql.count("*"), sql.sum("count")).first()
    found = dict(zip(["baskets", "itemsets", "sum_of_counts"], totals, strict=True))
    if whole and strategy == "task":
        for kind in ("closed", "maximal"):
            found[kind] = basketry.spark.itemsets(frame, kind=kind, **options).count()
    options["min_confidence"] = known["min_confidence"]
    found["rules_one_consequent"] = basketry.spark.rules(frame, max_consequent=1, **options).count()
    if whole and "rules" in known:
        found["rules"] = basketry.spark.rules(frame, **options).count()
    return found


def reference():
    print("| Data | Count | Strategy | Figures that agree | Time |\n|---|---|---|---|---|")
    with session(f"local[{usable_cores()}]", _SETTINGS) as spark:
        for known in json.loads(path_of("reference.json").read_text()):
            for strategy in ("data", "task"):
                started = time.perf_counter()
                with TemporaryDirectory() as folder:
                    found = reference_counts(spark, known, strategy, folder, whole=True)
                if found != {name: known[name] for name in found}:
                    raise SystemExit(f"{strategy} found {found}, and not {known}.")
                row = known["file"], known["min_count"], strategy, len(found)
                print(
                    "|",
                    " | ".join(map(str, row)),
                    f"| {time.perf_counter() - started:.0f} s |",
                    flush=True,
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["race", "bytes", "reference"])
    parser.add_argument("shapes", nargs="*", default=["table"], help=", ".join(SHAPES))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument(
        "--cuts",
        nargs="*",
        default=["2:2", "16:2", "16:16", "512:2"],
        help="for MLlib: numPartitions, a colon, and the partitions of its input",
    )
    parser.add_argument("--patience", type=int, default=3600, help="seconds for a run of MLlib")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="in whole millions")
    options = parser.parse_args()
    if options.what == "bytes":
        traffic(options.sizes)
    elif options.what == "reference":
        reference()
    else:
        races(options.shapes, options.seed, options.cuts, options.patience)


if __name__ == "__main__":
    main()
