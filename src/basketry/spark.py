"""Itemsets and rules from Spark DataFrames, as Spark DataFrames. It needs the extra `spark`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

from basketry.api.jobs import arguments_of, with_ranking
from basketry.errors import OptionError
from basketry.options.reading import Reading
from basketry.options.thresholds import Items, Kind, Ranking
from basketry.options.values import choice, whole_number
from basketry.runtime import memory
from basketry.scale.cluster.source import refuse_expressions
from basketry.scale.cluster.strategies import Strategy, mine

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

__all__ = ["itemsets", "rules"]

_READING = "item", "basket", "weight", "item_separator", "exclude", "max_basket_size"
_INSTEAD = {
    "where": "Filter the DataFrame first, with its own where().",
    "label": "Mine the codes, and join their labels to the result.",
    "algorithm": "Use strategy=.",
    "threads": "Each task uses as many as spark.task.cpus gives it.",
}


def itemsets(
    frame: "DataFrame",
    /,
    *,
    item: str | None = None,
    basket: str | Sequence[str] | None = None,
    weight: str | None = None,
    item_separator: str | None = None,
    exclude: Items | None = None,
    max_basket_size: int | None = None,
    min_support: float | None = None,
    min_count: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    containing: Items | None = None,
    top: int | None = None,
    kind: Kind | None = None,
    strategy: Strategy | None = None,
    partitions: int | None = None,
    max_memory: int | str | None = None,
    **options: Any,
) -> "DataFrame":
    """The rows that `basketry.itemsets` would give, in no set order unless `top` is given.

    The call counts the items. The rest may wait for an action on the result, and is done again
    for each action. Options mean what they do in `basketry.itemsets`, apart from these:

    Args:
        item: A column of lists, each a basket. Or with `basket`, the items of order lines.
        top: Only this many of the commonest sets. It needs a minimum support or count too.
        strategy: "data" leaves the baskets in place, and suits many baskets with few itemsets.
            "task" shuffles them, and has no limit on the result. The default, "auto", chooses.
        partitions: Into how many groups to deal the items ("task") or the baskets ("data").
        max_memory: What one task may use for its part of the result.
    """
    return _mine(locals(), for_rules=False)


def rules(
    frame: "DataFrame",
    /,
    *,
    item: str | None = None,
    basket: str | Sequence[str] | None = None,
    weight: str | None = None,
    item_separator: str | None = None,
    exclude: Items | None = None,
    max_basket_size: int | None = None,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float | None = None,
    min_lift: float | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    max_antecedent: int | None = None,
    max_consequent: int | None = None,
    antecedent: Items | None = None,
    consequent: Items | None = None,
    containing: Items | None = None,
    top: int | None = None,
    by: Ranking | None = None,
    kind: Kind | None = None,
    strategy: Strategy | None = None,
    partitions: int | None = None,
    max_memory: int | str | None = None,
    **options: Any,
) -> "DataFrame":
    """The rows that `basketry.rules` would give. See `itemsets` for what differs on Spark."""
    return _mine(locals(), for_rules=True)


def _mine(call: dict[str, Any], for_rules: bool) -> "DataFrame":
    frame = call.pop("frame")
    for name, value in call["options"].items():
        if value is not None:
            raise OptionError(
                f"There is no option {name!r} here on Spark. {_INSTEAD.get(name, '')}".strip()
            )
    refuse_expressions(call)
    thresholds, given = arguments_of({**call, "options": {}})
    thresholds.require_minimum()
    choice("strategy", strategy := given.get("strategy", "auto"), get_args(Strategy))
    partitions, max_memory = given.get("partitions"), given.get("max_memory")
    reading: Any = {name: given.get(name) for name in _READING}
    return mine(
        frame,
        Reading.of(reading),
        with_ranking(thresholds, None) if for_rules else thresholds,
        for_rules=for_rules,
        strategy=strategy,
        partitions=None if partitions is None else whole_number("partitions", partitions),
        max_memory=None if max_memory is None else memory.budget(max_memory),
    )
