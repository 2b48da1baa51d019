import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from tests import naive_tables as naive
from tests.mining.test_tables import counts_of, limits
from tests.support import ALGORITHMS, baskets_of, found_sets, public, small_baskets

NODES = "abcdefghWXYZ"
# A parent comes later than its child, so there is no cycle. An item may have several.
edges = st.lists(
    st.lists(st.sampled_from(NODES), min_size=2, max_size=2, unique=True).map(
        lambda pair: sorted(pair, key=NODES.index)
    ),
    max_size=10,
).map(lambda pairs: [("a", "W"), *map(tuple, pairs)])
NONE = "(no category)"
SHOP = [["cola", "tea"], ["juice", "bread"], ["tea"], ["soap"]]


def as_frame(pairs):
    return pl.DataFrame(pairs, ["child", "parent"], orient="row")


def parents_of(pairs):
    return {child: [p for c, p in pairs if c == child] for child, _ in pairs}


def extended(baskets, parents):
    return [{a for item in b for a in (item, *naive.ancestors(parents, item))} for b in baskets]


@given(small_baskets, edges, limits, st.sampled_from(ALGORITHMS))
def test_rules_follow_the_definitions(baskets, pairs, options, algorithm):
    baskets, parents = [*baskets, list("abcdefgh")], parents_of(pairs)
    data, full = bk.load(baskets, hierarchy=as_frame(pairs)), extended(baskets, parents)
    assert baskets_of(data) == full
    holders = {item: {at for at, b in enumerate(full) if item in b} for item in set().union(*full)}

    def clash(one, other):
        return one in naive.ancestors(parents, other) or other in naive.ancestors(parents, one)

    sets = naive.itemsets(holders, clash, options["min_count"], len(NODES))
    found = bk.itemsets(data, min_count=options["min_count"], algorithm=algorithm)
    assert found_sets(found) == {items: len(rows) for items, rows in sets.items()}
    assert bk.count_itemsets(data, min_count=options["min_count"]) == len(sets)
    with_w = bk.itemsets(data, min_count=options["min_count"], containing="W")
    assert found_sets(with_w).keys() == {items for items in sets if "W" in items}
    rows = set(range(len(baskets)))
    wanted = naive.rules(holders, clash, lambda _: rows, lambda _: [], **options)
    assert counts_of(bk.rules(data, algorithm=algorithm, **options)) == wanted


@settings(max_examples=30)
@given(small_baskets, edges)
def test_results_bring_their_hierarchy_to_new_baskets(baskets, pairs):
    mined = bk.itemsets([["a", "b"], ["a", "c"]], hierarchy=as_frame(pairs), min_count=1)
    full = [set(basket) for basket in baskets]
    parents = {}
    for child, parent in mined.lists.table.ancestors.rows():
        parents.setdefault(child, []).append(parent)
    for items, count in found_sets(bk.recount(mined, baskets)).items():
        assert count == sum(set(items) <= basket for basket in extended(full, parents))


@pytest.mark.parametrize(
    "hierarchy",
    [
        {"cola": "cold", "juice": "cold", "tea": "hot", "cold": "drinks", "hot": "drinks"},
        {"cold": ["cola", "juice"], "hot": ["tea"], "drinks": ["cold", "hot"]},
        {"drinks": {"cold": ["cola", "juice"], "hot": {"tea"}}},
        "child,parent\ncola,cold\njuice,cold\ntea,hot\ncold,drinks\nhot,drinks\n",
        "cola,cold,drinks\njuice,cold,drinks\ntea,hot,drinks\n",
        "List\n\nDept;Aisle;Item\ndrinks;cold;cola\n;;\ndrinks;cold; juice\ndrinks;hot;tea\n",
    ],
)
def test_every_form_gives_the_same_levels(hierarchy, file):
    hierarchy = file(hierarchy) if isinstance(hierarchy, str) else hierarchy
    data = bk.load(SHOP, hierarchy=hierarchy)
    assert baskets_of(data)[:2] == [
        {"cola", "tea", "cold", "hot", "drinks"},
        {"juice", "bread", "cold", "drinks"},
    ]
    assert "Kept 2 items that the hierarchy lacks: 'bread', 'soap'." in data.notes
    rolled = [baskets_of(bk.load(SHOP, hierarchy=hierarchy, level=level)) for level in (1, 2, 9)]
    assert rolled[0] == [{"cold", "hot"}, {"cold", NONE}, {"hot"}, {NONE}]
    assert rolled[1] == rolled[2] == [{"drinks"}, {"drinks", NONE}, {"drinks"}, {NONE}]


def test_categories_that_share_a_name_stay_apart():
    levels = pl.DataFrame(
        [("tea", "tea", "food"), ("bread", "other", "food"), ("soap", "other", "home")],
        ["item", "aisle", "department"],
        orient="row",
    )
    data = bk.load(SHOP, hierarchy=levels, exclude=["cola", "juice"])
    assert baskets_of(data)[1:] == [
        {"bread", "other (aisle in food)", "food"},
        {"tea", "tea (aisle)", "food"},
        {"soap", "other (aisle in home)", "home"},
    ]


def test_integers_stay_integers_if_their_categories_are():
    assert baskets_of(bk.load([[1, 2]], hierarchy={1: 10})) == [{1, 2, 10}]
    mixed = bk.itemsets([[1, 2]], hierarchy={1: "odd"}, min_count=1)
    assert found_sets(bk.recount(mixed, [[1], [1, 2]]))["2", "odd"] == 1


def test_a_category_of_a_column_is_counted_where_that_is_known():
    frame = pl.DataFrame({"job": ["nurse", "vet", None, "cook"], "sex": ["f", "f", "f", "m"]})
    hierarchy = {"care": ["job=nurse", "job=vet"]}
    rules = bk.rules(frame, layout="table", hierarchy=hierarchy, min_count=2)
    assert counts_of(rules) == {
        (("sex=f",), ("care",)): (2, 2, 2, 3),
        (("care",), ("sex=f",)): (2, 2, 3, 4),
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hierarchy": {"tea": "hot", "hot": "drinks", "drinks": "tea"}}, "has a cycle: '"),
        ({"hierarchy": {"tea": "tea"}}, "has a cycle"),
        ({"hierarchy": {"fish": "food"}}, "has none of the items"),
        ({"hierarchy": {"tea": ["hot", "drinks"]}}, "no item has a category"),
        ({"hierarchy": {"tea": "hot"}, "level": "aisle"}, "number of steps"),
        ({"hierarchy": {"tea": "hot"}, "kind": "closed"}, "not defined over"),
        ({"hierarchy": 3}, "takes a file or a frame"),
        ({"level": 1}, "goes with hierarchy="),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(bk.BasketryError, match=message):
        bk.itemsets(SHOP, min_count=1, **options)


def test_groceries_give_rules_across_levels_and_no_trivial_one():
    levels = pl.read_csv(public("groceries_hierarchy.csv"))
    data = bk.load(public("groceries.csv"), hierarchy=public("groceries_hierarchy.csv"))
    rules = counts_of(bk.rules(data, min_support=0.01, min_confidence=0.5))
    assert (("yogurt",), ("fruit and vegetables",)) in rules
    assert {"sausage", "sausage (level2)"} <= set(data.items)
    items = set(data.items)
    related = set()
    for row in levels.rows():
        names = [row[0].strip()]
        for level, name in zip(levels.columns[1:], row[1:], strict=True):
            names.append(f"{name} ({level})" if f"{name} ({level})" in items else name)
        related |= {(a, b) for a in names for b in names if a != b}
    assert not any(
        (a, b) in related for left, right in rules for a in left + right for b in left + right
    )


def test_of_order_lines_only_what_goes_with_the_product_is_a_level():
    lines = pl.DataFrame({"order": range(80)}).select(
        "order",
        product=pl.format("p{}", pl.col("order") % 8),
        day=pl.format("day {}", pl.col("order") % 7),
        aisle=pl.format("aisle {}", pl.col("order") % 2),
    )
    assert baskets_of(bk.load([["p1"]], hierarchy=lines)) == [{"p1", "aisle 1"}]


def test_a_cycle_is_named_without_what_hangs_from_it():
    links = {"tea": "hot", "hot": "drinks", "drinks": "food", "food": "hot"}
    with pytest.raises(bk.DataError, match="cycle: 'drinks' → 'food' → 'hot' → 'drinks'"):
        bk.load([["tea"]], hierarchy=links)
