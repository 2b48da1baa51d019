"""Each strategy on a real session. `test_spark_steps.py` tries many more options without one."""

import doctest
import json
import re

import polars as pl
import pytest

import basketry as bk
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from tests.docstrings import check_example, public_in
from tests.pages import ROOT
from tests.scale.twins import STRATEGIES, check, in_partitions, needs_java
from tests.support import public, python, random_baskets

pytestmark = needs_java

TEAS = [["tea", "jam"], ["tea", "jam", "scone"], ["tea"], ["scone", "jam"]]


@pytest.fixture(scope="module")
def spark():
    from tests.scale.sessions import session

    with session("local[2]", {"spark.sql.shuffle.partitions": 4}) as started:
        yield started


@pytest.fixture
def teas(spark):
    return spark.createDataFrame([(basket,) for basket in TEAS], "items array<string>")


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("verb", ["itemsets", "rules"])
def test_random_baskets(spark, verb, strategy):
    baskets = random_baskets(1, 3000, 80, 7)
    frames = in_partitions(spark, baskets[:1000], baskets[1000:2200], baskets[2200:])
    assert len(check(verb, *frames, item="items", min_support=0.02, strategy=strategy)) > 500


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_seasons_and_tiny_and_empty_partitions(spark, strategy):
    seasons = [random_baskets(seed, 900, 40, 6, patterns=3) for seed in (1, 2)]
    frames = in_partitions(spark, *seasons, [], [list(range(40))] * 2, [[]])
    options = {"min_count": 120, "min_confidence": 0.4, "strategy": strategy}
    assert len(check("rules", *frames, item="items", **options)) > 200


def test_a_piece_that_would_explode_is_made_up_for_by_the_others(spark):
    singles = [[item] for item in range(50)] * 50
    # Mined at its share, the first piece would propose 2^50 sets. And {1, 2} is frequent only
    # if its baskets in the second are added, which are too few for the share of that one.
    frames = in_partitions(spark, [*singles, *[list(range(50))] * 70], [*singles, *[[1, 2]] * 30])
    found = check("itemsets", *frames, item="items", min_count=100, strategy="data")
    assert found.filter(pl.col("items").list.len() > 1).rows() == [([1, 2], 100, 5100, 100 / 5100)]


def test_pieces_that_cannot_share_are_joined(spark):
    singles = [[item] for item in range(50)] * 30
    giants = [list(range(25))] * 30, [list(range(25, 50))] * 30
    frames = in_partitions(spark, singles + giants[0], singles + giants[1])
    assert len(check("itemsets", *frames, item="items", min_count=50, strategy="data")) == 50


def test_too_many_candidates(spark, monkeypatch, caplog):
    monkeypatch.setattr("basketry.scale.cluster.by_data.MOST_CANDIDATES", 10)
    monkeypatch.setattr("basketry.scale.cluster.strategies._CHEAP_CELLS", 0)
    monkeypatch.setattr("basketry.scale.cluster.strategies._SMALL_BYTES", 0)
    frame, local = in_partitions(spark, random_baskets(1, 500, 20, 5))
    with pytest.raises(bk.TooLargeError, match="Use strategy='task'"):
        bk.spark.itemsets(frame, item="items", min_count=20, strategy="data")
    assert len(check("itemsets", frame, local, item="items", min_count=20)) > 10
    assert "so 'task' takes over" in caplog.text


@pytest.mark.parametrize(
    ("sizes", "gathered"),
    [([300, 0, 300], 2), ([1200], 0), ([10, 600], 0), ([900, 400], 0)],
    ids=["small", "large", "one partition over its share", "over only in all"],
)
def test_only_small_baskets_reach_the_driver(spark, sizes, gathered):
    from basketry.scale.cluster.item_counts import count_items
    from basketry.scale.cluster.source import source_of

    frame, _ = in_partitions(spark, *([[1, 2, 3]] * size for size in sizes))
    source = source_of(frame, Reading(item="items"))
    totals, pieces = count_items(source, Thresholds(min_support=0.5), small=4000)
    assert (totals.counts.tolist(), len(pieces)) == ([sum(sizes)] * 3, gathered)


def test_itemsets_that_are_too_many_for_the_driver_are_left_to_the_workers(teas, monkeypatch):
    monkeypatch.setattr("basketry.scale.cluster.on_driver._MOST_BYTES", 10)
    assert len(check("itemsets", teas, item="items", min_count=1)) == 7


def test_each_address_gets_a_partition_of_its_own(spark):
    from basketry.scale.cluster.shuffle import shuffled

    rows = shuffled(spark.range(13).selectExpr("int(id) as `to`", "id"), 13)
    assert sorted(rows.selectExpr("id", "spark_partition_id()").collect()) == [
        (at, at) for at in range(13)
    ]


@pytest.mark.parametrize(("row", "strategy"), [(0, "data"), (2, "data"), (5, "task"), (7, "task")])
def test_reference_counts(spark, tmp_path, row, strategy):
    """`python -m benchmarks.cluster reference` runs every row with both strategies."""
    from benchmarks.cluster import reference_counts

    known = json.loads(public("reference.json").read_text())[row]
    found = reference_counts(spark, known, strategy, tmp_path)
    assert found == {name: known[name] for name in found}


def test_lists_as_people_have_them(spark):
    rows = [[" tea", "tea ", None, "jam"], None, [], ["", "cafe\u0301"], ["caf\xe9", "007", "Tea"]]
    frame = spark.createDataFrame([(1, row) for row in rows], "id int, `my.items` array<string>")
    found = check("itemsets", frame, item="my.items", min_count=1, strategy="data")
    assert found.filter(pl.col("count") > 1).rows() == [(["caf\xe9"], 2, 5, 0.4)]


def test_returns_add_up_within_an_order(spark):
    lines = [(1, "tea", 2), (1, "jam", 1), (2, "jam", -1), (1, "jam", -1), (3, "tea", None)]
    frame = spark.createDataFrame(lines, "receipt int, product string, Qty int").repartition(3)
    found = check("itemsets", frame, basket="receipt", item="product", min_count=1)
    assert found.select("items", "count", "n").rows() == [(["tea"], 2, 2)]


def test_order_lines_as_people_have_them(spark):
    lines = [
        ("A", 1, 7.0, 2),
        (" A", 1, 8.0, 2),
        ("A", 1, 7.0, 2),
        ("A", 2, 7.0, 1),
        ("B", 1, float("nan"), 5),  # A basket with no item is none,
        ("C", 1, 9.0, 3),  # but one that is emptied is.
        ("NULL", 1, 7.0, 1),
        (None, 1, 7.0, 1),
        ("D", None, 7.0, 1),
        ("E", 1, 6.0, 0),
        *(("F", 1, float(item), 1) for item in range(4)),
    ]
    frame = spark.createDataFrame(lines, "till string, day int, product double, copies int")
    options = {"weight": "copies", "exclude": 9, "max_basket_size": 3, "min_support": 0.3}
    found = check("itemsets", frame, basket=["till", "day"], item="product", **options)
    assert found.sort("items").select("items", "count", "n").rows() == [
        ([7], 3, 6),
        ([7, 8], 2, 6),
        ([8], 2, 6),
    ]


@pytest.mark.parametrize("collation", ["UTF8_LCASE", "UNICODE_CI_AI"])
def test_a_collation_merges_no_baskets_and_no_items(spark, collation):
    lines = [("e", "tea"), ("e", "Tea"), ("E", "t\xe9a"), ("\xe9", "Tea")]
    frame = spark.createDataFrame(lines, "b string, i string").selectExpr(
        f"b collate {collation} as b", f"i collate {collation} as i"
    )
    for items in ("i", "array(i) as i"):
        found = check("itemsets", frame.selectExpr("b", items), basket="b", item="i", min_count=1)
        assert found.sort("items").select("items", "count", "n").rows() == [
            (["Tea"], 2, 3),
            (["Tea", "tea"], 1, 3),
            (["tea"], 1, 3),
            (["t\xe9a"], 1, 3),
        ]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_with_arrows_large_types(spark, request, strategy):
    setting = "spark.sql.execution.arrow.useLargeVarTypes"
    spark.conf.set(setting, "true")
    request.addfinalizer(lambda: spark.conf.unset(setting))
    lines = [(f"order {at}", item) for at, basket in enumerate(TEAS) for item in basket]
    frame = spark.createDataFrame(lines, "b string, i string")
    options = {"basket": "b", "item": "i", "min_count": 1, "strategy": strategy}
    assert len(check("itemsets", frame, **options)) == 7
    if strategy == "task" and spark.version.startswith("4.0."):
        pytest.skip("Spark 4.0 hands a cogroup large types, but refuses to take them back")
    assert len(check("rules", frame, **options)) == 12


@pytest.mark.parametrize(
    ("rows", "schema", "options"),
    [
        ([("tea|jam",), (None,), ("jam | tea",)], "i string", {"item_separator": "|"}),
        ([(1, [3]), (1, [4]), (2, None), (3, [4, 3])], "b int, i array<short>", {"basket": "b"}),
    ],
)
def test_other_layouts(spark, rows, schema, options):
    frame = spark.createDataFrame(rows, schema)
    assert len(check("itemsets", frame, item="i", min_count=2, **options)) == 3


@pytest.mark.parametrize(
    ("verb", "options"),
    [
        ("itemsets", {"top": 40, "min_size": 2, "kind": "closed"}),
        ("rules", {"top": 60, "by": "confidence", "partitions": 3, "strategy": "data"}),
        ("rules", {"antecedent": range(20), "consequent": range(10, 25), "containing": 1}),
    ],
)
def test_choosing_rows(spark, verb, options):
    frames = in_partitions(spark, *(random_baskets(seed, 100, 30, 6) for seed in (1, 2)))
    assert len(check(verb, *frames, item="items", min_count=6, **options)) > 10


def test_a_result_may_be_coalesced(teas):
    """Several groups are then mined in one task."""
    options = {"item": "items", "min_count": 1, "partitions": 3}
    assert len(check("itemsets", teas, then=lambda rows: rows.coalesce(1), **options)) == 7


def test_nothing_found(teas):
    assert not len(check("rules", teas, item="items", min_count=9, consequent="jam"))
    assert not len(check("itemsets", teas.limit(0), item="items", min_support=0.5))


def test_a_frame_that_changes_is_refused(spark, tmp_path):
    def growing(batches):
        with (tmp_path / "passes").open("a") as passes:
            passes.write("x")
            times = passes.tell()
        for batch in batches:
            yield from [batch] * times

    frame, _ = in_partitions(spark, [[1, 2], [1]])
    frame = frame.mapInArrow(growing, frame.schema)
    with pytest.raises(bk.DataError, match="changed between two passes"):
        bk.spark.itemsets(frame, item="items", min_count=1, strategy="data")
    with pytest.raises(Exception, match="changed between two passes"):
        bk.spark.itemsets(frame, item="items", min_count=1, strategy="task").count()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"item": None}, "Name the column of items"),
        ({"item": "itmes"}, "Did you mean 'items'"),
        ({"min_count": None, "top": 5}, "Say how common"),
        ({"min_support": 0.5}, "not both"),
        ({"by": "lift"}, "by= goes with top="),
        ({"strategy": "fast"}, "strategy must be one of"),
        ({"strategy": "data", "kind": "closed"}, "needs strategy='task'"),
        ({"partitions": 0}, "partitions must be"),
        ({"max_memory": "lots"}, "max_memory must be"),
        ({"weight": [1, 2, 3, 4]}, "must name a column"),
        ({"where": "x > 0"}, "Filter the DataFrame first"),
        ({"label": "name"}, "join their labels"),
        ({"algorithm": "apriori"}, "Use strategy="),
        ({"layout": "onehot"}, "no option 'layout'"),
        ({"containing": "tae"}, "no item 'tae'. Did you mean 'tea'"),
        ({"exclude": "ham"}, "exclude: there is no item 'ham'"),
    ],
)
def test_bad_options(teas, options, message):
    with pytest.raises(bk.OptionError, match=message):
        bk.spark.rules(teas, **{"item": "items", "min_count": 1} | options)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(1, 1.5, 1)], "holds 1.5, but an item is"),
        ([(1, 1.0, 2), (1, 2.0, None)], "one is missing"),
        ([(1, 1.0, 2), (1, 2.0, 3)], "different weights, 2 and 3"),
    ],
)
def test_bad_data(spark, rows, message):
    frame = spark.createDataFrame(rows, "b int, i double, w int")
    with pytest.raises(bk.DataError, match=message):
        bk.spark.itemsets(frame, basket="b", item="i", weight="w", min_count=1)


def test_columns_go_by_name(teas):
    for options in (
        {"basket": teas["items"]},
        {"basket": [teas["items"]]},
        {"weight": teas["items"]},
    ):
        with pytest.raises(bk.OptionError, match="takes no Column"):
            bk.spark.itemsets(teas, item="items", min_count=1, **options)


@pytest.mark.parametrize("key", ["array(id)", "struct(id)", "map(id, id)"])
def test_a_nested_basket_id(spark, key):
    frame = spark.range(3).selectExpr("id", f"{key} as key")
    with pytest.raises(bk.DataError, match="A basket id cannot be"):
        bk.spark.itemsets(frame, basket="key", item="id", min_count=1)


def test_what_is_no_table_of_baskets(spark):
    with pytest.raises(bk.OptionError, match="takes a Spark DataFrame"):
        bk.spark.itemsets(TEAS, item="items", min_count=1)
    with pytest.raises(bk.OptionError, match="A stream has no end"):
        bk.spark.itemsets(spark.readStream.format("rate").load(), item="value", min_count=1)
    with pytest.raises(bk.OptionError, match="item= needs basket="):
        bk.spark.itemsets(spark.range(3), item="id", min_count=1)


def test_the_example_prints_what_the_page_says(spark, tmp_path, monkeypatch):
    """It is not among the pages' other examples, as those must run without Java."""
    monkeypatch.chdir(tmp_path)
    block = "\n".join(
        re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/guides/data/spark.md").read_text())
    )
    example = doctest.DocTestParser().get_doctest(block, {"spark": spark}, "spark.md", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example) == (0, 10)


def test_the_docstrings_examples(spark):
    for name, function in public_in("basketry.spark").items():
        check_example(name, function, spark=spark)


def test_without_pyspark_the_extra_is_named():
    ran = python("-c", "import sys; sys.modules['pyspark'] = None; import basketry.spark")
    assert 'pip install ".[spark]"' in ran.stderr
