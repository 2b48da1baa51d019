"""The steps that Spark's tasks take, run in this process: quick enough for many random cases."""

from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.runtime.context import using
from tests.scale.twins import assert_same_rows
from tests.support import random_baskets, sizes, small_baskets, thresholds

# isort: split
import pyarrow as pa

from basketry.scale.cluster import by_data, by_task, listing, on_driver, shuffle, source, strategies
from basketry.scale.cluster.item_counts import ItemCounts
from basketry.scale.cluster.plan import Plan

some_items = st.none() | st.lists(st.sampled_from("abcd"), min_size=1, max_size=3)


def in_task(number, step, *inputs):
    context = SimpleNamespace(partitionId=lambda: number, cpus=lambda: 1)
    with mock.patch("pyspark.TaskContext.get", lambda: context):
        return list(step(*inputs))


def stage(step, *inputs):
    return [
        row for at, own in enumerate(zip(*inputs, strict=True)) for row in in_task(at, step, *own)
    ]


def shuffled(pages, groups):
    return [[page for page in pages[::-1] if page["to"][0].as_py() == to] for to in range(groups)]


def plan_of(frame, verb, options, max_memory=None):
    data, asked = bk.load(frame, item="items", weight="weight"), Thresholds.of(options)
    count, cells = asked.minimum_count(len(data)), len(data.lists.codes)
    counts = data.item_counts * (data.item_counts >= count)
    totals = ItemCounts(data.table, counts, len(data), count, cells, 1, 0)
    loader = source.Loader(Reading(), False, data.items.dtype == pl.Int64)
    return Plan(loader, totals, asked, verb == "rules", max_memory)


def by_groups(frame, plan, groups):
    """As `mine_by_task`, from two partitions."""
    work, rows = by_task._Groups.of(plan, groups), frame.rename({"items": "item"})
    halves = [half.to_arrow().to_batches(7) for half in (rows[::2], rows[1::2])]
    projected = shuffled(
        stage(lambda rows: shuffle.packed(work.project(rows)), halves), work.groups
    )
    if not plan.for_rules:
        return stage(work.list_itemsets, projected)
    asked = shuffled(stage(lambda pages: shuffle.packed(work.ask(pages)), projected), work.groups)
    answered = stage(
        lambda *sides: work.answer(*map(pa.Table.from_batches, sides)).to_batches(),
        projected,
        asked,
    )
    return stage(work.list_rules, shuffled(answered, work.groups))


def assert_as_local(batches, frame, verb, options):
    expected = getattr(bk, verb)(frame, item="items", weight="weight", **options).to_polars()
    found = pl.DataFrame(pa.Table.from_batches(batches)) if batches else expected.clear()
    assert_same_rows(found, expected)


@st.composite
def cases(draw, kinds):
    baskets = [*draw(small_baskets), list("abcd")]
    weights = [draw(st.integers(1, 3)) for _ in baskets]
    frame = pl.DataFrame({"items": pl.Series(baskets, dtype=pl.List(pl.String)), "weight": weights})
    verb = draw(st.sampled_from(["itemsets", "rules"]))
    options = draw(thresholds()) | {"kind": draw(kinds), "containing": draw(some_items)}
    if verb == "rules":
        options |= {
            "min_confidence": draw(st.sampled_from([0, 0.5, 0.8])),
            "min_lift": draw(st.sampled_from([0, 1.1])),
            draw(st.sampled_from(["max_antecedent", "max_consequent"])): draw(sizes),
            draw(st.sampled_from(["antecedent", "consequent"])): draw(some_items),
        }
    plan = plan_of(frame, verb, options)
    assume(plan.totals.counts.any())
    return frame, verb, options, plan


@settings(max_examples=150)
@given(cases(st.sampled_from(["all", "closed", "maximal"])), st.integers(1, 9))
def test_groups_give_the_local_result(case, groups):
    frame, verb, options, plan = case
    assert_as_local(by_groups(frame, plan, groups), frame, verb, options)


def listed(plan, sets, originals, tasks):
    """As `listing.listed`."""
    arrays = [np.diff(sets.offsets), sets.items, sets.counts]
    turns = [[pa.record_batch({"id": np.arange(at, listing.TURNS, tasks)})] for at in range(tasks)]
    return stage(lambda own: listing._list(plan, arrays, originals, own), turns)


def on_the_driver(frame, plan, tasks):
    loaded = (bk.load(part, item="items", weight="weight") for part in frame.iter_slices(5))
    with using():
        found = on_driver.mine_on_driver(list(map(source.Packed.of, loaded)), plan)
    return listed(plan, *found, tasks)


@given(cases(st.none()), st.integers(1, 4))
def test_tasks_that_all_hold_the_itemsets_list_each_row_once(case, tasks):
    frame, verb, options, plan = case
    limits = {"min_count": plan.totals.min_count, "max_size": plan.thresholds.largest_size()}
    found = bk.itemsets(frame, item="items", weight="weight", **limits)
    sets = by_data.Sets(found.lists.offsets, found.lists.codes, found.counts["count"])
    assert_as_local(listed(plan, *by_data._wanted_first(plan, sets), tasks), frame, verb, options)


@given(cases(st.sampled_from(["all", "closed", "maximal"])), st.integers(1, 3))
def test_the_driver_gives_the_local_result(case, tasks):
    frame, verb, options, plan = case
    assert_as_local(on_the_driver(frame, plan, tasks), frame, verb, options)


def test_rules_that_outgrow_a_task_are_listed_in_parts():
    frame, options = pl.DataFrame({"items": [list(range(10))], "weight": 1}), {"min_count": 1}
    plan = plan_of(frame, "rules", options, 500_000)
    assert_as_local(on_the_driver(frame, plan, 1), frame, "rules", options)
    with pytest.raises(bk.TooLargeError, match="One task's rules are too many"):
        on_the_driver(frame, replace(plan, max_memory=1000), 1)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_many_items_pieces_and_pages(monkeypatch, kind):
    monkeypatch.setattr(source, "PIECE_BYTES", 5000)
    monkeypatch.setattr(shuffle, "_PAGE_BYTES", 500)
    baskets = [*random_baskets(2, 1500, 400, 7, patterns=40), list(range(400))]
    frame, options = pl.DataFrame({"items": baskets, "weight": 1}), {"min_count": 3, "kind": kind}
    plan = plan_of(frame, "rules", options)
    assert plan.totals.counts.astype(bool).sum() > 256
    assert_as_local(by_groups(frame, plan, 5), frame, "rules", options)


@pytest.mark.parametrize(("verb", "size"), [("itemsets", 40), ("rules", 12)])
def test_a_group_that_outgrows_its_task_is_refused(verb, size):
    frame = pl.DataFrame({"items": [list(range(size))], "weight": 1})
    with pytest.raises(bk.TooLargeError, match=f"One task's {verb} are too many for the 2.0 MB"):
        by_groups(frame, plan_of(frame, verb, {"min_count": 1}, 2_000_000), 1)


def test_the_automatic_choice():
    plan = plan_of(pl.DataFrame({"items": [["a"]], "weight": 1}), "rules", {"min_count": 1})

    def suits_data(baskets, min_count, **options):
        sized = {"n": baskets, "cells": 10 * baskets, "arrow_bytes": 44 * baskets}
        totals = replace(plan.totals, min_count=min_count, **sized)
        return strategies.suits_data(
            replace(plan, totals=totals, thresholds=Thresholds.of(options))
        )

    assert suits_data(10**9, 10**6)
    assert not suits_data(10**9, 100)
    assert not suits_data(10**5, 10**3)
    assert not suits_data(10**9, 10**6, kind="closed")
    assert not suits_data(10**9, 10**6, containing="a")
