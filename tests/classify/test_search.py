"""The search and the regression, against their definitions."""

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from basketry.classify.beam import with_best_rule
from basketry.classify.columns import Condition, Numbers
from basketry.classify.examples import Examples
from basketry.classify.inputs import columns_of
from basketry.classify.regression import Regression, log_probabilities
from basketry.kernels.classify.conditions import RIDGE, add_gains


def examples_of(seed, classes):
    dice = np.random.default_rng(seed)
    table = pl.DataFrame(
        {
            "number": dice.choice([np.nan, 1, 2, 2, 2, 5, np.inf], 300),
            "kind": dice.choice(["a", "b", "b", "c", None], 300).tolist(),
            "share": dice.random(300).round(1),
        }
    )
    y = np.where(table["share"] > dice.random(300), 0, dice.integers(classes, size=300))
    weights = dice.integers(1, 4, 300).astype(float)
    return Examples.of(columns_of(table, weights, ()), table, y, classes, weights)


@pytest.mark.parametrize("seed", range(3))
def test_each_conditions_gain(seed):
    examples = examples_of(seed, 2)
    model, cells, parent = (
        Regression.without_rules(examples, RIDGE),
        examples.cells,
        (Condition(2, 3, True),),
    )
    sums, gains = np.zeros((2, cells.starts[-1], 2))
    (derivatives,), (overall,) = model.derivatives, model.curvatures
    add_gains(cells, examples.rows_of(parent), derivatives, overall, sums, gains)
    for at, column in enumerate(examples.columns):
        for bin, negated in np.ndindex(column.size - 1, 2):
            rows = examples.rows_of((*parent, Condition(at, bin, bool(negated))))
            g, h = derivatives[rows].sum(axis=0)
            narrows = len(rows) < len(examples.rows_of(parent))
            expected = narrows * g**2 / (h * (1 - h / overall) + RIDGE)
            assert gains[cells.starts[at] + bin, negated] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_fit_is_a_ridge_logistic_regression(classes):
    model = Regression.without_rules(examples := examples_of(0, classes), RIDGE)
    for _ in range(6):
        model = with_best_rule(model, 3)
    model = model.without_rule(1)
    fires = np.array([examples.firing(rule) for rule in model.rules], float).T
    peer = LogisticRegression(C=1 / RIDGE, tol=1e-8).fit(fires, examples.classes, examples.weights)
    scores = model.coefficients[:, :1] + model.coefficients[:, 1:] @ fires.T
    assert pytest.approx(peer.predict_proba(fires), abs=2e-3) == np.exp(log_probabilities(scores)).T


def test_folds_share_out_the_rows():
    examples = examples_of(0, 3)
    folds = examples.folds(5, np.random.RandomState(0))
    assert sum(held for _, held in folds) == pytest.approx(examples.weights)
    for rest, held in folds:
        assert rest.weights + held == pytest.approx(examples.weights)
        assert 0.15 < held.sum() / examples.weights.sum() < 0.25


def test_edges_are_round_and_part_even_extreme_values():
    plain = pl.Series([0, 0.01, 12, 13, 5013, 7000], dtype=pl.Float64)
    assert Numbers.of(plain, np.ones(6)).edges.tolist() == [0, 9, 12, 3000, 6000]
    for extreme in [-1.7e308, 1e-300, 2e-300, 1.7e308], [np.nan, np.inf]:
        column = Numbers.of(values := pl.Series(extreme), np.ones(len(extreme)))
        assert len(set(column.bins(values))) == len(extreme)
