"""The kinds of result. The fields of a row are columns that `model.columns` declares."""

from typing import Any, NamedTuple, TypeVar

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


class FurtherColumns:
    """Makes attributes of the columns that only some results have, so all rows unpack alike."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"This row has no column {name!r}. Its result's with_measures() adds a measure."
        )

    def __repr__(self) -> str:
        cells = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"{type(self).__name__}({cells})"

    def _asdict(self) -> dict[str, Any]:
        return {**super()._asdict(), **vars(self)}  # type: ignore[misc]


class Itemset(FurtherColumns, _Itemset):
    """One row of `Itemsets`. Any further column is an attribute too."""


class Rule(FurtherColumns, _Rule):
    """One row of `Rules`. `count` of the `n` baskets hold both sides.

    Any further column, such as `p_value`, is an attribute too.
    """


class Itemsets(Result[Itemset]):
    """Itemsets with their counts. Iterating gives an `Itemset` for each."""

    NOUN = "itemset"
    ROW = Itemset


class Rules(Result[Rule]):
    """Association rules with their counts. Iterating gives a `Rule` for each."""

    NOUN = "rule"
    ROW = Rule
    FURTHER_MEASURES = tuple(MEASURES)
    N_MAY_VARY = True


Mined = TypeVar("Mined", Itemsets, Rules)
