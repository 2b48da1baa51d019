"""Draws the frame of `Result.for_screen` as a table: for a terminal, as text or as HTML."""

import html
import io
import math
import textwrap
from typing import TYPE_CHECKING, Any

import polars as pl

from basketry.feedback import item_list, printable
from basketry.model.columns import declared

if TYPE_CHECKING:
    from rich.table import Table


def as_table(frame: pl.DataFrame, width: int) -> "Table":
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    rows = _cells(frame)
    needed = sum(max(map(len, column)) + 2 for column in zip(frame.columns, *rows, strict=True)) - 2
    for name in frame.columns:
        if _is_text(frame[name]):
            table.add_column(name, overflow="fold")
        else:  # Long headings make room before items have to.
            heading = name.replace("_", "_\n", 1) if needed > width else name
            table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, row))  # As Text, "[bold]" in an item is no markup.
    return table


def as_text(opening: list[str], frame: pl.DataFrame, footer: str, width: int) -> str:
    from rich.console import Console

    page = io.StringIO()
    if frame.height:
        console = Console(file=page, width=width, color_system=None, force_jupyter=False)
        console.print(as_table(frame, width))
    lines = map(str.rstrip, page.getvalue().splitlines())
    paragraphs = (wrapped(paragraph, width) for paragraph in opening[1:])
    return "\n".join(filter(None, [opening[0], *paragraphs, *lines, footer]))


def wrapped(paragraph: str, width: int) -> str:
    """One that is indented is an entry of a list, and is cut short to keep to one line."""
    text = printable(paragraph)
    if text.startswith(" "):
        return text if len(text) <= width else text[: width - 1] + "…"
    return textwrap.fill(text, width)


def as_html(opening: list[str], frame: pl.DataFrame, footer: str) -> str:
    sides = ["left" if _is_text(column) else "right" for column in frame]

    def line(tag: str, cells: list[str]) -> str:
        pairs = zip(sides, map(html.escape, cells), strict=True)
        return f"<tr>{''.join(f'<{tag} style=text-align:{s}>{c}</{tag}>' for s, c in pairs)}</tr>"

    body = "".join(line("td", row) for row in _cells(frame))
    table = f"<table><thead>{line('th', frame.columns)}</thead><tbody>{body}</tbody></table>"
    paragraphs = "".join(
        f"<{tag}>{html.escape(printable(text))}</{tag}>"
        for text in opening
        for tag in ["li" if text.startswith(" ") else "p"]
    )
    # The classes keep a notebook from reading "$5 … $9" as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{paragraphs}'
        f"{table if body else ''}<p>{html.escape(footer)}</p></div>"
    )


def _is_text(column: pl.Series) -> bool:
    return column.dtype in (pl.List, pl.String)


def _cells(frame: pl.DataFrame) -> list[list[str]]:
    return [list(map(_cell, frame.columns, row)) for row in frame.iter_rows()]


def _cell(name: str, value: Any) -> str:
    if name == "sequence":
        return printable(" → ".join(map(item_list, value)))
    if isinstance(value, list | str | None):
        return printable(item_list(value) if isinstance(value, list) else value or "")
    if name in ("support", "confidence") and 0.9995 <= value < 1:
        return ">0.999"  # "1" would say that there is no exception.
    form = declared(name).screen if math.isfinite(value) else ""  # There is no "inf%".
    return (form or "{:,.6g}").format(value)
