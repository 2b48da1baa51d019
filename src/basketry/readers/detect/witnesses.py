"""Tests a guessed basket id against the data.

The lines of a basket share their date, store and customer. Those columns are *witnesses*: if they
vary under one id, then ids are used again, as by a till that starts each day at 1.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.readers.detect import heuristics
from basketry.readers.detect.asking import ask
from basketry.readers.detect.roles import Roles
from basketry.readers.encode.batch import Guess
from basketry.readers.formats.frames import as_text
from basketry.readers.raw_table import RawTable
from basketry.runtime.arrays import Array

_MOST_LINES, _IDS = 30_000, 2000
_LINES_A_BATCH = 5000  # A spreadsheet rounds every long id, so a few lines show it.
_SLIPS, _PAST_MIDNIGHT = 0.02, 0.1  # The share of ids that may vary anyway, and in their date.
_TIME_OF_DAY = r"(^|[ T])\d{1,2}:\d\d.*$"
_EPOCH = r"^\d{9,}.*$"
_SERIAL_DAY = r"^(\d{5})[.,]\d+$"
_NOTHING = ["", *heuristics.NO_ID]
_ROUNDED = r"^\d([.,]\d+)?[Ee]\+\d+$"


def witnesses_of(table: RawTable, roles: Roles) -> list[int]:
    """Those that are named as such, and likely ones that the first baskets' lines do share."""
    named = [at for at, name in enumerate(table.names) if heuristics.names_witness(name)]
    rows, key = table.sample(), roles.basket[0]
    neighbours = [(a, b) for a, b in pairwise(rows) if a[key] == b[key]] if table.named else []
    return named + [
        at
        for at in (roles.free(table) if neighbours else ())
        if at not in named
        and heuristics.may_be_witness(table.names[at], [row[at] for row in rows])
        and sum(_day(a[at]) != _day(b[at]) for a, b in neighbours) <= _SLIPS * len(neighbours)
    ]


def _day(cell: str) -> str:
    return re.sub(_TIME_OF_DAY, "", cell)


class Testimony:
    """What the witnesses have said. Past a size, it keeps only a random share of the ids."""

    def __init__(self) -> None:
        self._said: dict[str, list[pl.DataFrame]] = defaultdict(list)
        self._keys: dict[str, str] = {}
        self._largest_hash, self._new_lines = 2**64 - 1, 0

    def add(self, ids: pl.Series, witnesses: Mapping[str, pl.Series]) -> None:
        if not witnesses:
            return
        hashes = ids.hash().to_numpy()
        chosen = np.flatnonzero(hashes <= self._largest_hash)
        if len(chosen) > _MOST_LINES:
            self._thin(hashes[chosen])
            chosen = chosen[hashes[chosen] <= self._largest_hash]
        lines = pl.DataFrame({"hash": hashes[chosen], "id": _own_text(ids[chosen]), "lines": 1})
        for name, cells in witnesses.items():
            if name not in self._keys:
                self._keys[name] = as_key(name, _own_text(cells[:100]).drop_nulls())
            self._said[name].append(lines.with_columns(value=_own_text(cells[chosen])))
        self._new_lines += len(chosen)
        if self._new_lines > _MOST_LINES:
            self._thin(np.concatenate([p["hash"].to_numpy() for p in self._pairs().values()]))

    def _thin(self, hashes: Array) -> None:
        if len(distinct := pl.Series(hashes).unique()) > _IDS:
            self._largest_hash = distinct.bottom_k(_IDS).sort()[-1]

    def _pairs(self) -> dict[str, pl.DataFrame]:
        """For each witness, each id with each of its values, once."""
        for name, parts in self._said.items():
            value = day_of(pl.col("value").str.strip_chars())
            value = value.str.replace(_EPOCH, "") if heuristics.names_date(name) else value
            pairs = pl.concat(parts, how="diagonal_relaxed").lazy()
            pairs = pairs.filter(pl.col("hash") <= self._largest_hash).with_columns(value)
            pairs = pairs.filter(~pl.col("value").is_in(_NOTHING), ~pl.col("id").is_in(_NOTHING))
            parts[:] = [pairs.group_by("hash", "id", "value").agg(pl.sum("lines")).collect()]
        self._new_lines = 0
        return {name: parts[0] for name, parts in self._said.items()}

    def varying(self) -> dict[str, tuple[str, list[str]]]:
        """The witnesses that vary under one id, each with such an id and its values."""
        found = {}
        for name, pairs in self._pairs().items():
            ids = pairs.group_by("id").agg(pl.col("value").unique().sort(), pl.sum("lines"))
            ids = ids.filter(pl.col("lines") > 1)
            split = ids.filter(pl.col("value").list.len() > 1)
            is_date = heuristics.names_date(name) or self._keys[name] != name
            allowed = _PAST_MIDNIGHT if is_date else _SLIPS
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
                {**guess.options, "basket": [*map(self._keys.get, places), key]},
                f"If such lines are one basket, pass basket={key!r} alone.",
            )


def day_of(times: pl.Expr) -> pl.Expr:
    """Text without its time of day, however the date is spelled."""
    return times.str.replace(_TIME_OF_DAY, "").str.replace(_SERIAL_DAY, "${1}")


def as_key(name: str, cells: Iterable[str]) -> str:
    """A witness as part of `basket=`. Its time of day would make each line a basket."""
    time = rf"\d:\d\d|{_SERIAL_DAY}" if heuristics.names_date(name) else r"\d:\d\d"
    has_times = any(re.search(time, cell) for cell in cells)
    return f"DATE({name})" if has_times else name


def _own_text(cells: pl.Series) -> pl.Series:
    """A copy, so that a few cells do not keep their whole batch in memory."""
    return (cells.cast(pl.String) if cells.dtype.is_temporal() else as_text(cells)) + ""


def refuse_rounded(ids: pl.Series, guess: Guess) -> None:
    if ids.dtype != pl.String:
        return
    ids = ids.gather_every(1 + len(ids) // _LINES_A_BATCH)
    if len(rounded := ids.filter(ids.str.strip_chars().str.contains(_ROUNDED))):
        key = guess.options["basket"]
        raise DataError(
            f"In {guess.source}, {key!r} has ids such as {rounded[0]}. A spreadsheet has rounded "
            "them, so different baskets share one. Export the file again with that column as text. "
            f"If they are whole as they are, pass basket={key!r}."
        )
