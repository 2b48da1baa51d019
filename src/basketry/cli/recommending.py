"""The verbs that put rules to work on carts."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import basketry as bk
from basketry.cli.commands import command
from basketry.cli.frames import (
    FRAME_OUTPUT,
    SCREEN_ROWS,
    check_frame_output,
    print_rest,
    print_rows,
    show_frame,
)
from basketry.cli.options import Carts, Files, OtherFiles, Output, as_source, taking
from basketry.cli.warnings import print_warnings
from basketry.feedback import item_list, notice, percent
from basketry.options import verbs
from basketry.options.methods import Trials
from basketry.options.reading import LoadOptions, Reading
from basketry.options.uris import is_uri

if TYPE_CHECKING:
    import polars as pl

_REPEAT = "Repeat --cart for each item, as in --cart tea --cart jam."
_SHAPE = "layout", "basket", "item"
_ONLY_FOR_LEARNING = {
    *("label", "weight", "where", "exclude", "max_basket_size", "sheet", "query", "quantity"),
    *("customer", "time", "group", "period", "amount"),
}


@command(
    "basketry recommend examples/orders.csv --cart flour --cart sugar",
    'basketry recommend examples/orders.csv --cart tent --why "sleeping bag"',
)
@taking(
    verbs.RecommenderOptions,
    Carts,
    "k",
    "rules",
    "output",
    consequent="Items to suggest.",
    output=FRAME_OUTPUT,
)
def recommend(files: Files = [], **options: Any) -> None:  # noqa: B006 - Typer makes a new list
    """Suggest items for a cart, or for a file of carts, each with the rule behind it."""
    from basketry.recommend.recommender import check_saving
    from basketry.recommend.sources import rules_if_saved

    asked, k = Carts.of(options), Trials.of(options).k
    rules, output = OtherFiles.of(options).rules, Output.of(options).output
    shape = {name: options[f"carts_{name}"] for name in _SHAPE if f"carts_{name}" in options}
    if asked.cart and len(files) + bool(rules) > 1:
        _refuse_stray_items(files)
    if bool(files) == bool(rules):
        raise bk.OptionError("Give either a file of baskets, or saved rules as --rules FILE.")
    if bool(asked.cart) == bool(asked.carts) and (asked.cart or output or not asked.save):
        raise bk.OptionError("Give either one cart, as --cart tea --cart jam, or --carts FILE.")
    if shape and not asked.carts:
        raise bk.OptionError(f"--carts-{next(iter(shape))} goes with --carts.")
    if asked.why and not asked.cart:
        raise bk.OptionError("--why goes with --cart.")
    if asked.save:
        check_saving(asked.save)
        if output and output.resolve() == asked.save.resolve():
            raise bk.OptionError("Give --save and --output different files.")
    for path in output, asked.save:
        check_frame_output(path, _inputs(*files, rules, asked.carts, *options.get("hierarchy", ())))
    learning, reading = _among(verbs.RecommenderOptions, options), _among(LoadOptions, options)
    source = bk.read_rules(rules) if rules else rules_if_saved(_inputs(*files))
    if (
        isinstance(source, bk.Rules) and asked.carts
    ):  # There is nothing else that the options could be for.
        learning, shape = Reading.others(learning), reading | shape
    elif not shape:
        shape = {name: value for name, value in reading.items() if name not in _ONLY_FOR_LEARNING}
    carts = _load_carts(asked.carts, shape) if asked.carts else None
    recommender = bk.Recommender(source, **learning)
    _refuse_joined_items(asked.cart, recommender)
    if asked.save:
        if not len(recommender.catalogue.table):  # A failed export must not empty a site.
            raise bk.DataError("There are no items to learn from, so nothing was saved.")
        recommender.write(asked.save)
        notice(f"Saved the recommender to {asked.save}.")
    if asked.why:
        show_frame(recommender.why(asked.cart, asked.why), "rule", output, _print_suggestions)
    elif asked.cart:
        show_frame(recommender.recommend(asked.cart, k), "suggestion", output, _print_suggestions)
    elif carts is not None:
        show_frame(recommender.recommend_all(carts, k), "suggestion", output, _print_suggestions)


@command(
    "basketry related examples/orders.csv -k 3",
    "basketry related examples/orders.csv -o related.csv",
)
@taking(
    verbs.RelatedOptions,
    "output",
    k="How many companions to give for each item.",
    min_count="The fewest baskets that two items must share. The default is 2.",
    output=FRAME_OUTPUT,
)
def related(files: Files, **options: Any) -> None:
    """List what is most surely bought with each item, as a table for a site or a database."""
    found = bk.related(_inputs(*files), **options)
    if options.keys().isdisjoint(["output", "table"]):
        show_frame(found, "row", None, _print_companions, plain=True)


@command("basketry evaluate examples/orders.csv --time Time")
@taking(
    verbs.EvaluateOptions,
    OtherFiles,
    "output",
    consequent="The events to warn of.",
    output=FRAME_OUTPUT,
)
def evaluate(files: Files, **options: Any) -> None:
    """Test how often suggestions find a hidden item, or how well rules warn of events."""
    other, output = OtherFiles.of(options), Output.of(options).output
    check_frame_output(
        output, _inputs(*files, other.rules, other.test, *options.get("hierarchy", ()))
    )
    rules = bk.read_rules(other.rules) if other.rules else None
    if rules is not None and other.test is None and not rules.lists.table.windows:
        raise bk.OptionError("--rules needs baskets that they never saw, as --test FILE.")
    scores = bk.evaluate(
        _inputs(*files),
        test=other.test,
        rules=rules,
        **_among(verbs.EvaluateOptions, options),
    )
    if "caught" in scores:
        show_frame(scores, "row", output, print_warnings)
    else:
        show_frame(
            scores, "row", output, lambda scores: _print_scores(scores, Trials.of(options).k)
        )


def _among(group: type, options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in group.__annotations__}


def _inputs(*names: str | Path | None) -> list[Path | str]:
    paths = [as_source(str(name)) for name in names if name is not None]
    if paths.count(Path("-")) > 1:
        raise bk.OptionError("Standard input can be read only once.")
    return paths


def _refuse_stray_items(files: list[str]) -> None:
    """In `--cart tea jam`, jam is taken for a file."""
    from basketry.readers.formats.files import find_files

    try:
        find_files([name for name in files if not is_uri(name)])
    except bk.DataError as error:
        raise bk.OptionError(f"{error} Is it an item? {_REPEAT}") from None


def _refuse_joined_items(cart: Sequence[str], recommender: "bk.Recommender") -> None:
    for item in filter(recommender.catalogue.is_several, cart):
        raise bk.OptionError(f"There is no item {item!r}. {_REPEAT}")


def _load_carts(path: Path | str, options: dict[str, Any]) -> "bk.Transactions":
    from basketry.api.loading import baskets_in

    try:
        return baskets_in(path, Reading.of(options))
    except (bk.DataError, bk.OptionError) as error:
        hint = " If they are laid out another way, say how with --carts-layout or --carts-item."
        raise type(error)(f"In the carts: {error}{hint if Path(path).is_file() else ''}") from None


def _print_suggestions(found: "pl.DataFrame") -> None:
    if found.is_empty():
        notice("There is nothing to suggest.")
        return
    carts = ["cart"] if "cart" in found else []
    shown = found.head(SCREEN_ROWS) if carts else found
    merit = "score" if "score" in found else "weight"
    rows = [
        [
            *(str(row[name]) for name in carts),
            str(row.get("label", row["item"])),
            f"{row[merit]:.3f}",
            f"{row['count']:,} of {row['antecedent_count']:,}",
            f"{row['lift']:,.2f}",
            item_list(row.get("antecedent_labels", row["antecedent"])) or "(popular)",
        ]
        for row in shown.iter_rows(named=True)
    ]
    print_rows(
        [[*carts, "item", merit, "baskets", "lift", "because of"], *rows],
        "<" * len(carts) + "<>>><",
    )
    print_rest(found.height - shown.height)


def _print_companions(found: "pl.DataFrame") -> None:
    rows = [
        [
            str(row.get("label", row["item"])),
            str(row["rank"]),
            str(row.get("related_label", row["related"])),
            f"{row['score']:,.1f}",
            f"{row['count']:,}",
            f"{row['lift']:,.2f}",
        ]
        for row in found.head(SCREEN_ROWS).iter_rows(named=True)
    ]
    print_rows([["item", "rank", "related", "score", "baskets", "lift"], *rows], "<><>>>")
    print_rest(found.height - len(rows))


def _print_scores(scores: "pl.DataFrame", k: int) -> None:
    rows = [
        [name, f"{rate:.1%}", f"{low:.1%} to {high:.1%}", f"{rank:.3f}", *map(percent, (seen, top))]
        for name, rate, low, high, rank, seen, trials, top in scores.rows()
        if trials
    ]
    if rows:
        header = ["method", f"hit rate at {k}", "95% interval", "reciprocal rank", "coverage"]
        print_rows([[*header, "bestsellers"], *rows], "<>>>>>")
