"""The verbs."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import basketry as bk
from basketry.cli.options import (
    ALPHA,
    INPUT,
    METHOD,
    OUTPUT,
    RULE_CHOICE,
    RULES,
    SET_CHOICE,
    SETS,
    Files,
    only,
    taking,
    with_dashes,
)
from basketry.views import is_report

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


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
@taking(ALPHA, only(SETS, "min_count", "max_size"), only(RULES, "min_confidence"), OUTPUT, INPUT)
def discover(files: Files, **options: Any) -> None:
    """Find the rules that stand out from chance, with no threshold to guess."""
    options["alpha"] = 0.05 if options["alpha"] is None else options["alpha"]
    _mine(
        bk.discover, lambda paths, **options: len(bk.discover(paths, **options)), files, **options
    )


@app.command()
@taking(SETS, RULES, SET_CHOICE, RULE_CHOICE, METHOD, OUTPUT, INPUT)
def rules(files: Files, **options: Any) -> None:
    """Find rules such as {milk, diapers} ⇒ {beer}."""
    _mine(bk.rules, bk.count_rules, files, **options)


@app.command()
@taking(SETS, SET_CHOICE, METHOD, OUTPUT, INPUT)
def itemsets(files: Files, **options: Any) -> None:
    """Find the sets of items that are often in one basket."""
    if is_report(options["output"]):
        raise bk.OptionError("A report shows rules. Use the rules or discover command for one.")
    _mine(bk.itemsets, bk.count_itemsets, files, **options)


@app.command()
@taking(only(OUTPUT, "measure"))
def report(
    file: Annotated[Path, typer.Argument(help="Rules that -o saved.", metavar="RULES")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="By default, beside the rules, as .html."
        ),
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's heading.")] = None,
    sort: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="What makes a rule one of the strongest.")
    ] = None,
    **options: Any,
) -> None:
    """Turn saved rules into a page with findings, plots and a table to search."""
    from basketry.cli.output import write_report

    saved = bk.read_rules(file).with_measures(*options["measure"] or ())
    file = file.resolve() if file.is_dir() else file  # It may be ".", which has no name.
    output = output or file.with_name(file.name.removesuffix(".gz")).with_suffix(".html")
    write_report(saved, output, sort, None, title=title)


@app.command()
@taking(INPUT)
def inspect(files: Files, **options: Any) -> None:
    """Show how a file is read, what it holds, and what thresholds would give."""
    _print(bk.inspect(list(map(Path, files)), **options))


@app.command()
@taking(SETS, RULES, INPUT)
def explain(
    files: Files,
    rule: Annotated[str, typer.Argument(help='Such as "milk, diapers => beer".')],
    **options: Any,
) -> None:
    """Show the counts and baskets behind one rule, and which threshold excludes it."""
    _print(bk.explain(list(map(Path, files)), rule, **options))


@app.command()
@taking(only(SETS, "min_support", "min_count", "max_size"), only(RULES, "min_confidence"), INPUT)
def trace(files: Files, **options: Any) -> None:
    """Show Apriori at work: each candidate of each level, and then each rule."""
    _print(bk.trace(list(map(Path, files)), **options))


@app.command()
@taking(only(RULES, "min_confidence"), INPUT)
def lattice(
    files: Files,
    itemset: Annotated[str, typer.Argument(help='Such as "milk, diapers, beer".')],
    **options: Any,
) -> None:
    """Show every rule of one itemset: accepted, rejected or pruned."""
    _print(bk.lattice(list(map(Path, files)), itemset, **options))


def _print(page: object) -> None:
    # Only the lines that name options are respelled: an item may be called "weight=heavy".
    notes = getattr(page, "notes", ())
    for line in str(page).splitlines():
        print(with_dashes(line) if line.strip() in notes or line.startswith("Excluded") else line)


def _mine(
    mine: Callable[..., Any],
    count_only: Callable[..., int],
    files: list[str],
    *,
    count: bool | None,
    output: Path | None,
    sort: str | None,
    head: int | None,
    measure: list[str] | None,
    threads: int | None,
    **options: Any,
) -> None:
    from basketry.cli.output import check_output, show, show_count, write_report

    paths = list(map(Path, files))
    if count:
        if output or sort or measure or head is not None:
            raise bk.OptionError(
                "--count prints one number, so it takes no --output, --sort, --measure or --head."
            )
        show_count(count_only(paths, threads=threads, **options))
        return
    check_output(output, [*paths, options["hierarchy"]], head)
    if output and is_report(output):
        # The report describes the baskets too, if they fit. Standard input can be read only once.
        reading, data = {name: options[name] for name in INPUT if name in options}, None
        if options.get("algorithm") not in ("partition", "sampling"):
            with suppress(bk.TooLargeError):
                data = bk.load(paths, threads=threads, max_memory=options["max_memory"], **reading)
                options = {name: value for name, value in options.items() if name not in reading}
        found = mine(paths if data is None else data, threads=threads, **options)
        write_report(found.with_measures(*measure or ()), output, sort, head, data=data)
    else:
        found = mine(paths, threads=threads, **options).with_measures(*measure or ())
        show(found, output, sort, head)
