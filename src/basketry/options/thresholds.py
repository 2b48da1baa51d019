"""What a search is asked to find."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, get_args

from basketry.errors import OptionError
from basketry.kernels.search.families import ALL, CLOSED, MAXIMAL
from basketry.kernels.search.workspace import Limits
from basketry.options.values import choice, number, whole_number

Kind = Literal["all", "closed", "maximal"]

Ranking = Literal["support", "confidence", "lift", "leverage"]
Items = str | int | Iterable[str] | Iterable[int]

UNLIMITED = 1 << 40
"""Stands in for a size limit that is not set."""


@dataclass(frozen=True)
class Thresholds:
    min_support: float | None = None
    min_count: int | None = None
    min_size: int | None = None
    max_size: int | None = None
    min_confidence: float | None = None
    min_lift: float | None = None
    max_antecedent: int | None = None
    max_consequent: int | None = None
    kind: Kind | None = None
    """None stands for "all"."""
    antecedent: Any = None
    """Like the next two, it is given as `Items` and kept as a list."""
    consequent: Any = None
    containing: Any = None
    top: int | None = None
    by: Ranking | None = None
    mirrored_once: bool | None = None

    def __post_init__(self) -> None:
        choice("kind", self.kind or "all", get_args(Kind))
        object.__setattr__(self, "kind", None if self.kind == "all" else self.kind)
        for name, value in self.settings().items():
            object.__setattr__(self, name, _checked(name, value))
        if self.min_support is not None and self.min_count is not None:
            raise OptionError("Give min_support or min_count, but not both.")
        if (support := self.min_support) is not None and not 0 < support <= 1:
            raise OptionError(
                f"min_support is a fraction in (0, 1], not {support:g}."
                + (
                    f" For at least {support:.0f} baskets, use min_count={support:.0f}."
                    if support > 1
                    else ""
                )
                + _percent_hint("min_support", support)
            )
        if (confidence := self.min_confidence) is not None and not 0 <= confidence <= 1:
            raise OptionError(
                f"min_confidence is a fraction in [0, 1], not {confidence:g}."
                + _percent_hint("min_confidence", confidence)
            )
        if self.min_lift is not None and self.min_lift < 0:
            raise OptionError(f"min_lift cannot be negative, but is {self.min_lift:g}.")
        if (self.min_size or 1) > (self.max_size or math.inf):
            raise OptionError(f"min_size={self.min_size} is above max_size={self.max_size}.")
        if (
            (self.min_size or 1) > self.largest_size()
            and self.max_antecedent
            and self.max_consequent
        ):
            raise OptionError(
                f"min_size={self.min_size} is above max_antecedent plus max_consequent."
            )

    def settings(self) -> dict[str, Any]:
        """The thresholds that are set."""
        return {name: value for name, value in vars(self).items() if value is not None}

    @property
    def has_minimum(self) -> bool:
        return self.min_support is not None or self.min_count is not None

    @property
    def is_constrained(self) -> bool:
        return bool(self.antecedent or self.consequent or self.containing or self.kind)

    def require_minimum(self) -> None:
        if not self.has_minimum:
            raise OptionError(
                "Say how common an itemset must be: min_support=0.01 for 1% of the baskets, "
                "or min_count=10 for ten baskets."
            )

    def minimum_count(self, n: int) -> int:
        """The least count that passes among `n` baskets."""
        if self.min_support is None:
            return min(self.min_count or 1, n + 1)
        # The product may be off by a rounding error. What decides is the support that users see.
        count = max(1, math.ceil(self.min_support * n) - 2)
        while count <= n and count / n < self.min_support:
            count += 1
        return count

    def limits(self, n: int) -> Limits:
        kind = {None: ALL, "closed": CLOSED, "maximal": MAXIMAL}[self.kind]
        return Limits(
            self.minimum_count(n), min(self.min_size or 1, UNLIMITED), self.largest_size(), kind
        )

    def largest_size(self) -> int:
        """The most items that an itemset or a rule may have."""
        both_sides = (self.max_antecedent or UNLIMITED) + (self.max_consequent or UNLIMITED)
        return min(self.max_size or UNLIMITED, both_sides, UNLIMITED)


def _checked(name: str, value: Any) -> Any:
    if name in ("antecedent", "consequent", "containing"):
        items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
        if not (plain := [int(i) if isinstance(i, Integral) else str(i) for i in items]):
            raise OptionError(f"{name} names no item. Leave it out to allow all.")
        return list(dict.fromkeys(plain))
    if name == "by":
        choice(name, value, get_args(Ranking))
    if name in ("kind", "by", "mirrored_once"):
        return value
    fractional = name in ("min_support", "min_confidence", "min_lift")
    return number(name, value) if fractional else whole_number(name, value)


def _percent_hint(name: str, value: float) -> str:
    return f" For {value:g}%, use {name}={value / 100:g}." if 1 < value <= 100 else ""
