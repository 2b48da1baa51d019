"""The verbs."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import basketry as bk
from basketry.cli.help import HelpfulCommand, HelpfulGroup
from basketry.cli.options import (
    Command,
    Counting,
    Files,
    Output,
    as_source,
    taking,
    with_dashes,
    without_passwords,
)
from basketry.cli.repeats import RefusingRepeats
from basketry.options import verbs
from basketry.options.declaration import Topic
from basketry.options.reading import Reading
from basketry.views import is_report


class _Commands(HelpfulGroup, RefusingRepeats):
    def invoke(self, ctx: Any) -> Any:
        """Typer prints its own errors, which quote any word that is out of place."""
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            if getattr(error, "option_name", None) == "--top":  # Typer would suggest --step.
                raise bk.OptionError(
                    "There is no --top here. To keep the first rows of a result, use --head."
                ) from None
            vars(error)["message"] = without_passwords(str(error))
            raise


app = typer.Typer(
    cls=_Commands,
    epilog="basketry examples\n\nbasketry discover examples/orders.csv",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def command(*examples: str, name: str | None = None) -> Callable[[Command], Command]:
    """Add a command, which `help.GROUPS` must name too. The tests run its examples."""
    return app.command(name, cls=HelpfulCommand, epilog="\n\n".join(examples))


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


@command(
    "basketry discover examples/orders.csv",
    'basketry discover examples/orders.csv --amount "Quantity * Price" --top 20',
    "basketry discover examples/orders.csv -o report.html",
)
@taking(verbs.DiscoverOptions, Output, top="Keep only this many of the best.")
def discover(files: Files, **options: Any) -> None:
    """Find the rules that stand out from chance, with no threshold to guess."""
    _find_in_baskets(bk.discover, files, options)


@command("basketry substitutes examples/orders.csv --time Time")
@taking(verbs.SubstituteOptions, Output, antecedent="The items to find alternatives to.")
def substitutes(files: Files, **options: Any) -> None:
    """Find items that the same customers buy, but seldom together."""
    _find_in_baskets(bk.substitutes, files, options)


@command("basketry next-visit examples/orders.csv --time Time")
@taking(verbs.NextVisitOptions, Output)
def next_visit(files: Files, **options: Any) -> None:
    """Find what customers buy on the visit after, beyond their own habits."""
    find(bk.next_visit, files, options)


@command(
    "basketry rules examples/orders.csv --min-count 50 --min-confidence 0.5",
    "basketry rules examples/table.csv --layout table --consequent income=high",
)
@taking(verbs.RuleOptions, Counting, Output)
def rules(files: Files, **options: Any) -> None:
    """Find rules such as {milk, diapers} ⇒ {beer}, in baskets or in saved itemsets."""
    from basketry.api.jobs import rule_job

    if "data" in options:
        options["data"] = list(map(as_source, options["data"]))

    def with_baskets(
        paths: list[Path | str], **options: Any
    ) -> tuple[bk.Rules, bk.Transactions | None]:
        with rule_job(paths, options.get("data"), options) as job:
            return job.rules(), job.baskets

    _mine(files, options, with_baskets, bk.count_rules)


@command(
    "basketry itemsets examples/orders.csv --min-support 0.01 --min-size 2",
    "basketry itemsets examples/orders.csv --amount Price --top 5 --by amount",
)
@taking(verbs.ItemsetOptions, Output)
def itemsets(files: Files, **options: Any) -> None:
    """Find the sets of items that are often in one basket, or that bring in the most."""
    _list(bk.itemsets, bk.count_itemsets, files, options)


_IN_SEQUENCES = {
    "min_support": "The least share of sequences: 0.01 is 1%. Give this or `min_count`.",
    "min_count": "The least number of sequences.",
}


@command(
    "basketry sequences examples/orders.csv --time Time --top 5 --min-size 2",
    "basketry sequences examples/access.log --layout weblog --min-count 3",
)
@taking(
    verbs.SequenceOptions,
    Output,
    **_IN_SEQUENCES,
    kind='"all"; "closed" for the patterns that are in no longer one with the same count; or '
    '"maximal" for those in no longer frequent one.',
)
def sequences(files: Files, **options: Any) -> None:
    """Find patterns such as "a, b → c" in customers' orders, web sessions or events."""
    _list(bk.sequences, bk.count_sequences, files, options)


@command("basketry sequential-rules examples/orders.csv --time Time --top 5")
@taking(
    verbs.SequentialRuleOptions,
    Output,
    **_IN_SEQUENCES,
    by='What `top` ranks by: "support", which is the default, "leverage", "confidence" or "lift".',
)
def sequential_rules(files: Files, **options: Any) -> None:
    """Find rules whose left side all comes before their right side."""
    find(bk.sequential_rules, files, options)


@command('basketry bundles examples/orders.csv --amount "Quantity * Price" --top 5')
@taking(verbs.BundleOptions, Output, top="How many bundles. The default is 20.")
def bundles(files: Files, **options: Any) -> None:
    """Find sets to sell together, and the take-up at which a discount on each breaks even."""
    _list(bk.bundles, lambda *paths, **given: len(bk.bundles(*paths, **given)), files, options)


@command(
    "basketry discover examples/orders.csv -o rules.parquet",
    'basketry report rules.parquet --title "What sells together"',
)
@taking(
    "output",
    "sort",
    "measure",
    output="The page to write. By default it is beside the saved file, as .html.",
    sort="What makes a row one of the strongest.",
)
def report(
    file: Annotated[
        Path, typer.Argument(help="Rules, itemsets or patterns that -o saved.", metavar="SAVED")
    ],
    title: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The page's heading.", rich_help_panel=Topic.OUTPUT),
    ] = None,
    **options: Any,
) -> None:
    """Turn a saved result into a page with findings, plots and a table to search."""
    from basketry.cli.output import write_report
    from basketry.storage.formats import as_path
    from basketry.storage.read import read_any

    asked = Output.of(options)
    saved = read_any(as_path(file)).with_measures(*asked.measure)
    file = file.resolve() if file.is_dir() else file  # It may be ".", which has no name.
    output = asked.output or file.with_name(file.name.removesuffix(".gz")).with_suffix(".html")
    write_report(saved, output, asked.sort, None, title=title)


@command("basketry inspect examples/orders.csv")
@taking(verbs.DataOptions)
def inspect(files: Files, **options: Any) -> None:
    """Show how a file is read, what it holds, and what thresholds would give."""
    _print(bk.inspect(list(map(as_source, files)), **options))


@command('basketry explain examples/orders.csv "tent => sleeping bag"')
@taking(verbs.ExplainOptions)
def explain(
    files: Files,
    rule: Annotated[str, typer.Argument(metavar="RULE", help='Such as "milk, diapers => beer".')],
    **options: Any,
) -> None:
    """Show the counts and baskets behind one rule, and which threshold excludes it."""
    _print(bk.explain(list(map(as_source, files)), rule, **options))


@command("basketry trace examples/shop.csv --min-count 3 --min-confidence 0.8")
@taking(verbs.TraceOptions)
def trace(files: Files, **options: Any) -> None:
    """Show Apriori at work: each candidate of each level, and then each rule."""
    _print(bk.trace(list(map(as_source, files)), **options))


@command('basketry lattice examples/shop.csv "Milk, Diaper, Beer" --min-confidence 0.7')
@taking(verbs.LatticeOptions)
def lattice(
    files: Files,
    itemset: Annotated[
        str, typer.Argument(metavar="ITEMSET", help='Such as "milk, diapers, beer".')
    ],
    **options: Any,
) -> None:
    """Show every rule of one itemset: accepted, rejected or pruned."""
    _print(bk.lattice(list(map(as_source, files)), itemset, **options))


def _print(page: object) -> None:
    # Only the lines that name options are respelled: an item may be called "weight=heavy".
    notes = getattr(page, "notes", ())
    for line in str(page).splitlines():
        print(with_dashes(line) if line.strip() in notes or line.startswith("Excluded") else line)


def find(verb: Callable[..., "bk.Rules"], files: list[str], options: dict[str, Any]) -> None:
    _mine(
        files,
        options,
        lambda *paths, **given: (verb(*paths, **given), None),
        lambda *paths, **given: len(verb(*paths, **given)),
    )


def _find_in_baskets(
    verb: Callable[..., "bk.Rules"], files: list[str], options: dict[str, Any]
) -> None:
    """Like `find`, but it keeps the baskets for a report."""
    from basketry.api.loading import baskets_in

    def with_baskets(paths: list[Path | str], **options: Any) -> tuple[bk.Rules, bk.Transactions]:
        data = baskets_in(paths, Reading.of(options))
        return verb(data, **Reading.others(options)), data

    _mine(files, options, with_baskets, lambda *paths, **given: len(verb(*paths, **given)))


def _list(
    mine: Callable[..., Any], count: Callable[..., int], files: list[str], options: dict[str, Any]
) -> None:
    _mine(files, options, lambda *paths, **given: (mine(*paths, **given), None), count)


def _mine(
    files: list[str],
    options: dict[str, Any],
    mine: Callable[..., tuple[Any, "bk.Transactions | None"]],
    count: Callable[..., int],
) -> None:
    """`mine` gives a result, and its baskets if they are in memory, for a report to describe."""
    from basketry.cli.output import check_output, show, show_count, write_report

    paths, asked, options = list(map(as_source, files)), Output.of(options), Output.others(options)
    if asked.count:
        if len(asked.given()) > 1:
            raise bk.OptionError(
                "--count prints one number, so it takes no --output, --sort, --measure or --head."
            )
        show_count(count(paths, **options))
        return
    check_output(asked.output, [*paths, *options.get("data", ()), *options.get("hierarchy", ())])
    found, data = mine(paths, **options)
    found = found.with_measures(*asked.measure)
    if asked.output and is_report(asked.output):
        write_report(found, asked.output, asked.sort, asked.head, data=data)
    else:
        del data  # Its memory is free while the result is sorted and written.
        show(found, asked.output, asked.sort, asked.head)
