"""From the items in a cart to codes in the item table of some rules."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from basketry.model.items import Item, ItemTable, clean
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.runtime.arrays import Array

UNKNOWN = -1


class Catalogue:
    """Finds items by key or label as `ItemTable.codes` does, but faster, and may give UNKNOWN."""

    def __init__(self, table: ItemTable) -> None:
        self.table = table
        self._codes = {
            name: code
            for names in (table.names, table.keys.cast(pl.String))
            for code, name in enumerate(names)
        }

    def codes(self, items: Sequence[Item]) -> Array:
        codes = np.array([self._codes.get(str(item), UNKNOWN) for item in items], np.int64)
        if len(missed := np.flatnonzero(codes == UNKNOWN)):
            cleaned = clean(pl.Series([str(items[at]) for at in missed.tolist()]))
            codes[missed] = [self._codes.get(name, UNKNOWN) for name in cleaned]
        return codes

    def is_several(self, text: str) -> bool:
        """Whether it is no item, but a list of them between commas, semicolons or spaces."""
        lists = re.split("[,;]", text.strip(",; ")), text.split()
        return self.codes([text])[0] == UNKNOWN and any(
            parts and (self.codes(parts) != UNKNOWN).all() for parts in lists
        )

    def carts(self, offsets: Array, codes: Array) -> ItemLists:
        """What the antecedents of rules are matched against: the items that are known."""
        known = codes != UNKNOWN
        return ItemLists(self.table, offsets_of(known)[offsets], codes[known].astype(CODE))
