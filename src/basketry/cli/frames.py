"""Where a plain frame goes, for the commands that give no itemsets or rules."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from basketry.feedback import notice, plural, printable

if TYPE_CHECKING:
    import polars as pl

SCREEN_ROWS = 50
FRAME_OUTPUT = "Write .csv, .jsonl, .parquet or .xlsx."


def check_frame_output(output: Path | None, inputs: list[Any]) -> None:
    from basketry.cli.output import check_output
    from basketry.storage.formats import as_path
    from basketry.storage.frames import check_frame_destination

    if output:
        check_frame_destination(as_path(output))
    check_output(output, inputs)


def show_frame(
    frame: "pl.DataFrame",
    noun: str,
    output: Path | None,
    on_screen: Callable[[Any], None],
    plain: bool = False,
) -> None:
    from basketry.storage.frames import write_as, write_frame

    if output:
        write_frame(frame, output, plain)
        notice(f"Wrote {plural(frame.height, noun)} to {output}.")
    elif sys.stdout.isatty():
        on_screen(frame)
    else:
        write_as("csv", frame, sys.stdout.buffer, plain)


def print_rows(rows: list[list[str]], sides: str) -> None:
    from basketry.teaching.text_page import aligned

    for line in aligned([list(map(printable, row)) for row in rows], sides, indent=0):
        print(line.rstrip())


def print_rest(left_out: int) -> None:
    if left_out:
        print(f"{left_out:,} more not shown. Use -o FILE for all.")
