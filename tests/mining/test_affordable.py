"""Calls with no thresholds choose limits, state them, and are exact within them."""

from collections import defaultdict

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.mining import affordable_rules, allowance
from basketry.stats import search_size
from basketry.stats.overlapping_intervals import apart
from benchmarks.unbounded import kit, numbers, survey
from tests.support import random_baskets

SURVEY = survey(np.random.default_rng(0), 400, 8)


def same(one, other):
    return one.to_polars().equals(other.to_polars())


def test_a_kit_floods_the_search_and_gives_its_pairs(caplog):
    baskets = kit(np.random.default_rng(0), 1000, 40)
    rules = bk.rules(baskets)
    assert "these are the best with max_size=3." in caplog.text
    assert rules.settings["max_size"] == 3
    assert len(rules) == 100
    assert all(len(rule.antecedent) == 1 and rule.confidence == 1 for rule in rules)


@pytest.mark.parametrize("steps", [0, 20_000, 200_000])
@pytest.mark.parametrize(
    "options", [{}, {"by": "lift"}, {"min_size": 3}, {"consequent": 0}, {"containing": [1, 2]}]
)
def test_limited_rules_are_the_best_within_their_settings(monkeypatch, steps, options):
    monkeypatch.setattr(affordable_rules, "_FULL_STEPS", -(10**9))
    monkeypatch.setattr(affordable_rules, "_LIMITED_STEPS", steps)
    monkeypatch.setattr(affordable_rules, "_MOST_SHORTEST", 200)
    data = bk.load(np.flatnonzero(row) for row in np.random.default_rng(1).random((200, 14)) < 0.5)
    rules = bk.rules(data, top=30, threads=1, **options)
    limits = {name: rules.settings.get(name, 1) for name in ("min_count", "max_size")}
    everything = bk.rules(data, **options | limits | {"by": None}, productive=True)
    assert len(rules)
    assert same(rules, everything.sort(rules.settings["by"], limit=30))
    assert bk.rules(data, top=30, threads=5, **options).settings == rules.settings


def test_the_steps_do_not_depend_on_the_threads(monkeypatch):
    spent = []
    monkeypatch.setattr(allowance.Allowance, "spend", lambda _, steps: spent[-1].append(steps))
    for threads in 1, 4:
        spent.append([])
        bk.rules(SURVEY, layout="table", threads=threads)
    assert spent[0] == spent[1]
    assert sum(spent[0]) > 10_000


@pytest.mark.parametrize("limit", [{"max_size": 9}, {"min_count": 2}, {"kind": "closed"}])
def test_the_users_own_limits_stand(monkeypatch, caplog, limit):
    monkeypatch.setattr(affordable_rules, "_FULL_STEPS", -(10**9))
    rules = bk.rules(random_baskets(0, 100, 10, 6), top=5, **limit)
    assert rules.settings.get("max_size") == limit.get("max_size")
    assert "would be long" not in caplog.text


def test_columns_with_gaps_share_the_tests(monkeypatch, caplog):
    whole = bk.discover(SURVEY, layout="table")
    assert "min_count_by_size" not in whole.settings
    assert "limits" not in caplog.text
    monkeypatch.setattr(search_size, "_MOST_IN_ALL", 0)
    rules = bk.discover(SURVEY, layout="table")
    floors = rules.settings["min_count_by_size"]
    assert f"a count of {floors['2']} for 2 items" in caplog.text
    assert len(rules)
    assert min(rule.count for rule in rules) > 5
    assert same(bk.discover(SURVEY, layout="table", min_count=5), whole)


def test_very_long_baskets_give_pairs(monkeypatch, caplog):
    monkeypatch.setattr(allowance, "_SLOW_SCAN", 0)
    monkeypatch.setattr(search_size, "_MOST_IN_ALL", 40_000)
    held = np.random.default_rng(0).random((200, 2000)) < 0.3
    held[:, 0] = held[:, 1] = np.arange(200) % 2
    rules = bk.discover(np.flatnonzero(row) for row in held)
    assert rules.settings["max_size"] == 2
    assert 20 < rules.settings["min_count_by_size"]["2"] < 50
    assert "max_size=2" in caplog.text
    assert [{*rule.antecedent, *rule.consequent} for rule in rules] == [{0, 1}]


@pytest.mark.parametrize("least", [25, 1000])
def test_overlapping_intervals_are_thinned_in_order(least):
    table = numbers(np.random.default_rng(0), 200, 3).with_columns(kind=pl.col("column_0") > 0)
    rules = bk.rules(table, layout="table", min_count=least, max_size=3).sort("lift")
    subjects, lows, highs = map(list, rules.lists.table.rows()["subject", "low", "high"])
    kept, earlier = [], defaultdict(list)
    merits, codes = np.random.default_rng(1).permutation(len(rules)), list(rules.codes_by_row())
    for row in np.argsort(-merits):
        items = codes[row]
        ranges = {subjects[item]: item for item in items if lows[item] is not None}
        rivals = earlier[frozenset({*items, *ranges} - {*ranges.values()})]
        if not any(
            all(
                lows[a] <= highs[rival[s]] and lows[rival[s]] <= highs[a] for s, a in ranges.items()
            )
            for rival in rivals
        ):
            rivals.append(ranges)
            kept.append(row)
    assert same(apart(rules, merits), rules.take(np.array(sorted(kept), int)))
    assert len(kept) < len(rules) or least > 200


def test_many_items_get_fewer_trials(monkeypatch, caplog):
    monkeypatch.setattr("basketry.recommend.evaluate._MOST_SCORES", 250 * 20)
    baskets = random_baskets(0, 4000, 20, 5)
    assert bk.evaluate(baskets).equals(bk.evaluate(baskets, max_trials=250))
    assert caplog.text.count("max_trials=250 applies") == 1
    assert bk.evaluate(baskets, max_trials=300)["trials"][0] == 300
