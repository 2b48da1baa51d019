"""Finds the best rules that apply to a cart. Rules go by rank, the best being 0.

Few antecedents fit a small cart, and a tree leads to them. Most fit a dense one, so there it is
quicker to start from the items that the cart lacks. Both ways go best first, and end as soon as
they have enough items.
"""

from typing import NamedTuple

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.antecedents import IN_CART, Tree, add_children
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped

NONE = -1
_SUGGESTED = IN_CART + 1
_PLACE_BITS = 32
"""The heap has a rank in a word's high half. Below it is where that rule is to be found."""
_DENSE = 0.4  # A cart is dense if this share of all rules lead to items that it has.


class Filed(NamedTuple):
    """The rules at each node of the tree."""

    best: Array  # By node: the best rank in its subtree.
    starts: Array  # By node: the first of its places. An end mark follows its rules.
    ranks: Array  # By place, rising within each node. The end mark is NONE.
    consequents: Array  # By place. An end mark's is one past the last item.


class Leads(NamedTuple):
    """The rules that lead to each item, in order of rank. The last has the empty antecedent."""

    bits: Array  # By item: a bit of its own, or for the rarer items one that they share.
    starts: Array  # By item: the first of its places.
    masks: Array  # By place: the bits of the antecedent.
    ranks: Array  # By place.
    nodes: Array  # By rank: the antecedent.


class Scratch(NamedTuple):
    marks: Array  # By item, and one more. Zero between carts.
    heap: Array  # As long as there are nodes or items.
    children: Array  # As long as `marks`.


@kernel
def file_rules(tree: Tree, filed: Filed, nodes: Array, consequents: Array, cursors: Array) -> None:
    """Put the rules, which come in order of rank, in their nodes' places."""
    for rank in range(len(nodes)):
        node = nodes[rank]
        filed.ranks[cursors[node]] = rank
        filed.consequents[cursors[node]] = consequents[rank]
        filed.best[node] = min(filed.best[node], rank)
        cursors[node] += 1
    for node in range(len(filed.best) - 1, -1, -1):
        for child in range(tree.children[node], tree.children[node + 1]):
            filed.best[node] = min(filed.best[node], filed.best[child])


@kernel
def file_leads(tree: Tree, leads: Leads, consequents: Array, cursors: Array) -> None:
    for rank, item in enumerate(consequents):
        node, mask = leads.nodes[rank], 0
        while node:
            mask |= leads.bits[tree.items[node]]
            node = tree.parents[node]
        leads.masks[cursors[item]], leads.ranks[cursors[item]] = mask, rank
        cursors[item] += 1


@kernel
def suggest(
    signals: Array,
    tree: Tree,
    filed: Filed,
    leads: Leads,
    carts: Lists,
    work: Scratch,
    out: Array,
) -> None:
    """Fill the start of each cart's row of `out` with ranks."""
    for row in range(len(out)):
        if stopped(signals):
            return
        cart, mask, spent = carts.codes[carts.offsets[row] : carts.offsets[row + 1]], 0, 0
        for item in cart:
            work.marks[item] = IN_CART
            mask |= leads.bits[item]
            spent += leads.starts[item + 1] - leads.starts[item]
        if spent > _DENSE * len(leads.ranks):
            _scan_leads(tree, leads, mask, work, out[row])
        else:
            _walk_tree(tree, filed, cart, work, out[row])
        for item in cart:
            work.marks[item] = 0


@helper
def _scan_leads(tree: Tree, leads: Leads, mask: int, work: Scratch, chosen: Array) -> None:
    """The heap holds the next rule of each item that the cart lacks, and is not yet chosen."""
    heap, found, size = work.heap, 0, 0
    for item in range(len(leads.bits)):
        place = leads.starts[item]
        if place < leads.starts[item + 1] and not work.marks[item]:
            size = _push(heap, size, leads.ranks[place], place)
    while size and found < len(chosen):
        place = heap[0] & ((1 << _PLACE_BITS) - 1)
        size = _pop(heap, size)
        node = leads.nodes[leads.ranks[place]]
        while node and work.marks[tree.items[node]]:
            node = tree.parents[node]
        if node:
            place += 1
            while leads.masks[unsigned(place)] & ~mask:
                place += 1
            size = _push(heap, size, leads.ranks[place], place)
        else:
            chosen[found] = leads.ranks[place]
            found += 1


@helper
def _walk_tree(tree: Tree, filed: Filed, cart: Array, work: Scratch, chosen: Array) -> None:
    """The heap holds the subtrees not yet entered, and the next rule of each node that was.

    There a subtree goes by its node, and a rule by its place plus the number of nodes.
    """
    marks, heap = work.marks, work.heap
    nodes, found, size = len(filed.best), 0, _push(heap, 0, 0, 0)
    while size and found < len(chosen):
        place = heap[0] & ((1 << _PLACE_BITS) - 1)
        size = _pop(heap, size)
        if place < nodes:
            for child in work.children[: add_children(tree, place, cart, marks, work.children, 0)]:
                size = _push(heap, size, filed.best[child], child)
            place = filed.starts[place]
        else:
            place -= nodes
            if not marks[filed.consequents[place]]:
                marks[filed.consequents[place]] = _SUGGESTED
                chosen[found] = place
                found += 1
        while marks[filed.consequents[unsigned(place)]]:
            place += 1
        if filed.ranks[place] != NONE:
            size = _push(heap, size, filed.ranks[place], nodes + place)
    for at in range(found):
        marks[filed.consequents[chosen[at]]] = 0
        chosen[at] = filed.ranks[chosen[at]]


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
