"""`load`, and its forms for the other verbs."""

from collections.abc import Mapping
from typing import Any, Unpack

from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.feedback import notices
from basketry.model.result import Result
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.options.verbs import DataOptions
from basketry.readers.pipeline import transactions
from basketry.readers.sources import Source
from basketry.runtime.memory import LEAST_BUDGET

Options = Mapping[str, Any]
"""A call's options, as the user gave them."""


@verb
def load(source: Any, **options: Unpack[DataOptions]) -> Transactions:
    """Read baskets from files, a database, a frame, a matrix or an iterable of baskets.

    Every function that takes data can also load it, with these same options. Loading first saves
    time when you ask several questions. What was chosen, dropped or merged on the way is reported,
    and kept in `.notes`.

    Args:
        source: A path or pattern, a list of paths, a database's URI or connection, a frame, a
            matrix, or an iterable of baskets.
        max_memory: Refuse files whose baskets would take more. The default is as for `itemsets`.

    Examples:
        >>> bk.load([["tea", "jam"], ["tea"]])
        <Transactions: 2 baskets, 2 items>
        >>> orders = bk.examples.orders()
        >>> bk.load(orders, basket="Order", item="Product", time="Time", amount="Quantity * Price")
        <Transactions: 6,121 baskets, 41 items>
    """
    return baskets_in(source, Reading.of(options), least_budget=0)


def baskets_in(data: Any, reading: Reading, least_budget: int = LEAST_BUDGET) -> Transactions:
    baskets, notes = transactions(Source.of(data, reading.layout), reading, least_budget)
    notices(notes)
    return baskets


def sequence_reading(options: Options) -> Reading:
    """Where order is what counts, events need no windows, and order lines no basket column."""
    given = {name: value for name, value in options.items() if value is not None}
    layout = given.get("layout", "events" if "per" in given else None)
    if layout == "events":
        given["layout"] = "sequences"
    elif layout in (None, "long") and given.get("customer") and "time" in given:
        given.setdefault("basket", [given["customer"], given["time"]])
    elif layout in (None, "long") and "item" in given and "basket" not in given:
        raise OptionError(
            "For sequences, name the columns that say whose each line is and when it happened, "
            "with customer= and time=. If a cell holds a whole sequence, pass layout='sequences'."
        )
    return Reading.of(given)


def load_if_given(result: Result[Any], data: Any, options: Options) -> Transactions | None:
    """For a verb whose `data` is optional."""
    if data is not None:
        return load_like(result, data, options)
    if unused := [name for name in Reading.__dataclass_fields__ if options.get(name) is not None]:
        raise OptionError(
            f"{unused[0]}= does not apply to {result.NOUN}s that are already mined, or only with "
            "data=."
        )
    return None


def load_like(result: Result[Any], data: Any, options: Options) -> Transactions:
    """Load baskets to count a result in: as a table or as events, if it came from such."""
    table, remembered = result.lists.table, dict[str, Any]()
    if table.columns or table.has_gaps:
        remembered = {"layout": "table", "columns": [*table.columns], "missing": table.missing}
    elif table.windows:
        remembered = {"layout": "events", **table.windows.options()}
    if result.in_sequences:
        return baskets_in(data, sequence_reading(options))
    if not isinstance(data, Transactions):
        options = remembered | {name: value for name, value in options.items() if value is not None}
    return baskets_in(data, Reading.of(options))
