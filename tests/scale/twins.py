"""Holds what Spark gives against what the in-memory search gives."""

import shutil
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import basketry as bk

pytest.importorskip("pyspark", reason="needs the extra 'spark'")

import basketry.spark

STRATEGIES = ["auto", "data", "task"]
ON_SPARK_ONLY = "strategy", "partitions"

needs_java = pytest.mark.skipif(
    not shutil.which("java") or sys.platform == "win32",
    reason="Spark needs Java 17, and on Windows also Hadoop's programs",
)


def assert_same_rows(found, expected, ordered=False):
    lists = [name for name, kind in expected.schema.items() if kind == pl.List]
    if not ordered:
        found, expected = found.sort(lists), expected.sort(lists)
    assert_frame_equal(found, expected, check_exact=True, check_dtypes=len(expected) > 0)


def check(verb, frame, local=None, then=lambda rows: rows, **options):
    """Compare every column, and return the rows. `local` is the frame's data, if it is at hand."""
    local = pl.DataFrame(frame.toArrow()) if local is None else local
    found = pl.DataFrame(then(getattr(basketry.spark, verb)(frame, **options)).toArrow())
    options = {name: value for name, value in options.items() if name not in ON_SPARK_ONLY}
    assert_same_rows(found, getattr(bk, verb)(local, **options).to_polars(), "top" in options)
    return found


def in_partitions(spark, *parts):
    """A frame with exactly these partitions of baskets of integers, and the same for Polars."""

    def baskets(batches):
        import pyarrow as pa

        for batch in batches:
            for at in batch["id"].to_pylist():
                yield pa.record_batch({"items": pa.array(parts[at], pa.list_(pa.int64()))})

    frame = spark.range(0, len(parts), 1, len(parts)).mapInArrow(baskets, "items array<long>")
    return frame, pl.DataFrame({"items": [basket for part in parts for basket in part]})
