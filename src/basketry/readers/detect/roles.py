"""What each of a table's columns means."""

from collections.abc import Sequence
from dataclasses import dataclass

from basketry.options.reading import Layout, Reading
from basketry.readers.raw_table import RawTable


@dataclass(frozen=True)
class Roles:
    """Columns, by position."""

    layout: Layout | None
    basket: Sequence[int]
    item: int | None
    label: int | None
    weight: int | None
    value: int | None
    columns: Sequence[int]
    """Where several columns hold the items. For baskets, none stands for all the others."""
    item_separator: str | None
    ignored: Sequence[int] = ()
    """Columns that only number the rows, or add them up."""

    @classmethod
    def named_in(cls, table: RawTable, reading: Reading) -> "Roles":
        def find(option: str, name: object) -> int | None:
            return None if name is None else table.find(name, option)

        return cls(
            layout=reading.layout,
            basket=[table.find(name, "basket") for name in reading.basket],
            item=find("item", reading.item),
            label=find("label", reading.label),
            weight=find("weight", reading.weight if isinstance(reading.weight, str) else None),
            value=find("value", reading.value),
            columns=[table.find(name, "columns") for name in reading.columns],
            item_separator=reading.item_separator,
        )

    @property
    def taken(self) -> list[int]:
        single = [at for at in (self.item, self.label, self.weight, self.value) if at is not None]
        return list(dict.fromkeys([*self.basket, *single, *self.ignored]))

    def free(self, table: RawTable) -> list[int]:
        """The columns that may hold items."""
        taken = set(self.taken)
        return list(self.columns) or [at for at in range(len(table.names)) if at not in taken]
