"""What the tests share."""

import json
import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

FIXTURES = Path(__file__).parent / "fixtures"
FILES = FIXTURES / "files"
CASES = {case["name"]: case for case in json.loads((FIXTURES / "cases.json").read_text())}
TEA_ROOM = [{"tea", "jam"}, {"tea", "jam", "scone"}, {"tea"}, {"scone", "jam"}]
ALGORITHMS = ["auto", "apriori", "fpgrowth", "brute"]

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs Linux or macOS")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

small_baskets = st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=9), max_size=25)
sizes = st.none() | st.integers(1, 5)


@st.composite
def thresholds(draw):
    minimum = {
        "min_count": st.integers(1, 5),
        "min_support": st.sampled_from([0.07, 0.2, 1 / 3, 0.5, 1]),
    }
    name = draw(st.sampled_from(sorted(minimum)))
    min_size, max_size = draw(st.integers(1, 4)), draw(sizes)
    return {
        name: draw(minimum[name]),
        "min_size": min_size,
        "max_size": max_size and max(min_size, max_size),
    }


def case_baskets(name):
    return [row["items"] for row in CASES[name]["baskets"] for _ in range(row["times"])]


def random_baskets(seed, rows, items, size, noise=0.3, patterns=8):
    """Noisy copies of a few patterns, with some items of falling popularity."""
    dice = np.random.default_rng(seed)
    shapes = [dice.choice(items, size, replace=False) for _ in range(patterns)]
    popularity = 1 / np.arange(3, items + 3)
    extras = dice.choice(items, (rows, 3), p=popularity / popularity.sum())
    return [
        [
            *shapes[dice.integers(patterns)][dice.random(size) > noise].tolist(),
            *extra[: dice.integers(4)],
        ]
        for extra in extras.tolist()
    ]


def found_sets(result):
    found = {tuple(items): count for items, count in result.to_polars(["items", "count"]).rows()}
    assert len(found) == len(result)
    return found


def found_rules(result):
    rows = result.to_polars(
        ["antecedent", "consequent", "count", "antecedent_count", "consequent_count"]
    ).rows()
    found = {(tuple(left), tuple(right)): tuple(counts) for left, right, *counts in rows}
    assert len(found) == len(result)
    return found


def baskets_of(data):
    """Loaded baskets as sets, each as often as its weight says."""
    items = data.items.gather(data.lists.codes).to_list()
    baskets = [set(items[start:stop]) for start, stop in pairwise(data.lists.offsets)]
    assert sum(map(len, baskets)) == len(items)
    if len(data.weights):
        baskets = [
            basket
            for basket, weight in zip(baskets, data.weights, strict=True)
            for _ in range(weight)
        ]
    assert len(baskets) == len(data)
    return baskets


def public(name):
    folder = os.environ.get("BASKETRY_DATA")
    if not folder:
        pytest.skip("BASKETRY_DATA names no folder of public data")
    return Path(folder) / name


def python(*args, env=None, **options):
    command = [sys.executable, *map(str, args)]
    return subprocess.run(
        command,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )
