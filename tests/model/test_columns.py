from dataclasses import replace
from typing import NamedTuple, get_type_hints

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.cli.output import show
from basketry.model.columns import COLUMNS, Column
from basketry.model.patterns import FurtherColumns
from basketry.model.result import Result
from basketry.storage.read import read
from tests.views.samples import embedded, prose

SHOPS = ['=1+1, "North"', "007", "-South"]
NEW_COLUMNS = {
    "bundle": Column("items", pl.List, labels="bundle_labels"),
    "shop": Column("statistic", pl.String, "{}", meaning="Where it sold."),
    "visitors": Column(
        "statistic", pl.Int64, "{:,}", hides=["support"], hides_in_report=["lift"], ranks_as="reach"
    ),
}


class _Bundle(NamedTuple):
    bundle: list
    count: int
    n: int
    support: float


class Bundle(FurtherColumns, _Bundle):
    pass


@pytest.fixture
def statistics(monkeypatch):
    for name, column in NEW_COLUMNS.items():
        monkeypatch.setitem(COLUMNS, name, column)
    return {"shop": pl.Series(SHOPS), "visitors": np.array([20, 3000, 100])}


@pytest.fixture
def bundles(statistics):
    class Bundles(Result[Bundle]):
        NOUN = "bundle"
        ROW = Bundle

    sets = bk.itemsets([["jam", "tea"], ["tea"], ["tea"], ["jam"]], min_count=1).sort("count")
    return Bundles(
        sets.lists, {"bundle": sets.sides["items"]}, sets.counts, 4, {}, values=statistics
    )


def test_a_new_kind_prints_its_declared_columns(bundles):
    summary, header, _, *rows = map(str.split, repr(bundles).splitlines())
    assert summary == ["3", "bundles", "from", "4", "baskets"]
    assert header == ["bundle", "count", "shop", "visitors"]
    assert rows[1] == ["jam", "2", "007", "3,000"]
    assert "left>=1+1, &quot;North&quot;</td>" in bundles._repr_html_()


def test_a_new_kind_sorts_by_text_and_ranks_as_declared(bundles, capfd):
    assert [row.shop for row in bundles.sort("shop", descending=False, limit=2)] == [
        "-South",
        "007",
    ]
    assert [row.visitors for row in bundles.sort("visitors")] == [3000, 100, 20]
    show(bundles, None, None, 1)
    assert capfd.readouterr().out.splitlines()[1:] == ['"[""jam""]",2,4,0.5,007,3000']


@pytest.mark.parametrize("rows", [3, 0])
@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_new_kind_comes_back_from_every_format(bundles, ending, rows, tmp_path):
    bundles[:rows].write(path := tmp_path / f"bundles.{ending}")
    back = read(type(bundles), path)
    assert [row._asdict() for row in back] == [row._asdict() for row in bundles[:rows]]
    assert not back.annotations
    if rows:
        assert back.to_polars().schema == bundles.to_polars().schema
    if rows and ending == "csv":
        assert "\"'=1+1" in path.read_text()


def test_a_report_follows_the_declarations(statistics, tmp_path):
    rules = bk.rules([["jam", "tea", "bun"]], min_count=1)[:3]
    bk.report(replace(rules, values=statistics), page := tmp_path / "page.html")
    assert "by reach" in prose(page)
    columns = {column["title"]: column for column in embedded(page)["columns"] if column["shown"]}
    assert " ".join(columns) == "Baskets Support Confidence Leverage Conviction Shop Visitors"
    assert columns["Shop"]["values"] == [SHOPS[1], SHOPS[2], SHOPS[0]]
    assert columns["Shop"]["meaning"] == "Where it sold."


@pytest.mark.parametrize("row", [bk.Itemset, bk.Rule])
def test_rows_have_the_declared_types(row):
    for name, hint in get_type_hints(row).items():
        assert COLUMNS[name].dtype == {int: pl.Int64, float: pl.Float64}.get(hint, pl.List)
