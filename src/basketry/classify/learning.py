"""Adds rules one at a time, and asks held-out rows how many to keep."""

import math
from dataclasses import replace

import numpy as np

from basketry.classify.beam import generalisations, with_best_rule
from basketry.classify.examples import Examples
from basketry.classify.regression import Regression
from basketry.kernels.classify.conditions import RIDGE
from basketry.runtime.arrays import Array
from basketry.runtime.context import pool
from basketry.runtime.threads import ThreadPool

_FOLDS = 5
_ENOUGH_HELD_OUT = 4000  # Rows. A large table needs only some of its folds.
_PATIENCE = 10  # The search ends when so many rules in a row have not helped.
_LOWER_RIDGES = 2, 1 / 2, 1 / 8
_WORTH_THREADS = 10_000  # Rows. With fewer, threads would mostly wait for the GIL.
_RULE_COST = 0.25  # In held-out log loss. A rule that saves less is not worth reading.

Path = list[Regression]
"""The regressions with no rule, one rule, and so on."""


def learn(
    examples: Examples, max_rules: int, max_conditions: int, random: np.random.RandomState | None
) -> Regression:
    """`random` deals the folds. Without it, nothing is held out, and all the rules are kept."""
    needed = math.ceil(_FOLDS * _ENOUGH_HELD_OUT / examples.copies.sum())
    folds = examples.folds(_FOLDS, random)[:needed] if random else []
    paths = [[Regression.without_rules(own)] for own in (examples, *(rest for rest, _ in folds))]
    (whole, *others), held_out = paths, [weights for _, weights in folds]
    workers = pool() if len(examples.classes) >= _WORTH_THREADS else ThreadPool(1)
    costs = [_cost(others, held_out, 0, RIDGE)]
    for size in range(1, max_rules + 1):
        growing = [path for path in paths if len(path) == size]
        workers.map_brief("Learning", lambda path: _grow(path, max_conditions), growing)
        costs.append(_cost(others, held_out, size, RIDGE))
        if len(whole) == size or (folds and size - np.argmin(costs) >= _PATIENCE):
            break
    size, ridge = _validated(others, held_out, costs[: len(whole)]) if folds else (-1, RIDGE)
    return _revised(whole[size], max_conditions).with_ridge(ridge)


def _grow(path: Path, max_conditions: int) -> None:
    # The search caches large arrays in its model. With a copy, they are freed afterwards.
    if larger := with_best_rule(replace(path[-1]), max_conditions):
        path.append(larger)


def _cost(paths: list[Path], held_out: list[Array], size: int, ridge: float) -> float:
    """Of so many rules, or of fewer where a path has ended."""
    models = (path[: size + 1][-1].with_ridge(ridge) for path in paths)
    return _RULE_COST * size + sum(map(Regression.loss_in, models, held_out))


def _validated(paths: list[Path], held_out: list[Array], costs: list[float]) -> tuple[int, float]:
    """The best number of rules and ridge. A table with little noise is better with less ridge."""
    ridge = RIDGE
    for lower in _LOWER_RIDGES:
        size = int(np.argmin(costs))
        if _cost(paths, held_out, size, lower) >= costs[size] - _RULE_COST:
            break
        ridge, costs = lower, [_cost(paths, held_out, fewer, lower) for fewer in range(size + 1)]
    return int(np.argmin(costs)), ridge


def _revised(model: Regression, max_conditions: int) -> Regression:
    """Each rule was chosen before the later ones were known. So try to replace it, once."""
    for rule in model.rules:
        others = model.without_rule(model.rules.index(rule))
        rival = with_best_rule(others, max_conditions, [rule, *generalisations(rule)])
        if rival and rival.objective < model.objective:
            model = rival
    return model
