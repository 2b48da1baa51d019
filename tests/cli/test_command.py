import csv
import io
import shlex
import subprocess
import sys

import pytest

import basketry as bk
from basketry.cli.options import with_dashes
from tests.pages import in_terminal
from tests.support import FILES, needs_linux, needs_posix, python

RAGGED = FILES / "ragged.csv"


def basketry(*args, **options):
    return python("-m", "basketry", *args, **options)


def test_a_pipe_gets_complete_csv_and_no_notices():
    done = basketry("rules", "-", "--min-count", 1, input="a;b;c;d;e\na;a\n")
    assert len(list(csv.DictReader(io.StringIO(done.stdout)))) == 180
    assert "Merged 1 repeat" in done.stderr


@pytest.mark.parametrize(("verb", "count"), [("itemsets", 2**8 - 1), ("rules", 3**8 - 2**9 + 1)])
def test_count(verb, count):
    assert (
        basketry(verb, "-", "--min-count", 1, "--count", input="a b c d e f g h").stdout
        == f"{count}\n"
    )


def test_options_reach_the_library(tmp_path):
    path = tmp_path / "rules.jsonl"
    basketry(
        "rules",
        FILES / "lines.csv",
        "--basket",
        "order",
        "--item",
        "product",
        "--where",
        "qty < 4",
        "--exclude",
        "scone",
        "--min-support",
        0.5,
        "--algorithm",
        "apriori",
        "--sort",
        "jaccard",
        "--head",
        1,
        "-o",
        path,
    )
    assert [rule[:3] for rule in bk.read_rules(path)] == [(["jam"], ["tea"], 2)]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([RAGGED, "--min-support", 10], "use --min-count 10."),
        (["nowhere.csv", "--min-count", 1], "There is no file 'nowhere.csv'"),
        ([FILES / "windows1252.csv", "--min-count", 1], "--encoding cp1252"),
        ([RAGGED, "--min-count", 1, "--count", "--head", 3], "one number"),
        ([RAGGED, "--min-count", 1, "--count", "--measure", "jaccard"], "one number"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(args, message):
    done = basketry("rules", *args)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_constraints_top_and_measures():
    done = basketry(
        "rules",
        RAGGED,
        "--top",
        1,
        "--by",
        "confidence",
        "--consequent",
        "jam",
        "--measure",
        "cosine",
    )
    (row,) = csv.DictReader(io.StringIO(done.stdout))
    assert (row["antecedent"], float(row["cosine"])) == ('["scone"]', 2 / 6**0.5)


def test_the_input_is_never_overwritten(file):
    path = file("a,b\n")
    assert "is an input" in basketry("rules", path, "--min-count", 1, "-o", path).stderr
    assert path.read_text() == "a,b\n"


@pytest.mark.parametrize(
    "args",
    [
        "rules . --layout links --min-count 1 -o page.html",
        "discover * --layout text -o sub/page.html",
        "itemsets data.csv --min-count 1 --hierarchy other.csv -o other.csv",
        "recommend data.csv --cart a --hierarchy other.csv -o other.csv",
        "evaluate data.csv --hierarchy other.csv --hierarchy page.html -o other.csv",
        "rules data.csv --hierarchy other.csv --hierarchy page.html -o other.csv",
        "rules data.csv --data other.csv -o other.csv",
        "recommend --rules other.csv --cart a -o other.csv",
        "evaluate data.csv --test data.csv --rules other.csv -o other.csv",
        pytest.param("rules - --min-count 1 -o other.csv", marks=needs_linux),
    ],
)
def test_nor_is_any_other_input(args, file, tmp_path):
    (tmp_path / "sub").mkdir()
    paths = [file("a,b\n", n) for n in ("data.csv", "page.html", "sub/page.html", "other.csv")]
    with paths[-1].open() as other:
        assert "is an input" in basketry(*args.split(), cwd=tmp_path, stdin=other).stderr
    assert {path.read_text() for path in paths} == {"a,b\n"}


def test_a_result_may_lie_among_the_documents(file, tmp_path):
    old, _ = file("old", "rules.csv"), file("tea jam", "a.txt")
    basketry("rules", tmp_path, "--layout", "text", "--min-count", 1, "-o", old)
    assert len(bk.read_rules(old)) == 2


def test_an_output_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("USERPROFILE" if sys.platform == "win32" else "HOME", str(tmp_path))
    basketry("rules", RAGGED, "--min-count", 1, "--output=~/rules.csv")
    basketry("recommend", RAGGED, "--min-count", 1, "--cart", "tea", "--output=~/next.csv")
    assert {path.name for path in tmp_path.glob("*.csv")} == {"rules.csv", "next.csv"}


@needs_posix
def test_a_closed_pipe_ends_quietly(file):
    command = [
        sys.executable,
        "-m",
        "basketry",
        "rules",
        file("a,b,c,d,e,f,g,h,i,j"),
        "--min-count",
        "1",
    ]
    bk.rules(RAGGED, min_count=1).write(file("", "warm.csv"))
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        child.stdout.close()
        assert child.stderr.read() == b""


@needs_posix
def test_a_terminal_gets_a_ranked_table_of_plain_text(file):
    path = file("[bold]a,\x1b[2Jb,:smile:,<b>\n[bold]a\n")
    shown = in_terminal(f"basketry rules {shlex.quote(str(path))} --min-count 1")
    assert "\x1b" not in shown
    assert all(
        text in shown
        for text in ("50 rules from 2 baskets, by lift", "30 more not shown", "[bold]a", ":smile:")
    )


@needs_posix
def test_long_work_shows_a_bar_in_a_terminal():
    script = """
import time
from basketry.feedback import progress
with progress("Searching") as show:
    time.sleep(0.6)
    show(0.4)
"""
    assert "Searching" in in_terminal(f"TERM=xterm python -c {shlex.quote(script)}")
    assert python("-c", script).stderr == ""


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Pass item_separator=',' or header=False.", "Pass --item-separator , or --no-header."),
        ("Pass where='Qty > 0', or max_size=3.", "Pass --where 'Qty > 0', or --max-size 3."),
        ("item= needs basket= too", "--item needs --basket too"),
        (
            "No item 'weight=heavy' in /data/min_count.csv",
            "No item 'weight=heavy' in /data/min_count.csv",
        ),
    ],
)
def test_messages_spell_options_with_dashes(message, shown):
    assert with_dashes(message) == shown


@needs_posix
@pytest.mark.parametrize(
    ("rest", "status", "message"),
    [
        (f"{RAGGED} >&-", 1, "Standard output is closed"),
        (f"{RAGGED} --count >&-", 1, "Standard output is closed"),
        (f"{RAGGED} -o rules.csv >&-", 0, "Wrote"),
        pytest.param(f"{RAGGED} --count >/dev/full", 1, "No space left", marks=needs_linux),
        ("- <&-", 1, "standard input is empty"),
        ("nowhere.csv 2>&-", 1, ""),
    ],
)
def test_closed_and_full_streams(tmp_path, rest, status, message):
    command = f"PYTHONUNBUFFERED= {sys.executable} -m basketry rules --min-count 1 {rest}"
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr and "Traceback" not in done.stderr


AS_ON_WINDOWS = """
import os, types, typer.core
from basketry.cli import main
typer.core.os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
main()
"""


def test_values_are_not_expanded_on_windows(file, tmp_path):
    file("*,~,tea\n*,~,jam\n")
    options = "--layout baskets --no-header --min-count 2 --containing * --containing ~ --count"
    done = python("-c", AS_ON_WINDOWS, "itemsets", "*.csv", *options.split(), cwd=tmp_path)
    assert done.stdout == "1\n"
