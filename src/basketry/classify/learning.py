"""Adds rules one at a time, and asks held-out rows how many to keep."""

import math
from dataclasses import replace
from typing import NamedTuple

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
_RIDGES = [RIDGE / 4**step for step in range(5)]
_RULE_COST = 0.25  # In held-out log loss. A rule that saves less is not worth reading.
_PATIENCE = 10  # The search ends when so many rules in a row have not helped.
_LUCK = 3.0  # A rule that saves less than this besides is weak.
_FEW_RULES = 6
_REVISIONS = 30  # Tries at replacing a rule. A short list gets several rounds of them.
_WORTH_THREADS = 10_000  # Rows. With fewer, threads would mostly wait for the GIL.

Folds = list[tuple[Examples, Array]]


class _Choice(NamedTuple):
    model: Regression
    ridge: float
    """The best for its final fit."""
    cost: float
    strong_rules: int


def learn(
    examples: Examples, max_rules: int, max_conditions: int, random: np.random.RandomState | None
) -> Regression:
    """`random` deals the folds. Without it, nothing is held out, and all the rules are kept."""
    needed = math.ceil(_FOLDS * _ENOUGH_HELD_OUT / examples.copies.sum())
    folds = examples.folds(_FOLDS, random)[:needed] if random else []
    best = _choose(examples, folds, max_rules, max_conditions, RIDGE)
    if folds and best.strong_rules <= _FEW_RULES:
        # A high ridge suits many weak rules. It holds a strong one back, and so near copies of
        # that seem to gain. With a low one, fewer rules may do better.
        other = _choose(examples, folds, best.strong_rules, max_conditions, _RIDGES[-1])
        best = min(other, best, key=lambda one: one.cost + _LUCK * len(one.model.rules))
    return _revised(best.model, max_conditions).with_ridge(best.ridge)


def _choose(
    examples: Examples, folds: Folds, max_rules: int, max_conditions: int, ridge: float
) -> _Choice:
    """A *path* has the regressions with no rule, one rule, and so on. Each fold grows its own."""
    parts = [examples, *(rest for rest, _ in folds)]
    whole, *others = paths = [[Regression.without_rules(part, ridge)] for part in parts]
    workers = pool() if len(examples.classes) >= _WORTH_THREADS else ThreadPool(1)

    def grow(path: list[Regression]) -> None:
        # The search caches large arrays in its model. With a copy, they are freed afterwards.
        if larger := with_best_rule(replace(path[-1]), max_conditions):
            path.append(larger)

    def cost(size: int, ridge: float) -> float:
        models = (path[: size + 1][-1].with_ridge(ridge) for path in others)  # One may have ended.
        return _RULE_COST * size + sum(map(Regression.loss_in, models, (own for _, own in folds)))

    costs = [cost(0, ridge)]
    for size in range(1, max_rules + 1):
        workers.map_brief("Learning", grow, [path for path in paths if len(path) == size])
        if len(whole) == size or (folds and size - np.argmin(costs) > _PATIENCE):
            break
        costs.append(cost(size, ridge))
    size = int(np.argmin(costs)) if folds else len(whole) - 1
    by_ridge = {ridge: cost(size, ridge) for ridge in _RIDGES}
    ridge = min(by_ridge, key=by_ridge.__getitem__)
    strong_rules = int(np.argmin(costs + _LUCK * np.arange(len(costs))))
    return _Choice(whole[size], ridge, by_ridge[ridge], strong_rules)


def _revised(model: Regression, max_conditions: int) -> Regression:
    """Each rule was chosen before the later ones were known. So try to replace it."""
    for _ in range(max(1, _REVISIONS // max(1, len(model.rules)))):
        before = model.rules
        for rule in before:
            others = model.without_rule(model.rules.index(rule))
            rival = with_best_rule(others, max_conditions, [rule, *generalisations(rule)])
            if rival and rival.objective < model.objective:
                model = rival
        if set(model.rules) == set(before):
            break
    return model
