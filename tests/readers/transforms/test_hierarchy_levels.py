"""`level=`, columns that cut across each other, and several files."""

from itertools import permutations

import numpy as np
import polars as pl
import pytest

import basketry as bk
from tests.support import baskets_of, found_sets

NONE = "(no category)"
ORDERS = [["tea", "jam"], ["coffee", "scone"], ["rice", "soap"]]
BRANDS = """Product,Brand,Department
tea,own,drinks
coffee,national,drinks
jam,own,food
scone,national,food
rice,own,food
soap,national,home
"""
IDS = [[1, 3], [2, 4], [3]]
STORE = {
    "products.csv": "product_id,product_name,aisle_id,department_id\n"
    "1,Green tea,2,1\n2,Cola,1,1\n3,Jam,3,2\n4,Honey,3,2\n",
    "aisles.csv": "aisle_id,aisle\n1,cold\n2,hot\n3,spreads\n4,frozen\n",
    "departments.csv": "Department ID,department\n1,drinks\n2,food\n",
}
PLAIN_IDS = {
    "products.csv": "id,name,aisle_id\n1,Green tea,2\n2,Cola,1\n3,Jam,3\n4,Honey,3\n",
    "aisles.csv": "id,name,department_id\n1,cold,1\n2,hot,1\n3,spreads,2\n",
    "departments.csv": "id,name\n1,drinks\n2,food\n",
}


def written(file, texts):
    return [file(text, name) for name, text in texts.items()]


@pytest.mark.parametrize("seed", range(5))
def test_a_level_is_its_column_and_nothing_else(seed):
    dice, values = np.random.default_rng(seed), [None, "other", "p1", "p2", "x", "y"]
    columns = {name: [values[at] for at in dice.integers(6, size=30)] for name in "abc"}
    master = pl.DataFrame({"product": [f"p{at}" for at in range(30)], **columns})
    old, new = ([[f"p{at}" for at in row] for row in dice.integers(33, size=(40, 3))] for _ in "12")
    for level in columns:
        category = dict(master.select("product", level).rows())

        def by_hand(baskets, category=category):
            return [{category.get(item) or NONE for item in basket} for basket in baskets]

        data = bk.load(old, hierarchy=master, level=level)
        assert baskets_of(data) == by_hand(old)
        found = bk.itemsets(data, min_count=2)
        assert found_sets(found) == found_sets(bk.itemsets(by_hand(old), min_count=2))
        for counted in bk.recount(found, new), bk.recount(found, new, hierarchy=master):
            for items, count in found_sets(counted).items():
                assert count == sum(set(items) <= basket for basket in by_hand(new))


def test_a_brand_is_not_above_a_department(file):
    path = file(BRANDS)
    assert baskets_of(bk.load(ORDERS, hierarchy=path))[0] == {"tea", "jam", "own", "drinks", "food"}
    assert found_sets(bk.itemsets(ORDERS, hierarchy=path, min_count=2))["food", "own"] == 2
    assert baskets_of(bk.load(ORDERS, hierarchy=path, level="department"))[2] == {"food", "home"}
    with pytest.raises(bk.OptionError, match="'Department' and 'Brand' cut across"):
        bk.load(ORDERS, hierarchy=path, level=1)


def test_products_and_categories_are_numbered_apart(file):
    path = file("product_id,category_id\n1,9\n2,9\n3,1\n4,1\n")
    assert baskets_of(bk.load(IDS, hierarchy=path, level=1)) == [{9, 1}, {9, 1}, {1}]
    assert baskets_of(bk.load([[3, 9]], hierarchy=path, level=2)) == [{"1", NONE}]
    assert baskets_of(bk.load([[3]], hierarchy=path)) == [{"3", "1 (category_id)"}]
    tree = file("id,parent_id\n1,9\n2,9\n3,1\n4,1\n")
    assert baskets_of(bk.load([[3]], hierarchy=tree)) == [{3, 1, 9}]


def test_items_with_no_category_can_be_dropped():
    data = bk.load(ORDERS, hierarchy={"tea": "hot", "coffee": "hot"}, level=1, exclude=NONE)
    assert baskets_of(data) == [{"hot"}, {"hot"}, set()]
    assert f"Put 4 items into '{NONE}': 'jam', 'rice', 'scone', 'soap'." in data.notes


def test_the_other_values_of_a_table_stay():
    frame = pl.DataFrame({"job": ["nurse", "vet", "cook"], "age": [30, 40, 50]})
    hierarchy = {"care": ["job=nurse", "job=vet"]}
    data = bk.load(frame, layout="table", hierarchy=hierarchy, level=1, bins={"age": [35]})
    assert baskets_of(data) == [{"care", "age<35"}, {"care", "age>=35"}, {"job=cook", "age>=35"}]


@pytest.mark.parametrize("texts", [STORE, PLAIN_IDS])
def test_files_join_in_any_order_and_ids_get_their_names(file, texts):
    for paths in permutations(written(file, texts)):
        data = bk.load(IDS, hierarchy=paths)
        assert baskets_of(data)[0] == {"1", "3", "hot", "spreads", "drinks", "food"}
        assert bk.itemsets(data, min_count=2, containing="Jam", max_size=1)[0].item_labels == [
            "Jam"
        ]
        aisles = [{"hot", "spreads"}, {"cold", "spreads"}, {"spreads"}]
        assert baskets_of(bk.load(IDS, hierarchy=paths, level="aisle")) == aisles
        assert baskets_of(bk.load(IDS, hierarchy=paths, level=2))[1] == {"drinks", "food"}


@pytest.mark.parametrize(
    "texts",
    [
        ["Product,Aisle\ntea,hot\njam,sweet\n", "Product,Brand\ntea,Acme\njam,Acme\n"],
        ["Product,Aisle\ntea,hot\njam,sweet\n", "Maker,Article\nAcme,tea\nAcme,jam\n"],
        ["Product,Aisle\ntea,hot\njam,sweet\n", "Aisle,Maker\nhot,Acme\nsweet,Acme\n"],
        ["Product,Aisle,Maker\ntea,hot,Acme\n", "maker,product,aisle\nAcme,jam,sweet\n"],
        ["Product,Aisle\ntea,hot\njam,sweet\n", "Aisle,Product\nAcme,tea\nAcme,jam\n"],
        ["Product,Aisle\ntea,hot\njam,sweet\n", "child,parent\nhot,Acme\nsweet,Acme\n"],
    ],
)
def test_each_file_adds_its_categories(file, texts):
    paths = [file(text, f"{at}.csv") for at, text in enumerate(texts)]
    for hierarchy in paths, paths[::-1], [pl.read_csv(path) for path in paths]:
        data = bk.load([["tea"], ["jam"]], hierarchy=hierarchy)
        assert baskets_of(data) == [{"tea", "hot", "Acme"}, {"jam", "sweet", "Acme"}]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("aisle_id,aisle\n1,cold\n1,hot\n", "several different rows for '1'"),
        ("number,aisle\n1,cold\n2,hot\n", "they share no column"),
        ("aisle_id,aisle\n7,cold\n8,hot\n", "none of its values"),
        ("aisle_id,aisle,floor\n1,cold,up\n2,hot,up\n", "the floor 'down' and the other 'up'"),
        ("id,aisle\n1,cold\n2,hot\n", "perhaps of different things"),
    ],
)
def test_a_join_in_doubt_is_refused(file, other, message):
    products = file("id,aisle_id,floor\n1,2,up\n2,1,down\n3,1,down\n", "products.csv")
    with pytest.raises(bk.DataError, match=message):
        bk.load(IDS, hierarchy=[products, file(other, "other.csv")])


def test_a_tree_is_not_cut_short_by_a_join(file):
    with pytest.raises(bk.DataError, match="has a parent in its turn"):
        bk.load(ORDERS, hierarchy=[file(BRANDS), {"tea": "hot", "hot": "liquids"}])


def test_a_row_of_totals_makes_no_level_of_names(file):
    rows = "".join(f"p{at},name {at},aisle {at % 2}\n" for at in range(8))
    data = bk.load([["p1"]], hierarchy=file(f"Product,Title,Aisle\n{rows}Total,,\n"))
    assert baskets_of(data) == [{"p1", "aisle 1"}]


@pytest.mark.parametrize("slip", ["HOT", "hot.", "\uff48ot"])
def test_categories_that_look_alike_are_reported(slip):
    data = bk.load(bk.load(ORDERS), hierarchy={"tea": "hot", "coffee": slip}, level=1)
    assert f"Items that look alike stay apart: {' / '.join(sorted(['hot', slip]))}." in data.notes


def test_a_join_keeps_to_max_memory():
    many = [pl.DataFrame({"item": "tea", name: range(3000)}) for name in ("a", "b")]
    with pytest.raises(bk.TooLargeError, match="hierarchy will not fit"):
        bk.load(ORDERS, hierarchy=many, max_memory="100MB")


def test_no_file_of_a_hierarchy_is_overwritten(file):
    paths = written(file, STORE)
    rules = bk.rules(IDS, hierarchy=[pl.read_csv(paths[0]), *paths[1:]], min_count=2)
    for path in paths[1:]:
        with pytest.raises(bk.OptionError, match="is an input"):
            rules.write(path)


def test_a_report_at_a_level_takes_the_baskets_as_they_came(tmp_path):
    baskets = [[f"tea {at}", f"jam {at}"] for at in range(30)]
    kinds = {item: item[:3] for basket in baskets for item in basket}
    rules = bk.rules(baskets, hierarchy=kinds, level=1, min_count=5)
    bk.report(rules, path := tmp_path / "report.html", data=baskets)
    assert "tea 7" not in path.read_text("utf-8")
