"""How to read a source."""

import codecs
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, get_args

from basketry.errors import OptionError
from basketry.options.values import choice, whole_number
from basketry.runtime.memory_guard import MemoryGuard
from basketry.runtime.notes import Notes

Layout = Literal["baskets", "long", "onehot", "table", "weblog", "events", "text", "links"]

_OTHER_NAMES = {
    "max_len": " Use max_size.",
    "min_len": " Use min_size.",
    "min_threshold": " Use min_confidence or min_lift.",
    "sep": " Use separator.",
}
_LAYOUTS_OF = {
    **dict.fromkeys(["client", "idle", "keep"], ("weblog", "events")),
    **dict.fromkeys(["time", "per", "window", "horizon", "step"], ("events",)),
    **dict.fromkeys(["categorical", "missing"], ("table",)),
    "stop_words": ("text",),
}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


class LoadOptions(TypedDict, total=False):
    """The options of `load`, which every verb takes too."""

    layout: Layout | None
    basket: str | Sequence[str] | None
    item: str | None
    label: str | None
    weight: str | Iterable[int] | None
    columns: Sequence[str] | None
    item_separator: str | None
    item_names: Iterable[str] | Iterable[int] | None
    where: str | None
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
    time: str | None
    per: str | Sequence[str] | None
    window: Any
    horizon: Any
    step: Any
    client: str | None
    idle: str | float | None
    keep: str | Sequence[str] | None
    stop_words: Iterable[str] | None


@dataclass(frozen=True)
class Reading:
    """Checked options, and the notes that readers take on the way."""

    layout: Layout | None = None
    basket: Sequence[str] = ()
    item: str | None = None
    label: str | None = None
    weight: Any = None
    columns: Sequence[str] = ()
    item_separator: str | None = None
    item_names: Any = None
    where: str | None = None
    exclude: Sequence[str | int] = ()
    max_basket_size: int | None = None
    separator: str | None = None
    header: bool | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    sheet: str | None = None
    categorical: Sequence[str] = ()
    missing: Sequence[str | float] = ()
    value: str | None = None
    intervals: int | None = None
    max_support: float | None = None
    bins: Any = None
    hierarchy: Any = None
    level: int | str | None = None
    time: str | None = None
    per: Sequence[str] = ()
    window: Any = None
    horizon: Any = None
    step: Any = None
    client: str | None = None
    idle: str | float | None = None
    keep: Sequence[str] = ()
    stop_words: Any = None
    notes: Notes = field(default_factory=Notes)
    room: MemoryGuard = field(default_factory=MemoryGuard)
    threads: int = 1

    @classmethod
    def of(cls, options: LoadOptions, budget: float = math.inf, threads: int = 1) -> "Reading":
        given: dict[str, Any] = {k: v for k, v in options.items() if v is not None}
        for name in given.keys() - LoadOptions.__annotations__.keys():
            raise OptionError(f"There is no option {name!r} here.{_OTHER_NAMES.get(name, '')}")
        for name in given.keys() & {
            "basket",
            "columns",
            "exclude",
            "keep",
            "categorical",
            "missing",
            "per",
        }:
            one = isinstance(given[name], str) or not isinstance(given[name], Iterable)
            given[name] = [given[name]] if one else list(given[name])
        if "max_basket_size" in given:
            given["max_basket_size"] = whole_number("max_basket_size", given["max_basket_size"])
        if "separator" in given:
            given["separator"] = _SEPARATOR_NAMES.get(given["separator"], given["separator"])
        return cls(**given, room=MemoryGuard(budget), threads=threads)

    def __post_init__(self) -> None:
        if self.layout is not None:
            choice("layout", self.layout, get_args(Layout))
        for name in sorted(self.given() & _LAYOUTS_OF.keys()):
            if self.layout not in _LAYOUTS_OF[name]:
                layouts = " or ".join(f"layout={layout!r}" for layout in _LAYOUTS_OF[name])
                raise OptionError(f"{name}= goes with {layouts}.")
        if self.value is None and self.layout != "table":
            for name in sorted(self.given() & {"intervals", "max_support", "bins"}):
                raise OptionError(f"{name}= goes with layout='table' or value=.")
        if self.layout not in (None, "long", "events"):
            self.refuse(f"layout={self.layout!r}", "value")
        if self.level is not None and self.hierarchy is None:
            raise OptionError("level= goes with hierarchy=.")
        if self.separator is not None and not (
            isinstance(self.separator, str)
            and len(self.separator) == 1
            and self.separator.isascii()
            and self.separator not in '"\r\n'
        ):
            raise OptionError(
                f"separator must be one ASCII character, 'tab' or 'space', not {self.separator!r}."
            )
        for name in self.given() & {"where", "item_separator", "encoding", "date_format", "sheet"}:
            if not isinstance(getattr(self, name), str):
                raise OptionError(
                    f"{name} must be text, not a {type(getattr(self, name)).__name__}."
                )
        if self.item_separator == "":
            raise OptionError("item_separator cannot be empty.")
        if self.decimal not in (None, ".", ","):
            raise OptionError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise OptionError(f"There is no text encoding {self.encoding!r}.") from None

    @property
    def named_columns(self) -> list[str]:
        weight = self.weight if isinstance(self.weight, str) else None
        names = [
            *self.basket,
            self.item,
            self.label,
            weight,
            self.value,
            self.time,
            *self.per,
            *self.columns,
        ]
        return [str(name) for name in names if name is not None]

    @property
    def header_names(self) -> list[str]:
        """Names that the header must have."""
        return [] if self.header is False else self.named_columns

    def given(self) -> set[str]:
        """The names of the options that are set."""
        values = {name: getattr(self, name) for name in LoadOptions.__annotations__}
        return {
            n
            for n, v in values.items()
            if v is not None and not (isinstance(v, list | tuple) and not v)
        }

    def refuse(self, source: str, *names: str) -> None:
        """An option that cannot act on this source is an error, never ignored."""
        for name in sorted(self.given().intersection(names)):
            raise OptionError(f"{name}= does not apply to {source}.")


FILE_OPTIONS = ("separator", "header", "encoding", "sheet")
COLUMN_OPTIONS = ("basket", "item", "label", "value", "columns", "where", "decimal", "date_format")
TABLE_OPTIONS = (
    *COLUMN_OPTIONS,
    "separator",
    "header",
    "sheet",
    "item_separator",
    "item_names",
    "weight",
)
