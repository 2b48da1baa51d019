import json
import os
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.scale import passes, pieces, planning, sampling
from tests import naive
from tests.support import (
    found_rules,
    found_sets,
    needs_linux,
    public,
    python,
    random_baskets,
    small_baskets,
    thresholds,
)

METHODS = ["partition", "sampling"]
methods = pytest.mark.parametrize("algorithm", METHODS)


def cut_into(count):
    """Pieces so many, however little memory they take."""

    def spans(self, budget, parts=None):
        ends = np.linspace(0, len(self.parts[:parts]), count + 1).astype(int).tolist()
        return [range(*pair) for pair in pairwise(ends) if pair[0] < pair[1]]

    patch = pytest.MonkeyPatch()
    patch.setattr(pieces.Pieces, "spans", spans)
    return patch


@pytest.fixture
def in_pieces():
    patch = cut_into(4)
    yield
    patch.undo()


@given(small_baskets, thresholds(), st.sampled_from(METHODS), st.integers(1, 7), st.data())
def test_results_follow_the_definitions(baskets, options, algorithm, count, draw):
    baskets = [*baskets, ["a"]]
    weights = draw.draw(st.lists(st.integers(1, 9), min_size=len(baskets), max_size=len(baskets)))
    copies = [
        basket for basket, weight in zip(baskets, weights, strict=True) for _ in range(weight)
    ]
    data, patch = bk.load(baskets, weight=weights), cut_into(count)
    try:
        sets = bk.itemsets(data, algorithm=algorithm, **options)
        assert found_sets(sets) == naive.itemsets(copies, **options)
        assert bk.count_itemsets(data, algorithm=algorithm, **options) == len(sets)
        rules = bk.rules(data, algorithm=algorithm, min_confidence=0.5, **options)
        assert found_rules(rules) == naive.rules(copies, min_confidence=0.5, **options)
    finally:
        patch.undo()


@methods
@pytest.mark.parametrize(
    "options",
    [
        {"top": 7},
        {"top": 7, "by": "confidence", "min_count": 30},
        {"min_count": 30, "containing": 1, "min_size": 3},
        {"min_count": 30, "consequent": [0, 1], "antecedent": list(range(20)), "max_antecedent": 2},
    ],
)
def test_constraints_and_the_top(algorithm, options, in_pieces):
    data = bk.load(random_baskets(1, 2000, 40, 6))
    assert found_rules(bk.rules(data, algorithm=algorithm, **options)) == found_rules(
        bk.rules(data, **options)
    )
    if not options.keys() & {"by", "consequent"}:
        assert found_sets(bk.itemsets(data, algorithm=algorithm, **options)) == found_sets(
            bk.itemsets(data, **options)
        )


def seasons():
    """Each season has items of its own, and the last is tiny."""
    sizes = enumerate([1500, 1500, 3])
    return [
        [item + 30 * at for item in b]
        for at, size in sizes
        for b in random_baskets(at, size, 40, 6)
    ]


def order_lines():
    lines = [
        (
            f" {order}" if item % 7 == 0 else str(order),
            f"p{item}",
            f"name {item % 60}",
            1 + order % 3 - (order % 50 == 0),
            item % 9,
        )
        for order, basket in enumerate(seasons())
        for item in [*basket, basket[0] if basket else 1]
    ]
    lines += [("NULL", "p1", "x", 1, 1), ("5", "", "x", 3, 1)]
    frame = pl.DataFrame(lines, ["Order", "Code", "Name", "Copies", "Quantity"], orient="row")
    return frame.sample(fraction=1, shuffle=True, seed=1)


@methods
@pytest.mark.parametrize("form", ["baskets", "lines", "parquet", "lists", "options", "files"])
def test_files_give_what_they_give_in_memory(algorithm, form, tmp_path, in_pieces, caplog):
    path, options = tmp_path / "data.csv", {"basket": "Order", "item": "Code"}
    if form == "baskets":
        path.write_text("".join(" ".join(map(str, basket)) + "\n" for basket in seasons()))
        options = {"separator": " ", "layout": "baskets"}
    elif form == "lists":
        pl.DataFrame({"items": seasons()}).write_parquet(path := tmp_path / "data.parquet")
        options = {}
    elif form == "parquet":
        order_lines().write_parquet(path := tmp_path / "data.parquet", row_group_size=500)
    elif form == "files":
        for at, part in enumerate(order_lines().iter_slices(4000)):
            part.write_csv(tmp_path / f"{at}.csv")
        path = tmp_path / "*.csv"
    else:
        order_lines().write_csv(path)
    if form == "options":
        options |= {"label": "Name", "weight": "Copies", "where": "Quantity > 0"}
        options |= {"exclude": ["p3"], "max_basket_size": 6}
    wanted = bk.rules(path, min_support=0.01, **options)
    notes = sorted(m for m in caplog.messages if not m.startswith("Compiling"))
    caplog.clear()
    found = bk.rules(path, min_support=0.01, algorithm=algorithm, **options)
    assert len(wanted) > 100
    assert found.sort("count").to_polars().equals(wanted.sort("count").to_polars())
    assert found.lists.table.keys.equals(wanted.lists.table.keys)
    assert sorted(m for m in caplog.messages[:-1] if not m.startswith("Compiling")) == notes
    assert "over 4 pieces, with " in caplog.messages[-1]


@methods
def test_the_order_does_not_depend_on_the_pieces(algorithm):
    frames = []
    for count in (1, 3):
        patch = cut_into(count)
        frames.append(
            bk.itemsets(seasons(), min_count=60, algorithm=algorithm, threads=count).to_polars()
        )
        patch.undo()
    assert frames[0].equals(frames[1])


@pytest.mark.parametrize("items", [40, 3000])
def test_a_sample_that_misses_takes_more_passes(items):
    data = bk.load(random_baskets(2, 6000, items, 7) + [[item] * 1 for item in range(items)] * 40)
    wanted = found_sets(bk.itemsets(data, min_count=40))
    taken = []
    for deviations in (3.5, -100):
        parts = pieces.in_memory(data)
        task = passes.Task(parts, 40, 99, data.item_counts >= 40, 1 << 30)
        found = sampling.sampling(task, 20, deviations)
        rows = zip(found.lists.as_column().to_list(), found.counts, strict=True)
        assert {tuple(data.items.gather(codes)): count for codes, count in rows} == wanted
        taken.append(parts.passes)
    assert taken[0] == 1 + (items > 1000)
    assert taken[1] > taken[0] + 2


def test_a_giant_that_swamps_one_piece_is_made_up_for_by_the_others(in_pieces):
    baskets = [*random_baskets(3, 3000, 40, 5), *[[item] for item in range(40)] * 200, range(40)]
    data = bk.load(baskets, weight=[1] * (len(baskets) - 1) + [90])
    found = bk.itemsets(data, min_count=200, algorithm="partition", max_memory="100MB")
    assert found_sets(found) == found_sets(bk.itemsets(data, min_count=200))
    with pytest.raises(bk.TooLargeError, match="too many candidates"):
        bk.itemsets(data, min_count=90, algorithm="partition", max_memory="100MB")


@methods
def test_loaded_tables_and_hierarchies(algorithm, in_pieces):
    dice = np.random.default_rng(1)
    table = {
        "x": dice.integers(20, size=900),
        "y": dice.choice(["p", "q", ""], 900),
        "z": dice.random(900),
    }
    data = bk.load(table, layout="table", hierarchy={"y=p": "letter", "y=q": "letter"})
    found, wanted = (
        bk.rules(data, min_count=60, algorithm=a).sort("count") for a in (algorithm, "auto")
    )
    assert found.to_polars().equals(wanted.to_polars())


@methods
def test_reference_counts(algorithm):
    for row in json.loads(public("reference.json").read_text()):
        patch = cut_into(2)
        options = (
            {"basket": "InvoiceNo", "item": "StockCode", "quantity": False}
            if "online" in row["file"]
            else {}
        )
        try:
            sets = bk.itemsets(
                public(row["file"]), min_count=row["min_count"], algorithm=algorithm, **options
            )
        finally:
            patch.undo()
        assert (len(sets), sets.counts["count"].sum()) == (row["itemsets"], row["sum_of_counts"]), (
            row
        )


@methods
def test_a_file_with_no_rows(algorithm, tmp_path):
    order_lines().clear().write_parquet(path := tmp_path / "empty.parquet")
    assert not bk.rules(path, basket="Order", item="Code", min_count=1, algorithm=algorithm)


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A file that is too large for 2 MB."""
    monkeypatch.setattr(planning, "transactions", partial(planning.transactions, least_budget=0))
    path = tmp_path / "large.dat"
    path.write_text(
        "".join(f"{' '.join(map(str, b))} x\n" for b in random_baskets(1, 30_000, 40, 6))
    )
    return path


def test_a_file_that_will_not_fit_is_mined_in_pieces_and_not_loaded(large, caplog):
    found = bk.itemsets(large, min_support=0.05, max_memory="2MB")
    assert "so it is mined in pieces" in caplog.text
    assert "Partitioning took 2 passes over " in caplog.text
    assert found_sets(found) == found_sets(bk.itemsets(large, min_support=0.05))
    with pytest.raises(bk.TooLargeError, match="give the file itself to rules or itemsets"):
        bk.load(large, max_memory="2MB")


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "closed"},
        {"hierarchy": {"1": "odd"}},
        {"weight": [1] * 30_000},
        {"kind": "maximal", "algorithm": "sampling"},
        {"layout": "table", "algorithm": "partition"},
        {"algorithm": "apriori"},
    ],
)
def test_what_cannot_work_in_pieces_raises(large, options):
    with pytest.raises(bk.BasketryError, match="cannot work in pieces"):
        bk.itemsets(large, min_support=0.05, max_memory="2MB", **options)


def test_a_file_that_changes_between_passes_is_an_error(large, monkeypatch):
    count = passes.Task.count

    def append_and_count(*args):
        with large.open("a") as file:
            file.write("1 2\n")
        return count(*args)

    monkeypatch.setattr(passes.Task, "count", append_and_count)
    with pytest.raises(bk.DataError, match="changed while it was mined"):
        bk.itemsets(large, min_support=0.05, max_memory="2MB")


def test_a_full_disk_is_an_error_and_leaves_nothing(large, tmp_path):
    resource = pytest.importorskip("resource")
    (folder := tmp_path / "scratch").mkdir()
    command = [
        "-m",
        "basketry",
        "itemsets",
        large,
        "--min-support",
        0.05,
        "--algorithm",
        "partition",
    ]
    assert python(*command).returncode == 0  # So that no kernel is left to be cached.
    done = python(
        *command,
        env={"TMPDIR": str(folder)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert done.returncode == 1
    assert "Cannot keep the pieces" in done.stderr and "TMPDIR" in done.stderr
    assert not list(folder.iterdir())


@needs_linux
def test_ctrl_c_closes_the_temporary_files(large, monkeypatch):
    def open_scratch():
        links = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
        return sum("(deleted)" in link for link in links)

    def interrupt(*args):
        assert open_scratch() == before + 1
        raise KeyboardInterrupt

    before = open_scratch()
    monkeypatch.setattr(passes.Task, "count", interrupt)
    with pytest.raises(KeyboardInterrupt):
        bk.itemsets(large, min_support=0.05, max_memory="2MB")
    assert open_scratch() == before
