"""`RuleClassifier` beside other learners, and `fires` beside a product of sparse matrices."""

import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.utils.estimator_checks import check_estimator

import basketry as bk
from basketry.sklearn import RuleClassifier, RuleFeatures
from benchmarks.inputs import data_folder, lists_of
from benchmarks.timing import best, header, ratio, row, shown

TABLES = "adult", "magic", "spambase"
SEEDS = range(1, 6)
_APPLIED = {
    "groceries.csv": {"min_count": 10},
    "retail.dat.gz": {"min_count": 200},
    "mushroom.dat.gz": {"min_count": 500, "max_size": 3},
}


def given_splits():
    with warnings.catch_warnings(action="ignore"):
        check_estimator(RuleClassifier())
        check_estimator(RuleFeatures())
    header("Table", "Most rules", "Rules", "Accuracy", "Fit", "Predict")
    for name in TABLES:
        train, classes, test, truth = split(name)
        for most in 10, 30:
            model = RuleClassifier(most)
            times = best(partial(model.fit, train, classes)), best(partial(model.predict, test))
            row(
                name, most, len(model.rules_), f"{model.score(test, truth):.2%}", *map(shown, times)
            )


def beside_others():
    header("Learner", *TABLES, "Mean", *(f"Fit, {name}" for name in TABLES))
    for title, learner in learners().items():
        trials = [[trial(learner, name, seed) for seed in SEEDS] for name in TABLES]
        accuracies, times = np.mean(trials, axis=1).T
        row(
            title,
            *(f"{share:.2%}" for share in [*accuracies, accuracies.mean()]),
            *map(shown, times),
        )


def applying():
    header("Data", "Rules", "Firings", "Basketry", "SciPy", "Ratio")
    for name, options in _APPLIED.items():
        data = bk.load(lists_of(name))
        rules = bk.rules(data, max_consequent=1, **options)
        baskets, lefts = map(_matrix, (data.lists, rules.select_lists("antecedent").copy()))
        ours, theirs = partial(bk.fires, rules, data), partial(_by_product, baskets, lefts)
        assert (ours() != theirs()).nnz == 0
        times = best(ours), best(theirs)
        cells = f"{len(rules):,}", f"{ours().nnz:,}", *map(shown, times), ratio(times[1] / times[0])
        row(name.split(".")[0], *cells)


def _matrix(lists):
    ones = np.ones(len(lists.codes), np.int8)
    return csr_array((ones, lists.codes, lists.offsets), (len(lists), len(lists.table)))


def _by_product(baskets, lefts):
    """A rule fires where a basket shares as many items with its antecedent as that has."""
    shared = baskets @ lefts.T
    shared.data = shared.data == np.diff(lefts.indptr)[shared.indices]
    shared.eliminate_zeros()
    return shared


def split(name, seed=None):
    """Training rows, their classes, test rows and theirs. A seed deals the two parts anew."""
    table = pd.read_csv(data_folder() / f"{name}_split.csv.gz")
    classes, train = table.pop("y").to_numpy(), (table.pop("part") == "train").to_numpy()
    if seed is not None:
        train = np.random.default_rng(seed).permutation(train)
    return table[train], classes[train], table[~train], classes[~train]


def learners():
    """By name: a new model, and what makes the table that it takes."""
    from imodels import FIGSClassifier, RuleFitClassifier
    from sklearn.ensemble import HistGradientBoostingClassifier
    from wittgenstein import RIPPER

    def one_hot(table):
        return pd.get_dummies(table, dtype=float).to_numpy(float)

    def with_categories(table):
        return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))

    def with_objects(table):
        return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), object))

    return {
        "Basketry": (RuleClassifier, lambda table: table),
        "FIGS": (lambda: FIGSClassifier(max_rules=30), one_hot),
        "RuleFit": (lambda: RuleFitClassifier(max_rules=30, random_state=0), one_hot),
        "RIPPER": (lambda: RIPPER(max_rules=30, random_state=0), with_objects),
        "Boosting": (lambda: HistGradientBoostingClassifier(random_state=0), with_categories),
    }


def trial(learner, name, seed):
    """The accuracy on the test part, and the processor time of the fit."""
    (new, prepared), (train, classes, test, truth) = learner, split(name, seed)
    table, model = prepared(pd.concat([train, test], ignore_index=True)), new()
    with warnings.catch_warnings(action="ignore"):
        started = time.process_time()
        model.fit(table[: len(train)], classes)
        seconds = time.process_time() - started
        return float(np.mean(np.asarray(model.predict(table[len(train) :])) == truth)), seconds
