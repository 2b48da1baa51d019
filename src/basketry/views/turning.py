"""Pairs read from their other item, for the results that keep only one of a ⇒ b and b ⇒ a."""

from dataclasses import replace
from typing import Any

import numpy as np

from basketry.model.result import Result
from basketry.runtime.arrays import Array


def turnable(result: Result[Any]) -> Array:
    """By row: whether it is a pair whose other direction was left out as a repeat."""
    if not _keeps_one_direction(result):
        return np.zeros(len(result), bool)
    lists, sides = result.lists, result.sides.values()
    are_pairs: Array = np.add(*map(lists.sizes, sides)) == 2
    # `compare` may have been given both directions.
    left, right = (lists.codes[lists.offsets[rows[are_pairs]]].astype(np.int64) for rows in sides)
    are_pairs[are_pairs] = ~np.isin(right << 32 | left, left << 32 | right)
    return are_pairs


def _keeps_one_direction(result: Result[Any]) -> bool:
    table, values = result.lists.table, result.values.keys()
    once = result.settings.get("mirrored_once") or values & {"expected_count", "change"}
    in_order = result.in_sequences or table.has_sides or "excess_visits" in values
    # With gaps, each direction is counted over other rows. A CSV file shows them only in `n`.
    has_gaps = table.has_gaps or ("n" in result.counts and "change" not in values)
    return bool(once and not in_order and not has_gaps)


def turned(rules: Result[Any]) -> Result[Any]:
    """Each rule from right to left. Its test and its money are the pair's, and stay as they are."""
    values = dict(rules.values)
    if "other_consequent_count" in values:
        both, left = (np.asarray(values[f"other_{n}"]) for n in ("count", "consequent_count"))
        values["other_confidence"] = both / np.maximum(left, 1)
    if "buyer_share" in values:  # The number of the other item's buyers is not kept.
        values["buyer_share"] = np.full(len(rules), np.nan)
    return replace(
        rules,
        sides={"antecedent": rules.sides["consequent"], "consequent": rules.sides["antecedent"]},
        counts={
            **rules.counts,
            "antecedent_count": rules.counts["consequent_count"],
            "consequent_count": rules.counts["antecedent_count"],
        },
        values=values,
    )
