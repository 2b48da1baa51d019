import math
from collections import Counter
from statistics import median

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from tests.support import baskets_of, public, python

LOG = {"layout": "events", "time": "at", "item": "event", "per": "host"}
MINUTES = {**LOG, "window": "1m", "horizon": "5m"}
DAY = 86_400
logs = st.lists(
    st.tuples(st.integers(0, 60), st.sampled_from("gh"), st.sampled_from("ABF")), min_size=8
).map(lambda rows: [(0, "g", "A"), (0, "g", "B"), (1, "g", "F"), (60, "h", "B"), *rows])
spans = st.fixed_dictionaries(
    {"window": st.integers(1, 8), "horizon": st.integers(1, 8)},
    optional={"step": st.integers(1, 3), "onset": st.integers(1, 12)},
)


def frame_of(rows):
    return pl.DataFrame(rows, ["at", "host", "event"], orient="row")


def moments_of(data, step):
    """Each basket's host and time, with a run of steps spelled out."""
    ids = data.ids.struct.unnest().with_columns(pl.col("time").dt.epoch("s")).rows()
    runs = data.weights if step else [1] * len(ids)
    return [
        (host, time + at * (step or 0))
        for (host, time), run in zip(ids, runs, strict=True)
        for at in range(run)
    ]


def onsets(rows, host, event, quiet):
    times = {at for at, *rest in rows if rest == [host, event]}
    return {at for at in times if not any(at - quiet < other < at for other in times)}


def by_definition(rows, moments, antecedents, window, horizon, step=None, onset=None):
    """The incidents, those caught, false alarms, late alarms and the median lead."""
    last, leads, alarms, incidents = 60 - horizon, {}, Counter(), set()
    for host in "gh":
        faults = sorted(at for at, *rest in rows if rest == [host, "F"])
        starts, due = onsets(rows, host, "F", onset or window + horizon), Counter()
        incidents |= {(host, at) for at in starts if horizon <= at <= last}
        for time in (time for own, time in moments if own == host):
            seen = {event for at, own, event in rows if own == host and time - window < at <= time}
            if not any(set(antecedent) <= seen for antecedent in antecedents):
                continue
            ahead = min((at for at in faults if at > time), default=math.inf)
            late = "F" in seen or ahead not in {*starts, math.inf}
            if not late and ahead <= time + horizon:
                leads.setdefault((host, ahead), ahead - time)
            elif time >= due[late]:
                alarms[late], due[late] = alarms[late] + 1, time + horizon
    caught = [lead for incident, lead in leads.items() if incident in incidents]
    return len(incidents), len(caught), alarms[False], alarms[True], caught and median(caught)


@settings(max_examples=30)
@given(logs, spans)
def test_scores_match_their_definition(rows, spans):
    plain = {**LOG, **spans, "onset": None}
    rules = bk.rules(frame_of(rows), consequent="F", min_count=1, **plain)
    data = bk.load(frame_of(rows), **LOG, **spans)
    scores = bk.evaluate(data, rules=rules, consequent="F")
    moments = moments_of(data, spans.get("step"))
    assert scores.height == 1 + len(rules)
    columns = "antecedent", "incidents", "caught", "false_alarms", "late_alarms", "lead_seconds"
    for antecedent, *found, lead in scores[columns].rows():
        which = [antecedent] if antecedent else [rule.antecedent for rule in rules]
        assert (*found, lead if found[1] else []) == by_definition(rows, moments, which, **spans)


@settings(max_examples=30)
@given(logs, spans, st.integers(1, 12))
def test_only_onsets_lie_ahead(rows, spans, quiet):
    data = bk.load(frame_of(rows), **LOG, **spans | {"onset": quiet})
    assert baskets_of(data) == [
        {event for at, own, event in rows if own == host and 0 <= time - at < spans["window"]}
        | {
            f"then {event}"
            for event in "ABF"
            for at in onsets(rows, host, event, quiet)
            if 0 < at - time <= spans["horizon"]
        }
        for host, time in moments_of(data, spans.get("step"))
    ]


def planted(seed=0, warned=True, days=20):
    """Each day has 4 bursts of faults. "smoke" comes 2 minutes before 3 of them, and twice in vain.

    "sparks" come only within the bursts, and the other events at random.
    """
    dice, rows = np.random.default_rng(seed), [(0, "g", "noise 0"), (days * DAY + 300, "g", "end")]
    for day in range(days):
        for slot, kind in enumerate(dice.permutation(list("wwwsvv"))):
            at, host = day * DAY + slot * 14_000 + int(dice.integers(1000, 9000)), "gh"[slot % 2]
            if kind in "wv" and warned:
                rows.append((at - 120, host, "smoke"))
            if kind in "ws":
                rows += [(at + 20 * n, host, "sparks" if n % 2 else "FAULT") for n in range(21)]
    for at in dice.integers(0, days * DAY, 200 * days).tolist():
        rows.append((at, "gh"[at % 2], f"noise {dice.integers(6)}"))
    return frame_of(rows)


@pytest.mark.parametrize("more", [{}, {"step": "10s"}, {"test": planted(1, days=4)}])
def test_a_planted_warning_comes_out_as_planted(more):
    together, smoke = bk.evaluate(planted(), consequent="FAULT", **MINUTES, **more).to_dicts()
    assert (together.pop("antecedent"), smoke.pop("antecedent")) == (None, ["smoke"])
    assert together == smoke
    assert 120 - 10 * ("step" in more) <= smoke.pop("lead_seconds") <= 120
    assert smoke == {
        **{"incidents": 16, "caught": 12, "recall": 0.75, "precision": 0.6},
        **{"false_alarms": 8, "false_alarms_per_day": 2, "late_alarms": 0},
    }


def test_a_rule_that_fires_only_within_bursts_catches_nothing():
    options = {"antecedent": "sparks", "consequent": "FAULT", "min_count": 1, **MINUTES}
    rules = bk.rules(planted(), **options)
    assert rules[0].confidence > 0.9
    scores = bk.evaluate(planted(), rules=rules, **LOG).row(1, named=True)
    assert (scores["incidents"], scores["caught"], scores["false_alarms"]) == (80, 0, 0)
    assert scores["late_alarms"] >= 80
    assert len(bk.rules(planted(), onset="6m", **options)) == 0


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_no_warning(seed, caplog):
    scores = bk.evaluate(planted(seed, warned=False), consequent="FAULT", **MINUTES)
    assert scores["incidents", "caught", "false_alarms"].rows() == [(16, 0, 0)]
    assert "No warning stands out" in caplog.text


def test_nothing_is_learned_from_the_later_part():
    log = planted().filter((pl.col("event") != "smoke") | (pl.col("at") > 10 * DAY))
    options = {"consequent": "FAULT", "min_count": 1, **MINUTES}
    assert ["smoke"] in bk.evaluate(log, **options)["antecedent"].to_list()
    assert ["smoke"] not in bk.evaluate(log, test_share=0.5, **options)["antecedent"].to_list()


def test_a_category_or_a_range_may_be_the_incident():
    is_fault = pl.col("event") == "FAULT"
    kinds = pl.when(is_fault).then(pl.format("F{}", pl.col("at") % 3)).otherwise("event")
    faults = {"FAULT": ["F0", "F1", "F2"]}
    by_kind = bk.evaluate(
        planted().with_columns(event=kinds), hierarchy=faults, consequent="FAULT", **MINUTES
    )
    heats = planted().with_columns(
        event=pl.col("event").replace(["FAULT", "noise 1"], "heat"),
        degrees=pl.when(is_fault).then(90).when(event="noise 1").then(20),
    )
    by_range = bk.evaluate(heats, value="degrees", bins=[80], consequent="heat @ >=80", **MINUTES)
    for scores in by_kind, by_range:
        assert scores["antecedent", "incidents", "caught"].row(1) == (["smoke"], 16, 12)


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_saved_rules_remember_the_onset(suffix, tmp_path):
    rules = bk.rules(planted(), consequent="FAULT", min_count=50, onset="6m", **MINUTES)
    rules.write(path := tmp_path / f"rules.{suffix}")
    again = bk.recount(bk.read_rules(path), planted(), **LOG)
    assert again.counts["count"].tolist() == rules.counts["count"].tolist() != []
    with pytest.raises(bk.DataError, match="onset='6m'"):
        bk.recount(bk.read_rules(path), bk.load(planted(), **MINUTES))


def test_the_command_scores_saved_rules(tmp_path):
    planted().write_csv(log := tmp_path / "log.csv")
    bk.rules(log, consequent="FAULT", antecedent="smoke", min_count=1, **MINUTES).write(
        rules := tmp_path / "rules.parquet"
    )
    columns = ["--time", "at", "--item", "event", "--per", "host"]
    done = python("-m", "basketry", "evaluate", log, "--rules", rules, *columns)
    scores = pl.read_csv(done.stdout.encode())
    assert scores["antecedent", "caught"].rows() == [("null", 60), ('["smoke"]', 60)]


def test_what_is_refused():
    data = bk.load(planted(days=2), **MINUTES)
    rules = bk.rules(data, min_count=5, max_size=2)
    for options, message in [
        ({}, "which event to warn of"),
        ({"consequent": "FAUL"}, "Did you mean"),
        ({"consequent": "FAULT", "k": 3}, "k= does not apply to events"),
        ({"consequent": "FAULT", "test": data, "test_share": 0.5}, "test_share= does not apply"),
        ({"rules": rules}, "not about one event"),
        ({"rules": rules, "consequent": "FAULT", "min_count": 3}, "min_count= does not apply"),
        ({"rules": bk.rules([["a", "b"]], min_count=1)}, "mined from events"),
    ]:
        with pytest.raises(bk.OptionError, match=message):
            bk.evaluate(data, **options)
    with pytest.raises(bk.OptionError, match="only to events"):
        bk.evaluate([["a", "b"]], consequent="a")


def test_a_strong_rule_in_bgl_warns_of_no_outbreak():
    event = pl.when(Label="-").then("EventId").otherwise(pl.lit("FAULT"))
    log = pl.read_csv(public("bgl_events.csv")).select(at="Timestamp", event=event)
    options = {**LOG, "per": None, "window": "1h", "horizon": "1h"}
    rules = bk.rules(log, antecedent="E76", consequent="FAULT", min_count=1, **options)
    assert round(rules[0].lift, 1) == 4.7
    scores = bk.evaluate(log, rules=rules, onset="1h", **options)
    assert scores["incidents", "caught"].row(1) == (40, 0)
