"""Drops the rules that say no more than a more general one."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from basketry.api.loading import load_if_given
from basketry.api.verb import verb
from basketry.errors import DataError, OptionError
from basketry.mining.counting import count_rules_in, require_same
from basketry.mining.subsets import Layer, layers, prints_of
from basketry.model.lists import ItemLists
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.verbs import DataOptions
from basketry.runtime.arrays import Array
from basketry.runtime.context import current


@verb
def productive(rules: Rules, *, data: Any = None, **options: Unpack[DataOptions]) -> Rules:
    """Keep the rules that are more confident than every rule with a part of their antecedent.

    The empty antecedent counts as a part, and a tie is no gain.

    Args:
        rules: The rules to thin out.
        data: The baskets that were mined. They are needed if the rules were cut, as by `top` or
            `filter`, since the more general rules may then be missing.

    Examples:
        >>> rules = bk.rules(bk.examples.orders(), min_count=10, min_confidence=0.5)
        >>> len(rules), len(bk.productive(rules))
        (96, 80)
    """
    if not isinstance(rules, Rules):
        raise OptionError("productive takes rules.")
    rules.refuse_across_visits("productive")
    rules.refuse_from("productive", "substitutes", "compare")
    baskets = load_if_given(rules, data, options)
    confidence = rules.to_polars("confidence").to_series().to_numpy()
    rival = rules.to_polars("consequent_support").to_series().to_numpy(writable=True)
    lefts, rights = (rules.select_lists(side).copy() for side in rules.sides)
    tags = prints_of(rights, first_seed=3)
    below = np.zeros(0)  # By antecedent of this size: the best confidence of its subsets.
    links = None
    for layer in reversed(list(layers(lefts, current().budget, tags))):
        below = (
            np.zeros(len(layer.items)) if links is None else np.fmax.reduce(below[links], axis=1)
        )
        rival[layer.rows] = np.fmax(rival[layer.rows], below[layer.places])
        own = confidence[layer.origins]
        own[layer.originals :] = _lacking(rules, layer, rights, baskets)
        below, links = np.fmax(below, own), layer.links
    kept = rules.also_from(baskets).take(np.flatnonzero(confidence > rival))
    why = "No rule is more confident than all the more general ones."
    return kept if len(kept) or not len(rules) else replace(kept, why_empty=why)


def _lacking(
    rules: Rules, layer: Layer, rights: ItemLists, baskets: Transactions | None
) -> Array | float:
    """The confidences of the more general rules that are not among the rules."""
    if baskets is None:
        # A complete result lacks only those that failed a threshold, and so are less confident.
        complete = (
            not (rules.cut or rules.lists.table.has_intervals)
            and {"min_support", "min_count"} & rules.settings.keys()
        )
        if layer.originals == len(layer.items) or (
            complete and not {"min_size", "containing", "kind"} & rules.settings.keys()
        ):
            return 0.0
        raise DataError(
            "Some more general rules are not among these rules. Pass the baskets as data=."
        )
    lefts = ItemLists.of_matrix(rights.table, layer.items).as_column()
    counts = count_rules_in(baskets, rights.table, lefts, rights.as_column().gather(layer.origins))
    both, left = counts["count"], counts["antecedent_count"]
    given = rules.counts["count"][layer.origins[: layer.originals]]
    require_same(baskets, rules, given, both[: layer.originals])
    shares: Array = both[layer.originals :] / np.maximum(1, left[layer.originals :])
    return shares
