"""Checks that several options share."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real

from basketry.errors import OptionError


def number(name: str, value: object) -> float:
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        # By way of its digits, a float32 of 0.4 is 0.4, and not a little more.
        result = float(value if isinstance(value, Fraction) else str(value))
        if math.isfinite(result):
            return result
    raise OptionError(f"{name} must be a number, not {value!r:.60}.")


def whole_number(name: str, value: object) -> int:
    """A count or a size: an integer from 1 up."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or isinstance(value, bool) or (count := int(value)) < 1:  # type: ignore[call-overload]
        fraction = name == "min_count" and isinstance(value, float) and 0 < value < 1
        hint = f" For a fraction of the baskets, use min_support={value}." if fraction else ""
        raise OptionError(f"{name} must be a whole number from 1 up, not {value!r}.{hint}")
    return int(count)


def choice(name: str, value: object, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise OptionError(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
