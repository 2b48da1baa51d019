"""Reads a file whole, unless it turns out to be too large, as a small zipped one may."""

import io
from typing import IO

from basketry.errors import TooLargeError
from basketry.runtime import memory
from basketry.runtime.memory import LEAST_BUDGET

_BLOCK = 1 << 20


def read_whole(file: IO[bytes] | io.BufferedIOBase, name: str, budget: int) -> bytes:
    """The bytes may take a quarter of the budget. The rest is for what is made of them."""
    content, budget = io.BytesIO(), max(budget, LEAST_BUDGET)
    while content.write(file.read(_BLOCK)):
        if 4 * content.tell() > budget:
            raise too_large(name, budget)
    return content.getvalue()


def too_large(name: str, budget: int) -> TooLargeError:
    return TooLargeError(
        f"{name} is read whole, and unzipped it is over {memory.describe(budget // 4)}, a quarter "
        "of max_memory. Save it as Parquet or as plain CSV."
    )
