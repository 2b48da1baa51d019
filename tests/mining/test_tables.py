import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from tests import naive_tables as naive
from tests.support import found_sets, public, python

COUNTS = ["count", "antecedent_count", "consequent_count", "n"]
SCHEMA = {"x": pl.Int64, "y": pl.Float64, "a": pl.String, "b": pl.String, "c": pl.String}
rows = st.fixed_dictionaries(
    {
        "x": st.none() | st.integers(-2, 6) | st.just(0),
        "y": st.sampled_from([0.1, 1 / 3, 2 / 3, 2.5, 1e-7]),
        "a": st.none() | st.sampled_from("pq"),
        "b": st.sampled_from([None, "p", "p", "q"]),
        "c": st.sampled_from("pppq"),
    }
)
tables = st.lists(rows, min_size=2, max_size=30)
cuts = st.fixed_dictionaries(
    {"intervals": st.integers(1, 4), "max_support": st.sampled_from([0.3, 0.7, 1])}
) | st.fixed_dictionaries({"bins": st.sampled_from(["depth", 3, [0, 0.5, 3]])})
limits = st.fixed_dictionaries(
    {"min_count": st.integers(1, 4), "max_size": st.integers(2, 4)},
    optional={
        "min_confidence": st.sampled_from([0.5, 0.8, 1]),
        "min_lift": st.just(1.1),
        "max_antecedent": st.integers(1, 2),
        "max_consequent": st.integers(1, 2),
    },
)


def counts_of(rules):
    rows = rules.to_polars(["antecedent", "consequent", *COUNTS]).rows()
    found = {(tuple(left), tuple(right)): tuple(counts) for left, right, *counts in rows}
    assert len(found) == len(rules)
    return found


def load(table, **options):
    return bk.load(pl.DataFrame(table, SCHEMA), layout="table", columns=list(SCHEMA), **options)


def item_rows_in(table, items):
    return {i: {at for at, row in enumerate(table) if naive.cell_has(i, row)} for i in items}


def known_in(table):
    def known(items):
        columns = list(map(naive.column_of, items))
        return {at for at, row in enumerate(table) if None not in map(row.get, columns)}

    return known


def same_column(one, other):
    return naive.column_of(one) == naive.column_of(other)


def expected(table, data, **options):
    item_rows = item_rows_in(table, data.items)

    def wider(item):
        return [o for o in item_rows if same_column(item, o) and item_rows[o] > item_rows[item]]

    return naive.rules(item_rows, same_column, known_in(table), wider, **options)


@given(tables, cuts, limits, st.sampled_from(["auto", "apriori", "fpgrowth"]))
def test_rules_follow_the_definitions(table, cut, options, algorithm):
    data = load(table, **cut)
    rules = bk.rules(data, algorithm=algorithm, **options)
    assert counts_of(rules) == expected(table, data, **options)
    assert bk.count_rules(data, **options) == len(rules)
    sets = bk.itemsets(data, min_count=options["min_count"], max_size=4, algorithm=algorithm)
    wanted = naive.itemsets(item_rows_in(table, data.items), same_column, options["min_count"], 4)
    assert found_sets(sets) == {items: len(rows) for items, rows in wanted.items()}
    assert counts_of(bk.rules(sets, data=data, **options)) == counts_of(rules)


@given(tables, cuts, limits, st.data())
def test_constraints_follow_the_definitions(table, cut, options, draw):
    data = load(table, **cut)
    some = st.lists(st.sampled_from(data.items.to_list()), min_size=1, max_size=8, unique=True)
    name = draw.draw(st.sampled_from(["antecedent", "consequent", "containing"]))
    options[name] = draw.draw(some)[: 1 if name == "containing" else None]
    assert counts_of(bk.rules(data, **options)) == expected(table, data, **options)


@settings(max_examples=60)
@given(tables, cuts, st.sampled_from(["support", "confidence", "lift", "leverage"]))
def test_the_top_is_that_of_all_the_rules(table, cut, by):
    data = load(table, **cut)
    best = bk.rules(data, top=5, by=by, min_count=1)
    assert best.to_polars().equals(bk.rules(data, min_count=1).sort(by, limit=5).to_polars())


@settings(max_examples=40)
@given(tables, tables, cuts, st.sampled_from(["parquet", "csv", "jsonl"]))
def test_saved_rules_recount_new_rows_by_their_own_bounds(tmp_path_factory, old, new, cut, ending):
    rules = bk.rules(load(old, **cut), min_count=1, max_size=3)
    rules.write(path := tmp_path_factory.mktemp("saved") / f"rules.{ending}")
    assert counts_of(bk.read_rules(path)) == counts_of(rules)
    known = known_in(new)
    for (left, right), counts in counts_of(bk.recount(bk.read_rules(path), load(new))).items():
        lefts, rights = (set.intersection(*item_rows_in(new, s).values()) for s in (left, right))
        base = known(right)
        assert counts == (len(lefts & rights), len(lefts & base), len(rights), len(base))


@settings(max_examples=30)
@given(tables, cuts, st.data())
def test_a_weight_is_that_many_copies(table, cut, draw):
    weights = draw.draw(st.lists(st.integers(1, 4), min_size=len(table), max_size=len(table)))
    copies = [row for row, weight in zip(table, weights, strict=True) for _ in range(weight)]
    mined = [
        counts_of(bk.rules(data, min_count=3, max_size=3))
        for data in (load(table, weight=weights, **cut), load(copies, **cut))
    ]
    assert mined[0] == mined[1]


@settings(max_examples=30)
@given(tables, cuts)
def test_productive_rules_beat_the_general_ones_over_the_same_rows(table, cut):
    data = load(table, **cut)
    rules, known = bk.rules(data, min_count=2, max_size=3), known_in(table)

    def confidence(left, right):
        rows = known(right).intersection(*item_rows_in(table, left).values())
        return len(rows.intersection(*item_rows_in(table, right).values())) / len(rows)

    wanted = {
        (left, right)
        for left, right in counts_of(rules)
        if all(confidence(left, right) > confidence(p, right) for p in {(), left[:-1], left[1:]})
    }
    assert counts_of(bk.productive(rules, data=data)).keys() == wanted


def test_wide_dense_tables_agree_across_algorithms():
    dice = np.random.default_rng(1)
    frame = pl.DataFrame(
        {f"flag{at}": dice.choice(["y", "n"], 600, p=[0.9, 0.1]) for at in range(8)}
        | {f"x{at}": dice.integers(0, 5, 600) for at in range(2)}
        | {"same": ["y"] * 600}
    )
    data = bk.load(frame, layout="table", max_support=0.9)
    found = [
        found_sets(bk.itemsets(data, min_count=90, algorithm=algorithm))
        for algorithm in ("auto", "apriori", "fpgrowth")
    ]
    assert found[0] == found[1] == found[2]
    assert all(len(set(map(naive.column_of, items))) == len(items) for items in found[0])


def test_a_rare_consequent_with_gaps_and_intervals():
    dice = np.random.default_rng(6)
    table = [
        {
            "x": int(x),
            "y": float(y),
            "a": "r" if rare else [None, "p", "q"][a],
            "b": [None, "p"][b],
            "c": "p",
        }
        for x, y, a, b, rare in dice.integers([9, 4, 3, 2, 12], size=(150, 5))
        for rare in [not rare and x > 3]
    ]
    data, options = load(table, intervals=4, max_support=0.8), {"min_count": 2, "max_size": 4}
    wanted = expected(table, data, consequent=["a=r"], **options)
    assert counts_of(bk.rules(data, consequent="a=r", **options)) == wanted != {}


def test_a_larger_consequent_may_be_more_confident():
    frame = pl.DataFrame({"a": ["y"] * 4, "b": ["y", "y", "n", "n"], "c": ["y", "y", None, None]})
    found = counts_of(bk.rules(frame, layout="table", min_count=2, min_confidence=1))
    assert (("a=y",), ("b=y",)) not in found
    assert found[("a=y",), ("b=y", "c=y")] == (2, 2, 2, 2)


def test_what_is_not_defined_or_not_known_is_an_error():
    table = [dict.fromkeys(SCHEMA) | {"x": x, "a": "p" if x else None} for x in range(6)]
    for kind in ("closed", "maximal"):
        with pytest.raises(bk.OptionError, match="not defined over intervals"):
            bk.itemsets(load(table), min_count=1, kind=kind)
    with pytest.raises(bk.DataError, match="Pass the table as data="):
        bk.rules(bk.itemsets(load(table), min_count=1))
    with pytest.raises(bk.OptionError, match="no itemset has both"):
        bk.itemsets(load(table), min_count=1, containing=["x=0", "x<=1"])
    with pytest.raises(bk.DataError, match="layout='table'"):
        bk.recount(bk.rules(load(table), min_count=1), bk.load([["a=p"]]))


def shirts_and_ties(orders=20_000):
    dice = np.random.default_rng(2)
    shirt, tie = dice.uniform(10, 110, orders).round(2), dice.uniform(5, 55, orders).round(2)
    planted = (shirt >= 40) & (shirt <= 60) & (dice.random(orders) < 0.8)
    tie[planted] = dice.uniform(20, 30, planted.sum()).round(2)
    lines = [
        pl.DataFrame({"Order": np.arange(orders), "Item": item, "Price": price})
        for item, price in (("shirt", shirt), ("tie", tie), ("sock", np.full(orders, 2.0)))
    ]
    return pl.concat(lines).filter(dice.random(3 * orders) < 0.7)


@pytest.mark.parametrize("verb", ["top", "discover"])
def test_a_planted_rule_over_prices_is_found_to_within_a_base_interval(verb):
    data = bk.load(shirts_and_ties(), basket="Order", item="Item", value="Price")
    best = bk.discover(data) if verb == "discover" else bk.rules(data, top=1)
    shirt, tie = sorted([*best[0].antecedent, *best[0].consequent])
    assert [float(n) for n in shirt.removeprefix("shirt @ ").split("..")] == pytest.approx(
        [40, 60], abs=10
    )
    assert [float(n) for n in tie.removeprefix("tie @ ").split("..")] == pytest.approx(
        [20, 30], abs=5
    )


lines = st.lists(
    st.tuples(st.integers(0, 9), st.sampled_from("abc"), st.none() | st.integers(1, 4)), min_size=1
)


@settings(max_examples=60)
@given(lines, limits, st.booleans())
def test_ranges_of_items_follow_the_definitions(lines, options, with_hierarchy):
    parents = {"a": ["ab"], "b": ["ab"], "c": ["abc"], "ab": ["abc"]} if with_hierarchy else {}
    data = bk.load(
        pl.DataFrame(
            lines, {"Order": pl.Int64, "Item": pl.String, "Price": pl.Int64}, orient="row"
        ),
        value="Price",
        max_support=0.8,
        hierarchy={child: parent for child, [parent] in parents.items()} or None,
    )

    def has(name, item, price):
        subject, _, span = name.partition(" @ ")
        if span:
            return subject == item and price is not None and naive.holds(span, price)
        return subject in {item, *naive.ancestors(parents, item)}

    def clash(one, other):
        one, other = (name.partition(" @ ")[0] for name in (one, other))
        return any(a in {b, *naive.ancestors(parents, b)} for a, b in ((one, other), (other, one)))

    def wider(name):
        def values(n):
            return {(i, p) for i in "abc" for p in (None, 1, 2, 3, 4) if has(n, i, p)}

        return [
            o
            for o in item_rows
            if o[0] == name[0] and o not in ("ab", "abc") and values(o) > values(name)
        ]

    item_rows = {name: {o for o, *line in lines if has(name, *line)} for name in data.items}
    everything = {order for order, *_ in lines}
    wanted = naive.rules(item_rows, clash, lambda _: everything, wider, **options)
    assert counts_of(bk.rules(data, **options)) == wanted


def test_capital_gain_alone_means_a_large_income():
    path, options = public("adult.csv.gz"), ["--min-count", 1000, "--min-confidence", 0.95]
    printed = python(
        *["-m", "basketry", "rules", path, "--layout", "table", "--consequent", "income=large"],
        *[*options, "--max-antecedent", 3],
    )
    fixed = pl.read_csv(printed.stdout.encode()).filter(antecedent='["capital-gain>=7430"]')
    known = pl.read_csv(path).drop_nulls("income")
    gainers = known.filter(pl.col("capital-gain") >= 7300)
    large = pl.col("income") == "large"
    wanted = gainers.filter(large).height, gainers.height, known.filter(large).height, known.height
    assert fixed.select(COUNTS).rows() == [wanted]
    assert fixed["confidence"].item() > 0.98
    free = bk.rules(path, layout="table", min_count=1000, min_confidence=0.95, max_antecedent=3)
    assert counts_of(free)[("capital-gain>=7430",), ("income=large",)] == wanted


def test_discover_and_explain_count_over_the_known_rows():
    dice = np.random.default_rng(3)
    age, hidden = dice.integers(18, 80, 4000), dice.random(4000) < 0.4
    rich = np.where((age >= 30) & (age <= 45), dice.random(4000) < 0.9, dice.random(4000) < 0.1)
    frame = pl.DataFrame({"age": age, "rich": rich, "noise": dice.random(4000)})
    frame = frame.with_columns(rich=pl.when(pl.Series(~hidden)).then("rich"))
    found = bk.discover(frame, layout="table")
    assert counts_of(found) == counts_of(bk.recount(found, frame))
    assert 0 < len(found) < 10
    assert not any("noise" in item for rule in found for item in rule.antecedent + rule.consequent)
    data = bk.load(frame, layout="table")
    kept = counts_of(bk.rules(data, min_count=1, max_size=2, consequent="rich"))
    for item in data.items.filter(data.items.str.starts_with("age")):
        explained = bk.explain(data, f"{item} => rich=true")
        assert explained.rule.n == (~hidden).sum()
        assert len(explained.baskets) + len(explained.exceptions) == explained.rule.antecedent_count
        assert (explained.wider is None) == (((item,), ("rich=true",)) in kept)
