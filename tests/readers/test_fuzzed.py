"""A short run of the fuzzer, and a test for each kind of fault that fuzzing has found."""

import polars as pl
import pytest

import basketry as bk
from basketry.model import intervals
from basketry.model.items import ItemTable
from basketry.options.declaration import checked
from basketry.options.durations import microseconds
from basketry.teaching.notation import parse_items, parse_rule
from tests.fuzz import make_case, run_case
from tests.fuzz.targets import TARGETS
from tests.support import baskets_of

HUGE = "9" * 5000
LONG = 1_000_000
"""Work that grew with the square of this would never end."""
EVENTS = {"layout": "events", "time": "time", "item": "event", "window": 60, "horizon": 1}
ITEMS = ItemTable(pl.Series(["a", "a->b", "b"]))


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_run_finds_nothing(target, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases = {"order_lines": 100, "saved": 60, "formats": 40, "workbooks": 10}.get(target, 250)
    read = [run_case(*make_case(target, 0, number)) for number in range(cases)]
    assert cases / 10 < sum(read) < cases  # The cases are neither all refused nor all sound.


def test_thousands_of_digits(file):
    assert len(bk.load(file(f"1,a,b\n{HUGE},a\n3,c\n"), layout="baskets")) == 3
    with pytest.raises(bk.OptionError, match="bins must be"):
        bk.load({"x": [1, 2]}, layout="table", bins=HUGE)
    with pytest.raises(bk.OptionError, match="level must be"):
        bk.load([["a"]], hierarchy={"a": "b"}, level=HUGE)
    with pytest.raises(bk.OptionError, match="max_memory must be"):
        checked("max_memory", f"{HUGE}GB")


@pytest.mark.filterwarnings("error")
def test_the_widest_range_of_numbers():
    assert len(bk.load({"x": [1.7e308, -1.7e308]}, layout="table")) == 2


def test_rows_that_end_before_a_named_column(file):
    path = file("1,a\n2\n1,b\n")
    with pytest.raises(bk.OptionError, match="item= needs basket="):
        bk.load(path, header=False, item="column_2")
    assert baskets_of(bk.load(path, header=False, basket="column_1")) == [{"a", "b"}, set()]
    assert len(bk.load(path, header=False, basket="column_2")) == 2


@pytest.mark.parametrize("name", ["*", "^.*$", "^x$"])
def test_a_hierarchy_level_may_have_any_name(file, name):
    path = file(f"item,{name},top\ntea,hot,drink\njam,sweet,food\n")
    data = bk.load([["tea"], ["jam"]], hierarchy=path, level=name)
    assert baskets_of(data) == [{"hot"}, {"sweet"}]


def test_a_hierarchy_file_with_over_a_thousand_columns(file):
    path = file("item" + ",a" * 1001 + "\ntea,hot" + "," * 1000 + "\njam,sweet\n")
    assert baskets_of(bk.load([["tea"]], hierarchy=path)) == [{"tea", "hot"}]


def test_a_condition_on_a_column_whose_name_is_a_pattern(file):
    path = file("a,b,^x$\n1,tea,1\n2,jam,0\n")
    assert baskets_of(bk.load(path, basket="a", item="b", where='"^x$" > 0')) == [{"tea"}]


def test_json_of_blanks_alone(file):
    with pytest.raises(bk.DataError, match="is empty"):
        bk.load(file("\xa0\n", "data.json"))


@pytest.mark.parametrize(
    ("time", "date_format"),
    [("1e300", "%s"), ("-9e12", "%s"), ("1e20", None), ("+200000-01-01 00:00", "%Y-%m-%d %H:%M")],
)
def test_times_out_of_range(file, time, date_format):
    with pytest.raises(bk.DataError, match="too large for a time"):
        bk.load(file(f"time,event\n{time},a\n"), date_format=date_format, **EVENTS)


def test_the_lowest_integer_is_a_time_like_its_neighbour():
    for time in (-(2**63), 1 - 2**63):
        data = bk.load({"time": [time, 0], "event": ["a", "b"]}, **EVENTS)
        assert baskets_of(data) == [{"a"}]


def test_only_ascii_digits_are_read_as_numbers(file):
    assert intervals.parsed(pl.Series(["x=1.٣", "x>٣"])).is_empty()
    path = file("time,event\n31/01/2024 10:00 +٢٣:00,a\n31/01/2024 11:00,b\n")
    with pytest.raises(bk.DataError, match="is not a date"):
        bk.load(path, **EVENTS)


@pytest.mark.parametrize("date_format", ["%d/%m/%y %I", "%M"])
def test_a_date_format_that_cannot_work(date_format):
    with pytest.raises(bk.OptionError, match="date_format"):
        bk.load({"time": ["1"], "event": ["a"]}, date_format=date_format, **EVENTS)


@pytest.mark.parametrize("mark", ".,")
def test_a_fraction_of_a_second_as_python_writes_it(mark):
    times = [f"2024-01-31 10:00:0{second}{mark}25" for second in (0, 5)]
    data = bk.load(
        {"time": times, "event": ["a", "b"]}, date_format=f"%Y-%m-%d %H:%M:%S{mark}%f", **EVENTS
    )
    assert data.ids.struct["time"][0].microsecond == 250_000


def test_long_runs_in_arff(file):
    def items(text):
        return baskets_of(bk.load(file(text, "data.arff")))

    assert items("@attribute a {t}" + "\n" * LONG + "%\n@data\nt\n") == [{"a"}]
    assert items("@attribute a {t," + "\\'" * LONG + "}\n@data\nt\n") == [{"a=t"}]
    values = [f"v{at}" for at in range(LONG // 20)]
    assert len(items(f"@attribute a {{{','.join(values)}}}\n@data\n" + "\n".join(values))) == len(
        values
    )
    with pytest.raises(bk.DataError, match="another number"):
        items("@attribute a string\n@data\n" + "\\'," * LONG)


def test_long_runs_in_options():
    assert microseconds("window", " " * LONG + "1s") == 1_000_000
    with pytest.raises(bk.OptionError):
        microseconds("window", " " * LONG + "s")
    for size in ("1" * LONG + "x", "1" + " " * LONG + "x"):
        with pytest.raises(bk.OptionError):
            checked("max_memory", size)
    for rule in ("=" * LONG, "->" * LONG + '"'):
        with pytest.raises(bk.OptionError, match="Write a rule as"):
            parse_rule(rule, ITEMS)
    with pytest.raises(bk.OptionError, match="cannot read"):
        parse_items("a" * LONG, ITEMS, "items")


def test_an_arrow_in_quotes_is_text():
    assert parse_rule('"a->b", a --> b', ITEMS) == ([0, 1], [2])


def test_a_column_named_like_a_pattern(file):
    assert len(bk.load(file("^o$,^x$\n1,a\n1,b\n2,a\n"), basket="^o$", item="^x$")) == 2


def test_an_item_that_is_no_text():
    with pytest.raises(bk.OptionError, match="no item"):
        bk.explain([["a"]], [["a"], ["\udc80"]])
    with pytest.raises(bk.OptionError, match="no item"):
        bk.explain([["a"]], "a => \udc80")


def test_a_log_field_never_ends_inside_a_character(file):
    line = '192.0.2.1 - ann{}[01/Mar/2024:10:00:00 +0000] "GET /a HTTP/1.1" 200 1\n'
    data = bk.load(file(line.format(" ") + line.format("😀")), layout="weblog")
    assert "Skipped 1 malformed line" in data.notes[0]


def test_a_hierarchy_with_a_row_of_no_item(file):
    rows = "".join(f"p{at},aisle {at % 2},shop\n" for at in range(8))
    assert len(bk.load([["p1"]], hierarchy=file(f"Product,Aisle,Site\n{rows},x,y\n")).table) == 3
