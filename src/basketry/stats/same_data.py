"""Whether some baskets are those that rules came from."""

from basketry.api.verbs import recount
from basketry.mining.counting import require_same
from basketry.model.patterns import Mined
from basketry.model.transactions import Transactions

_CHECKED_RULES = 1000


def confirmed_origin(rules: Mined, data: Transactions, advice: str) -> Transactions:
    """The baskets that the rules were counted in, or an error if a recount there disagrees."""
    if rules.n != len(data):  # Of events, `discover` counts only the windows that do not overlap.
        data = data.independent()
    some = rules.head(_CHECKED_RULES)
    again = recount(some, data)
    for name in some.counts.keys() & again.counts.keys():
        require_same(data, rules, some.counts[name], again.counts[name], advice)
    return data
