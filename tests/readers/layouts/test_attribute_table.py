import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from tests.naive_tables import holds
from tests.support import baskets_of

CLEAN = "age,price,smoker\n30,1.5,smoker\n41,2.25,smoker\n,1.5,no\n"
ROWS = [
    {"age=30", "price=1.5", "smoker=smoker"},
    {"age=41", "price=2.25", "smoker=smoker"},
    {"price=1.5", "smoker=no"},
]


def items_of(source, **options):
    return bk.load(source, layout="table", **options).items.to_list()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "age;price;smoker\n30;1,5;smoker\n41;2,25;smoker\n;1,50;no\n",
        "Survey of 2024\n\nage,price,smoker\n30, $1.50 ,smoker\n,,\n41.0,2.25, smoker\nNA,1.5,no\n",
        'id,age,price,smoker\n7,30,1.5,smoker\n9,41,2.25,smoker\n8,"?",1.5,no\n',
        CLEAN + "Total,5.25,\n",
        ",age,price,smoker\n0,30,1.5,smoker\n1,41,2.25,smoker\n2,-,1.5,no\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_rows(text, file):
    data = bk.load(file(text), layout="table")
    assert baskets_of(data) == ROWS
    assert data.table.columns == {"age": True, "price": False, "smoker": False}


def test_every_source_gives_the_same_rows(file, tmp_path):
    frame = pl.read_csv(file(CLEAN))
    frame.write_parquet(tmp_path / "rows.parquet")
    arff = "@attribute age numeric\n@attribute price real\n@attribute smoker {no,smoker}\n"
    halves = [
        file("".join(CLEAN.splitlines(True)[i] for i in rows), f"{rows[1]}.csv")
        for rows in ((0, 1), (0, 2, 3))
    ]
    for source in (
        frame,
        frame.cast({"price": pl.Float32, "smoker": pl.Categorical}).lazy(),
        frame.to_pandas(),
        frame.to_dicts(),
        frame.to_dict(as_series=False),
        tmp_path / "rows.parquet",
        file(arff + "@data\n30,1.5,smoker\n41,2.25,smoker\n{0 ?, 1 1.5}\n", "rows.arff"),
        halves,
    ):
        assert baskets_of(bk.load(source, layout="table")) == ROWS


def test_ids_are_left_out_with_a_notice_unless_they_are_named():
    frame = pl.DataFrame(
        {
            "PassengerId": np.random.default_rng(1).permutation(40),
            "row": range(1, 41),
            "name": [f"n{at}" for at in range(40)],
            "store_id": [7, 8] * 20,
        }
    )
    data = bk.load(frame, layout="table")
    assert data.items.to_list() == ["store_id=7", "store_id=8"]
    assert sum("looks like ids" in note for note in data.notes) == 3
    assert len(items_of(frame, columns=["name"])) == 40


def test_a_few_odd_cells_are_reported_and_kept(file):
    path = file("age,x\n30,a\n31,a\n32,a\n33,a\nunknown,a\n-999,a\n")
    data = bk.load(path, layout="table", bins=[32])
    assert "Column 'age' is numeric but for 1 cell: 'unknown'." in " ".join(data.notes)
    assert data.items.to_list() == ["age<32", "age=unknown", "age>=32", "x=a"]
    rows = baskets_of(bk.load(path, layout="table", bins=[32], missing=["Unknown", -999]))
    assert rows[-2:] == [{"x=a"}, {"x=a"}]


def test_codes_stay_text(file):
    path = file("zip,code,big\n01234,3,9007199254740993\n99999,4,9007199254740992\n")
    assert items_of(path, categorical="code", bins=2) == [
        *("big=9007199254740992", "big=9007199254740993"),
        *("code=3", "code=4", "zip=01234", "zip=99999"),
    ]
    frame = pd.DataFrame({"grade": pd.Categorical([1, 2]), "flag": [True, False]})
    assert items_of(frame, bins=2) == ["flag=false", "flag=true", "grade=1", "grade=2"]


@pytest.mark.parametrize(
    ("options", "items"),
    [
        ({"bins": 2}, ["x<50", "x>=50"]),
        ({"bins": "width", "intervals": 4}, ["x<25", "x>=75"]),
        ({"bins": "depth", "intervals": 2}, ["x<=2", "x>=3"]),
        ({"bins": {"X": [1, 3, np.inf]}}, ["x<1", "x=[1..3)", "x>=3"]),
        ({"bins": ["x=1,3"]}, ["x<1", "x=[1..3)", "x>=3"]),
        ({"intervals": 3, "max_support": 0.7}, ["x<=1", "x<=3", "x=2..3", "x>=2", "x>=4"]),
    ],
)
def test_ways_to_cut(options, items):
    assert items_of({"x": [0, 1, 2, 3, 4, 100]}, **options) == items


def test_a_very_common_value_gets_an_interval_of_its_own():
    data = bk.load({"gain": [0] * 920 + [*range(1, 81)]}, layout="table", intervals=5, bins="depth")
    assert dict(zip(data.items, data.item_counts, strict=True)) == {
        "gain=0": 920,
        **dict.fromkeys(["gain=1..20", "gain=21..40", "gain=41..60", "gain>=61"], 20),
    }


@given(
    st.lists(st.floats(allow_nan=False), min_size=1, max_size=40),
    st.sampled_from([{}, {"intervals": 3, "max_support": 1}, {"bins": 4}, {"bins": "depth"}]),
)
def test_bounds_select_exactly_the_counted_rows(numbers, options):
    data = bk.load(pl.DataFrame({"x": numbers}), layout="table", columns="x", **options)
    wanted = [{i for i in data.items if holds(i[1:].removeprefix("="), x)} for x in numbers]
    assert baskets_of(data) == wanted
    assert all(wanted)


def test_filters_ids_and_exclusions(file):
    path = file("who,age,sex\nann,30,f\nbob,41,m\ncy,50,m\n")
    data = bk.load(path, layout="table", basket="who", where="age > 35", exclude="age=50")
    assert baskets_of(data) == [{"age=41", "sex=m"}, {"sex=m"}]
    assert bk.explain(data, "sex=m => age=41").exceptions.to_list() == ["cy"]
    assert items_of(path, exclude=["age", "who", "sex=f"]) == ["sex=m"]
    plain = bk.load(path, layout="table", exclude=["age", "who"])
    assert bk.load(plain, exclude="sex=f").items.to_list() == ["sex=m"]


def test_ranges_keep_their_labels(file):
    path = file("Order;Code;Name;Price\n1;7;tie;9,5\n2;7;tie;20\n2;8;hat;5\n3;7;tie;\n")
    data = bk.load(path, basket="Order", item="Code", label="Name", value="Price")
    assert baskets_of(data) == [{"7", "7 @ 9.5"}, {"7", "7 @ 20", "8"}, {"7"}]
    assert data.table.names.to_list() == ["tie", "tie @ 20", "tie @ 9.5", "hat"]
    assert len(bk.rules(data, min_count=1, consequent="tie")) == 2


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a;b\n1,234;x\n2,345;x\n", {}, "can be read two ways"),
        ("a,a\n1,2\n", {}, "several columns called"),
        (CLEAN, {"bins": [3, 2]}, "rising edges"),
        (CLEAN, {"bins": {"smoker": 2}}, "no column 'smoker' with numbers"),
        (CLEAN, {"bins": 2, "max_support": 0.5}, "there are none"),
        (CLEAN, {"intervals": 1000}, "at most 100"),
        (CLEAN, {"max_support": 40}, "fraction"),
        (CLEAN, {"item": "age"}, "does not apply"),
        (CLEAN, {"value": "age"}, "does not apply"),
        (CLEAN, {"layout": "baskets", "bins": 2}, "goes with"),
        (CLEAN, {"layout": None}, "layout='table'"),
    ],
)
def test_mistakes_are_named(text, options, message, file):
    with pytest.raises(bk.BasketryError, match=message):
        bk.load(file(text), **{"layout": "table", **options})


def test_codes_are_reported_and_one_slip_makes_none(file):
    ages = "".join(f"{20 + at % 3},0{at % 2}\n" for at in range(99))
    data = bk.load(file(f"age,zip\n{ages}021,01\n"), layout="table", bins="depth")
    assert data.items.to_list() == ["age=20", "age=21", "age=22", "zip=00", "zip=01"]
    assert "'zip' has numbers that are taken for codes, by their leading zeros" in str(data.notes)


def test_recount_keeps_the_marks_of_gaps_and_reports_what_it_lacks(tmp_path, caplog):
    table = {"x": ["1", "2", "-999.0", "3"] * 5, "y": ["a", "unk", "b", "a"] * 5}
    rules = bk.rules(table, layout="table", missing=["unk", -999], min_count=5)
    assert set(rules.to_polars("n")["n"]) == {15}
    rules.write(tmp_path / "rules.parquet")
    assert (
        bk.recount(bk.read_rules(tmp_path / "rules.parquet"), table)
        .to_polars()
        .equals(rules.to_polars())
    )
    assert "never hold" not in caplog.text
    bk.recount(rules, {"x": [1, 3], "y": ["A", "A"]})
    assert "never hold 1 item of the rules: 'y=a'" in caplog.text


def test_explain_takes_any_interval():
    table = {"age": range(20, 70), "rich": ["y", "n"] * 25}
    rule = bk.explain(table, "age=30..40 => rich=y", layout="table").rule
    assert (rule.count, rule.antecedent_count) == (6, 11)
