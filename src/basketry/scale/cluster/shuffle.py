"""Sends arrays from task to task through a shuffle.

Spark is slow with a row for each basket, and runs out of memory with a huge one. So a *letter* of
whole arrays travels as a few rows of bytes.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from basketry.scale.cluster.tasks import Batches, task_number

MAIL = "to int, letter long, page int, body binary"

_PAGE_BYTES = 1 << 20
_ROW = pa.schema({"to": pa.int32(), "letter": pa.int64(), "page": pa.int32(), "body": pa.binary()})


def posted(letters: Iterable[tuple[int, object]]) -> Batches:
    """All that one task sends, each with its address."""
    for letter, (to, content) in enumerate(letters, task_number() << 32):
        body = pickle.dumps(content, pickle.HIGHEST_PROTOCOL)
        for page, start in enumerate(range(0, len(body), _PAGE_BYTES)):
            row = [[to], [letter], [page], [body[start : start + _PAGE_BYTES]]]
            yield pa.record_batch(row, schema=_ROW)


def delivered(mail: DataFrame, addresses: int) -> DataFrame:
    """A partition for each address. By hash, some would get two and others none."""
    return mail.repartitionById(addresses, "to")


def opened(batches: Batches) -> Iterator[Any]:
    """The contents, in an order that does not depend on how they arrived."""
    letters: dict[int, dict[int, bytes]] = defaultdict(dict)
    for batch in batches:
        for row in batch.to_pylist():
            letters[row["letter"]][row["page"]] = row["body"]
    for pages in map(letters.pop, sorted(letters)):
        yield pickle.loads(b"".join(pages[page] for page in range(len(pages))))
