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
