"""Where a result goes: a file, a terminal, or a pipe."""

import sys
from pathlib import Path
from typing import Any

from basketry.errors import OptionError
from basketry.feedback import notice, plural
from basketry.model import display
from basketry.model.result import Result
from basketry.readers.files import find_files
from basketry.storage.write import check_destination, write_csv

_SCREEN_ROWS = 20


def check_output(output: Path | None, inputs: list[Path], head: int | None) -> None:
    if head is not None and head < 0:
        raise OptionError(f"--head cannot be negative, but is {head}.")
    if output:
        check_destination(output)
        if output.exists() and any(
            path.exists() and output.samefile(path) for path in find_files(inputs)
        ):
            raise OptionError(f"{output} is an input. Writing the result there would destroy it.")


def show_count(count: int) -> None:
    sys.set_int_max_str_digits(0)
    print(count)


def show(result: Result[Any], output: Path | None, sort: str | None, head: int | None) -> None:
    on_screen = output is None and sys.stdout.isatty()
    if on_screen and head is None:
        head = _SCREEN_ROWS
    ranked = result.folds or "top" in result.settings  # Then it comes in its own order.
    if sort is None and head is not None and not ranked:
        sort = "lift" if "lift" in result.columns else "count"
    if sort:
        rows = result.with_measures(sort).sort(sort, limit=head)
    else:
        rows = display.shown_rows(result, head or 0) if on_screen else result[:head]
    sort = sort or result.settings.get("by")
    if output:
        rows.write(output)
        notice(f"Wrote {plural(len(rows), rows.NOUN)} to {output}.")
    elif on_screen:
        _print_table(result, rows, sort)
    else:
        write_csv(rows, sys.stdout.buffer)
    if result.why_empty:
        notice(result.why_empty)


def _print_table(result: Result[Any], rows: Result[Any], sort: str | None) -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    console.print(
        f"{plural(len(result), result.NOUN)} from {plural(result.n, 'basket')}"
        + f", by {sort}" * bool(len(rows) and sort),
        style="bold",
    )
    if len(rows):
        console.print(display.as_table(rows, console.width, also=sort))
    if left_out := len(result) - len(rows):
        console.print(
            f"{left_out:,} more not shown. Use --head for more rows, or -o FILE for all.",
            style="dim",
        )
