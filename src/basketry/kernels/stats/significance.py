"""Tests whether an itemset is commoner than its subsets and the baskets' sizes would make it."""

from typing import NamedTuple

from basketry.kernels.rules.itemset_index import Index, look_up
from basketry.kernels.search.listing import Sets
from basketry.kernels.stats.tails import hypergeometric_tail, poisson_tail
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper, kernel


class SizeModel(NamedTuple):
    """Baskets fall into classes by size. With no classes, sizes are left out of account."""

    n: float
    baskets: Array  # By class.
    sizes: Array  # By class.
    variances: Array  # By class: of the size, if the items were independent.
    chances: Array  # By group and class: that an item is in a basket.
    groups: Array  # By item. Items of one count are a group.


class Verdicts(NamedTuple):
    """By cell of the itemsets, for the rule that has that item as its consequent."""

    p_values: Array  # Left as they are where the rule is not worth testing to the end.
    expected: Array
    antecedent_counts: Array
    modelled: Array  # By itemset: the count under the size model, or zero until it is needed.


@kernel
def judge_sets(
    sets: Sets,
    index: Index,
    model: SizeModel,
    rows: Array,
    min_confidence: float,
    most: float,
    out: Verdicts,
) -> None:
    for row in rows:
        items = sets.items[sets.offsets[row] : sets.offsets[row + 1]]
        count, whole = float(sets.counts[row]), index.fingerprints[row]
        for right in range(len(items)):
            left = _count(sets, index, model, whole ^ index.hashes[items[right]])
            if count / left < min_confidence:
                continue
            p_value, expected = _fisher(sets, index, model, row, right, most)
            if p_value <= most and len(model.baskets):
                expected = _adjusted(sets, index, model, out.modelled, row, right)
                p_value = max(p_value, poisson_tail(count, expected))
            cell = sets.offsets[row] + right
            out.p_values[cell], out.expected[cell] = p_value, expected
            out.antecedent_counts[cell] = left


@helper
def _count(sets: Sets, index: Index, model: SizeModel, fingerprint: int) -> float:
    return float(sets.counts[look_up(index, fingerprint)]) if fingerprint else model.n


@helper
def _fisher(
    sets: Sets, index: Index, model: SizeModel, row: int, right: int, most: float
) -> tuple[float, float]:
    """The rule must beat the consequent alone, and each rule with one item fewer on the left."""
    items, whole = sets.items[sets.offsets[row] : sets.offsets[row + 1]], index.fingerprints[row]
    count, target = float(sets.counts[row]), index.hashes[items[right]]
    left = _count(sets, index, model, whole ^ target)
    p_value = expected = 0.0
    for turn in range(len(items) - (len(items) == 2)):
        dropped = (right + 1 + turn) % len(items)  # The consequent alone, which few fail, is last.
        rest = 0 if dropped == right else whole ^ target ^ index.hashes[items[dropped]]
        hits, base = _count(sets, index, model, rest ^ target), _count(sets, index, model, rest)
        mean = left * hits / base
        # Within two standard deviations the p-value cannot be small, so skip the slow exact test.
        slight = (count - mean) ** 2 < 4 * mean * (1 - hits / base) * (1 - left / base)
        if count <= mean or (slight and most < 1e-3):
            return 1.0, mean
        p_value = max(p_value, hypergeometric_tail(count, left, hits, base))
        expected = max(expected, mean)
        if p_value > most:
            break
    return p_value, expected


@helper
def _adjusted(
    sets: Sets, index: Index, model: SizeModel, known: Array, row: int, right: int
) -> float:
    """The expected count: the size model's, times the most by which subsets exceed theirs."""
    items, whole = sets.items[sets.offsets[row] : sets.offsets[row + 1]], index.fingerprints[row]
    target, scale = index.hashes[items[right]], 1.0
    for dropped in range(len(items) if len(items) > 2 else 0):
        if dropped != right:
            other = whole ^ index.hashes[items[dropped]]
            gain = _excess(sets, index, model, known, other)
            scale = max(scale, gain / _excess(sets, index, model, known, other ^ target))
    scale *= _excess(sets, index, model, known, whole ^ target)
    return scale * sets.counts[row] / _excess(sets, index, model, known, whole)


@helper
def _excess(sets: Sets, index: Index, model: SizeModel, known: Array, fingerprint: int) -> float:
    """An itemset's count over the model's. Threads may race to fill `known`, with one value."""
    row = look_up(index, fingerprint)
    if not known[row]:
        known[row] = _modelled(model, sets.items[sets.offsets[row] : sets.offsets[row + 1]])
    return sets.counts[row] / known[row]


@helper
def _modelled(model: SizeModel, items: Array) -> float:
    """In a basket of a given size, each item makes the next less likely.

    This is the expected count, by Hájek's approximation for sampling a fixed number.
    """
    total = 0.0
    for size_class in range(len(model.baskets)):
        chance, crowding, tightness = 1.0, 0.0, 1 / model.variances[size_class]
        for item in items:
            own = model.chances[model.groups[item], size_class]
            chance *= own * max(0.05, 1 - (1 - own) * crowding * tightness)
            crowding += 1 - own
        total += model.baskets[size_class] * chance * (len(items) <= model.sizes[size_class])
    return total
