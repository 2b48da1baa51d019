"""The kinds of value that options take, each with its check."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import partial
from numbers import Integral, Real
from typing import Any

from basketry.errors import OptionError
from basketry.options.declaration import Value

_SIZE = re.compile(r"\s*(\d{1,30}(?:\.\d*)?)\s*+(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)


def number(name: str, value: object) -> float:
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        # By way of its digits, a float32 of 0.4 is 0.4, and not a little more.
        result = float(value if isinstance(value, Fraction) else str(value))
        if math.isfinite(result):
            return result
    raise OptionError(f"{name} must be a number, not {value!r:.60}.")


def whole_number(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or isinstance(value, bool) or value < least:
        fraction = name == "min_count" and isinstance(value, float) and 0 < value < 1
        hint = f" For a fraction of the baskets, use min_support={value}." if fraction else ""
        raise OptionError(f"{name} must be a whole number from {least:,} up, not {value!r}.{hint}")
    if value > most:
        raise OptionError(f"{name} can be at most {most:,}, not {value:,}.")
    return int(value)


def _ratio(name: str, value: object) -> float:
    if (ratio := number(name, value)) < 0:
        raise OptionError(f"{name} cannot be negative, but is {ratio:g}.")
    return ratio


def _decimal(name: str, value: object) -> Decimal:
    """By way of its digits, so that 0.1 is a tenth."""
    with suppress(ArithmeticError):
        exact = Decimal(str(value))
        if exact.is_finite() and abs(exact.adjusted()) < 100:
            return exact
    raise OptionError(f"{name} must be a number, such as 1000 or 12.5, not {value!r:.60}.")


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise OptionError(f"{name} must be text, not a {type(value).__name__}.")
    return value


def _items(name: str, value: object) -> tuple[str | int, ...]:
    given = _listed(value)
    if any(isinstance(item, bool) for item in given):
        raise OptionError(f"{name} takes items, which are text or integers, and not True or False.")
    if not (items := [int(i) if isinstance(i, Integral) else str(i) for i in given]):
        raise OptionError(f"{name} names no item. Leave it out to allow all.")
    return tuple(dict.fromkeys(items))


def _bytes(name: str, value: object) -> int:
    size = 0
    if isinstance(value, Integral) or (isinstance(value, float) and math.isfinite(value)):
        size = int(value)
    elif isinstance(value, str) and (match := _SIZE.fullmatch(value)):
        amount, unit, binary = match.groups()
        power = "kmgt".index(unit.lower()) + 1 if unit else 0
        size = int(float(amount) * (1024 if binary else 1000) ** power)
    if size <= 0:
        raise OptionError(
            f"{name} must be a number of bytes or a size such as '2GB', not {value!r}."
        )
    return size


def _listed(value: Any) -> tuple[Any, ...]:
    return (value,) if isinstance(value, str) or not isinstance(value, Iterable) else tuple(value)


def count(least: int = 1, most: float = math.inf) -> Value:
    return Value(partial(whole_number, least=least, most=most), "N", int)


def fraction(interval: str) -> Value:
    """Within an interval such as "(0, 1]", where a square bracket includes its end."""

    def check(name: str, value: object) -> float:
        share = number(name, value)
        if 0 < share < 1 or (share, interval[0]) == (0, "[") or (share, interval[-1]) == (1, "]"):
            return share
        hints = ""
        if name == "min_support" and share > 1:
            hints += f" For at least {share:.0f} baskets, use min_count={share:.0f}."
        if 1 < share <= 100:
            hints += f" For {share:g}%, use {name}={share / 100:g}."
        raise OptionError(f"{name} is a fraction in {interval}, not {share:g}.{hints}")

    return Value(check, "FRACTION", float)


def choice(allowed: Sequence[str]) -> Value:
    def check(name: str, value: object) -> object:
        if value not in allowed:
            raise OptionError(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
        return value

    return Value(check, "NAME")


def text(placeholder: str) -> Value:
    return Value(_text, placeholder)


def several(one: Value) -> Value:
    """One such value, or a list of them. The command repeats its flag."""

    def check(name: str, value: object) -> tuple[Any, ...]:
        return tuple(one.check(name, each) for each in _listed(value))

    return Value(check, one.placeholder, list[str])


COUNT = count()
RATIO = Value(_ratio, "RATIO", float)
DECIMAL = Value(_decimal, "AMOUNT")
FLAG = Value(parsed_as=bool)
BYTES = Value(_bytes, "SIZE")
COLUMN = Value(placeholder="COLUMN")
COLUMN_OR_OFF = Value(placeholder="COLUMN", can_be_off=True)
EXPRESSION = text("SQL")
ITEMS = Value(_items, "ITEM", list[str])
