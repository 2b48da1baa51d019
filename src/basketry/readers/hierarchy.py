"""Reads a hierarchy of items: a mapping, pairs of child and parent, or a column for each level."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from numbers import Integral
from typing import Any

import polars as pl

from basketry.errors import DataError, OptionError
from basketry.model.items import ItemTable, clean
from basketry.options import whole_number
from basketry.readers.clues import MISSING_WORDS, folded, is_count
from basketry.readers.files import blaming
from basketry.readers.frames import as_text
from basketry.readers.options import Reading
from basketry.readers.sources import tables_of

_GAPS = list(MISSING_WORDS - {"none"})


@dataclass(frozen=True)
class Hierarchy:
    """Nodes go by text. Those that are items of the data go by their keys."""

    parents: Mapping[str, set[str]]
    levels: Sequence[str] = ()
    """The names of the levels above the items, from the finest."""
    heights: Mapping[str, int] = field(default_factory=dict)
    """Where there are levels, each category's, from 1."""

    @classmethod
    def read(cls, source: Any, items: ItemTable, reading: Reading) -> "Hierarchy":
        keys = items.keys.cast(pl.String)
        known = dict(zip(pl.concat([items.names, keys]), pl.concat([keys, keys]), strict=True))
        if isinstance(source, Mapping):
            pairs = pl.DataFrame(
                list(_pairs(source)), {"item": pl.String, "parent": pl.String}, orient="row"
            )
            return _of_pairs(pl.DataFrame(map(clean, pairs)), known, ())
        frame, levels = _in_order(*_frame(source, known, reading), known, reading)
        if frame.width == 2 and not (frame[:, 0] == frame[:, 1]).any():
            return _of_pairs(frame, known, levels)
        return _of_levels(frame, known, levels)

    def ancestors(self) -> pl.DataFrame:
        """Each `item` or category with each `ancestor`."""
        above: dict[str, set[str]] = {}
        try:
            for node in TopologicalSorter(self.parents).static_order():
                parents = self.parents.get(node, set())
                above[node] = parents.union(*(above[parent] for parent in parents))
        except CycleError as error:
            cycle = " → ".join(map(repr, reversed(error.args[1])))
            raise DataError(f"The hierarchy has a cycle: {cycle}.") from None
        pairs = [(node, ancestor) for node, ancestors in above.items() for ancestor in ancestors]
        schema = {"item": pl.String, "ancestor": pl.String}
        return pl.DataFrame(pairs, schema, orient="row").sort("item", "ancestor")

    def rolled_up(self, items: Iterable[str], level: int | str) -> set[str]:
        """What stands for the items at a level. One with nothing there stands for itself."""
        names = list(map(folded, self.levels))
        if isinstance(level, str) and folded(level) in names:
            steps = names.index(folded(level)) + 1
        elif isinstance(level, str) and not is_count(level):
            listed = f" or one of {list(self.levels)}" if self.levels else ""
            raise OptionError(f"level must be a number of steps up{listed}, not {level!r}.")
        else:
            steps = whole_number("level", int(level) if isinstance(level, str) else level)
        nodes = set(items)
        for step in range(1, min(steps, len(self.parents)) + 1):
            nodes = {above for node in nodes for above in self._above(node, step) or [node]}
        return nodes

    def _above(self, node: str, step: int) -> list[str]:
        return [p for p in self.parents.get(node, ()) if self.heights.get(p, step) <= step]


def _pairs(mapping: Mapping[Any, Any]) -> Iterator[tuple[str, str]]:
    """A single value is its key's parent. A list or a mapping holds the key's members."""
    for key, value in mapping.items():
        if isinstance(value, str | Integral):
            yield str(key), str(value)
        elif isinstance(value, Iterable):
            yield from ((str(member), str(key)) for member in value)
            yield from _pairs(value) if isinstance(value, Mapping) else ()
        elif value is not None and value == value:
            raise OptionError(f"hierarchy: a category is text or an integer, not {value!r:.60}.")


def _frame(
    source: Any, known: Mapping[str, str], reading: Reading
) -> tuple[pl.DataFrame, list[str]]:
    """The names of the columns are kept apart, as Polars takes one such as "*" for a pattern."""
    encoding = (
        reading.encoding if str(source).lower().endswith((".csv", ".tsv", ".txt", ".gz")) else None
    )
    parts, names = [], list[str]()
    for table in tables_of(source, Reading(layout="table", encoding=encoding), "hierarchy="):
        names, columns = [str(name) for name in table.names], list(range(len(table.names)))
        if table.is_text and table.named and any(name in known for name in names):
            parts.append(pl.DataFrame({str(at): [name] for at, name in enumerate(names)}))
            names = [f"column_{at + 1}" for at in columns]
        with blaming(table.source):
            parts += [
                pl.DataFrame([as_text(f[str(at)]) for at in columns])
                for f in table.read(columns, False)
            ]
    if len(names) < 2 or not parts or len({part.width for part in parts}) > 1:
        raise DataError("A hierarchy has a column of items, and one for each level above them.")
    cells = [clean(column) for column in pl.concat(parts)]
    cells = [c.set(c.str.to_lowercase().is_in(_GAPS) & ~c.is_in(list(known)), None) for c in cells]
    twins = Counter(names)
    return pl.DataFrame(cells), [n + f" {at + 1}" * (twins[n] > 1) for at, n in enumerate(names)]


def _in_order(
    frame: pl.DataFrame, names: list[str], known: Mapping[str, str], reading: Reading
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
        """Unlike a product's name or its price, or what differs between its order lines."""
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
        reading.notes.say(f"The hierarchy's levels are {level_names}, from the finest.")
    return frame.select(items.name, *(level.name for level in levels)), level_names


def _of_pairs(frame: pl.DataFrame, known: Mapping[str, str], levels: Sequence[str]) -> Hierarchy:
    parents = defaultdict[str, set[str]](set)
    for child, parent in frame.drop_nulls().rows():
        parents[known.get(child, child)].add(known.get(parent, parent))
    return Hierarchy(dict(parents), levels)


def _of_levels(frame: pl.DataFrame, known: Mapping[str, str], levels: Sequence[str]) -> Hierarchy:
    """A category is known by its path to the top, so two that are called "Other" stay two."""
    chains = {
        path: [path[at:] for at in range(len(path)) if path[at] is not None]
        for path in frame[:, 1:].unique().rows()
    }
    paths = {path for chain in chains.values() for path in chain}
    names = _names(paths, levels, {*known, *frame[:, 0]})
    parents = defaultdict[str, set[str]](set)
    for item, *path in frame.rows():
        chain = [known.get(item, item), *(names[above] for above in chains[tuple(path)])]
        for at in range(1, len(chain)):
            parents[chain[at - 1]].add(chain[at])
    heights = {names[path]: len(levels) + 1 - len(path) for path in paths}
    return Hierarchy(dict(parents), levels, heights)


def _names(
    paths: set[tuple[str, ...]], levels: Sequence[str], taken: set[str]
) -> dict[tuple[str, ...], str]:
    """A category's own name, or if that is not its alone, with its level or with its path too."""
    ways: list[Callable[[tuple[str, ...]], str]] = [
        lambda path: path[0],
        lambda path: f"{path[0]} ({levels[-len(path)]})",
        lambda path: f"{path[0]} ({levels[-len(path)]} in {' in '.join(map(str, path[1:]))})",
    ]
    names: dict[tuple[str, ...], str] = {}
    for way in ways:
        left = {path: way(path) for path in paths - names.keys()}
        uses = Counter([*left.values(), *taken, *names.values()])
        names |= {path: name for path, name in left.items() if uses[name] == 1 or way is ways[-1]}
    return names
