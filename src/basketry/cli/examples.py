"""The command that writes the example files."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import basketry as bk
from basketry.cli.commands import command


@command("basketry examples", "basketry examples data/practice")
def examples(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER", help="Where to write them: by default, examples. No file is replaced."
        ),
    ] = Path("examples"),
) -> None:
    """Write small synthetic files to try the other commands on."""
    folder = bk.examples.write(folder)
    print((folder / "README.txt").read_text("utf-8"))
    print(f"Try: basketry discover {shlex.quote((folder / 'orders.csv').as_posix())}")
