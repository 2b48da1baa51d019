"""Every miner and option against the naive definitions."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry.mining.ranked_rows import limits_of
from basketry.mining.search import ROW_BYTES, Search
from basketry.options.thresholds import Thresholds
from tests import naive
from tests.support import (
    ALGORITHMS,
    CASES,
    case_baskets,
    found_rules,
    found_sets,
    random_baskets,
    sizes,
    small_baskets,
    thresholds,
)

METHODS = [*({"algorithm": name} for name in ALGORITHMS), {"kind": "closed"}, {"kind": "maximal"}]
threads = st.sampled_from([1, 2])


def by_value(method):
    return next(iter(method.values()))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("name", CASES)
def test_cases(name, algorithm, threads):
    case, baskets = CASES[name], case_baskets(name)
    options = {**case["options"], "threads": threads, "algorithm": algorithm}
    rules = bk.rules(baskets, **options)
    shown = {
        f"{' '.join(r.antecedent)} => {' '.join(r.consequent)}": f"{r.count}/{r.antecedent_count}"
        for r in rules
    }
    assert shown == case["rules"]
    del options["min_confidence"]
    assert {" ".join(s.items): s.count for s in bk.itemsets(baskets, **options)} == case["itemsets"]
    for kind in ("closed", "maximal"):
        found = {" ".join(s.items): s.count for s in bk.itemsets(baskets, kind=kind, **options)}
        assert found == {items: case["itemsets"][items] for items in case[kind]}


@pytest.mark.parametrize("method", METHODS, ids=by_value)
@given(small_baskets, thresholds(), threads)
def test_itemsets(method, baskets, options, threads):
    expected = naive.itemsets(baskets, method.get("kind", "all"), **options)
    assert found_sets(bk.itemsets(baskets, threads=threads, **method, **options)) == expected
    assert bk.count_itemsets(baskets, threads=threads, **method, **options) == len(expected)


@pytest.mark.parametrize("method", METHODS, ids=by_value)
@settings(max_examples=60)
@given(
    small_baskets,
    thresholds(),
    st.fixed_dictionaries(
        {
            "min_confidence": st.sampled_from([0, 0.5, 2 / 3, 0.75, 1]),
            "min_lift": st.sampled_from([0, 0, 1, 10 / 9, 1.5]),
            "max_antecedent": sizes,
            "max_consequent": sizes,
        }
    ),
    threads,
)
def test_rules(method, baskets, options, rule_options, threads):
    options |= rule_options
    assume(
        options["min_size"] <= (options["max_antecedent"] or 9) + (options["max_consequent"] or 9)
    )
    expected = naive.rules(baskets, kind=method.get("kind", "all"), **options)
    assert found_rules(bk.rules(baskets, threads=threads, **method, **options)) == expected
    assert bk.count_rules(baskets, threads=threads, **method, **options) == len(expected)


@pytest.mark.parametrize("method", METHODS, ids=by_value)
@settings(max_examples=40)
@given(small_baskets, st.data(), thresholds())
def test_a_weight_is_so_many_copies(method, baskets, data, options):
    weights = [data.draw(st.integers(0, 9)) for _ in baskets]
    copies = [
        basket for basket, weight in zip(baskets, weights, strict=True) for _ in range(weight)
    ]
    result = bk.itemsets(baskets, weight=weights, **method, **options)
    assert found_sets(result) == naive.itemsets(copies, method.get("kind", "all"), **options)
    assert result.n == len(copies)


# Rows, items, pattern size, noise, patterns, and the minimum count. Between them they reach items
# beyond the first 64, long tails, several lines, merging, tables and workspaces that must grow.
SHAPES = {
    "sparse": (1500, 400, 7, 0.3, 60, 4),
    "dense": (3000, 22, 15, 0.12, 2, 900),
    "repetitive": (9000, 26, 22, 0.03, 1, 7700),
    "long": (300, 300, 90, 0.6, 3, 17),
    "lone": (200, 150, 6, 0.3, 100, 1),
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_larger_inputs(shape, weighted):
    *arguments, min_count = SHAPES[shape]
    baskets = random_baskets(1, *arguments)
    weights = np.random.default_rng(2).choice([0, 1, 1, 1, 3], len(baskets)) if weighted else None
    copies = (
        [baskets[at] for at in np.repeat(np.arange(len(baskets)), weights)] if weighted else baskets
    )
    min_count += min_count // 4 * weighted
    data = bk.load(baskets, weight=weights)
    expected = naive.frequent(copies, min_count)
    for method in METHODS:
        if method.get("algorithm") != "brute":
            for limits in ({}, {"min_size": 3, "max_size": 4}):
                one, two = (
                    bk.itemsets(data, min_count=min_count, threads=t, **method, **limits)
                    for t in (1, 2)
                )
                assert found_sets(one) == naive.of_kind(
                    expected, method.get("kind", "all"), **limits
                )
                assert one.to_polars().equals(two.to_polars())


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_bitmaps_that_would_be_too_empty_are_not_made(kind):
    baskets = [[0, 1 + at % 3, 4 + at % 5, 10 + at % 7, 20 + at % 1500] for at in range(3000)]
    data = bk.load(baskets)
    search = Search(
        data,
        limits_of(Thresholds.of({"min_count": 2, "kind": kind}), len(data))._replace(
            small_bitmap=0
        ),
    )
    search.size(10**9, ROW_BYTES, listing=True)
    sets = search.sets()
    items = np.split(data.items.to_numpy()[sets.items], sets.offsets[1:-1])
    assert dict(zip(map(tuple, items), sets.counts, strict=True)) == naive.itemsets(
        baskets, kind, min_count=2
    )


@pytest.mark.parametrize("items", [2**16 - 2, 2**16 + 70])
def test_as_many_frequent_items_as_16_bits_can_rank_and_more(items):
    chain = [[item, item + 1, item + 2] for item in range(items - 2)]
    found = bk.itemsets(chain + chain[:1] + chain[-1:], min_count=2, min_size=2)
    neighbours = {(item, item + 1) for item in range(items - 1)}
    ends = {(at + skip, at + 2) for at in (0, items - 3) for skip in (0, 1)}
    assert set(found_sets(found)) == neighbours | ends | {tuple(chain[0]), tuple(chain[-1])}


def test_rules_of_a_larger_input_are_the_same_for_any_threads():
    baskets = random_baskets(3, 800, 120, 8)
    one, three = (bk.rules(baskets, min_count=5, min_confidence=0.6, threads=t) for t in (1, 3))
    assert found_rules(one) == naive.rules(baskets, min_count=5, min_confidence=0.6)
    assert one.to_polars().equals(three.to_polars())


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_weights_beyond_32_bits(algorithm):
    baskets = [list("abcdefg"[:at] + "abcdefg"[at + 1 :]) for at in range(7)]
    heavy = bk.itemsets(baskets, weight=[10**13] * 7, min_count=2 * 10**13, algorithm=algorithm)
    assert found_sets(heavy) == {s: n * 10**13 for s, n in naive.frequent(baskets, 2).items()}


def test_a_deep_search_towards_large_itemsets():
    baskets = [[item for item in range(90) if item != lacking] for lacking in range(90)]
    assert found_sets(bk.itemsets(baskets, min_count=1, min_size=89)) == {
        tuple(b): 1 for b in baskets
    }


def test_one_basket_of_six_items_has_602_rules():
    assert len(bk.rules([list("abcdef")], min_count=1)) == 602


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_two_equal_baskets_of_1000_items(kind):
    assert found_sets(bk.itemsets([range(1000)] * 2, min_count=2, kind=kind)) == {
        tuple(range(1000)): 2
    }


def test_size_limits_filter_closed_and_maximal_sets_afterwards():
    options = {"data": [list("abc"), list("abc"), ["a"]], "min_count": 2, "max_size": 2}
    assert found_sets(bk.itemsets(kind="closed", **options)) == {("a",): 3}
    assert found_sets(bk.itemsets(kind="maximal", **options)) == {}
