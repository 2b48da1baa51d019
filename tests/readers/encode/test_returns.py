"""An item is in a basket if its quantities there add up to more than 0."""

from collections import Counter
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from tests.support import baskets_of, found_sets

SCHEMA = {"Order": pl.Int64, "Product": pl.String, "Quantity": pl.Int64}
lines = st.lists(
    st.tuples(st.integers(1, 5), st.sampled_from("abc"), st.integers(-2, 3)), min_size=1
)


def purchases(rows):
    sums, baskets = Counter(), {order: set() for order, _, _ in rows}
    for order, item, quantity in rows:
        sums[order, item] += quantity
    for order, item in +sums:
        baskets[order].add(item)
    return [basket for basket in baskets.values() if basket]


@given(lines)
def test_quantities_add_up(rows):
    rows = [*rows, (6, "a", 1)]
    frame = pl.DataFrame(rows, SCHEMA, orient="row")
    options = {"basket": "Order", "item": "Product"}
    assert baskets_of(bk.load(frame, quantity="Quantity", **options)) == purchases(rows)
    kept = bk.load(frame, quantity=False, **options)
    assert baskets_of(kept) == purchases([(order, item, 1) for order, item, _ in rows])


@pytest.mark.parametrize(
    "name", ["Quantity", "qty", "Lineitem quantity", "QuantityOrdered", "Menge"]
)
@pytest.mark.parametrize(
    ("bought", "returned"), [("2", "-2"), ("0,5", "-0,50"), (" 3", "(3)"), ("", "-1"), ("0", "0")]
)
def test_quantities_are_found_as_people_write_them(file, name, bought, returned):
    text = f"Order;Product;{name}\n1;tea;1\n1;jam;{bought}\n2;tea;1\n1;jam;{returned}\n3;jam;-1\n"
    data = bk.load(file(text))
    assert baskets_of(data) == [{"tea"}, {"tea"}]
    assert any("3 lines of returns" in note for note in data.notes)


def test_a_column_of_units_may_be_no_quantity(file):
    data = bk.load(file("Order,Product,Units\n1,tea,kg\n1,jam,each\n"))
    assert baskets_of(data) == [{"tea", "jam"}]


def test_a_file_without_quantities_has_one_unit_a_line(file):
    first = file("Order,Product\n1,tea\n1,jam\n", "a.csv")
    second = file("Order,Product,Qty\n1,jam,-1\n2,jam,0.5\n", "b.csv")
    assert baskets_of(bk.load([first, second])) == [{"tea"}, {"jam"}]


def test_a_returned_item_takes_its_amount_with_it(file):
    text = "Order,Product,Qty,Price\n1,tea,3,2\n1,jam,1,5\n1,tea,-1,2\n1,jam,-1,5\n"
    data = bk.load(file(text), amount="Qty * Price")
    assert data.to_polars().select("item", "amount").rows() == [("tea", Decimal(4))]


def test_a_stock_ledger_is_asked_about(file):
    path = file("Order,Product,Qty\n1,tea,-1\n1,jam,-2\n2,tea,-1\n")
    with pytest.raises(bk.DataError, match="quantity=False") as caught:
        bk.load(path)
    assert baskets_of(bk.load(path, **caught.value.advice)) == [{"tea", "jam"}, {"tea"}]


def test_pieces_add_up_lines_that_lie_far_apart(tmp_path):
    dice, size = np.random.default_rng(0), 60_000
    columns = [dice.integers(low, high, size) for low, high in [(0, 9000), (0, 6), (-2, 4)]]
    frame = pl.DataFrame(columns, list(SCHEMA))
    frame.write_parquet(path := tmp_path / "lines.parquet")
    found = bk.itemsets(path, min_count=1, algorithm="partition")
    baskets = purchases(frame.rows())
    assert found.n == len(baskets)
    assert found_sets(found) == found_sets(bk.itemsets(baskets, min_count=1))


def test_columns_describe_the_basket(file):
    text = "Order,Product,Qty,day\n1,tea,1,Mon\n1,jam,1,\n2,tea,-1,Tue\n3,jam,1,Wed\n"
    data = bk.load(file(text), basket="Order", item="Product", columns=["day"])
    assert baskets_of(data) == [{"tea", "jam", "day=Mon"}, {"jam", "day=Wed"}]
