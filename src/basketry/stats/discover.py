"""The rules worth a look, with no threshold to guess. `docs/trust.md` gives the method."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import OptionError, TooLargeError
from basketry.feedback import plural
from basketry.kernels.rules.criteria import LEFT, RIGHT
from basketry.kernels.rules.tables import NO_MARKER
from basketry.kernels.search.listing import Sets
from basketry.kernels.search.workspace import Limits
from basketry.kernels.stats.significance import SizeModel, Verdicts, judge_sets
from basketry.mining.automatic_minimum import affordable_floor
from basketry.mining.constraints import sides_of
from basketry.mining.itemset_index import build_index
from basketry.mining.search import Search
from basketry.model import arrow
from basketry.model.derived_items import known_rows, markers_of
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.methods import Testing
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import DiscoverOptions
from basketry.runtime import memory
from basketry.runtime.arrays import Array
from basketry.runtime.context import current, pool
from basketry.stats.basket_sizes import fit_sizes
from basketry.stats.overlapping_intervals import apart
from basketry.stats.significance import step_up

_ROW_BYTES = 140  # An itemset, its place in the index, and its verdicts.
_DEFAULTS: dict[str, Any] = {"min_count": 5, "max_size": 4, "min_confidence": 0.1}
_MOST_LONGER = 1_500_000
"""The most itemsets of each size above two that are tested. The commonest are chosen."""


@verb
def discover(data: Any, **options: Unpack[DiscoverOptions]) -> Rules:
    """The associations that neither chance, basket size nor a shorter rule explains.

    Each comes once, in its more confident direction, and those with the most baskets beyond
    expectation come first. By default, `min_count` is 5, `min_confidence` 0.1 and `max_size` 4.
    """
    alpha, budget = Testing.of(options).alpha, current().budget
    settings = {"alpha": alpha, **_DEFAULTS, **Thresholds.of(options).settings()}
    max_size, confidence = settings["max_size"], settings["min_confidence"]
    if max_size < 2:
        raise OptionError("A rule has at least two items, but max_size=1.")
    data = baskets_in(data, Reading.of(options))
    largest, floors, found = min(max_size, max(2, data.lists.longest)), dict[str, int](), []
    data = data.independent()
    for baskets, sides in _strata(data):
        model, floor = fit_sizes(baskets), min(settings["min_count"], len(data) + 1)
        for size in range(2, largest + 1):
            if size > 2:
                floor = affordable_floor(
                    baskets, size, floor, most=_MOST_LONGER, fineness=3, budget=budget
                )
            floors[str(size)] = max(floor, floors.get(str(size), 0))
            sets = _fitting_sets(baskets, Limits(floor, 1, size), budget)
            # A pair's two directions are one test. A longer itemset has one for each item.
            tests = size if size > 2 else 1 + data.table.has_gaps
            cost = float(min((largest - 1) * math.comb(len(data.table), size) * tests, 1e300))
            found.append(_test(baskets, sets, size, model, sides, confidence, cost, alpha))
    rules = _as_rules(data, _survivors(pl.concat(found), alpha)).sort("excess_low")

    if len(set(floors.values())) > 1:
        settings["min_count_by_size"] = floors
    why = (
        f"In {plural(len(data), 'basket')}, no rule with min_count={settings['min_count']} and "
        f"min_confidence={confidence} stands out from chance and from the baskets' sizes."
    )
    return replace(
        apart(rules) if data.table.has_intervals else rules,
        settings=settings,
        cut=True,
        folds=True,
        why_empty=None if len(rules) else why,
    )


def _strata(data: Transactions) -> Iterator[tuple[Transactions, Array]]:
    """The baskets where each consequent's column is known, and the sides that items take there."""
    sides, markers = sides_of(data.table, Thresholds()), markers_of(data)
    sides = sides if len(sides) else np.full(len(data.table), LEFT | RIGHT)
    for marker in np.unique(markers) if len(markers) else [NO_MARKER]:
        known = known_rows(data, np.array([marker]))
        yield (
            data if known is None else data.subset(known),
            np.where(markers == marker, sides, sides & LEFT),
        )


def _fitting_sets(data: Transactions, limits: Limits, budget: int) -> Sets:
    search = Search(data, limits)
    if not (needed := search.size(budget, _ROW_BYTES, listing=True)).fits(budget):
        raise TooLargeError(
            f"There are {needed} to test, too many for the {memory.describe(budget)} of "
            "max_memory. Raise that, or min_count."
        )
    return search.sets()


def _test(
    data: Transactions,
    sets: Sets,
    size: int,
    model: SizeModel,
    sides: Array,
    min_confidence: float,
    cost: float,
    alpha: float,
) -> pl.DataFrame:
    """The rules of one size whose p-values could pass the correction."""
    lists = ItemLists(data.table, sets.offsets, sets.items)
    index = build_index(sets, len(data.table))
    rows = np.flatnonzero(lists.sizes() == size)
    most = min(alpha, alpha * max(len(rows), _MOST_LONGER) / max(1, cost))
    places = len(sets.items)
    out = Verdicts(
        np.ones(places), np.zeros(places), np.zeros(places, np.int64), np.zeros(len(lists))
    )

    def judge(piece: slice) -> None:
        judge_sets(sets, index, model, rows[piece], float(min_confidence), most, out)

    pool().map_brief("Testing", judge, pool().slices(len(rows), 1 << 10, 1 << 14))
    cells = np.flatnonzero(out.p_values <= most)
    wholes = np.searchsorted(sets.offsets, cells, "right") - 1
    items = sets.items[sets.offsets[wholes, None] + np.arange(size)]
    on_left = items != sets.items[cells, None]
    allowed: Any = (sides[items] & np.where(on_left, LEFT, RIGHT)).all(axis=1)
    cells, wholes, lefts = cells[allowed], wholes[allowed], items[on_left & allowed[:, None]]
    return pl.DataFrame(
        {
            "itemset": index.fingerprints[wholes],
            "antecedent": arrow.lists(np.arange(len(cells) + 1) * (size - 1), pl.Series(lefts)),
            "consequent": sets.items[cells],
            "count": sets.counts[wholes],
            "antecedent_count": out.antecedent_counts[cells],
            "consequent_count": data.item_counts[sets.items[cells]],
            "n": np.full(len(cells), len(data)),
            "expected_count": out.expected[cells],
            "p_value": out.p_values[cells],
            "scaled": out.p_values[cells] * cost,
        }
    )


def _survivors(tested: pl.DataFrame, alpha: float) -> pl.DataFrame:
    """Control false discoveries among the itemsets, and keep each one's most confident rule."""
    best = tested.group_by("itemset").agg(pl.col("scaled").min())
    limit = step_up(best["scaled"].to_numpy(), alpha)
    passed = tested.filter(pl.col("scaled") <= limit).sort("antecedent_count", maintain_order=True)
    return passed.unique("itemset", keep="first", maintain_order=True)


def _as_rules(data: Transactions, found: pl.DataFrame) -> Rules:
    size, rights = found.height, found["consequent"].to_numpy()
    sizes = np.append(found["antecedent"].list.len().to_numpy(), np.ones(size, np.int64))
    lefts = found["antecedent"].explode(empty_as_null=False).to_numpy()
    codes = np.append(lefts, rights).astype(CODE)
    names = [
        "count",
        "antecedent_count",
        "consequent_count",
        *(["n"] if data.table.has_gaps else []),
    ]
    counts = {name: found[name].to_numpy(writable=True) for name in names}
    count, expected = counts["count"], found["expected_count"].to_numpy()
    rows = np.arange(2 * size, dtype=CODE)
    return Rules(
        lists=ItemLists(data.table, offsets_of(sizes), codes),
        sides={"antecedent": rows[:size], "consequent": rows[size:]},
        counts=counts,
        n=len(data),
        settings={},
        values={
            "expected_count": expected,
            "adjusted_lift": count / expected,
            # The lower end of a 95% interval for a Poisson mean, from its square root.
            "excess_low": (np.sqrt(count) - 0.98) ** 2 - expected,
            "p_value": found["p_value"].to_numpy(),
        },
    )
