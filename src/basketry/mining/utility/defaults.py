"""Checks the thresholds of a search by amount, and chooses the minimums that a top needs."""

from dataclasses import replace

from basketry.errors import OptionError
from basketry.feedback import notice
from basketry.mining.top import default_floor
from basketry.mining.utility.job import UtilityJob
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.context import current

_TRIALS = (0.5, 1), (0.3, 1), (0.2, 1), (0.2, 4), (0.1, 4), (0.05, 4), (0.02, 4), (0.01, 4)
"""An all-confidence, and what to divide the usual minimum count by. Below 0.2, bestsellers that
merely meet would fill the top, so rarer sets are tried first."""
_FEW = 20
_PLENTY = 100_000
"""If so many sets give too few rules, weaker minimums would only make a long search."""


def for_utility(thresholds: Thresholds, for_rules: bool, data: Transactions) -> Thresholds:
    thresholds.refuse(f"a search with {thresholds.of_utility}", "kind")
    if thresholds.top and not thresholds.by and thresholds.min_amount is not None:
        thresholds = replace(thresholds, by="amount")
    by_amount = thresholds.by == "amount"
    if data.lists.amounts is None and (by_amount or thresholds.min_amount is not None):
        raise OptionError(
            f"{thresholds.of_utility} needs amounts. Load order lines with amount=, such as "
            "amount='Quantity * Price'."
        )
    if for_rules and thresholds.top and not by_amount:
        raise OptionError(
            f"With {thresholds.of_utility}, the top rules go by='amount'. For another order, leave "
            "top= out and sort them."
        )
    return thresholds if thresholds.has_any_minimum else _with_minimums(thresholds, for_rules, data)


def _with_minimums(thresholds: Thresholds, for_rules: bool, data: Transactions) -> Thresholds:
    """The sets are to hold together as strongly as they can, while there are enough for the top."""
    chosen: dict[str, float] = {"min_count": default_floor(len(data))}
    if not thresholds.min_size and thresholds.largest_size() > 1:
        chosen["min_size"] = 2
    floor = int(chosen["min_count"])
    for share, part in _TRIALS if thresholds.largest_size() > 1 else ():
        strength = {"min_count": max(floor // part, min(floor, _FEW)), "min_all_confidence": share}
        trial = Thresholds.of(thresholds.given() | chosen | strength)
        if _fills_the_top(UtilityJob(data, trial, current().budget), for_rules):
            chosen |= strength
            break
    *others, last = (f"{name}={value}" for name, value in chosen.items())
    listed = " and ".join(filter(None, [", ".join(others), last]))
    if chosen != {"min_count": 1}:  # That is no minimum.
        notice(
            "One large order, or one dear item with bystanders, would top the ranking by amount. "
            f"So this search has {listed}. For no minimums, pass min_count=1."
        )
    return Thresholds.of(thresholds.given() | chosen)


def _fills_the_top(job: UtilityJob, for_rules: bool) -> bool:
    top = job.thresholds.top or 1
    if job.count(top) < top:
        return False
    # The sets may be enough, and yet give no rule with the sides or the confidence asked for.
    return not for_rules or job.count(_PLENTY) >= _PLENTY or len(job.rules()) >= top
