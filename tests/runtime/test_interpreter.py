"""Small jobs run in Python, with the results of the machine code. Others are compiled."""

import math
import time

import numpy as np
import pytest

from basketry.runtime import bits, vectors
from basketry.runtime.compile import ALWAYS_COMPILE, kernel
from basketry.runtime.interpreter import trials
from basketry.runtime.interpreter.functions import interpret
from basketry.runtime.threads import ThreadPool
from tests.pages import ROOT
from tests.support import python

SMALL_JOBS = """
import basketry as bk
print(bk.rules("src/basketry/examples/files/shop.csv", min_count=2).to_polars().rows())
print(bk.trace("src/basketry/examples/files/shop.csv", min_count=2))
print(bk.itemsets([["tea", "jam", "é"], ["tea", "", " jam"], []], min_count=1))
"""

TOUR = """
from tests.runtime import both_ways
import importlib, pathlib, pkgutil, sys
from basketry import kernels
from basketry.cli.tour import tour
for module in pkgutil.walk_packages(kernels.__path__, "basketry.kernels."):
    importlib.import_module(module.name)
both_ways.CHECKS = 1
list(tour(pathlib.Path(sys.argv[1])))
assert not both_ways.FAULTS, both_ways.FAULTS
assert not (missed := both_ways.KERNELS - both_ways.CALLS.keys()), f"Add to the tour: {missed}"
assert len(both_ways.AGREED) > 0.8 * len(both_ways.KERNELS)
"""


def test_small_jobs_compile_nothing_and_give_the_same(tmp_path):
    compiled = python("-c", SMALL_JOBS, cwd=ROOT)
    assert "Diaper" in compiled.stdout
    for env in ({ALWAYS_COMPILE: ""}, {"NUMBA_DISABLE_JIT": "1"}):
        done = python("-c", SMALL_JOBS, cwd=ROOT, env=env | {"BASKETRY_CACHE": str(tmp_path)})
        assert done.stdout == compiled.stdout, done.stderr
        assert not list(tmp_path.iterdir())


def test_the_tour_calls_every_kernel_and_each_writes_the_same_both_ways(tmp_path):
    done = python("-c", TOUR, tmp_path, cwd=ROOT)
    assert done.returncode == 0, done.stderr


def test_compile_refuses_a_folder_that_cannot_keep_its_work(file):
    done = python("-m", "basketry", "compile", env={"BASKETRY_CACHE": str(file("a file"))})
    assert done.returncode == 1
    assert "Set BASKETRY_CACHE" in done.stderr


def arithmetic(words, out, narrow, reals):
    for at in range(len(words) - 1):
        word, other, row = words[at], words[at + 1], out[at]
        shift = other & 63
        row[0], row[1] = bits.popcount(word), bits.lowest(word)
        row[2], row[3] = bits.without_lowest(word), bits.low_bits(other & 127)
        row[4], row[5] = bits.scramble(word), bits.spill(word, shift)
        row[6], row[7] = bits.compress(word, other), (word * other + (word << shift)) >> 9
        narrow[at] = word
        lanes = vectors.where(word, vectors.load(narrow, 0, 8) + other, vectors.zeros(narrow, 8))
        row[8] = (vectors.add_partners(vectors.popcounts(lanes), 2) << 4) >= shift
        reals[at, 0], reals[at, 1] = word / shift, math.log(shift - 1.0) + (word / 7) ** 2
        reals[at, 2] = math.lgamma(shift / 3)


def test_arithmetic_is_that_of_the_processor():
    edges = [0, 0, 1, -1, 64, -(2**63), 2**63 - 1, 63, 0]
    words = np.append(edges, np.random.default_rng(0).integers(-(2**63), 2**63 - 1, 300))
    compiled, interpreted = (
        (np.zeros((len(words), 9), int), np.zeros(len(words), np.uint8), np.zeros((len(words), 3)))
        for _ in range(2)
    )
    kernel(arithmetic)(words, *compiled)
    interpret(arithmetic, words, *interpreted)
    np.testing.assert_equal(interpreted, compiled)


def count(totals, turns):
    for _ in range(turns):
        totals[0] += 1
    return totals[0]


@pytest.fixture
def counting(monkeypatch, tmp_path):
    monkeypatch.delenv(ALWAYS_COMPILE)
    monkeypatch.setenv("BASKETRY_CACHE", str(tmp_path))
    monkeypatch.setattr(trials.Trials, "most_elements", trials.MOST_ELEMENTS)
    return kernel(count)


def test_a_long_job_is_undone_unseen_and_compiled_for_good(counting):
    totals, turns, seen = np.array([5]), trials.STEPS_PER_CALL + 1, set()

    def work(signals, _):
        time.sleep(0.015)  # So that the first look falls within the trial.
        return counting(totals, turns)

    done = ThreadPool(2).map("Counting", work, [None], until=lambda: seen.add(totals[0]))
    assert done == [5 + turns]
    assert seen <= {5, 5 + turns}
    later = kernel(count)
    later(totals, 1)
    assert later.signatures


def test_after_a_failed_trial_only_tiny_arrays_get_one(counting):
    middling, later = np.zeros(trials.STEPS_PER_CALL + 1, int), kernel(count)
    assert (later(middling, 1), later.signatures) == (1, [])
    counting(np.zeros(1, np.int32), trials.STEPS_PER_CALL + 1)
    assert (later(middling[:-1], 1), later.signatures) == (2, [])
    assert later(middling, 1) == 3
    assert later.signatures


def test_large_arrays_are_never_interpreted(counting):
    assert counting(np.zeros(trials.MOST_ELEMENTS + 1, int), 1) == 1
    assert counting.signatures


def test_single_precision_is_never_interpreted(counting):
    assert counting(np.zeros(1, np.float32), 1) == 1
    assert counting.signatures


def test_many_small_calls_come_to_be_compiled(counting):
    totals = np.zeros(1, int)
    assert (counting(totals, 1), counting.signatures) == (1, [])
    assert [counting(totals, 1) for _ in range(400)] == list(range(2, 402))
    assert counting.signatures
