"""A fitted model as whole points. It predicts from these, so it does just what it prints."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from basketry.classify.columns import Column, Conjunction, firing, in_words
from basketry.classify.regression import Regression, log_probabilities
from basketry.feedback import percent, plural, printable
from basketry.runtime.arrays import Array
from basketry.teaching.text_page import Page, aligned

_DOUBLING = 20  # So many points double the odds, as is usual in credit scoring.
_LOG_ODDS_OF_A_POINT = math.log(2) / _DOUBLING


@dataclass(frozen=True, eq=False, repr=False)
class Scorecard(Page):
    columns: list[Column]
    classes: list[str]
    rules: list[Conjunction]
    start: Array
    """By score: the points that every row has."""
    points: Array
    """By rule and score."""
    supports: Array
    """By rule: the share of the training rows where it fires."""

    @classmethod
    def of(cls, model: Regression, classes: list[str]) -> Self:
        """The rules that move the scores most come first."""
        points = np.rint(model.coefficients.T / _LOG_ODDS_OF_A_POINT).astype(np.int64)
        start, points = points[0], points[1:]
        supports = np.average(model.fires[1:], axis=1, weights=model.counts.sum(axis=0))
        spreads = (points**2).sum(axis=1) * supports * (1 - supports)
        order = np.argsort(-spreads, kind="stable")[: np.count_nonzero(spreads)]
        rules = [model.rules[at] for at in order]
        return cls(model.examples.columns, classes, rules, start, points[order], supports[order])

    def renamed(self, names: Sequence[str]) -> Self:
        pairs = zip(self.columns, names, strict=True)
        return replace(self, columns=[replace(column, name=name) for column, name in pairs])

    def texts(self) -> list[str]:
        return [in_words(rule, self.columns) for rule in self.rules]

    def firing(self, table: pl.DataFrame) -> Array:
        """By row and rule."""
        used = {condition.column for rule in self.rules for condition in rule}
        bins = {at: self.columns[at].bins(table.to_series(at)) for at in sorted(used)}
        fires = [firing(rule, self.columns, bins, table.height) for rule in self.rules]
        return np.array(fires, bool).reshape(len(self.rules), table.height).T

    def log_odds(self, fires: Array) -> Array:
        """By row and score."""
        scores: Array = self._totals(fires) * _LOG_ODDS_OF_A_POINT
        return scores

    def probabilities(self, fires: Array) -> Array:
        """By row and class."""
        chances: Array = np.exp(log_probabilities(self.log_odds(fires).T)).T
        return chances

    def to_polars(self) -> pl.DataFrame:
        points = self.points[:, 0] if len(self.start) == 1 else self.points
        texts = pl.Series(self.texts(), dtype=pl.String)
        return pl.DataFrame({"rule": texts, "points": points, "support": self.supports})

    def lines(self) -> Iterator[str]:
        yield f"{plural(len(self.rules), 'rule')}. Add up the points of those that hold."
        yield from self._table(np.arange(len(self.rules)))
        if len(self.start) == 1:
            no, yes = self.classes
            yield f"A total above 0 means {yes}, and any other {no}."
            yield f"At 0 the odds are even, and every {_DOUBLING} points double them."
        else:
            yield f"The highest total wins. Every {_DOUBLING} points of its lead double its odds."

    def explained(self, fires: Array) -> "Prediction":
        """For one row, in which these rules fire."""
        chances, totals = self.probabilities(fires[None])[0], self._totals(fires[None])[0]
        best = int(chances.argmax())
        verdict = f"{self.classes[best]}, with a probability of {percent(chances[best])}."
        table = self._table(np.flatnonzero(fires), [*map(_signed, totals), "", "(total)"])
        return Prediction(self.to_polars().filter(fires), [f"Predicted {verdict}", *table])

    def _totals(self, fires: Array) -> Array:
        totals: Array = self.start + np.einsum("ij,jk->ik", fires, self.points)
        return totals

    def _table(self, shown: Array, *footer: list[str]) -> Iterator[str]:
        texts, heads = self.texts(), ["points"] if len(self.start) == 1 else self.classes
        rows = [
            [*heads, "rows", "rule"],
            [*map(_signed, self.start), "all", "(start)"],
            *(
                [*map(_signed, self.points[at]), percent(self.supports[at]), texts[at]]
                for at in shown
            ),
            *footer,
        ]
        return aligned([list(map(printable, row)) for row in rows], ">" * len(heads) + "><", 0)


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Page):
    """Why one row got its class. It prints as the part of the scorecard that applies."""

    rules: pl.DataFrame
    """The rules that hold, as in `RuleClassifier.rules_`."""
    _lines: list[str]

    def lines(self) -> Iterator[str]:
        return iter(self._lines)


def _signed(points: int) -> str:
    return f"{points:+}" if points else "0"
