"""The verbs that put rules to work on carts."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import basketry as bk
from basketry.cli.commands import app
from basketry.cli.options import INPUT, OUTPUT, SETS, Files, group, only, taking
from basketry.feedback import item_list, notice, percent, plural, printable

if TYPE_CHECKING:
    import polars as pl

_SCREEN_ROWS = 50
_REPEAT = "Repeat --cart for each item, as in --cart tea --cart jam."
_SHAPE = "layout", "basket", "item"
_ONLY_FOR_LEARNING = "label", "weight", "where", "exclude", "max_basket_size", "sheet"

SUGGESTIONS = group(
    "What to suggest",
    k=(int, "N", "How many items for each cart. The default is 5.", "-k", "--k"),
    rules=(Path, "FILE", "Saved rules to use, in place of mining any."),
)
CARTS = group(
    "What to suggest",
    cart=(list[str], "ITEM", "An item in the cart. Repeat it for several."),
    carts=(str, "FILE", "Many carts, laid out as the baskets are."),
    carts_layout=(str, "NAME", "For carts that are laid out another way: their --layout."),
    carts_basket=(list[str], "COLUMN", "Or their --basket."),
    carts_item=(str, "COLUMN", "And their --item."),
    consequent=(list[str], "ITEM", "An item that may be suggested. Repeat it for several."),
)
TRIALS = group(
    "What to test on",
    test=(str, "FILE", "Baskets to test on, laid out as the others are."),
    test_share=(float, "FRACTION", "Or the share of the baskets to hold out. The default is 0.2."),
    max_trials=(int, "N", "Test no more baskets than this. The default is 20,000."),
    seed=(int, "N", "Decides which baskets are held out, and which items are hidden."),
)
_MINING = only(SETS, "min_support", "min_count", "max_size")
_OUTPUT = only(OUTPUT, "output", "max_memory")


@app.command()
@taking(CARTS, SUGGESTIONS, _MINING, _OUTPUT, INPUT)
def recommend(files: Files = [], **options: Any) -> None:  # noqa: B006 - Typer makes a new list
    """Suggest items for a cart, or for a file of carts, each with the rule behind it."""
    from basketry.cli.output import check_output
    from basketry.options.values import whole_number

    given = {name: value for name, value in options.items() if value is not None}
    cart, carts, rules, output = (given.pop(n, None) for n in ("cart", "carts", "rules", "output"))
    shape = {name: given.pop(f"carts_{name}") for name in _SHAPE if f"carts_{name}" in given}
    k = whole_number("k", given.pop("k", 5))
    if cart and len(files) + bool(rules) > 1:
        _refuse_stray_items(files)
    if bool(files) == bool(rules):
        raise bk.OptionError("Give either a file of baskets, or saved rules as --rules FILE.")
    if (cart is None) == (carts is None):
        raise bk.OptionError("Give either one cart, as --cart tea --cart jam, or --carts FILE.")
    if shape and carts is None:
        raise bk.OptionError(f"--carts-{next(iter(shape))} goes with --carts.")
    check_output(output, _inputs(*files, rules, carts, options["hierarchy"]), None)

    reading = {name: value for name, value in given.items() if name in INPUT and name != "threads"}
    if rules and carts:  # There is nothing else that the options could be for.
        given, shape = {n: v for n, v in given.items() if n not in reading}, reading | shape
    elif not shape:
        shape = {name: value for name, value in reading.items() if name not in _ONLY_FOR_LEARNING}
    waiting = None if carts is None else _load_carts(carts, given.get("threads"), shape)
    recommender = bk.Recommender(bk.read_rules(rules) if rules else _inputs(*files), **given)
    _refuse_joined_items(cart or [], recommender)
    found = (
        recommender.recommend(cart, k) if waiting is None else recommender.recommend_all(waiting, k)
    )
    _show(found, "suggestion", output, _print_suggestions)


@app.command()
@taking(TRIALS, SUGGESTIONS, _MINING, _OUTPUT, INPUT)
def evaluate(files: Files, **options: Any) -> None:
    """Test how often suggestions find a hidden item, beside popularity and cosine."""
    from basketry.cli.output import check_output

    given = {name: value for name, value in options.items() if value is not None}
    test, rules, output = (given.pop(name, None) for name in ("test", "rules", "output"))
    if rules and test is None:
        raise bk.OptionError("--rules needs baskets that they never saw, as --test FILE.")
    check_output(output, _inputs(*files, rules, test, options["hierarchy"]), None)
    scores = bk.evaluate(
        _inputs(*files),
        test=None if test is None else Path(test),
        rules=rules and bk.read_rules(rules),
        **given,
    )
    _show(scores, "row", output, lambda scores: _print_scores(scores, given.get("k", 5)))


def _inputs(*names: str | Path | None) -> list[Path]:
    paths = [Path(name) for name in names if name is not None]
    if paths.count(Path("-")) > 1:
        raise bk.OptionError("Standard input can be read only once.")
    return paths


def _refuse_stray_items(files: list[str]) -> None:
    """In `--cart tea jam`, jam is taken for a file."""
    from basketry.readers.formats.files import find_files

    try:
        find_files(files)
    except bk.DataError as error:
        raise bk.OptionError(f"{error} Is it an item? {_REPEAT}") from None


def _refuse_joined_items(cart: list[str], recommender: "bk.Recommender") -> None:
    from basketry.recommend.carts import Catalogue

    for item in filter(Catalogue(recommender.rules.lists.table).is_several, cart):
        raise bk.OptionError(f"There is no item {item!r}. {_REPEAT}")


def _load_carts(name: str, threads: int | None, options: dict[str, Any]) -> "bk.Transactions":
    try:
        return bk.load(Path(name), threads=threads, **options)
    except (bk.DataError, bk.OptionError) as error:
        hint = " If they are laid out another way, say how with --carts-layout or --carts-item."
        raise type(error)(f"In the carts: {error}{hint * Path(name).is_file()}") from None


def _show(
    frame: "pl.DataFrame", noun: str, output: Path | None, on_screen: Callable[[Any], None]
) -> None:
    from basketry.storage.frames import write_as, write_frame

    if output:
        write_frame(frame, output)
        notice(f"Wrote {plural(frame.height, noun)} to {output}.")
    elif sys.stdout.isatty():
        on_screen(frame)
    else:
        write_as("csv", frame, sys.stdout.buffer)


def _print_suggestions(found: "pl.DataFrame") -> None:
    if found.is_empty():
        notice("There is nothing to suggest.")
        return
    carts = ["cart"] * ("cart" in found)
    shown = found.head(_SCREEN_ROWS) if carts else found
    rows = [
        [
            *(str(row[name]) for name in carts),
            str(row.get("label", row["item"])),
            f"{row['score']:.3f}",
            f"{row['count']:,} of {row['antecedent_count']:,}",
            f"{row['lift']:,.2f}",
            item_list(row.get("antecedent_labels", row["antecedent"])) or "(popular)",
        ]
        for row in shown.iter_rows(named=True)
    ]
    _print(
        [[*carts, "item", "score", "baskets", "lift", "because of"], *rows],
        "<" * len(carts) + "<>>><",
    )
    if left_out := found.height - shown.height:
        print(f"{left_out:,} more not shown. Use -o FILE for all.")


def _print_scores(scores: "pl.DataFrame", k: int) -> None:
    rows = [
        [name, f"{rate:.1%}", f"{low:.1%} to {high:.1%}", f"{rank:.3f}", percent(coverage)]
        for name, rate, low, high, rank, coverage, trials in scores.rows()
        if trials
    ]
    if rows:
        header = ["method", f"hit rate at {k}", "95% interval", "reciprocal rank", "coverage"]
        _print([header, *rows], "<>>>>")


def _print(rows: list[list[str]], sides: str) -> None:
    from basketry.teaching.text_page import aligned

    for line in aligned([list(map(printable, row)) for row in rows], sides, indent=0):
        print(line.rstrip())
