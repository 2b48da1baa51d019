"""The best rules within limits that a call can afford, where the user gave none."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from basketry.errors import TooLargeError
from basketry.feedback import notice
from basketry.mining.allowance import Allowance, UnaffordableError
from basketry.mining.automatic_minimum import affordable_count
from basketry.mining.miner import DoesNotFitError
from basketry.mining.top import counts_to_try
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds

_FULL_STEPS = 200_000_000  # For the search with no limits.
_LIMITED_STEPS = 130_000_000  # For all those with limits together.
_MOST_SHORTEST = 2_000_000  # Ways to split the itemsets of the shortest rules' size.
_TOO_MUCH = UnaffordableError, DoesNotFitError, TooLargeError


def affordable_rules(
    best: Callable[[Thresholds, Allowance, range], Rules], data: Transactions, asked: Thresholds
) -> Rules:
    """The best of all rules, or else of those up to the largest size that can be afforded."""
    counts = counts_to_try(data, asked)
    with suppress(*_TOO_MUCH):
        return best(asked, Allowance.of(_FULL_STEPS, data), counts)

    shortest = max(2, asked.min_size or 0, len(asked.containing or ()))
    floor, most = counts[0], max(1, _MOST_SHORTEST >> shortest)
    count = affordable_count(data, asked, shortest, floor, most)
    limited = replace(asked, min_count=count) if count > floor else asked
    counts, allowance = counts_to_try(data, limited), Allowance.of(_LIMITED_STEPS, data)
    rules = best(replace(limited, max_size=shortest), Allowance(), counts[:1])
    with suppress(*_TOO_MUCH):
        for size in range(shortest + 1, data.lists.longest + 1):
            rules = best(replace(limited, max_size=size), allowance, counts)
            if rules.itemsets().longest < size:  # Longer rules would hardly do better.
                break
    minimum = f"min_count={count} and " if count > floor else ""
    notice(
        "A search of all the rules would be long, so these are the best with "
        f"{minimum}max_size={rules.settings['max_size']}. To search further, pass a max_size."
    )
    return rules
