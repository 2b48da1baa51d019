"""Finds the antecedents that a cart holds, in a tree of them."""

from typing import NamedTuple

from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped

IN_CART = 1
"""The mark of such an item."""
_SEARCH_STEPS = 8  # About what a binary search among a node's children costs.


class Tree(NamedTuple):
    """A node stands for the items on the way to it. Node 0 is the empty antecedent."""

    items: Array  # By node: the last item on the way. Siblings are in item order.
    children: Array  # By node: its first child. The next node's first child ends the run.
    parents: Array  # By node.


@kernel
def list_held(
    signals: Array, tree: Tree, carts: Lists, marks: Array, held: Array, sizes: Array, out: Array
) -> None:
    """Count the nodes that each cart holds, and list them in `out` unless that is empty."""
    end = 0
    for row in range(len(sizes)):
        if stopped(signals):
            return
        cart = carts.codes[carts.offsets[row] : carts.offsets[row + 1]]
        sizes[row] = find_held(tree, cart, marks, held)
        for item in cart:
            marks[item] = 0
        for node in held[: sizes[row] if len(out) else 0]:
            out[end] = node
            end += 1


@helper
def find_held(tree: Tree, cart: Array, marks: Array, held: Array) -> int:
    """Mark the cart's distinct items, and put its nodes in `held`. Returns their number."""
    for item in cart:
        marks[item] = IN_CART
    held[0], done, size = 0, 0, 1
    while done < size:
        size = add_children(tree, held[done], cart, marks, held, size)
        done += 1
    return size


@helper
def add_children(tree: Tree, node: int, cart: Array, marks: Array, out: Array, size: int) -> int:
    """Those whose item is in the cart, found from whichever side is shorter.

    `out` needs one place to spare: each child is written, which avoids a mispredicted branch.
    """
    first, end = tree.children[node], tree.children[node + 1]
    if end - first <= _SEARCH_STEPS * len(cart):
        for child in range(first, end):
            out[unsigned(size)] = child
            size += marks[tree.items[unsigned(child)]] == IN_CART
        return size
    for item in cart:
        child, span = first, end - first
        while span > 1:
            half = span >> 1
            child += half * (tree.items[unsigned(child + half)] <= item)
            span -= half
        out[unsigned(size)] = child
        size += tree.items[child] == item
    return size


@helper
def has_item(tree: Tree, node: int, item: int) -> bool:
    while node and tree.items[node] != item:
        node = tree.parents[node]
    return node != 0
