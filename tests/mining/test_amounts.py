"""Itemsets and rules by amount, against their definitions."""

import json
import math
import random
from decimal import Decimal
from functools import cache

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.kernels.utility.workspace import Goal
from basketry.mining.utility.flood import certain_itemsets
from tests import naive, shops
from tests.support import FIXTURES, found_rules, public

FORMATS = ["csv", "csv.gz", "jsonl", "parquet", "xlsx"]
TILL = [
    {"tea": "2.10", "jam": "3.20"},
    {"tea": "2.10", "jam": "3.20", "scone": "-0.40"},
    {"tea": "4.20", "scone": "-0.40"},
    {"jam": "0.10"},
]


def loaded(baskets, weights=None, **options):
    lines = [
        (str(at), item, str(amount), weights[at] if weights else 1)
        for at, basket in enumerate(baskets)
        for item, amount in basket.items()
    ]
    frame = pl.DataFrame(lines, ["order", "item", "price", "times"], orient="row")
    weight = "times" if weights else None
    return bk.load(frame, basket="order", item="item", amount="price", weight=weight, **options)


@cache
def case(seed):
    """Loaded baskets, and each itemset's amount in each basket. Some are wider than a table."""
    dice = random.Random(seed)
    items = [f"i{at:02}" for at in range(dice.choice([4, 9, 13, 30]))]
    prices = dice.choice([range(1, 900), range(-500, 900), range(-1, 3), range(-90, 20)])
    baskets = [
        {item: Decimal(dice.choice(prices)) / 100 for item in dice.sample(items, size)}
        for size in (dice.randint(1, min(len(items), 11)) for _ in range(dice.randint(2, 14)))
    ]
    baskets += [dict.fromkeys(basket, Decimal(1)) for basket in baskets[: seed % 3]]
    weights = [dice.randint(1, 3) for _ in baskets] if seed % 2 else None
    copies = [b for at, b in enumerate(baskets) for _ in range(weights[at] if weights else 1)]
    return loaded(baskets, weights), naive.by_amount(copies)


def some_options(dice, every):
    items = dice.choice(sorted(every))
    options = {
        "min_count": dice.randint(1, 4),
        "min_size": dice.randint(1, 4),
        "max_size": dice.randint(4, 6) if dice.random() < 0.5 else dice.randint(1, 3),
        "min_all_confidence": dice.choice([0.1, 0.25, 1 / 3, 0.5, 1]),
        "containing": dice.sample(items, min(len(items), dice.randint(1, 2))),
    }
    options = {name: value for name, value in options.items() if dice.random() < 0.3}
    if options.get("min_size", 1) > options.get("max_size", 9):
        del options["min_size"]
    return options, sum(every[items])


def expected(every, min_amount=-math.inf, containing=(), min_all_confidence=0, **limits):
    return {
        items: (sum(amounts), len(amounts))
        for items, amounts in every.items()
        if sum(amounts) >= min_amount
        and len(amounts) >= limits.get("min_count", 1)
        and limits.get("min_size", 1) <= len(items) <= limits.get("max_size", math.inf)
        and set(containing) <= set(items)
        and len(amounts) / max(len(every[item,]) for item in items) >= min_all_confidence
    }


def rows_of(result):
    rows = result.to_polars(["items", "amount", "count"]).rows()
    return [(tuple(items), (amount, count)) for items, amount, count in rows]


@pytest.mark.parametrize("seed", range(40))
def test_a_search_by_amount_equals_the_definition(seed):
    (data, every), dice = case(seed), random.Random(seed)
    for _ in range(3):
        options, amount = some_options(dice, every)
        wanted = expected(every, amount, **options)
        found = bk.itemsets(data, min_amount=amount, **options)
        assert sorted(rows_of(found)) == sorted(wanted.items()), options
        assert bk.count_itemsets(data, min_amount=amount, **options) == len(wanted)
        assert rows_of(bk.itemsets(data, min_amount=amount, threads=1, **options)) == rows_of(found)


@pytest.mark.parametrize("seed", range(40))
def test_the_top_equals_the_definition_with_its_ties(seed):
    (data, every), dice = case(seed), random.Random(seed)
    options, top = {"min_count": 1} | some_options(dice, every)[0], dice.choice([1, 5, 300])
    wanted = expected(every, **options).items()
    best = sorted(wanted, key=lambda row: (-row[1][0], -row[1][1], len(row[0]), row[0]))
    found = bk.itemsets(data, top=top, by="amount", **options)
    assert rows_of(found) == best[:top]
    for row in found:
        if row.amount:
            assert row.top_basket_share == pytest.approx(float(max(every[*row.items]) / row.amount))


@pytest.mark.parametrize("seed", range(12))
def test_a_search_by_count_has_amounts_and_may_prune_by_all_confidence(seed):
    data, every = case(seed)
    assert dict(rows_of(bk.itemsets(data, min_count=2))) == expected(every, min_count=2)
    wanted = expected(every, min_all_confidence=0.4)
    assert dict(rows_of(bk.itemsets(data, min_all_confidence=0.4))) == wanted
    commonest = sorted(wanted, key=lambda items: (-wanted[items][1], len(items), items))
    top = bk.itemsets(data, min_all_confidence=0.4, top=7)
    assert [tuple(row.items) for row in top] == commonest[:7]


def test_all_confidence_needs_no_amounts():
    baskets = [["tea", "jam"], ["tea", "jam"], ["tea", "bun"], ["tea"], ["bun"]]
    found = bk.itemsets(baskets, min_all_confidence=0.5, min_size=2)
    assert [(row.items, row.all_confidence) for row in found] == [(["jam", "tea"], 0.5)]
    assert "amount" not in found.columns


@pytest.mark.parametrize("seed", range(8))
def test_a_rule_has_the_amount_of_its_itemset(seed):
    data, every = case(seed)
    limits = {"max_size": 3, "min_confidence": 0.6}
    rules = bk.rules(data, min_count=1, **limits)
    amounts = [sum(every[*sorted(r.antecedent + r.consequent)]) for r in rules]
    assert rules.to_polars("amount")["amount"].to_list() == amounts
    from_sets = bk.rules(bk.itemsets(data, min_count=1, max_size=3), min_confidence=0.6)
    assert from_sets.sort("amount").to_polars().equals(rules.sort("amount").to_polars())
    least = sorted(amounts)[len(amounts) // 2] if amounts else 0
    rich = bk.rules(data, min_amount=least, **limits)
    assert found_rules(rich) == found_rules(rules.filter(pl.col("amount") >= least))
    top = bk.rules(data, top=9, by="amount", min_count=1, **limits)
    assert top.to_polars().equals(rules.sort("amount", limit=9).to_polars())


def test_many_baskets_of_one_item_are_added_up_tile_by_tile():
    data = loaded([{"tea": at, "jam": 1} if at % 3 else {"tea": at} for at in range(1500)])
    pair = bk.itemsets(data, min_count=1, min_size=2)[0]
    assert pair.amount == sum(at + 1 for at in range(1500) if at % 3)
    assert pair.top_basket_share == 1500 / int(pair.amount)


def test_an_item_never_joins_its_own_category():
    data = loaded(TILL, hierarchy={"jam": "food", "scone": "food"})
    by_count = dict(rows_of(bk.itemsets(data, min_count=1)))
    assert dict(rows_of(bk.itemsets(data, min_amount=-9))) == by_count
    assert by_count["food", "tea"] == (Decimal("14.00"), 3)
    assert ("food", "jam") not in by_count


def test_the_measures_of_a_pair_are_those_of_its_rule():
    data, names = case(0)[0], bk.Itemsets.FURTHER_MEASURES
    pairs = bk.itemsets(data, min_count=1, min_size=2, max_size=2).with_measures(*names)
    rules = bk.rules(data, min_count=1, max_size=2).with_measures(*names)
    of_rules = {(*rule.antecedent, *rule.consequent): rule for rule in rules}
    assert len(pairs) > 3
    for pair in pairs:
        for name in names:
            assert getattr(pair, name) == pytest.approx(getattr(of_rules[*pair.items], name))
    triple = bk.itemsets(loaded(TILL), min_count=1, min_size=3).with_measures(*names)[0]
    assert (triple.all_confidence, triple.lift) == pytest.approx((1 / 3, 16 / 18))


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("price", ["-0.15", "0.000000001", "12345678901234567.89"])
def test_amounts_stay_exact_in_every_format(tmp_path, suffix, price):
    data, path = loaded([*TILL, {"bun": price, "jam": "0.20"}]), tmp_path / f"saved.{suffix}"
    sets, rules = bk.itemsets(data, min_amount=-1), bk.rules(data, min_count=1)
    assert price in repr(sets.filter(pl.col("items") == ["bun"])).replace(",", "")
    for result, read in (sets, bk.read_itemsets), (rules, bk.read_rules):
        result.write(path)
        back = read(path)
        assert back.columns == result.columns
        for again in back, bk.recount(back, data):
            assert [row.amount for row in again] == [row.amount for row in result]
            assert [row.lift for row in again] == pytest.approx([row.lift for row in result])


def test_a_saved_file_keeps_opening_and_says_what_it_lacks():
    saved = bk.read_itemsets(FIXTURES / "saved/amounts-3.csv")
    assert dict(rows_of(saved))["jam", "tea"] == (Decimal("10.60"), 2)
    assert saved.sort("all_confidence")[0].all_confidence == 1
    with pytest.raises(bk.OptionError, match="Recount"):
        saved.sort("cosine")


def test_recount_gives_the_amounts_of_other_baskets():
    found = bk.itemsets(loaded(TILL), top=2, by="amount", min_count=1)
    assert rows_of(bk.recount(found, loaded([{"tea": "0.5"}]))) == [
        (("jam", "tea"), (0, 0)),
        (("tea",), (Decimal("0.5"), 1)),
    ]
    assert "amount" not in bk.recount(found, [["tea"]]).columns


def test_a_threshold_is_exact_and_inclusive():
    data = loaded([{"tea": "0.10"}, {"tea": "0.20"}])
    amounts = 0.3, "0.3", Decimal("0.3000000000000000000001"), 0, 1e30, -1e30
    assert [bk.count_itemsets(data, min_amount=a) for a in amounts] == [1, 1, 0, 1, 0, 1]
    assert "No itemset meets min_amount=0.31" in bk.itemsets(data, min_amount=0.31).why_empty


def test_weights_cannot_make_a_sum_wrap():
    with pytest.raises(bk.DataError, match="can add up to at most"):
        bk.itemsets(loaded([{"tea": 10**17, "jam": 1}], [100]), min_amount=1)


def test_a_top_chooses_minimums_and_names_them(caplog):
    baskets = [{"tea": 2, "jam": 3}] * 20 + [{"tea": 2}] * 10 + [{"urn": 900, "tea": 2}]
    found = bk.itemsets(loaded(baskets), top=1, by="amount")
    assert found[0].items == ["jam", "tea"]
    assert "min_count=7, min_size=2 and min_all_confidence=0.5" in caplog.text
    best = bk.itemsets(loaded(baskets), top=1, by="amount", min_count=1)[0]
    assert (best.items, best.top_basket_share) == (["tea", "urn"], 1)


def test_a_top_is_not_flooded_by_a_giant_basket():
    data = loaded([*TILL, {f"i{at:03}": 1 + at for at in range(200)}])
    top = bk.itemsets(data, top=5, by="amount", min_count=1, max_memory="100MB")
    assert [20_100 - row.amount for row in top] == [0, 1, 2, 3, 3]


def test_a_refusal_names_the_baskets_and_its_advice_works():
    cheap = {f"c{at}": "0.01" for at in range(90)}  # The largest basket is not the cause.
    data = loaded([*TILL * 30, cheap, {f"i{at}": 2 for at in range(60)}])
    with pytest.raises(bk.TooLargeError) as refusal:
        bk.itemsets(data, min_amount=60, max_memory="1MB")
    message = str(refusal.value)
    assert "subsets of 1 basket: 121 (60 items, worth 120.00)" in message
    assert "min_count=2 gives" in message
    amount, rows = message.partition("min_amount=")[2].split()[:3:2]
    assert len(bk.itemsets(data, min_amount=amount)) == int(rows.replace(",", ""))


@pytest.mark.parametrize("least", [1, 60, 150, 200])
def test_a_flood_is_never_overstated(least):
    large = {f"i{at:02}": at for at in range(15)}
    data = loaded([large, large | {"tea": 5}, {"i03": 7, "tea": 1}])
    goal, units = Goal((least, 0, 0), 1, 1, 99, 0, data.item_counts, []), data.lists.amounts.units
    certain = certain_itemsets(data, units, np.zeros(3, int), goal, np.arange(13))
    assert 0 < certain <= bk.count_itemsets(data, min_amount=least, min_count=2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_amount": "much"}, "must be a number"),
        ({"min_amount": math.nan}, "must be a number"),
        ({"min_amount": True}, "must be a number"),
        ({"min_amount": 1, "kind": "closed"}, "kind= does not apply"),
        ({"min_amount": 1, "algorithm": "partition"}, "search of its own"),
        ({"by": "amount"}, "goes with top="),
        ({"by": "lift", "top": 3}, "'support' or 'amount'"),
    ],
)
def test_mistakes_are_refused(options, words):
    with pytest.raises(bk.OptionError, match=words):
        bk.itemsets(loaded(TILL), **options)


def test_amounts_and_baskets_are_needed():
    with pytest.raises(bk.OptionError, match="needs amounts"):
        bk.itemsets([["tea"]], top=1, by="amount")
    with pytest.raises(bk.OptionError, match="is for baskets"):
        bk.rules(bk.itemsets(loaded(TILL), min_count=1), min_amount=1)


def test_the_reference_rows():
    for row in json.loads(public("reference_amounts.json").read_text()):
        data, least = bk.load(public(row["file"])), row["min_amount"]
        assert bk.count_itemsets(data, min_amount=least) == row["rows"]
        if row["rows"] < 3_000_000:  # The benchmarks list the others.
            found = bk.itemsets(data, min_amount=least)
            assert found.to_polars("amount")["amount"].sum() == row["sum_of_amounts"]
    retail = bk.load(shops.online_retail(), **shops.RETAIL, amount="Quantity * UnitPrice")
    assert len(bk.itemsets(retail, min_amount=100_000)) == 85


@pytest.mark.parametrize("asked", [{"consequent": "urn"}, {"min_confidence": 0.9}])
def test_the_minimums_of_a_top_leave_the_rules_that_are_asked_for(asked):
    alone = [{"tea": 2}, {"jam": 3}] * 10
    data = loaded([{"tea": 2, "jam": 3}] * 40 + alone + [{"urn": 9, "tea": 2}] * 12)
    (rule,) = bk.rules(data, top=1, by="amount", **asked)
    assert {*rule.antecedent, *rule.consequent} == {"tea", "urn"}
