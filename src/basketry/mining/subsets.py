"""All the subsets of some lists of items."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from basketry.errors import DataError, TooLargeError
from basketry.kernels.reading.numbering import SLOT, number_values
from basketry.kernels.rules.itemset_index import fingerprint_sets, hash_items
from basketry.kernels.search.listing import Sets
from basketry.mining.search import CELL_BYTES, ROW_BYTES
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.runtime import memory
from basketry.runtime.arrays import Array, allocate_zeros

_WORK_BYTES = 96  # For each item of each set of the size in hand.


class Layer(NamedTuple):
    """The distinct sets of one size: first the original lists, then the other subsets."""

    items: Array
    origins: Array
    """For each set, an original list that it is, or is a subset of."""
    originals: int
    rows: Array
    """The original lists of this size,"""
    places: Array
    """and which of the sets each of them is."""
    links: Array
    """For each set of the layer above and each of its items, the set that is left without it."""


def item_hashes(items: int, first_seed: int) -> Array:
    hashes = np.empty((2, items), np.int64)
    for seed, row in enumerate(hashes, first_seed):
        hash_items(row, seed)
    return hashes


def prints_of(lists: ItemLists, first_seed: int = 1) -> Array:
    """A fingerprint of two 64-bit words for each list, which stands for it in comparisons."""
    prints = np.empty((2, len(lists)), np.int64)
    for hashes, word in zip(item_hashes(len(lists.table), first_seed), prints, strict=True):
        fingerprint_sets(lists.offsets, lists.codes, hashes, (0, len(lists)), word)
    return prints


def layers(lists: ItemLists, budget: int, tags: Array | None = None) -> Iterator[Layer]:
    """From the largest size down to 1. Lists whose two words of `tags` differ share no subset.

    Sets are told apart by 96 bits of fingerprint, as items are when they are loaded.
    """
    check_budget(ROW_BYTES << lists.longest, budget)
    hashes, sizes, held = item_hashes(len(lists.table), 1), lists.sizes(), 0
    above, origins = np.empty((0, lists.longest + 1), CODE), np.empty(0, np.int64)
    above_prints = np.empty((2, 0), np.int64)
    for size in range(lists.longest, 0, -1):
        check_budget(held + above.size * _WORK_BYTES, budget)
        rows = np.flatnonzero(sizes == size)
        own = lists.codes[lists.offsets[rows, None] + np.arange(size)]
        prints = np.empty((2, len(rows) + above.size), np.int64)
        for word in range(2):
            prints[word, : len(rows)] = np.bitwise_xor.reduce(hashes[word][own], axis=1) ^ (
                0 if tags is None else tags[word, rows]
            )
            prints[word, len(rows) :] = (above_prints[word][:, None] ^ hashes[word][above]).ravel()
        numbers, firsts = numbered(prints)

        originals = int(np.searchsorted(firsts, len(rows)))
        parents, places = np.divmod(firsts[originals:] - len(rows), size + 1)
        new = above[parents][np.arange(size + 1) != places[:, None]].reshape(-1, size)
        above, above_prints = np.concatenate([own[firsts[:originals]], new]), prints[:, firsts]
        origins = np.concatenate([rows[firsts[:originals]], origins[parents]])
        links = numbers[len(rows) :].reshape(-1, size + 1)
        yield Layer(above, origins, originals, rows, numbers[: len(rows)], links)
        held += len(above) * ROW_BYTES + 2 * above.size * CELL_BYTES


def numbered(prints: Array) -> tuple[Array, Array]:
    """Each fingerprint's number, and where each number first occurs."""
    size = prints.shape[1]
    numbers, firsts = np.empty(size, CODE), np.empty(size, CODE)
    slots = allocate_zeros(2 << size.bit_length(), SLOT)
    _, distinct = number_values(slots, 0, prints[0], prints[1], 0, numbers, firsts)
    return numbers, firsts[:distinct].astype(np.int64)


def distinct(lists: ItemLists) -> tuple[ItemLists, Array]:
    """Each list once, and for each of the given ones its row among those."""
    rows, firsts = numbered(prints_of(lists))
    return lists.select(firsts).copy(), rows


class Closure(NamedTuple):
    sets: Sets
    """The original sets, once each; then the others, each with its supersets' highest count."""
    originals: int


def with_subsets(lists: ItemLists, counts: Array, budget: int) -> Closure:
    is_first, added = np.zeros(len(lists), bool), []
    highest = np.empty(0, np.int64)
    for layer in layers(lists, budget):
        from_above = np.repeat(highest, layer.links.shape[1])
        highest = np.zeros(len(layer.items), np.int64)
        np.maximum.at(highest, layer.links.ravel(), from_above)
        np.maximum.at(highest, layer.places, counts[layer.rows])
        if len(wrong := layer.places[highest[layer.places] > counts[layer.rows]]):
            items = lists.table.names.gather(layer.items[wrong[0]]).to_list()
            raise DataError(
                f"The counts cannot be right: {items} is in fewer baskets than a set that holds it."
            )
        is_first[layer.origins[: layer.originals]] = True
        added.append((layer.items[layer.originals :], highest[layer.originals :]))

    sizes = lists.sizes()
    all_sizes = [sizes[is_first], *(np.full(len(new), new.shape[1]) for new, _ in added)]
    items = [lists.codes[np.repeat(is_first, sizes)], *(new.ravel() for new, _ in added)]
    all_counts = np.concatenate([counts[is_first], *(most for _, most in added)])
    sets = Sets(offsets_of(np.concatenate(all_sizes)), np.concatenate(items), all_counts)
    return Closure(sets, len(all_sizes[0]))


def check_budget(needed: int, budget: float) -> None:
    if needed > budget:
        raise TooLargeError(
            f"The subsets of these itemsets are too many for the {memory.describe(int(budget))} of "
            "max_memory. Raise the threshold, or lower max_size: a set of k items has 2^k subsets."
        )
