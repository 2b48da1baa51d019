"""Prints what `evaluate` finds on events."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from basketry.cli.frames import print_rest, print_rows
from basketry.feedback import item_list, percent

if TYPE_CHECKING:
    import polars as pl

_SCREEN_ROWS = 20
_HEADER = "warning", "caught", "recall", "false alarms", "a day", "lead time", "late alarms"


def print_warnings(scores: "pl.DataFrame") -> None:
    shown = scores.head(1 + _SCREEN_ROWS)
    print_rows([[*_HEADER], *_rows(shown)], "<>>>>>>")
    print_rest(scores.height - shown.height)


def _rows(scores: "pl.DataFrame") -> Iterator[list[str]]:
    for row in scores.iter_rows(named=True):
        items = row.get("antecedent_labels", row["antecedent"])
        yield [
            "(all together)" if items is None else item_list(items),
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
