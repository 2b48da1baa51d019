"""trace, lattice and explain."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from tests import naive
from tests.support import case_baskets, random_baskets, small_baskets

SHOP, CLOTHES = case_baskets("shop"), case_baskets("clothes")


def check_rules(frame, baskets, itemsets, min_confidence):
    rows = {
        (tuple(row["antecedent"]), tuple(row["consequent"])): row for row in frame.rows(named=True)
    }
    assert len(rows) == frame.height == sum(2 ** len(items) - 2 for items in itemsets)
    for items in itemsets:
        for left, right in naive.splits(items):
            row, base = rows[left, right], naive.count(baskets, left)
            assert (row["status"] == "accepted") == bool(
                base and naive.count(baskets, items) / base >= min_confidence
            )
            if row["status"] == "pruned":
                cause = tuple(row["pruned_by"])
                assert set(cause) < set(right)
                assert (
                    rows[tuple(item for item in items if item not in cause), cause]["status"]
                    == "rejected"
                )
            else:
                assert (row["count"], row["antecedent_count"]) == (
                    naive.count(baskets, items),
                    base,
                )


def test_the_trace_of_the_clothes():
    trace = bk.trace(CLOTHES, min_support=0.17, min_confidence=0.51)
    assert trace.levels["candidates"].to_list() == [5, 6, 1]
    assert trace.levels["survivors"].to_list() == [4, 3, 0]
    accepted = trace.rules.filter(status="accepted").select("antecedent", "consequent").rows()
    assert accepted == [(["tie"], ["shirt"]), (["tie"], ["trouser"])]


@settings(max_examples=50)
@given(small_baskets, st.integers(2, 5), st.sampled_from([0, 0.6, 1]))
def test_a_trace_tells_the_truth(baskets, min_count, min_confidence):
    trace = bk.trace(baskets, min_count=min_count, min_confidence=min_confidence)
    frequent = naive.frequent(baskets, min_count)
    assert {tuple(items) for items in trace.candidates.filter(status="frequent")["items"]} == set(
        frequent
    )
    for size, items, joined, status, cause, count in trace.candidates.rows():
        assert all(tuple(parent) in frequent for parent in joined or ())
        subsets = set(combinations(items, size - 1)) - {()}
        assert (status == "pruned") == bool(subsets - set(frequent))
        assert cause is None or tuple(cause) in subsets - set(frequent)
        assert count == (naive.count(baskets, items) if status.endswith("frequent") else None)
    check_rules(trace.rules, baskets, frequent, min_confidence)


def test_a_trace_shows_pruning():
    baskets = [list("ab"), list("ac"), ["b"], ["b"], ["c"], ["c"]]
    assert "{a, b, c}  from {a, b} + {a, c}  pruned  {b, c} is not frequent" in repr(
        bk.trace(baskets, min_count=1)
    )


def test_a_trace_that_nobody_could_read_is_refused():
    with pytest.raises(bk.TooLargeError, match="100,000 lines"):
        bk.trace(random_baskets(1, 100, 50, 25), min_count=2)


@settings(max_examples=50)
@given(small_baskets, st.integers(2, 6), st.sampled_from([0, 0.5, 0.8]))
def test_lattice(baskets, size, min_confidence):
    baskets, items = [*baskets, list("abcdef")], tuple("abcdef"[:size])
    lattice = bk.lattice(baskets, items, min_confidence=min_confidence)
    check_rules(lattice.rules, baskets, [items], min_confidence)
    assert repr(lattice).count("} ⇒ {") == 2**size - 2


@pytest.mark.parametrize(
    "rule",
    [
        "Milk, Diaper => Beer",
        "{Diaper,Milk} ⇒ {Beer}",
        '"Milk", Diaper -> Beer',
        (["Milk", "Diaper"], "Beer"),
    ],
)
def test_explain(rule):
    explanation = bk.explain(SHOP, rule)
    assert explanation.table == [[2, 1], [1, 1]]
    assert explanation.rule.lift == 10 / 9
    assert (explanation.baskets.to_list(), explanation.exceptions.to_list()) == (
        ["#3", "#4"],
        ["#5"],
    )
    assert "2 of the 3 baskets with {Diaper, Milk} also hold {Beer}" in repr(explanation)


def test_explain_a_rule_that_no_basket_holds():
    rule = bk.explain(CLOTHES, "tie => belt").rule
    assert (rule.support, rule.confidence) == (0, 0)
    assert "No basket holds {belt, tie}" in repr(bk.explain(CLOTHES, "tie, belt => shirt"))


@pytest.mark.parametrize(
    "options",
    [
        {"min_support": 0.4},
        {"min_count": 3},
        {"min_confidence": 2 / 3},
        {"min_lift": 1.2},
        {"min_size": 3},
        {"max_size": 2},
        {"max_antecedent": 1},
        {"max_consequent": 1},
    ],
)
def test_explain_agrees_with_mining_on_what_is_excluded(options):
    data = bk.load(SHOP)
    kept = {
        repr(rule)
        for rule in bk.rules(
            data, **({} if "min_support" in options else {"min_count": 1}) | options
        )
    }
    for rule in bk.rules(data, min_count=1, max_size=3)[::3]:
        assert list(bk.explain(data, rule, **options).excluded_by) == (
            [] if repr(rule) in kept else list(options)
        )


def test_explain_takes_odd_items_labels_and_ids(file):
    path = file('order,code,name\nA7,1,"salt, coarse"\nA7,2,"12"" pan"\nB8,2,"12"" pan"\n')
    explanation = bk.explain(
        path, '12" pan => salt, coarse', basket="order", item="code", label="name"
    )
    assert explanation.rule[:3] == (['12" pan'], ["salt, coarse"], 1)
    assert (explanation.baskets.to_list(), explanation.exceptions.to_list()) == (["A7"], ["B8"])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("Milk", "Write a rule as"),
        ("=> Milk", "each side"),
        ("Milk => Milk", "both sides"),
        ("milk => Beer", "Did you mean 'Milk'"),
    ],
)
def test_explain_mistakes(rule, message):
    with pytest.raises(bk.OptionError, match=message):
        bk.explain(SHOP, rule)
