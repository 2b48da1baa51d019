"""How much memory a result may take."""

import functools
import sys
from pathlib import Path

import psutil

from basketry.feedback import plural
from basketry.runtime import container

LEAST_BUDGET = 100_000_000
"""Less than the process itself takes, so input of this size is read whatever `max_memory` is."""

_UNITS = "kmgt"


def default_budget() -> int:
    """The default `max_memory`. It leaves half of the memory for the data and the work."""
    return min(_machine_limit(), *_process_limits()) // 2


def describe(size: int) -> str:
    for power in range(len(_UNITS), 0, -1):
        if 1000**power <= size < 1000 ** (len(_UNITS) + 1):
            return f"{size / 1000**power:,.1f} {_UNITS[power - 1].upper()}B"
    return plural(size, "byte") if size < 1000 else "over 1,000 TB"


def _process_limits() -> list[int]:
    if sys.platform == "win32":
        return [sys.maxsize]
    import resource

    limits = resource.getrlimit(resource.RLIMIT_AS)[0], resource.getrlimit(resource.RLIMIT_DATA)[0]
    return [limit if limit > 0 else sys.maxsize for limit in limits]


@functools.cache
def _machine_limit() -> int:
    return min([psutil.virtual_memory().total, *_container_limits()])


def _container_limits(root: Path = Path("/")) -> list[int]:
    limits = container.limits(root, "memory", v1=["memory.limit_in_bytes"], v2=["memory.max"])
    return [size for (size,) in limits]
