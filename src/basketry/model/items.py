"""The item table, which baskets, itemsets and rules share. An item's code is its row."""

import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.kernels.rules.criteria import LEFT, RIGHT
from basketry.kernels.search.exclusions import NO_EXCLUSIONS, find_clashes
from basketry.model import exclusions
from basketry.model.glance import are_few, may_hold
from basketry.options.durations import spelled
from basketry.runtime.arrays import Array

Item = str | int

LATER = "then "
"""Starts the key of an event that comes after those of the antecedent."""

_UNCLEAN = r"^$|^ | $|  |[^ -~]"

FLAGS = {"true": "1", "false": "0", "1": "1", "0": "0"}
"""What a column of booleans becomes, in any case, on its way through files and other programs."""

TRAITS: dict[str, Any] = {
    "subject": pl.String,  # The column that it is a value of, or the item that it is a range of.
    "low": pl.Float64,  # The bounds of an interval, inclusive.
    "high": pl.Float64,
    "side": pl.UInt8,  # The one side of a rule that it may take.
}


def clean(text: pl.Series) -> pl.Series:
    """Trim and normalise text, with one plain space for any run of spaces of any kind.

    What is left empty becomes null. Clean text is not copied.
    """
    if not _is_unclean(text):
        return text
    if not is_ascii(text):  # Normalising is slow.
        text = text.str.normalize("NFC").str.replace_all(r"[\u200b\u2060\ufeff]", "")
    if not _is_unclean(text := text.str.strip_chars()):
        return text
    text = text.str.replace_all(r"[\p{Zs}\t]{2,}|[\p{Zs}\t--\x20]", " ")
    return text.set((text == "").fill_null(False), None)


def _is_unclean(text: pl.Series) -> bool:
    if not are_few(text):
        return text.str.contains(_UNCLEAN).any()
    return may_hold(text, "\n\n", "\n ", " \n", "  ", unprintable=True)


def is_ascii(text: pl.Series) -> bool:
    return not may_hold(text, unprintable=True) or text.str.len_bytes().equals(text.str.len_chars())


def without_point_zero(text: pl.Series) -> pl.Series:
    """101.0 as 101. pandas writes the first for a column of integers that has gaps."""
    if not (may_hold(text, ".0\n") and text.str.ends_with(".0").any()):
        return text
    return text.str.replace(r"^(-?\d+)\.0$", "${1}")


class Windows(NamedTuple):
    """How events were made into baskets, in microseconds."""

    window: int
    horizon: int
    step: int | None
    onset: int | None = None

    def options(self) -> dict[str, str]:
        """As `load` takes them, such as window="90s"."""
        lengths = self._asdict().items()
        return {name: spelled(length) for name, length in lengths if length is not None}


class Unlisted(NamedTuple):
    """What a saved result tells of the items that it does not name."""

    items: int = 0
    left: int = 0
    """How many of them its settings allowed on the left of a rule,"""
    right: int = 0
    """and how many on the right."""
    members: int = 0
    """How many of them belong to the categories that it names."""
    gaps: bool = False
    """Whether its items come from columns with gaps, in a format that does not name those."""


@dataclass(frozen=True, eq=False)
class ItemTable:
    keys: pl.Series
    """Text or integers: distinct, and in rising order."""
    labels: pl.Series | None = None
    """A name for each key, or null."""
    traits: pl.DataFrame | None = None
    """The `TRAITS` of each key. What does not apply is null."""
    ancestors: pl.DataFrame | None = None
    """Each `item` of a hierarchy with each `ancestor`, whether or not they are among the keys."""
    columns: Mapping[str, bool] = field(default_factory=dict)
    """If the items come from a table, its columns, and whether each has gaps."""
    missing: tuple[str, ...] = ()
    """The `missing=` values that marked those gaps."""
    windows: Windows | None = None
    """If the items are events, how far before and after a moment they lie."""
    unlisted: Unlisted = field(default_factory=Unlisted)
    sources: Mapping[Path, str] = field(default_factory=dict)
    """The files that no output may replace, each with what it holds: "basket", "rule", …"""
    rollup: pl.DataFrame | None = None
    """After `level=`, each former `item` with the `ancestor` that replaced it."""

    @classmethod
    def of_size(cls, size: int) -> Self:
        """A table of the integers below `size`, for lists that are never shown."""
        return cls(pl.int_range(size, eager=True))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def names(self) -> pl.Series:
        """What each item is called on a screen. No label makes two items look like one."""
        keys = self.keys.cast(pl.String)
        if self.labels is None:
            return keys
        key, label = pl.col("key"), pl.col("label")
        name = label.fill_null(key)
        shown = (
            pl.when(label.is_not_null() & name.is_duplicated())
            .then(pl.format("{} ({})", label, key))
            .otherwise(name)
        )
        return pl.DataFrame({"key": keys, "label": self.labels}).select(shown).to_series()

    @cached_property
    def exclusions(self) -> Array:
        """Which items may not go together, as in `kernels.search.exclusions`."""
        if self.traits is None and self.ancestors is None:
            return NO_EXCLUSIONS
        return exclusions.groups_by_item(self.rows(), self.ancestry(), bool(self.columns))

    def clashing(self, code: int) -> Array:
        """Whether each item may not go with this one."""
        pairs = np.column_stack([np.arange(len(self)), np.full(len(self), code)]).astype(np.uint32)
        clashing = np.empty(len(self), bool)
        find_clashes(self.exclusions, pairs, clashing)
        return clashing

    @cached_property
    def derived(self) -> Array:
        """By item: whether it is a category or a range, which other items bring into a basket."""
        rows, key = self.rows().cast({"key": pl.String}), pl.col("key")
        is_category = key.is_in(self.ancestry()["ancestor"].implode())
        is_range = (pl.col("subject") != key).fill_null(False) & (not self.columns)
        return rows.select(is_category | is_range).to_series().to_numpy()

    @property
    def has_intervals(self) -> bool:
        return self.traits is not None and self.traits["low"].count() > 0

    @property
    def has_sides(self) -> bool:
        return self.traits is not None and self.traits["side"].count() > 0

    @property
    def has_gaps(self) -> bool:
        return self.unlisted.gaps or any(self.columns.values())

    def rows(self) -> pl.DataFrame:
        """The key, label and traits of each item."""
        blank = pl.DataFrame(schema=TRAITS)
        traits = blank.clear(len(self)) if self.traits is None else self.traits
        labels = pl.lit(None, pl.String) if self.labels is None else self.labels
        return traits.with_columns(key=self.keys, label=labels)

    def ancestry(self) -> pl.DataFrame:
        """`ancestors` as text. It is empty where there is no hierarchy."""
        none = pl.DataFrame(schema=["item", "ancestor"])
        return (none if self.ancestors is None else self.ancestors).cast(pl.String)

    def joined(self, *parts: pl.DataFrame) -> tuple[Self, Array]:
        """A table like this one with these `rows` for its items, and the code of each row."""
        rows = pl.concat([parts[0].clear(), *parts], how="diagonal_relaxed")
        rows = rows.with_row_index("row").sort("key")
        if len(twins := rows["key"].filter(rows["key"] == rows["key"].shift())):
            raise DataError(f"Two different items would both be called {twins[0]!r}. Rename one.")
        codes = np.empty(rows.height, np.uint32)
        codes[rows["row"].to_numpy()] = np.arange(rows.height)
        traits = rows.select(*TRAITS)
        return replace(
            self,
            keys=rows["key"].alias("").rechunk(),
            labels=None if self.labels is None else rows["label"],
            traits=traits if any(column.count() for column in traits) else None,
        ), codes

    def only(self, keep: Array) -> Self:
        """The items where `keep` is true."""
        mask = pl.Series(keep)
        return replace(
            self,
            keys=self.keys.filter(mask),
            labels=None if self.labels is None else self.labels.filter(mask),
            traits=None if self.traits is None else self.traits.filter(mask),
        )

    def family(self, items: Iterable[Item], option: str) -> Array:
        """Like `codes`, but a column stands for all its values, and an item for its ranges too."""
        if self.traits is None:
            return self.codes(items, option)
        subjects, names = self.traits["subject"], [str(item) for item in items]
        families = {*self.columns, *subjects} - {*self.keys}
        named = self.codes([name for name in names if name not in families], option)
        wanted = subjects.is_in([*names, *self.keys.gather(named)]).fill_null(False)
        return np.union1d(named, wanted.arg_true().to_numpy())

    def refuse_derived(self, items: Iterable[Item] | None, option: str, where: str) -> None:
        """For a search that leaves the categories and ranges out."""
        if self.derived[self.codes(items or (), option)].any():
            raise OptionError(
                f"{option}= takes items {where}, and no categories or ranges. To make categories "
                "the items, pass level=."
            )

    def sides(self, antecedent: Iterable[Item] | None, consequent: Iterable[Item] | None) -> Array:
        """By item, the sides of a rule that it may take. Empty if any item may take either."""
        if antecedent is None and consequent is None and not self.has_sides:
            return np.empty(0, np.uint8)
        sides, every = np.zeros(len(self), np.uint8), slice(None)
        sides[every if antecedent is None else self.family(antecedent, "antecedent")] |= LEFT
        later = None if consequent is None else self.later(consequent)
        sides[every if later is None else self.family(later, "consequent")] |= RIGHT
        if self.has_sides:
            sides &= self.rows()["side"].to_numpy()
        return sides

    def with_sources(self, sources: Mapping[Path, str]) -> Self:
        return replace(self, sources={**self.sources, **sources})

    def later(self, items: Iterable[Item]) -> list[Item]:
        """The keys of items named as consequents. For events, these start with `LATER`."""
        if not self.has_sides:
            return list(items)
        return [LATER + str(item).removeprefix(LATER) for item in items]

    def codes(self, items: Iterable[Item], option: str) -> Array:
        """The codes of the items that an option names, each by its key or its label."""
        texts = [str(item).encode(errors="replace").decode() for item in items]
        wanted = clean(pl.Series(texts, dtype=pl.String)).to_frame("name")
        known = pl.concat(
            names.to_frame("name").with_row_index("code")
            for names in (self.keys.cast(pl.String), self.names)
        )
        known = known.unique("name", keep="first")
        found = wanted.join(known, "name", "left", maintain_order="left")
        if len(unknown := found.filter(pl.col("code").is_null())["name"]):
            self._refuse(unknown[0] or "", option)
        return found["code"].to_numpy()

    def _refuse(self, item: str, option: str) -> None:
        if self.labels is not None and len(clashing := self.names.filter(self.labels == item)):
            raise OptionError(
                f"{option}: several items are called {item!r}. Name one of {clashing.to_list()}."
            )
        known = {name.casefold(): name for name in (*self.keys.cast(pl.String), *self.names)}
        nearest = [known[name] for name in difflib.get_close_matches(item.casefold(), known)]
        hint = f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
        if self.has_intervals and re.search(r"[<>]|\d\.\.", item):
            hint += " To cut numbers at bounds of your own, give those in bins=."
        raise OptionError(f"{option}: there is no item {item!r}.{hint}")
