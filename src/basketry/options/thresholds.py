"""What a search is asked to find."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, get_args

from basketry.errors import OptionError
from basketry.options.declaration import Settings, Topic, Value, option
from basketry.options.values import COUNT, DECIMAL, ITEMS, RATIO, choice, fraction

Kind = Literal["all", "closed", "maximal", "generators", "minimal"]
Ranking = Literal["support", "confidence", "lift", "leverage", "amount"]
Items = str | int | Iterable[str] | Iterable[int]

UNLIMITED = 1 << 40
"""Stands in for a size limit that is not set."""


def _kind(name: str, value: Any) -> Any:
    """None stands for "all", so that a result's settings leave it out."""
    return None if choice(get_args(Kind)).check(name, value) == "all" else value


def _for_json(value: Any) -> Any:
    if not isinstance(value, Decimal):
        return list(value) if isinstance(value, tuple) else value
    if value == int(value):
        return int(value)
    return float(value) if Decimal(str(float(value))) == value else f"{value:f}"


def _yes_or_no(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise OptionError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


@dataclass(frozen=True)
class Thresholds(Settings):
    """All are inclusive. A rule's support, count and size are those of both sides together."""

    TOPIC = Topic.FIND

    min_support: float | None = option(
        fraction("(0, 1]"), "The least share of baskets: 0.01 is 1%. Give this or `min_count`."
    )
    min_count: int | None = option(COUNT, "The least number of baskets.")
    min_amount: Decimal | None = option(
        DECIMAL,
        "With `amount`, the least that the items bring in, over the baskets that hold them all.",
    )
    min_all_confidence: float | None = option(
        fraction("[0, 1]"), "The least share of each item's baskets that hold all the items."
    )
    min_size: int | None = option(COUNT, "The fewest items in all.")
    max_size: int | None = option(COUNT, "The most items in all.")
    min_confidence: float | None = option(
        fraction("[0, 1]"), "The least share of the left side's baskets that hold the right side."
    )
    min_lift: float | None = option(
        RATIO, "The least ratio of the confidence to the right side's share of all baskets."
    )
    max_antecedent: int | None = option(COUNT, "The most items on the left.")
    max_consequent: int | None = option(COUNT, "The most items on the right.")
    kind: Kind | None = option(
        Value(_kind, "NAME"),
        '"all"; "closed" for the sets that have no superset with the same count; "maximal" for '
        'those that have no frequent superset; "generators" for those that have no subset with the '
        'same count; or "minimal" for the rules from a generator to the rest of a closed set. Size '
        "limits apply afterwards.",
    )
    antecedent: tuple[str | int, ...] | None = option(ITEMS, "The items that may be on the left.")
    consequent: tuple[str | int, ...] | None = option(ITEMS, "The items that may be on the right.")
    containing: tuple[str | int, ...] | None = option(ITEMS, "Items that must all be there.")
    starts_with: tuple[str | int, ...] | None = option(
        ITEMS, "Items that must all be in a pattern's first element."
    )
    ends_with: tuple[str | int, ...] | None = option(
        ITEMS, "Items that must all be in a pattern's last element."
    )
    top: int | None = option(COUNT, "Only this many of the best. No minimum is then needed.")
    by: Ranking | None = option(
        choice(get_args(Ranking)),
        'What `top` ranks by: "support", the default for itemsets, or "amount". Rules also take '
        '"leverage", their default, "confidence" and "lift". If you give no minimum, "amount", '
        '"confidence" and "lift" get some.',
    )
    productive: bool | None = option(
        Value(_yes_or_no, parsed_as=bool),
        "Only rules whose lift is above 1, and falls if any of their items are left out. It is the "
        "default if you give no minimum support or count, and no `kind`.",
    )
    mirrored_once: bool | None = None
    """Whether only the more confident of A ⇒ B and B ⇒ A is wanted."""

    def __post_init__(self) -> None:
        if self.min_support is not None and self.min_count is not None:
            raise OptionError("Give min_support or min_count, but not both.")
        if (self.min_size or 1) > (self.max_size or math.inf):
            raise OptionError(f"min_size={self.min_size} is above max_size={self.max_size}.")
        both_sides = (self.max_antecedent or math.inf) + (self.max_consequent or math.inf)
        if (self.min_size or 1) > both_sides:
            raise OptionError(
                f"min_size={self.min_size} is above max_antecedent plus max_consequent."
            )

    def settings(self) -> dict[str, Any]:
        """The thresholds that are set, as a result shows and saves them."""
        return {name: _for_json(value) for name, value in self.given().items()}

    @property
    def has_minimum(self) -> bool:
        return self.min_support is not None or self.min_count is not None

    @property
    def has_any_minimum(self) -> bool:
        """Of a count, an amount or all-confidence."""
        return self.has_minimum or (self.min_amount, self.min_all_confidence) != (None, None)

    @property
    def of_utility(self) -> str | None:
        """An option that only the search by amount can serve, as a message spells it."""
        if self.by == "amount":
            return "by='amount'"
        if self.min_amount is not None:
            return "min_amount="
        return "min_all_confidence=" if self.min_all_confidence else None

    @property
    def is_constrained(self) -> bool:
        return bool(
            self.antecedent or self.consequent or self.containing or self.kind or self.of_utility
        )

    @property
    def limits_size(self) -> bool:
        """Whether there is a limit on a rule's left side."""
        return bool(self.max_size or self.max_antecedent)

    @property
    def leaves_limits_open(self) -> bool:
        """Whether the search is left to choose how far it goes. A `kind` ignores `max_size`."""
        return not (self.has_any_minimum or self.limits_size or self.kind or self.of_utility)

    def refuse_idle_ranking(self) -> None:
        """For a search that has no `top` by default."""
        if self.by and not self.top:
            raise OptionError("by= goes with top=. To order all the rows, sort them.")

    def require_minimum(self) -> None:
        if not self.has_any_minimum:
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

    def largest_size(self) -> int:
        """The most items that an itemset or a rule may have."""
        both_sides = (self.max_antecedent or UNLIMITED) + (self.max_consequent or UNLIMITED)
        return min(self.max_size or UNLIMITED, both_sides, UNLIMITED)
