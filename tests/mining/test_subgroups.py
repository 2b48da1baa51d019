"""The best rules of a table for a given consequent."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry.mining import miner
from tests import naive
from tests.mining.test_tables import (
    counts_of,
    cuts,
    expected,
    item_rows_in,
    known_in,
    limits,
    load,
    tables,
)
from tests.mining.test_unpadded import rankings
from tests.support import public


def lift_in(table):
    known = known_in(table)

    def lift(left, right):
        lefts, rights = (
            known(right).intersection(*item_rows_in(table, s).values()) for s in (left, right)
        )
        return Fraction(len(lefts & rights) * len(known(right)), len(lefts) * len(rights))

    return lift


@settings(max_examples=50)
@given(tables, cuts, limits, st.sampled_from("xyac"), rankings, st.booleans())
def test_subgroups_follow_the_definitions(table, cut, options, column, by, productive):
    data = load(table, **cut)
    consequent = [item for item in data.items if item[0] == column] or [data.items[0]]
    wanted = expected(table, data, consequent=consequent, **options)
    wanted = naive.productive_by(lift_in(table), wanted) if productive else wanted
    options |= {"consequent": consequent, "productive": productive}
    every = bk.rules(data, **options)
    assert counts_of(every) == wanted
    best = bk.rules(data, top=4, by=by, **options)
    assert best.to_polars().equals(every.sort(by, limit=4).to_polars())


@settings(max_examples=15)
@given(tables, cuts)
def test_both_sides_of_a_productive_rule_count_over_the_known_rows(table, cut):
    data, options = load(table, **cut), {"min_count": 2, "max_size": 4}
    wanted = naive.productive_by(lift_in(table), expected(table, data, **options))
    assert counts_of(bk.rules(data, productive=True, **options)) == wanted


def survey(rows=900):
    """Those from 30 up who own a home mostly buy."""
    dice = np.random.default_rng(4)
    age, home = dice.integers(20, 60, rows), dice.choice(["own", "rent"], rows, p=[0.7, 0.3])
    buys = dice.random(rows) < np.where((age >= 30) & (home == "own"), 0.9, 0.1)
    others = {f"x{at}": dice.integers(0, 3, rows) for at in range(3)}
    return pl.DataFrame({"age": age, "home": home, **others, "same": "y", "buys": buys})


@pytest.mark.parametrize("by", ["support", "confidence", "lift", "leverage"])
@pytest.mark.parametrize("productive", [False, True])
def test_the_top_of_a_weighted_table_is_that_of_all_its_rules(by, productive):
    weights = np.random.default_rng(5).integers(1, 6, 900)
    data = bk.load(survey(), layout="table", weight=weights, intervals=5, max_support=1)
    options = {"consequent": "buys", "min_count": 9, "productive": productive}
    for size in {"max_size": 6}, {"min_size": 4, "max_antecedent": 3}:
        every = bk.rules(data, **options, **size).sort(by, limit=70).to_polars()
        for threads in 1, 3:
            best = bk.rules(data, top=70, by=by, threads=threads, **options, **size)
            assert best.to_polars().equals(every)


@pytest.mark.parametrize(
    "containing",
    [
        ["buys=true"],
        ["age>=36"],
        ["buys=true", "home=own", "x0=1"],
        ["age>=36", "home=own", "x0=1"],
        ["age>=36", "home=own", "x0=1", "x1=1"],
        ["home=own", "home=rent"],
        ["same=y"],
    ],
)
def test_subgroups_that_must_contain_some_items(containing):
    data = bk.load(survey(), layout="table", intervals=5, max_support=1)
    for more in {"max_size": 4}, {"max_size": 6, "productive": True}:
        options = {"consequent": "buys", "containing": containing, "min_count": 5, **more}
        every = bk.rules(data, **options).sort("leverage", limit=20)
        assert bk.rules(data, top=20, **options).to_polars().equals(every.to_polars())


def test_open_ended_intervals_of_any_width_are_within_reach(tmp_path, caplog):
    def best(data, **options):
        return bk.rules(data, consequent="buys=true", top=1, **options)

    data = bk.load(survey(), layout="table", intervals=4)
    found = best(data)
    assert found[0].antecedent == ["age>=30", "home=own"]
    assert "max_size=4 applies" in caplog.text
    assert found.settings["max_size"] == 4
    for options in {"containing": "home=own"}, {"algorithm": "partition"}, {"max_size": 9}:
        assert counts_of(best(data, **options)) == counts_of(found)
    found.write(tmp_path / "best.csv")
    assert counts_of(bk.recount(bk.read_rules(tmp_path / "best.csv"), data)) == counts_of(found)
    assert len(bk.productive(found, data=data)) == len(bk.significant(found, data=data)) == 1

    # The user's own limit holds, and so does an exclusion.
    for limited in {"max_support": 0.4}, {"bins": "depth"}, {"exclude": "age"}:
        assert best(survey(), layout="table", intervals=4, **limited)[0].antecedent == ["home=own"]
    assert best(data, exclude="age")[0].antecedent == ["home=own"]


def test_no_subgroup_says_why():
    found = bk.rules(survey(), layout="table", consequent="same=y")
    assert not len(found)
    assert "productive=True" in found.why_empty


@pytest.mark.parametrize("few_bytes", [0, miner._FEW_BYTES])
def test_a_common_consequent_narrows_the_search(monkeypatch, few_bytes):
    monkeypatch.setattr(miner, "_FEW_BYTES", few_bytes)
    dice = np.random.default_rng(6)
    data = bk.load([np.flatnonzero(row).tolist() for row in dice.random((200, 90)) < 0.4])
    options = {"consequent": 0, "min_count": 2, "max_size": 3}
    wanted = counts_of(bk.rules(data, containing=0, **options))
    with pytest.raises(bk.TooLargeError):
        bk.itemsets(data, min_count=2, max_size=3, max_memory="2MB")
    assert counts_of(bk.rules(data, max_memory="2MB", **options)) == wanted
    assert counts_of(bk.rules(data, **options)) == wanted


def training_part(name):
    frame = pl.read_csv(public(f"{name}_split.csv.gz"), infer_schema_length=None)
    return bk.load(frame.filter(part="train").drop("part"), layout="table")


def test_public_tables():
    options = {"consequent": "y=1", "max_size": 3}
    assert bk.rules(training_part("magic"), top=1, **options)[0].leverage >= 0.113
    spam = bk.rules(training_part("spambase"), min_count=16, max_memory="1GB", **options)
    assert len(spam) == 75_278
