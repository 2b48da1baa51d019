"""The weights that a recommender learns, the scores that they give, and saving them."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import basketry as bk
from basketry.recommend import learning
from tests.recommend.naive_suggestions import add_up, ridge_weights
from tests.recommend.test_recommender import COLUMNS, small_carts
from tests.support import TEA_ROOM, public, random_baskets, small_baskets

SAVED = Path(__file__).parents[1] / "fixtures/saved/recommender-3.parquet"


def book_of(recommender):
    return list(recommender._index.book)


def check_scores(recommender, carts, k):
    book = book_of(recommender)
    expected = [add_up(book, cart, k) for cart in carts]
    assert [recommender.recommend(cart, k)[COLUMNS].rows() for cart in carts[:5]] == expected[:5]
    found = recommender.recommend_all(carts, k)[COLUMNS].rows()
    assert found == [row for rows in expected for row in rows]


@pytest.mark.parametrize(("seed", "most", "min_count"), [(1, 150, 2), (2, 6, 2), (3, 150, 9)])
@pytest.mark.parametrize("gram_bytes", [100, 1 << 28])
def test_the_weights_solve_a_ridge_regression(seed, most, min_count, gram_bytes, monkeypatch):
    monkeypatch.setattr(learning, "RULES_PER_ITEM", most)
    monkeypatch.setattr(learning, "_GRAM_BYTES", gram_bytes)
    baskets = random_baskets(seed, 200, 9, 4)
    book = book_of(bk.Recommender(baskets, min_count=min_count))
    found = {(tuple(rule.antecedent), *rule.consequent): rule.weight for rule in book}
    expected = ridge_weights(baskets, most, min_count)
    assert found.keys() <= expected.keys()
    assert {rule: found.get(rule, 0) for rule in expected} == pytest.approx(expected, abs=0.002)


@given(small_baskets, small_carts, st.integers(1, 9), st.integers(2, 5), st.integers(1, 3))
def test_counts_are_exact_and_scores_are_sums(baskets, carts, k, max_size, min_count):
    if all(len(set(basket)) < 2 for basket in baskets):
        baskets = [*baskets, ["a", "b"]]
    recommender = bk.Recommender(baskets, max_size=max_size, min_count=min_count)

    def count(items):
        return sum(set(items) <= set(basket) for basket in baskets)

    for left, right, *counts in (rule[:6] for rule in book_of(recommender)):
        assert counts == [count(left + right), count(left), count(right), len(baskets)]
        assert not left or (counts[0] >= min_count and len(left) < max_size)
    check_scores(recommender, carts, k)


def test_many_items_on_any_number_of_threads():
    baskets = random_baskets(1, 3000, 300, 6)
    one, three = (bk.Recommender(baskets, max_size=4, threads=threads) for threads in (1, 3))
    assert one.rules.to_polars().equals(three.rules.to_polars())
    assert one.rules.to_polars()["antecedent"].list.len().max() == 3
    check_scores(three, [*random_baskets(2, 20, 310, 3), list(range(140)), []], 7)


def test_why_lists_the_weights_that_add_up_to_the_score():
    recommender = bk.Recommender(random_baskets(1, 300, 12, 5))
    for item, score, antecedent in recommender.recommend([1, 2, 3])[COLUMNS[:3]].rows():
        reasons = recommender.why([1, 2, 3], item)
        assert reasons["weight"].sum() == pytest.approx(score)
        assert reasons["weight"].is_sorted(descending=True)
        assert antecedent in reasons["antecedent"].to_list()


def test_it_learns_what_only_a_pair_foretells():
    baskets = [[one, other] for one in ("egg", "flour") for other in ("salt", "salt", "a", "b")]
    recommender = bk.Recommender([*baskets, ["egg", "flour", "cake"], *[["a", "b"]] * 40] * 200)
    assert recommender.why("egg", "cake")["weight"].sum() < 0.2
    cake = recommender.recommend(["egg", "flour"]).row(by_predicate=pl.col("item") == "cake")
    assert cake[1] > 0.5
    assert cake[2] == ["egg", "flour"]


def test_a_weight_is_so_many_copies():
    baskets, weights = random_baskets(1, 60, 9, 4), [at % 4 for at in range(60)]
    copies = [basket for basket, w in zip(baskets, weights, strict=True) for _ in range(w)]
    weighted, repeated = bk.Recommender(baskets, weight=weights), bk.Recommender(copies)
    assert_frame_equal(weighted.rules.to_polars(), repeated.rules.to_polars(), abs_tol=1e-3)


def test_giant_and_dense_baskets_leave_the_other_rules():
    baskets = [[1, 2]] * 10 + [[3, 4]] * 20 + [list(range(3000))] * 3
    assert bk.Recommender(baskets).recommend([1], 1)["item", "antecedent"].rows() == [(2, [1])]
    assert bk.Recommender([list(range(999))] * 9).recommend([0], 2)["item"].to_list() == [1, 2]


def test_fewer_pairs_are_kept_where_baskets_would_hold_too_many(monkeypatch):
    dense = np.random.default_rng(1).random((300, 30)) < 0.7

    def pairs():
        lefts = bk.Recommender(dense).rules.to_polars()["antecedent"].unique()
        return (lefts.list.len() == 2).sum()

    every = pairs()
    monkeypatch.setattr(learning, "_CHEAP", 0)
    assert 0 < pairs() < every / 3


def test_rules_that_do_not_fit_are_refused(monkeypatch):
    monkeypatch.setattr(learning, "_RULE_BYTES", 10**8)
    with pytest.raises(bk.TooLargeError, match="Raise that, or min_count"):
        bk.Recommender(TEA_ROOM, max_memory="100MB")


def test_the_long_tail_keeps_its_rules():
    data = bk.load(public("online_retail.csv.gz"), basket="InvoiceNo", item="StockCode")
    found = bk.Recommender(data).recommend_all([[item] for item in data.items])
    by_rule = found.filter(pl.col("antecedent").list.len() > 0)["cart"].n_unique()
    assert by_rule > 0.9 * len(data.items)


@pytest.mark.parametrize(
    "make",
    [
        bk.Recommender,
        lambda data: bk.Recommender(data, consequent=[3, 4]),
        lambda data: bk.Recommender(data, max_size=1),
        lambda data: bk.Recommender(bk.rules(data, min_count=9)),
        lambda data: bk.Recommender(data.to_polars().cast(pl.String), basket="basket", item="item"),
    ],
)
def test_a_saved_recommender_suggests_the_same(make, tmp_path):
    baskets = random_baskets(3, 200, 20, 4)
    rows = [(o, i, f"no. {i // 2}") for o, basket in enumerate(baskets) for i in basket]
    lines = pl.DataFrame(rows, ["o", "i", "name"], orient="row")
    recommender = make(bk.load(lines, basket="o", item="i", label="name"))
    recommender.write(path := tmp_path / "saved.parquet")
    again = bk.Recommender(path)
    assert again.recommend_all(baskets).equals(recommender.recommend_all(baskets))
    assert again.rules.to_polars().equals(recommender.rules.to_polars())
    assert bk.Recommender(path, consequent=3).recommend([1])["item"].cast(int).to_list() == [3]


@pytest.mark.parametrize("baskets", [[], [["tea"]], [["tea", "jam"]]])
def test_a_recommender_with_no_rules_is_saved_too(baskets, tmp_path):
    bk.Recommender(baskets).write(path := tmp_path / "saved.parquet")
    assert bk.Recommender(path).recommend([]).rows() == bk.Recommender(baskets).recommend([]).rows()


def test_a_file_of_format_3():
    found = bk.Recommender(SAVED).recommend("tea", 1)
    assert found["item", "antecedent", "count"].rows() == [("jam", ["tea"], 20)]
    with pytest.raises(bk.DataError, match="it is a saved recommender"):
        bk.read_rules(SAVED)


@pytest.mark.parametrize(
    "damage",
    [
        lambda rows: rows.filter(pl.col("antecedent").list.len() > 0),
        lambda rows: pl.concat([rows, rows]),
        lambda rows: rows.with_columns(consequent=pl.col("consequent").list.head(0)),
        lambda rows: rows.with_columns(weight=None),
    ],
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    about = {"basketry": pl.read_parquet_metadata(SAVED)["basketry"]}
    damage(pl.read_parquet(SAVED)).write_parquet(path := tmp_path / "a.parquet", metadata=about)
    with pytest.raises(bk.DataError, match="Cannot read recommender rules"):
        bk.Recommender(path)


def test_very_long_baskets_get_only_pairs_unless_more_is_asked_for(caplog, monkeypatch):
    monkeypatch.setattr("basketry.mining.allowance._SLOW_SCAN", 0)
    monkeypatch.setattr("basketry.mining.allowance._SHORT", 0)
    data = bk.load([range(first, first + 250) for first in range(8)], layout="baskets")
    with caplog.at_level("INFO", "basketry"):
        assert bk.Recommender(data).rules.settings["max_size"] == 2
    assert "max_size=2" in caplog.text
    assert bk.Recommender(data, max_size=3).rules.settings["max_size"] == 3
