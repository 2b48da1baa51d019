"""Columns that say the same in other words, as a code and its name do, or °C and °F.

Their rules about each other are no news, and every other rule would come once with each.
"""

import numpy as np
import polars as pl

from basketry.feedback import first_few, notice
from basketry.model.lists import ItemLists
from basketry.model.transactions import Transactions
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array

_SLIPS = 0.01  # The share of rows that may disagree.
_RANK_CORRELATION = 0.999
_LEAST_ROWS = 20  # With fewer rows apart from the commonest value, agreement may be chance.
_ROWS_PER_VALUE = 5  # Any two columns of ids match one to one.
_FEW_NUMBERS = 20  # So few may be codes, which match in any order.
_SCREENED_ROWS = 5000
_SCREENED_CORRELATION = 0.8


def without_restated(data: Transactions, thresholds: Thresholds) -> Transactions:
    """Of columns that restate each other, keep those that the constraints name, or the first."""
    if data.measurements is None or not data.table.columns or len(data.lists) < 2:
        return data
    names, (cells, numeric) = data.measurements.subjects.to_list(), _cells(data)
    subjects = data.table.rows()["subject"]
    named = set[str]()
    for option in "antecedent", "consequent", "containing":
        named.update(subjects.gather(data.table.family(getattr(thresholds, option) or (), option)))

    alike, kept, restated = _screened(cells), list[int](), dict[str, str]()
    for column in sorted(range(len(names)), key=lambda at: names[at] not in named):
        for other in kept if names[column] not in named else ():
            pair = [column, other]
            if alike[column, other] and _restate(cells[pair], data.counted, all(numeric[pair])):
                restated[names[column]] = names[other]
                break
        else:
            kept.append(column)
    if not restated:
        return data
    pairs = (f"{name!r} (it restates {other!r})" for name, other in restated.items())
    notice(
        f"Passed over {first_few(pairs, len(restated), 25)}. To keep such a column instead, name "
        "the other in exclude=."
    )
    return data.with_items(~subjects.is_in(list(restated)).fill_null(False).to_numpy())


def _cells(data: Transactions) -> tuple[Array, Array]:
    """(columns, rows): a number's rank, a text's code, or NaN. And whether each has numbers."""
    values, items = data.measurements, data.table.rows()
    assert values is not None
    cells = np.full((len(values.subjects) + 1, len(data.lists)), np.nan)

    def fill(lists: ItemLists, columns: Array, by_code: Array) -> None:
        rows = np.repeat(np.arange(len(lists)), lists.sizes())
        cells[columns[lists.codes], rows] = by_code[lists.codes]

    # What does not count goes to the spare last column.
    places = values.places(items["subject"]).fill_null(-1).to_numpy()
    numeric = np.isin(np.arange(len(values.subjects)), places[items["low"].is_not_null()])
    is_text = ~data.table.derived & ~numeric[places]
    fill(data.lists, np.where(is_text, places, -1), np.arange(len(places)))
    places = np.repeat(np.arange(len(values.subjects)), np.diff(values.starts))
    is_number = numeric[places] & ~np.isnan(values.numbers)
    fill(values.lists, np.where(is_number, places, -1), values.counts.cumsum() - values.counts / 2)
    return cells[:-1], numeric


def _screened(cells: Array) -> Array:
    """For each pair of columns, whether in some rows they rise together, or change together."""
    some = cells[:, :: cells.shape[1] // _SCREENED_ROWS + 1]
    steps = np.nan_to_num(some - np.roll(some, 1, axis=1))
    with np.errstate(invalid="ignore"):  # A constant column correlates with none.
        alike = np.fmax(np.abs(np.corrcoef(steps)), np.corrcoef(steps == 0))
    return np.atleast_2d(alike >= _SCREENED_CORRELATION)


def _restate(pair: Array, weights: Array, both_numeric: bool) -> bool:
    known = ~np.isnan(pair)
    both = known.all(axis=0)
    if weights[both].sum() < (1 - _SLIPS) * weights[known.any(axis=0)].sum():
        return False
    pair, weights = pair[:, both], weights[both]
    counts = pl.DataFrame({"a": pair[0], "b": pair[1], "rows": weights}).group_by("a", "b").sum()
    a, b = (counts.group_by(name).agg(pl.sum("rows"), most=pl.max("rows")) for name in "ab")
    rows, values = int(weights.sum()), max(a.height, b.height)
    uncommon = rows - max(side["rows"].to_numpy().max(initial=0) for side in (a, b))
    if uncommon < _LEAST_ROWS:
        return False
    if both_numeric:
        (first, covariance), (_, second) = np.cov(pair, fweights=weights)
        if covariance**2 >= _RANK_CORRELATION**2 * first * second:
            return True
    if values > min(rows / _ROWS_PER_VALUE, _FEW_NUMBERS if both_numeric else rows):
        return False
    # Each value's usual partner must tell the other column, in both directions.
    return bool(rows - min(int(side["most"].sum()) for side in (a, b)) <= _SLIPS * uncommon)
