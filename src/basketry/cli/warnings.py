"""Prints what `evaluate` finds on events."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from basketry.feedback import item_list, percent, printable

if TYPE_CHECKING:
    import polars as pl

_SCREEN_ROWS = 20
_HEADER = "warning", "caught", "recall", "false alarms", "a day", "lead time", "late alarms"


def print_warnings(scores: "pl.DataFrame") -> None:
    from basketry.teaching.text_page import aligned

    print(*aligned([_HEADER, *_rows(scores.head(1 + _SCREEN_ROWS))], "<>>>>>>", 0), sep="\n")
    if (left_out := scores.height - 1 - _SCREEN_ROWS) > 0:
        print(f"{left_out:,} more not shown. Use -o FILE for all.")


def _rows(scores: "pl.DataFrame") -> Iterator[list[str]]:
    for row in scores.iter_rows(named=True):
        items = row.get("antecedent_labels", row["antecedent"])
        yield [
            "(all together)" if items is None else printable(item_list(items)),
            f"{row['caught']:,} of {row['incidents']:,}",
            percent(row["recall"]) if row["incidents"] else "-",
            f"{row['false_alarms']:,}",
            f"{row['false_alarms_per_day']:,.2f}",
            _length(row["lead_seconds"]) if row["caught"] else "-",
            f"{row['late_alarms']:,}",
        ]


def _length(seconds: float) -> str:
    for unit, size in {"d": 86_400, "h": 3600, "m": 60}.items():
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f}{unit}"
    return f"{seconds:.3g}s"
