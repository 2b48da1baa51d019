"""The best items to add to a cart, each with the rule behind it."""

import os
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import baskets_in
from basketry.api.verb import verb
from basketry.errors import OptionError, TooLargeError
from basketry.feedback import first_few, notice, plural
from basketry.kernels.recommend.suggest import NONE
from basketry.model.items import Item, ItemTable
from basketry.model.lists import ItemLists
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.declaration import checked
from basketry.options.methods import Resources, Suggesting
from basketry.options.reading import LoadOptions, Reading
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import RecommenderOptions
from basketry.readers.formats.objects import as_basket, python_items
from basketry.recommend.best_rule import BestRule
from basketry.recommend.carts import UNKNOWN, Catalogue
from basketry.recommend.in_order import last_steps, sessions_of
from basketry.recommend.rule_book import RuleBook, consequents_of
from basketry.recommend.rule_index import RuleIndex
from basketry.recommend.sources import book_of, learned_from, rules_if_saved, with_one_consequent
from basketry.recommend.summed_rules import SummedRules
from basketry.runtime import memory
from basketry.runtime.arrays import Array
from basketry.runtime.context import current, using
from basketry.runtime.forks import require_threads
from basketry.storage.formats import as_path

_ROW_BYTES = 250  # A suggestion in a frame, with its temporary copies.
_MINED = "rules that are already mined"


class Recommender:
    """A recommender suggests items for carts. It is made from baskets or from rules.

    From baskets it learns a weight for each rule, and an item's score is the sum of the weights of
    the rules that lead to it from the cart. With given rules, the score is the best smoothed
    confidence among them: (count + 20 · P(item)) / (antecedent count + 20).

    Examples:
        >>> shop = bk.Recommender(bk.examples.orders())
        >>> shop.recommend(["pasta"], k=1)["item"].to_list()
        ['parmesan']
    """

    @verb
    def __init__(self, source: Any, /, **options: Unpack[RecommenderOptions]) -> None:
        """Learn rules from baskets, or take those that are given.

        Args:
            source: Whatever `load` takes, with its options. Or a file that `write` saved. Or
                `Rules` or a file of them, and then only their consequents are suggested.
            min_count: The fewest baskets that a rule may rest on. The default is 2.
            max_size: The most items in a rule. The default is 3, and 1 gives popularity alone.
            consequent: The only items to suggest, such as those in stock. Unknown ones are passed
                over, unless all are.
            max_memory: The most for the rules, and for the frame that `recommend_all` returns.
        """
        asked, reading, order = Thresholds.of(options), Reading.of(options), Suggesting.of(options)
        thresholds, self._resources = replace(asked, consequent=None), Resources.of(options)
        if not reading.given():
            source = rules_if_saved(source)
        if isinstance(source, Rules):
            what = "a saved recommender" if isinstance(source, RuleBook) else _MINED
            for settings in thresholds, reading:
                settings.refuse(what, *settings.given())
            if not source.settings.get("in_order"):
                order.refuse(f"{what} with no order", "in_order")
            require_plain(source.lists.table)
            source.refuse_from("A recommender", "substitutes")
            rules = with_one_consequent(source)
        else:
            data = baskets_in(source, reading)
            require_plain(data.table)
            rules = learned_from(data, thresholds, order.in_order)
        self._in_order = bool(rules.settings.get("in_order"))
        self.catalogue = Catalogue(rules.lists.table, self._in_order)
        if asked.consequent is not None:
            rules = self._leading_to(asked.consequent, rules)
        self._rules, book = rules, rules if isinstance(rules, RuleBook) else book_of(rules)
        self._index: RuleIndex = (SummedRules if "weight" in book.values else BestRule)(book)

    @cached_property
    def rules(self) -> Rules:
        """These are the rules that it uses, with their `weight` if it learned them.

        Examples:
            >>> best = bk.Recommender(bk.examples.orders()).rules.sort("weight")[0]
            >>> best.antecedent, best.consequent
            (['sleeping bag'], ['tent'])
        """
        return self._rules.proper_rules() if isinstance(self._rules, RuleBook) else self._rules

    def __repr__(self) -> str:
        choices = self._index.choices
        rules, items = plural(len(self._index.book) - choices, "rule"), plural(choices, "item")
        return f"<Recommender: {rules}, {items} to suggest>"

    def recommend(self, cart: Item | Iterable[Item], k: int = 5) -> pl.DataFrame:
        """Suggest the best items that a cart lacks, best first, each with its score and main rule.

        The rule of an item that is there by popularity has an empty antecedent.

        Args:
            cart: The items in the cart, by their keys or labels. An unknown one is passed over.
                With `in_order`, they are the pages so far, and the last is the one in hand.
            k: How many items to suggest.

        Examples:
            >>> shop = bk.Recommender(bk.examples.orders())
            >>> shop.recommend(["tent", "lantern"], k=2).select("item", "antecedent").rows()
            [('sleeping bag', ['tent']), ('candles', ['lantern'])]
        """
        require_threads()
        (rows,), (scores,) = self._index.best(self._cart(cart), checked("k", k))
        return self._index.frame(rows[rows != NONE], scores[rows != NONE])

    def why(self, cart: Item | Iterable[Item], item: Item) -> pl.DataFrame:
        """List every rule that leads from a cart to an item, the best first.

        The columns are those of `recommend`. Learned rules have `weight` in place of `score`, and
        their weights add up to the item's score.

        Args:
            cart: The items in the cart, as for `recommend`.
            item: The suggestion to explain.

        Examples:
            >>> shop = bk.Recommender(bk.examples.orders())
            >>> shop.why(["tent"], "sleeping bag")["antecedent"].to_list()
            [['tent'], []]
        """
        require_threads()
        (code,) = self.catalogue.table.codes([item], "why")
        carts = self._cart(cart)
        if code in carts.codes:
            raise OptionError(f"{item!r} is in the cart, so it is never suggested.")
        if code not in self._index.codes:
            raise OptionError(f"{item!r} is not among the items that this recommender suggests.")
        return self._index.reasons(carts, code)

    @verb
    def recommend_all(self, carts: Any, k: int = 5, **options: Unpack[LoadOptions]) -> pl.DataFrame:
        """Suggest items for many carts at once.

        The frame has the columns `cart` and `rank`, and then those of `recommend`. `cart` is the id
        that the carts give, such as a dict's key, or else the position from 1.

        Args:
            carts: Whatever `load` takes, with its options.
            k: How many items to suggest for each cart.

        Examples:
            >>> shop = bk.Recommender(bk.examples.orders())
            >>> carts = {"A": ["tent"], "B": ["flour", "sugar"]}
            >>> shop.recommend_all(carts, k=1).select("cart", "item").rows()
            [('A', 'sleeping bag'), ('B', 'eggs')]
        """
        k, reading = checked("k", k), Reading.of(options)
        if self._in_order and not isinstance(carts, Transactions):
            reading = replace(reading, layout=reading.layout or "sequences")
        reading.refuse("carts", "weight", "max_basket_size")
        with using(threads=self._resources.threads, budget=self._resources.max_memory):
            given = baskets_in(carts, reading)
            lists = given.lists
            must_fit(len(lists) * min(k, self._index.choices), _ROW_BYTES)
            codes = self._codes(given.items.to_list())
            rows, scores = self._index.best(
                last_steps(self.catalogue, sessions_of(given), codes)
                if self._in_order
                else self.catalogue.carts(lists.offsets, codes[lists.codes]),
                k,
            )
        cart, place = np.nonzero(rows != NONE)
        names = pl.Series(cart + 1) if given.ids is None else _ids(given).gather(cart)
        whose = pl.DataFrame({"cart": names, "rank": place + 1})
        return whose.hstack(self._index.frame(rows[cart, place], scores[cart, place]))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save to a Parquet file, from which `Recommender(path)` gives the same suggestions.

        Examples:
            >>> bk.Recommender(bk.examples.orders()).write("shop.parquet")
            >>> bk.Recommender("shop.parquet").recommend(["tent"], k=1)["item"].to_list()
            ['sleeping bag']
        """
        check_saving(path)
        self._index.book.write(path)

    def best_codes(self, carts: ItemLists, k: int) -> Array:
        """For carts over the rules' item table, a row of codes each, padded with NONE."""
        rows, _ = self._index.best(carts, k)
        return np.where(rows == NONE, NONE, self._index.codes[rows].astype(np.int64))

    def _cart(self, cart: Item | Iterable[Item]) -> ItemLists:
        one = isinstance(cart, str) or not isinstance(cart, Iterable)
        if self._in_order and isinstance(cart, Set):
            raise OptionError("A set has no order. Give the pages as a list, the latest last.")
        codes = self._codes(python_items([cart] if one else as_basket(cart)).drop_nulls().to_list())
        if isinstance(cart, str) and self.catalogue.is_several(cart):
            notice("Give several items as a list, not as one text.")
        ends = np.array([0, len(codes)])
        if self._in_order:
            return self.catalogue.trails(np.arange(len(codes) + 1), codes, ends[:1], ends[1:])
        return self.catalogue.carts(ends, codes)

    def _leading_to(self, wanted: Sequence[Item], rules: Rules) -> Rules:
        table, labels = self.catalogue.table, self.catalogue.labels
        unknown = list(compress(wanted, self.catalogue.codes_as_requested(wanted) == UNKNOWN))
        # `codes` raises a helpful error for a shared label, or if no item is known.
        refused = [item for item in unknown if item in labels or len(unknown) == len(wanted)]
        table.codes(refused, "consequent")
        codes, consequents = self._codes(wanted, " among those to suggest"), consequents_of(rules)
        if lacking := list(compress(wanted, ~np.isin(codes, np.append(consequents, UNKNOWN)))):
            notice(f"No rule leads to {_some(lacking)}, which will never be suggested.")
        return rules.take(np.flatnonzero(np.isin(consequents, codes)))

    def _codes(self, items: Sequence[Item], where: str = "") -> Array:
        codes = self.catalogue.codes_as_requested(items)
        if unknown := [items[at] for at in np.flatnonzero(codes == UNKNOWN).tolist()]:
            notice(f"Passed over {plural(len(unknown), 'unknown item')}{where}: {_some(unknown)}.")
            if shared := [item for item in unknown if item in self.catalogue.labels]:
                notice(f"Several items are called {_some(shared)}. Give the key of one.")
        return codes


def _some(items: Sequence[Item]) -> str:
    return first_few((f"{item!r:.60}" for item in items), len(items))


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


def check_saving(path: str | os.PathLike[str]) -> None:
    if as_path(path).suffix.lower() != ".parquet":
        raise OptionError("A recommender is saved as Parquet, so the name must end in .parquet.")


def _ids(carts: Transactions) -> pl.Series:
    """Ids that are not text stay as they are, so that they can be joined with their source."""
    if carts.ids is not None and carts.ids.dtype != pl.String:
        return carts.ids
    return carts.basket_names(np.arange(len(carts.lists)))
