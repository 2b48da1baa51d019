"""FP-growth: plants the tree that its kernel then searches."""

import numpy as np

from basketry.kernels.classical.fptree import NODE, grow, plant
from basketry.kernels.search.rows import Rows
from basketry.kernels.search.workspace import Limits
from basketry.mining.workers import Kernel
from basketry.runtime.arrays import allocate, allocate_zeros
from basketry.runtime.context import pool


def fpgrowth_kernel(rows: Rows, limits: Limits) -> Kernel:
    most_nodes = 1 + int(np.bitwise_count(rows.heads.view(np.uint64)).sum()) + len(rows.holders)
    tree, chains = allocate(NODE * most_nodes, np.int64), np.zeros(len(rows.counts), np.int64)
    slots = allocate_zeros(1 << (most_nodes * 3 // 2).bit_length(), np.int64)
    pool().run("Planting", plant, rows, tree, chains, slots, np.empty(len(rows.counts), np.int32))
    return lambda signals, work: grow(signals, tree, chains, rows.counts, limits, work)
