"""How to read a source. To add an option, declare it in `Reading` and type it in `LoadOptions`."""

import codecs
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypedDict, get_args

from basketry.errors import OptionError
from basketry.options.declaration import OPTIONS, Settings, Topic, Value, option
from basketry.options.durations import DURATION, DURATION_OR_ZERO, DURATION_WITH_UNIT
from basketry.options.values import (
    COLUMN,
    COLUMN_OR_OFF,
    COUNT,
    EXPRESSION,
    FLAG,
    choice,
    count,
    fraction,
    several,
    text,
)

Layout = Literal[
    "baskets", "long", "onehot", "table", "weblog", "events", "sequences", "text", "links"
]
Format = Literal[
    "delimited", "workbook", "parquet", "json", "arff", "frame", "database",  # With named columns.
    "own items", "log", "documents", "matrix", "lists", "loaded",
]  # fmt: skip

Period = Literal["week", "month", "quarter", "half", "year"]

BASKET_LAYOUTS = "baskets", "long", "onehot"
"""These are told apart without `layout=`, and can be read a batch at a time."""
CLEANING = "methods", "statuses", "assets", "robots", "queries"
MOST_INTERVALS = 100

DATE_OF = re.compile(r'(?i)date\("?(.+?)"?\)')
"""In `basket=`, the date of a column of times."""

_ROWS = *BASKET_LAYOUTS, "table"
_TABLES = "delimited", "workbook", "parquet", "json", "arff", "frame", "database"
_TEXT = "delimited", "json", "arff", "own items", "log", "documents"
_UNLOADED = set(get_args(Format)) - {"loaded"}


def _separator(name: str, value: Any) -> str:
    mark = (
        {"tab": "\t", "\\t": "\t", "space": " "}.get(value, value) if isinstance(value, str) else ""
    )
    if len(mark) != 1 or mark in '"\r\n':
        raise OptionError(f"{name} must be one character, 'tab' or 'space', not {value!r}.")
    return mark


def _item_separator(name: str, value: Any) -> Any:
    if not text("TEXT").check(name, value):
        raise OptionError(f"{name} cannot be empty.")
    return value


def _decimal(name: str, value: Any) -> Any:
    if value not in (".", ","):
        raise OptionError(f"{name} must be '.' or ',', not {value!r}.")
    return value


def _encoding(name: str, value: Any) -> Any:
    try:
        "".encode(codecs.lookup(text("NAME").check(name, value)).name)
    except LookupError:
        raise OptionError(f"There is no text encoding {value!r}.") from None
    return value


def _sources(name: str, value: Any) -> tuple[Any, ...]:
    """Unlike `several`, it leaves a frame or a mapping whole."""
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def _conditions(name: str, value: Any) -> tuple[str, ...]:
    return tuple(filter(None, several(EXPRESSION).check(name, value)))


_of_columns = partial(option, layouts=(*_ROWS, "events", "sequences"), formats=(*_TABLES, "log"))
_of_cells = partial(_of_columns, formats=_TABLES)
_of_details = partial(_of_cells, topic=Topic.DETAILS)
_of_baskets = partial(_of_cells, topic=Topic.WHO, in_pieces=False)
_of_numbers = partial(option, topic=Topic.NUMBERS, formats=_TABLES, in_pieces=False)
_of_events = partial(option, topic=Topic.EVENTS, layouts=["events"], formats=(*_TABLES, "log"))
_of_logs = partial(_of_events, layouts=["weblog", "events"], formats=["log"])


@dataclass(frozen=True)
class Reading(Settings):
    TOPIC = Topic.INPUT

    layout: Layout | None = option(
        choice(get_args(Layout)),
        '"baskets" (a basket to a row), "long" (order lines) or "onehot" (a column to an item), '
        'which are worked out where the data leaves no doubt. Or "table" (a column to an '
        'attribute), "events", "sequences", "weblog", "text" or "links".',
        formats=_UNLOADED - {"own items"},
    )
    query: str | None = _of_cells(
        text("SQL"),
        "The SQL that selects the rows, from a SQLite or DuckDB file or a URI such as "
        "postgresql://user@host/shop. In Python, also from an open connection.",
        formats=["database"],
    )
    basket: Sequence[str] = _of_cells(
        several(COLUMN),
        "The columns that say which basket a row belongs to. DATE(column) is only a column's date.",
        (),
        layouts=_ROWS,
    )
    item: str | None = _of_columns(
        COLUMN,
        "The column of items, or of lists of items.",
        layouts=["baskets", "long", "events", "sequences"],
    )
    label: str | None = _of_columns(
        COLUMN,
        "A column of names for the items. Each item gets its commonest one.",
        layouts=["long", "events", "sequences"],
    )
    weight: Any = option(
        COLUMN,
        "A column that says how many copies of a basket there are. In Python, it may also be one "
        "number for each basket.",
        layouts=_ROWS,
        formats=_UNLOADED,
        topic=Topic.DETAILS,
    )
    quantity: str | bool | None = _of_cells(
        COLUMN_OR_OFF,
        "The column of quantities, which is found by its name if it can be. An item is in a basket "
        "if its quantities there add up to more than 0. Turned off, returns count as purchases.",
        layouts=["long"],
    )
    columns: Sequence[str] = _of_details(
        several(COLUMN),
        "Which columns hold items, where several do. The default is all the others. Beside order "
        'lines, each adds an item such as "day=Mon".',
        (),
        layouts=_ROWS,
    )
    item_separator: str | None = _of_details(
        Value(_item_separator, "TEXT"),
        "What separates items that share a cell.",
        layouts=["baskets", "long", "sequences"],
    )
    item_names: Any = option(
        Value(parsed_as=None), "The names of a matrix's columns.", formats=["matrix"]
    )
    where: Sequence[str] = _of_columns(
        Value(_conditions, "SQL", list[str]),
        'SQL conditions that a line must all meet, such as "Quantity > 0".',
        (),
    )
    fill_down: Sequence[str] = _of_details(
        several(COLUMN),
        "Columns that are filled only on a basket's first line. A blank takes the value above it.",
        (),
    )
    exclude: Sequence[str | int] = option(
        several(Value(placeholder="ITEM")), "Items to leave out.", ()
    )
    max_basket_size: int | None = option(
        COUNT,
        "Drop baskets with more items than this.",
        layouts=(*BASKET_LAYOUTS, "weblog", "text", "links"),
        topic=Topic.DETAILS,
    )
    separator: str | None = _of_details(
        Value(_separator, "CHAR"),
        'What separates cells: a character, "tab", or "space" for any spaces and tabs.',
        formats=["delimited"],
    )
    header: bool | None = _of_details(
        FLAG, "Whether a file has a row of column names.", formats=["delimited", "workbook"]
    )
    encoding: str | None = option(
        Value(_encoding, "NAME"),
        'Of a text file, such as "cp1252". The default is UTF-8.',
        formats=_TEXT,
        topic=Topic.DETAILS,
    )
    decimal: str | None = _of_details(
        Value(_decimal, "CHAR"), '"." or ",", where a number such as 1,234 can be read both ways.'
    )
    date_format: str | None = _of_details(
        text("FORMAT"), 'Such as "%d/%m/%Y", where a date can be read both ways.'
    )
    sheet: str | None = _of_details(
        text("NAME"), "The sheet of a workbook. The default is the first.", formats=["workbook"]
    )

    customer: str | bool | None = _of_baskets(
        COLUMN_OR_OFF,
        "The column that says who bought each basket. In order lines it is found by its name if it "
        "can be.",
    )
    time: str | None = _of_baskets(
        COLUMN,
        "The column that says when each line or event happened. A basket's time is its earliest.",
        formats=(*_TABLES, "log"),
    )
    group: str | None = _of_baskets(
        EXPRESSION, "A column or SQL expression that gives each basket's group, such as its store."
    )
    period: Period | None = _of_baskets(
        choice(get_args(Period)),
        'Group the baskets by the "week", "month", "quarter", "half" or "year" of their time.',
        layouts=(*_ROWS, "events", "weblog"),
        formats=(*_TABLES, "log"),
    )
    amount: str | None = _of_baskets(
        EXPRESSION,
        'A column or SQL expression, such as "Quantity * Price": each line\'s revenue or profit.',
        layouts=["long"],
    )

    categorical: Sequence[str] = _of_numbers(
        several(COLUMN),
        "Columns whose numbers are codes, and not to be cut.",
        (),
        layouts=["table"],
    )
    missing: Sequence[str | float] = _of_numbers(
        several(Value(placeholder="TEXT")),
        'What marks a gap in a table, in place of "?", "NA" and the like.',
        (),
        layouts=["table"],
    )
    value: str | None = _of_numbers(
        COLUMN,
        "A column of numbers, such as prices. Each item then also counts within ranges.",
        layouts=["long", "events"],
    )
    intervals: int | None = _of_numbers(
        count(most=MOST_INTERVALS),
        "How many base intervals or bins numbers are cut into. The default is 10.",
    )
    max_support: float | None = _of_numbers(
        fraction("(0, 1]"),
        "The largest share of a column that merged intervals hold. The default is 0.4, with no "
        "limit on open-ended ones where a table's `top` rules for a `consequent` are asked for.",
    )
    bins: Any = _of_numbers(
        Value(placeholder="WAY", parsed_as=list[str]),
        'In place of merged intervals: "width", "depth", a number of equal widths, or edges such '
        'as 18,30,65. For one column, write "age=depth". In Python, it may also be a mapping from '
        "columns to those.",
    )
    hierarchy: Sequence[Any] = _of_numbers(
        Value(_sources, "FILE", list[str]),
        "Items with their categories, in a column for each level. Several files join on the "
        "columns that they share. In Python, each may also be a frame or a mapping.",
        (),
        formats=None,
    )
    level: int | str | None = _of_numbers(
        Value(placeholder="LEVEL"),
        "Group the items by one level of the hierarchy: its column, or the number of steps up.",
        formats=None,
    )

    per: Sequence[str] = _of_events(
        several(COLUMN),
        "The columns, such as a host, whose events are kept apart.",
        (),
        layouts=["events", "sequences"],
    )
    window: int | None = _of_events(
        DURATION, 'How far back the events on a rule\'s left lie, such as "10m".'
    )
    horizon: int | None = _of_events(
        DURATION_OR_ZERO,
        "How far ahead the events on its right lie. With 0, the log's last moments are kept.",
    )
    step: int | None = _of_events(DURATION, "Make a basket at regular steps, not at each event.")
    onset: int | None = _of_events(
        DURATION,
        "Count an event ahead only if it starts a burst: if there was none like it for this long.",
    )
    client: str | None = _of_logs(
        choice(["address", "user"]), 'What makes a web log\'s visitor: "address" or "user".'
    )
    idle: int | None = _of_logs(
        DURATION_WITH_UNIT, 'The pause that ends a web session. The default is "30m".'
    )
    keep: Sequence[str] = _of_logs(
        several(choice(CLEANING)), "The kinds of request that a web log's cleaning is to keep.", ()
    )
    stop_words: Any = _of_events(
        Value(placeholder="WORD", parsed_as=list[str]),
        "Words to leave out of documents, in place of the usual English ones.",
        layouts=["text"],
        formats=["documents"],
    )

    def __post_init__(self) -> None:
        self.check_layout(self.layout)
        if self.value is None and self.layout != "table":
            self._refuse_without("layout='table' or value=", "intervals", "max_support", "bins")
        if not self.hierarchy:
            self._refuse_without("hierarchy=", "level")
        if self.time is None and self.layout not in ("events", "weblog"):
            self._refuse_without("time=. Give both when the baskets are read", "period")
        if self.layout == "events" and not self.per:
            self._refuse_without("per=, whose events share one", "customer", "group")
        if self.layout == "sequences":
            self.refuse("layout='sequences'", "group", "period")
        if self.group and self.period:
            raise OptionError("Give group= or period=, but not both.")

    def check_layout(self, layout: Layout | None) -> None:
        """Refuse an option that does not apply to the layout. None is one yet to be worked out."""
        for name in self._in_force():
            if (layouts := OPTIONS[name].layouts) is None:
                continue
            if set(layouts).isdisjoint(BASKET_LAYOUTS) and layout not in layouts:
                self._refuse_without(" or ".join(f"layout={own!r}" for own in layouts), name)
            if layout not in (None, *layouts):
                self.refuse(f"layout={layout!r}", name)

    def check_format(self, format: Format, described: str) -> None:
        """Refuse an option that does not apply to the source."""
        for name in self._in_force():
            if format not in (OPTIONS[name].formats or [format]):
                self.refuse(described, name)

    def obstacle_to_pieces(self) -> str | None:
        """An option that needs all the baskets at once."""
        if self.layout not in (None, *BASKET_LAYOUTS):
            return f"layout={self.layout!r}"
        if not isinstance(self.weight, str | None):
            return "weight= as a list"
        return next((f"{name}=" for name in self._in_force() if not OPTIONS[name].in_pieces), None)

    @property
    def single_columns(self) -> dict[str, str]:
        """The options that name one column, with its name."""
        named = self.given().items()
        columns = {n: v for n, v in named if OPTIONS[n].value in (COLUMN, COLUMN_OR_OFF)}
        if not isinstance(self.weight, str):  # It may be a list.
            columns.pop("weight", None)
        return {name: column for name, column in columns.items() if column is not False}

    @property
    def named_columns(self) -> list[str]:
        plain = [sql for sql in (self.group, self.amount) if sql and sql.isidentifier()]
        names = [*self.basket, *self.single_columns.values(), *self.per, *self.columns, *plain]
        return [name for name in map(str, names) if not DATE_OF.fullmatch(name)]

    @property
    def header_names(self) -> list[str]:
        """Names that the header must have."""
        return [] if self.header is False else self.named_columns

    def _in_force(self) -> list[str]:
        """An option that is turned off asks for nothing, and so goes with any source."""
        given = self.given().items()
        return [n for n, value in given if value is not False or not OPTIONS[n].value.can_be_off]

    def _refuse_without(self, needed: str, *names: str) -> None:
        if unfit := sorted({*self._in_force()} & {*names}):
            raise OptionError(f"{unfit[0]}= goes with {needed}.")


class LoadOptions(TypedDict, total=False):
    """The options of `load`, which every verb takes too."""

    layout: Layout | None
    query: str | None
    basket: str | Sequence[str] | None
    item: str | None
    label: str | None
    weight: str | Iterable[int] | None
    quantity: str | Literal[False] | None
    columns: Sequence[str] | None
    fill_down: str | Sequence[str] | None
    item_separator: str | None
    item_names: Iterable[str] | Iterable[int] | None
    where: str | Sequence[str] | None
    exclude: str | int | Iterable[str] | Iterable[int] | None
    max_basket_size: int | None
    separator: str | None
    header: bool | None
    encoding: str | None
    decimal: str | None
    date_format: str | None
    sheet: str | None
    categorical: str | Sequence[str] | None
    missing: str | float | Sequence[str | float] | None
    value: str | None
    intervals: int | None
    max_support: float | None
    bins: Any
    hierarchy: Any
    level: int | str | None
    customer: str | Literal[False] | None
    time: str | None
    group: str | None
    period: Period | None
    amount: str | None
    per: str | Sequence[str] | None
    window: Any
    horizon: Any
    step: Any
    onset: Any
    client: str | None
    idle: str | float | None
    keep: str | Sequence[str] | None
    stop_words: Iterable[str] | None
