"""Where a result goes: a file, a terminal, or a pipe."""

import sys
from pathlib import Path
from typing import Any, TypeVar

from basketry.feedback import notice, plural
from basketry.model import display
from basketry.model.columns import declared, usual_ranking
from basketry.model.patterns import Mined
from basketry.model.result import Result
from basketry.readers.sources import Source
from basketry.storage.destination import check_destination, refuse_overwriting
from basketry.storage.formats import as_path, format_of
from basketry.storage.write import write_csv
from basketry.views import is_report

_SCREEN_ROWS = 20
Sorted = TypeVar("Sorted", bound=Result[Any])


def check_output(output: Path | None, inputs: list[Any]) -> None:
    """`inputs` has every argument and option that names files, with None for one not given."""
    if output:
        output = as_path(output)
        if is_report(output):
            from basketry.views.report import check_report_destination

            check_report_destination(output)
        else:
            check_destination(output)
        refuse_overwriting(output, [f for name in inputs for f in Source.of(name).input_files()])


def show_count(count: int) -> None:
    sys.set_int_max_str_digits(0)
    print(count)


def show(result: Result[Any], output: Path | None, sort: str | None, head: int | None) -> None:
    on_screen = output is None and sys.stdout.isatty()
    if on_screen and head is None:
        head = _SCREEN_ROWS
    for_people = output is not None and format_of(output) == "xlsx"
    sort = _order(result, sort, len(result) if for_people and head is None else head)
    if sort:
        rows = _best_first(result.with_measures(sort), sort, head)
    else:
        rows = result.preview(head or 0) if on_screen else result[:head]
    sort = sort or result.settings.get("by")
    if output:
        rows.write(output)
        notice(f"Wrote {plural(len(rows), rows.NOUN)} to {output}.")
    elif on_screen:
        _print_table(result, rows, sort, filled=len(rows) == head)
    else:
        write_csv(rows, sys.stdout.buffer)
    if result.why_empty:
        notice(result.why_empty)


def write_report(
    result: Mined, output: Path, sort: str | None, head: int | None, **options: Any
) -> None:
    from basketry.views.report import report

    sort = _order(result, sort, head)
    if head is not None and head < len(result):
        result = _best_first(result, sort, head) if sort else result[:head]
    report(result, output, by=sort, **options)
    notice(f"Wrote a report on {plural(len(result), result.NOUN)} to {output}.")
    if result.why_empty:
        notice(result.why_empty)


def _order(result: Result[Any], sort: str | None, head: int | None) -> str | None:
    """The column to sort by. The first rows of an unranked result would be arbitrary."""
    ranked = result.folds or "top" in result.settings  # Then it comes in its own order.
    if sort is None and head is not None and not ranked:
        return usual_ranking(result.columns, "count")
    return sort


def _best_first(result: Sorted, by: str, head: int | None) -> Sorted:
    return result.sort(by, descending=not declared(by).lower_is_better, limit=head)


def _print_table(result: Result[Any], rows: Result[Any], sort: str | None, filled: bool) -> None:
    """If the rows have not `filled` the head, the others were passed over, and no head has them."""
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    heading = f"{plural(len(result), result.NOUN)} from {plural(result.n, result.unit)}"
    console.print(f"{heading}, by {sort}" if len(rows) and sort else heading, style="bold")
    for paragraph in result.introduction():
        console.print(display.wrapped(paragraph, console.width), soft_wrap=True)
    if len(rows):
        console.print(display.as_table(rows.for_screen(console.width, also=sort), console.width))
    if left_out := len(result) - len(rows):
        ranking = usual_ranking(result.columns, "count")
        remedy = "--head for more rows" if filled else f"--sort {ranking} for variants and repeats"
        console.print(
            f"{left_out:,} more not shown. Use {remedy}, or -o FILE for all.", style="dim"
        )
