"""Baskets keep their customer, time and group, and items their amounts."""

from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from tests.support import public

LINES = {"quantity": False, "basket": "order", "item": "item"}
ALL = {**LINES, "customer": "who", "time": "at", "group": "shop", "amount": "units * price"}
KINDS = {"a": "x", "b": "x", "c": "y", "x": "top", "y": "top"}
ABOVE = {"a": ["x", "top"], "b": ["x", "top"], "c": ["y", "top"], "d": []}

lines = st.lists(
    st.tuples(
        st.integers(1, 6),
        st.sampled_from("abcd"),
        st.integers(-3, 9),
        st.decimals(0, 500, places=3),
        st.integers(0, 10**6),
        st.booleans(),
    ),
    min_size=1,
    max_size=30,
)


def as_frame(drawn):
    rows = [
        {
            "order": f"{order}{' ' * padded}",
            "item": item,
            "units": units,
            "price": str(price),
            "who": None if padded or order == 1 else f"c{order % 3}",
            "at": datetime(2024, 1, 1) + timedelta(minutes=minutes),
            "shop": f"s{order % 2}",
        }
        for order, item, units, price, minutes, padded in drawn
    ]
    return pl.DataFrame(rows, schema_overrides={"who": pl.String})


def by_definition(frame, above=None, exclude=None, largest=9):
    baskets = defaultdict(list)
    for line in frame.rows(named=True):
        baskets[line["order"].strip()].append(line)
    found = {}
    for order, own in baskets.items():
        who = next((line["who"] for line in own if line["who"]), None)
        about = who, min(line["at"] for line in own), own[0]["shop"]
        own = [line for line in own if line["item"] != exclude]
        for line in own if len({line["item"] for line in own}) <= largest else ():
            for item in [line["item"], *(above[line["item"]] if above else ())]:
                before = found.get((order, item), [0])[0]
                found[order, item] = before + line["units"] * Decimal(line["price"]), *about
    return found


def kept(data):
    return {(basket, item): tuple(rest) for basket, item, *rest in data.to_polars().rows()}


def amounts(source, **options):
    return bk.load(source, **LINES, **options).to_polars()["amount"].to_list()


@settings(max_examples=60)
@given(lines, st.sampled_from(["frame", "floats", "file"]), st.sampled_from([1, 2, 9]), st.data())
def test_they_follow_the_definition(tmp_path, drawn, form, largest, draw):
    source = frame = as_frame(drawn)
    if form == "floats":
        source = frame.cast({"price": pl.Float64})
    if form == "file":
        frame.write_csv(source := tmp_path / "lines.csv")
    exclude = draw.draw(st.sampled_from([None, *sorted(set(frame["item"]))]))
    categories = set(frame["item"]) - {"d", exclude} and draw.draw(st.booleans())
    options = {"exclude": exclude, "max_basket_size": largest}
    expected = by_definition(frame, None, exclude, largest)
    if categories and any(item != "d" for _, item in expected):
        options["hierarchy"], expected = KINDS, by_definition(frame, ABOVE, exclude, largest)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("basketry.readers.raw_table._MOST_BATCH_CELLS", 30)
        assert kept(bk.load(source, **ALL, **options)) == expected
    assert kept(bk.load(bk.load(source, **ALL), **options)) == expected


def test_nothing_is_kept_unless_it_is_asked_for():
    data = bk.load(as_frame([(1, "a", 1, 1, 0, False)]), **LINES)
    assert (data.attributes, data.lists.amounts) == (None, None)
    assert data.to_polars().rows() == [("1", "a")]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,50", "3,00"], ["1234.5", "3"]),
        (["1,234.50", "£3"], ["1234.5", "3"]),
        (["(2.00)", "2.00-", "−0.25", "1e3"], ["-2", "-2", "-0.25", "1000"]),
        (["1 234,56 €", "-0,5 €"], ["1234.56", "-0.5"]),
        (["EUR 3", "12.5 EUR", "1'000.10"], ["3", "12.5", "1000.1"]),
        (["₹99", "12345678901234.56"], ["99", "12345678901234.56"]),
    ],
)
@pytest.mark.parametrize("amount", ["price", "1 * price"])
def test_money_as_people_write_it(file, cells, expected, amount):
    path = file("order;item;price\n" + "".join(f"{at};tea;{c}\n" for at, c in enumerate(cells)))
    assert amounts(path, amount=amount) == list(map(Decimal, expected))


def test_pence_never_drift():
    frame = pl.DataFrame({"order": 1, "item": "tea", "price": [0.1] * 100_000 + [6 * 2.55]})
    assert amounts(frame, amount="price") == [Decimal("10015.3")]
    assert amounts(frame.head(3).cast({"price": pl.Float32}), amount="price") == [Decimal("0.3")]
    assert amounts(frame.head(1), amount="price * (1 - 0.15) * 1.19") == [Decimal("0.10115")]


@pytest.mark.parametrize(
    ("cell", "amount", "message"),
    [
        ("free", "price", "line 4, column 'price': 'free' is not a number"),
        ("free", "2 * price", "line 4, column 'price': 'free' is not a number"),
        ("", "price", "line 4, column 'price': the amount is missing"),
        ("n/a", "order * price", "line 4"),
        ("$5", "price", "line 4, column 'price': '\\$5' is not in £"),
        ("£9999999999999999999", "price", "can add up to at most"),
        ("£1", "item", "line 2, column 'item': 'tea' is not a number"),
        ("£1", "price > 0", "not numbers"),
        ("£1", "SUM(price)", "one line alone"),
        ("£1", "prise", "Did you mean 'price'"),
    ],
)
def test_an_amount_that_cannot_be_read(file, cell, amount, message):
    path = file(f"order,item,price\n1,tea,£2\n1,jam,£3\n2,tea,{cell}\n")
    with pytest.raises(bk.BasketryError, match=message):
        amounts(path, amount=amount.replace("order", "2"))


def test_lines_that_are_dropped_need_no_amount(file):
    path = file("order,item,Unit price\n1,tea,2\n2,tea,\n3,jam,?\n,,Total\n")
    assert amounts(path, amount="unit price", where="item = 'tea' AND \"order\" = '1'") == [2]
    assert amounts(path, amount='COALESCE("Unit price", 0)') == [2, 0, 0]


def test_a_range_has_the_amounts_of_its_own_lines():
    frame = pl.DataFrame({"order": [1, 1, 2], "item": "tea", "price": [2, 8, 8], "sum": [4, 8, 16]})
    data = bk.load(frame, **LINES, value="price", bins=[0, 5], amount="sum")
    assert kept(data) == {
        ("1", "tea"): (12,),
        ("1", "tea @ [0..5)"): (4,),
        ("1", "tea @ >=5"): (8,),
        ("2", "tea"): (16,),
        ("2", "tea @ >=5"): (16,),
    }
    assert bk.inspect(data).amounts["total"] == 28


@pytest.mark.parametrize("option", ["customer", "group"])
def test_a_basket_with_two(file, option):
    path = file("order,item,who\n1,tea,ann\n2,tea,bob\n1 ,jam,\n1,ham,cy\n")
    with pytest.raises(bk.DataError, match=f"line 5: the {option} is 'cy'.* 'ann' at .*line 2"):
        bk.load(path, **LINES, **{option: "who"})


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("who,at,shop,items\nann,2024-03-01,N,tea|jam\n,2024-04-02,S,tea\n", {"item": "items"}),
        ("who,at,shop,a,b\nann,2024-03-01,N,tea,jam\n,2024-04-02,S,tea,\n", {"layout": "baskets"}),
        ("who,at,shop,tea,jam\nann,2024-03-01,N,1,1\n,2024-04-02,S,1,0\n", {}),
        ("who,at,shop,a,b\nann,2024-03-01,N,tea,jam\n,2024-04-02,S,tea,\n", {"layout": "table"}),
    ],
)
def test_in_every_layout_of_rows(file, text, options):
    options = options | {"item_separator": "|" if "item" in options else None}
    data = bk.load(file(text), customer="who", time="at", group="shop", **options)
    assert len(data.items) == 2
    assert data.attributes.rows() == [
        ("ann", datetime(2024, 3, 1), "N"),
        (None, datetime(2024, 4, 2), "S"),
    ]
    assert "Kept 1 basket with no customer." in data.notes


def test_events_have_those_of_their_series():
    log = {"t": [0, 1, 40, 41, 99], "e": [*"ababa"], "host": [*"xxyyy"], "site": [*"NNSSS"]}
    options = {"time": "t", "item": "e", "per": "host", "window": 5, "horizon": 5}
    data = bk.load(log, layout="events", group="site", **options)
    assert data.attributes["group"].to_list() == [*"NNSS"]
    assert data.attributes["time"].dt.second().to_list() == [0, 1, 40, 41]
    assert set(bk.load(log, layout="events", period="year", **options).attributes["group"]) == {
        "1970"
    }


def test_sessions_have_periods(file):
    line = '192.0.2.1 - - [{}/2026:09:15:00 +0000] "GET /a HTTP/1.1" 200 5\n'
    data = bk.load(
        file(line.format("31/Mar") + line.format("01/Apr")), layout="weblog", period="quarter"
    )
    assert data.attributes["group"].to_list() == ["2026-Q1", "2026-Q2"]


@pytest.mark.parametrize(
    ("period", "name"),
    [("week", "2020-W53"), ("month", "2021-01"), ("quarter", "2021-Q1"), ("year", "2021")],
)
@pytest.mark.parametrize(
    "at", ["2021-01-01 00:30:00+10:00", pd.Timestamp("2021-01-01 00:30", tz="Australia/Brisbane")]
)
def test_a_period_goes_by_the_local_clock(at, period, name):
    frame = pd.DataFrame({"order": [1], "item": ["tea"], "at": [at]})
    data = bk.load(frame, **LINES, time="at", period=period)
    assert data.attributes.rows() == [(datetime(2020, 12, 31, 14, 30), name)]


def test_a_late_date_tells_days_from_months(file, monkeypatch):
    monkeypatch.setattr("basketry.readers.raw_table._MOST_BATCH_CELLS", 3)
    path = file("order,item,at\n1,tea,01/02/2024\n2,tea,13/02/2024\n")
    assert set(bk.load(path, **LINES, time="at", period="month").attributes["group"]) == {"2024-02"}


def test_a_group_may_be_an_expression():
    frame = as_frame([(order, "a", 1, 1, 0, False) for order in (1, 2)])
    data = bk.load(frame, **LINES, group="shop = 's1'")
    assert data.attributes["group"].to_list() == ["true", "false"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": "month"}, "period= goes with time="),
        ({"period": "month", "time": "at", "group": "shop"}, "not both"),
        ({"period": "day", "time": "at"}, "must be one of week"),
        ({"amount": "price", "item_separator": ";"}, "amount= does not apply"),
        ({"customer": "who", "algorithm": "partition"}, "customer= .* cannot work in pieces"),
        ({"amount": "price", "algorithm": "sampling"}, "amount= .* cannot work in pieces"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(bk.OptionError, match=message):
        bk.itemsets(as_frame([(1, "a", 1, 1, 0, False)]), **LINES, **options, min_count=1)


def test_inspect_describes_them():
    drawn = [(2, "a", 2, "1.25", 0, 0), (5, "a", -1, "1", 60, 0), (1, "b", 1, "9", 9, 0)]
    found = bk.inspect(as_frame(drawn), **ALL, hierarchy=KINDS)
    assert found.customers == {"known": 1, "most": 2, "anonymous": 1}
    assert found.times == (datetime(2024, 1, 1), datetime(2024, 1, 1, 1))
    assert found.groups.rows() == [("s1", 2), ("s0", 1)]
    assert found.amounts == {"total": 10.5, "negative": -1, "largest": 9}
    assert "Amounts: 10.50 in all" in repr(found) and "c2" not in repr(found)


def test_real_orders():
    path, columns = public("online_retail.csv.gz"), ["InvoiceNo", "Quantity", "UnitPrice"]
    data = bk.load(
        path,
        basket="InvoiceNo",
        item="StockCode",
        where="Quantity > 0",
        customer="CustomerID",
        time="InvoiceDate",
        amount="Quantity * UnitPrice",
        group="Country",
    )
    lines = pl.read_csv(path, columns=columns, infer_schema=False).rows()
    total = sum(int(units) * Decimal(price) for _, units, price in lines if int(units) > 0)
    found = bk.inspect(data)
    assert (found.amounts["total"], found.customers["known"]) == (total, 4339)
