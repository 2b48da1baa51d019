"""Basketry among other processes and threads: killed, cut off, and run side by side."""

import json
import multiprocessing
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import pytest

import basketry as bk
from tests import naive
from tests.support import found_rules, found_sets, needs_linux, needs_posix, python, random_baskets

BASKETRY = [sys.executable, "-m", "basketry"]
EARLIER = b"an earlier result"


def one_basket(file, items):
    """Its rules are about 3 ** items."""
    return file(",".join(f"item{item}" for item in range(items)))


def stop_while_writing(source, output, how):
    def has_begun():
        # A workbook is put together elsewhere, so its file stays empty until the very end.
        least = 0 if output.suffix == ".xlsx" else 1
        drafts = set(output.parent.iterdir()) - {output}
        return any(draft.stat().st_size >= least for draft in drafts)

    output.parent.mkdir()
    output.write_bytes(EARLIER)
    with subprocess.Popen([*BASKETRY, "rules", source, "--min-count", "1", "-o", output]) as child:
        while child.poll() is None and not has_begun():
            time.sleep(0.005)
        child.send_signal(how)
    assert child.returncode in (-how, 128 + how)


@needs_posix
@pytest.mark.parametrize(
    ("suffix", "items"), [("csv", 15), ("csv.gz", 15), ("jsonl", 15), ("parquet", 15), ("xlsx", 12)]
)
def test_a_kill_while_writing_leaves_the_earlier_file(file, tmp_path, monkeypatch, suffix, items):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    output = tmp_path / f"out/rules.{suffix}"
    stop_while_writing(one_basket(file, items), output, signal.SIGKILL)
    assert output.read_bytes() == EARLIER


@needs_posix
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_ctrl_c_while_writing_leaves_nothing_but_the_earlier_file(file, tmp_path, suffix):
    output = tmp_path / f"out/rules.{suffix}"
    stop_while_writing(one_basket(file, 15), output, signal.SIGINT)
    assert {path: path.read_bytes() for path in output.parent.iterdir()} == {output: EARLIER}


@needs_posix
@pytest.mark.parametrize(("verb", "items"), [("rules", 10), ("itemsets", 16), ("trace", 8)])
def test_a_pipe_into_head_ends_quietly(file, verb, items):
    command = shlex.join([*BASKETRY, verb, str(one_basket(file, items)), "--min-count", "1"])
    done = subprocess.run(f"{command} | head -n 1", shell=True, capture_output=True, text=True)
    assert done.stdout.count("\n") == 1
    assert [line for line in done.stderr.splitlines() if not line.startswith("Compiling")] == []


def test_two_threads_mine_different_baskets_from_the_first_import(file):
    shops = [random_baskets(seed, 300, 12, 5) for seed in (1, 2)]
    script = """
import json, sys
from concurrent.futures import ThreadPoolExecutor
import basketry as bk

def mine(baskets):
    return [list(bk.itemsets(baskets, min_count=5)) for _ in range(20)]

with ThreadPoolExecutor(2) as pool:
    json.dump(list(pool.map(mine, json.load(sys.stdin))), sys.stdout)
"""
    done = python("-c", script, input=json.dumps(shops))
    assert done.returncode == 0, done.stderr
    for baskets, runs in zip(shops, json.loads(done.stdout), strict=True):
        found = [{tuple(items): count for items, count, *_ in rows} for rows in runs]
        assert found == [naive.itemsets(baskets, min_count=5)] * 20


def in_a_forked_child(before):
    """What a pool's worker gives or raises, when it is forked after the code `before`."""
    script = f"""
import multiprocessing
import basketry as bk

def count(baskets):
    return len(bk.rules(baskets, min_count=1))

baskets = [["tea", "jam"], ["tea"]]
{before}
with multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        print(pool.apply_async(count, [baskets]).get(120))
    except bk.BasketryError as error:
        print(error)
assert count(baskets) == 2
"""
    done = python("-c", script)
    assert done.returncode == 0, done.stderr
    return done.stdout


@needs_linux
@pytest.mark.parametrize(
    "before",
    [
        "count(baskets)",
        "baskets = bk.load(baskets)",
        "from basketry import rules; import polars; polars.Series([2, 1]).sort()",
    ],
)
def test_a_child_forked_after_work_is_told_to_spawn(before):
    assert '"spawn"' in in_a_forked_child(before)


@needs_linux
@pytest.mark.parametrize("before", ["", "from basketry import *"])
def test_a_child_forked_before_any_work_can_mine(before):
    assert in_a_forked_child(before) == "2\n"


def test_spawned_processes_take_baskets_and_give_back_results():
    baskets = random_baskets(3, 200, 10, 4)
    sets, rules = naive.itemsets(baskets, min_count=5), naive.rules(baskets, min_count=5)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        for data in (baskets, bk.load(baskets)):
            jobs = [pool.submit(verb, data, min_count=5) for verb in (bk.itemsets, bk.rules)]
            assert (found_sets(jobs[0].result()), found_rules(jobs[1].result())) == (sets, rules)


@needs_linux
@pytest.mark.parametrize(
    "call",
    ["bk.read_rules(path)", "rules.write(path)", "ready.recommend('tea')", "data.count([['tea']])"],
)
def test_what_the_parent_made_does_not_hang_a_forked_child(tmp_path, call):
    before = f"""
data, path = bk.load(baskets), {str(tmp_path / "rules.csv")!r}
rules, ready = bk.rules(data, min_count=1), bk.Recommender(data)
rules.write(path)
def count(baskets):
    {call}
    return 2
"""
    assert '"spawn"' in in_a_forked_child(before)
