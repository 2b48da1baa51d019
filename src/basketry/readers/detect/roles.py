"""What each of a table's columns means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from basketry.options.reading import DATE_OF, Layout, Reading
from basketry.readers.detect.heuristics import folded
from basketry.readers.raw_table import RawTable


@dataclass(frozen=True)
class Roles:
    """Columns, by position."""

    layout: Layout | None
    basket: Sequence[int]
    columns: Sequence[int]
    """Where several columns hold the items. For baskets, none stands for all the others."""
    item_separator: str | None
    item: int | None = None
    label: int | None = None
    weight: int | None = None
    quantity: int | None = None
    value: int | None = None
    customer: int | None = None
    time: int | None = None
    group: int | None = None
    """This and the next are None for an expression."""
    amount: int | None = None
    ignored: Sequence[int] = ()
    """Columns that only number the rows, or add them up."""
    excluded: Sequence[int] = ()
    """The columns of a one-hot table that `exclude=` names."""
    days: Sequence[int] = ()
    """The columns of the `basket` of which only the date counts."""
    guessed: bool = False
    """Whether no option chose the `basket`."""
    guessed_customer: bool = False

    @classmethod
    def named_in(cls, table: RawTable, reading: Reading) -> "Roles":
        """Among events, those of one `per` are read like the lines of one basket."""
        by, keys = ("per", reading.per) if reading.per else ("basket", reading.basket)
        known = set(map(folded, table.names))
        dates = {
            k: own[1] for k in keys if (own := DATE_OF.fullmatch(str(k))) and folded(k) not in known
        }
        basket = [table.find(dates.get(name, name), by) for name in keys]
        days = [table.find(name, by) for name in dates.values()]
        single: Any = {n: table.find(name, n) for n, name in reading.single_columns.items()}
        for option, sql in ("group", reading.group), ("amount", reading.amount):
            if sql and (sql.isidentifier() or folded(sql) in known):
                single[option] = table.find(sql, option)
        columns = [table.find(name, "columns") for name in reading.columns]
        return cls(reading.layout, basket, columns, reading.item_separator, days=days, **single)

    @property
    def taken(self) -> list[int]:
        single = (at for at in vars(self).values() if type(at) is int)
        return list(dict.fromkeys([*self.basket, *single, *self.ignored]))

    def free(self, table: RawTable) -> list[int]:
        """The columns that may hold items."""
        taken = {*self.taken, *self.excluded}
        return list(self.columns) or [at for at in range(len(table.names)) if at not in taken]
