"""From the search's candidates to the generators. See `kernels.search.generators`."""

import numpy as np

from basketry.kernels.search.generators import mark_generators
from basketry.kernels.search.listing import Sets
from basketry.mining.constraints import holding_all
from basketry.mining.itemset_index import build_index
from basketry.model.items import ItemTable
from basketry.model.lists import ItemLists
from basketry.options.thresholds import Thresholds
from basketry.runtime.context import pool


def generators_among(candidates: Sets, table: ItemTable, thresholds: Thresholds) -> Sets:
    """Those that have the `min_size`, and the items of `containing`."""
    lists = ItemLists(table, candidates.offsets, candidates.items)
    index, wanted = build_index(candidates, len(table)), np.empty(len(lists), bool)
    pool().map_brief(
        "Checking",
        lambda rows: mark_generators(candidates, index, (rows.start, rows.stop), wanted),
        pool().slices(len(lists), 1 << 12, 1 << 16),
    )
    wanted &= holding_all(lists, thresholds)
    if thresholds.min_size:
        wanted &= lists.sizes() >= thresholds.min_size
    if wanted.all():
        return candidates
    kept = lists.select(np.flatnonzero(wanted)).copy()
    return Sets(kept.offsets, kept.codes, candidates.counts[wanted])
