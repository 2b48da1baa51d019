"""Adds up the weights of the rules that apply to a cart, and finds the items with the most."""

from typing import NamedTuple

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.recommend.antecedents import Tree, find_held
from basketry.kernels.recommend.shortlist import Shortlist, offer, put_best_first
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.compile import kernel
from basketry.runtime.threads import stopped


class Weights(NamedTuple):
    """Rules go by place. The first are those with an empty antecedent, the heaviest first."""

    consequents: Lists  # By node: the places of its rules, and their items.
    weights: Array  # By place.
    claims: Array  # By place: the weight, or 0 if the rule is not fit to be a reason.
    bases: Array  # By item: the place of its rule with an empty antecedent.


class Scratch(NamedTuple):
    marks: Array  # By item. Zero between carts, as the next two are.
    sums: Array  # By item.
    heaviest: Array  # By item: the place of the rule with the highest claim.
    touched: Array  # One longer than there are items.
    held: Array  # One longer than there are nodes.
    best: Shortlist


@kernel
def add_up(
    signals: Array,
    tree: Tree,
    rules: Weights,
    carts: Lists,
    work: Scratch,
    places: Array,
    scores: Array,
) -> None:
    """Fill the start of each cart's row with its best items' main rules, and with their scores."""
    (starts, consequents), best = rules.consequents, work.best
    weights, claims = rules.weights, rules.claims
    for row in range(len(places)):
        if stopped(signals):
            return
        cart, met = carts.codes[carts.offsets[row] : carts.offsets[row + 1]], 0
        for node in work.held[1 : find_held(tree, cart, work.marks, work.held)]:
            for place in range(starts[node], starts[node + 1]):
                item, own = consequents[unsigned(place)], claims[unsigned(place)]
                other = work.heaviest[item]
                work.touched[unsigned(met)] = item
                met += other == 0
                work.sums[item] += weights[unsigned(place)]
                ahead = (own > claims[other]) | ((own == claims[other]) & (place < other))
                work.heaviest[item] = place if ahead | (other == 0) else other
        size, wanted = 0, len(best.numbers)
        for item in consequents[: starts[1]]:  # No rule applies to these, so the first few will do.
            if not (work.marks[item] or work.heaviest[item]):
                size = offer(best, size, weights[rules.bases[item]], item)
                if size == wanted:
                    break
        for item in work.touched[:met]:
            if not work.marks[item]:
                size = offer(best, size, work.sums[item] + weights[rules.bases[item]], item)
        put_best_first(best, size)
        for at, item in enumerate(best.numbers[:size]):
            main = work.heaviest[item]
            places[row, at] = main if main and claims[main] > 0 else rules.bases[item]
            scores[row, at] = best.scores[at]
        for item in work.touched[:met]:
            work.sums[item] = work.heaviest[item] = 0
        for item in cart:
            work.marks[item] = 0
