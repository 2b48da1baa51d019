"""A hierarchy of items: a tree of children and parents, or a column for each level."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from basketry.errors import DataError, OptionError
from basketry.feedback import first_few
from basketry.model.items import ItemTable
from basketry.options.values import whole_number
from basketry.readers.detect.heuristics import is_count
from basketry.readers.transforms.hierarchy_joins import joined
from basketry.readers.transforms.hierarchy_levels import Levels, names_ids
from basketry.readers.transforms.hierarchy_tables import (
    CELL_BYTES,
    DEEPEST,
    TOO_DEEP,
    Table,
    are_numbers,
    check_size,
    names_parent,
    read_tables,
)

_PAIR_BYTES = 200
"""About what a node takes for each of its ancestors."""


class Hierarchy:
    """A node is identified by its text, or by its key if it is an item of the data."""

    def __init__(self, sources: Sequence[Any], items: ItemTable, encoding: str | None) -> None:
        keys = items.keys.cast(pl.String)
        self._names = pl.concat([items.names, keys])
        by_name = pl.DataFrame({"name": self._names, "key": pl.concat([keys, keys])})
        self._keys = by_name.unique("name", keep="last")
        tables = read_tables(sources, self._names, encoding)
        self._levels: Levels | None = None
        if _form_a_tree(tables, self._names):
            self._table, self._item = _as_pairs(tables, self._names)
        else:
            self._table, self._item = joined(tables, self._names)
            self._levels = Levels(self._table, self._item)

    def labels(self) -> pl.DataFrame | None:
        """Each `item` with a `label`, if the items are ids and a column names them."""
        if self._levels is None or self._levels.label is None:
            return None
        return self._items_with(self._levels.label, "label").unique("item", keep="first")

    def ancestors(self) -> pl.DataFrame:
        """Each `item` or category with each `ancestor`."""
        pairs = pl.DataFrame(schema={"item": pl.String, "ancestor": pl.String})
        for links in reversed(_layers(self._parents())):
            above = pairs.rename({"item": "parent"}).join(links, "parent", "semi")
            inherited = links.join(above.group_by("parent").len(), "parent")["len"].cast(pl.Int64)
            size = pairs.height + links.height + int(inherited.sum())
            check_size(CELL_BYTES * links.height + _PAIR_BYTES * size)
            own = [links.rename({"parent": "ancestor"}), links.join(above, "parent").drop("parent")]
            pairs = pl.concat([pairs, pl.concat(own).unique()])
        return pairs.sort("item", "ancestor")

    def categories(self, level: int | str, option: str = "level") -> pl.DataFrame:
        """Each `item` with its `ancestor` at a level. No other column has a say in that."""
        has_names = isinstance(level, str) and not self._table.is_mapping
        if has_names and (name := self._table.find(str(level))) is not None:
            return self._items_with(name, "ancestor")
        if isinstance(level, str) and not is_count(level):
            names = [repr(name) for name in self._table.columns if name != self._item]
            listed = f" or one of {first_few(names, len(names), 25)}" if has_names else ""
            raise OptionError(f"{option} must be a number of steps up{listed}, not {level!r}.")
        steps = whole_number(option, int(level) if isinstance(level, str) else level)
        if self._levels:
            return self._items_with(self._levels.column_at(steps), "ancestor")
        parents, nodes = self._parents(), pl.concat(self.ancestors()).unique()
        reached = pl.DataFrame({"item": nodes, "ancestor": nodes})
        for _ in range(min(steps, DEEPEST)):  # The top of a branch stays where it is.
            reached = reached.join(parents, left_on="ancestor", right_on="item", how="left")
            reached = reached.select("item", ancestor=pl.coalesce("parent", "ancestor")).unique()
        return reached

    def _parents(self) -> pl.DataFrame:
        """Each `item` or category with each `parent`."""
        if self._levels:
            items = self._table.columns[self._item]
            lower, upper = self._levels.parents(pl.concat([self._names, items]))
            parents = pl.concat([lower.with_columns(item=self._keyed(lower["item"])), upper])
        else:
            item, parent = map(self._keyed, self._table.columns.values())
            parents = pl.DataFrame({"item": item, "parent": parent})
        return parents.drop_nulls().unique()

    def _items_with(self, column: str, name: str) -> pl.DataFrame:
        columns = self._table.columns
        pairs = pl.DataFrame({"item": self._keyed(columns[self._item]), name: columns[column]})
        return pairs.drop_nulls().unique(maintain_order=True)

    def _keyed(self, names: pl.Series) -> pl.Series:
        return names.cast(pl.String).replace(self._keys["name"], self._keys["key"])


def _layers(links: pl.DataFrame) -> list[pl.DataFrame]:
    """Each `item` with each `parent`, in layers from the leaves up. Parents come in later ones."""
    layers: list[pl.DataFrame] = []
    while links.height:
        is_inner = links["item"].is_in(links["parent"].unique().implode())
        if is_inner.all():
            raise DataError(f"The hierarchy has a cycle: {_cycle_in(links):.500}.")
        if len(layers) == DEEPEST:
            raise DataError(TOO_DEEP)
        layers.append(links.filter(~is_inner))
        links = links.filter(is_inner)
    return layers


def _cycle_in(links: pl.DataFrame) -> str:
    """Every item here has a child, so a walk downward must come round."""
    child_of, walk = dict(links.sort("item")["parent", "item"].iter_rows()), dict[str, int]()
    node = min(links["item"])
    while node not in walk:
        walk[node], node = len(walk), child_of[node]
    return " → ".join(map(repr, [node, *reversed(list(walk)[walk[node] :])]))


def _form_a_tree(tables: Sequence[Table], items: pl.Series) -> bool:
    """Whether all hold pairs of child and parent, in which a parent may be a child in its turn."""
    if any(len(table.columns) != 2 for table in tables):
        return False
    if any(table.is_mapping for table in tables):
        return True
    if any((table.frame()["0"] == table.frame()["1"]).any() for table in tables):
        return False
    if any(not table.named or any(map(names_parent, table.columns)) for table in tables):
        return True
    # Products and categories are often numbered apart, each from 1.
    table, *others = tables
    _, upper = _oriented(table, items).values()
    own_numbers = all(map(names_ids, table.columns)) or upper.is_in(items.implode()).any()
    return not others and not (are_numbers(upper) and own_numbers)


def _oriented(table: Table, items: pl.Series) -> dict[str, pl.Series]:
    """Its two columns, with the children first."""
    child = table.item_column(items)
    return {child: table.columns[child], **table.columns}


def _as_pairs(tables: Sequence[Table], items: pl.Series) -> tuple[Table, str]:
    """One table of children and then parents, and the name of the first column."""
    parts = [Table(table.source, _oriented(table, items)) for table in tables]
    pairs, first = pl.concat(part.frame() for part in parts), parts[0]
    table = Table.of(first.source, first.columns, pairs, is_mapping=tables[0].is_mapping)
    return table, next(iter(first.columns))
