"""The rules that differ between groups, periods or two sources."""

from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.feedback import first_few, notice, plural
from basketry.mining.automatic_minimum import affordable_floor
from basketry.mining.constraints import scope_of
from basketry.mining.counting import matched
from basketry.mining.job import Job
from basketry.mining.top import without_mirrors
from basketry.model.columns import usual_ranking, with_role
from basketry.model.patterns import Rules
from basketry.options.methods import Testing
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import CompareOptions
from basketry.runtime.arrays import Array
from basketry.runtime.context import current
from basketry.stats.associations import DEFAULTS, Associations
from basketry.stats.comparing.contrast import (
    SLIGHT,
    Tables,
    as_on_other_side,
    by_odds,
    by_pull,
    p_values,
)
from basketry.stats.comparing.counts import Counts, judge_sides
from basketry.stats.comparing.items import changed_items, part_time
from basketry.stats.comparing.sides import Sides, sides_of
from basketry.stats.money import median_amounts
from basketry.stats.significance import step_up

_MOST_PAIRS, _MOST_TESTS = 300_000, 10_000_000
"""The commonest pairs are tested: so many at most, and so many over all the groups."""
_COUNTS = "count", "antecedent_count", "consequent_count", "n"
_STANDS_OUT = 2
"""By so many standard deviations a count must exceed the expected one, for there to be a rule."""


@verb
def compare(
    data: Any, after: Any = None, *, rules: Rules | None = None, **options: Unpack[CompareOptions]
) -> Rules:
    """Find the rules that differ between two sources, or between groups or periods.

    A rule's `change` is "stronger", "weaker", "new" or "gone", and the largest comes first. With
    `group=`, each group stands against the rest, and with `period=`, each period stands against the
    one before. A row has its group's counts, and the other side's are in columns that start with
    `other_`. A rule needs a `min_count` of 5 and a `min_confidence` of 0.1 on one of its sides.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        after: A second source. It is then the group "after", and `data` is the other side.
        rules: The rules to compare, in place of the common pairs.
        max_size: Above 2, the rules that `discover` finds in all the baskets are compared.

    Examples:
        >>> change = bk.compare(bk.examples.orders(), time="Time", period="quarter")[0]
        >>> change.antecedent, change.consequent, change.change, change.group
        (['bunting'], ['napkins'], 'new', '2024-Q3')
    """
    testing, asked = Testing.of(options), Thresholds.of(options)
    if isinstance(data, Rules):
        raise OptionError("compare takes baskets, and any rules as rules=.")
    if not isinstance(rules, Rules | None):
        raise OptionError("rules= takes Rules. For those in a file, call read_rules first.")
    if rules is not None:
        rules.refuse_across_visits("compare")
        rules.refuse_from("compare", "substitutes")
    thresholds = Thresholds.of({**DEFAULTS, "max_size": 2, **asked.given()})
    sides = sides_of(data, after, Reading.of(options))
    if rules is None:
        rules = _candidates(sides, thresholds, testing)
    else:
        asked.refuse("given rules", "max_size", "antecedent", "consequent", "containing")
        thresholds = replace(thresholds, min_confidence=asked.min_confidence or 0)
        rules = replace(rules, settings={})
    sides = replace(sides, data=matched(sides.data, rules.lists.table)[0])
    found = _changes(rules, sides, thresholds, testing)
    _tell_of_items(changed_items(sides, testing))
    tested = f"{plural(len(rules), 'rule')} in {plural(len(sides.tested), 'group')}"
    why = f"Of {tested}, none differs by more than chance, basket sizes and items' sales explain."
    return replace(
        found.sort(usual_ranking(found.values, "count")).also_from(sides.data),
        settings={
            "alpha": testing.alpha,
            **rules.settings,
            "min_confidence": thresholds.min_confidence,
            "against": "the one before" if sides.in_order else "all the others",
        },
        cut=True,
        folds=True,
        remarks=sides.remarks,
        why_empty=None if len(found) else " ".join([why, *sides.remarks[1:]]),
    )


def _candidates(sides: Sides, thresholds: Thresholds, testing: Testing) -> Rules:
    """They are chosen in all the baskets together, which favours no side."""
    data, budget = sides.data, current().budget
    thresholds = replace(thresholds, min_confidence=None)
    if thresholds.largest_size() > 2:
        return Associations.of(data, thresholds, testing).rules()
    most = min(_MOST_PAIRS, _MOST_TESTS // len(sides.tested))
    floor = thresholds.minimum_count(len(data))
    if not thresholds.containing:
        scope = scope_of(data, thresholds)
        floor = affordable_floor(data, 2, floor, most=most, fineness=8, budget=budget, scope=scope)
    data = replace(data, lists=replace(data.lists, amounts=None))  # The pairs need no sums.
    return without_mirrors(Job(data, replace(thresholds, min_count=floor), budget).rules())


def _changes(rules: Rules, sides: Sides, thresholds: Thresholds, testing: Testing) -> Rules:
    data = sides.data
    codes = matched(data, rules.lists.table)[1].fill_null(len(data.table)).to_numpy()
    judge = partial(_tested, thresholds=thresholds, testing=testing)
    parts, linked = zip(*judge_sides(rules, sides, judge), strict=True)
    found, is_linked = pl.concat(parts).sort("row", "comparison"), np.zeros(len(rules), bool)
    is_linked[np.concatenate(linked)] = True
    # The few pairs that are linked in all the baskets get as much of alpha as all the others.
    tests = np.where(is_linked, is_linked.sum(), (~is_linked).sum()) * len(np.unique(is_linked))
    scaled = found["p_value"].to_numpy() * tests[found["row"].to_numpy()] * len(sides.tested)
    passed = np.flatnonzero(scaled <= step_up(scaled, testing.alpha))
    rows, comparisons = found[passed, ["row", "comparison"]].to_numpy().T
    items = rules.take(rows).itemsets()
    off_sale = part_time(sides, codes[items.codes], np.repeat(comparisons, items.sizes()))
    scaled[passed[items.sums(off_sale) > 0]] = np.inf
    found = found.filter(scaled <= step_up(scaled, testing.alpha))

    chosen = rules.take(found["row"].to_numpy())
    found = found.with_columns(group=sides.names.gather(sides.tested[found["comparison"]]))
    if data.customers is None:
        found = found.drop("customers")
    if data.lists.amounts:
        rights = chosen.select_lists("consequent").copy()
        each = rights.sums(np.append(median_amounts(data), 0)[codes[rights.codes]])
        found = found.with_columns(amount_changed=pl.col("baskets_changed") * np.abs(each))
    statistics = (found[name] for name in with_role("statistic") if name in found)
    return Rules(
        lists=chosen.lists,
        sides=chosen.sides,
        counts={name: found[name].to_numpy(writable=True) for name in _COUNTS},
        n=len(data),
        settings={},
        values={c.name: c.to_numpy() if c.dtype.is_float() else c for c in statistics},
    )


def _tested(counts: Counts, thresholds: Thresholds, testing: Testing) -> tuple[pl.DataFrame, Array]:
    """The changes that could pass the correction, and the rules that stand out on the whole."""
    both, left, _, _, expected = counts.tables
    overall, usual = both.sum(axis=(0, 2)), expected.sum(axis=(0, 2))
    is_linked = overall - usual > 2 * _STANDS_OUT * np.sqrt(usual * both.shape[2])
    is_rule = (both >= (thresholds.min_count or 1)) & (both >= SLIGHT * expected)
    is_rule &= both / np.maximum(left, 1) >= (thresholds.min_confidence or 0)
    is_rule &= counts.customers >= testing.min_customers
    rules, comparisons = np.nonzero(is_rule.any(axis=0))
    pull, (here, there) = (
        by_pull(counts.tables.at(rules, comparisons)),
        is_rule[:, rules, comparisons],
    )
    hopeful = (np.abs(pull) > 2) & np.where(pull > 0, here, there)
    rules, comparisons, pull = rules[hopeful], comparisons[hopeful], pull[hopeful]

    tables = counts.tables.at(rules, comparisons)
    repeats = _repeats(
        tables, counts.squares[:, rules, comparisons], counts.left_squares[:, rules, comparisons]
    )
    odds, parts = by_odds(tables, np.sign(pull))
    # Both measures must have changed, so the weaker test decides.
    p_value = p_values(np.minimum(odds, np.abs(pull)) / (repeats * parts).sum(axis=0))
    stands_out = tables.both - tables.expected > _STANDS_OUT * np.sqrt(tables.expected * repeats)
    kinds = np.where(pull > 0, stands_out[1], 2 + stands_out[0])
    own, other = np.stack(tables[:4], axis=1).astype(np.int64)
    confidence = other[0] / np.maximum(other[1], 1)
    columns = {
        "row": counts.rows[rules],
        "comparison": comparisons,
        "change": pl.Series(["new", "stronger", "gone", "weaker"]).gather(kinds),
        **dict(zip(_COUNTS, own, strict=True)),
        **{f"other_{name}": column for name, column in zip(_COUNTS, other, strict=True)},
        "other_confidence": confidence,
        "other_lift": confidence * other[3] / np.maximum(other[2], 1),
        "p_value": p_value,
        "customers": counts.customers[0, rules, comparisons],
        "baskets_changed": np.abs(tables.both[0] - as_on_other_side(tables)),
    }
    hopeful = np.where(pull > 0, stands_out[0], stands_out[1]) & (p_value <= testing.alpha)
    return pl.DataFrame(columns).filter(hopeful), counts.rows[is_linked]


def _repeats(tables: Tables, squares: Array, left_squares: Array) -> Array:
    """Each side's design effect. With few baskets of the rule, it is judged by the left side's."""
    of_left = left_squares / np.maximum(1, tables.left) - 1
    of_both = squares / np.maximum(1, tables.both) - 1
    kept = (squares - tables.both).sum(axis=0) / np.maximum(
        1e-9, (tables.both * of_left).sum(axis=0)
    )
    effects: Array = 1 + np.maximum(0, np.maximum(of_both, np.minimum(1, kept) * of_left))
    return effects


def _tell_of_items(changes: pl.DataFrame) -> None:
    if changes.height:
        name = "label" if "label" in changes else "item"
        items = changes.unique("item", keep="first", maintain_order=True)
        told = (
            f"{i} ({how} in {group})" for i, how, group in items[name, "change", "group"].rows()
        )
        notice(
            f"Apart from any rule, {plural(items.height, 'item')} sold more or less: "
            f"{first_few(told, items.height, 3)}. See item_changes, or item-changes."
        )
