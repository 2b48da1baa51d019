"""compare and item_changes."""

import sqlite3

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry import plot
from tests.shops import RETAIL, clean_retail
from tests.shuffles import as_lines, plant, shop
from tests.support import python

LINES = {"basket": "basket", "item": "item"}


def two_shops(seed, only_first=(), only_second=(), both=((25, 5), (26, 6)), baskets=6000):
    """They differ in their items' popularity and in their baskets' sizes."""
    parts = []
    for at, own in enumerate([only_first, only_second]):
        held, customer, group = shop(
            2 * seed + at, baskets, customers=1500, seasons=0.5, scale=1 + at
        )
        lines = as_lines(plant(held, seed, *both, *own), customer + 1500 * at, group + at)
        parts.append(lines.with_columns(pl.col("basket") + baskets * at))
    return parts


def changes_in(rules):
    return {(frozenset(r.antecedent + r.consequent), r.group, r.change) for r in rules}


def test_popularity_and_size_are_no_change():
    alarms = [len(bk.compare(*two_shops(seed), **LINES)) > 0 for seed in range(20)]
    assert sum(alarms) <= 3


def test_planted_changes_are_found():
    gone, new = [(20, 10), (21, 11), (22, 12)], [(30, 13), (31, 14), (32, 15)]
    planted = {(frozenset(p), "after", "gone") for p in gone} | {
        (frozenset(p), "after", "new") for p in new
    }
    found = [changes_in(bk.compare(*two_shops(seed, gone, new), **LINES)) for seed in range(5)]
    assert sum(len(own & planted) for own in found) >= 0.9 * 5 * len(planted)
    assert sum(len({c[0] for c in own} - {c[0] for c in planted}) for own in found) <= 3


def test_stronger_and_weaker():
    before, after = two_shops(1, only_second=[(25, 5), (25, 5)])
    assert changes_in(bk.compare(before, after, **LINES)) == {
        (frozenset({25, 5}), "after", "stronger")
    }
    assert changes_in(bk.compare(after, before, **LINES)) == {
        (frozenset({25, 5}), "after", "weaker")
    }


def test_batches_and_threads_change_nothing(monkeypatch):
    shops = two_shops(1, [(20, 10), (21, 11)], [(30, 13), (31, 14)])
    whole = bk.compare(*shops, **LINES, threads=1).to_polars()
    monkeypatch.setattr("basketry.stats.comparing.counts._BATCH_CELLS", 3000)
    monkeypatch.setattr("basketry.stats.comparing.counts._PIECE_CELLS", 100)
    assert whole.height >= 4
    assert bk.compare(*shops, **LINES, threads=3).to_polars().equals(whole)


def three_shops():
    held, customer, group = shop(1, 9000, customers=2000, groups=3)
    held = np.where(group[:, None] == 1, plant(held, 1, (30, 12)), held)
    group[:40] = 9
    return as_lines(held, customer, group).with_columns(price=pl.col("item") / 4)


def test_each_group_stands_against_the_rest_and_counts_equal_sql():
    lines = three_shops()
    rules = bk.compare(lines, **LINES, group="shop", amount="price")
    assert (rules[0].group, rules[0].change, *rules[0][:2]) == ("1", "new", [30], [12])
    assert rules[0].amount_changed == rules[0].baskets_changed * 3
    assert "Not tested, for having under 100 baskets or 10 customers: 9." in rules.remarks
    assert len(rules.preview()) == 1
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE lines (basket, item, customer, shop, price)")
    database.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?)", lines.rows())
    for rule in rules:
        own, other = (
            database.execute(
                f"""SELECT SUM(a * b), SUM(a), SUM(b), COUNT(*),
                COUNT(DISTINCT IIF(a * b, customer, NULL))
                FROM (SELECT MAX(item = 30) a, MAX(item = 12) b, customer FROM lines
                      WHERE shop {side} {rule.group} GROUP BY basket)"""
            ).fetchone()
            for side in ("=", "<>")
        )
        assert (*rule[2:6], rule.customers) == own
        assert (
            rule.other_count,
            rule.other_antecedent_count,
            rule.other_consequent_count,
            rule.other_n,
        ) == other[:4]
        assert rule.other_lift == pytest.approx(other[0] * other[3] / other[1] / other[2])


def months(change=lambda held, day: held):
    held, customer, group = shop(1, 12000, customers=2000)
    day = np.arange(len(held)) * 90 // len(held)
    lines = as_lines(change(held, day), customer, group)
    return lines.with_columns(day=np.datetime64("2023-01-01") + day[lines["basket"]])


def test_each_period_stands_against_the_one_before():
    lines = months(lambda held, day: np.where(day[:, None] >= 31, plant(held, 1, (30, 12)), held))
    rules = bk.compare(lines, **LINES, time="day", period="month")
    assert changes_in(rules) == {(frozenset({30, 12}), "2023-02", "new")}
    assert rules[0].other_n == lines.filter(pl.col("day").dt.month() == 1)["basket"].n_unique()


def test_items_that_come_and_go_are_told_apart(caplog):
    def launch(held, day):
        """Two come late in February, and so seem linked then. A third sells far more in March."""
        held[:, :2] |= np.random.default_rng(1).random((len(held), 2)) < 0.4
        held[day < 52, :2] = False
        held[(day < 59) & (np.arange(len(held)) % 4 > 0), 2] = False
        return held

    options = {**LINES, "time": "day", "period": "month"}
    assert "none differs" in bk.compare(months(launch), **options).why_empty
    assert "sold more or less" in caplog.text
    items = bk.item_changes(months(launch), **options)["item", "group", "change"].rows()
    assert {(0, "2023-02", "new"), (1, "2023-02", "new"), (2, "2023-03", "more")} <= {*items}


def test_given_rules(tmp_path):
    before, after = two_shops(1, only_first=[(20, 10), (0, 1, 34), (21, 11)])
    given = bk.rules(
        before, **LINES, min_count=50, max_size=3, consequent=[10, 34], antecedent=[0, 1, 20]
    )
    found = bk.compare(before, after.filter(pl.col("item") != 39), **LINES, rules=given)
    assert ([20], [10]) in [rule[:2] for rule in found]
    assert ([0, 1], [34]) in [rule[:2] for rule in found]
    assert all(rule.consequent != [11] for rule in found)
    assert not len(bk.compare(before, after, **LINES, rules=given.head(0)))
    assert not len(
        bk.compare(
            before.filter(pl.col("item") != 20),
            after.filter(pl.col("item") != 20),
            **LINES,
            rules=given.filter(pl.col("antecedent").list.contains(20)),
        )
    )


def test_a_table_with_gaps():
    dice = np.random.default_rng(1)
    wave, a, b, c = dice.integers(2, size=(4, 4000))
    b = np.where((wave == 1) & (dice.random(4000) < 0.6), a, b)
    rows = pl.DataFrame({"wave": wave, "a": a, "b": b, "c": c}).cast(pl.String)
    rows = rows.with_columns(
        c=pl.when((pl.col("wave") == "0") | (pl.int_range(4000) % 3 == 0)).then("c")
    )
    rules = bk.compare(rows, layout="table", group="wave", categorical=["a", "b", "c"])
    assert {item[0] for rule in rules for item in rule.antecedent + rule.consequent} == {"a", "b"}


def test_refusals():
    lines = three_shops()
    with pytest.raises(bk.OptionError, match="two sources"):
        bk.compare(lines, **LINES)
    with pytest.raises(bk.DataError, match="1 group"):
        bk.compare(lines.filter(shop=1), **LINES, group="shop")
    with pytest.raises(bk.DataError, match="no two sides large enough"):
        bk.compare(lines, **LINES, group="basket % 3000")
    with pytest.raises(bk.OptionError, match="group= does not apply"):
        bk.compare(lines, lines, **LINES, group="shop")


def test_the_command_files_and_plot(tmp_path):
    for name, lines in zip("ab", two_shops(1, only_second=[(30, 13)]), strict=True):
        lines.write_csv(tmp_path / f"{name}.csv")
    done = python("-m", "basketry", "compare", "a.csv", "b.csv", "-o", "out.csv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rules = bk.compare(tmp_path / "a.csv", tmp_path / "b.csv")
    assert (
        changes_in(rules)
        == changes_in(bk.read_rules(tmp_path / "out.csv"))
        == {(frozenset({"30", "13"}), "after", "new")}
    )
    rules.write(tmp_path / "out.parquet")
    assert (
        repr(bk.read_rules(tmp_path / "out.parquet")).splitlines()[1] == repr(rules).splitlines()[1]
    )
    bk.report(rules, tmp_path / "out.html")
    expected, seen = (trace.x[0] for trace in plot.changes(rules).data[1:])
    assert (seen, seen - expected) == (rules[0].count, pytest.approx(rules[0].baskets_changed))


def test_a_real_shop_split_at_random():
    halves = clean_retail().with_columns(half=pl.col("CustomerID") % 2)
    assert not len(bk.compare(halves, **RETAIL, group="half"))
