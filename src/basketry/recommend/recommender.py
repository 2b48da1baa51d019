"""The best items to add to a cart, each with the rule behind it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import DataError, OptionError, TooLargeError
from basketry.feedback import first_few, notice, plural
from basketry.kernels.recommend.suggest import NONE
from basketry.model.items import Item, ItemTable
from basketry.model.lists import CODE, ItemLists
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.declaration import checked
from basketry.options.methods import Resources
from basketry.options.reading import LoadOptions, Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import RecommenderOptions
from basketry.readers.formats.files import blaming, open_table
from basketry.readers.formats.objects import as_basket, python_items
from basketry.readers.sources import Source
from basketry.recommend.carts import UNKNOWN, Catalogue
from basketry.recommend.learning import learn
from basketry.recommend.rule_index import RuleIndex, consequents_of
from basketry.runtime import memory
from basketry.runtime.arrays import Array
from basketry.runtime.context import current, loading, using
from basketry.runtime.forks import require_threads
from basketry.storage.read import read_rules

_ROW_BYTES = 250  # A suggestion in a frame, with its temporary copies.


class Recommender:
    """Suggests items for carts, from baskets or from rules.

    An item's score is the best smoothed confidence among the rules that lead to it from the cart:
    (count + 20 · P(item)) / (antecedent count + 20). Popular items fill any places left.
    """

    rules: Rules
    """The rules that it uses."""

    @verb
    def __init__(self, source: Any, /, **options: Unpack[RecommenderOptions]) -> None:
        """Learn rules from baskets, or take those that are given.

        Args:
            source: Whatever `load` takes, with its options. Or `Rules` or a file of them, and then
                only their consequents are suggested.
            min_count: With no minimum, it is 2, or more if the rules would be too many.
            max_size: The most items in a rule. The default is 3, or 2 if giant baskets abound.
            consequent: The only items to suggest, such as those in stock. Unknown ones are passed
                over, unless all are.
            max_memory: As for `rules`. It also limits the frame that `recommend_all` returns.
        """
        asked, reading = Thresholds.of(options), Reading.of(options)
        thresholds, self._resources = replace(asked, consequent=None), Resources.of(options)
        if not reading.given():
            source = _rules_if_saved(source)
        if isinstance(source, Rules):
            for settings in thresholds, reading:
                settings.refuse("rules that are already mined", *settings.given())
            require_plain(source.lists.table)
            rules = _with_one_consequent(source)
            popular = _popular_in_rules(rules)
        else:
            data = baskets_in(source, reading)
            require_plain(data.table)
            rules, popular = learn(data, thresholds), _popular_in_baskets(data)
            if not len(rules) and thresholds.max_size != 1:
                notice("No items are together often enough, so suggestions go by popularity.")
        self._catalogue = Catalogue(rules.lists.table)
        allowed = self._may_be_suggested(asked.consequent)
        kept = allowed[consequents_of(rules)]
        self.rules = rules if kept.all() else rules.take(np.flatnonzero(kept))
        self._index = RuleIndex(self.rules, popular.filter(allowed[popular["code"].to_numpy()]))

    def __repr__(self) -> str:
        rules, items = plural(len(self.rules), "rule"), plural(self._index.choices, "item")
        return f"<Recommender: {rules}, {items} to suggest>"

    def recommend(self, cart: Item | Iterable[Item], k: int = 5) -> pl.DataFrame:
        """The best k items that the cart lacks, best first, each with its score and its rule.

        An item goes by its key or its label, and an unknown one is passed over. The rule of an
        item that is there by popularity has an empty antecedent.
        """
        require_threads()
        k = checked("k", k)
        one = isinstance(cart, str) or not isinstance(cart, Iterable)
        items = python_items([cart] if one else as_basket(cart)).drop_nulls().to_list()
        carts = self._catalogue.carts(np.array([0, len(items)]), self._codes(items))
        if isinstance(cart, str) and self._catalogue.is_several(cart):
            notice("Give several items as a list, not as one text.")
        (ranks,) = self._index.best(carts, k)
        return self._index.frame(ranks[ranks != NONE])

    @verb
    def recommend_all(self, carts: Any, k: int = 5, **options: Unpack[LoadOptions]) -> pl.DataFrame:
        """What `recommend` gives for each cart, after the columns `cart` and `rank`.

        The carts are whatever `load` takes, with its options. `cart` is the id that they give, such
        as a dict's key, or else the position from 1.
        """
        k, reading = checked("k", k), Reading.of(options)
        reading.refuse("carts", "weight", "max_basket_size")
        with using(threads=self._resources.threads, budget=self._resources.max_memory):
            given = baskets_in(carts, reading)
            lists = given.lists
            must_fit(len(lists) * min(k, self._index.choices), _ROW_BYTES)
            codes = self._codes(given.items.to_list())[lists.codes]
            ranks = self._index.best(self._catalogue.carts(lists.offsets, codes), k)
        cart, place = np.nonzero(ranks != NONE)
        names = pl.Series(cart + 1) if given.ids is None else _ids(given).gather(cart)
        whose = pl.DataFrame({"cart": names, "rank": place + 1})
        return whose.hstack(self._index.frame(ranks[cart, place]))

    def best_codes(self, carts: ItemLists, k: int) -> Array:
        """For carts over the rules' item table, a row of codes each, padded with NONE."""
        ranks = self._index.best(carts, k)
        return np.where(ranks == NONE, NONE, self._index.codes[ranks].astype(np.int64))

    def _may_be_suggested(self, wanted: Sequence[Item] | None) -> Array:
        table = self._catalogue.table
        if wanted is None:
            return np.ones(len(table), bool)
        unknown = list(compress(wanted, self._catalogue.codes(wanted) == UNKNOWN))
        labels = set(() if table.labels is None else table.labels)
        # `codes` raises a helpful error for a shared label, or if no item is known.
        refused = [item for item in unknown if item in labels or len(unknown) == len(wanted)]
        table.codes(refused, "consequent")
        return np.isin(np.arange(len(table)), self._codes(wanted, " among those to suggest"))

    def _codes(self, items: Sequence[Item], where: str = "") -> Array:
        codes = self._catalogue.codes(items)
        if len(unknown := np.flatnonzero(codes == UNKNOWN)):
            some = first_few((f"{items[at]!r:.60}" for at in unknown.tolist()), len(unknown))
            notice(f"Passed over {plural(len(unknown), 'unknown item')}{where}: {some}.")
        return codes


def require_plain(table: ItemTable) -> None:
    """A category or an interval would be suggested for an item that implies it."""
    if table.traits is not None or len(table.exclusions):
        raise OptionError(
            "Suggestions are for baskets of plain items, not for tables, ranges, events or several "
            "levels of a hierarchy."
        )


def must_fit(suggestions: int, each: int) -> None:
    if suggestions * each > (budget := current().budget):
        raise TooLargeError(
            f"{plural(suggestions, 'suggestion')} are too many for the {memory.describe(budget)} "
            "of max_memory. Ask for fewer for each cart, or for fewer carts."
        )


def _rules_if_saved(source: Any) -> Any:
    """The rules in `source` if its columns are those of saved rules, or else `source` itself."""
    paths, columns = Source.of(source).paths, set[str | int]()
    if len(paths) == 1 and paths[0].is_file():  # A pipe can be read only once.
        with suppress(DataError, OptionError), loading(), blaming(paths[0]):
            columns = set(open_table(paths[0], Reading()).names)
    return read_rules(paths[0]) if {"antecedent", "antecedent_count"} <= columns else source


def _with_one_consequent(rules: Rules) -> Rules:
    single = np.flatnonzero(rules.lists.sizes(rules.sides["consequent"]) == 1)
    if several := len(rules) - len(single):
        notice(f"Passed over {plural(several, 'rule')} with several items on the right.")
    if not len(single):
        notice("There is no rule to use, so nothing will be suggested.")
    return rules.take(single) if several else rules


def _popular_in_rules(rules: Rules) -> pl.DataFrame:
    codes, rows = np.unique(consequents_of(rules), return_index=True)
    counts = rules.take(rows).to_polars(["consequent_count", "n"])
    return pl.DataFrame({"code": codes, "count": counts["consequent_count"], "n": counts["n"]})


def _popular_in_baskets(data: Transactions) -> pl.DataFrame:
    codes = np.arange(len(data.table), dtype=CODE)
    n = np.full(len(codes), len(data), np.int64)
    return pl.DataFrame({"code": codes, "count": data.item_counts, "n": n})


def _ids(carts: Transactions) -> pl.Series:
    """Ids that are not text stay as they are, so that they can be joined with their source."""
    if carts.ids is not None and carts.ids.dtype != pl.String:
        return carts.ids
    return carts.basket_names(np.arange(len(carts.lists)))
