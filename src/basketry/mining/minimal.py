"""The rules with the least on the left and the most on the right. See `kernels.rules.minimal`."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.kernels.rules.criteria import Inputs
from basketry.kernels.rules.minimal import MinimalRules, split_closed
from basketry.kernels.search.listing import Sets
from basketry.mining import advice
from basketry.mining.counting import count_lists, recounted
from basketry.mining.itemset_index import build_index
from basketry.mining.miner import Miner
from basketry.mining.result_size import Size
from basketry.mining.rule_generation import criteria_of
from basketry.mining.search import CELL_BYTES
from basketry.mining.subsets import distinct
from basketry.model.lists import CODE, ItemLists
from basketry.model.patterns import Rules
from basketry.options.thresholds import UNLIMITED, Thresholds
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import pool
from basketry.runtime.threads import Stopped

_RULE_BYTES = 120  # A rule, and the work of finding the distinct consequents.


def minimal_rules(miner: Miner) -> Rules:
    data, thresholds = miner.data, miner.thresholds
    closed = miner.at(replace(thresholds, kind="closed")).sets()
    longest = min(thresholds.max_antecedent or UNLIMITED, max(1, thresholds.largest_size() - 1))
    generators = miner.at(
        Thresholds(thresholds.min_support, thresholds.min_count, None, longest, kind="generators")
    ).sets()
    found = _split(miner, closed, generators)

    rights, rows = distinct(ItemLists(data.table, *found.consequents[:2]))
    rules = Rules(
        lists=ItemLists.joined([ItemLists(data.table, *generators[:2]), rights]),
        sides={"antecedent": found.antecedents, "consequent": rows + len(generators.counts)},
        counts={
            "count": found.consequents.counts,
            "antecedent_count": generators.counts[found.antecedents],
            "consequent_count": count_lists(data, rights.as_column())[rows],
        },
        n=len(data),
        settings={},
    )
    if data.table.has_gaps:
        rules = recounted(rules, data)
    rules = rules.filter(
        pl.col("confidence") >= (thresholds.min_confidence or 0),
        pl.col("lift") >= (thresholds.min_lift or 0),
    )
    why = None if len(rules) else advice.no_rules(ItemLists(data.table, *closed[:2]), thresholds)
    rules = replace(rules, settings=thresholds.settings(), cut=False, why_empty=why)
    return rules.sort(thresholds.by, limit=thresholds.top) if thresholds.by else rules


def _split(miner: Miner, closed: Sets, generators: Sets) -> MinimalRules:
    """Count the rules, and list them if they fit."""
    data = miner.data
    criteria = criteria_of(miner.thresholds, data.table, len(data))
    if data.table.has_gaps:  # Over the known rows, a confidence may turn out higher.
        criteria = criteria._replace(min_confidence=0.0)
    index = build_index(generators, len(data.table))
    inputs = Inputs(generators, index, criteria, None, np.zeros(1, np.int64))
    pieces = pool().slices(len(closed.counts), 1 << 8, 1 << 14)
    cursors = np.zeros((len(pieces), 16), np.int64)  # Each has a cache line to itself.

    def split(signals: Array, turn: int) -> None:
        rows = pieces[turn].start, pieces[turn].stop
        stack = np.empty((2, data.lists.longest + 1), np.int64)
        split_closed(signals, closed, inputs, rows, cursors[turn], out, stack)

    def size() -> Size:
        rules, cells = cursors[:, :2].sum(axis=0).tolist()
        return Size(rules, rules * _RULE_BYTES + 2 * cells * CELL_BYTES, "rule")

    out, turns = _room_for(0, 0), range(len(pieces))
    try:
        pool().map("Counting rules", split, turns, until=lambda: not size().fits(miner.budget))
    except Stopped:
        miner.must_fit(size()._replace(exact=False))
    out = _room_for(miner.must_fit(size()).rows, cursors[:, 1].sum())
    cursors[:] = cursors.cumsum(axis=0) - cursors
    pool().map("Listing rules", split, turns)
    return out


def _room_for(rules: int, cells: int) -> MinimalRules:
    consequents = Sets(
        np.zeros(rules + 1, np.int64), allocate(cells, CODE), allocate(rules, np.int64)
    )
    return MinimalRules(allocate(rules, CODE), consequents)
