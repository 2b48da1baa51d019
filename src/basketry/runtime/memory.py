"""How much memory a result may take."""

import functools
import math
import re
import sys
from numbers import Integral
from pathlib import Path

import psutil

from basketry.errors import OptionError
from basketry.feedback import plural
from basketry.runtime import container

_UNITS = "kmgt"
_SIZE = re.compile(rf"\s*(\d{{1,30}}(?:\.\d*)?)\s*+(?:([{_UNITS}])(i?))?b?\s*", re.IGNORECASE)


def budget(max_memory: int | str | None) -> int:
    """`max_memory` in bytes. The default leaves half of the memory for the data and the work."""
    if max_memory is None:
        return min(_machine_limit(), *_process_limits()) // 2
    size = 0
    if isinstance(max_memory, Integral) or (
        isinstance(max_memory, float) and math.isfinite(max_memory)
    ):
        size = int(max_memory)
    elif isinstance(max_memory, str) and (match := _SIZE.fullmatch(max_memory)):
        number, unit, binary = match.groups()
        power = _UNITS.index(unit.lower()) + 1 if unit else 0
        size = int(float(number) * (1024 if binary else 1000) ** power)
    if size <= 0:
        raise OptionError(
            f"max_memory must be a number of bytes or a size such as '2GB', not {max_memory!r}."
        )
    return size


def describe(size: int) -> str:
    for power in range(len(_UNITS), 0, -1):
        if 1000**power <= size < 1000 ** (len(_UNITS) + 1):
            return f"{size / 1000**power:,.1f} {_UNITS[power - 1].upper()}B"
    return plural(size, "byte") if size < 1000 else "over 1,000 TB"


def _process_limits() -> list[int]:
    if sys.platform == "win32":
        return [sys.maxsize]
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return [limit if limit > 0 else sys.maxsize for limit in limits]


@functools.cache
def _machine_limit() -> int:
    return min([psutil.virtual_memory().total, *_container_limits()])


def _container_limits(root: Path = Path("/")) -> list[int]:
    limits = container.limits(root, "memory", v1=["memory.limit_in_bytes"], v2=["memory.max"])
    return [size for (size,) in limits]
