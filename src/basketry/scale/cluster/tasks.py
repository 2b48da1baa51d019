"""The cores of a cluster, and what one task may use."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

from basketry.runtime.context import using
from basketry.runtime.memory import default_budget
from basketry.runtime.threads import usable_cores

Batches = Iterable[pa.RecordBatch]
"""What a task takes, and what it gives."""

_MOST_CORES = 1 << 14


def cluster_cores(spark: SparkSession) -> int:
    """Spark Connect does not tell, but a range is cut into one partition for each core."""
    return int(spark.range(_MOST_CORES).select(sql.spark_partition_id()).tail(1)[0][0]) + 1


def task_number() -> int:
    return int(TaskContext.get().partitionId())


@contextmanager
def in_task(max_memory: int | None = None) -> Iterator[None]:
    """A task's context. By default, its memory is its share of what one process could use."""
    cores = TaskContext.get().cpus()
    share = default_budget() * cores // max(cores, usable_cores())
    with using(threads=cores, budget=max_memory or share):
        yield
    _freeze_once()


@cache
def _freeze_once() -> None:
    """A worker collects garbage after each task. Numba's many objects would make that slow."""
    gc.freeze()
