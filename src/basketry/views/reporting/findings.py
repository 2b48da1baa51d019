"""What a report leads with: its top findings, and the families and groups of items."""

from typing import NamedTuple

import polars as pl

from basketry.model.patterns import Rules
from basketry.views.shortlist import Row, Shortlist

_FINDINGS, _FAMILIES, _GROUPS = 8, 6, 12


class Group(NamedTuple):
    items: list[int]
    rule: Row | None
    """The strongest among them."""


def top_findings(shortlist: Shortlist) -> list[Row]:
    """They join several items or steps, and different families, wherever some row does."""
    result, pool = shortlist.result, shortlist.pool
    if isinstance(result, Rules) and (across := result.across_families()) is not result:
        places = pl.Series(result.values["family"]).is_null().arg_true()
        pool = shortlist.frame(places.gather(Shortlist(across, shortlist.by).best()).to_numpy())
    several = pool.filter(pl.col("sequence" if "sequence" in pool else "codes").list.len() > 1)
    # Values of a table overlap so much that a second rule with one of them seldom says more.
    per_item = 1 if shortlist.of_table else 2
    return shortlist.varied(_FINDINGS, per_item, several if several.height else pool)


def main_families(shortlist: Shortlist) -> list[Row]:
    """Each with its `family`, its `items` as codes, its number of `rules`, and its best `rule`."""
    rules = shortlist.result
    if not isinstance(rules, Rules) or "family" not in rules.values:
        return []
    codes = {name: code for code, name in enumerate(shortlist.names)}
    families = rules.families().head(_FAMILIES).rows(named=True)
    for family in families:
        first = (pl.Series(rules.values["family"]) == family["family"]).arg_true().head(1)
        family["rule"] = shortlist.frame(first.to_numpy()).row(0, named=True)
        family["items"] = [codes[name] for name in family["items"]]
    return families


def groups(shortlist: Shortlist) -> list[Group]:
    rising = shortlist.pool.filter(pl.col("lift") > 1)
    found = []
    for group in shortlist.groups[:_GROUPS]:
        within = rising.filter(pl.col("codes").list.eval(pl.element().is_in(group)).list.all())
        found.append(Group(group, within.row(0, named=True) if within.height else None))
    return found


def odds(p_value: float) -> str:
    """How often chance would give as much, such as "once in 20,000 tries"."""
    if p_value < 1e-9:
        return "less than once in a billion tries"
    return f"about once in {float(f'{1 / p_value:.1g}'):,.0f} tries"
