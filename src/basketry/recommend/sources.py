"""Where a recommender's rules come from: baskets, given rules, or a file."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.feedback import notice, plural
from basketry.mining.allowance import is_slow_to_scan
from basketry.model.lists import CODE, ItemLists, transposed
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.readers.formats.files import blaming, open_table
from basketry.readers.sources import Source
from basketry.recommend.in_order import sessions_of, steps_of
from basketry.recommend.learning import Examples, learn, sums_of, weighed
from basketry.recommend.rule_book import RuleBook, consequents_of
from basketry.runtime.arrays import Array
from basketry.runtime.context import loading
from basketry.storage.read import read, saved_kind

MIN_COUNT, _MAX_SIZE = 2, 3


def learned_from(data: Transactions, given: Thresholds, in_order: bool) -> RuleBook:
    examples = steps_of(sessions_of(data))[0] if in_order else weighed(data.lists, data.counted)
    min_count = min_count_for(given, int(examples.copies.sum()))
    max_size, order = given.max_size or _MAX_SIZE, {"in_order": True} if in_order else {}
    if not (given.max_size or in_order) and is_slow_to_scan(data, Thresholds(), min_count):
        max_size = 2
        notice("The baskets are very long. To keep the search short, it has max_size=2.")
    if max_size > 1 and examples.weights.any():
        book = learn(examples, min_count, max_size)
    else:
        book = _popular(examples)
    if max_size > 1 and len(book) == len(data.table):
        notice("No item tells enough about another, so suggestions go by popularity.")
    return replace(book, settings={**book.settings, **order})


def min_count_for(given: Thresholds, n: int) -> int:
    return given.minimum_count(n) if given.has_minimum else MIN_COUNT


def with_one_consequent(rules: Rules) -> Rules:
    single = np.flatnonzero(rules.lists.sizes(rules.sides["consequent"]) == 1)
    if several := len(rules) - len(single):
        notice(f"Passed over {plural(several, 'rule')} with several items on the right.")
        rules = rules.take(single)
    if not len(rules):
        notice("There is no rule to use, so nothing will be suggested.")
    return rules


def book_of(rules: Rules) -> RuleBook:
    """Any weights are dropped, as they fit only the whole of a learned recommender."""
    codes, rows = np.unique(consequents_of(rules), return_index=True)
    counts, n = rules.counts["consequent_count"][rows], rules.to_polars("n")["n"].to_numpy()[rows]
    return _with_bases(rules, codes, counts, n)


def rules_if_saved(source: Any) -> Any:
    """The rules in `source` if its columns are those of saved rules, or else `source` itself."""
    paths, columns = Source.of(source).paths, set[str | int]()
    if len(paths) == 1 and paths[0].is_file():  # A pipe can be read only once.
        with suppress(DataError, OptionError), loading(), blaming(paths[0]):
            columns = set(open_table(paths[0], Reading()).names)
    if not {"antecedent", "antecedent_count"} <= columns:
        return source
    if (kind := saved_kind(paths[0])) is None and "weight" in columns and _has_bases(paths[0]):
        raise DataError(
            f"{paths[0]} is a recommender that another program has saved again, without its "
            "metadata. Use the first file. To suggest only some of its items, give consequent=."
        )
    if kind != RuleBook.NOUN:
        return read(Rules, paths[0])
    if not (book := read(RuleBook, paths[0])).is_whole():
        raise DataError(f"Cannot read {book.NOUN}s from {paths[0]}: its rows have been changed.")
    return book


def _has_bases(path: Path) -> bool:
    """Whether it is a Parquet file in which a rule has no antecedent."""
    with suppress(pl.exceptions.PolarsError):
        sizes = pl.scan_parquet(path, glob=False).select(pl.col("antecedent").list.len())
        return 0 in sizes.collect().to_series()
    return False


def _popular(examples: Examples) -> RuleBook:
    lists, codes = examples.outcomes, np.flatnonzero(examples.choices)
    n = max(1, int(examples.copies.sum()))
    none = np.empty(0, CODE)
    sides = dict.fromkeys(["antecedent", "consequent"], none)
    counts = dict.fromkeys(["count", "antecedent_count", "consequent_count"], none.astype(np.int64))
    rules = Rules(lists.select(none).copy(), sides, counts, n, {"max_size": 1})
    item_counts = sums_of(transposed(lists.arrays, len(lists.table)), examples.copies)
    return _with_bases(rules, codes, item_counts[codes], np.full(len(codes), n))


def _with_bases(rules: Rules, codes: Array, counts: Array, n: Array) -> RuleBook:
    """These rules, and one with no antecedent for each item, which `counts` of `n` baskets hold."""
    lists, rows = rules.lists, np.arange(len(codes), dtype=CODE)
    empty = ItemLists.of_matrix(lists.table, np.empty((1, 0), CODE))
    singles = ItemLists.of_matrix(lists.table, codes.astype(CODE)[:, None])
    sides = {"antecedent": 0 * rows + len(lists), "consequent": rows + len(lists) + 1}
    added = {"count": counts, "antecedent_count": n, "consequent_count": counts, "n": n}
    return RuleBook(
        ItemLists.joined([lists, empty, singles]),
        {name: np.append(own, sides[name]) for name, own in rules.sides.items()},
        {name: np.append(own, added[name]) for name, own in rules.counts.items()},
        rules.n,
        rules.settings,
        cut=rules.cut,
        in_sequences=rules.in_sequences,
    )
