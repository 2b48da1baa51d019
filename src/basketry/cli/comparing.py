"""The verbs that set baskets against each other."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import basketry as bk
from basketry.cli.commands import command, find
from basketry.cli.frames import (
    FRAME_OUTPUT,
    SCREEN_ROWS,
    check_frame_output,
    print_rest,
    print_rows,
    show_frame,
)
from basketry.cli.options import Files, Output, as_source, taking
from basketry.feedback import notice
from basketry.options import verbs

if TYPE_CHECKING:
    import polars as pl


@command(
    "basketry compare examples/orders.csv --time Time --period quarter",
    "basketry compare examples/orders.csv --group Store",
)
@taking(verbs.CompareOptions, "rules", Output, rules="Saved rules to compare, and no others.")
def compare(files: Files, **options: Any) -> None:
    """Find the rules that differ between two files, or between groups or periods."""
    if "rules" in options:
        options["rules"] = bk.read_rules(options["rules"])
    find(lambda paths, **given: bk.compare(*_sides(paths, given), **given), files, options)


@command("basketry item-changes examples/orders.csv --time Time --period quarter")
@taking(verbs.ItemChangeOptions, "output", output=FRAME_OUTPUT)
def item_changes(files: Files, **options: Any) -> None:
    """Find the items that sell more or less between two files, groups or periods."""
    paths, output = list(map(as_source, files)), options.pop("output", None)
    check_frame_output(output, [*paths, *options.get("hierarchy", ())])
    found = bk.item_changes(*_sides(paths, options), **options)
    show_frame(found, "row", output, _print_items, plain=True)
    if found.is_empty():
        notice("No item's share of what is bought differs by clearly more than a quarter.")


def _sides(paths: list[Path | str], options: dict[str, Any]) -> list[Any]:
    """Two files are the sides, unless groups are."""
    return list(paths) if len(paths) == 2 and not {"group", "period"} & options.keys() else [paths]


def _print_items(found: "pl.DataFrame") -> None:
    rows = [
        [
            str(row.get("label", row["item"])),
            row["group"],
            row["change"],
            f"{row['count']:,} of {row['n']:,}",
            f"{row['other_count']:,} of {row['other_n']:,}",
        ]
        for row in found.head(SCREEN_ROWS).iter_rows(named=True)
    ]
    if rows:
        print_rows([["item", "group", "change", "baskets", "on the other side"], *rows], "<<<>>")
    print_rest(found.height - len(rows))
