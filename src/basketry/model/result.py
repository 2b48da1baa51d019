"""What every kind of result has in common: a table whose columns are made when asked for."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np
import polars as pl

from basketry.errors import OptionError, TooLargeError
from basketry.extras import require
from basketry.feedback import plural
from basketry.kernels.rules.measures import MEASURES
from basketry.model import display
from basketry.model.columns import COLUMNS, OF_ALL_FOUR_CELLS, declared, with_role
from basketry.model.lists import ItemLists, Selection
from basketry.model.origin import Origin
from basketry.model.ranking import TieBreakers, rank
from basketry.model.transactions import Transactions
from basketry.options.gaps import Gaps
from basketry.options.methods import Resources
from basketry.options.values import whole_number
from basketry.runtime import memory
from basketry.runtime.arrays import Array, allocate_columns
from basketry.runtime.context import pool
from basketry.runtime.frozen import updated

if TYPE_CHECKING:
    import pandas as pd

Row = TypeVar("Row")

_BATCH_ROWS = 1 << 18
_SPECIAL_RULES = {
    "next_visit": ("excess_visits", "span two baskets"),
    "substitutes": ("shortfall", "join items that are seldom bought together"),
    "compare": ("change", "are each counted in one group, and tested already"),
}
"""By verb: the column that marks its rules, and what sets them apart."""


def _named(name: str, column: Array | pl.Series) -> pl.Series:
    return column.alias(name) if isinstance(column, pl.Series) else pl.Series(name, column)


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[Row]):
    """A table of rows with their counts. Its methods give new tables, and never change it."""

    NOUN: ClassVar[str]
    ROW: ClassVar[Any]
    """A named tuple, whose fields are the columns that every result of this kind has."""
    FURTHER_MEASURES: ClassVar[Sequence[str]] = ()
    """Columns that are computed only when asked for by name."""
    SAVED_MEASURES: ClassVar[Sequence[str]] = ()
    """Those of them that do not follow from a row's own counts, and so are read from a file."""
    N_MAY_VARY: ClassVar[bool] = False
    """Whether each row may be counted over its own number of baskets."""
    FEWEST_ITEMS: ClassVar[int] = 1
    """In one of its lists."""
    LABELS: ClassVar[Mapping[str, str]]
    """For each column of labels, the column of items that it names. It follows from `ROW`."""

    lists: ItemLists
    sides: Mapping[str, Array]
    """For each column of items, its rows in `lists`."""
    counts: Mapping[str, Array]
    """Its columns of counts. `n` is among them only if it differs between rows."""
    n: int
    """The number of baskets."""
    settings: Mapping[str, Any]
    """The options that gave this result."""
    cut: bool = False
    """Whether rows have been left out since it was mined."""
    why_empty: str | None = None
    """For a result that was mined with no rows, the reason."""
    values: Mapping[str, Array | pl.Series] = field(default_factory=dict)
    """Its statistics: columns that do not follow from the counts, such as `expected_count`."""
    measures: tuple[str, ...] = ()
    """Further measures that frames, files and tables are to have."""
    annotations: Mapping[str, pl.Series] = field(default_factory=dict)
    """Columns that a user added to the file that it was read from."""
    folds: bool = False
    """Whether a table for people shows the `varied` rows rather than the first."""
    remarks: tuple[str, ...] = ()
    """Sentences that a table for people has above it, to say how it is to be read."""
    origin: Origin | None = None
    in_sequences: Gaps | None = None
    """If the rows are counted in sequences and not in baskets, the limits on their gaps."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.LABELS = {COLUMNS[name].labels: name for name in with_role("items", cls.ROW._fields)}

    @property
    def columns(self) -> list[str]:
        """These are the names of the columns that frames and files get.

        Examples:
            >>> bk.itemsets([["tea", "jam"], ["tea"]], min_count=1).columns
            ['items', 'count', 'n', 'support']
        """
        labels = () if self.lists.table.labels is None else self.LABELS
        further = [*self.values, *self.measures, *labels, *self.annotations]
        return list(dict.fromkeys([*self.ROW._fields, *further]))

    @property
    def unit(self) -> str:
        """What `count` and `n` count."""
        return "sequence" if self.in_sequences else "basket"

    def __len__(self) -> int:
        return len(self.counts["count"])

    def __iter__(self) -> Iterator[Row]:
        for batch in self.batches(4096):
            frame = batch.to_polars()
            rows = list(map(self.ROW._make, frame[self.ROW._fields].iter_rows()))
            for name in frame.columns[len(self.ROW._fields) :]:
                for row, cell in zip(rows, frame[name].to_list(), strict=True):
                    vars(row)[name] = cell
            yield from rows

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Row | Self:
        if isinstance(index, slice):
            return self.take(index)
        if not isinstance(index, Integral):
            raise TypeError("Rows go by a number or a slice. For a column, use .to_polars(name).")
        if not -len(self) <= index < len(self):
            raise IndexError(f"There are only {plural(len(self), self.NOUN)}.")
        return next(iter(self.take(np.array([index]))))

    def __repr__(self) -> str:
        shown, width = self.preview(), shutil.get_terminal_size((100, 24)).columns
        return display.as_text(self._opening(), shown.for_screen(width), self._footer(shown), width)

    def _repr_html_(self) -> str:
        shown = self.preview()
        return display.as_html(self._opening(), shown.for_screen(), self._footer(shown))

    def head(self, rows: int = 10) -> Self:
        """Keep the first rows.

        Examples:
            >>> bk.itemsets([["tea", "jam"], ["tea"]], min_count=1).sort("count").head(1)
            1 itemset from 2 baskets (min_count=1; some rows left out)
            items  count  support
            ─────────────────────
            tea        2        1
        """
        if not isinstance(rows, Integral):
            raise OptionError(f"head takes a whole number, not {rows!r}.")
        return self[:rows]

    def filter(self, *conditions: pl.Expr) -> Self:
        """Keep the rows that meet every one of some Polars conditions.

        Examples:
            >>> import polars as pl
            >>> rules = bk.rules(bk.examples.orders(), min_count=50)
            >>> rules.filter(pl.col("lift") > 10, pl.col("antecedent").list.contains("tent"))
            1 rule from 6,121 baskets (min_count=50; some rows left out)
            antecedent  consequent    count  support  confidence   lift
            ───────────────────────────────────────────────────────────
            tent        sleeping bag     75   0.0123       0.750  45.01
        """
        if not conditions or not all(isinstance(c, pl.Expr) for c in conditions):
            raise OptionError('filter takes Polars expressions, such as pl.col("lift") > 2.')
        named = [name for c in conditions for name in c.meta.root_names()]
        wildcard = any(c.meta.has_multiple_outputs() for c in conditions)
        frame = self.to_polars(self.columns if wildcard else ["count", *named])
        try:
            rows = frame.with_row_index("_row").filter(*conditions)["_row"]
        except pl.exceptions.PolarsError as error:
            raise OptionError(f"filter: {error}") from None
        return self.take(rows.to_numpy())

    def sort(
        self,
        by: str | Sequence[str],
        *then_by: str,
        descending: bool | Sequence[bool] = True,
        limit: int | None = None,
    ) -> Self:
        """Order the rows by some columns, highest first.

        Ties go to the higher count, then to fewer items, then to item order. NaN comes last.

        Args:
            by: A column or measure, or a list of them.
            *then_by: Further ones, which break ties.
            descending: Whether the highest comes first, for all the columns or for each.
            limit: Keep only this many rows, which is quicker than sorting them all.

        Examples:
            >>> bk.rules(bk.examples.orders(), min_count=50).sort("confidence", limit=2)
            2 rules from 6,121 baskets (min_count=50; some rows left out)
            antecedent    consequent  count  support  confidence   lift
            ───────────────────────────────────────────────────────────
            flour, sugar  eggs           92    0.015       0.852  18.30
            eggs, flour   sugar          92    0.015       0.793  16.97
        """
        names = [*(by if isinstance(by, list | tuple) else [by]), *then_by]
        if not isinstance(descending, Sequence):
            descending = [bool(descending)] * len(names)
        if not names or len(descending) != len(names):
            raise OptionError("sort takes some columns, and one direction for all or for each.")
        self.check_columns(names)
        if not set(names).isdisjoint([*self.sides, *self.LABELS]):
            raise OptionError("sort takes counts and measures. Ties are put in item order.")
        keys = self.to_polars(names)
        ties = TieBreakers(self.counts["count"], self.n, self.lists, list(self.sides.values()))
        return self.take(rank([keys[name] for name in names], list(descending), limit, ties))

    def with_measures(self, *names: str) -> Self:
        """Add measures to the columns of every frame, file and table that is made of these rows.

        Examples:
            >>> rules = bk.rules([["tea", "jam"], ["tea"]], min_count=1, min_confidence=1)
            >>> rules.with_measures("jaccard")
            1 rule from 2 baskets (min_count=1, min_confidence=1.0)
            antecedent  consequent  count  support  confidence  lift  jaccard
            ─────────────────────────────────────────────────────────────────
            jam         tea             1      0.5       1.000  1.00      0.5
        """
        self.check_columns(names)
        new = dict.fromkeys(name for name in names if name not in self.columns)
        return replace(self, measures=(*self.measures, *new))

    def varied(self, rows: int = 10) -> Self:
        """Keep the first rows, but pass over any with an item that two of them already have.

        An item that was asked about, such as the `consequent`, may be in any number of them.

        Examples:
            >>> bk.rules(bk.examples.orders(), top=20).varied(3)
            3 rules from 6,121 baskets (top=20, by=leverage, productive=True; some rows left out)
            antecedent  consequent  count  support  confidence  lift
            ────────────────────────────────────────────────────────
            eggs        sugar         123   0.0201       0.432  9.24
            sugar       eggs          123   0.0201       0.430  9.24
            doormat     umbrella       98    0.016       0.383  9.30
        """
        seen, chosen, subjects = Counter[int](), list[int](), self._subjects()
        for row, items in enumerate(self.codes_by_row()):
            if len(chosen) >= rows:
                break
            if all(seen[code] < 2 for code in items):
                seen.update(set(items) - subjects)
                chosen.append(row)
        return self.take(np.array(chosen, np.int64))

    def _subjects(self) -> set[int]:
        """The items that the user asked about."""
        subjects = set[int]()
        if "consequent" in self.settings and "consequent" in self.sides:
            subjects.update(self.select_lists("consequent").copy().codes.tolist())
        if self.settings.keys() & {"containing", "antecedent"} and len(self):
            rows = np.bincount(self.itemsets().codes)
            subjects.update(np.flatnonzero(rows == len(self)).tolist())
        return subjects

    def batches(self, rows: int = _BATCH_ROWS) -> Iterator[Self]:
        """Yield the result in pieces, for work on one that is too large to convert whole.

        Examples:
            >>> itemsets = bk.itemsets([["tea", "jam", "scone"]], min_count=1)
            >>> [batch.to_polars().height for batch in itemsets.batches(3)]
            [3, 3, 1]
        """
        for start in range(0, max(1, len(self)), whole_number("rows", rows)):
            yield self[start : start + rows]

    def to_polars(
        self, columns: Sequence[str] | None = None, *, max_memory: int | str | None = None
    ) -> pl.DataFrame:
        """Make a Polars frame of the rows.

        Args:
            columns: The columns or measures to give. The default is all of `columns`.
            max_memory: The most that the frame may take, as for `itemsets`.

        Examples:
            >>> bk.itemsets([["tea", "jam"], ["tea"]], min_count=1).to_polars(["items", "count"])
            shape: (3, 2)
            ┌────────────────┬───────┐
            │ items          ┆ count │
            │ ---            ┆ ---   │
            │ list[str]      ┆ i64   │
            ╞════════════════╪═══════╡
            │ ["tea"]        ┆ 2     │
            │ ["jam"]        ┆ 1     │
            │ ["jam", "tea"] ┆ 1     │
            └────────────────┴───────┘
        """
        names = [columns] if isinstance(columns, str) else columns or self.columns
        self.check_columns(names)
        names = list(dict.fromkeys(names))
        table = self.lists.table
        lists = {
            name: self.select_lists(name)
            for name in names
            if self.LABELS.get(name, name) in self.sides
        }
        size = 8 * len(self) * len(names) + 16 * sum(side.cells for side in lists.values())
        budget = Resources.of({"max_memory": max_memory}).max_memory or memory.default_budget()
        if size > budget:
            raise TooLargeError(
                f"As a frame, {plural(len(self), self.NOUN)} would take {memory.describe(size)}, "
                f"and max_memory is {memory.describe(budget)}. Ask for fewer rows or columns, "
                "or use .write() or .batches(), which work piece by piece."
            )
        made = {
            name: side.series(table.names if name in self.LABELS else table.keys)
            for name, side in lists.items()
        }
        every = {**self.counts, **self.values, **self.annotations, **made}
        computed = [name for name in names if name in MEASURES or name not in every]
        every |= self._computed([name for name in computed if name not in self.values])
        first, *others = (_named(name, every[name]) for name in names)
        return first.to_frame().hstack(others, in_place=True)

    def to_pandas(
        self, columns: Sequence[str] | None = None, *, max_memory: int | str | None = None
    ) -> "pd.DataFrame":
        """Make a pandas frame of the rows. Lists of items stay in Arrow form.

        It takes the arguments of `to_polars`, and needs the extra `pandas`.

        Examples:
            >>> frame = bk.itemsets([["tea", "jam"], ["tea"]], min_count=1).to_pandas()
            >>> frame["support"].tolist()
            [1.0, 0.5, 0.5]
        """
        pandas, pyarrow = require("pandas", "pandas"), require("pyarrow", "pandas")
        table = self.to_polars(columns, max_memory=max_memory).to_arrow()
        nested = {t: pandas.ArrowDtype(t) for t in table.schema.types if pyarrow.types.is_nested(t)}
        return table.to_pandas(types_mapper=nested.get)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the rows in the format that the name ends in. The file appears whole or not at all.

        Args:
            path: A name that ends in .csv, .jsonl, .parquet, .xlsx or .pmml.

        Examples:
            >>> bk.rules([["tea", "jam"], ["tea"]], min_count=1).write("rules.csv")
            >>> len(bk.read_rules("rules.csv"))
            2
        """
        from basketry.storage.write import write

        write(self, path)

    def summary(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.settings.items())
        cut = "some rows left out" if self.cut and not self.folds else ""
        details = "; ".join(filter(None, [settings, cut]))
        text = f"{plural(len(self), self.NOUN)} from {plural(self.n, self.unit)}"
        return f"{text} ({details})" if details else text

    def preview(self, rows: int = 10) -> Self:
        return self.varied(rows) if self.folds else self.head(rows)

    def for_screen(self, width: int = 100, also: str | None = None) -> pl.DataFrame:
        """The items, by their labels if they have any; the usual columns; and the column `also`."""
        hidden = {name for column in self.values for name in declared(column).hides}
        if "n" not in self.counts:  # It is the same in every row.
            hidden.add("n")
        if width < 80 and len(self.sides) > 1:  # The items need the room more.
            hidden.add("support")
        if width < 100 and "bundle_price" in self.values:
            hidden.add("top_basket_share")
        present = set(self.columns) - hidden
        usual = [name for name, column in COLUMNS.items() if column.screen and name in present]
        sides = [name for name in self.LABELS if name in present] or list(self.sides)
        frame = self.to_polars([*sides, *usual, *self.measures, *filter(None, [also])])
        return frame.rename(self.LABELS, strict=False)

    def introduction(self) -> list[str]:
        """The paragraphs that come between the summary and the table."""
        return list(self.remarks) if len(self) else []

    def _opening(self) -> list[str]:
        return [self.summary(), *self.introduction()]

    def _footer(self, shown: Self) -> str:
        more = len(self) - len(shown)
        folded = ", with variants and repeats. head(n) shows those too." if self.folds else ""
        return f"… and {more:,} more{folded}" if more else self.why_empty or ""

    def codes_by_row(self) -> Iterator[list[int]]:
        offsets, codes = self.lists.offsets.data, self.lists.codes.data
        for sides in zip(*(rows.data for rows in self.sides.values()), strict=True):
            yield [code for side in sides for code in codes[offsets[side] : offsets[side + 1]]]

    def itemsets(self) -> ItemLists:
        """Each row's items, of all its sides."""
        lists = self.lists.select(np.column_stack([*self.sides.values()]).ravel()).copy()
        return replace(lists, offsets=lists.offsets[:: len(self.sides)].copy())

    def select_lists(self, column: str) -> Selection:
        return self.lists.select(self.sides[self.LABELS.get(column, column)])

    @property
    def spans_baskets(self) -> bool:
        return self.in_sequences is not None or "excess_visits" in self.values

    def refuse_from(self, what: str, *verbs: str) -> None:
        """For what would misread the rules of these verbs."""
        for verb in verbs:
            mark, why = _SPECIAL_RULES[verb]
            if mark in self.values:
                raise OptionError(f"{what} does not take the rules of {verb}, which {why}.")

    def refuse_across_visits(self, what: str) -> None:
        """For what takes both sides of a rule to be in one basket."""
        self.refuse_from(what, "next_visit")
        if self.in_sequences:
            raise OptionError(f"{what} does not take sequential rules, which span several baskets.")

    def check_columns(self, names: Sequence[str]) -> None:
        known = dict.fromkeys([*self.columns, *self.FURTHER_MEASURES])
        for name in names:
            if not isinstance(name, str):
                raise OptionError(f"Give a column by its name, not as a {type(name).__name__}.")
            if name not in known:
                listed = ", ".join(known)
                raise OptionError(f"There is no column {name!r}. The columns are {listed}.")
            if self.in_sequences and name in OF_ALL_FOUR_CELLS:
                raise OptionError(
                    f"{name} is not defined for sequential rules, since a sequence may hold both "
                    "sides in the wrong order."
                )

    def _computed(self, names: list[str]) -> dict[str, Array]:
        """Measures, and an `n` that is the same in every row."""
        values = dict(zip(names, allocate_columns(len(names), len(self), float), strict=True))
        if "n" in values:
            values["n"] = values["n"].view(np.int64)
        counts = [
            self.counts.get(name, self.counts["count"])
            for name in ("count", "antecedent_count", "consequent_count")
        ]

        def compute(rows: slice) -> None:
            both, left, right = (column[rows] for column in counts)
            n = self.counts["n"][rows] if "n" in self.counts else self.n
            for name in names:
                if name == "n":
                    values[name][rows] = n
                else:
                    MEASURES[name](both, left, right, n, values[name][rows])

        if names:
            pool().map_brief("Measuring", compute, pool().slices(len(self), 1 << 15, 1 << 18))
        return values

    def take(self, rows: Array | slice) -> Self:
        """Keep the rows at some positions, given as a NumPy array or a slice.

        Examples:
            >>> import numpy as np
            >>> itemsets = bk.itemsets([["tea", "jam"], ["tea"]], min_count=1).sort("count")
            >>> [itemset.items for itemset in itemsets.take(np.array([2, 0]))]
            [['jam', 'tea'], ['tea']]
        """
        values = {name: column[rows] for name, column in self.values.items()}
        counts = {name: np.ascontiguousarray(column[rows]) for name, column in self.counts.items()}
        sides = {name: column[rows] for name, column in self.sides.items()}
        cut = self.cut or len(counts["count"]) < len(self)
        notes = {name: column[rows] for name, column in self.annotations.items()}
        return replace(
            self, sides=sides, counts=counts, values=values, annotations=notes, cut=cut, folds=False
        )

    def also_from(self, data: Transactions | None) -> Self:
        """The same rows, whose `write` also refuses to replace the files of these baskets."""
        table = self.lists.table.with_sources({} if data is None else data.table.sources)
        return replace(self, lists=replace(self.lists, table=table))

    def counted_in(self, data: Transactions | None) -> Self:
        """The same rows, which keep these baskets at hand if they have customers."""
        has_customers = data is not None and data.attribute("customer") is not None
        return updated(self, origin=Origin(data) if has_customers else None)
