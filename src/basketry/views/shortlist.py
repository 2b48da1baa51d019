"""Which rules a view shows, when there are too many to show all."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import OptionError
from basketry.feedback import item_list, percent, plural
from basketry.model.columns import declared, usual_ranking
from basketry.model.items import LATER
from basketry.model.patterns import Rules
from basketry.views.grouping import groups_of
from basketry.views.lettering import tooltip

Row = dict[str, Any]
"""A rule, with its items as codes."""

SIDES = "antecedent", "consequent"
MOST_RULES = 20_000
_PER_MEASURE, _PER_ITEM = 1000, 10
_GROUPED_RULES, _MOST_TARGETS = 300, 5


class Shortlist:
    """Rules in order of strength, and those of them that are worth keeping at hand."""

    def __init__(self, rules: Rules, by: str | None = None) -> None:
        if not isinstance(rules, Rules):
            raise OptionError(f"This takes rules, not {type(rules).__name__}.")
        self.by: str = by or rules.settings.get("by", usual_ranking(rules.values, "leverage"))
        # Of a ⇒ b and b ⇒ a, the more confident comes first.
        self.rules = rules.with_measures(self.by).sort(self.by, "confidence")
        self.names: list[str] = rules.lists.table.names.to_list()

    @property
    def measure(self) -> str:
        """What the rules are ranked by, in words."""
        return declared(self.by).ranks_as or self.by.replace("_", " ")

    @cached_property
    def of_events(self) -> bool:
        """Whether the items are events. Outside Parquet, only their names reveal that."""
        left, right = (
            {self.names[item].startswith(LATER) for item in self.by_item[side]["item"]}
            for side in SIDES
        )
        return self.rules.lists.table.has_sides or (left, right) == ({False}, {True})

    @property
    def unit(self) -> str:
        """What a reader would call a basket."""
        return "moment" if self.of_events else "row" if self.rules.lists.table.columns else "basket"

    def frame(self, rows: Any) -> pl.DataFrame:
        """The rules at these places, with their items as codes."""
        some = self.rules.take(rows)
        others = {*SIDES, *some.LABELS, *some.annotations}
        numbers = [name for name in some.columns if name not in others]
        return some.to_polars(numbers).with_columns(**{side: _codes(some, side) for side in SIDES})

    def best(self, most: int = MOST_RULES) -> pl.DataFrame:
        """The strongest overall and for each item, and the highest by the usual measures."""
        return self.frame(np.sort(self._by_priority[:most]))

    def varied(self, most: int, per_item: int, across_families: bool = False) -> list[Row]:
        """The strongest, with one rule for each itemset and at most `per_item` for each item."""
        seen, itemsets, chosen = Counter[int](), set[frozenset[int]](), list[int]()
        pool = self._across_families if across_families else self.pool
        for row, (left, right) in enumerate(pool.select(SIDES).iter_rows()):
            items = frozenset(left + right)
            if items not in itemsets and all(seen[item] < per_item for item in items):
                seen.update(items - self._subjects)
                itemsets.add(items)
                chosen.append(row)
                if len(chosen) == most:
                    break
        return pool[chosen].rows(named=True)

    @cached_property
    def pool(self) -> pl.DataFrame:
        return self.best()

    @cached_property
    def groups(self) -> list[list[int]]:
        """Items that the strongest rules tie together."""
        return groups_of(self.varied(_GROUPED_RULES, 12))

    @cached_property
    def by_item(self) -> dict[str, pl.DataFrame]:
        """For each side: each item's number of rules, and the places of its strongest."""
        return {
            side: pl.concat(self._tallies(side))
            .group_by("item")
            .agg(pl.col("rules").sum(), pl.col("row").explode(empty_as_null=False).head(_PER_ITEM))
            for side in SIDES
        }

    def text(self, codes: list[int]) -> str:
        return item_list(self.names[code] for code in codes)

    def tooltip(self, rule: Row) -> str:
        return tooltip(
            self.text(rule["antecedent"]),
            f"⇒ {self.text(rule['consequent'])}",
            f"{plural(rule['count'], self.unit)}, support {share(rule['support'])}",
            f"confidence {share(rule['confidence'])}, lift {ratio(rule['lift'])}",
        )

    def extent(self, shown: int, how: str) -> str:
        total = len(self.rules)
        if shown < total:
            return f"Showing {shown:,} of {total:,} rules: {how}."
        return f"Showing {'all ' if total > 1 else ''}{plural(total, 'rule')}."

    @cached_property
    def _across_families(self) -> pl.DataFrame:
        across = self.rules.across_families()
        return self.pool if across is self.rules else Shortlist(across, self.by).pool

    @cached_property
    def _subjects(self) -> set[int]:
        """The items that the rules are about, such as a chosen consequent. No limit holds them."""
        few, many = sorted(self.by_item.values(), key=len)
        totals = pl.concat([few, many]).group_by("item").agg(pl.col("rules").sum())
        everywhere = totals.filter(pl.col("rules") == len(self.rules))["item"]
        targets = few["item"] if len(few) <= min(_MOST_TARGETS, len(many) / 2) else ()
        return {*everywhere, *targets}

    @cached_property
    def _by_priority(self) -> Any:
        """Positions in the ranking, with those most worth showing first."""
        if len(self.rules) <= _PER_MEASURE:
            return np.arange(len(self.rules))
        place = pl.int_range(1, pl.len() + 1)
        overall = pl.select(row=pl.int_range(min(len(self.rules), MOST_RULES), dtype=pl.UInt32))
        priorities = [overall.with_columns(priority=place / (MOST_RULES / 2))]
        for name in ("support", "confidence", "lift"):
            values = self.rules.to_polars(name).fill_nan(None).with_row_index("row")
            highest = values.top_k(_PER_MEASURE, by=[name, "row"], reverse=[False, True])
            highest = highest.sort(name, "row", descending=[True, False], nulls_last=True)
            priorities.append(highest.select("row", priority=place / _PER_MEASURE))
        for items in self.by_item.values():
            rows = items.explode("row", empty_as_null=False)
            priorities.append(rows.select("row", priority=place.over("item") / _PER_ITEM))
        return (
            pl.concat(priorities)
            .sort("priority", "row")["row"]
            .unique(maintain_order=True)
            .to_numpy()
        )

    def _tallies(self, side: str) -> Iterator[pl.DataFrame]:
        start = 0
        for batch in self.rules.batches():
            rows = _codes(batch, side).to_frame("item").with_row_index("row", start)
            cells = rows.explode("item", empty_as_null=False)
            yield cells.group_by("item").agg(pl.col("row").head(_PER_ITEM), rules=pl.len())
            start += len(batch)


def share(fraction: float) -> str:
    return "unknown" if np.isnan(fraction) else percent(fraction)


def ratio(value: float) -> str:
    if not np.isfinite(value):
        return "unknown" if np.isnan(value) else "∞"
    return f"{value:,.{2 if value < 2 else 1 if value < 20 else 0}f}"


def _codes(rules: Rules, side: str) -> pl.Series:
    return rules.select_lists(side).copy().as_column()
