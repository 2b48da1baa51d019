"""What a report's shares are shares of, and the items that it may name, with their counts."""

from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.mining.counting import matched
from basketry.model import wording
from basketry.model.derived_items import known_rows, markers_of
from basketry.model.disclosure import disclosed, is_common
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.views.shortlist import Shortlist


class Base(NamedTuple):
    """In a table with gaps, a rule is counted over the rows where its right side is known."""

    n: int
    """The rows that every rule is counted over, or all rows if the rules differ in that."""
    left_out: int
    unknown: list[str]
    """The columns that the rows left out have no value in."""
    varies: bool


def base_of(shortlist: Shortlist, baskets: Transactions | None) -> Base:
    result = shortlist.result
    total, each = result.n if baskets is None else len(baskets), result.to_polars("n")["n"]
    if (each == total).all() or "change" in result.values:
        return Base(total, 0, [], False)
    if (each != each[0]).any():
        return Base(total, 0, [], True)
    rights = (shortlist.names[item] for item in shortlist.items_on("consequent"))
    columns = {name.partition("=")[0].rstrip("<>") for name in rights}
    gapped = [column for column in columns if result.lists.table.columns.get(column, True)]
    return Base(each[0], total - each[0], sorted(gapped), False)


def settings(shortlist: Shortlist, base: Base) -> dict[str, str]:
    """The result's settings in words. The page says elsewhere what ranks the rows."""
    table, given = disclosed(shortlist.result)
    given.pop("by", None)
    if "min_support" in given and (base.left_out or base.varies):
        # It is a share of all rows, and so would disagree with the supports in the table.
        least = Thresholds(min_support=given.pop("min_support"))
        given = {"min_count": least.minimum_count(shortlist.result.n), **given}
    return wording.settings(table, given, shortlist.unit)


def named_items(shortlist: Shortlist, base: Base, baskets: Transactions | None) -> pl.DataFrame:
    """Each item's `code`, `name` and `key`, and its `count` among `n`, or null if that is unknown.

    The result's items come first, each at its code. Common items of the baskets follow.
    """
    table = shortlist.result.lists.table
    items = pl.DataFrame({"name": table.names, "key": table.keys.cast(pl.String)})
    items = items.with_row_index("code")
    if baskets is None:
        counts, others = _in_rows(shortlist, base), None
    else:
        baskets, codes = matched(baskets, table)
        theirs = _in_baskets(baskets, codes, shortlist, base)
        counts = theirs.select(pl.col("count", "n").gather(codes)).with_row_index("code")
        others = theirs.join(items, "key", "anti", maintain_order="left")
    items = items.join(counts, "code", "left", maintain_order="left").drop("code")
    items = pl.concat([items] if others is None else [items, others], how="vertical_relaxed")
    count, n = (items[name].fill_null(0).to_numpy() for name in ("count", "n"))
    may_name = is_common(count, int(n.max(initial=0))) & (baskets is not None)
    may_name[shortlist.items] = True
    return items.with_row_index("code").filter(may_name)


def _in_rows(shortlist: Shortlist, base: Base) -> pl.DataFrame:
    """The counts of the items that are a whole side of some row."""
    result, found = shortlist.result, []
    n = result.to_polars("n").to_series().to_numpy()
    for side, rows in reversed([*result.sides.items()]):
        # An antecedent may have been counted in only the rows where its consequent is known.
        alone = (result.lists.sizes(rows) == 1) & ((n == base.n) | (side == "consequent"))
        alone &= result.values.keys().isdisjoint({"change", "excess_visits"})  # Parts of the data.
        codes = result.lists.codes[result.lists.offsets[rows[alone]]]
        counts = result.counts.get(f"{side}_count", result.counts["count"])
        found.append(pl.DataFrame({"code": codes, "count": counts[alone], "n": n[alone]}))
    return pl.concat(found).unique("code", keep="first")


def _in_baskets(
    baskets: Transactions, codes: pl.Series, shortlist: Shortlist, base: Base
) -> pl.DataFrame:
    """`codes` has, for each of the result's items, its code in the baskets."""
    markers = markers_of(baskets)
    if base.left_out:
        rights = codes.gather(shortlist.pool["consequent"][0]).drop_nulls().to_numpy()
        known = known_rows(baskets, markers[rights])
        baskets = baskets if known is None else baskets.subset(known)
    n = np.full(len(markers), len(baskets))
    for marker in np.unique(markers) if base.varies else ():
        if (known := known_rows(baskets, np.array([marker]))) is not None:
            n[markers == marker] = baskets.counted[known].sum()
    table = baskets.table
    return pl.DataFrame(
        {
            "name": table.names,
            "key": table.keys.cast(pl.String),
            "count": baskets.item_counts,
            "n": n,
        }
    )
