"""FP-growth: builds the tree that its kernel then searches."""

import numpy as np

from basketry.kernels.classical.fptree import NODE, build_tree, grow
from basketry.kernels.search.rows import Rows
from basketry.kernels.search.workspace import Limits
from basketry.mining.ranked_rows import row_sizes
from basketry.mining.workers import Kernel
from basketry.runtime.arrays import allocate, allocate_zeros
from basketry.runtime.context import pool


def fpgrowth_kernel(rows: Rows, limits: Limits) -> Kernel:
    most_nodes = 1 + int(row_sizes(rows).sum())
    tree, chains = allocate(NODE * most_nodes, np.int64), np.zeros(len(rows.counts), np.int64)
    slots = allocate_zeros(1 << (most_nodes * 3 // 2).bit_length(), np.int64)
    path = np.empty(len(rows.counts), np.int32)
    pool().run("Building the tree", build_tree, rows, tree, chains, slots, path)
    return lambda signals, work: grow(signals, tree, chains, rows.counts, limits, work)
