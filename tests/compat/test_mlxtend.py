"""The layer against mlxtend itself."""

import inspect

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from mlxtend import frequent_patterns as theirs
from mlxtend.preprocessing import TransactionEncoder
from sklearn import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted

from basketry.compat import mlxtend as ours

pytestmark = pytest.mark.filterwarnings("ignore")

MINERS = ["apriori", "fpgrowth", "fpmax", "hmine"]
frames = arrays(bool, st.tuples(st.integers(1, 20), st.integers(1, 6)), fill=st.nothing()).map(
    lambda flags: pd.DataFrame(flags, columns=list("fbdcea")[: flags.shape[1]])
)
FLAGS = pd.DataFrame({"a": [True, True], "b": [True, False]})


def supports(frame):
    assert list(frame.columns) == ["support", "itemsets"]
    return dict(zip(frame["itemsets"], frame["support"], strict=True))


def of(*groups):
    return pd.DataFrame(
        [{i: i in items for i in "ab"} for times, items in groups for _ in range(times)]
    )


@pytest.mark.parametrize("name", [*MINERS, "association_rules"])
def test_signatures(name):
    mine, other = (
        [(p.name, p.default) for p in inspect.signature(getattr(m, name)).parameters.values()]
        for m in (ours, theirs)
    )
    assert mine == other


@pytest.mark.parametrize("name", MINERS)
@settings(max_examples=60)
@given(
    frames,
    st.sampled_from([0.013, 0.213, 0.513, 1]),
    st.booleans(),
    st.none() | st.integers(1, 3),
    st.sampled_from([bool, int, "Sparse[bool]"]),
)
def test_miners(name, frame, min_support, use_colnames, max_len, dtype):
    options = {"min_support": min_support, "use_colnames": use_colnames, "max_len": max_len}
    expected = getattr(theirs, name)(frame, **options)
    found = getattr(ours, name)(frame.astype(dtype), **options)
    assert supports(found) == supports(expected)
    if name == "apriori":
        assert found["itemsets"].tolist() == expected["itemsets"].tolist()


@settings(max_examples=100)
@given(
    frames,
    st.sampled_from(ours._METRICS),
    st.sampled_from([-0.013, 0.3137, 0.7137, 1.1137]),
    st.booleans(),
)
def test_association_rules(frame, metric, min_threshold, support_only):
    sets = theirs.apriori(frame, 0.1, use_colnames=True)
    assume(len(sets))
    options = {"metric": metric, "min_threshold": min_threshold, "support_only": support_only}
    found, expected = (module.association_rules(sets, **options) for module in (ours, theirs))
    assert list(found.dtypes.items()) == list(expected.dtypes.items())
    found, expected = (
        {row[:2]: row[2:] for row in f.itertuples(index=False, name=None)}
        for f in (found, expected)
    )
    assert found.keys() == expected.keys()
    for rule, values in found.items():
        assert values == pytest.approx(expected[rule], nan_ok=True, abs=1e-9)


@pytest.mark.parametrize("name", ["fpgrowth", "fpmax", "hmine"])
def test_mlxtend_loses_a_support_on_the_threshold(name):
    frame = of((7, "ab"), (3, "a"), (3, "b"), (87, ""))
    assert frozenset({0, 1}) in supports(getattr(ours, name)(frame, 0.07))
    assert frozenset({0, 1}) not in supports(getattr(theirs, name)(frame, 0.07))


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (of((3, "ab"), (1, "a"), (6, "")), {"min_threshold": 0.75}),
        (of((3, "ab"), (1, "a"), (12, "b"), (4, "")), {"metric": "lift", "min_threshold": 1}),
    ],
)
def test_mlxtend_loses_a_rule_on_the_threshold(frame, options):
    sets = ours.apriori(frame, 0.01)
    assert (
        len(ours.association_rules(sets, **options))
        == 2
        > len(theirs.association_rules(sets, **options))
    )


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda m: m.apriori(FLAGS, 0), ValueError),
        (lambda m: m.fpgrowth(FLAGS, 2), ValueError),
        (lambda m: m.fpmax(FLAGS * 2), ValueError),
        (lambda m: m.hmine(FLAGS.astype(float).where(FLAGS)), ValueError),
        (lambda m: m.association_rules(m.apriori(FLAGS)[:0]), ValueError),
        (lambda m: m.association_rules(FLAGS), ValueError),
        (lambda m: m.association_rules(m.apriori(FLAGS), metric="x"), ValueError),
        (lambda m: m.association_rules(m.apriori(FLAGS), return_metrics=["x"]), KeyError),
        (lambda m: m.association_rules(m.fpmax(FLAGS)), KeyError),
    ],
)
def test_the_same_errors(call, error):
    for module in (theirs, ours):
        with pytest.raises(error):
            call(module)


def test_what_is_not_supported_raises():
    with pytest.raises(ValueError, match="null_values"):
        ours.fpgrowth(FLAGS, null_values=True)


def test_supports_alone_need_no_subsets():
    rules = ours.association_rules(ours.fpmax(FLAGS), support_only=True, min_threshold=0)
    assert set(rules["antecedents"]) == {frozenset({0}), frozenset({1})}


@given(st.lists(st.lists(st.sampled_from("abcde"), min_size=1), min_size=1))
def test_encoder(baskets):
    mine, other = ours.TransactionEncoder().fit(baskets), TransactionEncoder().fit(baskets)
    flags = other.transform(baskets)
    assert (mine.columns_, mine.columns_mapping_) == (other.columns_, other.columns_mapping_)
    assert np.array_equal(mine.transform(baskets), flags)
    assert np.array_equal(mine.transform(baskets, sparse=True).toarray(), flags)
    assert mine.inverse_transform(flags) == other.inverse_transform(flags)
    assert (
        mine.set_output(transform="pandas")
        .fit_transform(baskets)
        .equals(other.set_output(transform="pandas").fit_transform(baskets))
    )


@pytest.mark.parametrize("options", [{}, {"support_only": True}, {"return_metrics": ["lift"]}])
def test_no_rules_make_the_same_frame(options):
    sets = theirs.apriori(FLAGS)
    found, expected = (
        m.association_rules(sets, min_threshold=2, **options) for m in (ours, theirs)
    )
    pd.testing.assert_frame_equal(found, expected)


def test_a_clone_of_the_encoder_keeps_its_output_and_forgets_its_items():
    copy = clone(ours.TransactionEncoder().set_output(transform="pandas").fit([["a"]]))
    assert not hasattr(copy, "columns_")
    assert copy.fit_transform([["b"], []]).to_dict("list") == {"b": [True, False]}
    assert copy.set_params().get_params() == TransactionEncoder().get_params() == {}
    with pytest.raises(ValueError, match="has no parameters"):
        copy.set_params(sparse=True)


def test_the_encoder_in_a_pipeline():
    baskets, target = [["a", "b"], ["b"], ["a"], ["c"]] * 3, np.array([1, 0, 1, 0] * 3)
    model = make_pipeline(ours.TransactionEncoder(), DecisionTreeClassifier(random_state=0))
    assert cross_val_score(model, baskets, target, cv=3).tolist() == [1, 1, 1]
    with pytest.raises(NotFittedError):
        check_is_fitted(model[:1])
    model.fit(baskets, target)
    assert model[:1].get_feature_names_out().tolist() == ["a", "b", "c"]
    assert model[:1].fit(baskets, target).transform([["c"]]).tolist() == [[False, False, True]]
    assert ours.TransactionEncoder().fit_transform(baskets, True).nnz == 15
