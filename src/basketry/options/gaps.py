"""How far apart the elements of a sequential pattern may lie."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from basketry.errors import OptionError
from basketry.options.declaration import Settings, Topic, Value, option
from basketry.options.durations import microseconds, spelled
from basketry.options.values import whole_number


class Distance(NamedTuple):
    length: int
    is_time: bool
    """Whether the length is in microseconds, and not in elements."""

    def setting(self) -> int | str:
        return spelled(self.length) if self.is_time else self.length


def _distance(name: str, value: Any) -> Distance:
    """Unlike in other durations, a number with no unit counts elements."""
    if isinstance(value, str) and value.strip().isdecimal():
        value = int(value)
    is_time = any(map(str.isalpha, value)) if isinstance(value, str) else _is_timedelta(value)
    if is_time:
        return Distance(microseconds(name, value), True)
    try:
        return Distance(whole_number(name, value, most=1 << 31), False)
    except OptionError:
        raise OptionError(
            f"{name} must be a number of elements from 1 up, or a length of time such as '30d', "
            f"not {value!r:.60}."
        ) from None


def _is_timedelta(value: Any) -> bool:
    return "timedelta" in type(value).__name__.lower()  # Python's, NumPy's or pandas'.


_DISTANCE = Value(_distance, "N|TIME")


@dataclass(frozen=True)
class Gaps(Settings):
    """All are inclusive. Adjacent elements are 1 apart."""

    TOPIC = Topic.FIND

    min_gap: Distance | None = option(
        _DISTANCE, "The least distance from an element of a pattern to the next, as for `max_gap`."
    )
    max_gap: Distance | None = option(
        _DISTANCE,
        "The greatest distance from an element of a pattern to the next: a number of elements, "
        'where 1 means adjacent, or a length of time such as "30d".',
    )
    max_span: Distance | None = option(
        _DISTANCE, "The greatest distance from a pattern's first element to its last, likewise."
    )

    def __post_init__(self) -> None:
        least = self.min_gap
        for name, most in (("max_gap", self.max_gap), ("max_span", self.max_span)):
            if least and most and least.is_time == most.is_time and least.length > most.length:
                raise OptionError(
                    f"min_gap={least.setting()!r} is above {name}={most.setting()!r}."
                )

    def settings(self) -> dict[str, int | str]:
        """As a result shows and saves them, and as `of` takes them."""
        return {name: distance.setting() for name, distance in self.given().items()}
