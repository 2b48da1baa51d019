"""The command's flags. They are the API's options with dashes, and a few of its own."""

import functools
import inspect
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from basketry.cli.help import show_all_help
from basketry.options.declaration import OPTIONS, Settings, Topic, Value, option
from basketry.options.methods import Resources
from basketry.options.spelling import flag, with_flags
from basketry.options.uris import is_uri, masked, without_password
from basketry.options.values import COLUMN, FLAG, count, several

Command = Callable[..., None]
Files = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE",
        help="Files or patterns, a database's URI, or - for standard input.",
        show_default=False,
    ),
]


def as_source(word: str) -> Path | str:
    """As a Path, a word is always a file's name. But a URI would lose one of its slashes."""
    return word if is_uri(word) else Path(word)


_SOURCE = Value(lambda _, word: as_source(word), "FILE")
_FILE, _NAME = Value(placeholder="FILE", parsed_as=Path), Value(placeholder="NAME")
_FLAGS: set[str] = set()
"""The options that some command takes."""


@dataclass(frozen=True)
class Output(Settings):
    TOPIC = Topic.OUTPUT

    output: Path | None = option(
        _FILE,
        "Write .csv, .jsonl, .parquet, .xlsx, .pmml, or a report as .html.",
        short_flag="-o",
    )
    sort: str | None = option(
        COLUMN,
        "Put the highest first, or the lowest where that is best, as for p_value. Unranked rules "
        "show by lift, and itemsets by count.",
    )
    measure: Sequence[str] = option(several(_NAME), "Further measures to show or write.", ())
    head: int | None = option(count(0), "Keep only the first rows. A terminal shows 20.")
    count: bool = option(FLAG, "Print only how many there are.", False)


@dataclass(frozen=True)
class Carts(Settings):
    TOPIC = Topic.SUGGEST

    cart: Sequence[str] = option(several(Value(placeholder="ITEM")), "The items in one cart.", ())
    why: str | None = option(Value(placeholder="ITEM"), "List the rules from `cart` to this item.")
    save: Path | None = option(
        _FILE,
        "Save the recommender as .parquet, to give in place of the baskets.",
        topic=Topic.OUTPUT,
    )
    carts: Path | str | None = option(_SOURCE, "Many carts, laid out as the baskets are.")
    carts_layout: str | None = option(_NAME, "For carts laid out another way: their `layout`.")
    carts_basket: Sequence[str] = option(several(COLUMN), "Or their `basket`.", ())
    carts_item: str | None = option(COLUMN, "And their `item`.")


@dataclass(frozen=True)
class OtherFiles(Settings):
    TOPIC = Topic.INPUT

    rules: Path | None = option(_FILE, "Saved rules to use, in place of mining any.")
    test: Path | str | None = option(_SOURCE, "Baskets to test on, laid out as the others are.")


@dataclass(frozen=True)
class Counting(Settings):
    TOPIC = Topic.INPUT

    data: Sequence[str] = option(
        several(Value(placeholder="FILE")),
        "With saved itemsets that lack some of their subsets, the baskets to count those in.",
        (),
    )


_HELP_ALL = inspect.Parameter(
    "help_all",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[
        bool | None,
        typer.Option("--help-all", callback=show_all_help, is_eager=True, hidden=True),
    ],
)


def taking(*groups: type | str, **own_help: str) -> Callable[[Command], Command]:
    """Give a command's `**options` a flag for each option in these groups, or of these names.

    A flag that is not used is left out of them. The command runs within their resources.
    """
    names = {n for g in groups for n in ([g] if isinstance(g, str) else g.__annotations__)}
    flags = [n for n in OPTIONS if n in names and OPTIONS[n].value.parsed_as]
    flags.sort(key=lambda name: [*Topic, None].index(OPTIONS[name].topic))  # As the help goes.
    switches = [name for name in flags if OPTIONS[name].value.can_be_off]
    _FLAGS.update(flags)

    def declare(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            given = {name: value for name, value in given.items() if value is not None}
            given |= {name: False for name in switches if given.pop(f"no_{name}", False)}
            resources = Resources.of(given)
            if resources.threads:  # Polars reads this once, as it is imported.
                os.environ["POLARS_MAX_THREADS"] = str(resources.threads)
            from basketry.runtime.context import using

            with using(threads=resources.threads, budget=resources.max_memory):
                command(**given)

        *own, _ = inspect.signature(command).parameters.values()
        added = [_parameter(name, own_help.get(name)) for name in flags]
        added += [*map(_switch, switches), _HELP_ALL]
        vars(run)["__signature__"] = inspect.Signature([*own, *added])
        return run

    return declare


@functools.cache  # Most flags belong to many commands, and each run declares them all.
def _parameter(name: str, own_help: str | None) -> inspect.Parameter:
    declared = OPTIONS[name]
    kind, spelled = declared.value.parsed_as, flag(name)
    text = re.sub(r"`(\w+)`", lambda mention: flag(mention[1]), own_help or declared.help)
    text = text.partition(" In Python, ")[0]
    if kind == list[str]:
        text += " Repeat it for several."
    if declared.default not in (None, ()) and kind is not bool:
        text += f" The default is {declared.default}."
    if kind is bool and declared.default is None:
        spelled += f"/{flag(f'no_{name}')}"
    shown = typer.Option(
        *filter(None, [spelled, declared.short_flag]),
        metavar=declared.value.placeholder,
        help=text,
        rich_help_panel=declared.topic,
        show_default=False,
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, shown]
    )


def _switch(name: str) -> inspect.Parameter:
    off = f"no_{name}"
    shown = typer.Option(
        flag(off), help=f"Turn {flag(name)} off.", rich_help_panel=OPTIONS[name].topic
    )
    return inspect.Parameter(
        off, inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Annotated[bool, shown]
    )


def shown_words() -> list[str]:
    """The command's arguments, fit to print."""
    return [masked(word) if _holds_uri(word) else word for word in sys.argv[1:]]


def without_passwords(message: str) -> str:
    """For where a URI was given in place of something else, such as a file to write."""
    return functools.reduce(without_password, filter(_holds_uri, sys.argv[1:]), message)


def _holds_uri(word: str) -> bool:
    return is_uri(re.sub(r"^--[\w-]+=", "", word))


def with_dashes(message: str) -> str:
    """Spell the options in one of the library's messages as the command takes them."""
    return with_flags(message, sorted(_FLAGS))
