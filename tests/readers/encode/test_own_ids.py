"""A mapping's keys and a Series' index are the ids of their baskets."""

from datetime import date

import pandas as pd
import pytest

import basketry as bk
from tests.support import TEA_ROOM, baskets_of

CARTS = [["tea"], [], ["tea", "jam"], ["jam"]]


@pytest.mark.parametrize(
    ("keys", "shown"),
    [
        (["y", "x", "z", "a"], None),
        (["NULL", " x", "x", ""], None),
        (["café", "cafe\u0301", "nan", "\\N"], None),
        ([7, 0, -1, 2**53 + 1], None),
        ([date(2024, 1, day) for day in (4, 3, 2, 1)], None),
        ([1, "1", None, 2.5], ["1", "1", "None", "2.5"]),
        ([("a", 1), ("a", 2), ("b", 1), ("b", 2)], ["a / 1", "a / 2", "b / 1", "b / 2"]),
        ([2**70, 1, 2, 3], [str(2**70), "1", "2", "3"]),
    ],
)
@pytest.mark.parametrize("as_series", [False, True])
def test_carts_go_by_their_keys(keys, shown, as_series):
    carts = pd.Series(CARTS, keys) if as_series else dict(zip(keys, CARTS, strict=True))
    recommender = bk.Recommender(TEA_ROOM)
    found, numbered = recommender.recommend_all(carts, k=1), recommender.recommend_all(CARTS, k=1)
    assert found["cart"].to_list() == (shown or keys)
    assert found.drop("cart").equals(numbered.drop("cart"))


def test_explain_names_the_keys():
    found = bk.explain(dict(zip("wxyz", CARTS, strict=True)), "tea -> jam")
    assert (list(found.baskets), list(found.exceptions)) == (["y"], ["w"])


def test_ids_stay_with_their_baskets(monkeypatch):
    monkeypatch.setattr("basketry.readers.formats.frames.batch_rows", lambda columns: 3)
    for carts in (dict(zip("wxyz", CARTS, strict=True)), pd.Series(CARTS, list("wxyz"))):
        data = bk.load(carts, weight=[0, 1, 1, 2], max_basket_size=1)
        assert (data.ids.to_list(), baskets_of(data)) == (["x", "z"], [set(), {"jam"}, {"jam"}])
    joined = pd.Series(["a;b", "c", "", "a"], list("wxyz"), name="cart")
    data = bk.load(joined, item="cart", item_separator=";", where="cart LIKE 'a%'")
    assert (data.ids.to_list(), baskets_of(data)) == (["w", "z"], [{"a", "b"}, {"a"}])
    many = {f"cart {at}": [str(at)] for at in range(3000)}
    assert bk.load(many).ids.to_list() == list(many)


def test_which_index_is_meaningful():
    assert bk.load(pd.Series(CARTS)).ids is None
    assert bk.load(pd.Series(CARTS)[2:]).ids.to_list() == [2, 3]
    assert bk.load(pd.Series(CARTS).rename_axis("who")).ids.to_list() == [0, 1, 2, 3]
    assert bk.load(pd.Series(CARTS, list("aabb"))).ids.to_list() == list("aabb")
    lines = pd.Series(["tea", "jam", "tea"], pd.Index([5, 5, 6], name="Order"), name="Product")
    assert bk.load(lines).ids.to_list() == [5, 6]
    assert len(bk.load({})) == 0
