"""Minimal rules (Bastide et al., 2000): a generator ⇒ the rest of a closed set that holds it."""

from typing import NamedTuple

from basketry.kernels.rules.criteria import LEFT, RIGHT, Criteria, Inputs
from basketry.kernels.rules.itemset_index import MISSING, look_up
from basketry.kernels.search.listing import Sets
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import stopped


class MinimalRules(NamedTuple):
    antecedents: Array  # Rows of the generators.
    consequents: Sets  # With the count of each whole rule.


@kernel
def split_closed(
    signals: Array,
    closed: Sets,
    generators: Inputs,
    rows: tuple[int, int],
    cursor: Array,
    out: MinimalRules,
    stack: Array,
) -> None:
    """`cursor` counts the rules and the items of their consequents. With no `out`, that is all."""
    (sets, index, criteria, _, _), places, lefts = generators, stack[0], stack[1]
    for row in range(rows[0], rows[1]):
        items = closed.items[closed.offsets[row] : closed.offsets[row + 1]]
        # Walk its subsets depth first, as far as they are generators.
        depth = place = lefts[0] = 0
        while (depth or place < len(items)) and not stopped(signals):
            if place == len(items):
                depth -= 1
                place = places[depth] + 1
                continue
            left = lefts[depth] ^ index.hashes[items[place]]
            generator = look_up(index, left)
            if generator != MISSING:
                places[depth], lefts[depth + 1] = place, left
                depth += 1
                confident = closed.counts[row] / sets.counts[generator] >= criteria.min_confidence
                if confident and _is_allowed(criteria, items, places[:depth]):
                    if len(out.antecedents):
                        out.antecedents[cursor[0]] = generator
                        out.consequents.counts[cursor[0]] = closed.counts[row]
                        _write_rest(items, places[:depth], out.consequents, cursor)
                    cursor[0] += 1
                    cursor[1] += len(items) - depth
            place += 1


@helper
def _is_allowed(criteria: Criteria, items: Array, places: Array) -> bool:
    """Whether a rule may have the items in these places on the left, and the rest on the right."""
    allowed, taken = 1 <= len(items) - len(places) <= criteria.max_consequent, 0
    for place in range(len(items) if len(criteria.sides) else 0):
        on_left = taken < len(places) and places[taken] == place
        allowed &= criteria.sides[items[place]] & (LEFT if on_left else RIGHT) != 0
        taken += on_left
    return allowed


@helper
def _write_rest(items: Array, places: Array, out: Sets, cursor: Array) -> None:
    taken = 0
    for place, item in enumerate(items):
        if taken < len(places) and places[taken] == place:
            taken += 1
        else:
            out.items[cursor[1] + place - taken] = item
    out.offsets[cursor[0] + 1] = cursor[1] + len(items) - taken
