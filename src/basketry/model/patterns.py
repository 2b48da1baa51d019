"""The two kinds of result."""

from typing import Any, ClassVar, NamedTuple, TypeVar

from basketry.kernels.rules.measures import MEASURES
from basketry.model.items import Item
from basketry.model.result import Result


class _Itemset(NamedTuple):
    items: list[Item]
    count: int  # type: ignore[assignment]
    n: int
    support: float


class _Rule(NamedTuple):
    antecedent: list[Item]
    consequent: list[Item]
    count: int  # type: ignore[assignment]
    antecedent_count: int
    consequent_count: int
    n: int
    support: float
    confidence: float
    lift: float
    leverage: float
    conviction: float


class _FurtherColumns:
    """The columns that only some results have are attributes, so every row unpacks alike."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"This row has no column {name!r}. Its result's with_measures() adds a measure."
        )

    def __repr__(self) -> str:
        cells = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"{type(self).__name__}({cells})"

    def _asdict(self) -> dict[str, Any]:
        return {**super()._asdict(), **vars(self)}  # type: ignore[misc]


class Itemset(_FurtherColumns, _Itemset):
    """One row of `Itemsets`. Any further column is an attribute too."""


class Rule(_FurtherColumns, _Rule):
    """One row of `Rules`. `count` of the `n` baskets hold both sides.

    Any further column, such as `p_value`, is an attribute too.
    """


class Itemsets(Result[Itemset]):
    """Itemsets with their counts. Iterating gives an `Itemset` for each."""

    NOUN = "itemset"
    ROW = Itemset
    LABELS: ClassVar = {"item_labels": "items"}


class Rules(Result[Rule]):
    """Association rules with their counts. Iterating gives a `Rule` for each."""

    NOUN = "rule"
    ROW = Rule
    FURTHER_MEASURES = tuple(MEASURES)
    LABELS: ClassVar = {"antecedent_labels": "antecedent", "consequent_labels": "consequent"}


Mined = TypeVar("Mined", Itemsets, Rules)
