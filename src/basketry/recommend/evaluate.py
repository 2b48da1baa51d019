"""How well suggestions find an item that was hidden from a basket which they never saw."""

import math
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np
import polars as pl

from basketry.alarms.evaluation import evaluate_warnings, is_about_events
from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import DataError, OptionError
from basketry.feedback import notice, percent, plural
from basketry.kernels.recommend.suggest import NONE
from basketry.kernels.rules.measures import MEASURES
from basketry.mining.counting import recounted
from basketry.model.items import ItemTable
from basketry.model.lists import ItemLists
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.methods import Trials
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import EvaluateOptions
from basketry.readers.transforms.exclude import present
from basketry.recommend.carts import UNKNOWN, Catalogue
from basketry.recommend.cosine import by_cosine
from basketry.recommend.recommender import Recommender, must_fit, require_plain
from basketry.runtime.arrays import Array

_TEST_SHARE = 0.2
_SUGGESTION_BYTES = 48  # The codes that the three methods give, and temporary copies.


class _Trials(NamedTuple):
    """Baskets with one item taken out, over the table of the data that they came from."""

    carts: ItemLists
    hidden: Array

    def over(self, table: ItemTable) -> "_Trials":
        catalogue = Catalogue(table)
        codes = catalogue.codes(self.carts.table.keys.to_list())
        carts = catalogue.carts(self.carts.offsets, codes[self.carts.codes])
        return _Trials(carts, codes[self.hidden])


@verb
def evaluate(
    data: Any, *, test: Any = None, rules: Rules | None = None, **options: Unpack[EvaluateOptions]
) -> pl.DataFrame:
    """Hide one item of each held-out basket, and see whether the best k suggestions have it.

    The frame has a row each for the rules, popularity and item-to-item cosine. The thresholds
    are those of `Recommender`.

    On events it scores warnings instead. It learns from the earlier part of the log, and gives
    the incidents caught, false alarms and lead time in the later part: first for all the rules
    together, and then for each.

    Args:
        consequent: For events, those to warn of.
        min_confidence: For events, the least share of a rule's moments that an onset follows.
        data: The baskets to learn from.
        test: The baskets to test on, which are read as `data` is.
        rules: Your own rules from `data`, to test in place of the default ones. It needs `test`.
    """
    if is_about_events(data, rules, options):
        return evaluate_warnings(data, test, rules, options)
    Thresholds.of(options).refuse("baskets, only to events", "consequent", "min_confidence")
    settings, reading = Trials.of(options), Reading.of(options)
    k, most, share = settings.k, settings.max_trials, settings.test_share or _TEST_SHARE
    if test is not None and settings.test_share:
        raise OptionError("Give test= or test_share=, but not both.")
    if rules is not None and (test is None or not isinstance(rules, Rules)):
        raise OptionError("rules= takes rules, and needs baskets that they never saw as test=.")
    random, data = np.random.default_rng(settings.seed), baskets_in(data, reading)
    require_plain(data.table)
    if rules is not None:
        _require_learned_from(data, rules)
    if test is None:
        test, which = data, "more"
        rows, data = _hold_out(data, share, most, random)
    else:
        test = _load_test(test, reading)
        same = _alike(test, data)
        which = "of the same, so the scores are too high" if same else "of the test set"
        rows = _draw(_copies(test) * (test.lists.sizes() > 1), most, random)
    must_fit(len(rows) * min(k, len(data.table)), _SUGGESTION_BYTES)
    trials = _hide(test.lists.select(rows).copy(), random)
    notice(
        f"Learning from {plural(len(data), 'basket')}, and testing on {len(rows):,} {which}."
        if len(rows)
        else "There is nothing to test: no basket to test on has two items."
    )
    ours = Recommender(data if rules is None else rules, **Thresholds.of(options).settings())
    popular = Recommender(data, max_size=1)
    for_rules, for_data = trials.over(ours.rules.lists.table), trials.over(data.table)
    if len(rows) and (new := np.mean(for_data.hidden == UNKNOWN)) >= 0.01:
        notice(f"Of the hidden items, {percent(new)} were never seen, and count as misses.")
    methods = {
        "rules": (ours.best_codes(for_rules.carts, k), for_rules.hidden),
        "popularity": (popular.best_codes(for_data.carts, k), for_data.hidden),
        "cosine": (by_cosine(data, for_data.carts, k), for_data.hidden),
    }
    return pl.DataFrame(
        {"method": name, **_scores(*outcome, len(data.table))} for name, outcome in methods.items()
    )


def _require_learned_from(data: Transactions, rules: Rules) -> None:
    """Rules from other baskets may have seen the test, which the baselines have not."""
    require_plain(rules.lists.table)
    if not len(rules):
        return
    if rules.n != len(data):
        why = f"were counted in {plural(rules.n, 'basket')}, not in the {len(data):,}"
    elif (recounted(rules, data).counts["count"] != rules.counts["count"]).any():
        why = "were counted in other baskets than those"
    else:
        return
    raise DataError(
        f"These rules {why} to learn from, so they may have seen the test. Mine them from just "
        "the baskets to learn from, with the same options for reading."
    )


def _alike(one: Transactions, other: Transactions) -> bool:
    """Whether they are the same baskets in some order, going by the count of each item."""
    return (
        len(one) == len(other)
        and one.items.equals(other.items)
        and np.array_equal(one.item_counts, other.item_counts)
    )


def _load_test(source: Any, reading: Reading) -> Transactions:
    """As the other baskets were read, except that an item to exclude need not be there."""
    weight = reading.weight if isinstance(reading.weight, str) else None  # A list fits only `data`.
    shared = replace(reading, weight=weight, exclude=(), max_basket_size=None)
    test = baskets_in(source, Reading() if isinstance(source, Transactions) else shared)
    excluded = tuple(present(test.table, reading.exclude))
    return baskets_in(test, Reading(exclude=excluded, max_basket_size=reading.max_basket_size))


def _copies(data: Transactions) -> Array:
    return data.weights if len(data.weights) else np.ones(len(data.lists), np.int64)


def _draw(copies: Array, most: int, random: np.random.Generator) -> Array:
    """Sample up to `most` baskets, where row i stands for `copies[i]`. Returns their rows."""
    total = int(copies.sum())
    drawn = np.sort(random.choice(total, min(most, total), replace=False, shuffle=False))
    return np.searchsorted(copies.cumsum(), drawn, "right")


def _hold_out(
    data: Transactions, share: float, most: int, random: np.random.Generator
) -> tuple[Array, Transactions]:
    """The rows to test, and the baskets that are left to learn from."""
    copies, usable = _copies(data), data.lists.sizes() > 1
    total = int(copies[usable].sum())
    rows = _draw(copies * usable, min(most, max(1, round(share * total))), random)
    left = copies - np.bincount(rows, minlength=len(copies))
    # Drop the same share of the baskets too small to test, or they would be over-represented.
    gone = np.cumsum(copies * ~usable) * (len(rows) / max(1, total))
    left -= np.diff(gone.astype(np.int64), prepend=0)
    rest = (replace(data, weights=left) if len(data.weights) else data).subset(left > 0)
    return rows, rest.with_items(rest.item_counts > 0)


def _hide(baskets: ItemLists, random: np.random.Generator) -> _Trials:
    cells = baskets.offsets[:-1] + random.integers(baskets.sizes())
    offsets = baskets.offsets - np.arange(len(baskets) + 1)
    carts = ItemLists(baskets.table, offsets, np.delete(baskets.codes, cells))
    return _Trials(carts, baskets.codes[cells])


def _scores(suggested: Array, hidden: Array, items: int) -> dict[str, float]:
    _, places = np.nonzero((suggested == hidden[:, None]) & (suggested != NONE))
    hits, trials = len(places), len(hidden)
    # A hit rate is the confidence of "trial ⇒ hit", and has the same interval.
    counts, rates = np.array([[hits], [trials], [hits]]), np.empty((3, 1))
    for end, rate in zip(("", "_low", "_high"), rates, strict=True):
        MEASURES[f"confidence{end}"](counts[0], counts[1], counts[2], trials, rate)
    return {
        **dict(zip(("hit_rate", "hit_rate_low", "hit_rate_high"), rates[:, 0], strict=True)),
        "reciprocal_rank": float(np.sum(1 / (places + 1))) / trials if trials else math.nan,
        "coverage": len(np.unique(suggested[suggested != NONE])) / items if items else math.nan,
        "trials": trials,
    }
