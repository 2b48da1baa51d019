"""The cores of a cluster, and what one task may use."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

from basketry.runtime.context import Context, using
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


def in_task(max_memory: int | None = None) -> AbstractContextManager[Context]:
    """A task's context. By default, its memory is its share of what one process could use."""
    cores = TaskContext.get().cpus()
    share = default_budget() * cores // max(cores, usable_cores())
    return using(threads=cores, budget=max_memory or share)
