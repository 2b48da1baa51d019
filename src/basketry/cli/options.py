"""The command's options. They are those of the API, with dashes."""

import inspect
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

Group = dict[str, Any]


def group(panel: str, **options: tuple[Any, ...]) -> Group:
    """Each option as its type, its placeholder, its help, and any flags of its own."""
    return {
        name: Annotated[
            kind | None,
            typer.Option(
                *flags, metavar=value, help=text, rich_help_panel=panel, show_default=False
            ),
        ]
        for name, (kind, value, text, *flags) in options.items()
    }


SETS = group(
    "What to find",
    min_support=(float, "FRACTION", "The least share of baskets: 0.01 is 1%."),
    min_count=(int, "N", "The least number of baskets."),
    min_size=(int, "N", "The fewest items in all."),
    max_size=(int, "N", "The most items in all."),
)
RULES = group(
    "What to find",
    min_confidence=(
        float,
        "FRACTION",
        "The least share of the left side's baskets that hold the right side.",
    ),
    min_lift=(float, "RATIO", "The least ratio of that share to the right side's usual share."),
    max_antecedent=(int, "N", "The most items on the left."),
    max_consequent=(int, "N", "The most items on the right."),
)
SET_CHOICE = group(
    "What to find",
    containing=(list[str], "ITEM", "An item that must be there. Repeat it for several."),
    top=(int, "N", "Only the best. No minimum is then needed."),
)
RULE_CHOICE = group(
    "What to find",
    antecedent=(list[str], "ITEM", "An item that may be on the left. Repeat it for several."),
    consequent=(list[str], "ITEM", "An item that may be on the right. Repeat it for several."),
    by=(str, "MEASURE", "What --top ranks by: leverage, support, confidence or lift."),
)
ALPHA = group(
    "What to find", alpha=(float, "FRACTION", "The share of false discoveries to expect: 0.05.")
)
METHOD = group(
    "How to find it",
    kind=(str, "NAME", "all, closed or maximal itemsets."),
    algorithm=(
        str,
        "NAME",
        "auto, which is the fastest; apriori; fpgrowth; brute; partition; or sampling.",
    ),
)
OUTPUT = group(
    "Output",
    output=(
        Path,
        "FILE",
        "Write .csv, .jsonl, .parquet or .xlsx, or a report as .html.",
        "--output",
        "-o",
    ),
    count=(bool, None, "Print only how many there are.", "--count"),
    sort=(
        str,
        "COLUMN",
        "Put the highest first. Unranked rules show by lift, and itemsets by count.",
    ),
    measure=(list[str], "NAME", "A further measure to show or write. Repeat it for several."),
    head=(int, "N", "Keep only the first rows. A terminal shows 20."),
    max_memory=(
        str,
        "SIZE",
        "Such as 2GB. A larger file is mined in pieces, and a larger result is refused. The "
        "default is half of the memory.",
    ),
)
INPUT = group(
    "Input",
    layout=(
        str,
        "NAME",
        "baskets, long or onehot, worked out where the file leaves no doubt. Or table, events, "
        "weblog, text or links.",
    ),
    basket=(
        list[str],
        "COLUMN",
        "The column that says which basket a line is in. Repeat it for several.",
    ),
    item=(str, "COLUMN", "The column of items."),
    label=(str, "COLUMN", "A column of names for the items."),
    weight=(str, "COLUMN", "A column that says how many copies of a basket there are."),
    columns=(list[str], "COLUMN", "A column that holds items, where several do. Repeat it."),
    item_separator=(str, "TEXT", "What separates items that share a cell."),
    where=(str, "SQL", "Keep only such lines, as in 'Quantity > 0'."),
    exclude=(list[str], "ITEM", "An item to leave out. Repeat it for several."),
    max_basket_size=(int, "N", "Drop baskets with more items."),
    separator=(str, "CHAR", "What separates cells: a character, tab or space."),
    header=(bool, None, "Whether there is a row of column names.", "--header/--no-header"),
    encoding=(str, "NAME", "Such as cp1252. The default is UTF-8."),
    decimal=(str, "CHAR", "The decimal mark, where 1,234 can be read both ways."),
    date_format=(str, "FORMAT", "Such as %d/%m/%Y, where a date can be read both ways."),
    sheet=(str, "NAME", "The sheet of a workbook. The default is the first."),
    threads=(int, "N", "The default is one for each core."),
)
INPUT |= group(
    "Tables, numbers and hierarchies",
    categorical=(list[str], "COLUMN", "A column whose numbers are codes. Repeat it."),
    missing=(list[str], "TEXT", "What marks a gap, in place of ?, NA and the like. Repeat it."),
    value=(str, "COLUMN", "Numbers, such as prices. Each item also counts within ranges."),
    intervals=(int, "N", "How many base intervals or bins to cut. The default is 10."),
    max_support=(float, "FRACTION", "The most that merged intervals may hold. The default is 0.4."),
    bins=(list[str], "WAY", "width, depth, or edges such as 18,30,65. For one column: age=depth."),
    hierarchy=(str, "FILE", "Items with their categories, in a column for each level."),
    level=(str, "LEVEL", "Keep one level of the hierarchy: its name, or the steps up."),
)
INPUT |= group(
    "Events, web logs and documents",
    time=(str, "COLUMN", "When each event happened."),
    per=(list[str], "COLUMN", "Keep the events of each, such as a host, apart. Repeat it."),
    window=(str, "TIME", "How far back the events on the left lie, such as 10m."),
    horizon=(str, "TIME", "How far ahead the events on the right lie."),
    step=(str, "TIME", "Make a basket at regular steps, rather than at each event."),
    client=(str, "NAME", "What makes a web log's visitor: address, or user."),
    idle=(str, "TIME", "The pause that ends a web session. The default is 30m."),
    keep=(list[str], "KIND", "Requests that a web log's cleaning is to keep. Repeat it."),
    stop_words=(list[str], "WORD", "In place of the usual English ones. Repeat it."),
)

Files = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...", help="Files or patterns, or - for standard input.", show_default=False
    ),
]


def only(options: Group, *names: str) -> Group:
    return {name: options[name] for name in names}


def taking(*groups: Group) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Let Typer see these options in a command's `**options`."""

    def declare(command: Callable[..., None]) -> Callable[..., None]:
        *own, _ = inspect.signature(command).parameters.values()
        added = {name: kind for options in groups for name, kind in options.items()}
        keyword = inspect.Parameter.KEYWORD_ONLY
        more = [
            inspect.Parameter(name, keyword, default=None, annotation=kind)
            for name, kind in added.items()
        ]
        command.__signature__ = inspect.Signature([*own, *more])  # type: ignore[attr-defined]
        return command

    return declare


_NAMES = "|".join(
    [
        *SETS,
        *RULES,
        *SET_CHOICE,
        *RULE_CHOICE,
        *METHOD,
        *OUTPUT,
        *INPUT,
        "test_share",
        "max_trials",
        "test",
    ]
)
_QUOTED = r"""'[^']*'|"[^"]*\""""
_VALUE = rf"{_QUOTED}|\w+(?:\.\d+)?(?:e-\d+)?|"
_OPTION = rf"(?<![\w/.-])({_NAMES})(?:=({_VALUE})|(?![\w/-]|\.\w))"  # But not inside a path.
_MENTION = re.compile(rf"{_OPTION}|(?<!\w)(?:{_QUOTED})")


def with_dashes(message: str) -> str:
    """Spell the options in one of the library's messages as the command takes them."""

    def respell(mention: re.Match[str]) -> str:
        name, value = mention.groups()
        if not name or (value is None and "_" not in name):  # Users' own text, or a plain word.
            return mention[0]
        if value in ("True", "False"):
            return f"--{'no-' * (value == 'False')}{name}"
        if value and value[0] == "'":
            value = shlex.quote(value[1:-1].replace("\\t", "\t"))
        return f"--{name.replace('_', '-')} {value or ''}".rstrip()

    return _MENTION.sub(respell, message)
