"""Apriori, step by step, as the real miner runs it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import TooLargeError
from basketry.feedback import plural
from basketry.kernels.classical.levels import HASHED_OUT, KEPT
from basketry.mining.apriori import Level, Levels
from basketry.mining.ranked_rows import limits_of
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import TraceOptions
from basketry.runtime.arrays import Array
from basketry.teaching.lattice import judge, rule_lines, tally
from basketry.teaching.notation import braces
from basketry.teaching.text_page import Page, aligned

_MOST_ROWS = 100_000
_NAMES = pl.List(pl.String)
_SCHEMA: dict[str, Any] = {
    "size": pl.Int64,
    "items": _NAMES,
    "joined": pl.List(_NAMES),
    "status": pl.String,
    "pruned_by": _NAMES,
    "count": pl.Int64,
}


@dataclass(frozen=True, repr=False, eq=False)
class Trace(Page):
    """This is what `trace` returns. It prints as a page.

    Examples:
        >>> steps = bk.trace([["tea", "jam"], ["tea"]], min_count=2)
        >>> steps.candidates.select("items", "status").rows()
        [(['jam'], 'infrequent'), (['tea'], 'frequent')]
    """

    n: int
    min_count: int
    min_confidence: float
    candidates: pl.DataFrame
    """Each with the two itemsets `joined` to make it, and its status: "frequent" or "infrequent"
    after counting, "hashed out" by the hash filter, or "pruned" by an infrequent subset."""
    rules: pl.DataFrame
    """As in `Lattice`, for every frequent itemset."""

    @property
    def levels(self) -> pl.DataFrame:
        """This gives, for each size, how many candidates there were, were counted, and survived.

        Examples:
            >>> bk.trace([["tea", "jam"], ["tea", "jam"], ["scone"]], min_count=2).levels.rows()
            [(1, 3, 3, 2), (2, 1, 1, 1)]
        """
        return self.candidates.group_by("size", maintain_order=True).agg(
            candidates=pl.len(),
            counted=pl.col("count").count(),
            survivors=(pl.col("status") == "frequent").sum(),
        )

    def lines(self) -> Iterator[str]:
        yield (
            f"{plural(self.n, 'basket')}. An itemset is frequent if it is in {self.min_count:,} or "
            "more."
        )
        for size, candidates, counted, survivors in self.levels.rows():
            yield ""
            yield (
                f"Level {size}: {plural(candidates, 'candidate')}, {counted:,} counted, "
                f"{survivors:,} frequent"
            )
            rows = self.candidates.filter(size=size).rows(named=True)
            yield from aligned(list(map(_cells, rows)), "<<<<" if size > 2 else "<<<")
        yield from ("", tally(self.rules, self.min_confidence), *rule_lines(self.rules))


def _cells(candidate: dict[str, Any]) -> list[str]:
    reason = "its hash bucket is below the minimum"
    if candidate["pruned_by"]:
        reason = f"{braces(candidate['pruned_by'])} is not frequent"
    elif candidate["count"] is not None:
        reason = f"count {candidate['count']:,}"
    parents = candidate["joined"]
    joined = [f"from {' + '.join(map(braces, parents))}"] if candidate["size"] > 2 else []
    return [braces(candidate["items"]), *joined, candidate["status"], reason]


@verb
def trace(data: Any, **options: Unpack[TraceOptions]) -> Trace:
    """Show every candidate that Apriori joins, prunes and counts, and then every rule.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.

    Examples:
        >>> baskets = [["tea", "jam"], ["tea", "jam", "scone"], ["tea"], ["scone"]]
        >>> bk.trace(baskets, min_count=2, min_confidence=0.7)
        4 baskets. An itemset is frequent if it is in 2 or more.
        <BLANKLINE>
        Level 1: 3 candidates, 3 counted, 3 frequent
          {jam}    frequent  count 2
          {scone}  frequent  count 2
          {tea}    frequent  count 3
        <BLANKLINE>
        Level 2: 3 candidates, 2 counted, 1 frequent
          {jam, scone}  infrequent  count 1
          {jam, tea}    frequent    count 2
          {scone, tea}  hashed out  its hash bucket is below the minimum
        <BLANKLINE>
        2 rules at a confidence of 0.7 or more: 1 accepted, 1 rejected, 0 pruned
          {tea} ⇒ {jam}  rejected  2/3 = 0.667
          {jam} ⇒ {tea}  accepted  2/2 = 1.000
    """
    thresholds = Thresholds.of(options)
    thresholds.require_minimum()
    data = baskets_in(data, Reading.of(options))
    limits = limits_of(thresholds, len(data))
    apriori = Levels(data, limits)
    names = data.table.names.to_list()
    # Loading counted the single items, and Apriori starts from the frequent ones.
    rows = [
        (1, [name], None, _status(count, limits.min_count), None, count)
        for name, count in zip(names, data.item_counts.tolist(), strict=True)
    ]
    rules = 0

    def check(size: int, candidates: int) -> None:
        if len(rows) + rules + candidates > _MOST_ROWS:
            raise TooLargeError(
                f"The trace would have over {_MOST_ROWS:,} lines. Raise the threshold"
                + (f", or pass max_size={size - 1}." if size > 2 else ".")
            )

    levels = []
    for size, level in enumerate(apriori.levels(check, trace=True), 1):
        levels.append(level)
        if size > 1:
            rows += _rows(level, apriori.codes, names, limits.min_count)
        rules += int(np.count_nonzero(level.counts >= limits.min_count)) * (2**size - 2)
        check(size, 0)
    sets = apriori.sets(levels)
    judged = judge(sets, len(sets.counts), data, thresholds)
    candidates = pl.DataFrame(rows, _SCHEMA, orient="row")
    return Trace(len(data), limits.min_count, thresholds.min_confidence or 0, candidates, judged)


def _status(count: int, min_count: int) -> str:
    return "frequent" if count >= min_count else "infrequent"


def _rows(level: Level, codes: Array, names: list[str], min_count: int) -> list[Any]:
    def without(items: list[int], place: int | None) -> list[str]:
        return [names[code] for code in sorted(c for at, c in enumerate(items) if at != place)]

    rows = []
    candidates = codes[level.candidates].tolist()
    entries = zip(candidates, level.verdicts.tolist(), level.counts.tolist(), strict=True)
    for items, verdict, count in sorted(entries, key=lambda entry: sorted(entry[0])):
        size = len(items)
        joined = sorted([without(items, size - 1), without(items, size - 2)])
        if verdict == KEPT:
            outcome: tuple[Any, ...] = (_status(count, min_count), None, count)
        elif verdict == HASHED_OUT:
            outcome = ("hashed out", None, None)
        else:
            outcome = ("pruned", without(items, verdict), None)
        rows.append((size, without(items, None), joined, *outcome))
    return rows
