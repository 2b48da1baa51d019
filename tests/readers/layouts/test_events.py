import math
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from itertools import chain, groupby, pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from tests import naive, naive_tables
from tests.support import baskets_of, found_rules, public, python

OPTIONS = {"layout": "events", "time": "at", "item": "event"}
SCHEMA = {"at": pl.Int64, "host": pl.String, "event": pl.String, "load": pl.Int64}
events = st.lists(
    st.tuples(
        st.integers(0, 40),
        st.sampled_from("gh"),
        st.sampled_from("ABC"),
        st.none() | st.integers(1, 5),
    )
).map(lambda rows: [(0, "g", "A", 1), (40, "h", "B", 2), *rows])
spans = st.fixed_dictionaries(
    {"window": st.integers(1, 12), "horizon": st.integers(1, 12)},
    optional={"step": st.integers(1, 9), "per": st.just("host")},
)


def frame_of(rows):
    return pl.DataFrame(rows, SCHEMA, orient="row")


def pauses(times, span):
    """After each slot that has events: the pause until the next event, and the slot's weight."""
    slots = [list(slot) for _, slot in groupby(times, lambda time: time // span)]
    return [(after[0] - slot[-1], len(slot).bit_length()) for slot, after in pairwise(slots)]


def upper_quartile(weighted):
    lengths = sorted(length for length, weight in weighted for _ in range(weight))
    return lengths[math.ceil(0.75 * len(lengths)) - 1] if lengths else 0


def stretches(times, all_pauses, span):
    own = pauses(times, span)
    usual = upper_quartile(own)
    if len(own) < 8:
        usual = min(usual, upper_quartile(all_pauses))
    silences = [(a, b) for a, b in pairwise(times) if b - a > span and (b - a) // 8 > usual]
    edges = [times[0], *chain(*silences), times[-1]]
    return list(zip(edges[::2], edges[1::2], strict=True))


def windows(
    rows, window, horizon, step=None, per=None, items=lambda event, load: {event}, tested=False
):
    """Each host's moments in order, as the time and the basket."""
    span, hosts = window + horizon, sorted({row[1] if per else "" for row in rows})
    logs = [[row for row in rows if not per or row[1] == host] for host in hosts]
    all_pauses = [pause for own in logs for pause in pauses(sorted(row[0] for row in own), span)]
    for own in logs:
        times = sorted({row[0] for row in own})
        if step:
            active = stretches(sorted(row[0] for row in own), all_pauses, span)
            beyond = 1 if tested else window
            times = [t for t in range(0, 41, step) if any(a <= t < b + beyond for a, b in active)]
        yield [
            (
                t,
                frozenset(
                    "then " * (at > t) + item
                    for at, _, *event in own
                    if t - window < at <= t + horizon
                    for item in items(*event)
                ),
            )
            for t in times
            if t + horizon <= 40
        ]


def tally(baskets):
    return Counter(map(frozenset, baskets))


@given(events, spans)
def test_baskets_and_rules_follow_the_definitions(rows, spans):
    data = bk.load(frame_of(rows), **OPTIONS, **spans)
    baskets = [basket for host in windows(rows, **spans) for _, basket in host]
    assert tally(baskets_of(data)) == tally(baskets)
    assert found_rules(bk.rules(data, min_count=2)) == {
        (left, right): counts
        for (left, right), counts in naive.rules(baskets, min_count=2).items()
        if not any("then" in item for item in left) and all("then" in item for item in right)
    }


@settings(max_examples=50)
@given(events, spans)
def test_the_baskets_that_are_tested_do_not_overlap(rows, spans):
    data, gap = bk.load(frame_of(rows), **OPTIONS, **spans), spans["window"] + spans["horizon"]
    taken, apart = iter(data.timeline.trials), []
    for host in windows(rows, **spans, tested=True):
        due = 0
        for t, basket in host:
            step = spans.get("step")
            if t // step % math.ceil(gap / step) == 0 if step else next(taken):
                assert t >= due
                apart.append(basket)
                due = t + gap
    tested = data.independent()
    assert tally(baskets_of(tested)) == tally(apart)


@settings(max_examples=40)
@given(events, events, spans)
def test_intervals_and_categories_are_recounted_in_new_events(old, new, spans):
    options = OPTIONS | spans | {"value": "load"}
    rules = bk.rules(
        frame_of(old), hierarchy={"A": "AB", "B": "AB"}, min_count=1, max_size=2, **options
    )
    names = {name.removeprefix("then ") for name in rules.lists.table.keys}

    def items(event, load):
        ranges = {
            n
            for n in names
            if load and n.startswith(f"{event} @ ") and naive_tables.holds(n[4:], load)
        }
        return {event, *ranges, *["AB"] * (event in "AB")}

    for rows, counted in ((old, rules), (new, bk.recount(rules, frame_of(new), **options))):
        baskets = [basket for host in windows(rows, **spans, items=items) for _, basket in host]
        for (left, right), counts in found_rules(counted).items():
            assert counts == tuple(naive.count(baskets, s) for s in (left + right, left, right))


def incidents(first=False, count=1500):
    """A and B in either order, and then mostly a fault and a high load. Elsewhere, one alone."""
    dice, rows = np.random.default_rng(4), []
    for start in np.arange(count) * 7200.0 + dice.uniform(0, 600, count):
        second, planted = start + dice.uniform(1, 50), dice.random() < 0.8
        rows += zip((start, second), dice.permutation(["A", "B"]), (None, None), strict=True)
        if planted:
            at = start - dice.uniform(1, 240) if first else second + dice.uniform(60, 240)
            rows.append((at, "FAULT", None))
        load = dice.uniform(80, 100) if planted else dice.uniform(0, 80)
        rows += [
            (second + dice.uniform(60, 240), "cpu", load),
            (start + 2000, dice.choice(["A", "B"]), None),
        ]
        rows += [
            (start + 2000 + dice.uniform(60, 4000), "cpu", dice.uniform(0, 80)) for _ in range(3)
        ]
    schema = {"at": pl.Float64, "event": pl.String, "load": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row").sample(fraction=1, shuffle=True, seed=1)


def test_a_planted_warning_is_recovered_at_its_true_confidence():
    frame = incidents()
    data = bk.load(frame, **OPTIONS, window="1m", horizon="5m")
    rules = bk.rules(data, min_count=20, min_confidence=0.5, consequent="FAULT")
    faults = (frame["event"] == "FAULT").sum()
    assert found_rules(rules)[("A", "B"), ("then FAULT",)][:2] == (faults, 1500)
    with pytest.raises(bk.DataError, match="Pass the events as data="):
        bk.significant(rules)
    for tested in (bk.significant(rules, data=data), bk.discover(data)):
        assert (("A", "B"), ("then FAULT",)) in found_rules(tested)


def test_a_fault_that_only_ever_comes_first_is_not_predicted():
    data = bk.load(incidents(first=True), **OPTIONS, window="1m", horizon="5m")
    assert not any("then FAULT" in rule.consequent for rule in bk.rules(data, min_count=1))


def test_a_planted_high_load_is_recovered():
    data = bk.load(incidents(), **OPTIONS, value="load", window="1m", horizon="5m")
    rules = bk.rules(data, min_count=20, consequent="cpu", containing=["A", "B"], max_size=3)
    best = next(rule for rule in rules.sort("lift") if rule.confidence > 0.7)
    assert float(best.consequent[0].removeprefix("then cpu @ >=")) == pytest.approx(80, abs=3)
    assert best.confidence == pytest.approx(0.8, abs=0.03)


def test_overlapping_windows_make_no_false_discovery():
    dice = np.random.default_rng(5)
    frame = pl.DataFrame({"at": dice.uniform(0, 1e6, 3000), "event": dice.integers(12, size=3000)})
    data = bk.load(frame, **OPTIONS, window="30m", horizon="30m", step="5s")
    rules = bk.rules(data, min_count=100, max_size=2)
    assert rules.to_polars("fisher").min().item() < 1e-30
    assert len(bk.significant(rules, data=data)) == len(bk.discover(data)) == 0


DAY, NOW = 86_400, 1_700_000_000
LIVES = {  # Each is a host, when it starts, for how long it logs, and how many events.
    "a time of 0": [(0, NOW, DAY, 3000), (0, 0, 0, 1)],
    "a time far ahead": [(0, NOW, DAY, 3000), (0, 200 * NOW, 0, 1)],
    "scattered strays": [(0, NOW, DAY, 3000), (0, 0, NOW, 100)],
    "a stray host": [(0, NOW, DAY, 3000), (1, 0, NOW, 2)],
    "two days a year apart": [(0, NOW, DAY, 3000), (0, NOW + 365 * DAY, DAY, 3000)],
    "closed at night": [(0, NOW + day * DAY, DAY / 3, 1000) for day in range(20)],
    "short outages": [(0, NOW + turn * 7200, 5400, 400) for turn in range(50)],
    "hosts in turn": [(host, NOW + host * DAY, DAY, 1000) for host in range(10)],
    "brief hosts": [(host, NOW + host * 100, 900, 30) for host in range(1000)],
    "sparse hosts": [(host, NOW + host * 100, DAY, 20) for host in range(2000)],
}


def log_of(lives, planted=False):
    """Random events. If planted, each A is followed by a FAULT."""
    dice = np.random.default_rng(6)
    hosts, starts, lengths, sizes = np.array(lives).T
    hosts, starts, lengths = (c.repeat(sizes.astype(int)) for c in (hosts, starts, lengths))
    times = (starts + lengths * dice.random(len(hosts))).astype(np.int64)
    names = dice.choice(list("ABCDEFGHIJKLMNOPQRST"), len(hosts))
    log = pl.DataFrame({"at": times, "host": hosts.astype(int), "event": names})
    faults = log.filter(event="A").with_columns(pl.col("at") + 60, event=pl.lit("FAULT"))
    return pl.concat([log, faults]) if planted else log


@pytest.mark.parametrize("step", ["1m", None])
@pytest.mark.parametrize("lives", LIVES)
def test_times_with_no_logging_make_no_discovery_and_hide_none(lives, step):
    options = OPTIONS | {"per": "host", "window": "1m", "horizon": "1m", "step": step}
    for planted, expected in (False, []), (True, [(("A",), ("then FAULT",))]):
        data = bk.load(log_of(LIVES[lives], planted), **options)
        pairs = bk.rules(data, min_count=5, max_size=2)
        assert list(found_rules(bk.significant(pairs, data=data, alpha=0.01))) == expected
        assert list(found_rules(bk.discover(data, alpha=0.01))) == expected


def test_a_stray_time_adds_only_its_own_window():
    options = OPTIONS | {"window": "5m", "horizon": "1m", "step": "1m"}
    data = bk.load(log_of(LIVES["a time of 0"]), **options)
    without = bk.load(log_of(LIVES["a time of 0"][:1]), **options)
    assert len(data) == pytest.approx(len(without) + 5, abs=1)
    assert any(note.startswith("Left out 28,333,3") for note in data.notes)


def test_too_many_steps_in_active_times():
    log = pl.DataFrame({"at": [0, 10**10], "event": "A"})
    with pytest.raises(bk.DataError, match="more than"):
        bk.load(log, **OPTIONS, window=1e10, horizon=1, step=1e-6)


def test_quiet_between_incidents_counts():
    data = bk.load(incidents(), **OPTIONS, window="1m", horizon="5m", step="1m")
    assert len(data) == pytest.approx(1500 * 120, rel=0.001)


def test_a_fault_that_ends_a_host_is_predicted_at_its_true_confidence():
    log = log_of([(host, NOW + host * 1000, 3600, 50) for host in range(400)])
    warnings = log.group_by("host").agg(pl.col("at").max() + 1).with_columns(event=pl.lit("hot"))
    faults = warnings.filter(pl.col("host") % 4 == 0).with_columns(
        pl.col("at") + 60, event=pl.lit("FAULT")
    )
    log = pl.concat([log, warnings, faults, log_of([(-1, NOW + 10 * DAY, 0, 1)])], how="diagonal")
    data = bk.load(log, **OPTIONS, per="host", window="1m", horizon="5m", step="1m")
    assert data.count([["hot"], ["hot", "then FAULT"]]) == [400, 100]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ([0, *range(20240101, 20240131)], "look like dates"),
        ([0.0, *np.arange(45352.25, 45400)], "a spreadsheet's days"),
        ([NOW, NOW + 900, NOW * 10**9], "row 3, column 'at': this is too large"),
    ],
)
def test_a_stray_number_does_not_change_how_the_others_are_read(times, message):
    with pytest.raises(bk.DataError, match=message):
        bk.load(pl.DataFrame({"at": times, "event": "A"}), **OPTIONS, window=1, horizon=1)


START = datetime(2024, 3, 12, 23, 58, tzinfo=UTC)
MOMENTS = [START + timedelta(seconds=s) for s in (0, 30, 150, 200, 900)]


@pytest.mark.parametrize(
    "spell",
    [
        lambda t: t.strftime("%Y-%m-%d %H:%M:%S"),
        lambda t: t.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        lambda t: t.strftime('"%Y-%m-%d %H:%M:%S,000"'),
        lambda t: t.strftime("%Y-%m-%dT%H:%M:%S.000"),
        lambda t: t.strftime("%Y-%m-%d %H:%M:%S") + ".000" * (t != MOMENTS[0]),
        lambda t: t.strftime("%d.%m.%Y %H:%M:%S"),
        lambda t: t.strftime("%m/%d/%y %I:%M:%S %p"),
        lambda t: t.astimezone(timezone(timedelta(hours=t.second % 7 - 3))).isoformat(),
        lambda t: t.astimezone(timezone(timedelta(minutes=-t.second * 7))).strftime(
            "%d %b %Y %H:%M:%S %z"
        ),
        lambda t: t.strftime("%d/%b/%Y:%H:%M:%S %z"),
        lambda t: t.strftime('"%a, %d %b %Y %H:%M:%S GMT"'),
        lambda t: t.timestamp(),
        lambda t: int(t.timestamp() * 1000),
        lambda t: int(t.timestamp()) * 10**9,
    ],
)
def test_every_spelling_of_a_time_gives_the_same_baskets(spell, file):
    lines = [f"{spell(t)},{event}\n" for t, event in zip(MOMENTS, "ABCAB", strict=True)]
    data = bk.load(file("".join(["at,event\n", *lines])), **OPTIONS, window="1m", horizon="2m")
    assert baskets_of(data) == [{"A", "then B"}, {"A", "B", "then C"}, {"C", "then A"}, {"C", "A"}]
    assert bk.explain(data, "A => B").baskets.to_list() == ["2024-03-12 23:58:00"]


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (["01/02/2024 10:00", "03/04/2024 10:00"], {}, "can be read two ways"),
        (["20240102", "20240304"], {}, "date_format='%Y%m%d'"),
        (["2024-01-02 10:00:00", "soon"], {}, "line 3, column 'at': 'soon' is not a date"),
        (["45352.25", "45400.5"], {}, "a spreadsheet's days"),
        (["1", "2"], {}, "less than horizon"),
        (["1", "900"], {"window": None}, "how far to look back"),
        (["1", "900"], {"window": "5 moons"}, "length of time"),
        (["1", "900"], {"window": "1h30"}, "length of time"),
        (["1", "900"], {"weight": "at"}, "does not apply"),
        (["1", "900"], {"time": None}, "needs two columns"),
    ],
)
def test_mistakes_are_named(times, options, message, file):
    path = file("".join(["at,event\n", *(f"{time},A\n" for time in times)]))
    with pytest.raises(bk.BasketryError, match=message):
        bk.load(path, **OPTIONS | {"window": "1m", "horizon": "1m"} | options)


def test_the_suggested_format_works(file):
    path = file("at,event\n20240131,A\n20240201,B\n20240301,A\n")
    day = np.timedelta64(1, "D")
    data = bk.load(path, **OPTIONS, window=day, horizon=day, date_format="%Y%m%d")
    assert baskets_of(data) == [{"A", "then B"}, {"B"}]


def test_a_web_log_predicts_the_next_page(file):
    line = '192.0.2.{} - - [01/Mar/2024:10:{:02}:00 +0000] "GET {} HTTP/1.1" 200 1\n'
    visits = [(1, 0, "/"), (2, 0, "/"), (1, 1, "/a.png"), (1, 1, "/buy"), (2, 9, "/help")]
    path = file("".join(line.format(*visit) for visit in visits), "access.log")
    data = bk.load(path, layout="events", window="1s", horizon="2m")
    assert found_rules(bk.rules(data, min_count=1)) == {(("/",), ("then /buy",)): (1, 2, 1)}
    assert "192.0" not in str(bk.explain(data, "/ => then /buy")) + str(bk.inspect(data))
    with pytest.raises(bk.DataError, match="Pass layout='weblog'"):
        bk.load(path)


def test_bgl_runs():
    options = ["--layout", "events", "--time", "Timestamp", "--item", "EventId", "--window", "1h"]
    done = python(
        "-m",
        "basketry",
        "rules",
        public("bgl_events.csv"),
        *options,
        "--horizon",
        "1h",
        "--min-count",
        20,
        "--max-size",
        3,
    )
    assert "read as seconds" in done.stderr
    assert all("then " in cell for cell in pl.read_csv(done.stdout.encode())["consequent"])
