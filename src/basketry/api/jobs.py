"""From a verb's arguments to the job that answers it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from typing import Any, Literal, cast, get_args

from basketry.api.loading import load_like
from basketry.errors import OptionError
from basketry.feedback import notice
from basketry.mining.from_itemsets import ItemsetsJob
from basketry.mining.job import Job
from basketry.mining.top import DEFAULT_TOP, default_floor
from basketry.model.patterns import Itemsets
from basketry.model.transactions import Transactions
from basketry.options.reading import LoadOptions
from basketry.options.thresholds import Thresholds
from basketry.options.values import choice
from basketry.runtime import memory
from basketry.runtime.threads import Crew
from basketry.scale.job import METHODS
from basketry.scale.planning import job_for

Algorithm = Literal["auto", "apriori", "fpgrowth", "brute", "partition", "sampling"]


def arguments_of(call: dict[str, Any]) -> tuple[Thresholds, dict[str, Any]]:
    """A verb's thresholds, and those of its other arguments that are set."""
    given = {name: value for name, value in call.items() if value is not None}
    options = given.pop("options", {})
    names = given.keys() & {field.name for field in fields(Thresholds)}
    return Thresholds(**{name: given.pop(name) for name in names}), {**given, **options}


def with_ranking(thresholds: Thresholds, data: Transactions | None) -> Thresholds:
    """Fill in what `top` needs, and say so. Given itemsets, with no `data`, need no minimum."""
    unbounded = data is not None and not thresholds.has_minimum
    if not thresholds.top and not unbounded:
        if thresholds.by:
            raise OptionError("by= goes with top=. To order all the rules, sort them.")
        return thresholds
    by = thresholds.by or "leverage"
    if not thresholds.top:
        thresholds = replace(thresholds, top=DEFAULT_TOP, mirrored_once=by != "confidence" or None)
        once = ", each mirrored pair once" if thresholds.mirrored_once else ""
        notice(
            f"With no min_support or min_count, these are the top {DEFAULT_TOP} rules by "
            f"{by}{once}."
        )
    # A column that is rarely known gives a high support to a rule over a few rows.
    if data is not None and unbounded and (by in ("confidence", "lift") or data.table.has_gaps):
        thresholds = replace(thresholds, min_count=default_floor(len(data)))
        notice(
            f"Rare rules would top the ranking by {by}, so min_count={thresholds.min_count} "
            "applies."
        )
    return replace(thresholds, by=by)


@contextmanager
def basket_job(call: dict[str, Any], for_rules: bool = False) -> Iterator[Job]:
    thresholds, options = arguments_of(call)
    if thresholds.kind == "maximal" or not (thresholds.top or for_rules):
        thresholds.require_minimum()
    budget, algorithm = (
        memory.budget(options.pop("max_memory", None)),
        options.pop("algorithm", "auto"),
    )
    choice("algorithm", algorithm, get_args(Algorithm))
    if thresholds.kind and algorithm not in ("auto", *METHODS):
        notice(
            f"kind={thresholds.kind!r} has a search of its own, so algorithm={algorithm!r} is not "
            "used."
        )
        algorithm = "auto"
    source, threads = options.pop("data", None), options.pop("threads", None)
    complete = partial(with_ranking, thresholds) if for_rules else lambda _: thresholds
    with (
        Crew(threads) as crew,
        job_for(
            source, cast(LoadOptions, options), thresholds, complete, algorithm, budget, crew
        ) as job,
    ):
        yield job


@contextmanager
def rule_job(call: dict[str, Any]) -> Iterator[Job | ItemsetsJob]:
    call = dict(call)
    source, data = call.pop("source"), call.pop("data", None)
    if not isinstance(source, Itemsets):
        if source is not None and data is not None:
            raise OptionError("data= goes with itemsets. These are baskets already.")
        with basket_job(
            {**call, "data": data if source is None else source}, for_rules=True
        ) as job:
            yield job
        return
    thresholds, options = arguments_of(call)
    budget, threads = memory.budget(options.pop("max_memory", None)), options.pop("threads", None)
    options = {name: value for name, value in options.items() if value is not None}
    unused = [
        *filter(options.get, ["algorithm"]),
        *["kind"] * bool(thresholds.kind),
        *(options if data is None else ()),
    ]
    if unused:
        raise OptionError(f"{unused[0]}= does not apply to itemsets that are already mined.")
    baskets = None if data is None else load_like(source, data, threads, cast(LoadOptions, options))
    with Crew(threads) as crew:
        yield ItemsetsJob(source, baskets, with_ranking(thresholds, None), budget, crew)
