"""Basketry on Spark: its time beside MLlib's FPGrowth, and the bytes that it moves.

python -m benchmarks.cluster tune retail --count 30 --partitions 2 16 128
python -m benchmarks.cluster race retail --partitions 512
python -m benchmarks.cluster bytes
python -m benchmarks.cluster reference
"""

import argparse
import json
import time
from collections import Counter
from functools import partial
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
from benchmarks.generate import generate
from benchmarks.inputs import lists_of, path_of
from tests.scale.sessions import session

COUNTS = {"retail": 9, "sparse_1M": 100}
CONFIDENCE = 0.5
SIZES, SUPPORT = (1_000_000, 4_000_000, 16_000_000), 0.001

_SETTINGS = {"spark.driver.memory": "8g"}
_OUR_RUNS, _WARMING_BASKETS = 3, 20_000


def computed(frame):
    """Compute every column, as a write would, and return the number of rows."""
    rows = Observation()
    frame.observe(rows, sql.count("*").alias("rows")).write.format("noop").mode("append").save()
    return rows.get["rows"]


def with_basketry(frame, count, **options):
    """MLlib's rules have one item on the right. Our two calls share no work."""
    options |= {"item": "items", "min_count": count}
    sets = computed(basketry.spark.itemsets(frame, **options))
    options |= {"min_confidence": CONFIDENCE, "max_consequent": 1}
    return sets, computed(basketry.spark.rules(frame, **options))


def with_mllib(frame, support, partitions):
    """The itemsets are cached, or else MLlib would mine them again for the rules."""
    frame.sparkSession.conf.set("spark.sql.shuffle.partitions", partitions)
    model = FPGrowth(minSupport=support, minConfidence=CONFIDENCE, numPartitions=partitions)
    model = model.fit(frame)
    sets = model.freqItemsets.cache()
    found = computed(sets), computed(model.associationRules)
    sets.unpersist(blocking=True)
    frame.sparkSession.conf.unset("spark.sql.shuffle.partitions")
    return found


def timed(tool, call, spark, patience):
    spark.sparkContext.setInterruptOnCancel(True)
    alarm, started = Timer(patience, spark.sparkContext.cancelAllJobs), time.perf_counter()
    alarm.start()
    try:
        sets, rules = call()
        print(f"| {tool} | {sets:,} | {rules:,} | {time.perf_counter() - started:.2f} s |")
    except (Py4JJavaError, PySparkException):
        if time.perf_counter() - started < patience:
            raise
        print(f"| {tool} | | | stopped at {patience} s |")
    finally:
        alarm.cancel()


def race(name, count, partitions, inputs, patience, ours):
    """Both read cached baskets, in one session that has run each of them before."""
    baskets = lists_of("retail.dat.gz" if name == "retail" else name)
    column, cores = pl.Series("items", baskets).cast(pl.List(pl.Int32)), usable_cores()
    with TemporaryDirectory() as folder, session(f"local[{cores}]", _SETTINGS) as spark:
        column.to_frame().write_parquet(path := f"{folder}/baskets.parquet")
        frame = spark.read.parquet(path).repartition(cores).cache()
        support = (count - 0.5) / frame.count()
        with_mllib(frame.sample(_WARMING_BASKETS / len(baskets), seed=1), 0.002, cores)
        print("| Tool | Itemsets | Rules | Time |\n|---|---|---|---|")
        if ours:
            with_basketry(frame, count)
            for _ in range(_OUR_RUNS):
                timed("Basketry", partial(with_basketry, frame, count), spark, patience)
        for many in partitions:
            # Each partition of the input builds a tree for every group, so their size matters.
            cut = frame.repartition(min(many, inputs)).cache()
            cut.count()
            call = partial(with_mllib, cut, support, many)
            timed(f"MLlib, {many} partitions", call, spark, patience)
            cut.unpersist()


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
    parser.add_argument("what", choices=["tune", "race", "bytes", "reference"])
    parser.add_argument("data", nargs="?", choices=COUNTS, default="retail")
    parser.add_argument("--count", type=int, help="in place of the usual minimum count")
    parser.add_argument("--partitions", type=int, nargs="*", default=[512], help="for MLlib")
    parser.add_argument("--inputs", type=int, default=16, help="the partitions that MLlib reads")
    parser.add_argument("--patience", type=int, default=3600, help="seconds for one run")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="in whole millions")
    options = parser.parse_args()
    if options.what == "bytes":
        traffic(options.sizes)
    elif options.what == "reference":
        reference()
    else:
        count = options.count or COUNTS[options.data]
        race(
            options.data,
            count,
            options.partitions,
            options.inputs,
            options.patience,
            ours=options.what == "race",
        )


if __name__ == "__main__":
    main()
