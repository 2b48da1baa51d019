"""Sends arrays from task to task through a shuffle.

Spark is slow with a row for each basket, and runs out of memory with a huge one. So a *message* of
whole arrays travels as a few rows of bytes.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from basketry.scale.cluster.tasks import Batches, task_number

PAGES = "to int, message long, page int, body binary"

_PAGE_BYTES = 1 << 20
_ROW = pa.schema({"to": pa.int32(), "message": pa.int64(), "page": pa.int32(), "body": pa.binary()})


def packed(messages: Iterable[tuple[int, object]]) -> Batches:
    """Cut all of a task's messages into rows. Each comes with the partition that it is for."""
    for message, (to, content) in enumerate(messages, task_number() << 32):
        body = pickle.dumps(content, pickle.HIGHEST_PROTOCOL)
        for page, start in enumerate(range(0, len(body), _PAGE_BYTES)):
            row = [[to], [message], [page], [body[start : start + _PAGE_BYTES]]]
            yield pa.record_batch(row, schema=_ROW)


def shuffled(pages: DataFrame, addresses: int) -> DataFrame:
    """A partition for each address. By hash, some would get two and others none."""
    return pages.repartitionById(addresses, "to")


def unpacked(batches: Batches) -> Iterator[Any]:
    """The contents, in an order that does not depend on how they arrived."""
    messages: dict[int, dict[int, bytes]] = defaultdict(dict)
    for batch in batches:
        for row in batch.to_pylist():
            messages[row["message"]][row["page"]] = row["body"]
    for pages in map(messages.pop, sorted(messages)):
        yield pickle.loads(b"".join(pages[page] for page in range(len(pages))))
