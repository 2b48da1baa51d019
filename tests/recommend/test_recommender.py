import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from tests.recommend.naive_suggestions import popular_among, popular_in, suggest
from tests.support import TEA_ROOM, random_baskets, small_baskets

COLUMNS = ["item", "score", "antecedent", "count", "antecedent_count"]
small_carts = st.lists(st.lists(st.sampled_from("abcdefghz"), max_size=7), min_size=1, max_size=5)


def check(recommender, rules, popular, carts, k):
    expected = [suggest(rules, popular, cart, k) for cart in carts]
    assert [recommender.recommend(cart, k)[COLUMNS].rows() for cart in carts] == expected
    assert recommender.recommend_all(carts, k)[["cart", "rank", *COLUMNS]].rows() == [
        (cart, rank, *row)
        for cart, rows in enumerate(expected, 1)
        for rank, row in enumerate(rows, 1)
    ]


def check_mined(baskets, carts, k, max_size, threads=None):
    rules = bk.rules(baskets, min_count=2, max_size=max_size, max_consequent=1)
    check(bk.Recommender(rules, threads=threads), list(rules), popular_among(rules), carts, k)


@given(small_baskets, small_carts, st.integers(1, 9))
def test_rules_of_one_item_are_popularity(baskets, carts, k):
    check(bk.Recommender(baskets, max_size=1), [], popular_in(baskets), carts, k)


@given(small_baskets, small_carts, st.integers(1, 9), st.randoms(use_true_random=False))
def test_from_any_rules_it_equals_a_scan(baskets, carts, k, dice):
    every = bk.rules(baskets, min_count=1)
    rows = np.random.default_rng(dice.getrandbits(32)).permutation(len(every))
    some = every.take(rows[: dice.choice([1, 5, 50, 500])])
    single = [rule for rule in some if len(rule.consequent) == 1]
    check(bk.Recommender(some), single, popular_among(single), carts, k)


@pytest.mark.parametrize("threads", [1, 3])
def test_many_items_and_carts(threads):
    baskets = random_baskets(1, 600, 150, 6)
    carts = [*random_baskets(2, 200, 160, 2), list(range(140)), []]
    check_mined(baskets, carts, 7, 4, threads)


def test_carts_that_hold_much_of_the_catalogue():
    dice = np.random.default_rng(1)
    baskets = [
        np.flatnonzero(dice.random(14) < np.linspace(0.2, 0.95, 14)).tolist() for _ in range(80)
    ]
    for k in (2, 14):
        check_mined(baskets, baskets, k, 4)


def test_dense_carts_of_more_items_than_a_word_has_bits():
    dice = np.random.default_rng(1)
    baskets = [np.flatnonzero(dice.random(90) < 0.6).tolist() for _ in range(40)]
    check_mined(baskets, baskets, 90, 2)


def test_rules_that_were_recounted_to_nothing():
    rules = bk.recount(bk.rules(TEA_ROOM, min_count=1, max_consequent=1), [["tea"], ["milk"]])
    check(bk.Recommender(rules), list(rules), popular_among(rules), [*TEA_ROOM, {"jam"}], 3)


def test_the_measures_are_those_of_the_rule():
    recommender = bk.Recommender(random_baskets(1, 300, 20, 4))
    rules = recommender.rules.to_polars().with_columns(item=pl.col("consequent").list.first())
    found = recommender.recommend([1, 2, 3])
    columns = found.drop("score").columns
    assert set(map(str, found[columns].rows())) <= set(map(str, rules[columns].rows()))


def test_items_go_by_key_or_label_however_they_are_spelled(caplog):
    lines = pl.DataFrame(
        {"o": [1, 1, 2, 2, 3, 3], "i": [7, 8, 7, 8, 9, 6], "l": ["café", "jam"] * 2 + [None] * 2}
    )
    recommender = bk.Recommender(lines, basket="o", item="i", label="l")
    expected = recommender.recommend([7], 2)
    assert expected["item", "label", "antecedent", "antecedent_labels"].rows() == [
        (8, "jam", [7], ["café"]),
        (6, "6", [], []),
    ]
    for cart in (7, "7", [7.0, None], np.array([7]), {" cafe\u0301 "}, ["7", "café"] * 50):
        assert recommender.recommend(cart, 2).equals(expected)
    assert not caplog.text
    assert recommender.recommend(["café", "tea"], 2).equals(expected)
    assert "1 unknown item: 'tea'" in caplog.text


def test_carts_keep_their_ids():
    recommender = bk.Recommender(TEA_ROOM, max_size=1)
    lines = pl.DataFrame({"id": [70, 70, 30], "day": ["a", "a", "b"], "x": ["tea", "jam", "jam"]})
    found = recommender.recommend_all(lines, 1, basket="id", item="x")
    assert sorted(found["cart", "item"].rows()) == [(30, "tea"), (70, "scone")]
    found = recommender.recommend_all(lines, 1, basket=["id", "day"], item="x")
    assert sorted(found["cart"]) == ["30 / b", "70 / a"]
    assert recommender.recommend_all([]).schema == recommender.recommend_all([["tea"]]).schema


@pytest.mark.parametrize("ending", ["parquet", "csv", "csv.gz", "jsonl", "xlsx"])
def test_saved_rules_suggest_the_same(ending, tmp_path):
    baskets = random_baskets(3, 200, 20, 4)
    rules = bk.rules(baskets, min_count=4, max_consequent=1)
    rules.write(path := tmp_path / f"rules.{ending}")
    for again in map(bk.Recommender, (bk.read_rules(path), path)):
        assert again.recommend_all(baskets).equals(bk.Recommender(rules).recommend_all(baskets))


def test_stock_that_never_sold_is_passed_over(caplog):
    found = bk.Recommender(TEA_ROOM, consequent=["soap", "scone"]).recommend("tea")
    assert found["item"].to_list() == ["scone"]
    assert "1 unknown item among those to suggest: 'soap'" in caplog.text
    lines = pl.DataFrame({"o": 1, "i": ["a", "b", "c"], "l": ["tea", "tea", "jam"]})
    with pytest.raises(bk.OptionError, match="several items are called 'tea'"):
        bk.Recommender(lines, basket="o", item="i", label="l", consequent=["tea", "jam"])


@pytest.mark.parametrize(("cart", "told"), [("a, b", True), ("a b", True), ("a,c", False)])
def test_several_items_in_one_text(cart, told, caplog):
    bk.Recommender([["a", "b", "c", "a,c"]] * 2).recommend(cart)
    assert ("as a list" in caplog.text) == told


def test_only_the_allowed_items_are_suggested():
    for source in (TEA_ROOM, bk.rules(TEA_ROOM, min_count=1)):
        found = bk.Recommender(source, consequent="scone").recommend_all([["tea"], [], ["scone"]])
        assert found["cart", "item"].rows() == [(1, "scone"), (2, "scone")]


def test_it_can_be_pickled_and_shared_between_threads():
    baskets = random_baskets(1, 300, 40, 5)
    recommender = bk.Recommender(baskets)
    copy = pickle.loads(pickle.dumps(recommender))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda cart: copy.recommend(cart).rows(), baskets))
    assert found == [recommender.recommend(cart).rows() for cart in baskets]


def test_why_lists_the_given_rules_that_apply():
    recommender = bk.Recommender(bk.rules(random_baskets(1, 300, 12, 5), min_count=2))
    best = recommender.recommend([1, 2, 3], 1)
    reasons = recommender.why([1, 2, 3], best["item"][0])
    assert reasons.head(1).equals(best)
    assert reasons["score"].is_sorted(descending=True)
    assert sorted(map(len, reasons["antecedent"])) == [0, 1, 1, 1, 2, 2, 2, 3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bk.Recommender(TEA_ROOM).recommend(["tea"], 0), "k must be"),
        (lambda: bk.Recommender(TEA_ROOM).recommend([["tea"]]), "not the list"),
        (lambda: bk.Recommender(TEA_ROOM).recommend_all(["tea", "jam"]), "bare string"),
        (lambda: bk.Recommender(TEA_ROOM).recommend_all(TEA_ROOM, weight=[1] * 4), "to carts"),
        (lambda: bk.Recommender(TEA_ROOM, consequent="tee"), "Did you mean 'tea'"),
        (lambda: bk.Recommender(TEA_ROOM).why("tea", "jan"), "Did you mean 'jam'"),
        (lambda: bk.Recommender(TEA_ROOM).why("tea", "tea"), "is in the cart"),
        (lambda: bk.Recommender(TEA_ROOM).write("saved.csv"), "must end in .parquet"),
        (lambda: bk.Recommender(TEA_ROOM, in_order=True), "whose order is known"),
        (lambda: bk.Recommender(bk.rules(TEA_ROOM), in_order=True), "already mined"),
        (lambda: bk.Recommender(TEA_ROOM, min_lift=2), "no option 'min_lift'"),
        (lambda: bk.Recommender(bk.itemsets(TEA_ROOM, min_count=1)), "not itemsets"),
        (lambda: bk.Recommender(bk.rules(TEA_ROOM), min_count=2), "already mined"),
        (lambda: bk.Recommender(bk.rules(TEA_ROOM), item="x"), "already mined"),
        (lambda: bk.Recommender(TEA_ROOM, max_memory="1MB").recommend_all([[]] * 9999), "too many"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(bk.BasketryError, match=message):
        call()


@pytest.mark.parametrize("verb", [bk.Recommender, bk.evaluate, bk.related])
def test_items_that_imply_others_are_refused(verb):
    with pytest.raises(bk.OptionError, match="plain items"):
        verb([["tea", "jam"], ["tea"]], hierarchy={"tea": "drinks"})


def test_it_says_which_items_are_never_suggested(caplog):
    rules = bk.rules(TEA_ROOM, min_count=1, consequent="scone")
    recommender = bk.Recommender(rules, consequent=["scone", "jam"])
    assert "No rule leads to 'jam'," in caplog.text
    with pytest.raises(bk.OptionError, match="'jam' is not among the items"):
        recommender.why("tea", "jam")


def test_a_shared_label_in_a_cart_is_explained(caplog):
    lines = pl.DataFrame({"o": [1, 1], "i": ["a", "b"], "name": "voucher"})
    bk.Recommender(lines, basket="o", item="i", label="name").recommend("voucher")
    assert "Several items are called 'voucher'" in caplog.text


def test_mistakes_with_a_saved_file(tmp_path):
    bk.Recommender(TEA_ROOM * 9).write(path := tmp_path / "shop.parquet")
    with pytest.raises(bk.DataError, match="Give it to Recommender"):
        bk.related(path)
    with pytest.raises(bk.OptionError, match="to a saved recommender"):
        bk.Recommender(path, min_count=5)
    pl.read_parquet(path).write_parquet(again := tmp_path / "again.parquet")
    with pytest.raises(bk.DataError, match="without its metadata"):
        bk.Recommender(again)
