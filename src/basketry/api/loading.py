"""`load`, and its forms for the functions that take baskets beside a result."""

from typing import Any, Unpack, cast

from basketry.errors import OptionError
from basketry.feedback import notice
from basketry.model.result import Result
from basketry.model.transactions import Transactions
from basketry.options.reading import LoadOptions, Reading
from basketry.readers.input_files import input_files
from basketry.readers.pipeline import transactions
from basketry.runtime import memory
from basketry.runtime.threads import Crew


def load(
    source: Any,
    *,
    max_memory: int | str | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> Transactions:
    """Read baskets from files, a frame, a matrix or an iterable of baskets.

    What was chosen, dropped or merged on the way is reported, and kept in `.notes`.

    Args:
        layout: "baskets" (a basket to a row), "long" (order lines) or "onehot" (a column to an
            item), which are worked out where the data leaves no doubt. Or "table" (a column to an
            attribute), "events", "weblog", "text" or "links".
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
        categorical: A table's columns whose numbers are codes, and not to be cut.
        missing: What marks a gap in a table, in place of "?", "NA" and the like.
        value: A column of numbers, such as prices. Each item then also counts within ranges.
        intervals: How many base intervals or bins numbers are cut into. The default is 10.
        max_support: The largest share of a column that merged intervals hold. The default is 0.4.
        bins: In place of merged intervals: "width", "depth", a number of equal widths, or a list
            of edges. Or a mapping from columns to those.
        hierarchy: A file, frame or mapping that puts items into categories.
        level: Keep only one level of the hierarchy: its name, or the number of steps up.
        time: The column that says when each event happened.
        per: The column, or columns, such as a host, whose events are kept apart.
        window: How far back the events on a rule's left lie, such as "10m".
        horizon: How far ahead those on its right lie.
        step: Make a basket at regular steps, rather than at each event.
        client: What makes a web log's visitor: "address" or "user".
        idle: The pause that ends a web session. The default is 30 minutes.
        keep: The kinds of request that a web log's cleaning is to keep.
        stop_words: Words to leave out of documents, in place of the usual English ones.
        max_memory: Refuse files whose baskets would take more. The default is as for `itemsets`.
        threads: How many to use. The default is one for each core.
    """
    data, notes = load_quietly(source, threads, options, max_memory)
    for note in notes:
        notice(note)
    return data


def load_if_given(
    result: Result[Any], data: Any, threads: int | None, options: LoadOptions
) -> Transactions | None:
    """For a function whose `data` is optional, and whose options are for reading that."""
    if data is None and options:
        raise OptionError(f"{next(iter(options))}= does not apply here, or only with data=.")
    return None if data is None else load_like(result, data, threads, options)


def load_like(
    result: Result[Any], data: Any, threads: int | None, options: LoadOptions
) -> Transactions:
    """Load baskets to count a result in: as a table or as events, if it came from such."""
    table, remembered = result.lists.table, dict[str, Any]()
    if table.columns or table.has_gaps:
        remembered = {"layout": "table", "columns": [*table.columns], "missing": table.missing}
    elif table.windows:
        remembered = {"layout": "events", **table.windows.options()}
    if not isinstance(data, Transactions):
        given = {name: value for name, value in options.items() if value is not None}
        options = cast(LoadOptions, remembered | given)
    return load(data, threads=threads, **options)


def load_quietly(
    source: Any, threads: int | None, options: LoadOptions, max_memory: int | str | None = None
) -> tuple[Transactions, list[str]]:
    """The baskets, and the notes that this loading added."""
    with Crew(threads) as crew:
        reading = Reading.of(options, memory.budget(max_memory), crew.threads)
        data = transactions(source, reading, crew).read_from(input_files(source, reading.hierarchy))
    return data, list(reading.notes)
