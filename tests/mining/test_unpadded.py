"""Productive rules, generators and minimal rules, against their definitions."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from tests import naive
from tests.mining.test_choice import allowed, few_items, full_baskets, ranked, some_items
from tests.support import found_rules, found_sets, random_baskets, sizes, thresholds

rule_options = st.fixed_dictionaries(
    {"min_count": st.integers(1, 3)},
    optional={
        "min_confidence": st.just(0.6),
        "min_lift": st.just(1.2),
        "max_antecedent": sizes,
        "max_consequent": sizes,
        "max_size": sizes,
    },
)
constraints = st.fixed_dictionaries(
    {}, optional={"antecedent": some_items, "consequent": some_items, "containing": few_items}
)
rankings = st.sampled_from(["support", "confidence", "lift", "leverage"])
# With an item that is in every basket, or without.
baskets = full_baskets | full_baskets.map(lambda rows: [[*row, "h"] for row in rows])


@settings(max_examples=60)
@given(baskets, thresholds(), few_items, st.none() | st.integers(1, 30))
def test_generators(baskets, options, containing, top):
    every = naive.generators(baskets, **options)
    expected = sorted(
        ((items, n) for items, n in every.items() if set(containing or ()) <= set(items)),
        key=lambda row: (-row[1], len(row[0]), row[0]),
    )[:top]
    options |= {"kind": "generators", "containing": containing, "top": top}
    found = list(found_sets(bk.itemsets(baskets, **options)).items())
    assert found == expected if top else dict(found) == dict(expected)
    assert bk.count_itemsets(baskets, **options) == len(expected)


@pytest.mark.parametrize(
    ("rows", "items", "size", "min_count"), [(600, 300, 7, 2), (400, 16, 12, 3)]
)
def test_generators_of_larger_weighted_inputs(rows, items, size, min_count):
    baskets = random_baskets(1, rows, items, size, noise=0.15)
    weights = np.random.default_rng(2).choice([1, 1, 3], rows)
    copies = [baskets[at] for at in np.repeat(np.arange(rows), weights)]
    one, two = (
        bk.itemsets(baskets, weight=weights, kind="generators", min_count=min_count, threads=t)
        for t in (1, 2)
    )
    assert found_sets(one) == naive.generators(copies, min_count=min_count)
    assert one.to_polars().equals(two.to_polars())


def test_generators_are_within_reach_where_all_itemsets_are_not():
    baskets = [range(500), range(500), range(400, 900), range(400, 900), [900]]
    assert bk.count_itemsets(baskets, min_count=2, kind="generators") == 900
    with pytest.raises(bk.TooLargeError):
        bk.itemsets(baskets, top=1000, kind="generators", max_memory="30kB")


def test_the_rules_of_generators_split_those():
    baskets = random_baskets(1, 60, 12, 5)
    generators = naive.generators(baskets, min_count=3)
    assert found_rules(bk.rules(baskets, min_count=3, kind="generators")) == {
        rule: counts
        for rule, counts in naive.rules(baskets, min_count=3).items()
        if tuple(sorted(rule[0] + rule[1])) in generators
    }


@settings(max_examples=60)
@given(baskets, rule_options, constraints, st.integers(1, 9), rankings)
def test_productive_and_minimal_rules(baskets, options, constraints, top, by):
    every, data = allowed(naive.rules(baskets, **options), **constraints), bk.load(baskets)
    for chosen, definition in (
        ({"productive": True}, naive.productive),
        ({"kind": "minimal"}, naive.minimal),
    ):
        expected, asked = definition(baskets, every), options | constraints | chosen
        assert found_rules(bk.rules(data, **asked)) == expected
        assert bk.count_rules(data, **asked) == len(expected)
        best = found_rules(bk.rules(data, top=top, by=by, **asked))
        assert list(best.items()) == ranked(expected, by, len(baskets))[:top]


def test_minimal_rules_are_the_same_for_any_threads():
    baskets = random_baskets(3, 300, 40, 6)
    one, three = (bk.rules(baskets, min_count=2, kind="minimal", threads=t) for t in (1, 3))
    assert found_rules(one) == naive.minimal(baskets, naive.rules(baskets, min_count=2))
    assert one.to_polars().equals(three.to_polars())


def test_minimal_rules_of_a_table_count_over_the_known_rows():
    table = {"a": list("yyyyn"), "b": ["y", "y", None, None, "n"]}
    found = bk.rules(table, layout="table", min_count=2, min_confidence=1, kind="minimal")
    assert sorted((*r.antecedent, *r.consequent, r.antecedent_count, r.n) for r in found) == [
        ("a=y", "b=y", 2, 3),
        ("b=y", "a=y", 2, 5),
    ]


def test_with_no_threshold_an_item_in_every_basket_pads_no_rule():
    baskets = [[*basket, -1] for basket in random_baskets(1, 200, 20, 4)]

    def padded(**options):
        return any(-1 in r.antecedent + r.consequent for r in bk.rules(baskets, top=9, **options))

    assert not padded()
    assert padded(productive=False)
    assert padded(min_count=1)
    assert "meets productive=True." in bk.rules([list("abc")] * 2).why_empty


@pytest.mark.parametrize(
    "options", [{"kind": "minimal", "min_count": 2}, {"by": "lift", "top": 5, "max_size": 4}]
)
def test_the_advice_of_a_refusal_works(options):
    data, options = bk.load(random_baskets(1, 300, 40, 20)), options | {"max_memory": "300kB"}
    with pytest.raises(bk.TooLargeError) as refusal:
        bk.rules(data, **options)
    ways = re.findall(r"(\w+)=(\d+) gives ([\d,]+)", str(refusal.value))
    assert ways
    for name, value, rows in ways:
        assert int(value) != options.get(name)
        assert f"{len(bk.rules(data, **options | {name: int(value)})):,}" == rows


@pytest.mark.parametrize(
    ("verb", "options", "message"),
    [
        (bk.itemsets, {"kind": "minimal", "min_count": 1}, "is for rules"),
        (bk.rules, {"kind": "minimal"}, "how common"),
        (bk.rules, {"kind": "minimal", "min_count": 1, "productive": True}, "does not apply"),
        (bk.rules, {"productive": "no"}, "True or False"),
    ],
)
def test_mistakes(verb, options, message):
    with pytest.raises(bk.OptionError, match=message):
        verb([list("ab")], **options)
