"""One HTML file that shows rules to somebody who has only a browser."""

import json
import math
import os
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from basketry.api.loading import load_if_given
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.extras import require
from basketry.feedback import plural
from basketry.kernels.rules.measures import MEASURES
from basketry.model import wording
from basketry.model.columns import declared
from basketry.model.disclosure import disclosed, is_common, items_in_rows
from basketry.model.items import LATER
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.verbs import DataOptions
from basketry.stats.same_data import confirmed_origin
from basketry.storage.destination import check_writable, refuse_overwriting, writing
from basketry.storage.formats import as_path
from basketry.views import data_charts, findings, is_report
from basketry.views.chart import NARROWEST, Chart
from basketry.views.lettering import visible
from basketry.views.matrix import matrix_chart
from basketry.views.network import network_chart
from basketry.views.scatter import scatter_chart
from basketry.views.shortlist import MOST_RULES, SIDES, Shortlist, ratio, share

_FINDINGS, _GROUPS, _ITEMS, _DOTS = 8, 12, 15, 2000
_LAYOUTS = {NARROWEST: 14, 560: 20, 780: 26, 1020: 32}
"""The widths that figures are laid out for, each with the number of rules in its network."""
_TABLE_BYTES, _SCATTER_BYTES = 3_000_000, 1_000_000  # Plotly itself takes 5 MB.


@verb
def report(
    rules: Rules,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    by: str | None = None,
    data: Any = None,
    **options: Unpack[DataOptions],
) -> None:
    """Write a page that works offline: findings, groups, plots, and a table to search.

    Args:
        title: The page's heading.
        by: The measure that says which rules are the strongest. The default is the one that they
            were ranked by when they were found, or else leverage.
        data: The baskets that the rules came from, for a fuller summary and every item's count.
    """
    path = as_path(path)
    check_report_destination(path)
    shortlist = Shortlist(rules, by)
    rules.refuse_across_visits("A report")
    baskets = load_if_given(rules, data, options)
    refuse_overwriting(path, rules.also_from(baskets).lists.table.sources)
    if baskets is not None:
        baskets = confirmed_origin(rules, baskets, "use recount")
    page = _render(rules, shortlist, baskets, title or "Association rules")
    with writing(path) as file:
        file.write(page.encode(errors="replace"))


def check_report_destination(path: Path) -> None:
    if not is_report(path):
        raise OptionError(f"The name of a report must end in .html, unlike {path.name!r}.")
    require("jinja2", "plot")
    require("plotly", "plot")
    check_writable(path)


def _render(rules: Rules, shortlist: Shortlist, baskets: Transactions | None, title: str) -> str:
    folder = files("basketry.views") / "page"
    jinja2 = require("jinja2", "plot")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "share": share,
        "ratio": ratio,
        "plural": plural,
        "visible": visible,
        "number": "{:,.0f}".format,
    }
    content: dict[str, Any] = {}
    if len(rules):
        content = {
            "findings": shortlist.varied(_FINDINGS, 2, across_families=True),
            "families": findings.main_families(shortlist),
            "groups": findings.groups(shortlist, _GROUPS),
            "table": _shrunk(lambda most: _table(shortlist, most), MOST_RULES, _TABLE_BYTES),
            "charts": _charts(shortlist, baskets),
            "script": (folder / "report.js").read_text("utf-8"),
            "plotly": require("plotly.offline", "plot").get_plotlyjs(),
        }
    page: str = environment.from_string((folder / "report.html").read_text("utf-8")).render(
        title=title,
        rules=rules,
        shortlist=shortlist,
        baskets=baskets,
        items_in_rules=pl.concat(shortlist.by_item.values())["item"].n_unique(),
        settings=wording.settings(*disclosed(rules), shortlist.unit),
        unit=shortlist.unit,
        later=LATER,
        style=(folder / "report.css").read_text("utf-8"),
        **content,
    )
    return page


def _shrunk(make: Callable[[int], Any], most: int, budget: int) -> Any:
    """`make(most)`, or with fewer rules if its JSON would take more than `budget` bytes."""
    while (
        size := len(json.dumps(made := make(most), ensure_ascii=False).encode())
    ) > budget and most > 1:
        most = max(1, int(most * 0.8 * budget / size))
    return made


def _table(shortlist: Shortlist, most: int) -> dict[str, Any]:
    rules, frame = shortlist.rules, shortlist.best(most)
    hidden = {name for column in rules.values for name in declared(column).hides_in_report}
    usual = [name for name in rules.ROW._fields if declared(name).meaning and name not in hidden]
    names = dict.fromkeys([*usual, *rules.values, *rules.measures, shortlist.by])
    codes = pl.concat(frame[side] for side in SIDES).explode(empty_as_null=False).unique().sort()
    table = rules.lists.table
    totals = [dict(shortlist.by_item[side].select("item", "rules").rows()) for side in SIDES]
    counts = findings.known_counts(rules)
    return {
        "total": len(rules),
        "baskets": rules.n,
        "unit": shortlist.unit,
        "by": shortlist.by,
        "items": {
            code: [
                visible(shortlist.names[code]),
                visible(key) if table.labels is not None else "",
                int(counts[code]),
                *(side.get(code, 0) for side in totals),
            ]
            for code, key in zip(codes, table.keys.gather(codes).cast(pl.String), strict=True)
        },
        **{side: frame[side].to_list() for side in SIDES},
        "columns": [_column(frame[name], shortlist.unit) for name in names],
    }


def _column(values: pl.Series, unit: str) -> dict[str, Any]:
    name, column = values.name, declared(values.name)
    formula = f"{MEASURES[name].__doc__}." if name in MEASURES else ""
    cells = values.to_list()
    if values.dtype == pl.String:
        cells = [visible(text or "") for text in cells]
    elif not values.dtype.is_integer():
        # JSON has no infinity and no NaN, but JavaScript reads them from text.
        numbers = values.cast(pl.Float64).fill_null(math.nan)
        cells = [float(f"{x:.7g}") if math.isfinite(x) else json.dumps(x) for x in numbers]
    return {
        "name": name,
        "title": wording.reworded(column.title or name.replace("_", " ").capitalize(), unit),
        "meaning": wording.reworded(column.meaning or formula, unit),
        "formula": not column.meaning,
        "text": values.dtype == pl.String,
        "values": cells,
    }


def _charts(shortlist: Shortlist, baskets: Transactions | None) -> dict[str, list[dict[str, Any]]]:
    """Each figure, in each of its layouts from the narrowest up."""
    return {
        "network": [
            _plain(network_chart(shortlist, most, width)) for width, most in _LAYOUTS.items()
        ],
        "matrix": [_plain(matrix_chart(shortlist, 16, width)) for width in _LAYOUTS],
        "scatter": [
            _shrunk(lambda most: _plain(scatter_chart(shortlist, most)), _DOTS, _SCATTER_BYTES)
        ],
        "items": [_plain(_commonest_items(shortlist, baskets))],
    }


def _commonest_items(shortlist: Shortlist, baskets: Transactions | None) -> Chart:
    rules, table = shortlist.rules, shortlist.rules.lists.table
    if baskets is None:
        counts = findings.known_counts(rules)
        chart = data_charts.item_frequencies(table.names, counts, rules.n, _ITEMS, shortlist.unit)
        chart.notes.append("Only items that are a whole side of some rule are counted.")
        return chart
    codes = np.flatnonzero(items_in_rows(rules))
    in_rules = dict(zip(table.keys.gather(codes), codes.tolist(), strict=True))
    keys, counts = baskets.table.keys, baskets.item_counts
    named = is_common(counts, len(baskets)) | keys.is_in(list(in_rules)).to_numpy()
    chart = data_charts.item_frequencies(
        baskets.table.names, counts * named, len(baskets), _ITEMS, shortlist.unit
    )
    if not named.all():
        chart.notes.append("Rare items that are in no rule are left out.")
    # A click goes by the rules' codes, which need not be those of the baskets.
    for bars in chart.figure.data:  # There are none if no item is common.
        bars.customdata = [in_rules.get(key) for key in keys.gather(list(bars.customdata))]
    return chart


def _plain(chart: Chart) -> dict[str, Any]:
    return {
        "title": chart.title,
        "note": " ".join(chart.notes),
        **json.loads(chart.figure.to_json()),
    }
