"""From a verb's arguments to the job that answers it."""

import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from basketry.api.loading import Options, load_if_given
from basketry.errors import OptionError
from basketry.feedback import notice
from basketry.mining.from_itemsets import ItemsetsJob
from basketry.mining.job import Job
from basketry.mining.subgroups import wide_spans
from basketry.mining.top import DEFAULT_TOP, default_floor
from basketry.mining.utility.defaults import for_utility
from basketry.model.patterns import Itemsets
from basketry.model.transactions import Transactions
from basketry.options.methods import Method
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.uris import is_uri
from basketry.readers.sources import Source
from basketry.runtime.context import current
from basketry.scale.job import METHODS
from basketry.scale.planning import job_for
from basketry.storage.formats import as_path
from basketry.storage.read import read_itemsets
from basketry.storage.recognition import holds_itemsets

_SUBGROUP_SIZE = 4  # Three conditions, and the consequent.


def with_ranking(thresholds: Thresholds, data: Transactions | None) -> Thresholds:
    """Fill in what `top` needs, and say so. Given itemsets, with no `data`, need no minimum."""
    if thresholds.of_utility:
        raise OptionError(f"{thresholds.of_utility} is for baskets in this process's memory.")
    unbounded = data is not None and not thresholds.has_minimum
    if not thresholds.top and not unbounded:
        thresholds.refuse_idle_ranking()
        return thresholds
    by = thresholds.by or "leverage"
    if unbounded and thresholds.productive is None and not thresholds.kind:
        thresholds = replace(thresholds, productive=True)
    if not thresholds.top:
        thresholds = replace(thresholds, top=DEFAULT_TOP, mirrored_once=by != "confidence" or None)
        once = ", each mirrored pair once" if thresholds.mirrored_once else ""
        which = "productive rules" if thresholds.productive else "rules"
        notice(
            f"With no min_support or min_count, these are the top {DEFAULT_TOP} {which} by "
            f"{by}{once}."
        )
    if data is not None:
        thresholds = with_floor(thresholds, data, by)
    if data is not None and not thresholds.limits_size and wide_spans(data, thresholds) is not None:
        thresholds = replace(thresholds, max_size=max(_SUBGROUP_SIZE, thresholds.min_size or 0))
        notice(
            "Open-ended intervals of any width multiply the search, so "
            f"max_size={thresholds.max_size} applies."
        )
    return replace(thresholds, by=by)


def with_floor(thresholds: Thresholds, data: Transactions, by: str) -> Thresholds:
    """A minimum count, if there is none and the ranking needs one."""
    favours_rare = by in ("confidence", "lift")
    # A column that is rarely known gives a high support to a rule over a few rows.
    if thresholds.has_minimum or not (favours_rare or data.table.has_gaps):
        return thresholds
    floor = default_floor(len(data))
    cause = "Rare rules would" if favours_rare else "As columns have gaps, rare rules could"
    notice(f"{cause} top the ranking by {by}, so min_count={floor} applies.")
    return replace(thresholds, min_count=floor)


def basket_job(data: Any, options: Options, for_rules: bool = False) -> AbstractContextManager[Job]:
    thresholds, algorithm = Thresholds.of(options), Method.of(options).algorithm
    if not for_rules and thresholds.by not in (None, "support", "amount"):
        raise OptionError(f"The top itemsets go by 'support' or 'amount', not {thresholds.by!r}.")
    if thresholds.of_utility or not for_rules:
        thresholds.refuse_idle_ranking()
    if thresholds.kind == "minimal":
        if not for_rules:
            raise OptionError("kind='minimal' is for rules. The minimal itemsets are 'generators'.")
        thresholds.refuse("kind='minimal'", "productive")
    if thresholds.kind in ("maximal", "minimal") or not (thresholds.top or for_rules):
        thresholds.require_minimum()
    if thresholds.kind and algorithm not in ("auto", *METHODS):
        notice(
            f"kind={thresholds.kind!r} has a search of its own, so algorithm={algorithm!r} is not "
            "used."
        )
        algorithm = "auto"
    if not for_rules and options.get("customer") is None and not isinstance(data, Transactions):
        options = {**options, "customer": False}  # Itemsets have no use for them.
    reading = Reading.of(options)
    complete = partial(with_ranking, thresholds) if for_rules else lambda _: thresholds
    if thresholds.of_utility:
        complete = partial(for_utility, thresholds, for_rules)
    return job_for(Source.of(data, reading.layout), reading, thresholds, complete, algorithm)


def rule_job(source: Any, data: Any, options: Options) -> AbstractContextManager[Job | ItemsetsJob]:
    """`source` is baskets, or itemsets that may come with their baskets as `data`."""
    source = _read_if_itemsets(source)
    if not isinstance(source, Itemsets):
        if source is not None and data is not None:
            raise OptionError("data= goes with itemsets. These are baskets already.")
        return basket_job(data if source is None else source, options, for_rules=True)
    thresholds, mined = Thresholds.of(options), "itemsets that are already mined"
    thresholds.refuse(mined, "kind")
    Method.of(options).refuse(mined, "algorithm")
    baskets = load_if_given(source, data, options)
    return nullcontext(
        ItemsetsJob(source, baskets, with_ranking(thresholds, None), current().budget)
    )


def _read_if_itemsets(source: Any) -> Any:
    name = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    is_path = isinstance(name, str | os.PathLike) and not is_uri(name)
    return read_itemsets(name) if is_path and holds_itemsets(as_path(name)) else source
