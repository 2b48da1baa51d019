"""The tree of antecedents, through which rules are both learned and applied."""

import numpy as np

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.antecedents import Tree, list_held
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.prefix_tree import prefix_tree
from basketry.runtime.arrays import Array, allocate
from basketry.runtime.context import pool


def tree_of(lists: ItemLists) -> tuple[Tree, Array]:
    """A tree of these rising lists, and the node of each. Nodes go by size, then by items."""
    tree = prefix_tree(lists.offsets, lists.codes)
    items, parents, nodes = (own.astype(CODE) for own in (tree.values, tree.parents, tree.ends))
    return Tree(items, tree.children, parents), nodes


def lists_in(tree: Tree, table: ItemTable) -> ItemLists:
    """The items of each node."""
    ways = [np.arange(len(tree.items))]
    while ways[0].any():
        ways.insert(0, tree.parents[ways[0]])
    nodes = np.column_stack(ways)
    return ItemLists(table, offsets_of((nodes > 0).sum(1)), tree.items[nodes[nodes > 0]])


def count_held(tree: Tree, baskets: ItemLists) -> Array:
    """How many nodes each basket holds."""
    sizes = np.empty(len(baskets), np.int64)
    _visit(tree, baskets, sizes, Lists(np.zeros(len(baskets) + 1, np.int64), np.empty(0, CODE)))
    return sizes


def held_by(tree: Tree, baskets: ItemLists, sizes: Array) -> Lists:
    """The nodes that each basket holds, given how many they are."""
    held = Lists(offsets_of(sizes), allocate(sizes.sum(), CODE))
    _visit(tree, baskets, sizes, held)
    return held


def _visit(tree: Tree, baskets: ItemLists, sizes: Array, held: Lists) -> None:
    def visit(signals: Array, piece: slice) -> None:
        marks, nodes = np.zeros(len(baskets.table), np.uint8), np.empty(len(tree.items) + 1, CODE)
        some = Lists(baskets.offsets[piece.start :], baskets.codes)
        out = held.codes[held.offsets[piece.start] :]
        list_held(signals, tree, some, marks, nodes, sizes[piece], out)

    pool().map("Matching", visit, pool().slices(len(baskets), 1 << 10, 1 << 16))
