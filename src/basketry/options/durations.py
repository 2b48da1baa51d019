"""Lengths of time, such as "5m"."""

import re
from datetime import timedelta
from typing import Any

from basketry.errors import OptionError
from basketry.options.declaration import Value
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
_MONTHS_OR_YEARS = r"[\d.]+\s*(M|(?i:mo|mos|months?|y|yrs?|years?))"
LONGEST = 1 << 61


def microseconds(name: str, length: Any) -> int:
    """From text such as "90s" or "1h 30m", a timedelta, or a number of seconds."""
    if isinstance(length, timedelta):
        seconds = length.total_seconds()
    elif type(length).__name__ == "timedelta64":  # NumPy's, which is not imported here.
        seconds = float(length / type(length)(1, "s"))
    elif isinstance(length, str):
        if re.fullmatch(_MONTHS_OR_YEARS, length.strip()):
            raise OptionError(
                f"{name}={length!r}: months and years vary in length. Give days, as in '30d', or "
                "for minutes a small m."
            )
        parts = re.findall(_PART, length.lower())
        rest = re.sub(_PART, "", length.lower()).strip()
        # A number alone is seconds, but "1h30" would hardly mean 30 of them.
        known = not rest and all(unit in _UNITS and (unit or len(parts) == 1) for _, unit in parts)
        seconds = sum(float(amount) * _UNITS[unit] for amount, unit in parts) if known else 0
    else:
        seconds = number(name, length)
    if not 1 <= seconds * 1e6 <= LONGEST:
        raise OptionError(f"{name} must be a length of time such as '90s' or '5m', not {length!r}.")
    return round(seconds * 1e6)


def spelled(length: int) -> str:
    """Microseconds as text that `microseconds` reads, in the largest unit that divides them."""
    for unit in "dhms":
        whole, rest = divmod(length, int(_UNITS[unit]) * 10**6)
        if not rest:
            return f"{whole}{unit}"
    return f"{length / 1000}".removesuffix(".0") + "ms"


def _with_unit(name: str, length: Any) -> int:
    if not isinstance(length, timedelta) and not re.search("[a-z]", str(length), re.I):
        raise OptionError(f"{name} needs a unit, as in '{length}m' or '{length}s'.")
    return microseconds(name, length)


def _or_zero(name: str, length: Any) -> int:
    is_zero = re.fullmatch(r"0[0:.]*[smhd]?", str(length))  # Also as a timedelta prints it.
    return 0 if is_zero else microseconds(name, length)


DURATION_OR_ZERO = Value(_or_zero, "TIME")
DURATION = Value(microseconds, "TIME")
DURATION_WITH_UNIT = Value(_with_unit, "TIME")
