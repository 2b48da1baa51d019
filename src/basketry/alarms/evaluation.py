"""`evaluate` on events: warnings are learned from the earlier part, and scored on the later."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from basketry.alarms.incidents import Incidents, Period, Score
from basketry.api import verbs
from basketry.api.loading import Options, baskets_in, load_like
from basketry.errors import DataError, OptionError
from basketry.feedback import notice, plural
from basketry.mining.firing import firing, over_own_items
from basketry.model.derived_items import grouped, with_items_of
from basketry.model.items import LATER, ItemTable
from basketry.model.lists import ItemLists
from basketry.model.patterns import Rules
from basketry.model.timeline import Timeline
from basketry.model.transactions import Transactions
from basketry.model.windowing import windowed_baskets
from basketry.options.durations import spelled
from basketry.options.methods import Trials
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array
from basketry.stats.significance import significant

_TEST_SHARE = 0.2
_CANDIDATES: dict[str, Any] = {"top": 300, "min_count": 3, "max_size": 4}
_FIRING_BYTES = 32  # Mostly for sorting them by rule.


def is_about_events(data: Any, rules: Any, options: Options) -> bool:
    return (
        options.get("layout") == "events"
        or (isinstance(data, Transactions) and data.timeline is not None)
        or (isinstance(rules, Rules) and rules.lists.table.windows is not None)
    )


def evaluate_warnings(data: Any, test: Any, rules: Rules | None, options: Options) -> pl.DataFrame:
    """The first row, with no antecedent, is for all the rules together."""
    trials, thresholds = Trials.of(options), Thresholds.of(options)
    trials.refuse("events", "k", "max_trials", "seed")
    if rules is not None:
        scores = _evaluate_given(rules, data if test is None else test, options)
        if test is None:
            notice("If the rules were mined from these events, their scores are too high.")
        return scores
    if test is not None:
        trials.refuse("test=, all of which is tested", "test_share")
    if thresholds.consequent is None:
        raise OptionError("Say which event to warn of, as with consequent='FAULT'.")
    data = _aimed_at_onsets(baskets_in(data, reading := Reading.of(options)))
    faults, whole = _faults(data, thresholds.consequent), Period.of(_timeline(data))
    if test is None:
        cut = whole.last - round((trials.test_share or _TEST_SHARE) * (whole.last - whole.first))
        earlier, later, test = Period(whole.first, cut - 1), Period(cut, whole.last), data
    else:
        test = baskets_in(test, Reading() if isinstance(test, Transactions) else reading)
        earlier, later = whole, Period.of(_timeline(test))
    quiet = _quiet(data)
    past = _incidents(data, faults, quiet, earlier)
    notice(f"Learning from {_in_words(past)}. An incident starts after a quiet {spelled(quiet)}.")
    return _scores(_learned(data, past, thresholds), test, _incidents(test, faults, quiet, later))


def _evaluate_given(rules: Rules, data: Any, options: Options) -> pl.DataFrame:
    if not isinstance(rules, Rules) or rules.lists.table.windows is None:
        raise OptionError(
            "To score warnings, rules= takes rules that were mined from events. For a file, "
            "call read_rules first."
        )
    thresholds, table = Thresholds.of(options), rules.lists.table
    thresholds.refuse("rules=", *(thresholds.given().keys() - {"consequent"}))
    Trials.of(options).refuse("rules=, which are tested on all the events", "test_share")
    consequents = rules.select_lists("consequent").copy()
    if thresholds.consequent:
        codes = table.family(table.later(thresholds.consequent), "consequent")
    elif len(codes := np.unique(consequents.codes)) != 1:
        raise OptionError("These rules are not about one event. Say which with consequent=.")
    warn = np.logical_or.reduce([consequents.holding(code[None]) for code in codes])
    if len(rules) and not warn.any():
        raise OptionError("None of these rules warns of the events in consequent=.")
    data = load_like(rules, data, options)
    faults = table.only(np.isin(np.arange(len(table)), codes))
    incidents = _incidents(data, faults, _quiet(data), Period.of(_timeline(data)))
    return _scores(_antecedents(rules.take(np.flatnonzero(warn))), data, incidents)


def _timeline(data: Transactions) -> Timeline[Transactions]:
    if data.timeline is None:
        raise DataError("Warnings are scored on events. Load the data with layout='events'.")
    if not data.timeline.windows.horizon:
        raise OptionError("A warning needs a horizon= above 0.")
    return data.timeline


def _quiet(data: Transactions) -> int:
    """By default so long that no window with a fault in it can be followed by an onset."""
    windows = _timeline(data).windows
    return windows.onset or windows.window + windows.horizon


def _aimed_at_onsets(data: Transactions) -> Transactions:
    timeline = _timeline(data)
    windows = timeline.windows._replace(onset=_quiet(data))
    same = windows == timeline.windows
    return data if same else windowed_baskets(replace(timeline, windows=windows), data.weights)


def _faults(data: Transactions, names: tuple[str | int, ...]) -> ItemTable:
    codes = data.table.family(data.table.later(names), "consequent")
    return data.table.only(np.isin(np.arange(len(data.table)), codes))


def _as_seen_in(data: Transactions, table: ItemTable) -> ItemTable:
    """`onset=` does not change which events are faults."""
    assert table.windows
    return replace(table, windows=table.windows._replace(onset=_timeline(data).windows.onset))


def _incidents(data: Transactions, faults: ItemTable, quiet: int, period: Period) -> Incidents:
    events = _timeline(with_items_of(data, _as_seen_in(data, faults))).events.lists
    names = faults.keys.str.strip_prefix(LATER).implode()
    codes = events.table.keys.cast(pl.String).is_in(names).to_numpy()
    is_fault = np.diff(np.append(0, codes[events.codes].cumsum())[events.offsets]) > 0
    return Incidents.of(data, is_fault, quiet, period)


def _learned(data: Transactions, past: Incidents, given: Thresholds) -> ItemLists:
    """The rules that meet the user's thresholds, or else a few that do well together."""
    # No horizon may reach into the part that is tested.
    is_cut = past.period != Period.of(past.timeline)
    earlier = data.subset(past.lasts <= past.period.last - is_cut * past.timeline.windows.horizon)
    if given.has_minimum:
        return _antecedents(verbs.rules(earlier, max_consequent=1, **given.settings()))
    candidates = verbs.rules(earlier, max_consequent=1, **_CANDIDATES | given.settings())
    antecedents = _antecedents(significant(candidates, data=earlier))
    if not len(antecedents):
        which = " that meets min_confidence=" if given.min_confidence else ""
        notice(f"No warning{which} stands out from chance. To score others too, give a min_count.")
    return antecedents.select(_chosen(_baskets_of(antecedents, data), past)).copy()


def _chosen(firings: list[Array], past: Incidents) -> Array:
    """From the best rule down, each one that raises the F1 score of all together."""
    merits = np.array([past.score(baskets).f1 for baskets in firings])
    chosen, together, best = list[int](), np.empty(0, np.int64), 0.0
    for rule in np.argsort(-merits, kind="stable"):
        joined = np.union1d(together, firings[rule])
        if (merit := past.score(joined).f1) > best:
            chosen, together, best = [*chosen, rule], joined, merit
    return np.array(chosen, np.int64)


def _antecedents(rules: Rules) -> ItemLists:
    """Each once, the shortest first."""
    lists = rules.select_lists("antecedent").copy()
    firsts = lists.as_column().list.sort().arg_unique().to_numpy()
    return over_own_items(
        lists.select(firsts[np.argsort(lists.sizes(firsts), kind="stable")]).copy()
    )


def _baskets_of(antecedents: ItemLists, data: Transactions) -> list[Array]:
    """For each antecedent, the baskets where it fires."""
    offsets, rules = firing(antecedents, data, _FIRING_BYTES)
    baskets = np.repeat(np.arange(len(data.lists)), np.diff(offsets))
    starts, baskets = grouped(rules, baskets, len(antecedents))
    return np.split(baskets.astype(np.int64), starts[1:])[:-1]


def _scores(antecedents: ItemLists, data: Transactions, incidents: Incidents) -> pl.DataFrame:
    notice(f"Testing {plural(len(antecedents), 'rule')} on {_in_words(incidents)}.")
    firings, together = _baskets_of(antecedents, data), np.zeros(len(data.lists), bool)
    for baskets in firings:
        together[baskets] = True
    table, every = antecedents.table, antecedents.select(np.arange(len(antecedents)))
    names = {"antecedent": every.series(table.keys)}
    if table.labels is not None:
        names["antecedent_labels"] = every.series(table.names)
    scores = [incidents.score(baskets) for baskets in (np.flatnonzero(together), *firings)]
    named = pl.DataFrame(names)
    frame = pl.concat([named.clear(1), named]).hstack(
        pl.DataFrame(scores, Score._fields, orient="row")
    )
    ranked = frame[1:].sort("caught", "false_alarms", descending=[True, False], maintain_order=True)
    return pl.concat([frame[:1], ranked])


def _in_words(incidents: Incidents) -> str:
    days = incidents.period.days
    time = f"{days:,.1f} days" if days >= 1 else f"{24 * days:.2g} hours"
    return f"{plural(incidents.count, 'incident')} in {time}"
