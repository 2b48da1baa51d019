"""`RuleClassifier` beside other learners of rules, and beside gradient boosting."""

import time
import warnings

import numpy as np
import pandas as pd

from benchmarks.inputs import data_folder

TABLES = "adult", "magic", "spambase"
SEEDS = range(1, 6)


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
