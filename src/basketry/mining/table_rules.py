"""What rules over columns and intervals need beyond the itemsets. See `kernels.rules.tables`."""

import numpy as np

from basketry.errors import DataError
from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.rules.criteria import RIGHT, Criteria
from basketry.kernels.rules.tables import NO_MARKER
from basketry.kernels.search.listing import Sets
from basketry.mining.allowance import Allowance
from basketry.mining.constraints import sides_of
from basketry.mining.counting import count_lists, matched
from basketry.mining.subsets import check_budget, item_hashes, numbered, prints_of
from basketry.model import intervals
from basketry.model.derived_items import grouped, markers_of, with_markers
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array

_WORK_BYTES, _WORK_STEPS = 120, 40  # For each way to put one more marker into a set.


def wider_lists(lists: ItemLists, wanted: bool) -> Lists:
    """By item, the intervals that contain it, among the items that are itemsets by themselves."""
    singles = lists.codes[lists.offsets[:-1][(lists.sizes() == 1) & wanted]]
    codes, wider = intervals.containments(lists.table, singles)
    return grouped(codes.to_numpy(), wider.to_numpy(), len(lists.table))


def with_known_counts(
    lists: ItemLists,
    counts: Array,
    criteria: Criteria,
    data: Transactions | None,
    budget: float,
    allowance: Allowance,
) -> tuple[Sets, Array]:
    """The itemsets, then those with markers in the place of a consequent; and the markers."""
    table, sets = lists.table, Sets(lists.offsets, lists.codes, counts)
    markers = np.full(len(table), NO_MARKER, CODE)
    if data is None and table.has_gaps:
        raise DataError(
            "A rule is counted over the rows where its consequent's columns are known, and "
            "itemsets do not tell which those are. Pass the table as data=."
        )
    if data is not None and table.unlisted.gaps and not data.table.has_gaps:
        raise DataError(
            "These itemsets come from a table with gaps, and this data has none. Pass missing= as "
            "it was for the itemsets."
        )
    if data is None or not data.table.has_gaps:
        return sets, markers

    data, found = matched(data, table)
    theirs, codes = len(data.table), found.fill_null(0).to_numpy()
    own = markers_of(data)[codes]
    movable = (own != NO_MARKER) & found.is_not_null().to_numpy()
    if len(criteria.sides):
        movable &= criteria.sides & RIGHT > 0
    if not movable.any():
        return sets, markers
    markers[movable] = own[movable] - theirs + len(table)

    layers = _marked_layers(lists, markers, criteria.max_consequent, budget, allowance)
    data = with_markers(data).baskets
    codes = np.append(codes, np.arange(theirs, len(data.table))).astype(CODE)
    marked = ItemLists.joined(layers) if layers else lists.select(np.empty(0, CODE)).copy()
    found_counts = count_lists(
        data, ItemLists(data.table, marked.offsets, codes[marked.codes]).as_column()
    )
    both = ItemLists.joined([lists, marked])
    return Sets(both.offsets, both.codes, np.append(counts, found_counts)), markers


def _marked_layers(
    lists: ItemLists, markers: Array, most: int, budget: float, allowance: Allowance
) -> list[ItemLists]:
    """The distinct sets that have markers in the place of one item, of two, and so on."""
    size = int(markers.max()) + 1
    markers = np.append(markers, np.full(size - len(markers), NO_MARKER, CODE))
    hashes, layers = item_hashes(size, 1), list[ItemLists]()
    lists = ItemLists(ItemTable.of_size(size), lists.offsets, lists.codes)
    while len(layers) < most and len(cells := np.flatnonzero(markers[lists.codes])):
        allowance.spend(len(cells) * _WORK_STEPS)
        check_budget(
            len(cells) * _WORK_BYTES + sum(8 * len(layer.codes) for layer in layers), budget
        )
        rows, items = np.searchsorted(lists.offsets, cells, "right") - 1, lists.codes[cells]
        prints = prints_of(lists)[:, rows] ^ (hashes ^ hashes[:, markers])[:, items]
        _, firsts = numbered(prints)
        places = cells[firsts] - lists.offsets[rows[firsts]]
        lists = lists.select(rows[firsts]).copy()
        lists.codes[lists.offsets[:-1] + places] = markers[items[firsts]]
        layers.append(lists)
    return layers


def fewest_rows(data: Transactions, thresholds: Thresholds) -> int:
    """No rule is counted over fewer rows than this."""
    if not data.table.has_gaps or data.measurements is None:
        return len(data)
    sides, markers = sides_of(data.table, thresholds), markers_of(data)
    possible = (markers != NO_MARKER) & (data.item_counts >= thresholds.minimum_count(len(data)))
    if len(sides):
        possible &= sides & RIGHT > 0
    gaps = len(data) - data.measurements.totals[np.unique(markers[possible]) - len(data.table)]
    return max(0, len(data) - int(np.sort(gaps)[::-1][: thresholds.max_consequent].sum()))
