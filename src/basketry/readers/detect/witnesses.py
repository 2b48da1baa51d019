"""Tests a guessed basket id against the data.

The lines of a basket share their date, store and customer. Those columns are *witnesses*: if they
vary under one id, then ids are used again, as by a till that starts each day at 1.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from basketry.errors import DataError
from basketry.readers.detect import heuristics
from basketry.readers.detect.asking import ask

_MOST_ROWS = 200_000
_SLIPS, _PAST_MIDNIGHT = 0.02, 0.1  # The share of ids that may vary anyway, and in their date.
_NOT_THE_DAY = r"(^|[ T])\d{1,2}:\d\d.*$|^\d{9,}.*$"
_ROUNDED = r"^\d([.,]\d+)?E\+\d+$"


class Guess(NamedTuple):
    """For some rows of a table."""

    source: str
    options: Mapping[str, Any]
    """The columns that were chosen, as options would name them."""
    witnesses: Mapping[str, pl.Series]


class Testimony:
    """What the witnesses have said. Past a size, it keeps only a random share of the ids."""

    def __init__(self) -> None:
        self._pairs: dict[str, pl.DataFrame] = {}
        self._one_in = 1

    def add(self, ids: pl.Series, witnesses: Mapping[str, pl.Series]) -> None:
        hashes = ids.hash()
        chosen = (hashes % self._one_in == 0) & ids.is_not_null()
        for name, cells in witnesses.items():
            rows = pl.DataFrame({"hash": hashes, "id": ids, "value": cells}).filter(chosen)
            pairs = rows.group_by("hash", "value").agg(pl.first("id"), lines=pl.len())
            value = pl.col("value").cast(pl.String).str.strip_chars()
            if heuristics.names_date(name):
                value = value.str.replace(_NOT_THE_DAY, "").str.replace(r"^(\d{5})[.,]\d+$", "${1}")
            pairs = pairs.with_columns(pl.col("id").cast(pl.String) + "", value)
            pairs = pairs.filter(
                ~pl.col("value").is_in(["", *heuristics.NO_ID]), pl.col("id") != ""
            )
            self._pairs[name] = pl.concat([self._pairs.get(name, pairs.clear()), pairs])
        while (
            max(map(len, self._pairs.values()), default=0) > _MOST_ROWS and self._one_in < 1 << 20
        ):
            self._one_in *= 4
            kept = pl.col("hash") % self._one_in == 0
            self._pairs = {name: pairs.filter(kept) for name, pairs in self._pairs.items()}

    def varying(self) -> dict[str, tuple[str, list[str]]]:
        """The witnesses that vary under one id, each with such an id and its values."""
        found = {}
        for name, pairs in self._pairs.items():
            ids = pairs.group_by("id").agg(pl.col("value").unique().sort(), pl.sum("lines"))
            ids = ids.filter(pl.col("lines") > 1)
            split = ids.filter(pl.col("value").list.len() > 1)
            allowed = _PAST_MIDNIGHT if heuristics.names_date(name) else _SLIPS
            if split.height > allowed * ids.height:
                found[name] = split.sort("id").select("id", "value").row(0)
        return found

    def check(self, guess: Guess) -> None:
        if varying := self.varying():
            name, (basket, values) = next(iter(varying.items()))
            key = guess.options["basket"]
            # Dates and stores number their receipts. A customer is needed only if they fail to.
            places = [own for own in varying if not heuristics.names_customer(own)] or [*varying]
            raise ask(
                f"In {guess.source}, {key!r} does not tell the baskets apart: {basket!r:.40} has "
                f"the {name} {values[0]!r:.40} and also {values[1]!r:.40}.",
                {**guess.options, "basket": [*places, key]},
                f"If such lines are one basket, pass basket={key!r} alone.",
            )


def refuse_rounded(ids: pl.Series, guess: Guess) -> None:
    if ids.dtype != pl.String or not ids.str.contains("E+", literal=True).any():
        return
    if len(rounded := ids.filter(ids.str.strip_chars().str.contains(_ROUNDED))):
        key = guess.options["basket"]
        raise DataError(
            f"In {guess.source}, {key!r} has ids such as {rounded[0]}. A spreadsheet has rounded "
            "them, so different baskets share one. Export the file again with that column as text. "
            f"If they are whole as they are, pass basket={key!r}."
        )
