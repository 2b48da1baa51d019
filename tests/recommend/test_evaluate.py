import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.recommend import cosine, evaluate
from tests.recommend.naive_suggestions import cosine_sums, popular_in, suggest
from tests.support import TEA_ROOM, baskets_of, public, random_baskets, small_baskets


def by_method(scores):
    return {row["method"]: row for row in scores.iter_rows(named=True)}


@given(small_baskets, st.integers(1, 9), st.sampled_from([0, 20, 1000]), st.booleans())
def test_cosine_equals_its_definition(baskets, k, most, weighted):
    data = bk.load(baskets, weight=range(1, len(baskets) + 1) if weighted and baskets else None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cosine, "_MOST_COSINES", most)
        found = cosine.by_cosine(data, data.lists, k)
    for cart, codes in list(zip(baskets, found, strict=True))[:5]:
        sums = cosine_sums(baskets_of(data), set(cart))
        items = data.items.gather(codes[codes >= 0]).to_list()
        assert len(set(items)) == len(items)
        assert [sums[i] for i in items] == pytest.approx(sorted(sums.values(), reverse=True)[:k])


@pytest.mark.parametrize("own_rules", [False, True])
def test_the_scores_equal_their_definitions(own_rules, monkeypatch):
    train, test = random_baskets(1, 150, 20, 4), random_baskets(1, 60, 23, 4)
    made, hide = [], evaluate._hide
    monkeypatch.setattr(evaluate, "_hide", lambda *a: made.append(hide(*a)) or made[0])
    rules = bk.rules(train, min_count=9 if own_rules else 2, max_size=3, max_consequent=1)
    scores = by_method(bk.evaluate(train, test=test, k=3, rules=rules if own_rules else None))

    carts, keys = made[0].carts, made[0].carts.table.keys
    carts = [keys.gather(codes).to_list() for codes in np.split(carts.codes, carts.offsets[1:-1])]
    hidden = keys.gather(made[0].hidden).to_list()
    wholes = [sorted([*cart, item]) for cart, item in zip(carts, hidden, strict=True)]
    assert wholes == [sorted(set(basket)) for basket in test if len(set(basket)) > 1]
    popular, rules = popular_in(train), list(rules)
    ours = {r.consequent[0]: popular[r.consequent[0]] for r in rules} if own_rules else popular
    for method, knowledge in {"rules": (rules, ours), "popularity": ([], popular)}.items():
        lists = [[row[0] for row in suggest(*knowledge, cart, 3)] for cart in carts]
        ranks = [s.index(item) + 1 for s, item in zip(lists, hidden, strict=True) if item in s]
        row = scores[method]
        assert row["trials"] == len(carts)
        assert (
            row["hit_rate_low"] < row["hit_rate"] == len(ranks) / len(carts) < row["hit_rate_high"]
        )
        assert row["reciprocal_rank"] == pytest.approx(sum(1 / r for r in ranks) / len(carts))
        assert row["coverage"] == len({item for s in lists for item in s}) / len(popular)


def test_held_out_baskets_teach_nothing(caplog):
    scores = bk.evaluate([[2 * at, 2 * at + 1] for at in range(100)] + [[0]] * 50, min_count=1)
    assert scores["hit_rate", "trials"].rows() == [(0, 20)] * 3
    assert "Learning from 120 baskets" in caplog.text
    assert "100% were never seen" in caplog.text


def test_the_seed_alone_decides_the_draw():
    baskets = random_baskets(1, 500, 30, 4)
    scores = bk.evaluate(baskets, threads=1)
    assert scores.equals(bk.evaluate(baskets, threads=3))
    assert not scores.equals(bk.evaluate(baskets, seed=1))


def test_a_weight_is_so_many_copies():
    baskets, weights = random_baskets(1, 100, 20, 3), [at % 5 + 1 for at in range(100)]
    copies = [basket for basket, w in zip(baskets, weights, strict=True) for _ in range(w)]
    assert bk.evaluate(baskets, weight=weights).equals(bk.evaluate(copies))
    assert bk.evaluate(TEA_ROOM, weight=[10**11] * 4, max_trials=50)["trials"][0] == 50


def test_the_test_baskets_are_read_as_the_others(file):
    train = file("o,i\n1,a\n1,b\n1,bag\n1,box\n2,a\n2,b\n", "train.csv")
    test = file("o,i\n1,a\n1,bag\n2,a\n2,b\n2,bag\n3,a\n3,b\n3,c\n", "test.csv")
    options = {"basket": "o", "item": "i", "exclude": ["bag", "box"], "max_basket_size": 2}
    for source in (test, bk.load(test, basket="o", item="i")):
        scores = bk.evaluate(train, test=source, **options)
        assert scores["hit_rate", "trials"].rows() == [(1, 1)] * 3


@given(small_baskets)
def test_no_data_is_too_small(baskets):
    scores = bk.evaluate(baskets)
    tested = any(len(set(basket)) > 1 for basket in baskets)
    assert (scores["trials"] > 0).to_list() == [tested] * 3
    assert scores["hit_rate"].is_nan().to_list() == [not tested] * 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must be"),
        ({"seed": -1}, "seed must be"),
        ({"test_share": 20}, "a fraction"),
        ({"test_share": 0.1, "test": TEA_ROOM}, "not both"),
        ({"rules": "rules.csv", "test": TEA_ROOM}, "takes rules"),
        ({"max_memory": 10}, "too many"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(bk.BasketryError, match=message):
        bk.evaluate(TEA_ROOM, **options)


def test_own_rules_need_baskets_that_they_never_saw():
    with pytest.raises(bk.OptionError, match="never saw"):
        bk.evaluate(TEA_ROOM, rules=bk.rules(TEA_ROOM))


def test_own_rules_must_come_from_the_baskets_to_learn_from():
    baskets = random_baskets(1, 300, 20, 4)
    for seen, why in (baskets, "in 300 baskets, not in the 200"), (baskets[100:], "other baskets"):
        with pytest.raises(bk.DataError, match=why):
            bk.evaluate(baskets[:200], test=baskets[200:], rules=bk.rules(seen, min_count=9))


def test_it_tells_a_test_set_from_the_baskets_that_it_learned_from(caplog):
    bk.evaluate(TEA_ROOM, test=TEA_ROOM[:2])
    bk.evaluate(TEA_ROOM, test=TEA_ROOM[::-1])
    assert "testing on 2 of the test set." in caplog.text
    assert "testing on 3 of the same, so the scores are too high." in caplog.text


def test_msweb():
    train, test = public("msweb_train.csv.gz"), public("msweb_test.csv.gz")
    scores = by_method(bk.evaluate(train, test=test, basket="user", item="area"))
    assert scores["rules"]["hit_rate"] >= 0.65
    assert scores["popularity"]["hit_rate"] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("name", "options"),
    [("groceries.csv", {}), ("online_retail.csv.gz", {"basket": "InvoiceNo", "item": "StockCode"})],
)
def test_rules_do_no_worse_than_the_baselines(name, options):
    scores = bk.evaluate(public(name), **options)
    assert scores["hit_rate_high"][0] >= scores.select(pl.max("hit_rate")).item()
