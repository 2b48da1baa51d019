"""A result's first rows, as a table for people."""

import html
import io
import shutil
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from basketry.feedback import item_list, plural, printable

if TYPE_CHECKING:
    from rich.table import Table

    from basketry.model.result import Result

_ROWS = 10
_NUMBERS = {
    "count": "{:,}",
    "n": "{:,}",
    "support": "{:.3g}",
    "confidence": "{:.3f}",
    "lift": "{:,.2f}",
    "expected_count": "{:,.1f}",
    "adjusted_lift": "{:,.2f}",
    "p_value": "{:.2g}",
}


def summary(result: "Result[Any]") -> str:
    settings = ", ".join(f"{name}={value}" for name, value in result.settings.items())
    text = f"{plural(len(result), result.NOUN)} from {plural(result.n, 'basket')}"
    remarks = "; ".join(
        filter(None, [settings, "some rows left out" if result.cut and not result.folds else ""])
    )
    return f"{text} ({remarks})" if remarks else text


def shown_rows(result: "Result[Any]", rows: int = _ROWS) -> "Result[Any]":
    return result.varied(rows) if result.folds else result.head(rows)


def as_table(result: "Result[Any]", width: int, also: str | None = None) -> "Table":
    """All of the result's rows, with the usual numbers and the column `also`."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    # On a narrow screen, the items need the room more than the support does.
    header, rows = _cells(result, also, ["support"] if width < 80 and len(result.sides) > 1 else [])
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in header:
        if name in result.sides:
            table.add_column(name, overflow="fold")
        else:
            table.add_column(name, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, row))  # As Text, "[bold]" in an item is no markup.
    return table


def as_text(result: "Result[Any]") -> str:
    from rich.console import Console

    lines = [summary(result)]
    if len(result):
        page = io.StringIO()
        width = shutil.get_terminal_size((100, 24)).columns
        console = Console(file=page, width=width, color_system=None, force_jupyter=False)
        console.print(as_table(shown_rows(result), width))
        lines += map(str.rstrip, page.getvalue().splitlines())
    return "\n".join(filter(None, [*lines, _footer(result)]))


def as_html(result: "Result[Any]") -> str:
    header, rows = _cells(shown_rows(result))
    sides = ["left" if name in result.sides else "right" for name in header]

    def line(tag: str, cells: list[str]) -> str:
        pairs = zip(sides, map(html.escape, cells), strict=True)
        return f"<tr>{''.join(f'<{tag} style=text-align:{s}>{c}</{tag}>' for s, c in pairs)}</tr>"

    body = "".join(line("td", row) for row in rows)
    table = f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    # The classes keep a notebook from reading "$5 … $9" as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(summary(result))}</p>'
        f"{table if rows else ''}<p>{html.escape(_footer(result))}</p></div>"
    )


def _number(name: str, value: float) -> str:
    if name in ("support", "confidence") and 0.9995 <= value < 1:
        return ">0.999"  # "1" would say that there is no exception.
    return _NUMBERS.get(name, "{:,.6g}").format(value)


def _footer(result: "Result[Any]") -> str:
    more = len(result) - len(shown_rows(result))
    folded = ", with those whose items are already shown twice" * result.folds
    return f"… and {more:,} more{folded}" if more else result.why_empty or ""


def _cells(
    result: "Result[Any]", also: str | None = None, without: Sequence[str] = ()
) -> tuple[list[str], list[list[str]]]:
    if "expected_count" in result.values:  # These say more than the support and the plain lift.
        without = ["support", "lift", "p_value"]
    without = [*without, *["n"] * ("n" not in result.counts)]
    usual = [name for name in _NUMBERS if name in result.columns and name not in without]
    numbers = list(dict.fromkeys([*usual, *result.measures, *filter(None, [also])]))
    labels = [name for name in result.columns if name in result.LABELS]
    lists = labels or list(result.sides)
    rows = [
        [printable(item_list(row[name])) for name in lists]
        + [_number(name, row[name]) for name in numbers]
        for row in result.to_polars(lists + numbers).iter_rows(named=True)
    ]
    return [*result.sides, *numbers], rows
