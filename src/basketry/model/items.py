"""The item table, which baskets, itemsets and rules share. An item's code is its row."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from basketry.errors import OptionError
from basketry.kernels.arrays import Array

Item = str | int


def clean(text: pl.Series) -> pl.Series:
    """Trim and normalise text. What is left empty becomes null."""
    text = text.str.strip_chars()
    if not (text.str.len_bytes() == text.str.len_chars()).all():  # Normalising is slow.
        text = text.str.normalize("NFC")
    return text.set(text == "", None)


@dataclass(frozen=True, eq=False)
class ItemTable:
    keys: pl.Series
    """Text or integers: distinct, and in rising order."""
    labels: pl.Series | None = None
    """A name for each key, or null."""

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

    def codes(self, items: Iterable[Item], option: str) -> Array:
        """The codes of the items that an option names, each by its key or its label."""
        wanted = clean(pl.Series([str(item) for item in items], dtype=pl.String)).to_frame("name")
        known = pl.concat(
            names.to_frame("name").with_row_index("code")
            for names in (self.keys.cast(pl.String), self.names)
        )
        found = wanted.join(
            known.unique("name", keep="first"), "name", "left", maintain_order="left"
        )
        for unknown in found.filter(pl.col("code").is_null())["name"][:1]:
            self._refuse(unknown or "", option)
        return found["code"].to_numpy()

    def _refuse(self, item: str, option: str) -> None:
        if self.labels is not None and len(clashing := self.names.filter(self.labels == item)):
            raise OptionError(
                f"{option}: several items are called {item!r}. Name one of {clashing.to_list()}."
            )
        known = {name.casefold(): name for name in (*self.keys.cast(pl.String), *self.names)}
        nearest = [known[name] for name in difflib.get_close_matches(item.casefold(), known)]
        hint = f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
        raise OptionError(f"{option}: there is no item {item!r}.{hint}")
