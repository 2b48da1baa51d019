"""The verbs: check the options, load, and mine."""

from collections.abc import Callable
from typing import Any, TypeVar, Unpack

from basketry import memory
from basketry.feedback import notice
from basketry.kernels.crew import Crew
from basketry.mining.mine import Job
from basketry.mining.thresholds import Thresholds
from basketry.model.patterns import Itemsets, Rules
from basketry.model.transactions import Transactions
from basketry.readers.assemble import assemble, narrow
from basketry.readers.options import LoadOptions, Reading
from basketry.readers.sources import read

Answer = TypeVar("Answer")


def load(
    source: Any, *, threads: int | None = None, **options: Unpack[LoadOptions]
) -> Transactions:
    """Read baskets from files, a frame, a matrix or an iterable of baskets.

    What was chosen, dropped or merged on the way is reported, and kept in `.notes`.

    Args:
        layout: "baskets" (a basket to a row), "long" (order lines) or "onehot" (a column to an
            item). It is worked out where the data leaves no doubt.
        basket: The column, or columns, that say which basket a row belongs to.
        item: The column of items, or of lists of items.
        label: A column of names for the items. Each item gets its commonest one.
        weight: A column, or one number for each basket: how many copies of it there are.
        columns: Which columns hold items, where several do. The default is all the others.
        item_separator: What separates items that share a cell.
        item_names: The names of a matrix's columns.
        where: A SQL condition that lines must meet, such as "Quantity > 0".
        exclude: Items to leave out.
        max_basket_size: Drop baskets with more items than this.
        separator: What separates cells in a text file. " " stands for any spaces and tabs.
        header: Whether a file has a row of column names.
        encoding: Of a text file. The default is UTF-8.
        decimal: "." or ",", where a number such as 1,234 can be read both ways.
        date_format: Such as "%d/%m/%Y", where a date can be read both ways.
        sheet: The name of a workbook's sheet.
        threads: How many to use. The default is one for each core.
    """
    data, notes = load_quietly(source, threads, options)
    for note in notes:
        notice(note)
    return data


def load_quietly(
    source: Any, threads: int | None, options: LoadOptions
) -> tuple[Transactions, list[str]]:
    """The baskets, and the notes that this loading added."""
    reading = Reading.of(options)
    with Crew(threads) as crew:
        if isinstance(source, Transactions):
            reading.refuse("loaded baskets", *reading.given() - {"exclude", "max_basket_size"})
            data = narrow(source, reading, crew) if reading.given() else source
        else:
            data = assemble(read(source, reading, crew), reading, crew)
    return data, list(reading.notes)


def count_itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> int:
    """The exact number of itemsets that `itemsets` would give. None of them is stored."""
    thresholds = Thresholds(min_support, min_count, min_size, max_size)
    return _mine(Job.count_itemsets, data, thresholds, None, threads, options)


def itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> Itemsets:
    """Every set of items that is in enough baskets. All thresholds are inclusive.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        min_support: The least fraction of baskets, in (0, 1]. Give this or `min_count`.
        min_count: The least number of baskets.
        min_size: The fewest items in a set.
        max_size: The most items in a set.
        max_memory: Refuse a larger result. Bytes, or text such as "2GB". The default is half
            of what this process may use.
        threads: How many to use. The default is one for each core.
    """
    thresholds = Thresholds(min_support, min_count, min_size, max_size)
    return _mine(Job.itemsets, data, thresholds, max_memory, threads, options)


def rules(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float | None = None,
    min_lift: float | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    max_antecedent: int | None = None,
    max_consequent: int | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> Rules:
    """Every split of a frequent itemset into "antecedent ⇒ consequent" that meets the thresholds.

    It takes the options of `itemsets`, where support, count and size are those of both sides
    together, and these:

    Args:
        min_confidence: The least share of the antecedent's baskets that hold the consequent too.
        min_lift: The least ratio of that share to the consequent's share of all baskets.
        max_antecedent: The most items on the left.
        max_consequent: The most items on the right.
    """
    thresholds = Thresholds(
        min_support,
        min_count,
        min_size,
        max_size,
        min_confidence,
        min_lift,
        max_antecedent,
        max_consequent,
    )
    return _mine(Job.rules, data, thresholds, max_memory, threads, options)


def count_rules(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float | None = None,
    min_lift: float | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    max_antecedent: int | None = None,
    max_consequent: int | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> int:
    """The exact number of rules that `rules` would give. Only the itemsets need to fit."""
    thresholds = Thresholds(
        min_support,
        min_count,
        min_size,
        max_size,
        min_confidence,
        min_lift,
        max_antecedent,
        max_consequent,
    )
    return _mine(Job.count_rules, data, thresholds, max_memory, threads, options)


def _mine(
    task: Callable[[Job], Answer],
    source: Any,
    thresholds: Thresholds,
    max_memory: int | str | None,
    threads: int | None,
    options: LoadOptions,
) -> Answer:
    budget = memory.budget(max_memory)
    if isinstance(source, Itemsets) and task in (Job.rules, Job.count_rules):
        ...
    thresholds.require_minimum()
    data = load(source, threads=threads, **options)
    with Crew(threads) as crew:
        return task(Job(data, thresholds, budget, crew))
