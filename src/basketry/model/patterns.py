"""The two kinds of result."""

from typing import ClassVar, NamedTuple, TypeVar

from basketry.kernels.measures import MEASURES
from basketry.model.items import Item
from basketry.model.result import Result


class Itemset(NamedTuple):
    """One row of `Itemsets`."""

    items: list[Item]
    count: int  # type: ignore[assignment]
    n: int
    support: float


class Rule(NamedTuple):
    """One row of `Rules`. `count` of the `n` baskets hold both sides."""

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
