"""The verbs."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import basketry as bk
from basketry.cli.options import INPUT, OUTPUT, RULES, SETS, Files, taking

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"basketry {version('basketry')}")
        raise typer.Exit


@app.callback()
def basketry(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Exact, fast association rule mining: from baskets and order lines to rules."""


@app.command()
@taking(SETS, RULES, OUTPUT, INPUT)
def rules(files: Files, **options: Any) -> None:
    """Find rules such as {milk, diapers} ⇒ {beer}."""
    _mine(bk.rules, bk.count_rules, files, **options)


@app.command()
@taking(SETS, OUTPUT, INPUT)
def itemsets(files: Files, **options: Any) -> None:
    """Find the sets of items that are often in one basket."""

    def count(files: list[Path], max_memory: str | None, **options: Any) -> int:
        return bk.count_itemsets(files, **options)  # It stores nothing, so any memory will do.

    _mine(bk.itemsets, count, files, **options)


@app.command()
@taking(INPUT)
def inspect(files: Files, **options: Any) -> None:
    """Show how a file is read, what it holds, and what thresholds would give."""
    typer.echo(bk.inspect(list(map(Path, files)), **options))


def _mine(
    mine: Callable[..., Any],
    count_only: Callable[..., int],
    files: list[str],
    *,
    count: bool | None,
    output: Path | None,
    sort: str | None,
    head: int | None,
    **options: Any,
) -> None:
    from basketry.cli.output import check_output, show, show_count

    paths = list(map(Path, files))
    if count:
        if output or sort or head is not None:
            raise bk.OptionError(
                "--count prints one number, so it takes no --output, --sort or --head."
            )
        show_count(count_only(paths, **options))
    else:
        check_output(output, paths, head)
        show(mine(paths, **options), output, sort, head)
