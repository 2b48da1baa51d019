"""Finds the rules that fire in each basket, for 64 baskets at a time."""

from basketry.kernels.reading.derived_items import Lists
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, low_bits, lowest, without_lowest
from basketry.runtime.compile import kernel
from basketry.runtime.threads import stopped


@kernel
def list_firing(
    signals: Array, baskets: Lists, antecedents: Lists, holders: Array, ends: Array, out: Array
) -> None:
    """Write the rules of basket b at `out[ends[b]]`, which moves on. An empty `out` only counts.

    `holders` starts and ends as zeros. For each item, it gets a bit for each basket that has it.
    """
    for first in range(0, len(ends), WORD):
        if stopped(signals):
            return
        last = min(first + WORD, len(ends))
        for basket in range(first, last):
            for item in baskets.codes[baskets.offsets[basket] : baskets.offsets[basket + 1]]:
                holders[item] |= 1 << (basket - first)
        for rule in range(len(antecedents.offsets) - 1):
            firing = low_bits(last - first)
            for cell in range(antecedents.offsets[rule], antecedents.offsets[rule + 1]):
                firing &= holders[antecedents.codes[unsigned(cell)]]
            while firing:
                at = unsigned(first + lowest(firing))
                if len(out):
                    out[unsigned(ends[at])] = rule
                ends[at] += 1
                firing = without_lowest(firing)
        for item in baskets.codes[baskets.offsets[first] : baskets.offsets[last]]:
            holders[item] = 0
