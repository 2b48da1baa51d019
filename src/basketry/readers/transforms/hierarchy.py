"""Reads a hierarchy of items: a mapping, pairs of child and parent, or a column for each level."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise
from numbers import Integral
from typing import Any

import polars as pl

from basketry.errors import DataError, OptionError, TooLargeError
from basketry.model.items import ItemTable, clean
from basketry.options.reading import Reading
from basketry.options.values import whole_number
from basketry.readers.detect.heuristics import MISSING_WORDS, folded, is_count
from basketry.readers.formats.files import blaming
from basketry.readers.formats.frames import as_text
from basketry.readers.sources import Source
from basketry.runtime import memory
from basketry.runtime.context import guard, loading, notes

_GAPS = list(MISSING_WORDS - {"none"})
_DEEPEST = 100
_TOO_DEEP = f"The hierarchy is over {_DEEPEST} levels deep. Is each item given with its category?"
_CELL_BYTES, _LETTER_BYTES, _PAIR_BYTES = 400, 8, 200
"""About what a cell takes, each letter in it, and each pair of a node and one of its ancestors."""


@dataclass(frozen=True)
class Hierarchy:
    """A node is identified by its text, or by its key if it is an item of the data."""

    parents: pl.DataFrame
    """Each `item` or category with each `parent`."""
    levels: Sequence[str] = ()
    """The names of the levels above the items, from the finest."""
    heights: Mapping[str, int] = field(default_factory=dict)
    """Each category's level, from 1, if the hierarchy has levels."""

    @classmethod
    def read(cls, source: Any, items: ItemTable, reading: Reading) -> "Hierarchy":
        keys = items.keys.cast(pl.String)
        known = dict(zip(pl.concat([items.names, keys]), pl.concat([keys, keys]), strict=True))
        if isinstance(source, Mapping):
            pairs = pl.DataFrame(
                list(_pairs(source)), {"item": pl.String, "parent": pl.String}, orient="row"
            )
            return cls(_parents(pl.DataFrame(map(clean, pairs)), known))
        with loading():  # Keeps notes about this file out of the baskets' notes.
            frame, names = _frame(source, known, reading)
        frame, levels = _in_order(frame, names, known)
        if frame.width == 2 and not (frame[:, 0] == frame[:, 1]).any():
            return cls(_parents(frame, known), levels)
        parents, heights = _of_levels(frame, known, levels)
        return cls(parents, levels, heights)

    def ancestors(self) -> pl.DataFrame:
        """Each `item` or category with each `ancestor`."""
        # Most nodes are nobody's parent. Those need no sets of their own, only a join.
        inner = {node: set[str]() for node in self.parents["parent"].unique().sort()}
        for node, parent in self.parents.filter(pl.col("item").is_in(list(inner))).iter_rows():
            inner[node].add(parent)
        upward, depths, size = dict[str, set[str]](), dict[str, int](), 0
        try:
            for node in TopologicalSorter(inner).static_order():
                upward[node] = {node}.union(*(upward[parent] for parent in inner[node]))
                depths[node] = 1 + max((depths[parent] for parent in inner[node]), default=0)
                if depths[node] > _DEEPEST:
                    raise DataError(_TOO_DEEP)
                size += _CELL_BYTES + _PAIR_BYTES * len(upward[node])
                _check_size(size)
        except CycleError as error:
            cycle = " → ".join(map(repr, reversed(error.args[1])))
            raise DataError(f"The hierarchy has a cycle: {cycle:.500}.") from None
        above = pl.DataFrame(
            {
                "parent": [node for node, own in upward.items() for _ in own],
                "ancestor": list(chain.from_iterable(upward.values())),
            },
            {"parent": pl.String, "ancestor": pl.String},
        )
        pairs = self.parents.join(above.group_by("parent").len(), "parent")["len"].cast(pl.Int64)
        _check_size(size + _CELL_BYTES * len(pairs) + _PAIR_BYTES * int(pairs.sum()))
        joined = self.parents.join(above, "parent")
        return joined.drop("parent").unique().sort("item", "ancestor")

    def rolled_up(self, items: Iterable[str], level: int | str) -> set[str]:
        """The items' categories at a level. An item with no category there stays as it is."""
        names = list(map(folded, self.levels))
        if isinstance(level, str) and folded(level) in names:
            steps = names.index(folded(level)) + 1
        elif isinstance(level, str) and not is_count(level):
            listed = f" or one of {list(self.levels)}" if self.levels else ""
            raise OptionError(f"level must be a number of steps up{listed}, not {level!r}.")
        else:
            steps = whole_number("level", int(level) if isinstance(level, str) else level)
        nodes = pl.DataFrame({"item": list(items)}, {"item": pl.String})
        heights = pl.Series(
            [self.heights.get(p, 0) for p in self.parents["parent"]], dtype=pl.Int64
        )
        for step in range(1, min(steps, _DEEPEST) + 1):
            reached = self.parents.filter(heights <= step)
            nodes = nodes.join(reached, "item", "left").select(item=pl.coalesce("parent", "item"))
            nodes = nodes.unique()
        return set(nodes["item"])


def _check_size(size: int) -> None:
    if size > (budget := guard().budget):
        raise TooLargeError(
            f"The hierarchy will not fit in {memory.describe(budget)}. Raise max_memory, or "
            "leave out the items that the data lacks."
        )


def _pairs(mapping: Mapping[Any, Any], depth: int = 1) -> Iterator[tuple[str, str]]:
    """A single value is its key's parent. A list or a mapping holds the key's members."""
    if depth > _DEEPEST + 1:
        raise DataError(_TOO_DEEP)
    for key, value in mapping.items():
        if isinstance(value, str | Integral):
            yield str(key), str(value)
        elif isinstance(value, Iterable):
            yield from ((str(member), str(key)) for member in value)
            if isinstance(value, Mapping):
                yield from _pairs(value, depth + 1)
        elif value is not None and value == value:
            raise OptionError(f"hierarchy: a category is text or an integer, not {value!r:.60}.")


def _frame(
    source: Any, known: Mapping[str, str], reading: Reading
) -> tuple[pl.DataFrame, list[str]]:
    """The names of the columns are kept apart, as Polars takes one such as "*" for a pattern."""
    encoding = (
        reading.encoding if str(source).lower().endswith((".csv", ".tsv", ".txt", ".gz")) else None
    )
    parts, names, size = [], list[str](), 0
    for table in Source.of(source).tables(Reading(layout="table", encoding=encoding), "hierarchy="):
        names, columns = [str(name) for name in table.names], list(range(len(table.names)))
        if table.is_text and table.named and any(name in known for name in names):
            parts.append(pl.DataFrame({str(at): [name] for at, name in enumerate(names)}))
            names = [f"column_{at + 1}" for at in columns]
        with blaming(table.source):
            for frame in table.read(columns, False):
                parts.append(part := pl.DataFrame([as_text(frame[str(at)]) for at in columns]))
                size += _CELL_BYTES * part.height * part.width
                size += _LETTER_BYTES * int(part.estimated_size())
                _check_size(size)
    if len(names) < 2 or not parts or len({part.width for part in parts}) > 1:
        raise DataError("A hierarchy has a column of items, and one for each level above them.")
    cells = [clean(column) for column in pl.concat(parts)]
    items = pl.Series(list(known), dtype=pl.String).implode()
    cells = [c.set(c.str.to_lowercase().is_in(_GAPS) & ~c.is_in(items), None) for c in cells]
    uses = Counter(names)
    return pl.DataFrame(cells), [f"{n} {at}" if uses[n] > 1 else n for at, n in enumerate(names, 1)]


def _in_order(
    frame: pl.DataFrame, names: list[str], known: Mapping[str, str]
) -> tuple[pl.DataFrame, list[str]]:
    """The column of items, and then the levels from the finest. Also the names of the levels."""
    items = max(
        frame,
        key=lambda c: (folded(names[int(c.name)]) != "parent", c.unique().is_in(list(known)).sum()),
    )
    frame = frame.filter(items.is_not_null())
    others = [c for c in frame if c.name != items.name]
    size = items.drop_nulls().n_unique()

    def is_level(column: pl.Series) -> bool:
        """False for product names, prices, and values that differ between an item's rows."""
        prices = (
            column.str.contains(r"^\D?\d+[.,]\d+$").any() and not column.str.contains(r"\pL").any()
        )
        names = 5 < size * 0.95 <= column.drop_nulls().n_unique()
        varies = size > 5 and frame.select(items.name, column.name).n_unique() > 1.5 * size
        return not (prices or names or varies)

    levels = sorted(
        filter(is_level, others) if len(others) > 1 else others,
        key=lambda c: (-c.n_unique(), abs(int(c.name) - int(items.name))),
    )
    if not levels:
        raise DataError("No column of the hierarchy puts its items into categories.")
    level_names = [names[int(level.name)] for level in levels]
    if len(others) > 1:
        notes().say(f"The hierarchy's levels are {level_names}, from the finest.")
    return frame.select(items.name, *(level.name for level in levels)), level_names


def _parents(frame: pl.DataFrame, known: Mapping[str, str]) -> pl.DataFrame:
    item, parent = (_keyed(column, known) for column in frame.drop_nulls())
    return pl.DataFrame({"item": item, "parent": parent}).unique()


def _keyed(names: pl.Series, known: Mapping[str, str]) -> pl.Series:
    return pl.Series([known.get(name, name) for name in names], dtype=pl.String)


def _of_levels(
    frame: pl.DataFrame, known: Mapping[str, str], levels: Sequence[str]
) -> tuple[pl.DataFrame, dict[str, int]]:
    """A category is known by its path to the top, so two that are called "Other" stay two."""
    if frame.select(pl.sum_horizontal(pl.all().is_not_null()).max() > _DEEPEST + 1).item():
        raise DataError(_TOO_DEEP)
    distinct = frame[:, 1:].unique()
    chains = [
        [path[at:] for at in range(len(path)) if path[at] is not None] for path in distinct.rows()
    ]
    paths = set(chain.from_iterable(chains))
    names = _names(paths, levels, {*known, *frame[:, 0]})
    upper = {(names[below], names[above]) for own in chains for below, above in pairwise(own)}
    lowest = pl.Series([names[own[0]] if own else None for own in chains], dtype=pl.String)
    placed = frame.join(distinct.with_columns(parent=lowest), distinct.columns, nulls_equal=True)
    lower = pl.DataFrame({"item": _keyed(placed[:, 0], known), "parent": placed["parent"]})
    parents = pl.concat([lower, pl.DataFrame(list(upper), lower.schema, orient="row")])
    heights = {names[path]: len(levels) + 1 - len(path) for path in paths}
    return parents.drop_nulls().unique(), heights


def _names(
    paths: set[tuple[str, ...]], levels: Sequence[str], taken: set[str]
) -> dict[tuple[str, ...], str]:
    """Each category's name, with its level or even its path where that makes it unique."""
    ways: list[Callable[[tuple[str, ...]], str]] = [
        lambda path: path[0],
        lambda path: f"{path[0]} ({levels[-len(path)]})",
        lambda path: f"{path[0]} ({levels[-len(path)]} in {' in '.join(map(str, path[1:]))})",
    ]
    names: dict[tuple[str, ...], str] = {}
    for way in ways:
        left = {path: way(path) for path in paths - names.keys()}
        uses = Counter([*left.values(), *names.values()])
        names |= {
            path: name
            for path, name in left.items()
            if (uses[name] == 1 and name not in taken) or way is ways[-1]
        }
    return names
