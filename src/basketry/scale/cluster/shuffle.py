"""Sends arrays from task to task through a shuffle.

Spark is slow with a row for each basket, and runs out of memory with a huge one. So a *message* of
whole arrays travels as a few rows of bytes.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema

from basketry.runtime.arrays import Array
from basketry.scale.cluster.tasks import Batches, task_number

PAGE = pa.schema({"to": pa.int32(), "message": pa.int64(), "page": pa.int32(), "body": pa.binary()})
PAGES = from_arrow_schema(PAGE)

_PAGE_BYTES = 1 << 20
_KEYS_TRIED = 40  # For each address. The chance that none of them leads there is e^-40.


def narrow(numbers: Array) -> Array:
    """In the smallest type that holds them. None may be negative."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def packed(messages: Iterable[tuple[int, object]]) -> Batches:
    """Cut all of a task's messages into rows. Each comes with the partition that it is for."""
    for message, (to, content) in enumerate(messages, task_number() << 32):
        body = pickle.dumps(content, pickle.HIGHEST_PROTOCOL)
        for page, start in enumerate(range(0, len(body), _PAGE_BYTES)):
            row = [[to], [message], [page], [body[start : start + _PAGE_BYTES]]]
            yield pa.record_batch(row, schema=PAGE)


def shuffled(pages: DataFrame, addresses: int) -> DataFrame:
    """A partition for each address. Spark deals by hash, so each gets a key that leads there."""
    hashes = spark_hash(np.arange(_KEYS_TRIED * addresses))
    _, keys = np.unique(hashes % addresses, return_index=True)
    key = sql.expr(f"array({', '.join(map(str, keys))})[`to`]")
    return pages.withColumn("to", key).repartition(addresses, "to")


def spark_hash(numbers: Array) -> Array:
    """What Spark's `hash` gives for 32-bit integers: MurmurHash3, with a seed of 42."""
    word: Array = numbers.astype(np.uint32) * 0xCC9E2D51
    word = (word << 15 | word >> 17) * 0x1B873593 ^ 42
    word = (word << 13 | word >> 19) * 5 + 0xE6546B64 ^ 4
    word = (word ^ word >> 16) * 0x85EBCA6B
    word = (word ^ word >> 13) * 0xC2B2AE35
    hashes: Array = (word ^ word >> 16).view(np.int32)
    return hashes


def unpacked(batches: Batches) -> Iterator[Any]:
    """The contents, in an order that does not depend on how they arrived."""
    messages: dict[int, dict[int, bytes]] = defaultdict(dict)
    for batch in batches:
        for row in batch.to_pylist():
            messages[row["message"]][row["page"]] = row["body"]
    for pages in map(messages.pop, sorted(messages)):
        yield pickle.loads(b"".join(pages[page] for page in range(len(pages))))
