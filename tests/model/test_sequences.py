"""Putting baskets in order."""

from itertools import pairwise

import polars as pl
import pytest

import basketry as bk
from basketry.model.sequences import sequences_of

LOG = '10.0.0.{} - - [01/Mar/2024:10:00:{:02} +0000] "GET {} HTTP/1.1" 200 5 "-" "Mozilla/5.0"\n'


def listed(data):
    database = sequences_of(data)
    keys, (offsets, codes) = database.elements.table.keys.to_list(), database.elements.arrays
    elements = [sorted(keys[code] for code in codes[a:b]) for a, b in pairwise(offsets)]
    return [elements[a:b] for a, b in pairwise(database.starts)]


def orders(**options):
    lines = [
        (1, "ann", "2024-03-05", "jam"),
        (2, "bob", "2024-03-05", "tea"),
        (3, "ann", "2024-03-01", "tea"),
        (4, "ann", "2024-03-05", "bun"),
        (4, "ann", "2024-03-05", "jam"),
        (5, None, "2024-03-02", "tea"),
        (6, "bob", None, "jam"),
    ]
    frame = pl.DataFrame(lines, ["order", "who", "day", "item"], orient="row")
    return bk.load(frame, basket="order", item="item", customer="who", time="day", **options)


def test_baskets_of_one_customer_and_time_are_one_element(caplog):
    assert listed(orders()) == [[["tea"], ["bun", "jam"]], [["tea"]]]
    assert "Left out 1 basket with no customer." in caplog.messages
    assert "Left out 1 basket with no time." in caplog.messages


def test_an_element_with_nothing_left_is_none():
    assert listed(orders(exclude="tea")) == [[["bun", "jam"]], []]


def test_a_session_keeps_the_order_of_its_pages(tmp_path):
    requests = [(1, 9, "/a"), (2, 2, "/b"), (1, 1, "/a"), (1, 5, "/c"), (1, 5, "/b")]
    (log := tmp_path / "access.log").write_text("".join(LOG.format(*r) for r in requests))
    data = bk.load(log, layout="weblog")
    assert listed(data) == [[["/a"], ["/b", "/c"], ["/a"]], [["/b"]]]
    assert (sequences_of(data).times % 60_000_000 // 10**6).tolist() == [1, 5, 9, 2]


def test_the_order_within_baskets_survives_each_transform(tmp_path):
    (path := tmp_path / "a.txt").write_text("2 -1 3 1 -1 2 -1 -2\n-2\n3 -1 -1 3 3 -1 -2\n")
    kinds = {"1": "odd", "2": "even", "3": "odd"}
    assert listed(bk.load(path)) == [[["2"], ["1", "3"], ["2"]], [], [["3"], ["3"]]]
    assert listed(bk.load(path, exclude="2")) == [[["1", "3"]], [], [["3"], ["3"]]]
    assert listed(bk.load(path, max_basket_size=1)) == [[], [["3"], ["3"]]]
    assert listed(bk.load(path, hierarchy=kinds, level=1))[0] == [["even"], ["odd"], ["even"]]
    assert listed(bk.load(path, hierarchy=kinds, exclude="3"))[0][1] == ["1", "odd"]


def test_baskets_with_no_order_are_refused():
    with pytest.raises(bk.OptionError, match="customer= and time="):
        sequences_of(bk.load([["tea"]]))


VISITS = pl.DataFrame({"o": [1, 2], "who": "ann", "at": [1, 2], "what": ["a → b", "c"]})
COLUMNS = {"item": "what", "customer": "who", "time": "at"}


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (VISITS, {"item": "what", "basket": "o", "customer": "who"}, "says when, with time="),
        (VISITS, {"item": "what", "basket": "o", "time": "at"}, "says who bought, with customer="),
        (VISITS, {"item": "what", "customer": "who"}, "with customer= and time="),
        (VISITS.clear(), COLUMNS, "no baskets"),
        ([], {"layout": "sequences"}, "no baskets"),
        ([[["a"], ["b"]]], {}, "layout='sequences'"),
        (VISITS, {**COLUMNS, "max_gap": "3M"}, "months and years vary"),
        (VISITS, {**COLUMNS, "max_span": "1 year"}, "months and years vary"),
    ],
)
def test_a_refusal_names_what_is_lacking(data, options, words):
    with pytest.raises(bk.BasketryError, match=words):
        bk.sequences(data, top=1, **options)


def test_times_in_an_spmf_file_are_named(tmp_path):
    (tmp_path / "timed.txt").write_text("<0> 1 -1 <1> 2 -1 -2\n")
    with pytest.raises(bk.DataError, match="line 1: SPMF's times"):
        bk.sequences(tmp_path / "timed.txt", top=1)


def test_sequences_with_no_second_element_get_a_notice(caplog):
    assert '"a → b" → c' in str(bk.sequences(VISITS, min_count=1, **COLUMNS))
    assert "Nothing comes after" not in caplog.text
    bk.sequences(VISITS, min_count=1, basket="who", **COLUMNS)
    assert "Nothing comes after" in caplog.text
