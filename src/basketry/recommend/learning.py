"""Learns a weight for each rule, so that the weights of the rules that apply to a cart add up.

`docs/explanations/recommending.md` gives the method.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from basketry.errors import TooLargeError
from basketry.feedback import plural
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.antecedents import Tree
from basketry.kernels.recommend.regression import (
    CHOICE,
    TALLY,
    Batch,
    Features,
    choose,
    fill_grams,
    solve,
)
from basketry.kernels.recommend.shortlist import Shortlist
from basketry.model.lists import CODE, ItemLists, offsets_of, transposed
from basketry.recommend.rule_book import RuleBook
from basketry.recommend.trees import count_held, held_by, lists_in, tree_of
from basketry.runtime import memory
from basketry.runtime.arrays import Array, allocate, joined
from basketry.runtime.context import current, pool

RULES_PER_ITEM, LEAST_WEIGHT = 150, 0.001
MOST_SETS, _PARTNERS = 8_000, 30
"""There are so many antecedents of each size above one, from so many partners of each item."""
_GROWTH, _CHEAP = 4, 1 << 28
"""They may make the work on baskets so many times as long, or take it up to so many steps."""
_GRAM_BYTES = 1 << 28  # For the Gram matrices of one batch.
_RULE_BYTES = 100  # While a rule is learned and indexed.


class Examples(NamedTuple):
    """What to learn from. Both kinds of list are over one item table."""

    baskets: ItemLists
    outcomes: ItemLists  # By basket: the items to foresee from it, each without its own help.
    copies: Array  # By basket: how many it stands for.
    weights: Array  # By basket: its say in the fit, for all its copies.
    choices: Array  # By item: whether it may be suggested.


class _Choices(NamedTuple):
    offsets: Array  # By item.
    rules: Array  # Of CHOICE.

    @property
    def items(self) -> Array:
        """By rule: its consequent."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=CODE), np.diff(self.offsets))


@dataclass(frozen=True)
class _Design:
    """The antecedents that regressions can choose from, and the baskets that hold them."""

    tree: Tree
    antecedents: ItemLists
    features: Features
    holders: Lists


def weighed(baskets: ItemLists, copies: Array) -> Examples:
    """A large basket says less about each of its pairs, and a basket of one item says nothing."""
    sizes = baskets.sizes()
    weights = copies * (sizes > 1) / np.sqrt(np.maximum(1, sizes))
    weights *= copies[sizes > 1].sum() / (weights.sum() or 1)
    return Examples(baskets, baskets, copies, weights, np.ones(len(baskets.table), bool))


def penalties(totals: Array, sizes: Array) -> Array:
    """The ridge of antecedents with these sizes, whose baskets weigh so much."""
    ridge: Array = 0.05 * totals + np.sqrt(totals) + np.where(sizes > 1, 32, 2)
    return ridge


def learn(examples: Examples, min_count: int, max_size: int) -> RuleBook:
    """Rules of up to `max_size` items that lead to the items of the outcomes."""
    table, n = examples.baskets.table, int(examples.copies.sum())
    singles = ItemLists.of_matrix(table, np.arange(len(table), dtype=CODE)[:, None])
    design = _design(examples, singles, singles.select(np.arange(0)).copy())
    for size in range(2, min(max_size, examples.baskets.longest + 1)):
        design = _design(examples, design.antecedents, _larger(examples, design, size, min_count))

    outcomes = transposed(examples.outcomes.arrays, len(table))
    chosen = _choose(design, outcomes, min_count, RULES_PER_ITEM)
    weights, explained = _solve(design, chosen)
    kept = np.flatnonzero(np.abs(weights) >= LEAST_WEIGHT)
    rules, items, weights = chosen.rules[kept], chosen.items[kept], weights[kept]
    totals, codes = design.features.totals, np.flatnonzero(examples.choices)
    bases = sums_of(outcomes, examples.weights) / totals[0] - explained

    lefts, rights = np.append(rules["feature"], 0 * codes), np.append(items, codes)
    item_counts = sums_of(outcomes, examples.copies)
    return RuleBook(
        ItemLists.joined([design.antecedents, singles]),
        {"antecedent": lefts.astype(CODE), "consequent": (rights + len(totals)).astype(CODE)},
        {
            "count": np.append(rules["count"], item_counts[codes]),
            "antecedent_count": sums_of(design.holders, examples.copies)[lefts],
            "consequent_count": item_counts[rights],
        },
        n,
        {"min_count": min_count, "max_size": max_size, "max_consequent": 1},
        cut=True,
        values={"weight": np.append(weights, bases[codes].astype(np.float32)).astype(float)},
    )


def _design(examples: Examples, known: ItemLists, larger: ItemLists) -> _Design:
    """The known antecedents, and as many of the first `larger` ones as the baskets can afford."""
    baskets = examples.baskets
    affordable = max(_CHEAP, _GROWTH * np.square(baskets.sizes() + 1.0).sum())
    while True:
        tree, _ = tree_of(ItemLists.joined([known, larger]))
        sizes = count_held(tree, baskets)
        if not len(larger) or np.square(sizes, dtype=float).sum() <= affordable:
            break
        larger = larger.select(np.arange(len(larger) // 2)).copy()
    holders = transposed(held_by(tree, baskets, sizes), len(tree.items))
    held = transposed(holders, len(baskets))  # Each list now rises.
    antecedents, totals = lists_in(tree, baskets.table), sums_of(holders, examples.weights)
    diagonal = totals * (1 - totals / totals[0]) + penalties(totals, antecedents.sizes())
    features = Features(held, examples.weights, examples.copies, totals, diagonal)
    return _Design(tree, antecedents, features, holders)


def _larger(examples: Examples, design: _Design, size: int, min_count: int) -> ItemLists:
    """Sets of this size, from an antecedent and an item that go together. The closest are first."""
    table, first = examples.baskets.table, design.tree.children[0]
    holders = Lists(design.holders.offsets[first:], design.holders.codes)  # Of the single items.
    chosen = _choose(design, holders, min_count, _PARTNERS)
    features, excess = chosen.rules["feature"], chosen.rules["excess"]
    rows = np.flatnonzero((design.antecedents.sizes(features) == size - 1) & (excess > 0))
    rows = rows[np.argsort(-excess[rows], kind="stable")[: size * MOST_SETS]]
    lefts = design.antecedents.select(features[rows]).copy().codes.reshape(len(rows), size - 1)
    sets = np.sort(np.column_stack([lefts, chosen.items[rows]]))
    _, firsts = np.unique(sets, axis=0, return_index=True)
    return ItemLists.of_matrix(table, sets[np.sort(firsts)[:MOST_SETS]])


def _choose(design: _Design, holders: Lists, min_count: int, most: int) -> _Choices:
    """`holders` has the baskets in which each item is to be foreseen."""
    width, items = len(design.tree.items), np.arange(len(design.antecedents.table))
    sizes, budget = np.zeros(len(items), np.int64), max(current().budget, memory.LEAST_BUDGET)

    def work(signals: Array, piece: slice) -> Array:
        some, best = items[piece], Shortlist(np.empty(most), np.empty(most, np.int64))
        scratch = np.zeros(width, TALLY), np.empty(width + 1, CODE), best
        found, out = sizes[piece], np.empty(len(some) * most, CHOICE)
        end = choose(
            signals, design.tree, design.features, holders, some, min_count, *scratch, found, out
        )
        if sizes.sum() * _RULE_BYTES > budget:
            raise TooLargeError(
                f"The rules for {plural(len(items), 'item')} are too many for the "
                f"{memory.describe(budget)} of max_memory. Raise that, or min_count."
            )
        return out[:end].copy()

    parts = pool().map("Choosing rules", work, pool().slices(len(items), 1 << 4, 1 << 11))
    return _Choices(offsets_of(sizes), joined(parts, CHOICE))


def _solve(design: _Design, chosen: _Choices) -> tuple[Array, Array]:
    """What `solve` finds. How the items are cut into batches affects only the speed."""
    sizes, width = np.diff(chosen.offsets), len(design.tree.items)
    starts = offsets_of(sizes * (sizes - 1) // 2)
    room = min(_GRAM_BYTES, max(current().budget, memory.LEAST_BUDGET) // 2) // 4
    cuts = [*np.unique(np.searchsorted(starts, np.arange(0, starts[-1] + 1, room))), len(sizes)]
    grams = allocate(np.diff(starts[cuts]).max(), np.float32)
    weights, explained = np.zeros(len(chosen.rules), np.float32), np.zeros(len(sizes))
    threads = range(pool().threads)

    def solve_batch(first: int, end: int) -> None:
        offsets = chosen.offsets[first : end + 1]
        rows = slice(offsets[0], offsets[-1])
        rules = Lists(offsets - offsets[0], chosen.rules["feature"][rows].copy())
        batch = Batch(rules, starts[first:end] - starts[first], grams)
        users, excess = transposed(rules, width), chosen.rules["excess"][rows].copy()

        def fill(signals: Array, _: int) -> None:
            fill_grams(signals, design.features, design.holders, users, batch, np.zeros(width))

        def fit(signals: Array, _: int) -> None:
            work = allocate(RULES_PER_ITEM * (RULES_PER_ITEM + 1), np.float32)
            solve(
                signals, design.features, batch, excess, work, weights[rows], explained[first:end]
            )

        pool().map("Comparing rules", fill, threads, claims=width)
        pool().map("Weighing rules", fit, threads, claims=end - first)

    for first, end in pairwise(cuts):
        solve_batch(first, end)
    return weights, explained


def sums_of(lists: Lists, values: Array) -> Array:
    """For each list, the sum of the values at its codes."""
    sums, filled = np.zeros(len(lists.offsets) - 1, values.dtype), np.diff(lists.offsets) > 0
    sums[filled] = np.add.reduceat(values[lists.codes], lists.offsets[:-1][filled])
    return sums
