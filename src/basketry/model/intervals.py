"""How an interval is written. Its bounds are read from that text, so the two always agree.

A *span* is `39`, `30..45`, `<=25`, `>=60`, or for a bin `[18..30)` and `<18`.
"""

import numpy as np
import polars as pl

from basketry.model.items import ItemTable
from basketry.runtime.arrays import Array

_NUMBER = r"-?(?:[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?|inf)"
_BETWEEN = rf"{_NUMBER}|{_NUMBER}\.\.{_NUMBER}|\[{_NUMBER}\.\.{_NUMBER}\)"
_KEY = rf"(?s)^(?<subject>.*?)(?:(?:=| @ )(?<between>{_BETWEEN})|(?: @ )?(?<open>[<>]=?{_NUMBER}))$"


def digits(number: float) -> str:
    """The shortest text that gives exactly this number back."""
    return repr(float(number) + 0).removesuffix(".0")


def named(subject: pl.Expr, span: pl.Expr, of_column: bool) -> pl.Expr:
    """Such as `age=30..45` and `age>=60` for a column, or `shirt @ 40..60` for an item."""
    joiner = pl.when(span.str.contains("^[<>]")).then(pl.lit("")).otherwise(pl.lit("="))
    return pl.concat_str(subject, joiner if of_column else pl.lit(" @ "), span)


def parsed(keys: pl.Series) -> pl.DataFrame:
    """The key, subject and span of those keys that name an interval."""
    parts = keys.str.extract_groups(_KEY).struct.unnest().with_columns(key=keys)
    return parts.select("key", "subject", span=pl.coalesce("between", "open")).drop_nulls()


def bounds(spans: pl.Series) -> dict[str, pl.Series]:
    """The lowest and highest number that each span holds."""
    numbers = spans.str.extract_all(_NUMBER).cast(pl.List(pl.Float64))
    first, last = numbers.list.first().to_numpy(), numbers.list.last().to_numpy()

    def where(pattern: str) -> np.ndarray:
        return spans.str.contains(pattern).to_numpy()

    low = np.where(where("^>[^=]"), np.nextafter(first, np.inf), first)
    high = np.where(where(r"^<[^=]|\)$"), np.nextafter(last, -np.inf), last)
    return {
        "low": pl.Series(np.where(where("^<"), -np.inf, low)),
        "high": pl.Series(np.where(where("^>"), np.inf, high)),
    }


def containments(table: ItemTable, codes: Array) -> pl.DataFrame:
    """Each `code` among these with each `wider` interval among them, the narrowest first."""
    intervals = table.rows().with_row_index("code")[codes].drop_nulls("low")
    intervals = intervals.select("code", "subject", "low", "high")
    return (
        intervals.join(intervals, "subject", suffix="_wider")
        .filter(
            pl.col("code_wider") != pl.col("code"),
            pl.col("low_wider") <= pl.col("low"),
            pl.col("high_wider") >= pl.col("high"),
        )
        .sort("code", "high_wider", "low_wider", descending=[False, False, True])
        .select("code", wider="code_wider")
    )
