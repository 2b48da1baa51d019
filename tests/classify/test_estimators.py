import operator
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import basketry as bk
from basketry.sklearn import RuleClassifier, RuleFeatures
from tests.support import public

SIGNS = {"<=": operator.le, ">": operator.gt, "=": operator.eq, "!=": operator.ne}


def people(rows, seed=0, noise=0.1):
    """Nurses over 40 mostly say yes, and so do those who hide their income."""
    dice = np.random.default_rng(seed)
    table = pl.DataFrame(
        {
            "age": dice.integers(18, 70, rows),
            "job": dice.choice(["nurse", "clerk", "cook", None], rows).tolist(),
            "income": np.where(dice.random(rows) < 0.15, np.nan, dice.normal(50, 9, rows)),
            "married": dice.random(rows) < 0.5,
        }
    ).fill_nan(None)
    yes = ((pl.col("age") > 40) & pl.col("job").eq_missing("nurse")) | pl.col("income").is_null()
    flipped = table.select(yes).to_series().to_numpy() ^ (dice.random(rows) < noise)
    return table, np.where(flipped, "yes", "no")


def holds(condition, row):
    """As a person would read it."""
    if match := re.fullmatch(r"(\w+) is (missing|known)", condition):
        return (row[match[1]] is None) == (match[2] == "missing")
    if match := re.fullmatch(r"(\S+) < (\w+) <= (\S+)", condition):
        return holds(f"{match[2]} > {match[1]}", row) and holds(f"{match[2]} <= {match[3]}", row)
    name, sign, value = condition.split()
    if (cell := row[name]) is None:
        return False
    if sign in ("=", "!="):
        return SIGNS[sign](str(cell).lower(), value)
    return SIGNS[sign](cell, float(value))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [RuleClassifier, RuleFeatures])
def test_scikit_learns_own_checks(kind):
    check_estimator(kind(max_rules=3))  # The benchmark runs them with the default too.


def test_planted_rules_are_found_and_little_else():
    model = RuleClassifier().fit(*people(3000))
    nurses, hidden = sorted(model.rules_["rule"])
    assert nurses.startswith("age > 40 and job = nurse")
    assert hidden in ("income is missing", "income is known")
    assert model.score(*people(2000, seed=1, noise=0)) == 1


def test_noise_gives_hardly_a_rule_even_where_rows_repeat():
    tables = [people(400, seed, noise=0.5) for seed in range(3)]
    tables.append((np.arange(2000)[:, None] % 20, np.random.default_rng(0).random(2000) < 0.5))
    assert sum(len(RuleClassifier(10).fit(*table).rules_) for table in tables) <= 2


def test_a_clean_table_gets_sure_predictions_and_an_interaction_is_found():
    table = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 50)
    model = RuleClassifier().fit(table, classes := table[:, 0] ^ table[:, 1])
    assert model.predict_proba(table)[np.arange(200), classes].min() > 0.9


@pytest.mark.parametrize("classes", [2, 3])
def test_a_person_can_apply_the_printed_scorecard(classes):
    table, y = people(500, noise=0.3)
    y = y if classes == 2 else np.where(table["age"].is_between(25, 33), "maybe", y)
    model = RuleClassifier(12, validate=False).fit(table, y)
    scores = 1 if classes == 2 else classes
    start, *rules = [line.split(None, scores + 1) for line in str(model).splitlines()[2:15]]
    new = people(200, seed=1)[0].with_columns(pl.col("job").replace("cook", "pilot"))
    assert len(rules) == 12
    for at, row in enumerate(new.to_dicts()):
        firing = [r for r in rules if all(holds(c, row) for c in r[-1].split(" and "))]
        totals = np.array([line[:scores] for line in (start, *firing)], int).sum(axis=0)
        odds = 2 ** (np.append([0] * (classes == 2), totals) / 20)
        if at % 10 == 0:
            assert model.explain(row).rules["rule"].to_list() == [rule[-1] for rule in firing]
        assert model.predict_proba(new[at])[0] == pytest.approx(odds / odds.sum())


@pytest.mark.parametrize("most", [1, 2, 3])
def test_limits_hold(most):
    rules = RuleFeatures(7, max_conditions=most).fit(*people(500, noise=0.3)).rules_["rule"]
    assert len(rules) == rules.n_unique() == 7
    assert rules.str.count_matches(r" (<=?|>|!?=|is) ").max() == most


def test_every_kind_of_table_gives_the_same_model():
    table, y = people(400)
    expected, frame = RuleClassifier(4).fit(table, y), table.to_pandas()
    for other in (
        frame,
        frame.convert_dtypes(),
        frame.astype({"job": "category"}).astype({"age": object}),
    ):
        model = RuleClassifier(4).fit(other, pd.Series(y))
        assert str(model) == str(expected)
        assert np.array_equal(expected.predict_proba(other), model.predict_proba(table))
        assert repr(model.explain(other.iloc[3])) == repr(expected.explain(table[3]))
    nameless = RuleClassifier(4).fit(table.rows(), y)
    assert np.array_equal(nameless.predict_proba(frame.to_numpy()), expected.predict_proba(table))
    assert nameless.explain(table.row(3)).rules.height == expected.explain(table[3]).rules.height


def test_numbers_may_be_codes():
    table = pd.DataFrame({"region": [1, 2, 3, 4] * 30})
    for model, codes in [
        (RuleClassifier(1, categorical="region"), table),
        (RuleClassifier(1), table.astype("category")),
    ]:
        model.fit(codes, table["region"] == 3)
        assert re.fullmatch("region !?= 3", model.rules_["rule"].item())
        assert model.predict(pd.DataFrame({"region": [3.0, 9.0]})).tolist() == [True, False]


def test_whole_weights_are_copies_and_others_are_relative():
    table, y = people(300)
    weights = np.random.default_rng(0).integers(0, 4, 300)
    rows = np.repeat(np.arange(300), weights)[::-1].copy()
    assert str(RuleClassifier(5).fit(table, y, weights)) == str(
        RuleClassifier(5).fit(table[rows], y[rows])
    )
    plain = RuleClassifier(5).fit(table, y)
    assert str(RuleClassifier(5).fit(table, y, np.full(300, 1 / 512))) == str(plain)
    biased = RuleClassifier(5).fit(table, y, np.where(y == "yes", 0.99, 0.01))
    assert np.mean(biased.predict(table) == "yes") > 0.9 > np.mean(plain.predict(table) == "yes")


def test_threads_change_nothing():
    table, y = people(15_000, noise=0.3)
    table = table.with_columns(other=np.random.default_rng(1).random(len(y)))
    assert len({str(RuleClassifier(5, threads=n).fit(table, y)) for n in (1, 3)}) == 1


def test_pipelines_grid_searches_and_pickles():
    table, y = people(400)
    steps = make_pipeline(RuleFeatures(), LogisticRegression()).set_output(transform="polars")
    search = GridSearchCV(steps, {"rulefeatures__max_rules": [1, 4]}, cv=2).fit(table, y)
    assert search.best_params_ == {"rulefeatures__max_rules": 4}
    best = pickle.loads(pickle.dumps(search.best_estimator_))
    assert best[0].transform(table).columns == best[0].rules_["rule"].to_list()
    assert np.array_equal(best.predict(table), search.predict(table))
    nameless = RuleFeatures(4).fit(table.rows(), y)
    assert list(nameless.get_feature_names_out(table.columns)) == best[0].rules_["rule"].to_list()


def test_what_is_refused():
    table, y = people(200)
    model = RuleClassifier(3).fit(table, y)
    for call, message in [
        (lambda: RuleClassifier(0).fit(table, y), "max_rules must be a whole number"),
        (lambda: RuleClassifier(categorical=["x"]).fit(table, y), "no column 'x'"),
        (lambda: RuleClassifier().fit(table, [None, *y[1:]]), "missing, or NaN, in 1 row"),
        (lambda: RuleClassifier().fit(table, y, -np.ones(200)), "from 0 up"),
        (lambda: RuleClassifier().fit(table.cast({"age": pl.Date}), y), "'age' cannot be read"),
        (lambda: model.predict(table.cast({"age": pl.String})), "'age' held numbers"),
        (lambda: model.explain(table), "one row, not 200"),
        (lambda: model.explain({"age": 3}), "has no 'job'"),
    ]:
        with pytest.raises(bk.BasketryError, match=message):
            call()


def test_ten_rules_for_spam():
    table = pl.read_csv(public("spambase_split.csv.gz"), infer_schema_length=None)
    train, test = (table.filter(part=part).drop("part") for part in ("train", "test"))
    model = RuleClassifier(10).fit(train.drop("y"), train["y"])
    assert model.score(test.drop("y"), test["y"]) >= 0.926


def test_booleans_match_however_they_are_written():
    model = RuleClassifier(1, validate=False).fit(
        pl.DataFrame({"on": [True, False] * 30}), [1, 0] * 30
    )
    for flags in (["True", "False"], [1, 0], [1.0, 0.0]):
        assert model.predict(pl.DataFrame({"on": flags})).tolist() == [1, 0]


def test_a_polars_frame_needs_the_columns_of_the_fit():
    table = pl.DataFrame({"a": [0, 1] * 20, "b": [0, 0, 1, 1] * 10})
    model = RuleClassifier(validate=False).fit(table, table["a"])
    assert model.feature_names_in_.tolist() == ["a", "b"]
    for other in table["b", "a"], table.drop("b"):
        with pytest.raises(bk.DataError, match="same 2 columns"):
            model.predict(other)
    with pytest.raises(bk.DataError, match="same 2 columns"):
        model.fit(table.to_numpy(), table["a"]).predict(table.drop("b"))


def test_a_mask_is_not_taken_for_positions():
    table = pl.DataFrame({"a": 0, "b": 0, "code": [1, 2, 3] * 30})
    model = RuleClassifier(1, validate=False, categorical=np.array([False, False, True]))
    assert model.fit(table, [0, 1, 0] * 30).rules_["rule"][0] in ("code = 2", "code != 2")
    with pytest.raises(bk.OptionError, match="needs 3 values"):
        model.set_params(categorical=[True]).fit(table, [0, 1, 0] * 30)


@pytest.mark.parametrize("name", ["", " x", "a and b"])
def test_a_category_that_could_be_misread_is_in_quotes(name):
    table = pl.DataFrame({"c": [name, "x", "y", "z"] * 30})
    model = RuleClassifier(1, max_conditions=1, validate=False).fit(table, [1, 0, 0, 0] * 30)
    assert model.rules_["rule"][0].endswith(f'= "{name}"')


def test_numbers_in_a_column_of_text_get_a_notice(caplog):
    table = pl.DataFrame({"fee": [*map(str, range(59)), "?"]})
    for categorical in (None, "fee"):
        RuleClassifier(1, validate=False, categorical=categorical).fit(table, [0, 1] * 30)
        assert caplog.text.count("'fee' is not numeric") == 1
