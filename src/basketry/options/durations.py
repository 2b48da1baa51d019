"""Lengths of time, such as "5m"."""

import re
from datetime import timedelta

import numpy as np

from basketry.errors import OptionError
from basketry.options.values import number

_SECONDS = {
    "ms millisecond": 0.001,
    "s sec second": 1,
    "m min minute": 60,
    "h hr hour": 3600,
    "d day": 86_400,
    "w week": 604_800,
}
_UNITS = {"": 1} | {
    spelling: size
    for names, size in _SECONDS.items()
    for name in names.split()
    for spelling in (name, name + "s" * (len(name) > 1))
}
_PART = r"(\d+\.?\d*|\.\d+)\s*([a-z]*)"
_LONGEST = 1 << 61


def microseconds(name: str, length: object) -> int:
    """From text such as "90s" or "1h 30m", a timedelta, or a number of seconds."""
    if isinstance(length, timedelta | np.timedelta64):
        seconds = float(np.timedelta64(length) / np.timedelta64(1, "s"))
    elif isinstance(length, str):
        parts = re.findall(_PART, length.lower())
        rest = re.sub(_PART, "", length.lower()).strip()
        # A number alone is seconds, but "1h30" would hardly mean 30 of them.
        known = not rest and all(unit in _UNITS and (unit or len(parts) == 1) for _, unit in parts)
        seconds = sum(float(amount) * _UNITS[unit] for amount, unit in parts) if known else 0
    else:
        seconds = number(name, length)
    if not 1 <= seconds * 1e6 <= _LONGEST:
        raise OptionError(f"{name} must be a length of time such as '90s' or '5m', not {length!r}.")
    return round(seconds * 1e6)
