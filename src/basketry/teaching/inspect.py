"""A look at the data before mining it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.verb import verb
from basketry.feedback import first_few, percent, plural
from basketry.kernels.search.workspace import Limits
from basketry.mining.search import Search
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.options.thresholds import UNLIMITED, Thresholds
from basketry.options.verbs import DataOptions
from basketry.readers.detect.heuristics import MISSING_WORDS
from basketry.readers.detect.plausibility import case_variants
from basketry.readers.pipeline import transactions
from basketry.readers.sources import Source
from basketry.stats.basket_sizes import baskets_by_size, size_at
from basketry.teaching.text_page import Page, aligned

_SUPPORTS = 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005, 0.0002, 0.0001
_MOST_ITEMSETS = 10_000_000  # Counting stops here.


@dataclass(frozen=True, repr=False, eq=False)
class Inspection(Page):
    """This is what `inspect` returns. It prints as a page.

    Examples:
        >>> bk.inspect([["tea", "jam"], ["tea"], ["scone"]]).baskets
        3
    """

    baskets: int
    items: int
    sizes: dict[str, float]
    """Of the baskets: smallest, median, mean, 99th percentile and largest."""
    commonest: pl.DataFrame
    """The ten commonest items: item, count, support."""
    giants: pl.DataFrame
    """Baskets far larger than the others, largest first: basket, size."""
    negative_quantities: int
    case_variants: list[list[str]]
    """Groups of items that differ only by case."""
    placeholders: list[str]
    """Items such as "NULL", which may stand for a missing one."""
    itemsets: pl.DataFrame
    """min_support, min_count, and the itemsets that it gives: null for over ten million."""
    customers: dict[str, int] | None
    """With `customer=`: those `known`, the `most` baskets of one, and the `anonymous` baskets."""
    times: tuple[datetime, datetime] | None
    """With `time=`: those of the first basket and of the last."""
    groups: pl.DataFrame | None
    """With `group=` or `period=`: group, baskets."""
    amounts: dict[str, Decimal] | None
    """With `amount=`: the `total`, the `negative` part of it, and the `largest` of an item."""
    notes: tuple[str, ...]
    """What loading chose, dropped or merged."""

    def lines(self) -> Iterator[str]:
        sizes = ", ".join(f"{name} {round(size, 1):,g}" for name, size in self.sizes.items())
        yield f"{plural(self.baskets, 'basket')}, {plural(self.items, 'item')}"
        yield f"Basket sizes: {sizes}."
        yield from self._attributes()
        commonest = [
            (f"{count:,}", percent(share), item) for item, count, share in self.commonest.rows()
        ]
        counts = [
            (
                f"{support:g}",
                f"{count:,}",
                f"over {_MOST_ITEMSETS:,}" if found is None else f"{found:,}",
            )
            for support, count, found in self.itemsets.rows()
        ]
        sections = {
            "Loading": [f"  {note}" for note in self.notes],
            "Worth a look": [f"  {warning}" for warning in self._warnings()],
            "Commonest items": list(aligned(commonest, ">><")),
            "Itemsets by threshold": list(
                aligned([("support", "count", "itemsets"), *counts], ">>>")
            ),
        }
        for title, lines in sections.items():
            yield from ("", title, *lines) if lines else ()

    def _attributes(self) -> Iterator[str]:
        if counts := self.customers:
            yield (
                f"Customers: {counts['known']:,}, of whom the busiest has "
                f"{plural(counts['most'], 'basket')}. Baskets with none: {counts['anonymous']:,}."
            )
        if self.times:
            yield "Times: from {:%Y-%m-%d %H:%M} to {:%Y-%m-%d %H:%M}.".format(*self.times)
        if self.groups is not None:
            named = (f"{group} ({baskets:,})" for group, baskets in self.groups.rows())
            yield f"Groups: {self.groups.height:,}, led by {first_few(named, self.groups.height)}."
        if sums := self.amounts:
            yield (
                f"Amounts: {sums['total']:,.2f} in all, of which {sums['negative']:,.2f} is "
                f"negative. The largest for one item in a basket is {sums['largest']:,.2f}."
            )

    def _warnings(self) -> list[str]:
        giants = [f"{basket} ({size:,} items)" for basket, size in self.giants.rows()]
        lists = {
            f"{plural(len(giants), 'giant basket')}, which can swamp the results": giants,
            "Items that may mean a missing one": self.placeholders,
        }
        warnings = [
            f"{title}: {first_few(found, len(found))}." for title, found in lists.items() if found
        ]
        if negative := self.negative_quantities:
            warnings.append(f"{plural(negative, 'negative quantity value')}: probably returns.")
        return warnings


@verb
def inspect(data: Any, **options: Unpack[DataOptions]) -> Inspection:
    """Show what the data holds, what may be wrong with it, and what thresholds would give.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.

    Examples:
        >>> bk.inspect([["tea", "jam"], ["tea", "jam", "scone"], ["tea"], ["scone"]])
        4 baskets, 3 items
        Basket sizes: smallest 1, median 1, mean 1.8, 99th percentile 3, largest 3.
        <BLANKLINE>
        Commonest items
          3  75%  tea
          2  50%  jam
          2  50%  scone
        <BLANKLINE>
        Itemsets by threshold
          support  count  itemsets
              0.5      2         4
              0.2      1         7
    """
    reading = Reading.of(options)
    data, _ = transactions(Source.of(data, reading.layout), reading)  # The page has the notes.
    sizes = _sizes(data)
    items = pl.DataFrame(
        {
            "item": data.table.names,
            "count": data.item_counts,
            "support": data.item_counts / max(1, len(data)),
        }
    )
    keys = (
        data.table.keys.cast(pl.String)
        .to_frame("key")
        .with_columns(lower=pl.col("key").str.to_lowercase())
    )
    itemsets = _itemsets_by_support(data)
    return Inspection(
        baskets=len(data),
        items=len(data.table),
        sizes=sizes,
        commonest=items.sort("count", descending=True, maintain_order=True).head(10),
        giants=_giants(data, sizes["median"]),
        negative_quantities=data.negative_quantities,
        case_variants=case_variants(keys["key"]),
        placeholders=keys.filter(pl.col("lower").is_in(list(MISSING_WORDS)))["key"].to_list(),
        itemsets=itemsets,
        customers=_customers(data),
        times=_times(data),
        groups=_baskets_by(data, "group"),
        amounts=_amounts(data),
        notes=data.notes,
    )


def _baskets_by(data: Transactions, name: str) -> pl.DataFrame | None:
    """Each value of an attribute with its number of `baskets`, the commonest first."""
    if data.attributes is None or name not in data.attributes:
        return None
    rows = data.attributes.with_columns(baskets=data.weights if len(data.weights) else 1)
    counts = rows.drop_nulls(name).group_by(name).agg(pl.col("baskets").cast(pl.Int64).sum())
    return counts.sort("baskets", name, descending=[True, False])


def _customers(data: Transactions) -> dict[str, int] | None:
    if (customers := _baskets_by(data, "customer")) is None:
        return None
    counts = customers["baskets"].to_numpy()
    anonymous = len(data) - int(counts.sum())
    return {"known": len(counts), "most": int(counts.max(initial=0)), "anonymous": anonymous}


def _times(data: Transactions) -> tuple[datetime, datetime] | None:
    if data.attributes is None or "time" not in data.attributes:
        return None
    first, last = data.attributes.select(first=pl.min("time"), last=pl.max("time")).row(0)
    return (first, last) if first else None


def _amounts(data: Transactions) -> dict[str, Decimal] | None:
    if (amounts := data.lists.amounts) is None:
        return None
    # A category or a range would count its items' amounts a second time.
    lists = data.lists
    units = np.where(data.table.derived[lists.codes], 0, amounts.units)
    copies = np.repeat(data.weights, lists.sizes()) if len(data.weights) else 1
    return {
        "total": amounts.decimal((units * copies).sum()),
        "negative": amounts.decimal((units.clip(None, 0) * copies).sum()),
        "largest": amounts.decimal(units.max(initial=0)),
    }


def _sizes(data: Transactions) -> dict[str, float]:
    baskets = baskets_by_size(data)
    return {
        "smallest": int(np.argmax(baskets > 0)),
        "median": size_at(0.5, baskets),
        "mean": int(data.item_counts.sum(dtype=object)) / max(1, len(data)),
        "99th percentile": size_at(0.99, baskets),
        "largest": len(baskets) - 1,
    }


def _giants(data: Transactions, median: float) -> pl.DataFrame:
    """A giant holds over a million itemsets, and ten times the usual number of items."""
    sizes = data.lists.sizes()
    rows = np.flatnonzero(sizes > max(20, 10 * median))
    giants = pl.DataFrame({"basket": data.basket_names(rows), "size": sizes[rows]})
    return giants.sort("size", descending=True, maintain_order=True)


def _itemsets_by_support(data: Transactions) -> pl.DataFrame:
    rows: list[tuple[float, int, int | None]] = []
    for support in _SUPPORTS if len(data) else ():
        count = Thresholds(min_support=support).minimum_count(len(data))
        if rows and (count == rows[-1][1] or rows[-1][2] is None):
            continue
        search = Search(data, Limits(count, 1, UNLIMITED))
        rows.append((support, count, search.count_up_to(_MOST_ITEMSETS)))
    return pl.DataFrame(
        rows, {"min_support": pl.Float64, "min_count": pl.Int64, "itemsets": pl.Int64}, orient="row"
    )
