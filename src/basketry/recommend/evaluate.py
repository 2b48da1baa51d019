"""How well suggestions find an item that was hidden from a basket which they never saw."""

import math
from dataclasses import replace
from typing import Any, Unpack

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
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.methods import Suggesting, Trials
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import EvaluateOptions
from basketry.readers.transforms.exclude import present
from basketry.recommend.carts import UNKNOWN
from basketry.recommend.cosine import by_cosine
from basketry.recommend.recommender import Recommender, must_fit, require_plain
from basketry.recommend.trials import draw, hide_items, hide_steps, hold_out
from basketry.runtime.arrays import Array

_TEST_SHARE, _BESTSELLING = 0.2, 0.01
_MOST_SCORES, _FEWEST_TRIALS = 500_000_000, 200  # Cosine scores every item in each trial.
_SUGGESTION_BYTES = 48  # The codes that the three methods give, and temporary copies.


@verb
def evaluate(
    data: Any, *, test: Any = None, rules: Rules | None = None, **options: Unpack[EvaluateOptions]
) -> pl.DataFrame:
    """Measure how well the recommender does on baskets that it has not seen.

    It hides one item of each held-out basket, and sees whether the best k suggestions have it.
    With `time`, the latest baskets are held out. With `customer`, the intervals allow for repeat
    buyers. The frame has a row each for the rules, popularity and item-to-item cosine. The
    thresholds are those of `Recommender`.

    On events it scores warnings instead. It learns from the earlier part of the log, and gives
    the incidents caught, false alarms and lead time in the later part: first for all the rules
    together, and then for each.

    Args:
        consequent: For events, those to warn of.
        min_confidence: For events, the least share of a rule's moments that an onset follows.
        data: The baskets to learn from.
        test: The baskets to test on, which are read as `data` is.
        rules: Your own rules from `data`, to test in place of the default ones. It needs `test`.

    Examples:
        >>> scores = bk.evaluate(bk.examples.orders(), k=3)
        >>> for method, hit_rate in scores.select("method", "hit_rate").rows():
        ...     print(f"{method}: {hit_rate:.0%}")
        rules: 22%
        popularity: 15%
        cosine: 23%
    """
    if is_about_events(data, rules, options):
        Suggesting.of(options).refuse("events", "in_order")
        return evaluate_warnings(data, test, rules, options)
    Thresholds.of(options).refuse("baskets, only to events", "consequent", "min_confidence")
    settings, reading, order = Trials.of(options), Reading.of(options), Suggesting.of(options)
    k, most, share = settings.k, settings.max_trials, settings.test_share or _TEST_SHARE
    if test is not None and settings.test_share:
        raise OptionError("Give test= or test_share=, but not both.")
    if rules is not None and (test is None or not isinstance(rules, Rules)):
        raise OptionError("rules= takes rules, and needs baskets that they never saw as test=.")
    random, data = np.random.default_rng(settings.seed), baskets_in(data, reading)
    require_plain(data.table)
    if options.get("max_trials") is None:
        most = min(most, max(_FEWEST_TRIALS, _MOST_SCORES // max(1, len(data.table))))
    if rules is not None:
        _require_learned_from(data, rules)
    if test is None:
        test, which = data, "more" if data.attribute("time") is None else "later ones"
        rows, data = hold_out(data, share, most, random)
    else:
        test = _load_test(test, reading)
        same = _alike(test, data)
        which = "of the same, so the scores are too high" if same else "of the test set"
        rows = draw(test.counted * (test.lists.sizes() > 1), most, random)
    must_fit(len(rows) * min(k, len(data.table)), _SUGGESTION_BYTES)
    trials = (hide_steps if order.in_order else hide_items)(test, rows, random)
    rows = trials.rows
    notice(
        f"Learning from {plural(len(data), 'basket')}, and testing on {len(rows):,} {which}."
        if len(rows)
        else "There is nothing to test: no basket to test on has two items."
    )
    if most <= len(rows) and most < settings.max_trials:
        notice(f"With so many items, max_trials={most} applies. For narrower intervals, raise it.")
    learning = Thresholds.of(options).settings() | order.given()
    ours = Recommender(data if rules is None else rules, **learning)
    popular = Recommender(data, max_size=1)
    for_data = trials.over(popular.catalogue)
    if len(rows) and (new := np.mean(for_data.hidden == UNKNOWN)) >= 0.01:
        notice(f"Of the hidden items, {percent(new)} were never seen, and count as misses.")
    suggested = ours.best_codes(trials.over(ours.catalogue).carts, k)
    in_data = np.append(popular.catalogue.codes_of(ours.catalogue.table), NONE)
    methods = {
        "rules": in_data[suggested],
        "popularity": popular.best_codes(for_data.carts, k),
        "cosine": by_cosine(data, for_data.carts, k),
    }
    customers = None if test.customers is None else test.customers[rows]
    return pl.DataFrame(
        {"method": name, **_scores(codes, for_data.hidden, customers, data.item_counts, k)}
        for name, codes in methods.items()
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


def _scores(
    suggested: Array, hidden: Array, customers: Array | None, item_counts: Array, k: int
) -> dict[str, float]:
    rows, places = np.nonzero((suggested == hidden[:, None]) & (suggested != NONE))
    trials, items, made = len(hidden), len(item_counts), suggested[suggested != NONE]
    hits = np.bincount(rows, minlength=trials)
    low, high = interval(hits, customers)
    bestsellers = np.argsort(-item_counts, kind="stable")[: max(k, int(_BESTSELLING * items))]
    return {
        "hit_rate": len(rows) / trials if trials else math.nan,
        "hit_rate_low": low,
        "hit_rate_high": high,
        "reciprocal_rank": float(np.sum(1 / (places + 1))) / trials if trials else math.nan,
        "coverage": len(np.unique(made)) / items if items else math.nan,
        "trials": trials,
        "bestseller_share": float(np.isin(made, bestsellers).mean()) if len(made) else math.nan,
    }


def interval(hits: Array, customers: Array | None) -> tuple[float, float]:
    """Wilson's, for as many independent trials as would vary as much as these customers' do."""
    found, trials = float(hits.sum()), float(len(hits))
    if customers is not None and trials:
        _, whose, own = np.unique(customers, return_inverse=True, return_counts=True)
        effect = largest = np.square(own).sum() / trials  # If each customer hits always or never.
        if 0 < found < trials and len(own) > 1:
            errors = np.bincount(whose, hits) - own * found / trials
            # The errors are from the customers' own mean, which lies nearest to the largest.
            variance = np.square(errors).sum() / (1 - largest / trials)
            effect = np.clip(variance / (found * (1 - found / trials)), 1, largest)
        found, trials = found / effect, trials / effect
    # A hit rate is the confidence of "trial ⇒ hit", and has the same interval.
    counts, ends = np.array([[found], [trials], [found]]), np.empty((2, 1))
    for name, end in zip(("confidence_low", "confidence_high"), ends, strict=True):
        MEASURES[name](counts[0], counts[1], counts[2], len(hits), end)
    return float(ends[0, 0]), float(ends[1, 0])
