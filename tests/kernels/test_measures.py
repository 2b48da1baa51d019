"""The measures against SciPy and their textbook forms, on every small table."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats
from scipy.special import rel_entr

from basketry.kernels.rules.measures import MEASURES

pytestmark = pytest.mark.filterwarnings("ignore")

SMALL = [cells for cells in itertools.product([0, 1, 2, 5], repeat=4) if any(cells)]
LARGE = [
    (49, 122, 284, 9380),
    (3, 5000, 4000, 90_000),
    (30_000, 20_000, 19_000, 31_000),
    (500, 500, 499, 501),
]


def references(both, only_left, only_right, neither):
    table = np.array([[both, only_left], [only_right, neither]], float)
    n = table.sum()
    p, (a, not_a), (c, not_c) = table / n, table.sum(1) / n, table.sum(0) / n
    confidence, elsewhere, backwards = p[0, 0] / a, p[1, 0] / not_a, p[0, 0] / c
    odds = p[0, 0] * p[1, 1] / (p[0, 1] * p[1, 0])
    information = rel_entr(p, np.outer([a, not_a], [c, not_c]))
    chance = a * c + not_a * not_c
    wilson = (
        stats.binomtest(both, both + only_left).proportion_ci(method="wilson")
        if a
        else (math.nan,) * 2
    )
    # The delta method: the gradient of log lift over the cells, under multinomial sampling.
    gradient = np.array([1 / p[0, 0] - 1 / a - 1 / c, -1 / a, -1 / c, 0])
    spread = np.exp(
        stats.norm.ppf(0.975)
        * np.sqrt(max(0, p.ravel() @ gradient**2 - (p.ravel() @ gradient) ** 2) / n)
    )
    full = min(a, not_a, c, not_c) > 0
    return {
        "support": p[0, 0],
        "confidence": confidence,
        "lift": confidence / c,
        "leverage": p[0, 0] - a * c,
        "conviction": not_c / (p[0, 1] / a),
        "antecedent_support": a,
        "consequent_support": c,
        "representativity": 1,
        "added_value": confidence - c,
        "certainty": (confidence - c) / not_c if not_c else math.nan,
        "zhangs_metric": (confidence - elsewhere) / np.maximum(confidence, elsewhere),
        "jaccard": p[0, 0] / (p[0, 0] + p[0, 1] + p[1, 0]),
        "cosine": np.sqrt(confidence * backwards),
        "kulczynski": (confidence + backwards) / 2,
        "all_confidence": np.fmin(confidence, backwards),
        "imbalance": abs(a - c) / (p[0, 0] + p[0, 1] + p[1, 0]),
        "laplace": (both + 1) / (both + only_left + 2),
        "odds_ratio": odds,
        "relative_risk": confidence / elsewhere,
        "yules_q": 1 if odds == math.inf else (odds - 1) / (odds + 1),
        "kappa": (p[0, 0] + p[1, 1] - chance) / (1 - chance),
        "phi": np.corrcoef(*np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], table.ravel().astype(int), 1))[
            0, 1
        ],
        "chi_squared": stats.chi2_contingency(table, correction=False)[0] if full else math.nan,
        "fisher": stats.fisher_exact(table.astype(int), alternative="greater")[1],
        "gini": (p[0] @ p[0]) / a + (p[1] @ p[1]) / not_a - c * c - not_c * not_c,
        "j_measure": information[0].sum(),
        "mutual_information": information.sum(),
        "confidence_low": wilson[0],
        "confidence_high": wilson[1],
        "lift_low": confidence / c / spread if both else confidence / c,
        "lift_high": confidence / c * spread if both else a * c / p[0, 0],
    }


def test_every_measure():
    for cells in SMALL + LARGE:
        expected = references(*cells)
        assert expected.keys() == MEASURES.keys()
        counts = [
            np.array([count]) for count in (cells[0], cells[0] + cells[1], cells[0] + cells[2])
        ]
        for name, fill in MEASURES.items():
            fill(*counts, sum(cells), out := np.empty(1))
            margin = 0 if name == "fisher" else 1e-7
            assert out[0] == pytest.approx(expected[name], rel=1e-8, abs=margin, nan_ok=True), (
                name,
                cells,
            )


def test_fisher_with_huge_counts():
    both, other = 10**14 + 10**7, 10**14
    MEASURES["fisher"](
        *map(np.array, ([both], [both + other], [both + other])),
        both + 3 * other,
        out := np.empty(1),
    )
    assert out[0] == pytest.approx(stats.norm.sf(0.5), rel=1e-5)
