import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.recommend import cosine, evaluate, trials
from tests.recommend.naive_suggestions import cosine_sums, popular_among, popular_in, suggest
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
    made, hide = [], evaluate.hide_items
    monkeypatch.setattr(evaluate, "hide_items", lambda *a: made.append(hide(*a)) or made[0])
    rules = bk.rules(train, min_count=9, max_size=3, max_consequent=1)
    scores = by_method(bk.evaluate(train, test=test, k=3, rules=rules if own_rules else None))

    carts, keys = made[0].carts, made[0].carts.table.keys
    carts = [keys.gather(codes).to_list() for codes in np.split(carts.codes, carts.offsets[1:-1])]
    hidden = keys.gather(made[0].hidden).to_list()
    wholes = [sorted([*cart, item]) for cart, item in zip(carts, hidden, strict=True)]
    assert wholes == [sorted(set(basket)) for basket in test if len(set(basket)) > 1]
    popular, rules = popular_in(train), list(rules)
    learned, bestsellers = bk.Recommender(train), sorted(popular, key=lambda i: (-popular[i][0], i))
    suggested = {
        "rules": [
            [row[0] for row in suggest(rules, popular_among(rules), cart, 3)]
            if own_rules
            else learned.recommend(cart, 3)["item"].to_list()
            for cart in carts
        ],
        "popularity": [[row[0] for row in suggest([], popular, cart, 3)] for cart in carts],
    }
    for method, lists in suggested.items():
        ranks = [s.index(item) + 1 for s, item in zip(lists, hidden, strict=True) if item in s]
        row = scores[method]
        assert row["trials"] == len(carts)
        assert (
            row["hit_rate_low"] < row["hit_rate"] == len(ranks) / len(carts) < row["hit_rate_high"]
        )
        assert row["reciprocal_rank"] == pytest.approx(sum(1 / r for r in ranks) / len(carts))
        assert row["coverage"] == len({item for s in lists for item in s}) / len(popular)
        assert row["bestseller_share"] == np.mean([i in bestsellers[:3] for s in lists for i in s])


def test_with_times_it_tests_on_the_latest_baskets(caplog):
    """Tea went with jam for 80 days, and with milk since. The lines are in no order."""
    orders = np.random.default_rng(1).permutation(100).repeat(2)
    items = np.where(np.arange(200) % 2, "tea", np.where(orders < 80, "jam", "milk"))
    lines = pl.DataFrame({"o": orders, "i": items, "day": pl.Series(orders).cast(pl.Date)})
    assert bk.evaluate(lines, basket="o", item="i", k=2)["hit_rate"][0] == 1
    assert bk.evaluate(lines, basket="o", item="i", time="day", k=2)["hit_rate"][0] < 0.7
    assert "Learning from 80 baskets, and testing on 20 later ones" in caplog.text


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 3)), min_size=2), st.integers(1, 4))
def test_no_basket_to_learn_from_is_as_late_as_one_to_test_on(baskets, most):
    rows = [(o, i, day) for o, (day, size) in enumerate(baskets) for i in range(size)]
    lines = pl.DataFrame(rows, ["o", "i", "day"], orient="row").cast({"day": pl.Date})
    data = bk.load(lines, basket="o", item="i", time="day")
    times = data.attribute("time")
    if times.n_unique() == 1 and data.lists.longest > 1:
        with pytest.raises(bk.DataError, match="No basket is later"):
            bk.evaluate(data)
        return
    tested, train = trials.hold_out(data, 0.2, most, np.random.default_rng(1))
    assert len(tested) <= most
    assert all(time > train.attribute("time").max() for time in times.gather(tested))


@pytest.mark.parametrize("habits", [False, True])
def test_intervals_hold_the_true_rate_however_alike_a_customers_trials_are(habits):
    dice, held, plain = np.random.default_rng(1), [], []
    for _ in range(400):
        customers = np.repeat(np.arange(150), dice.geometric(0.1, 150))
        rates = dice.beta(0.3, 0.7, 150) if habits else np.full(150, 0.3)
        hits = dice.random(len(customers)) < rates[customers]
        for known, found in (customers, held), (None, plain):
            low, high = evaluate.interval(hits, known)
            found.append(low <= 0.3 <= high)
    assert 0.92 <= np.mean(held) <= 0.98
    assert (np.mean(plain) < 0.7) == habits


def test_repeat_buyers_widen_the_intervals():
    habits = random_baskets(1, 20, 12, 4)
    rows = [(o, item, o % 20) for o in range(2000) for item in habits[o % 20][:2]]
    lines = pl.DataFrame(rows, ["o", "i", "who"], orient="row")
    plain, wide = (bk.evaluate(lines, basket="o", item="i", customer=c, k=1) for c in (None, "who"))
    assert plain["hit_rate"].equals(wide["hit_rate"])
    assert (wide["hit_rate_low"] < plain["hit_rate_low"] - 0.02).all()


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
