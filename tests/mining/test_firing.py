import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings

import basketry as bk
from tests.support import TEA_ROOM, random_baskets, small_baskets


def by_definition(sides, baskets):
    return [[set(side) <= set(basket) for side in sides] for basket in baskets]


@settings(max_examples=25)
@given(small_baskets, small_baskets)
def test_a_rule_fires_where_its_antecedent_is(old, new):
    rules, itemsets = (verb(old, min_count=2, max_size=3) for verb in (bk.rules, bk.itemsets))
    lefts, wholes = [rule.antecedent for rule in rules], [row.items for row in itemsets]
    assert bk.fires(rules, new).toarray().tolist() == by_definition(lefts, new)
    assert bk.fires(itemsets, new).toarray().tolist() == by_definition(wholes, new)


@pytest.mark.parametrize("threads", [1, 3])
def test_many_baskets_agree_with_the_counts(threads):
    baskets = random_baskets(0, 3001, 80, 5)
    rules = bk.rules(baskets, min_count=30, max_size=3).sort("lift")
    fires = bk.fires(rules, baskets, threads=threads)
    assert fires.has_canonical_format
    assert fires.sum(axis=0).tolist() == rules.counts["antecedent_count"].tolist()
    assert fires[-70:].toarray().tolist() == by_definition(
        [rule.antecedent for rule in rules], baskets[-70:]
    )


@pytest.mark.parametrize("suffix", [None, "parquet", "csv"])
def test_new_rows_need_neither_the_consequent_nor_the_same_values(suffix, tmp_path):
    old = {"age": [20, 35, 40, 70] * 5, "job": list("abba") * 5, "rich": list("nyyn") * 5}
    rules = bk.rules(old, layout="table", bins=[30, 50], consequent="rich=y", min_count=10)
    if suffix:
        rules.write(path := tmp_path / f"rules.{suffix}")
        rules = bk.read_rules(path)
    new = pl.DataFrame({"job": ["b", "new", None, "b"], "age": [30.0, 49.5, 50, None]})
    held = [{"age=[30..50)", "job=b"}, {"age=[30..50)"}, set(), {"job=b"}]
    fires = bk.fires(rules, new, layout="table" if suffix == "csv" else None)
    assert len(rules) == 3
    assert fires.toarray().tolist() == by_definition([rule.antecedent for rule in rules], held)


def test_categories_fire_for_their_members():
    drinks = {"tea": "drinks", "coffee": "drinks"}
    old = [["tea", "jam"], ["coffee", "jam"]]
    rules = bk.rules(old, hierarchy=drinks, antecedent="drinks", min_count=2)
    assert bk.fires(rules, [["coffee"], ["jam"]]).toarray().tolist() == [[True], [False]]

    table = {"drink": ["tea", "coffee"], "spread": ["jam", "jam"]}
    drinks = {f"drink={name}": "drinks" for name in drinks}
    rules = bk.rules(table, layout="table", hierarchy=drinks, antecedent="drinks", min_count=2)
    assert bk.fires(rules, {"drink": ["water", "tea"]}).toarray().tolist() == [[False], [True]]


def test_rows_are_in_the_order_of_the_ids():
    lines = pl.DataFrame({"order": [7, 3, 7, 5], "item": ["jam", "tea", "scone", "jam"]})
    new = bk.load(lines, basket="order", item="item")
    rules = bk.rules(TEA_ROOM, antecedent="jam", consequent="tea", min_count=2)
    firing = np.flatnonzero(bk.fires(rules, new).toarray())
    assert sorted(map(int, new.ids.gather(firing))) == [5, 7]


def test_what_is_refused():
    with pytest.raises(bk.OptionError, match="takes rules or itemsets"):
        bk.fires(TEA_ROOM, TEA_ROOM)
    baskets = bk.load([list("abcdef")] * 1000)
    with pytest.raises(bk.TooLargeError, match="fire 602,000 times"):
        bk.fires(bk.rules(baskets, min_count=1), baskets, max_memory="1MB")


FLAGS = [[True, False], ["True", "False"], ["TRUE", "FALSE"], [1, 0]]


@pytest.mark.parametrize("old", FLAGS)
def test_booleans_match_however_they_are_written(old):
    rules = bk.rules({"on": old, "y": ["a", "b"]}, layout="table", consequent="y=a", min_count=1)
    for yes, no in FLAGS:
        new = {"on": [no, yes, None], "y": ["a"] * 3}
        assert bk.fires(rules, new).toarray().tolist() == [[False], [True], [False]]
        assert bk.recount(rules, new)[0].count == 1


def test_numbers_that_became_text_fall_in_intervals_but_codes_stay_apart():
    old = {"age": [20, 40], "code": ["007", "x"], "y": ["a", "b"]}
    rules = bk.rules(old, layout="table", bins=[30], consequent="y=a", min_count=1, max_size=2)
    lefts = [rule.antecedent for rule in rules]
    assert sorted(lefts) == [["age<30"], ["code=007"]]
    for ages in (pl.Series(["25", "30", None], dtype=pl.Categorical), ["25", "old", "young"]):
        fires = bk.fires(rules, pl.DataFrame({"age": ages, "code": ["7", "x", "x"]}))
        assert fires.toarray().tolist() == by_definition(lefts, [{"age<30"}, {}, {}])


def test_a_column_that_is_named_otherwise_is_an_error():
    old = {"age": [20, 40], "y": ["a", "b"]}
    rules = bk.rules(old, layout="table", bins=[30], consequent="y=a", min_count=1)
    for new in ({"AGE": [20]}, bk.load({"years": [20]}, layout="table")):
        with pytest.raises(bk.DataError, match="no column for 'age<30'"):
            bk.fires(rules, new)
    with pytest.raises(bk.OptionError, match="bounds of your own, give those in bins="):
        bk.rules(old, layout="table", consequent="age>=33")


def test_with_no_horizon_the_last_moments_fire_too():
    log = {"layout": "events", "time": "at", "item": "event", "window": 5}
    old = pl.DataFrame({"at": [0, 3, 99], "event": ["hot", "fault", "end"]})
    rules = bk.rules(old, **log, horizon=5, onset=9, consequent="fault", min_count=1)
    now = pl.DataFrame({"at": [200, 201], "event": ["end", "hot"]})
    loaded = bk.load(now, **log, horizon=0)
    for fires in (bk.fires(rules, loaded), bk.fires(rules, now, **log, horizon="0s")):
        assert fires.toarray().tolist() == [[False], [True]]
    with pytest.raises(bk.DataError, match="would mean something else"):
        bk.recount(rules, loaded)
    with pytest.raises(bk.OptionError, match="above 0"):
        bk.evaluate(loaded, consequent="hot")
    with pytest.raises(bk.OptionError, match="None of these rules warns"):
        bk.evaluate(old, **log, rules=rules, consequent="hot")
