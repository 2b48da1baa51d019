"""Keys, labels, weights and filters."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from tests.support import TEA_ROOM, baskets_of

WHO = {"basket": "who", "item": "what"}


@given(
    st.lists(
        st.tuples(
            st.sampled_from([1, 2, 12, None]),
            st.sampled_from(["1", "21", " 1"]),
            st.sampled_from([*"abcd", None]),
            st.integers(-1, 2),
        )
    ),
    st.booleans(),
    st.none() | st.integers(1, 3),
)
def test_order_lines_against_the_definitions(lines, exclude, limit):
    lines = [(3, "x", "a", 1), *lines]
    baskets = {}
    for who, day, what, quantity in lines:
        if quantity > 0 and who:
            baskets.setdefault((who, day.strip()), set()).update(what or ())
    expected = [basket - {"a"} if exclude else basket for basket in baskets.values() if basket]
    frame = pl.DataFrame(lines, ["who", "day", "what", "Quantity"], orient="row")
    data = bk.load(
        frame,
        basket=["who", " DAY"],
        item="what",
        where="quantity > 0 AND who IS NOT NULL",
        exclude=["a"] * exclude,
        max_basket_size=limit,
    )
    assert baskets_of(data) == [basket for basket in expected if len(basket) <= (limit or 9)]


def test_loaded_baskets_can_be_narrowed_but_not_read_again():
    data = bk.load(TEA_ROOM)
    assert baskets_of(bk.load(data, exclude="tea", max_basket_size=1)) == [{"jam"}, set()]
    assert baskets_of(data) == TEA_ROOM
    with pytest.raises(bk.OptionError, match="where= does not apply"):
        bk.rules(data, min_count=1, where="x > 0")


def test_labels(file):
    path = file("who,what,name\n1,A,tea\n2,A,lost\n3,A, tea\n1,B,tea\n1,C,\n1,D,jam\n")
    data = bk.load(path, label="name", **WHO)
    row = bk.itemsets(data, min_count=1, min_size=4).to_polars().row(0, named=True)
    assert (row["items"], row["item_labels"]) == (list("ABCD"), ["tea (A)", "tea (B)", "C", "jam"])
    assert bk.load(data, exclude=["jam", "tea (B)", "C"]).items.to_list() == ["A"]
    with pytest.raises(bk.OptionError, match="several items are called 'tea'"):
        bk.load(data, exclude="tea")
    with pytest.raises(bk.OptionError, match="Did you mean 'jam'"):
        bk.load(data, exclude="Jam")


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("who,what,n\n1,a,2\n2,b,1\n1,b,2.0\n3,c,0\n", WHO),
        ("a,b,c,n\n1,1,0,2\n0,1,0,1\n0,0,1,0\n", {}),
        ("n,item 1,item 2\n2,a,b\n1,b\n0,c\n", {}),
        ("cart,n\na b,2\nb,1\nc,0\n", {"item": "cart", "item_separator": " "}),
    ],
)
def test_a_column_of_weights(file, content, options):
    data = bk.load(file(content), weight="N", **options)
    assert baskets_of(data) == [{"a", "b"}, {"a", "b"}, {"b"}]
    assert data.items.to_list() == ["a", "b"]


@pytest.mark.parametrize(
    ("weight", "message"),
    [
        ([1, -1], "one is -1"),
        ([1, 0.5], "one is 0.5"),
        ([1, None], "missing"),
        ([1], "1 weight for 2"),
        (["a", "b"], "whole numbers"),
        ([2**53, 2**53], "add up"),
        (3, "one number for each"),
    ],
)
def test_bad_weights(weight, message):
    with pytest.raises(bk.BasketryError, match=message):
        bk.load([["a"], ["b"]], weight=weight)


def test_a_quantity_is_no_weight(file):
    with pytest.raises(bk.DataError, match="basket '1' have different weights"):
        bk.load(file("who,what,qty\n1,a,2\n1,b,3\n"), weight="qty", **WHO)


def kept(file, cells, where, **options):
    lines = [f"{at};item;{cell}" for at, cell in enumerate(cells)]
    data = bk.load(
        file("\n".join(["who;what;The Value", *lines])),
        where=where.replace("@", '"the value"'),
        **WHO,
        **options,
    )
    return [cells[int(at)] for at in data.ids]


@pytest.mark.parametrize(
    ("cells", "where", "expected"),
    [
        (["9", "10", "-11", "", "NA"], "@ > 9", ["10"]),
        (["9", "10", "", "NaN"], "@ IS NULL", ["", "NaN"]),
        (["1,5", "1.234,5", "0,25"], "@ > 1.4", ["1,5", "1.234,5"]),
        (["1.5", "1,234.5", "$3", "(4)", "5-"], "@ > 2", ["1,234.5", "$3"]),
        (["01234", "1234", "99"], "@ = '01234'", ["01234"]),
        (["536365", "536366", "C536379"], "@ NOT LIKE 'C%'", ["536365", "536366"]),
        (["France ", "france", "Spain"], "@ = 'France'", ["France "]),
        (["31/01/2024", "02/03/2024", "5.2.24"], "@ >= '2024-02-01'", ["02/03/2024", "5.2.24"]),
        (
            ["1/31/2024 9:05 PM", "2/3/2024 1:00 AM"],
            "@ > '2024-01-31 21:00:00'",
            ["1/31/2024 9:05 PM", "2/3/2024 1:00 AM"],
        ),
        (
            ["2024-01-31T10:00:00Z", "3 Feb 2024", "March 4, 2024"],
            "@ < '2024-03-01'",
            ["2024-01-31T10:00:00Z", "3 Feb 2024"],
        ),
        (["TRUE", "false", "False"], "@ != true", ["false", "False"]),
        (["t", "f"], "NOT @", ["f"]),
        (["F", "X", "F"], "@ = 'X'", ["X"]),
        (["20240131", "20240315"], "@ >= '2024-02-01'", ["20240315"]),
        (["9:05", "13:00"], "@ >= '12:00:00'", ["13:00"]),
        (["31/01/2024", "01/02/2024"], "@ = '2024-02-01'", ["01/02/2024"]),
        (["a", "b"], "who = '1' AND what = 'item'", ["b"]),
    ],
)
def test_where_sees_numbers_and_dates_as_such(file, cells, where, expected):
    assert kept(file, cells, where) == expected


@pytest.mark.parametrize(
    ("cells", "where", "option", "expected"),
    [
        (["1,234", "2"], "@ > 5", {"decimal": "."}, ["1,234"]),
        (["1.234", "2"], "@ > 5", {"decimal": ","}, ["1.234"]),
        (
            ["01/02/2024", "02/01/2024"],
            "@ > '2024-01-15'",
            {"date_format": "%d/%m/%Y"},
            ["01/02/2024"],
        ),
    ],
)
def test_where_asks_when_a_value_has_two_readings(file, cells, where, option, expected):
    with pytest.raises(bk.DataError, match=f"line 2.*two ways.*{next(iter(option))}="):
        kept(file, cells, where)
    assert kept(file, cells, where, **option) == expected


@pytest.mark.parametrize(
    ("cells", "where", "message"),
    [
        (["1", "2", "three"], "@ > 0", "line 4, column 'The Value': 'three' is not a number"),
        (["2024-01-01", "2024-01-02", "soon"], "@ > '2024-01-01'", "'soon' is not a date"),
        (["9", "10"], "@ > '9'", "cannot be applied"),
        (["a"], "@ > 0", "These columns are text"),
        (["1"], "@ >", "cannot be applied"),
        (["2"], "@", "is no condition"),
        (["1"], "price > 0", "no column 'price'"),
    ],
)
def test_where_mistakes(file, cells, where, message):
    with pytest.raises(bk.BasketryError, match=message):
        kept(file, cells, where)
