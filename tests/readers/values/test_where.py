"""`where=` is one expression about one line."""

import operator
import random
from datetime import date, datetime, timedelta

import duckdb
import pandas as pd
import polars as pl
import pytest

import basketry as bk

WHO = {"basket": "who", "item": "what"}
NUMBERS = pl.DataFrame({"n": [1, 2, 3], "s": ["a", "select", "it's"]})


def lines_of(frame):
    return frame.with_columns(who=pl.int_range(pl.len()), what=pl.lit("tea"))


def kept(source, where):
    source = lines_of(source) if isinstance(source, pl.DataFrame) else source
    ids = bk.load(source, where=where, **WHO).ids
    return [] if ids is None else [int(at) for at in ids]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("basketry.readers.formats.frames.batch_rows", lambda columns: 2)


@pytest.mark.parametrize(
    "where",
    [
        "n IN (SELECT n FROM read_csv('@'))",
        "n > (sElEcT/**/max(n) FROM read_csv('@'))",
        "EXISTS (FROM read_csv('@'))",
        "n IN (VALUES (1) UNION FROM read_csv('@'))",
        "n IN (WITH x AS (SELECT * FROM read_csv('@')) TABLE x)",
        "TRIM((FROM read_csv('@'))) = 'a'",
        "n > 0) AS passed FROM read_csv('@') WHERE (true",
        "n > 0) AS passed, (1",
        "n > 0 FROM read_csv('@')",
        "n > 0; SELECT * FROM read_csv('@')",
        "s = $$'$$ OR n IN (SELECT n FROM read_csv('@')) --'",
        r"s = 'x\' OR n IN (SELECT n FROM read_csv('@')) --'",
        "n > 0, n > 1",
    ],
)
def test_no_other_file_is_read(file, monkeypatch, where):
    other = file("n\n1\n2\n3\n", "other.csv")
    for owner in (pl.DataFrame, pl.LazyFrame):
        monkeypatch.setattr(owner, "sql", lambda *_: pytest.fail("Polars has seen it."))
    with pytest.raises(bk.OptionError, match=r"holds a query|is not one expression"):
        kept(NUMBERS, where.replace("@", other.as_posix()))


@pytest.mark.parametrize(
    "where",
    [
        r"s = E'\'' OR n IN (SELECT n FROM read_csv('@')) --'",
        r"s = 'x\' || ' OR n IN (SELECT n FROM read_csv(''@''))' = 'y' AND",
        "read_csv('@') IS NULL",
        "n IN (TABLE self)",
        "n > 0 AS passed",
        "(" * 5000 + "n > 0" + ")" * 5000,
        "CASE WHEN n > 0 THEN true",
        "s = 'a",
        "*",
        "CAST() = POWER() OR DATE() OR ::",
        "n IN ()  AND",
        " ",
    ],
    ids=lambda where: where[:40],
)
def test_what_is_no_expression(file, where):
    with pytest.raises(bk.OptionError):
        kept(NUMBERS, where.replace("@", file("n\n1\n", "other.csv").as_posix()))


@pytest.mark.parametrize(
    "where",
    [
        "n > AVG(n)",
        "COUNT(*) > 1",
        "SUM(1) > 1",
        "n = MAX(n) OVER (PARTITION BY s)",
        "ROW_NUMBER() OVER () = 1",
        "LAG(n) OVER (ORDER BY n) < n",
        "SUM(n) OVER (ORDER BY n) < 3",
        "RANK() OVER (ORDER BY n) = 1",
        "FIRST_VALUE(n) OVER (ORDER BY n) = n",
        "n > 0 AND CASE WHEN s = 'a' THEN MEDIAN(n * n) > 1 END",
        "UNNEST(ARRAY[1, 2, 3]) = n",
    ],
)
def test_other_lines_are_out_of_reach(where):
    with pytest.raises(bk.OptionError, match="must be about one line alone"):
        kept(NUMBERS, where)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("1=1", [0, 1, 2]),
        ("false", []),
        ("s = 'select' -- FROM here", [1]),
        ("s = 'it''s' /* ) */ OR `n`<=-1", [2]),
        ("SUBSTRING(s FROM 2 FOR 1) = 'e' AND n IS DISTINCT FROM 1", [1]),
        ("TRIM(LEADING 'a' FROM s) = ''", [0]),
        ("s ~ '^s' OR s ILIKE '%T_S'", [1, 2]),
        ("REPLACE(s, 'a', 'b') || n = 'b1'", [0]),
        ("n::double precision / 2 = 1.5 OR n::decimal(9, 2) = 1 OR n::text::int = 2", [0, 1, 2]),
        ("NOT n IN (1, 2) OR NOT (n NOT BETWEEN 1 AND 1)", [0, 2]),
        ("n = ANY(ARRAY[1, 3]) AND COALESCE(NULLIF(n, 1), 0) = 0", [0]),
        ("CASE n WHEN 1 THEN false ELSE ROUND(n / 2, 1) > 1 END", [2]),
        ("LEFT(s, LENGTH(s) - 2) = 'it' AND GREATEST(n, 2) = 3", [2]),
    ],
)
def test_conditions(small_batches, where, expected):
    assert kept(NUMBERS, where) == expected


def test_columns_that_are_called_like_words_of_sql():
    frame = pl.DataFrame(
        {"Date": ["?!"], "year": [[1]], "from": [1], "Größe": [2], "No#": [3], "t": ["2024-02-01"]}
    )
    where = "EXTRACT(year FROM t) = 2024 AND CAST(t AS date) = DATE '2024-02-01'"
    assert kept(frame, f'{where} AND "from" + größe = No#') == [0]
    with pytest.raises(bk.OptionError, match=r"no column 'yaer'\. Did you mean 'year'"):
        kept(frame, "ABS(yaer) > 0")


@pytest.mark.parametrize(
    "kind", [pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64]
)
def test_arithmetic_does_not_wrap(kind):
    top = min(pl.select(kind.max()).item(), 2**63 - 1)
    frame = pl.DataFrame({"a": [top, 1], "b": [top, 2]}, {"a": kind, "b": kind})
    assert kept(frame, f"a * b = {top * top}") == kept(frame, f"a + b = {2 * top}") == [0]
    assert kept(frame, "a - b < 0") == kept(frame, "-b = -2") == [1]
    assert kept(frame, "POWER(2, a) > 1e30") == [0]
    assert kept(frame, "(a > 1)::tinyint * 100::tinyint * 100::tinyint = 10000") == [0]


@pytest.mark.parametrize("start", [2**53 - 1, 2**63 - 4, 2**64 - 4, -(2**60), 10**30])
@pytest.mark.parametrize("form", ["file", "text", "integers", "objects"])
def test_long_ids_do_not_match_their_neighbours(file, small_batches, start, form):
    ids = [start, start + 1, start + 2, start + 3, 5]
    frame = lines_of(pl.DataFrame({"card": list(map(str, ids)), "other": str(start + 2)}))
    if form == "file":  # One fraction does not make floats of the others.
        source = file(frame.write_csv().replace("\n5,", "\n5.5,"))
    elif form == "objects":
        source = frame.to_pandas().assign(card=pd.Series(ids, dtype=object))
    else:
        kind = pl.Int64 if start < 2**63 else pl.UInt64 if start < 2**64 else pl.Int128
        source = frame if form == "text" else frame.cast({"card": kind})
    assert kept(source, f"card = {start + 2}") == kept(source, "card = other") == [2]
    assert kept(source, f"card IN ({start + 1}, {start + 3})") == [1, 3]
    assert kept(
        source, f"card BETWEEN {start + 2} AND {start + 3} AND card % 2 = {ids[2] % 2}"
    ) == [2]


def test_long_ids_in_other_spellings():
    cards = ["9007199254740993.0", "9,007,199,254,740,993", "9007199254740992", "1e20", "", "NA"]
    assert kept(pl.DataFrame({"card": cards}), "card = 9007199254740993") == [0, 1]
    assert kept(pl.DataFrame({"card": cards}), "card > 1e19") == [3]


TIMES = [datetime(2018, 11, 2, 1) + timedelta(minutes=690 * at) for at in range(9)]
TIMES += [datetime(2018, 11, 3), datetime(2018, 11, 3, 23, 59, 59, 999999), None]
FORMS = {
    "text": lambda t: t.cast(pl.String),
    "datetime": lambda t: t,
    "nanoseconds": lambda t: t.dt.cast_time_unit("ns"),
    "east": lambda t: t.dt.replace_time_zone("Asia/Tokyo"),
    "no midnight": lambda t: t.dt.replace_time_zone("America/Sao_Paulo"),  # On 4 November.
}
SIGNS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le}
SIGNS |= {">": operator.gt, ">=": operator.ge}


@pytest.mark.parametrize("form", FORMS)
def test_a_date_stands_for_its_whole_day(form):
    frame = pl.DataFrame({"t": FORMS[form](pl.Series(TIMES))})

    def check(where, holds):
        assert kept(frame, where) == [at for at, t in enumerate(TIMES) if t and holds(t)], where

    day, noon = date(2018, 11, 3), datetime(2018, 11, 3, 12)
    for sign, holds in SIGNS.items():
        for literal in ("'2018-11-03'", "DATE '2018-11-03'", "('2018-11-03'::date)"):
            check(f"t {sign} {literal}", lambda t, holds=holds: holds(t.date(), day))
        check(f"'2018-11-03' {sign} t", lambda t, holds=holds: holds(day, t.date()))
        check(f"t {sign} '2018-11-03 00:00'", lambda t, h=holds: h(t, datetime(2018, 11, 3)))
    check("t BETWEEN '2018-11-03' AND '2018-11-04'", lambda t: t.day in (3, 4))
    check("t NOT BETWEEN '2018-11-03' AND '2018-11-04' AND true", lambda t: t.day not in (3, 4))
    check("t BETWEEN '2018-11-03 12:00' AND '2018-11-04'", lambda t: t >= noon and t.day < 5)
    check("t IN ('2018-11-02', DATE '2018-11-04')", lambda t: t.day in (2, 4))
    check("t NOT IN ('2018-11-03', '2018-11-02 01:00:00')", lambda t: t.day != 3 and t > TIMES[0])
    check("t IS NOT DISTINCT FROM '2018-11-03'", lambda t: t.day == 3)
    check("COALESCE(t, t) - INTERVAL '2 days' = '2018-11-01'", lambda t: t.day == 3)
    check("CASE WHEN NOT t > '2018-11-03' THEN true END", lambda t: t.day <= 3)
    check("CAST(t AS DATE) = '2018-11-03' AND DATE(t) = t::date", lambda t: t.day == 3)
    check("t::time >= '12:00:00'", lambda t: t.hour >= 12)
    check("DATE_TRUNC('month', t) = '2018-11-01'", lambda t: True)


def test_a_column_of_items_may_also_be_in_the_condition(file):
    frame = pl.DataFrame({"day": ["mon", "tue"], "first": ["a", "b"], "second": ["c", "d"]})
    options = {"layout": "baskets", "columns": ["first", "second"], "where": "\"first\" = 'b'"}
    for source in (frame, file(frame.write_csv())):
        assert bk.load(source, **options).items.to_list() == ["b", "d"]


def test_text_that_is_no_date_stays_text():
    frame = pl.DataFrame({"s": ["2018-11-03", "2018-11-03 x", "a", "b", "c"]})
    assert kept(frame, "s = '2018-11-03'") == [0]


def random_condition(rng, depth=0):
    """For Basketry, and for DuckDB with the types spelled out."""

    def number(depth):
        if depth > 1 or rng.random() < 0.4:
            name = rng.choice(["a", "b", "c", str(rng.randint(0, 300))])
            return name, f"{name}::HUGEINT"
        form = rng.choice(["({} + {})", "({} - {})", "{} * {}", "COALESCE({}, {})", "ABS({} - {})"])
        return tuple(map(form.format, number(depth + 1), number(depth + 1)))

    def day():
        return f"'2011-09-{rng.randint(26, 30)}'"

    if depth < 3 and rng.random() < 0.6:
        form = rng.choice(["{} AND {}", "{} OR {}", "NOT ({} OR {})", "({}) AND NOT {}"])
        return tuple(map(form.format, *(random_condition(rng, depth + 1) for _ in "ab")))
    sign, negation = rng.choice(list(SIGNS)), rng.choice(["", "NOT "])
    if rng.random() < 0.5:
        return tuple(map(f"{{}} {sign} {{}}".format, number(0), number(0)))
    tests = [f"{sign} {day()}", f"{negation}BETWEEN {day()} AND {day()}", "IS NULL"]
    test = rng.choice([*tests, f"{negation}IN ({day()}, {day()})"])
    return f"t {test}", f"t::DATE {test}"


@pytest.mark.parametrize("form", ["frame", "file"])
def test_against_duckdb(file, monkeypatch, form):
    monkeypatch.setattr("basketry.readers.formats.frames.batch_rows", lambda columns: 16)
    rng = random.Random(form)

    def column(low, high, kind):
        values = [rng.randint(low, high) if rng.random() < 0.9 else None for _ in range(40)]
        return pl.Series(values, dtype=kind)

    frame = pl.DataFrame(
        {
            "a": column(-300, 300, pl.Int16),
            "b": column(0, 255, pl.UInt8),
            "c": column(-3, 3, pl.Int8),
            "t": datetime(2011, 9, 26) + column(0, 20, pl.Int64) * timedelta(hours=6),
        }
    )
    lines = duckdb.from_arrow(lines_of(frame).to_arrow())
    source = frame if form == "frame" else file(lines_of(frame).write_csv())
    for _ in range(120):
        ours, theirs = random_condition(rng)
        expected = [who for (who,) in lines.filter(theirs).select("who").fetchall()]
        assert kept(source, ours) == expected, ours
