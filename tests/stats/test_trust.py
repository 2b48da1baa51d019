"""productive, significant and discover."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import basketry as bk
from tests import naive, shuffles
from tests.support import found_rules, public, random_baskets, small_baskets

RETAIL = {"basket": "InvoiceNo", "item": "StockCode"}


def gains(baskets, left, right):
    def confidence(items):
        return naive.count(baskets, items + right) / naive.count(baskets, items)

    parts = (part for size in range(len(left)) for part in combinations(left, size))
    return all(confidence(left) > confidence(part) for part in parts)


@settings(max_examples=150)
@given(
    small_baskets,
    st.sampled_from(
        [
            {},
            {"min_confidence": 0.7},
            {"min_lift": 1.3},
            {"min_size": 3},
            {"kind": "closed"},
            {"top": 20},
            {"max_consequent": 1},
        ]
    ),
)
def test_productive(baskets, options):
    rules = bk.rules(baskets, min_count=2, max_size=5, **options)
    expected = [rule for rule in found_rules(rules) if gains(baskets, *rule)]
    assert list(found_rules(bk.productive(rules, data=baskets))) == expected
    try:
        assert list(found_rules(bk.productive(rules))) == expected
    except bk.DataError:
        assert options.keys() & {"min_size", "kind", "top"}


def test_productive_never_answers_from_part_of_the_rules():
    rules = bk.rules([list("abc"), list("ac"), list("ac"), ["b"]], min_count=1)
    longer = rules.filter(pl.col("antecedent").list.len() > 1)
    with pytest.raises(bk.DataError, match="data="):
        bk.productive(longer)
    with pytest.raises(bk.DataError, match="not counted in this data"):
        bk.productive(longer, data=[list("abc")])


def fisher(both, left, right, n):
    return stats.hypergeom.sf(both - 1, n, right, left)


@pytest.mark.parametrize("method", ["bonferroni", "bh"])
@pytest.mark.parametrize(
    "options", [{}, {"max_size": 3}, {"max_consequent": 1, "max_antecedent": 2}]
)
def test_significant(method, options):
    data = bk.load(random_baskets(1, 300, 40, 5))
    rules = bk.rules(data, min_count=6, **options)
    scaled = {}
    for (left, right), counts in found_rules(rules).items():
        size = len(left + right)
        splits = size if "max_consequent" in options else 2**size - 2
        share = 1 / 2 if options else 1 / 2 ** (size - 1)
        scaled[left, right] = (
            fisher(*counts, 300) * math.comb(len(data.items), size) * splits / share
        )
    limit = 0.05
    if method == "bh":
        limit = max(
            0.05 * at for at, value in enumerate(sorted(scaled.values()), 1) if value <= 0.05 * at
        )
    kept = bk.significant(rules, method=method)
    assert list(found_rules(kept)) == [rule for rule, value in scaled.items() if value <= limit]
    assert 0 < len(kept) < len(rules)
    assert kept.to_polars()["p_value"].to_list() == pytest.approx(
        [fisher(*row[2:6]) for row in kept], rel=1e-9, abs=0
    )


def test_significant_on_held_out_baskets():
    baskets = random_baskets(1, 600, 40, 5)
    rules, others = bk.rules(baskets[:300], min_count=6, max_size=3), baskets[300:]
    expected = [
        (left, right)
        for left, right in found_rules(rules)
        if fisher(*(naive.count(others, items) for items in (left + right, left, right)), 300)
        <= 0.05 / len(rules)
    ]
    assert expected
    assert list(found_rules(bk.significant(rules, holdout=others))) == expected


def test_significant_needs_the_whole_picture(tmp_path):
    baskets = random_baskets(1, 300, 40, 5)
    rules = bk.rules(baskets, min_count=6)
    rules.write(tmp_path / "rules.csv")
    with pytest.raises(bk.DataError, match="data="):
        bk.significant(bk.read_rules(tmp_path / "rules.csv"))
    assert list(bk.significant(bk.read_rules(tmp_path / "rules.csv"), data=baskets)) == list(
        bk.significant(rules)
    )
    with pytest.raises(bk.OptionError, match="not cut"):
        bk.significant(rules.head(9), method="bh")
    with pytest.raises(bk.DataError, match="not counted in this data"):
        bk.significant(rules, data=baskets[:3])
    with pytest.raises(bk.OptionError, match="only with data="):
        bk.significant(rules, exclude=1)
    assert "No rule is significant" in bk.significant(rules, alpha=1e-300).why_empty
    with pytest.raises(bk.OptionError, match="alpha"):
        bk.significant(rules, alpha=5)


def background(seed, rows=6000, items=40):
    """Baskets of very different sizes, in which no item has to do with any other."""
    dice = np.random.default_rng(seed)
    odds = np.outer(dice.lognormal(0, 1, rows), np.geomspace(0.3, 0.02, items))
    return dice, dice.random(odds.shape) < odds / (1 + odds)


def itemsets_of(rules):
    return {frozenset(rule.antecedent + rule.consequent) for rule in rules}


def test_basket_sizes_alone_are_no_discovery():
    flags = background(1)[1]
    assert len(bk.significant(bk.rules(flags, min_count=5, max_size=2))) > 500
    result = bk.discover(flags)
    assert (len(result), "stands out from chance" in result.why_empty) == (0, True)


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_pair_comes_once_and_with_no_bystander(seed):
    dice, flags = background(seed)
    flags[flags[:, 30] & (dice.random(len(flags)) < 0.7), 12] = True
    (rule,) = result = bk.discover(flags)
    assert rule[:3] == ([30], [12], (flags[:, 30] & flags[:, 12]).sum())
    row = result.to_polars().row(0, named=True)
    assert row["adjusted_lift"] == row["count"] / row["expected_count"] < row["lift"]


@pytest.mark.parametrize("seed", range(5))
def test_a_triple_whose_pairs_are_independent(seed):
    dice, flags = background(seed)
    a, b = dice.random((2, len(flags))) < 0.25
    # Given either item alone, the third has a chance of a quarter.
    c = dice.random(len(flags)) < np.select([a & b, a | b], [0.7, 0.1], 0.3)
    assert itemsets_of(bk.discover(np.column_stack([flags, a, b, c]))) == {frozenset({40, 41, 42})}


def test_rows_of_one_size_are_not_adjusted():
    dice = np.random.default_rng(1)
    rows = dice.integers(4, size=(500, 3))
    rows[:250, 1] = rows[:250, 0]
    frame = bk.discover((rows + np.array([0, 10, 20])).tolist()).to_polars()
    assert frame.height == 4
    assert frame["adjusted_lift"].to_list() == pytest.approx(frame["lift"].to_list())


def test_discoveries_are_ranked_folded_weighted_and_saved(tmp_path):
    baskets = random_baskets(1, 3000, 60, 6)
    result = bk.discover(baskets * 2)
    frame = result.to_polars()
    assert len(itemsets_of(result)) == len(result) > 20
    assert frame["excess_low"].is_sorted(descending=True)
    assert (
        max(
            Counter(
                item for rule in result.varied(10) for item in rule.antecedent + rule.consequent
            ).values()
        )
        == 2
    )
    assert bk.significant(result).to_polars()["p_value"].is_in(frame["p_value"].implode()).all()
    assert "with variants and repeats" in repr(result)
    assert list(bk.discover(baskets, weight=[2] * 3000, threads=1)) == list(result)
    for ending in ("csv", "jsonl", "parquet"):
        result.with_measures("phi").write(tmp_path / f"found.{ending}")
        assert bk.read_rules(tmp_path / f"found.{ending}").to_polars().drop("phi").equals(frame)
    assert "phi" in pl.read_csv(tmp_path / "found.csv")


@pytest.mark.parametrize("baskets", [[], [[]], [["a"]], [["a", "b"]] * 9, [range(300)] * 6 + [[1]]])
def test_nothing_to_discover(baskets):
    assert len(bk.discover(baskets)) == 0


def test_nothing_to_discover_where_no_event_is_ahead():
    log = pl.DataFrame({"t": range(0, 10_000, 100), "e": ["a", "b"] * 50})
    assert not len(bk.discover(log, layout="events", time="t", item="e", window=5, horizon=5))


def test_known_associations():
    groceries = [rule[:2] for rule in bk.discover(public("groceries.csv"))]
    assert (["flour"], ["sugar"]) in groceries
    assert (["curd"], ["whole milk"]) in groceries
    assert (["Toast"], ["Coffee"]) in [
        rule[:2] for rule in bk.discover(public("BreadBasket_DMS.csv"), exclude="NONE")
    ]


@pytest.fixture(
    scope="module",
    params=[("groceries.csv", {}), ("online_retail.csv.gz", RETAIL)],
    ids=["groceries", "retail"],
)
def real(request):
    return shuffles.matrix_of(bk.load(public(request.param[0]), **request.param[1]))


@pytest.mark.parametrize("shuffle", [shuffles.independent, shuffles.same_sizes])
def test_shuffles_give_nothing(real, shuffle):
    runs = 20 if real.nnz < 100_000 else 3  # The `nulls` benchmark has 20 of each.
    alarms = sum(bool(len(bk.discover(shuffle(real, seed)))) for seed in range(runs))
    assert alarms <= math.ceil(0.15 * runs)


def test_planted_pairs_are_found(real):
    matrix, planted = shuffles.plant_pairs(shuffles.same_sizes(real, 99), 1, pairs=40)
    found = itemsets_of(bk.discover(matrix))
    hits = found & set(map(frozenset, planted))
    print(f"{len(hits)} of {len(planted)} found, and {len(found - hits)} others")
    assert len(hits) >= 0.9 * len(planted) > 9
    assert not [items for items in found if any(pair < items for pair in hits)]
