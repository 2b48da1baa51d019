"""The rules worth a look, with no threshold to guess. `docs/trust.md` gives the method."""

import math
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry import memory
from basketry.analysis.significance import error_rate, step_up
from basketry.analysis.sizes import fit_sizes
from basketry.api import load
from basketry.errors import OptionError, TooLargeError
from basketry.feedback import plural
from basketry.kernels.crew import Crew
from basketry.kernels.search.listing import Sets
from basketry.kernels.search.workspace import Limits
from basketry.kernels.surprise import SizeModel, Verdicts, judge_sets
from basketry.mining.index import build_index
from basketry.mining.search import Search
from basketry.mining.thresholds import Thresholds
from basketry.model import arrow
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.readers.options import LoadOptions

_ROW_BYTES = 140  # An itemset, its place in the index, and its verdicts.
_DEFAULTS: dict[str, Any] = {"min_count": 5, "max_size": 4, "min_confidence": 0.1}
_MOST_LONGER = 1_500_000
"""Of each size above two, only so many of the commonest itemsets are tested."""


def discover(
    data: Any,
    *,
    alpha: float = 0.05,
    min_count: int | None = None,
    min_confidence: float | None = None,
    max_size: int | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> Rules:
    """The associations that neither chance, basket size nor a shorter rule explains.

    Each comes once, in its more confident direction, and those with the most baskets beyond
    expectation come first. `alpha` is the share of false ones to expect. By default,
    `min_count` is 5, `min_confidence` 0.1 and `max_size` 4.
    """
    given = Thresholds(min_count=min_count, min_confidence=min_confidence, max_size=max_size)
    settings = {"alpha": error_rate(alpha), **_DEFAULTS, **given.settings()}
    floor, max_size, confidence = (settings[name] for name in _DEFAULTS)
    alpha, budget = settings["alpha"], memory.budget(max_memory)
    if max_size < 2:
        raise OptionError("A rule has at least two items, but max_size=1.")
    data = load(data, threads=threads, **options)
    model, floors, found = fit_sizes(data), {}, []
    floor, largest = min(floor, len(data) + 1), min(max_size, max(2, data.lists.longest))
    with Crew(threads) as crew:
        for size in range(2, largest + 1):
            floors[str(size)] = floor = _affordable(data, size, floor, crew) if size > 2 else floor
            search = Search(data, Limits(floor, 1, size), crew)
            if not (needed := search.size(budget, _ROW_BYTES, listing=True)).fits(budget):
                raise TooLargeError(
                    f"There are {needed} to test, too many for the {memory.describe(budget)} of "
                    "max_memory. Raise that, or min_count."
                )
            sets = search.sets()
            # A pair's two directions are one test. A longer itemset has one for each item.
            cost = (largest - 1) * math.comb(len(data.table), size) * (size if size > 2 else 1)
            found.append(
                _test(data, sets, size, model, confidence, float(min(cost, 1e300)), alpha, crew)
            )
        rules = _as_rules(data, _survivors(pl.concat(found), alpha))

    if len(set(floors.values())) > 1:
        settings["min_count_by_size"] = floors
    why = (
        f"In {plural(len(data), 'basket')}, no rule with min_count={settings['min_count']} and "
        f"min_confidence={confidence} stands out from chance and from the baskets' sizes."
    )
    return replace(
        rules.sort("excess_low"),
        settings=settings,
        cut=True,
        folds=True,
        why_empty=None if len(rules) else why,
    )


def _affordable(data: Transactions, size: int, floor: int, crew: Crew) -> int:
    while Search(data, Limits(floor, size, size), crew).count_up_to(_MOST_LONGER) is None:
        floor += max(1, floor // 3)
    return floor


def _test(
    data: Transactions,
    sets: Sets,
    size: int,
    model: SizeModel,
    min_confidence: float,
    cost: float,
    alpha: float,
    crew: Crew,
) -> pl.DataFrame:
    """The rules of one size that have any hope of passing."""
    lists, index = (
        ItemLists(data.table, sets.offsets, sets.items),
        build_index(sets, len(data.table), crew),
    )
    rows = np.flatnonzero(lists.sizes() == size)
    most = min(alpha, alpha * max(len(rows), _MOST_LONGER) / max(1, cost))
    places = len(sets.items)
    out = Verdicts(
        np.ones(places), np.zeros(places), np.zeros(places, np.int64), np.zeros(len(lists))
    )

    def judge(piece: slice) -> None:
        judge_sets(sets, index, model, rows[piece], float(min_confidence), most, out)

    crew.map_brief("Testing", judge, crew.slices(len(rows), 1 << 10, 1 << 14))
    cells = np.flatnonzero(out.p_values <= most)
    wholes = np.searchsorted(sets.offsets, cells, "right") - 1
    items = sets.items[sets.offsets[wholes, None] + np.arange(size)]
    lefts = items[items != sets.items[cells, None]]
    return pl.DataFrame(
        {
            "itemset": wholes * 64 + size,
            "antecedent": arrow.lists(np.arange(len(cells) + 1) * (size - 1), pl.Series(lefts)),
            "consequent": sets.items[cells],
            "count": sets.counts[wholes],
            "antecedent_count": out.antecedent_counts[cells],
            "expected_count": out.expected[cells],
            "p_value": out.p_values[cells],
            "scaled": out.p_values[cells] * cost,
        }
    )


def _survivors(tested: pl.DataFrame, alpha: float) -> pl.DataFrame:
    """Control false discoveries among the itemsets, and keep each one's most confident rule."""
    limit = step_up(
        tested.group_by("itemset").agg(pl.col("scaled").min())["scaled"].to_numpy(), alpha
    )
    passed = tested.filter(pl.col("scaled") <= limit).sort("antecedent_count", maintain_order=True)
    return passed.unique("itemset", keep="first", maintain_order=True)


def _as_rules(data: Transactions, found: pl.DataFrame) -> Rules:
    size, rights = found.height, found["consequent"].to_numpy()
    sizes = np.append(found["antecedent"].list.len().to_numpy(), np.ones(size, np.int64))
    codes = np.append(found["antecedent"].explode(empty_as_null=False).to_numpy(), rights).astype(
        CODE
    )
    count, left, expected, p_values = (
        found[c].to_numpy(writable=True)
        for c in ("count", "antecedent_count", "expected_count", "p_value")
    )
    return Rules(
        lists=ItemLists(data.table, offsets_of(sizes), codes),
        sides={
            "antecedent": np.arange(size, dtype=CODE),
            "consequent": np.arange(size, 2 * size, dtype=CODE),
        },
        counts={
            "count": count,
            "antecedent_count": left,
            "consequent_count": data.item_counts[rights],
        },
        n=len(data),
        settings={},
        values={
            "expected_count": expected,
            "adjusted_lift": count / expected,
            # The lower end of a 95% interval for a Poisson mean, from its square root.
            "excess_low": (np.sqrt(count) - 0.98) ** 2 - expected,
            "p_value": p_values,
        },
    )
