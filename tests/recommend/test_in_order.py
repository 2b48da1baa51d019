"""The next page of a session."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from tests.recommend.naive_suggestions import add_up
from tests.recommend.test_learning import book_of
from tests.recommend.test_recommender import COLUMNS

LOG = Path(__file__).parents[2] / "src/basketry/examples/files/access.log"
elements = st.lists(st.sampled_from("abcde"), min_size=1, max_size=2, unique=True)
small_sessions = st.lists(st.lists(elements, min_size=1, max_size=7), min_size=1, max_size=12)


def loaded(sessions):
    return bk.load([[[page] for page in pages] for pages in sessions], layout="sequences")


def trail(session):
    return {*session[-1], *(f"earlier {page}" for pages in session[-4:-1] for page in pages)}


@given(small_sessions)
def test_rules_are_counted_in_steps_and_scores_are_their_sums(sessions):
    sessions = [*sessions, [["a"], ["b"]]]
    steps = [
        (trail(session[:at]), {*then} - {*now})
        for session in sessions
        for at, (now, then) in enumerate(pairwise(session), 1)
        if {*then} - {*now}
    ]
    data = bk.load(sessions, layout="sequences")
    recommender = bk.Recommender(data, in_order=True)
    book = book_of(recommender)
    for left, (page,), *counts in (rule[:6] for rule in book):
        after = [page in then for before, then in steps if before.issuperset(left)]
        assert counts == [sum(after), len(after), sum(page in s[1] for s in steps), len(steps)]
    expected = [row for session in sessions for row in add_up(book, trail(session), 3)]
    assert recommender.recommend_all(data, 3)[COLUMNS].rows() == expected


def test_order_matters_and_the_page_in_hand_is_never_suggested(tmp_path):
    sessions = [["home", "shop", "shop", "pay"], ["help", "shop", "help"]] * 50
    bk.Recommender(loaded(sessions), in_order=True).write(path := tmp_path / "next.parquet")
    recommender = bk.Recommender(path)

    def pages(*so_far):
        return recommender.recommend(so_far, 9)["item"].to_list()

    assert [pages("home")[0], pages("home", "shop")[0]] == ["shop", "pay"]
    assert pages("help", "shop")[0] == "help"
    assert sorted(pages("home", "shop")) == ["help", "home", "pay"]
    assert "shop" in pages("shop", "a new page")
    assert len(pages()) == 4
    found = recommender.recommend_all([["help", "shop"], ["shop", "home"]], 1)
    assert found["cart", "item"].rows() == [(1, "help"), (2, pages("shop", "home")[0])]
    with pytest.raises(bk.OptionError, match="A set has no order"):
        recommender.recommend({"home", "shop"})


def test_a_web_log():
    recommender = bk.Recommender(LOG, layout="weblog", in_order=True)
    for page in bk.load(LOG, layout="weblog").items:
        assert page not in recommender.recommend(page, 99)["item"]
    assert recommender.recommend_all(LOG, 1, layout="weblog").height == 12


@pytest.mark.parametrize("planted", [False, True])
def test_evaluate_finds_an_order_only_where_there_is_one(planted):
    walks = np.random.default_rng(1).integers(30, size=(1500, 4))
    walks = (walks[:, :1] + np.arange(4)) % 30 if planted else walks
    rules, popularity, _ = bk.evaluate(loaded(walks.tolist()), in_order=True, k=1)["hit_rate"]
    assert rules == 1 if planted else rules < 0.07
    assert popularity < 0.07


@pytest.mark.parametrize("page", ["/caf%C3%A9", "/café?ref=mail", "/caf%c3%a9;JSESSIONID=1"])
def test_a_page_may_be_given_as_it_was_requested(page):
    pages = bk.Recommender(loaded([["/", "/café", "/cart"]] * 9), in_order=True)
    assert pages.recommend(["/", page]).equals(pages.recommend(["/", "/café"]))
    assert pages.recommend_all([[page]]).equals(pages.recommend_all([["/café"]]))


def test_a_query_that_was_learned_is_kept():
    pages = bk.Recommender(loaded([["/é?a", "/x"], ["/é", "/y"]] * 9), in_order=True)
    assert pages.recommend("/%C3%A9?a", 1)["item"].to_list() == ["/x"]


def test_sessions_keep_their_own_ids():
    pages, sessions = (
        bk.Recommender(loaded(["abc"] * 9), in_order=True),
        {7: ["b"], 3: [], 5: ["a"]},
    )
    for given_as in sessions, pd.Series(sessions):
        found = pages.recommend_all(given_as, 1)
        assert found["cart"].to_list() == [7, 3, 5]
        assert found["item"][::2].to_list() == ["c", "b"]


def test_a_saved_one_takes_in_order_only_if_it_learned_so(tmp_path):
    sessions, path = loaded(["abc"] * 9), tmp_path / "pages.parquet"
    bk.Recommender(sessions, in_order=True).write(path)
    assert bk.Recommender(path, in_order=True).recommend("b", 1)["item"].to_list() == ["c"]
    bk.Recommender(sessions).write(path)
    with pytest.raises(bk.OptionError, match="a saved recommender with no order"):
        bk.Recommender(path, in_order=True)
