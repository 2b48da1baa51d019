"""Itemsets and rules from Spark DataFrames, as Spark DataFrames. It needs the extra `spark`."""

from functools import partial
from typing import TYPE_CHECKING, Unpack

from basketry.api.jobs import with_ranking
from basketry.api.loading import Options
from basketry.api.verb import verb
from basketry.options.methods import Cluster, Resources
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import SparkItemsetOptions, SparkRuleOptions
from basketry.scale.cluster.source import refuse_expressions
from basketry.scale.cluster.strategies import mine

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

__all__ = ["itemsets", "rules"]

_INSTEAD = {
    "where": "Filter the DataFrame first, with its own where().",
    "label": "Mine the codes, and join their labels to the result.",
    **dict.fromkeys(
        ["customer", "time", "group", "period", "amount"],
        "On Spark, baskets cannot keep that yet. To mine one group, filter the DataFrame.",
    ),
    "algorithm": "Use strategy=.",
    "threads": "Each task uses as many as spark.task.cpus gives it.",
}


@partial(verb, hints=_INSTEAD)
def itemsets(frame: "DataFrame", /, **options: Unpack[SparkItemsetOptions]) -> "DataFrame":
    """Find on Spark the rows that `basketry.itemsets` would give.

    They come in no set order unless `top` is given. The call counts the items. The rest may wait
    for an action on the result, and is done again for each action.

    Args:
        frame: The baskets or order lines.
        item: A column of lists, each a basket. Or with `basket`, the items of order lines.
        top: Only this many of the commonest sets. It needs a minimum support or count too.
        max_memory: What one task may use for its part of the result.

    Examples:
        Here `spark` is your session.

        >>> import basketry.spark
        >>> frame = spark.createDataFrame([[["tea", "jam"]], [["tea"]]], ["items"])
        >>> basketry.spark.itemsets(frame, item="items", min_count=2).collect()
        [Row(items=['tea'], count=2, n=2, support=1.0)]
    """
    return _mine(frame, options, for_rules=False)


@partial(verb, hints=_INSTEAD)
def rules(frame: "DataFrame", /, **options: Unpack[SparkRuleOptions]) -> "DataFrame":
    """Find on Spark the rows that `basketry.rules` would give.

    See `itemsets` for what differs on Spark.

    Args:
        frame: The baskets or order lines.

    Examples:
        >>> import basketry.spark
        >>> frame = spark.createDataFrame([[["tea", "jam"]], [["tea"]]], ["items"])
        >>> found = basketry.spark.rules(frame, item="items", min_count=1, min_confidence=1)
        >>> found.select("antecedent", "consequent").collect()
        [Row(antecedent=['jam'], consequent=['tea'])]
    """
    return _mine(frame, options, for_rules=True)


def _mine(frame: "DataFrame", options: Options, for_rules: bool) -> "DataFrame":
    refuse_expressions(options)
    thresholds, cluster = Thresholds.of(options), Cluster.of(options)
    thresholds.require_minimum()
    return mine(
        frame,
        Reading.of(options),
        with_ranking(thresholds, None) if for_rules else thresholds,
        for_rules=for_rules,
        strategy=cluster.strategy,
        partitions=cluster.partitions,
        max_memory=Resources.of(options).max_memory,
    )
