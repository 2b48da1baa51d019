"""A beam search for the rule that a regression lacks most."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from basketry.classify.columns import Condition, Conjunction
from basketry.classify.regression import Regression
from basketry.kernels.classify.conditions import add_gains, best_by_column

_WIDTH = 10  # The rules of each size that are extended,
_EXTENSIONS = 4  # in this many ways each, so that the beam does not fill with variants of one.
_FINALISTS = 30  # Their gains are worked out again, given the rules that are there already.
_DISCOUNT = 0.93  # For each condition.
_LEAST_GAIN = 0.125


def with_best_rule(
    model: Regression, max_conditions: int, seeds: Sequence[Conjunction] = ()
) -> Regression | None:
    """None if no rule would help. The `seeds` are extended too, whatever they gain."""
    examples, beam, found = model.examples, [Conjunction()], dict[Conjunction, float]()
    for size in range(max_conditions):
        parents = dict.fromkeys([*beam, *(seed for seed in seeds if len(seed) == size)])
        longer = {
            rule: gain * _DISCOUNT**size
            for parent in parents
            for rule, gain in _extensions(model, parent)
        }
        beam = _best_first(longer)[:_WIDTH]
        found |= longer

    @cache
    def merit(rule: Conjunction) -> float:
        return model.gain(examples.rows_of(rule)) * _DISCOUNT ** len(rule) if rule else 0

    for rule in sorted(_best_first(found)[:_FINALISTS], key=merit, reverse=True):
        if merit(rule) < _LEAST_GAIN:
            break
        # This also drops a condition that another implies, as `age > 40` does `age > 30`.
        while merit(shorter := max(generalisations(rule), key=merit)) >= merit(rule):
            rule = shorter
        if not (larger := model.with_rule(rule)).has_redundant_rule():
            return larger
    return None


def generalisations(rule: Conjunction) -> list[Conjunction]:
    """The rule without each of its conditions."""
    return [rule[:at] + rule[at + 1 :] for at in range(len(rule))]


def _extensions(model: Regression, parent: Conjunction) -> Iterator[tuple[Conjunction, float]]:
    cells, rows = model.examples.cells, model.examples.rows_of(parent)
    sums, gains = np.zeros((2, cells.starts[-1], 2))
    for derivatives, curvature in zip(model.derivatives, model.curvatures, strict=True):
        add_gains(cells, rows, derivatives, curvature, sums, gains)
    bins, best = np.empty((len(cells.ordered), 2), np.int64), np.empty((len(cells.ordered), 2))
    best_by_column(cells.starts, gains, bins, best)
    most = _EXTENSIONS if parent else _WIDTH
    for at in np.argsort(-best.ravel(), kind="stable")[:most].tolist():
        if gain := best.item(at):
            yield tuple(sorted([*parent, Condition(at // 2, bins.item(at), bool(at % 2))])), gain


def _best_first(gains: dict[Conjunction, float]) -> list[Conjunction]:
    return sorted(gains, key=gains.__getitem__, reverse=True)
