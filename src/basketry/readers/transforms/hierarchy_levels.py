"""A hierarchy with a column for each level, such as a product master."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import polars as pl

from basketry.errors import DataError, OptionError
from basketry.readers.detect.heuristics import names_item
from basketry.readers.transforms.hierarchy_tables import (
    DEEPEST,
    TOO_DEEP,
    Table,
    are_numbers,
    bare,
)
from basketry.runtime.context import notes

_ID = re.compile(r"(.*?)(id|code|key|no|nr|number)")
_NAME_ENDINGS = "", "name", "description", "desc", "title", "label"

Path = tuple[str, tuple[str | None, ...]]
"""A category: its column, with its value there and in each column above."""


@dataclass(frozen=True)
class Levels:
    table: Table
    item: str
    """The column of items."""

    @cached_property
    def label(self) -> str | None:
        """The column of the items' names, if the items are ids."""
        if not self._holds_ids(self.item):
            return None
        others = [name for name in self._others if not self._holds_ids(name)]
        names = (n for n in others if _names(self.item, n) or names_item(n) or bare(n) == "name")
        most = self._sizes[self.item]
        return next((n for n in names if len(self._others) > 1 and 2 * self._sizes[n] > most), None)

    @cached_property
    def above(self) -> dict[str, str | None]:
        """Each level, from the finest, with the one that it lies within."""
        places = {name: at for at, name in enumerate(self.table.columns)}
        levels = [name for name in self._others if len(self._others) == 1 or self._is_level(name)]
        if len(levels) > DEEPEST:
            raise DataError(TOO_DEEP)
        levels = [name for name in levels if not self._has_names(name, levels)]
        if not levels:
            raise DataError("No column of the hierarchy puts its items into categories.")
        levels.sort(key=lambda n: (-self._sizes[n], abs(places[n] - places[self.item])))
        if len(self.table.columns) > 2:
            notes().say(f"The hierarchy's levels are {levels}, from the finest.")
        return {
            name: next((upper for upper in levels[at + 1 :] if self._nests(name, upper)), None)
            for at, name in enumerate(levels)
        }

    def column_at(self, steps: int) -> str:
        levels = list(self.above)
        for lower, upper in pairwise(levels[: steps + 1]):
            if self.above[lower] != upper:
                raise OptionError(
                    f"In the hierarchy, {lower!r} and {upper!r} cut across each other, so level="
                    f"{steps} is in doubt. Name the column, as in level={lower!r}."
                )
        return levels[min(steps, len(levels)) - 1]

    def parents(self, taken: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Each item with its lowest categories, and each category with its parent.

        A category is known by its path to the top, so two that are called "Other" stay two. None
        gets a name that is `taken`.
        """
        chains = {name: self._chain(name) for name in self.above}
        lowest = [chain for name, chain in chains.items() if name not in self.above.values()]
        distinct = [self.table.frame(*chain).unique() for chain in lowest]
        climbs = [
            [_climb(chain, row) for row in rows.rows()]
            for chain, rows in zip(lowest, distinct, strict=True)
        ]
        every = [climb for own in climbs for climb in own]
        names = _unique_names({path for climb in every for path in climb}, taken)
        lower = []
        for chain, rows, own in zip(lowest, distinct, climbs, strict=True):
            first = pl.Series(
                [names[climb[0]] if climb else None for climb in own], dtype=pl.String
            )
            items = self.table.frame(*chain).with_columns(item=self.table.columns[self.item])
            placed = items.join(rows.with_columns(parent=first), rows.columns, nulls_equal=True)
            lower.append(placed.select("item", "parent"))
        upper = {(names[a], names[b]) for climb in every for a, b in pairwise(climb)}
        return pl.concat(lower), pl.DataFrame(list(upper), lower[0].schema, orient="row")

    @cached_property
    def _sizes(self) -> dict[str, int]:
        return {name: column.drop_nulls().n_unique() for name, column in self.table.columns.items()}

    @cached_property
    def _others(self) -> list[str]:
        return [name for name, size in self._sizes.items() if size and name != self.item]

    def _chain(self, name: str | None) -> list[str]:
        return [] if name is None else [name, *self._chain(self.above[name])]

    def _is_level(self, name: str) -> bool:
        """False for product names, prices, and values that differ between an item's rows."""
        column, size = self.table.columns[name], self._sizes[self.item]
        prices = (
            column.str.contains(r"^\D?\d+[.,]\d+$").any() and not column.str.contains(r"\pL").any()
        )
        with_one = self.table.columns[self.item].filter(column.is_not_null()).n_unique()
        names = name == self.label or 5 < with_one * 0.95 <= self._sizes[name]
        varies = size > 5 and self.table.frame(self.item, name).n_unique() > 1.5 * size
        return not (prices or names or varies)

    def _holds_ids(self, name: str) -> bool:
        return are_numbers(self.table.columns[name]) or names_ids(name)

    def _has_names(self, name: str, levels: Sequence[str]) -> bool:
        """Whether it holds ids for which another level has the names."""

        def one_to_one(other: str) -> bool:
            size = self._sizes[name]
            return (
                size == self._sizes[other] == self.table.frame(name, other).drop_nulls().n_unique()
            )

        return self._holds_ids(name) and any(
            (_names(name, other) or one_to_one(other)) and not self._holds_ids(other)
            for other in levels
        )

    def _nests(self, lower: str, upper: str) -> bool:
        """Whether an item's lower category all but tells its upper one, as a brand does not."""
        counts = self.table.frame(lower, upper).drop_nulls().group_by("0", "1").len()
        # Goodman and Kruskal's lambda: the wrong guesses of the upper, with and without the lower.
        by_upper = counts.group_by("1").agg(pl.sum("len"))["len"].to_list()
        wrong = sum(by_upper) - sum(counts.group_by("0").agg(pl.max("len"))["len"])
        wrong_without = sum(by_upper) - max(by_upper, default=0)
        return bool(wrong <= max(1, wrong_without / 4))


def names_ids(name: str) -> bool:
    return bool(_ID.fullmatch(bare(name)))


def _names(ids: str, other: str) -> bool:
    """As "aisle" and "aisle_name" do for "aisle_id"."""
    thing = match[1] if (match := _ID.fullmatch(bare(ids))) else bare(ids)
    return bare(other) in (thing + ending for ending in _NAME_ENDINGS)


def _climb(chain: Sequence[str], row: tuple[str | None, ...]) -> list[Path]:
    """A row's categories, from the lowest."""
    return [(name, row[at:]) for at, name in enumerate(chain) if row[at] is not None]


def _unique_names(paths: set[Path], taken: pl.Series) -> Mapping[Path, str]:
    """Each category's name, with its level or even its path where that makes it unique."""
    ways: list[Callable[[str, tuple[str | None, ...]], str]] = [
        lambda level, values: f"{values[0]}",
        lambda level, values: f"{values[0]} ({level})",
        lambda level, values: f"{values[0]} ({level} in {' in '.join(map(str, values[1:]))})",
    ]
    names: dict[Path, str] = {}
    for way in ways:
        left = {path: way(*path) for path in paths - names.keys()}
        clashing = taken.filter(taken.is_in(pl.Series(left.values(), dtype=pl.String).implode()))
        uses = Counter([*left.values(), *names.values(), *clashing])
        names |= {path: name for path, name in left.items() if uses[name] == 1 or way is ways[-1]}
    return names
