"""Sends arrays from task to task through a shuffle.

Spark is slow with a row for each basket, and runs out of memory with a huge one. So a *letter* of
whole arrays travels as a few rows of bytes.
"""

import pickle
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

MAIL = "to int, letter binary, page int, body binary"
SCHEMA = pa.schema(
    {"to": pa.int32(), "letter": pa.binary(), "page": pa.int32(), "body": pa.binary()}
)

_PAGE_BYTES = 1 << 20


def post(to: int, content: object) -> Iterator[pa.RecordBatch]:
    body, letter = pickle.dumps(content, pickle.HIGHEST_PROTOCOL), uuid.uuid4().bytes
    for page, start in enumerate(range(0, len(body), _PAGE_BYTES)):
        row = [[to], [letter], [page], [body[start : start + _PAGE_BYTES]]]
        yield pa.record_batch(row, schema=SCHEMA)


def delivered(mail: DataFrame, addresses: int) -> DataFrame:
    """A partition for each address. By hash, some would get two and others none."""
    return mail.repartitionById(addresses, "to")


def opened(batches: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    """The contents of the letters, in any order."""
    letters: dict[bytes, dict[int, bytes]] = defaultdict(dict)
    for batch in batches:
        for row in batch.to_pylist():
            letters[row["letter"]][row["page"]] = row["body"]
    while letters:
        _, pages = letters.popitem()
        yield pickle.loads(b"".join(pages[page] for page in range(len(pages))))
