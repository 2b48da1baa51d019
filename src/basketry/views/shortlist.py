"""Which rows of a result a view shows, when there are too many to show all."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from basketry.feedback import item_list, percent, plural
from basketry.model import arrow
from basketry.model.columns import declared, usual_ranking
from basketry.model.items import LATER
from basketry.model.lists import ItemLists
from basketry.model.patterns import Rules
from basketry.model.result import Result
from basketry.model.wording import unit_of
from basketry.runtime.arrays import Array
from basketry.views.grouping import groups_of
from basketry.views.lettering import tooltip
from basketry.views.turning import turnable, turned

Row = dict[str, Any]
"""A row of `Shortlist.frame`."""

SIDES = "antecedent", "consequent"
MOST_ROWS = 20_000
_PER_MEASURE, _PER_ITEM = 1000, 10
_GROUPED_RULES, _MOST_TARGETS = 300, 5
_CONDITION, _BOUNDS = re.compile(r"[^=<>]+[<>]?=."), re.compile(r"([<>]=|=\S+\.\.)\S+$")


class Shortlist:
    """A result in order of strength, and those of its rows that are worth keeping at hand."""

    def __init__(self, result: Result[Any], by: str | None = None) -> None:
        self.of_rules = isinstance(result, Rules)
        usual = usual_ranking(result.values, "leverage" if self.of_rules else "count")
        self.by: str = by or result.settings.get("by", usual)
        # Of a ⇒ b and b ⇒ a, the more confident comes first.
        keys = [self.by, *["confidence"] * self.of_rules]
        descending = [not declared(key).lower_is_better for key in keys]
        self.result = result.with_measures(self.by).sort(keys, descending=descending)
        self.names: list[str] = result.lists.table.names.to_list()

    @property
    def measure(self) -> str:
        """What the rows are ranked by, in words."""
        if self.by == "leverage":
            return "how common and how close the link is (leverage)"
        return declared(self.by).ranks_as or self.by.replace("_", " ")

    @cached_property
    def items(self) -> list[int]:
        """Those that some row has."""
        return pl.concat(self.by_item.values())["item"].unique().sort().to_list()

    @cached_property
    def of_events(self) -> bool:
        """Whether the items are events. Outside Parquet, only their names reveal that."""
        later = [
            {self.names[item].startswith(LATER) for item in side["item"]}
            for side in self.by_item.values()
        ]
        return self.result.lists.table.has_sides or later == [{False}, {True}]

    @cached_property
    def of_table(self) -> bool:
        """Whether the items are a table's values, such as "age>=30". Names reveal that too."""
        named = self.items and all(_CONDITION.match(self.names[item]) for item in self.items)
        return bool(self.result.lists.table.columns or named)

    @property
    def unit(self) -> str:
        """What a reader would call the things that are counted."""
        if (unit := unit_of(self.result)) != "basket":
            return unit
        return "moment" if self.of_events else "row" if self.of_table else "basket"

    @cached_property
    def turnable(self) -> Array:
        """By row: whether it is a pair that also stands for its other direction."""
        return turnable(self.result)

    def frame(self, places: Array, turn: bool = False) -> pl.DataFrame:
        """The rows at these places, with their items as codes, and all of those in `codes`."""
        some = turned(self.result.take(places)) if turn else self.result.take(places)
        others = {*some.sides, *some.LABELS, *some.annotations}
        return some.to_polars([name for name in some.columns if name not in others]).with_columns(
            **{side: some.select_lists(side).copy().as_column() for side in some.sides},
            codes=_flat(some.itemsets()),
            place=pl.Series(places, dtype=pl.UInt32),
            turned=pl.lit(turn),
        )

    def both_ways(self, places: Array) -> pl.DataFrame:
        """Like `frame`, with each turnable pair followed by its other direction."""
        others = self.frame(places[self.turnable[places]], turn=True)
        return pl.concat([self.frame(places), others]).sort("place", "turned")

    def best(self, most: int = MOST_ROWS, needed: Any = ()) -> Array:
        """The places of the strongest overall and for each item, after any that are `needed`."""
        places = pl.Series(np.append(needed, self._by_priority[:most]).astype(np.int64))
        return places.unique(maintain_order=True).head(most).sort().to_numpy()

    def varied(self, most: int, per_item: int, among: pl.DataFrame | None = None) -> list[Row]:
        """The strongest, with one row for each itemset and at most `per_item` for each item.

        All intervals of a column count as one item, since "age>=30" is near to "age>=31".
        """
        seen, itemsets, chosen = Counter[str](), set[frozenset[int]](), list[int]()
        pool = self.pool if among is None else among
        topics = self._topics
        for row, (codes,) in enumerate(pool.select("codes").iter_rows()):
            items = frozenset(codes)
            if items not in itemsets and all(seen[topics[item]] < per_item for item in items):
                seen.update(topics[item] for item in items - self.subjects)
                itemsets.add(items)
                chosen.append(row)
                if len(chosen) == most:
                    break
        return pool[chosen].rows(named=True)

    @cached_property
    def pool(self) -> pl.DataFrame:
        return self.frame(self.best())

    @cached_property
    def pool_both_ways(self) -> pl.DataFrame:
        return self.both_ways(self.best())

    @cached_property
    def groups(self) -> list[list[int]]:
        """Items that the strongest rules tie together."""
        return groups_of(self.varied(_GROUPED_RULES, 12))

    @cached_property
    def by_item(self) -> dict[str, pl.DataFrame]:
        """For each side: each item's number of rows, and the places of its strongest."""
        return {
            side: pl.concat(self._tallies(side))
            .group_by("item")
            .agg(pl.col("rows").sum(), pl.col("row").explode(empty_as_null=False).head(_PER_ITEM))
            for side in self.result.sides
        }

    @cached_property
    def subjects(self) -> set[int]:
        """The items that the rows are about, such as a chosen consequent. No limit holds them."""
        few, many = sorted(map(self.items_on, SIDES), key=len) if self.of_rules else ([], [])
        codes = self.pool["codes"]
        everywhere = (item for item in codes[0] if codes.list.contains(item).all())
        targets = few if len(few) <= min(_MOST_TARGETS, len(many) / 2) else ()
        return {*everywhere, *targets}

    def items_on(self, side: str) -> list[int]:
        """Those on one side of the rules in the pool."""
        return self.pool[side].explode(empty_as_null=False).unique().to_list()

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
        total = len(self.result)
        if shown < total:
            return f"Showing {shown:,} of {total:,} rules: {how}."
        return f"Showing {'all ' if total > 1 else ''}{plural(total, 'rule')}."

    @cached_property
    def _topics(self) -> dict[int, str]:
        """Each item's name, without the bounds of an interval."""
        return {item: _BOUNDS.sub("", self.names[item]) for item in self.items}

    @cached_property
    def _by_priority(self) -> Array:
        """Positions in the ranking, with those most worth showing first."""
        if len(self.result) <= _PER_MEASURE:
            return np.arange(len(self.result))
        place = pl.int_range(1, pl.len() + 1)
        overall = pl.select(row=pl.int_range(min(len(self.result), MOST_ROWS), dtype=pl.UInt32))
        priorities = [overall.with_columns(priority=place / (MOST_ROWS / 2))]
        for name in ("support", "confidence", "lift") if self.of_rules else ("support",):
            values = self.result.to_polars(name).fill_nan(None).with_row_index("row")
            highest = values.top_k(_PER_MEASURE, by=[name, "row"], reverse=[False, True])
            highest = highest.sort(name, "row", descending=[True, False], nulls_last=True)
            priorities.append(highest.select("row", priority=place / _PER_MEASURE))
        for items in self.by_item.values():
            rows = items.explode("row", empty_as_null=False)
            priorities.append(rows.select("row", priority=place.over("item") / _PER_ITEM))
        places = pl.concat(priorities).sort("priority", "row")["row"]
        return places.unique(maintain_order=True).to_numpy()

    def _tallies(self, side: str) -> Iterator[pl.DataFrame]:
        start = 0
        for batch in self.result.batches():
            items = _flat(batch.select_lists(side).copy())
            if (pairs := self.turnable[start : start + len(batch)]).any():
                items = _flat(batch.itemsets()).zip_with(pl.Series(pairs), items)
            elif side == "sequence":  # A pattern may have an item twice.
                items = items.list.unique()
            rows = items.to_frame("item").with_row_index("row", start)
            cells = rows.explode("item", empty_as_null=False)
            yield cells.group_by("item").agg(pl.col("row").head(_PER_ITEM), rows=pl.len())
            start += len(batch)


def rounded(value: float, places: str) -> str:
    """In a format such as ".2f". Halves go up, as they do in a report's table."""
    with localcontext(rounding=ROUND_HALF_UP):
        return format(Decimal(f"{value:.15g}"), places)


def share(fraction: float) -> str:
    """To the places that a report's table gives, so that its figures agree."""
    if np.isnan(fraction):
        return "unknown"
    if 0.01 <= fraction < 0.9995:
        return rounded(fraction, ".1%")
    return percent(float(rounded(fraction, ".2g")) if fraction < 0.01 else fraction)


def ratio(value: float) -> str:
    if not np.isfinite(value):
        return "unknown" if np.isnan(value) else "∞"
    return f"{value:,.{2 if value < 2 else 1 if value < 20 else 0}f}"


def _flat(lists: ItemLists) -> pl.Series:
    """A list of codes for each, even for a pattern of several elements."""
    return arrow.lists(lists.offsets, pl.Series(lists.codes))
