"""All the rules of an itemset, and what rule generation made of each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, groupby, pairwise
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.feedback import plural
from basketry.kernels.search.listing import Sets
from basketry.mining.counting import count_lists
from basketry.mining.rule_generation import RuleGenerator
from basketry.mining.subsets import with_subsets
from basketry.model.items import Item
from basketry.model.lists import CODE, ItemLists
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import LatticeOptions
from basketry.runtime.context import current
from basketry.teaching.notation import braces, parse_items
from basketry.teaching.text_page import Page, aligned

_MOST_ITEMS = 16
_NAMES = pl.List(pl.String)
_SCHEMA: dict[str, Any] = {
    "items": _NAMES,
    "antecedent": _NAMES,
    "consequent": _NAMES,
    "status": pl.String,
    "count": pl.Int64,
    "antecedent_count": pl.Int64,
    "confidence": pl.Float64,
    "pruned_by": _NAMES,
}


@dataclass(frozen=True, repr=False, eq=False)
class Lattice(Page):
    """This is what `lattice` returns. It prints as a page.

    Examples:
        >>> page = bk.lattice([["tea", "jam"], ["tea"]], "tea, jam", min_confidence=0.7)
        >>> page.rules.select("antecedent", "consequent", "status").rows()
        [(['tea'], ['jam'], 'rejected'), (['jam'], ['tea'], 'accepted')]
    """

    items: list[str]
    min_confidence: float
    rules: pl.DataFrame
    """Each rule with its status: "accepted", "rejected" or "pruned". A pruned rule was never
    tested, because the smaller consequent in `pruned_by` had failed."""

    def lines(self) -> Iterator[str]:
        yield f"{braces(self.items)}: {tally(self.rules, self.min_confidence)}"
        sized = zip(self.rules["consequent"].list.len(), rule_lines(self.rules), strict=True)
        for size, lines in groupby(sized, lambda pair: pair[0]):
            yield from ("", f"{plural(size, 'item')} on the right", *(line for _, line in lines))


@verb
def lattice(data: Any, itemset: str | Iterable[Item], **options: Unpack[LatticeOptions]) -> Lattice:
    """Show every rule of one itemset, and whether it is accepted, rejected or pruned.

    An itemset of k items has 2^k − 2 rules.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        itemset: A list of items, or text such as "milk, diapers, beer".

    Examples:
        >>> baskets = [["tea", "jam"], ["tea", "jam", "scone"], ["tea"], ["scone"]]
        >>> bk.lattice(baskets, "tea, jam, scone", min_confidence=0.7)
        {jam, scone, tea}: 6 rules at a confidence of 0.7 or more: 2 accepted, 2 rejected, 2 pruned
        <BLANKLINE>
        1 item on the right
          {scone, tea} ⇒ {jam}  accepted  1/1 = 1.000
          {jam, tea} ⇒ {scone}  rejected  1/2 = 0.500
          {jam, scone} ⇒ {tea}  accepted  1/1 = 1.000
        <BLANKLINE>
        2 items on the right
          {tea} ⇒ {jam, scone}  pruned    since ⇒ {scone} failed
          {scone} ⇒ {jam, tea}  rejected  1/2 = 0.500
          {jam} ⇒ {scone, tea}  pruned    since ⇒ {scone} failed
    """
    thresholds = Thresholds.of(options)
    data = baskets_in(data, Reading.of(options))
    codes = parse_items(itemset, data.table, "itemset")
    if not 2 <= len(codes) <= _MOST_ITEMS:
        raise OptionError(f"A lattice takes from 2 to {_MOST_ITEMS} items, not {len(codes)}.")
    whole = ItemLists(data.table, np.array([0, len(codes)]), np.array(codes, CODE))
    sets = with_subsets(whole, np.zeros(1, np.int64), current().budget).sets
    sets.counts[:] = count_lists(data, ItemLists(data.table, sets.offsets, sets.items).as_column())
    if not sets.counts[0]:
        raise OptionError(
            f"No basket holds all of {braces(data.table.names.gather(codes))}, so it has no rules."
        )
    rules = judge(sets, 1, data, thresholds)
    return Lattice(data.table.names.gather(codes).to_list(), thresholds.min_confidence or 0, rules)


def judge(sets: Sets, given: int, data: Transactions, thresholds: Thresholds) -> pl.DataFrame:
    """Run rule generation on the first `given` sets. The rules that it never tests are pruned."""
    generator = RuleGenerator(
        sets, data.table, len(data), thresholds, given, data=data, keep_failed=True
    )
    rules = generator.fitting_rules(current().budget)
    lists = [tuple(sets.items[start:stop].tolist()) for start, stop in pairwise(sets.offsets)]
    numbers = rules.to_polars(["count", "antecedent_count", "confidence"]).rows()
    tested = {
        (lists[a], lists[c]): row for a, c, row in zip(*rules.sides.values(), numbers, strict=True)
    }
    names = data.table.names.to_list()

    def named(codes: Iterable[int]) -> list[str]:
        return [names[code] for code in codes]

    rows = []
    for items in sorted(lists[:given], key=lambda items: (len(items), items)):
        failed: dict[tuple[int, ...], tuple[int, ...]] = {}
        for right in (c for size in range(1, len(items)) for c in combinations(items, size)):
            left = tuple(item for item in items if item not in right)
            if (left, right) not in tested:
                failed[right] = next(
                    failed[c] for c in combinations(right, len(right) - 1) if c in failed
                )
                verdict: tuple[Any, ...] = ("pruned", None, None, None, named(failed[right]))
            elif tested[left, right][2] >= (thresholds.min_confidence or 0):
                verdict = ("accepted", *tested[left, right], None)
            else:
                failed[right] = right
                verdict = ("rejected", *tested[left, right], None)
            rows.append((named(items), named(left), named(right), *verdict))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def tally(rules: pl.DataFrame, min_confidence: float) -> str:
    statuses = "accepted", "rejected", "pruned"
    counts = ", ".join(f"{(rules['status'] == s).sum():,} {s}" for s in statuses)
    return f"{plural(rules.height, 'rule')} at a confidence of {min_confidence:g} or more: {counts}"


def rule_lines(rules: pl.DataFrame) -> Iterator[str]:
    rows = []
    for _, left, right, status, count, base, share, cause in rules.rows():
        why = f"since ⇒ {braces(cause)} failed" if cause else f"{count:,}/{base:,} = {share:.3f}"
        rows.append((f"{braces(left)} ⇒ {braces(right)}", status, why))
    return aligned(rows, "<<<")
