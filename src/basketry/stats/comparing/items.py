"""Items that sell more or less. That is no changed rule, and so is told apart."""

from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.verb import verb
from basketry.model.lists import CODE, lists_of_rows
from basketry.options.methods import Testing
from basketry.options.reading import Reading
from basketry.options.verbs import ItemChangeOptions
from basketry.runtime.arrays import Array
from basketry.stats.comparing.contrast import SLIGHT, p_values
from basketry.stats.comparing.sides import Sides, sides_of
from basketry.stats.customers import deviance
from basketry.stats.significance import step_up

_ABSENCE, _SURELY = 0.25, 12
"""An item was off sale if this share of a side's baskets, at its start or end, should have had
that many more with it."""


@verb
def item_changes(
    data: Any, after: Any = None, **options: Unpack[ItemChangeOptions]
) -> pl.DataFrame:
    """Find the items whose share of all that is bought differs between sources, groups or periods.

    The sides are as for `compare`. The columns are `item`, any `label`, `group`, `change` ("more",
    "less", "new" or "gone"), `count`, `n`, `other_count`, `other_n` and `p_value`. The largest
    changes come first.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        after: A second source. It is then the group "after", and `data` is the other side.

    Examples:
        >>> changes = bk.item_changes(bk.examples.orders(), time="Time", period="quarter")
        >>> changes.select("item", "change", "group").head(2).rows()
        [('advent calendar', 'new', '2024-Q4'), ('soup', 'new', '2024-Q4')]
    """
    return changed_items(sides_of(data, after, Reading.of(options)), Testing.of(options))


def changed_items(sides: Sides, testing: Testing) -> pl.DataFrame:
    table = sides.data.table
    tallies = sides.customers.of(lists_of_rows(np.arange(len(table), dtype=CODE)[:, None]))
    lines = sides.split(tallies.baskets[~table.derived].sum(axis=0))
    items, places = np.nonzero(sides.split(tallies.customers).max(axis=0) >= testing.min_customers)
    counts, squares = (sides.split(c)[:, items, places] for c in (tallies.baskets, tallies.squares))
    shares = lines[:, places] / np.maximum(1, lines.sum(axis=0)[places])
    surplus = counts[0] - counts.sum(axis=0) * shares[0]
    shares[0] *= SLIGHT ** np.sign(surplus)
    fitted = counts.sum(axis=0) * shares / shares.sum(axis=0)
    beyond = surplus * (counts[0] - fitted[0]) > 0
    repeats = (squares / np.maximum(1, counts)).max(axis=0)
    p_value = p_values(deviance(counts, fitted).sum(axis=0) * beyond / repeats)
    scaled = p_value * len(table) * len(sides.tested)
    n = sides.split(sides.baskets)[:, places]
    kinds = np.select([counts[1] == 0, counts[0] == 0, surplus > 0], [0, 1, 2], 3)
    columns = {
        "item": table.keys.gather(items),
        **({} if table.labels is None else {"label": table.names.gather(items)}),
        "group": sides.names.gather(sides.tested[places]),
        "change": pl.Series(["new", "gone", "more", "less"]).gather(kinds),
        **{"count": counts[0], "n": n[0], "other_count": counts[1], "other_n": n[1]},
        "p_value": p_value,
    }
    order = np.argsort(-np.abs(surplus), kind="stable")
    return pl.DataFrame(columns)[order, :].filter(scaled[order] <= step_up(scaled, testing.alpha))


def part_time(sides: Sides, items: Array, comparisons: Array) -> Array:
    """Whether each item came or went in the course of one of its comparison's two periods.

    Two items that are on sale in the same weeks, or in different ones, would seem to be linked.
    """
    data, found = sides.data, np.zeros((len(sides.data.table) + 1, len(sides.baskets)), bool)
    if sides.in_order and data.attributes is not None and "time" in data.attributes:
        place = (pl.col("time").rank() / pl.col("time").count()).over("group")
        baskets = data.attributes.select("group", place=place)
        cells = np.flatnonzero(np.isin(np.arange(len(data.table)), items)[data.lists.codes])
        lines = baskets[np.searchsorted(data.lists.offsets, cells, "right") - 1]
        absence = pl.min("place") + 1 - pl.max("place")
        spans = lines.with_columns(item=data.lists.codes[cells]).group_by("item", "group")
        absent = spans.agg(
            off=(absence >= _ABSENCE)
            & (absence * pl.len() >= _SURELY * (1 - absence))
            & (pl.len() >= _SURELY)
        ).filter("off")
        found[absent["item"], absent["group"]] = True
    return np.asarray(sides.split(found).any(axis=0))[items, comparisons]
