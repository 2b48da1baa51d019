"""The cores of a cluster, and what one task may use."""

from collections.abc import Iterable

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

from basketry.runtime import memory
from basketry.runtime.threads import Crew, usable_cores

Batches = Iterable[pa.RecordBatch]
"""What a task takes, and what it gives."""

_MOST_CORES = 1 << 14


def cluster_cores(spark: SparkSession) -> int:
    """Spark Connect does not tell, but a range is cut into one partition for each core."""
    return int(spark.range(_MOST_CORES).select(sql.spark_partition_id()).tail(1)[0][0]) + 1


def task_number() -> int:
    return int(TaskContext.get().partitionId())


def task_crew() -> Crew:
    return Crew(TaskContext.get().cpus())


def task_budget(max_memory: int | None, crew: Crew) -> int:
    """By default, the task's share of what one process could use on its machine."""
    return max_memory or memory.budget(None) * crew.threads // max(crew.threads, usable_cores())
