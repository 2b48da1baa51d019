"""The kinds of result. The fields of a row are columns that `model.columns` declares."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import polars as pl

from basketry.errors import OptionError
from basketry.feedback import first_few, plural
from basketry.kernels.rules.measures import MEASURES
from basketry.model.items import Item
from basketry.model.itemset_measures import ITEMSET_MEASURES, Counts
from basketry.model.result import Result
from basketry.runtime.arrays import Array

MAIN_FAMILIES = 5


class _Itemset(NamedTuple):
    items: list[Item]
    count: int  # type: ignore[assignment]
    n: int
    support: float


class _Pattern(NamedTuple):
    sequence: list[list[Item]]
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
    """This is one row of `Itemsets`. Any further column is an attribute too.

    Examples:
        >>> bk.itemsets([["tea", "jam"], ["tea"]], min_count=2)[0]
        Itemset(items=['tea'], count=2, n=2, support=1.0)
    """


class Pattern(FurtherColumns, _Pattern):
    """This is one row of `Sequences`. Its `sequence` has elements in order, each a list of items.

    Examples:
        >>> bk.sequences(bk.examples.orders(), time="Time", top=1, min_size=3)[0].sequence
        [['paint'], ['brushes'], ['picture hooks']]
    """


class Rule(FurtherColumns, _Rule):
    """This is one row of `Rules`. `count` of the `n` baskets hold both sides.

    Any further column, such as `p_value`, is an attribute too.

    Examples:
        >>> rule = bk.rules([["tea", "jam"], ["tea"]], min_count=1, min_confidence=1)[0]
        >>> rule.antecedent, rule.consequent, rule.support, rule.confidence
        (['jam'], ['tea'], 0.5, 1.0)
    """


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets(Result[Itemset]):
    """These are itemsets with their counts. Iterating gives an `Itemset` for each.

    Examples:
        >>> for itemset in bk.itemsets([["tea", "jam"], ["tea"]], min_count=1):
        ...     print(itemset.items, itemset.count)
        ['tea'] 2
        ['jam'] 1
        ['jam', 'tea'] 1
    """

    NOUN = "itemset"
    ROW = Itemset
    FURTHER_MEASURES = SAVED_MEASURES = tuple(ITEMSET_MEASURES)

    item_counts: Array | None = None
    """By item, for the further measures. A file does not have them."""

    def _computed(self, names: list[str]) -> dict[str, Array]:
        values = super()._computed([name for name in names if name not in ITEMSET_MEASURES])
        if not (further := [name for name in names if name in ITEMSET_MEASURES]):
            return values
        if self.item_counts is None:
            raise OptionError(
                f"These itemsets were saved without {further[0]}, which needs the count of each "
                "item. Recount them in their baskets first."
            )
        lists = self.select_lists("items").copy()
        counts = Counts(self.counts["count"], self.n, self.item_counts[lists.codes], lists.offsets)
        with np.errstate(all="ignore"):
            return values | {name: ITEMSET_MEASURES[name](counts) for name in further}


class Sequences(Result[Pattern]):
    """These are sequential patterns with their counts. Iterating gives a `Pattern` for each.

    Examples:
        >>> for pattern in bk.sequences(bk.examples.orders(), time="Time", top=2, min_size=2):
        ...     print(pattern.sequence, pattern.count)
        [['paint'], ['brushes']] 313
        [['brushes'], ['picture hooks']] 308
    """

    NOUN = "pattern"
    ROW = Pattern


class Rules(Result[Rule]):
    """These are association rules with their counts. Iterating gives a `Rule` for each.

    Examples:
        >>> for rule in bk.rules([["tea", "jam"], ["tea"]], min_count=1):
        ...     print(rule.antecedent, rule.consequent, rule.confidence)
        ['tea'] ['jam'] 0.5
        ['jam'] ['tea'] 1.0
    """

    NOUN = "rule"
    ROW = Rule
    FURTHER_MEASURES = tuple(MEASURES)
    N_MAY_VARY = True

    def families(self) -> pl.DataFrame:
        """List the families of variants that `discover` found, in the order of their best rules.

        The columns are `family`, its `items` by their labels, and how many `rules` lie within it.

        Examples:
            >>> bk.discover(bk.examples.orders()).families().rows()
            [('teacup', ['red teacup', 'green teacup'], 1)]
        """
        self.check_columns(["family"])
        pairs = self.lists.sizes(self.sides["antecedent"]) == 1
        rules = pl.DataFrame(
            {"family": self.values["family"], "items": self.itemsets().as_column(), "pair": pairs}
        ).drop_nulls("family")
        # A longer rule may have a bystander that is no member.
        items = pl.col("items").filter("pair").explode(empty_as_null=False)
        found = rules.group_by("family", maintain_order=True).agg(
            items.unique(maintain_order=True), rules=pl.len().cast(pl.Int64)
        )
        names = pl.lit(self.lists.table.names).gather(pl.element())
        return found.filter(pl.col("items").list.len() > 0).with_columns(
            pl.col("items").list.eval(names)
        )

    def across_families(self) -> Self:
        """Keep the rules that join different families, or all of them if none does.

        Examples:
            >>> rules = bk.discover(bk.examples.orders())
            >>> len(rules), len(rules.across_families())
            (9, 8)
        """
        if "family" not in self.values or not pl.Series(self.values["family"]).null_count():
            return self
        return self.filter(pl.col("family").is_null())

    def preview(self, rows: int = 10) -> Self:
        # What is more in one group is less in the others, and so has a row for them too.
        if self.folds and self.settings.get("against") == "all the others":
            return self.filter(pl.struct(*self.sides).is_first_distinct()).varied(rows)
        return self.across_families().varied(rows) if self.folds else self.head(rows)

    def introduction(self) -> list[str]:
        families = self.families() if self.folds and "family" in self.values else pl.DataFrame()
        if not families.height:
            return super().introduction()
        within = families["rules"].sum()
        lines = [
            f"  {family} ({plural(len(items), 'item')}): {first_few(items, len(items), 3)}"
            for family, items, _ in families.head(MAIN_FAMILIES).iter_rows()
        ]
        rest = ["The best rules that join different families:"] if within < len(self) else []
        return [
            f"Variants that sell together make {within:,} of them. The main families:",
            *lines,
            " ".join([*super().introduction(), *rest]),
        ]


Mined = TypeVar("Mined", Itemsets, Rules, Sequences)
