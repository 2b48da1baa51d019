"""FP-growth (Han, Pei and Yin, 2000).

An FP-tree stores baskets as paths, commonest item first, so that they share prefixes. The nodes of
an item are chained. The paths above them make the item's conditional tree, which is searched in
turn. A node is four words, and is named by where it starts. Node 0 is the root.
It reports families of itemsets, and keeps its frames, as the default search does.
"""

from basketry.kernels.search.exclusions import may_clash
from basketry.kernels.search.families import begin, needs_bitmap, report, sift
from basketry.kernels.search.rows import Rows, unpack_row
from basketry.kernels.search.workspace import Limits, Record, Workspace, has_room, next_item
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import scramble
from basketry.runtime.compile import helper, kernel, unrolled
from basketry.runtime.threads import stopped

NODE = 4
_ITEM, _PARENT, _COUNT, _CHAIN = range(NODE)


@kernel
@unrolled
def build_tree(
    signals: Array, rows: Rows, tree: Array, chains: Array, slots: Array, path: Array
) -> None:
    """Build the tree of all baskets. `chains` and `slots` start as zeros."""
    end = NODE
    for row in range(len(rows.records)):
        if stopped(signals):
            return
        node, weight = 0, rows.weights[row] if len(rows.weights) else 1
        for at in range(unpack_row(rows, row, path)):
            node, end = _step(tree, end, slots, node, path[at], chains, path[at])
            tree[unsigned(node + _COUNT)] += weight


@helper
def _step(
    tree: Array, end: int, slots: Array, parent: int, item: int, chains: Array, column: int
) -> tuple[int, int]:
    """The parent's child for an item, made at `end` if it is new, and the tree's end after that."""
    mask = len(slots) - 1
    slot = scramble(parent << 25 | item) & mask
    while slots[unsigned(slot)]:
        node = slots[unsigned(slot)]
        if tree[unsigned(node + _PARENT)] == parent and tree[unsigned(node + _ITEM)] == item:
            return node, end
        slot = (slot + 1) & mask
    tree[unsigned(end + _ITEM)], tree[unsigned(end + _PARENT)] = item, parent
    tree[unsigned(end + _COUNT)], tree[unsigned(end + _CHAIN)] = 0, chains[unsigned(column)]
    chains[unsigned(column)] = slots[unsigned(slot)] = end
    return end, end + NODE


@kernel
@unrolled
def grow(
    signals: Array, whole: Array, chains: Array, counts: Array, limits: Limits, work: Workspace
) -> bool:
    """Claim items and search each. Return False, to be called again, if `work` is too small."""
    state, arena = work.state[0], work.arena
    while not stopped(signals):
        chosen = state.depth + 1
        parent, frame = work.frames[chosen - 1], work.frames[chosen]
        if state.depth and parent.next == parent.width:
            state.depth -= 1
            continue
        if not has_room(work):
            return False

        if state.depth:
            tree, chain = arena[parent.tree :], arena[parent.chains + parent.next]
            item, count = arena[parent.items + parent.next], arena[parent.counts + parent.next]
        else:
            item = next_item(signals, work, len(counts))
            if item < limits.first_rank:
                break
            tree, chain, count = whole, chains[item], counts[item]
        begin(work, parent, frame, item, count)
        if state.depth and not parent.branches and not len(limits.exclusions):
            _take_path(limits, work, frame, tree, chain)
        elif chosen < limits.max_size and not _condition(limits, work, chosen, tree, chain):
            return False
        state.item = -1
        parent.next += 1
        report(limits, work, frame, chosen)
        if frame.width and frame.trail_size + frame.width >= limits.min_size:
            state.depth = chosen
    return True


@helper
def _take_path(limits: Limits, work: Workspace, frame: Record, tree: Array, node: int) -> None:
    """The shortcut for a tree that is a single path: any of the items above a node go with it."""
    while node and tree[node + _PARENT]:
        node = tree[node + _PARENT]
        sift(limits, work, frame, tree[node + _ITEM], 0, frame.count, False)


@helper
def _condition(limits: Limits, work: Workspace, chosen: int, tree: Array, chain: int) -> bool:
    """Count the items above a chain's nodes, and build the tree of the frequent ones."""
    arena, counts, seen = work.arena, work.counts, work.found
    parent, frame = work.frames[chosen - 1], work.frames[chosen]
    distinct, leaf = 0, chain
    while leaf:
        node, weight = tree[unsigned(leaf + _PARENT)], tree[unsigned(leaf + _COUNT)]
        while node:
            seen[unsigned(distinct)] = item = tree[unsigned(node + _ITEM)]
            distinct += not counts[unsigned(item)]
            counts[unsigned(item)] += weight
            work.columns[unsigned(item)] += 1
            node = tree[unsigned(node + _PARENT)]
        leaf = tree[unsigned(leaf + _CHAIN)]
    most_nodes = 1
    for item in seen[:distinct]:
        if counts[item] >= limits.min_count:
            if counts[item] < frame.count or may_clash(limits.exclusions, item):
                most_nodes += work.columns[item]
            sift(limits, work, frame, item, item, counts[item], False)
        counts[item] = work.columns[item] = 0

    frame.items, frame.counts = parent.end, parent.end + frame.columns
    frame.chains, frame.tree = frame.counts + frame.columns, frame.counts + 2 * frame.columns
    frame.tree += -frame.tree % NODE  # So that no node straddles two cache lines.
    frame.end, frame.branches, slots = frame.tree + NODE * most_nodes, False, 8
    while slots < 2 * most_nodes:
        slots *= 2
    work.state[0].arena_wanted = frame.end + slots
    if frame.end + slots > len(arena):
        return False
    for column in range(frame.columns):
        arena[frame.items + column] = work.found[column]
        arena[frame.counts + column] = work.found_counts[column]
        arena[frame.chains + column] = 0
    if needs_bitmap(limits, frame, chosen):
        _project(work, frame, tree, chain, arena[frame.end : frame.end + slots])
    return True


@helper
def _project(work: Workspace, frame: Record, source: Array, leaf: int, slots: Array) -> None:
    """Build the frame's conditional tree from the paths above a chain of nodes in `source`."""
    tree, chains, path = work.arena[frame.tree :], work.arena[frame.chains :], work.found_counts
    for slot in range(len(slots)):
        slots[slot] = 0
    for column in range(frame.columns):
        work.columns[work.found[column]] = column + 1
    end = NODE
    while leaf:
        size, node = 0, source[unsigned(leaf + _PARENT)]
        while node:
            path[unsigned(size)] = item = source[unsigned(node + _ITEM)]
            size += work.columns[unsigned(item)] > 0
            node = source[unsigned(node + _PARENT)]
        for at in range(size - 1, -1, -1):
            item = path[unsigned(at)]
            column = work.columns[unsigned(item)] - 1
            node, end = _step(tree, end, slots, node, item, chains, column)
            tree[unsigned(node + _COUNT)] += source[unsigned(leaf + _COUNT)]
        leaf = source[unsigned(leaf + _CHAIN)]
    for item in work.found[: frame.columns]:
        work.columns[item] = 0
    for node in range(NODE, end, NODE):
        frame.branches |= tree[node + _PARENT] != node - NODE
    frame.end = frame.tree + end
