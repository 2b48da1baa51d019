"""Sessions in order as baskets: the page in hand, and items that stand for the pages before it."""

import numpy as np
import polars as pl

from basketry.errors import OptionError
from basketry.model.items import ItemTable
from basketry.model.lists import ItemLists
from basketry.model.sequence_database import SequenceDatabase
from basketry.model.sequences import sequences_of
from basketry.model.transactions import Transactions
from basketry.recommend.carts import EARLIER, Catalogue
from basketry.recommend.learning import Examples
from basketry.runtime.arrays import Array


def sessions_of(data: Transactions) -> SequenceDatabase:
    if data.sequences is None:
        raise OptionError(
            "in_order needs sessions whose order is known: layout='weblog' or layout='sequences'."
        )
    return sequences_of(data)


def steps_of(sessions: SequenceDatabase) -> tuple[Examples, Array]:
    """An example for each step to another page, and the session that it was taken in."""
    elements, owners = sessions.elements, sessions.owners()
    catalogue = Catalogue(_with_earlier(elements.table), in_order=True)
    codes = catalogue.codes(elements.table.keys.to_list())
    pages = codes[elements.codes]
    places = np.repeat(np.arange(len(elements)), elements.sizes())
    # As one number, a page and its element can be looked for in the element before.
    cells, width = places * len(catalogue.table) + pages, len(catalogue.table)
    moved = (places > sessions.starts[owners[places]]) & ~np.isin(cells - width, cells)
    steps, rows = np.unique(places[moved] - 1, return_inverse=True)
    outcomes = catalogue.sets(rows, pages[moved], len(steps))
    trails = catalogue.trails(elements.offsets, pages, sessions.starts[owners[steps]], steps + 1)
    once, is_page = np.ones(len(steps), np.int64), np.isin(np.arange(width), codes)
    return Examples(trails, outcomes, once, once.astype(float), is_page), owners[steps]


def _with_earlier(table: ItemTable) -> ItemTable:
    pages = table.rows().with_columns(pl.col("key").cast(pl.String))
    return table.joined(pages, pages.with_columns((EARLIER + pl.col("key", "label")).name.keep()))[
        0
    ]


def last_steps(catalogue: Catalogue, sessions: SequenceDatabase, codes: Array) -> ItemLists:
    """Each session as a cart. `codes` has the catalogue's code for each of their items."""
    elements, starts = sessions.elements, sessions.starts
    return catalogue.trails(elements.offsets, codes[elements.codes], starts[:-1], starts[1:])
