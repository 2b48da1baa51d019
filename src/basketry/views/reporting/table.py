"""A report's rows, columns and items, as the JSON that `page/scripts/data.js` reads."""

import json
import math
import re
from typing import Any

import numpy as np
import polars as pl

from basketry.model import wording
from basketry.model.columns import declared, style_of
from basketry.model.result import Result
from basketry.model.wording import reworded
from basketry.runtime.arrays import Array
from basketry.storage.encoding import as_cells
from basketry.views.lettering import visible
from basketry.views.reporting.kinds import Kind
from basketry.views.shortlist import Shortlist
from basketry.views.turning import turned

_FIELD = re.compile(r"{(\w+)}")
_EXACT_INTEGERS = 2**53  # JavaScript would round a larger one.


def table_of(
    shortlist: Shortlist, kind: Kind, items: pl.DataFrame, places: Array
) -> dict[str, Any]:
    """`items` is from `named_items`, and `places` says which rows of the ranking are to be held."""
    some, unit = shortlist.result.take(places), shortlist.unit
    line = [phrase for phrase in kind.line if {*_FIELD.findall(phrase)} <= {*some.columns}]
    shown = _shown_columns(some, shortlist.by)
    names = list(dict.fromkeys([*shown, *_FIELD.findall("".join(line))]))
    frame, turnable = some.to_polars(names), shortlist.turnable[places]
    other_way = turned(some).to_polars(names) if turnable.any() else frame
    columns = [
        _described(cells, some, unit)
        | {"shown": cells.name in shown, "values": _cells(cells, some)}
        | ({} if cells.equals(others) else {"turned": _cells(others, some)})
        for cells, others in zip(frame, other_way, strict=True)
    ]
    return {
        "total": len(shortlist.result),
        "unit": unit,
        "noun": kind.noun,
        "headings": [reworded(wording.column(some, side)[0], unit) for side in some.sides],
        "joiner": kind.joiner,
        "line": [reworded(phrase, unit) for phrase in line],
        "why_absent": reworded(kind.why_absent, unit),
        "by": shortlist.by,
        "labelled": some.lists.table.labels is not None,
        "items": _items(shortlist, items, places),
        "places": places.tolist(),
        "turnable": turnable.astype(int).tolist(),
        "sides": {
            side: some.select_lists(side).copy().as_column().to_list() for side in some.sides
        },
        "columns": columns,
    }


def _shown_columns(result: Result[Any], by: str) -> list[str]:
    hidden = {name for column in result.values for name in declared(column).hides_in_report}
    explained = (
        n
        for n in [*result.ROW._fields, *result.values]
        if declared(n).meaning or n in result.SAVED_MEASURES
    )
    own = (name for name in explained if name not in hidden)
    names = dict.fromkeys([*own, *result.measures, by, *result.annotations])
    return sorted(names, key=lambda name: name not in ("group", "change"))


def _described(cells: pl.Series, result: Result[Any], unit: str) -> dict[str, Any]:
    name = cells.name
    if name in result.annotations:
        title, meaning, style = visible(name), "", "plain"
    else:
        title, meaning = (reworded(text, unit) for text in wording.column(result, name))
        style = "whole" if cells.dtype.is_integer() else style_of(name)
    style = style if _is_number(cells) else "text"
    rising = style == "text" or declared(name).lower_is_better
    return {"name": name, "title": title, "meaning": meaning, "style": style, "rising": rising}


def _is_number(cells: pl.Series) -> bool:
    too_large = cells.dtype.is_integer() and (cells.cast(pl.Float64).abs() >= _EXACT_INTEGERS).any()
    return cells.dtype.is_numeric() and not too_large


def _cells(cells: pl.Series, result: Result[Any]) -> list[Any]:
    if not _is_number(cells):
        return [visible(text or "") for text in as_cells(cells, for_csv=False).cast(pl.String)]
    if cells.dtype.is_integer():
        return cells.to_list()
    numbers = cells.cast(pl.Float64).fill_null(math.nan)
    digits = 7 if cells.dtype.is_float() and cells.name not in result.annotations else 15
    # JSON has no infinity and no NaN, but JavaScript reads them from text.
    return [float(f"{x:.{digits}g}") if math.isfinite(x) else json.dumps(x) for x in numbers]


def _items(shortlist: Shortlist, items: pl.DataFrame, places: Array) -> dict[int, list[Any]]:
    """By code: the name, key, count and its base, and for each side two numbers of rows.

    Those are all the item's rows in the result, and how many of its strongest the page holds
    with none missing between them.
    """
    held = np.unique(shortlist.result.take(places).itemsets().codes)
    is_held = pl.element().is_in(pl.Series(places, dtype=pl.UInt32).implode())
    unbroken = pl.col("row").list.eval(is_held.cast(pl.Int8).cum_min()).list.sum()
    for side, tally in shortlist.by_item.items():
        numbers = tally.select(code="item", **{side: pl.concat_list("rows", unbroken)})
        items = items.join(numbers, "code", "left", maintain_order="left")
    code = pl.col("code")
    items = items.filter(code.is_in(held.tolist()) | ~code.is_in(shortlist.items))
    return {
        code: [visible(name), visible(key), *numbers] for code, name, key, *numbers in items.rows()
    }
