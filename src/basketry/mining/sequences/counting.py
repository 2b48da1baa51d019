"""Counts in sequences the patterns or rules that a result names."""

from typing import Any

import numpy as np
import polars as pl

from basketry.kernels.sequences.workspace import Guide
from basketry.mining.counting import count_lists
from basketry.mining.sequences.search import SequenceSearch
from basketry.model import arrow
from basketry.model.lists import ItemLists
from basketry.model.patterns import Sequences
from basketry.model.prefix_tree import prefix_tree
from basketry.model.result import Result
from basketry.model.sequence_lists import SequenceLists
from basketry.model.transactions import Transactions
from basketry.options.gaps import Gaps
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array


def counts_in_sequences(
    result: Result[Any], data: Transactions, codes: pl.Series
) -> dict[str, Array]:
    """`data` has a basket for each sequence, and `codes` has each item's code there or null."""
    if isinstance(result, Sequences):
        patterns = result.select_lists("sequence").copy()
        assert isinstance(patterns, SequenceLists) and result.in_sequences is not None
        return {"count": _count(patterns, ~patterns.opens, data, codes, result.in_sequences, False)}
    sides = result.lists.select(np.column_stack(list(result.sides.values())).ravel()).copy()
    recoded = arrow.lists(sides.offsets, codes.gather(sides.codes))
    left, right = count_lists(data, recoded).reshape(-1, 2).T.copy()
    on_right = np.repeat(np.arange(len(sides)) % 2, sides.sizes())
    count = _count(result.itemsets(), on_right, data, codes, Gaps(), True)
    return {"count": count, "antecedent_count": left, "consequent_count": right}


def _count(
    lists: ItemLists, is_odd: Array, data: Transactions, codes: pl.Series, gaps: Gaps, rules: bool
) -> Array:
    """The search visits only these lists' prefixes. `is_odd` gives the slot of each item."""
    theirs = codes.fill_null(len(data.table)).to_numpy()[lists.codes]
    used = np.flatnonzero(np.bincount(theirs, minlength=len(data.table))[: len(data.table)])
    items = np.full(len(data.table) + 1, len(used))  # What the data lacks is never visited.
    items[used] = np.arange(len(used))
    tree = prefix_tree(lists.offsets, 2 * items[theirs] + is_odd)
    guide = Guide(tree.children, tree.values, np.zeros(len(tree.values), np.int64))
    SequenceSearch(data, Thresholds(), gaps, rules=rules, guide=guide, codes=used).count()
    counts: Array = guide.counts[tree.ends]
    return counts
