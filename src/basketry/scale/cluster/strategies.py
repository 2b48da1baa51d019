"""Counts the items, and then mines on the driver, or chooses a strategy and runs it."""

from pyspark.sql import DataFrame

from basketry.errors import OptionError, TooLargeError
from basketry.feedback import notice
from basketry.options.methods import Strategy
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.scale.cluster.by_data import MOST_CANDIDATES, fewest_pieces, mine_by_data
from basketry.scale.cluster.by_task import mine_by_task
from basketry.scale.cluster.item_counts import count_items
from basketry.scale.cluster.listing import listed
from basketry.scale.cluster.on_driver import mine_on_driver
from basketry.scale.cluster.plan import Plan
from basketry.scale.cluster.source import source_of
from basketry.scale.shares import most_pieces

_SMALL_BYTES = 1 << 25  # Baskets that pack into so few are mined on the driver.
_CHEAP_CELLS = 1 << 25  # Shuffling so few costs little, and saves a pass.


def mine(
    frame: DataFrame,
    reading: Reading,
    thresholds: Thresholds,
    *,
    for_rules: bool,
    strategy: Strategy,
    partitions: int | None,
    max_memory: int | None,
) -> DataFrame:
    if thresholds.kind in ("generators", "minimal"):
        raise OptionError(f"kind={thresholds.kind!r} cannot work on Spark. Leave it out.")
    if strategy == "data" and thresholds.kind:
        raise OptionError(f"kind={thresholds.kind!r} needs strategy='task', or no strategy=.")
    source, spark = source_of(frame, reading), frame.sparkSession
    small = _SMALL_BYTES if strategy == "auto" and not partitions else 0
    totals, pieces = count_items(source, thresholds, small)
    plan = Plan(source.loader, totals, thresholds, for_rules, max_memory)
    if not totals.counts.any():
        return spark.createDataFrame([], plan.schema)
    if pieces and (found := mine_on_driver(pieces, plan)):
        return plan.best(listed(spark, plan, *found))
    if strategy == "data" or (strategy == "auto" and suits_data(plan)):
        if found := mine_by_data(source.frame, plan, partitions):
            return plan.best(listed(spark, plan, *found))
        why = "The pieces of these baskets propose too many candidates for strategy='data'"
        if strategy == "data":
            raise TooLargeError(
                f"{why}, which takes up to {MOST_CANDIDATES:,} within max_memory. Use "
                "strategy='task', or raise the minimum."
            )
        notice(f"{why}, so 'task' takes over.")
    return plan.best(mine_by_task(source.frame, plan, partitions))


def suits_data(plan: Plan) -> bool:
    """Whether the baskets are costly to move, and each piece would get a high enough count."""
    totals, thresholds = plan.totals, plan.thresholds
    return (
        not (thresholds.kind or thresholds.containing)
        and totals.cells > _CHEAP_CELLS
        and fewest_pieces(plan) <= most_pieces(totals.min_count)
    )
