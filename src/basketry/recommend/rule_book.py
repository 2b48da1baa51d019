"""All that a recommender knows, as one table of rules."""

from dataclasses import fields, replace

import numpy as np

from basketry.model.patterns import Rules
from basketry.runtime.arrays import Array


class RuleBook(Rules):
    """Rules with one consequent. Each item that may be suggested has one with no antecedent.

    If they were learned, they have the column `weight`.
    """

    NOUN = "recommender rule"
    FEWEST_ITEMS = 0

    def is_whole(self) -> bool:
        """Whether it is as the kernels need it, which a file that was edited may not be."""
        if (self.lists.sizes(self.sides["consequent"]) != 1).any():
            return False
        codes, is_base = consequents_of(self), self.lists.sizes(self.sides["antecedent"]) == 0
        has_bases = (np.bincount(codes, is_base)[codes] == 1).all()
        return bool(has_bases and np.isfinite(self.values.get("weight", 0)).all())

    def proper_rules(self) -> Rules:
        """Those with an antecedent."""
        rules = self.take(np.flatnonzero(self.lists.sizes(self.sides["antecedent"])))
        rules = replace(rules, cut=self.cut)
        return Rules(**{field.name: getattr(rules, field.name) for field in fields(rules)})


def consequents_of(rules: Rules) -> Array:
    codes: Array = rules.lists.codes[rules.lists.offsets[rules.sides["consequent"]]]
    return codes
