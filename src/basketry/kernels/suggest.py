"""Finds the best rules that apply to a cart, in a tree of their antecedents.

Rules go by rank, the best being 0. The walk is best first: a heap holds the subtrees not yet
entered and the next rule of each node entered, so it ends as soon as it has enough items.
"""

from typing import NamedTuple

from basketry.kernels.arrays import Array, unsigned
from basketry.kernels.compile import helper, kernel
from basketry.kernels.crew import stopped

NONE = -1
_IN_CART, _SUGGESTED = 1, 2
_PLACE_BITS = 32
"""The heap has a rank in a word's high half. Below it is a node, or past the nodes a place."""
_SEARCH_STEPS = 8  # About what a binary search among a node's children costs.


class Tree(NamedTuple):
    """A node stands for the items on the way to it. Node 0 is the empty antecedent."""

    items: Array  # By node: the last item on the way. Siblings are in item order.
    children: Array  # By node: its first child. The next node's first child ends the run.
    best: Array  # By node: the best rank in its subtree.
    starts: Array  # By node: the first of its places. An end mark follows its rules.
    ranks: Array  # By place, rising within each node. The end mark is NONE.
    consequents: Array  # By place. An end mark's is one past the last item.


class Scratch(NamedTuple):
    marks: Array  # By item, and one more. Zero between carts.
    cart: Array  # As long as `marks`.
    heap: Array  # A place for each node.


@kernel
def file_rules(tree: Tree, nodes: Array, consequents: Array, cursors: Array) -> None:
    """Put the rules, which come in order of rank, in their nodes' places."""
    for rank in range(len(nodes)):
        node = nodes[rank]
        tree.ranks[cursors[node]] = rank
        tree.consequents[cursors[node]] = consequents[rank]
        tree.best[node] = min(tree.best[node], rank)
        cursors[node] += 1
    for node in range(len(tree.best) - 1, -1, -1):
        for child in range(tree.children[node], tree.children[node + 1]):
            tree.best[node] = min(tree.best[node], tree.best[child])


@kernel
def suggest(
    signals: Array, tree: Tree, offsets: Array, codes: Array, work: Scratch, out: Array
) -> None:
    """Fill the start of each cart's row of `out` with ranks. A cart may repeat an item."""
    nodes, marks, heap = len(tree.best), work.marks, work.heap
    for row in range(len(out)):
        if stopped(signals):
            return
        distinct = 0
        for item in codes[offsets[row] : offsets[row + 1]]:
            work.cart[distinct] = item
            distinct += not marks[item]
            marks[item] = _IN_CART
        cart, chosen = work.cart[:distinct], out[row]
        found, size = 0, _push(heap, 0, 0, 0)
        while size and found < len(chosen):
            place = heap[0] & ((1 << _PLACE_BITS) - 1)
            size = _pop(heap, size)
            if place < nodes:
                size = _push_children(tree, place, cart, marks, heap, size)
                place = tree.starts[place]
            else:
                place -= nodes
                if not marks[tree.consequents[place]]:
                    marks[tree.consequents[place]] = _SUGGESTED
                    chosen[found] = place
                    found += 1
            while marks[tree.consequents[unsigned(place)]]:
                place += 1
            if tree.ranks[place] != NONE:
                size = _push(heap, size, tree.ranks[place], nodes + place)
        for item in cart:
            marks[item] = 0
        for at in range(found):
            marks[tree.consequents[chosen[at]]] = 0
            chosen[at] = tree.ranks[chosen[at]]


@helper
def _push_children(tree: Tree, node: int, cart: Array, marks: Array, heap: Array, size: int) -> int:
    """Those whose item is in the cart, found from whichever side is shorter."""
    first, end = tree.children[node], tree.children[node + 1]
    if end - first <= _SEARCH_STEPS * len(cart):
        for child in range(first, end):
            if marks[tree.items[unsigned(child)]] == _IN_CART:
                size = _push(heap, size, tree.best[child], child)
        return size
    for item in cart:
        child, span = first, end - first
        while span > 1:
            half = span >> 1
            child += half * (tree.items[unsigned(child + half)] <= item)
            span -= half
        if tree.items[child] == item:
            size = _push(heap, size, tree.best[child], child)
    return size


@helper
def _push(heap: Array, size: int, rank: int, place: int) -> int:
    entry, at = rank << _PLACE_BITS | place, size
    while at and heap[unsigned((at - 1) >> 1)] > entry:
        heap[unsigned(at)] = heap[unsigned((at - 1) >> 1)]
        at = (at - 1) >> 1
    heap[unsigned(at)] = entry
    return size + 1


@helper
def _pop(heap: Array, size: int) -> int:
    size -= 1
    entry, at, child = heap[size], 0, 1
    while child < size:
        child += heap[unsigned(child + 1)] < heap[unsigned(child)]
        if heap[unsigned(child)] >= entry:
            break
        heap[unsigned(at)] = heap[unsigned(child)]
        at, child = child, 2 * child + 1
    heap[unsigned(at)] = entry
    return size
