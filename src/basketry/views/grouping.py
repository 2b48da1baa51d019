"""Groups of items that go together."""

from typing import Any

import numpy as np


def groups_of(rules: list[dict[str, Any]]) -> list[list[int]]:
    """Merge items for as long as that raises modularity (Clauset, Newman and Moore, 2004).

    Groups come in the order of their first rules, each with its best connected items first.
    """
    rules = [rule for rule in rules if rule["lift"] > 1]
    items = list(
        dict.fromkeys(i for rule in rules for i in rule["antecedent"] + rule["consequent"])
    )
    if not items:
        return []
    place = {item: at for at, item in enumerate(items)}
    ties = np.zeros((len(items), len(items)))
    for rule in rules:
        left, right = ([place[i] for i in rule[side]] for side in ("antecedent", "consequent"))
        # Excess confidence, so that an item does not join a group merely by being common.
        excess = rule["confidence"] * (1 - 1 / rule["lift"])
        ties[np.ix_(left, right)] += excess / (len(left) * len(right)) ** 2
    ties = (ties + ties.T) / (2 * ties.sum())
    own = ties.sum(axis=1)

    members = [[at] for at in range(len(items))]
    gains = ties - np.outer(own, own)
    np.fill_diagonal(gains, -np.inf)
    while gains.max() > 0:
        kept, merged = sorted(divmod(int(gains.argmax()), len(items)))
        gains[kept] = gains[:, kept] = gains[kept] + gains[merged]
        gains[merged] = gains[:, merged] = -np.inf
        members[kept], members[merged] = members[kept] + members[merged], []
    return [
        [items[at] for at in sorted(group, key=lambda at: -own[at])]
        for group in members
        if len(group) > 1
    ]
