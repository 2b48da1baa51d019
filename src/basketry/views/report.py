"""One HTML file that shows a result to somebody who has only a browser."""

import os
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from basketry.api.loading import load_if_given
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.extras import require
from basketry.feedback import plural
from basketry.model.items import LATER
from basketry.model.patterns import Mined
from basketry.model.result import Result
from basketry.model.transactions import Transactions
from basketry.model.wording import reworded
from basketry.options.verbs import DataOptions
from basketry.stats.same_data import confirmed_origin
from basketry.storage.destination import check_writable, refuse_overwriting, writing
from basketry.storage.formats import as_path
from basketry.views import is_report
from basketry.views.lettering import visible
from basketry.views.reporting import figures, findings
from basketry.views.reporting.base import base_of, named_items, settings
from basketry.views.reporting.kinds import kind_of
from basketry.views.reporting.table import table_of
from basketry.views.shortlist import MOST_ROWS, Shortlist, rounded, share

_TABLE_BYTES = 3_500_000  # Plotly itself takes 5 MB.


@verb
def report(
    rules: Mined,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    by: str | None = None,
    data: Any = None,
    **options: Unpack[DataOptions],
) -> None:
    """Write a page that works offline, with findings, plots, and a table to search and take away.

    It needs the extra `plot`.

    Args:
        rules: Any result: rules of any verb, itemsets or sequential patterns.
        path: The file to write, whose name ends in .html.
        title: The page's heading. The default is the question that the result answers.
        by: The column that says which rows are the strongest. The default is the one that they
            were ranked by when they were found, or else leverage, and for other rows the count.
        data: The baskets that the rows came from, for a fuller summary and every item's count.

    Examples:
        >>> data = bk.load(bk.examples.orders())
        >>> bk.report(bk.discover(data), "report.html", title="What sells together", data=data)
    """
    path = as_path(path)
    check_report_destination(path)
    if not isinstance(rules, Result):
        raise OptionError(
            f"A report takes rules, itemsets or patterns, not {type(rules).__name__}."
        )
    of_parts = rules.in_sequences or rules.values.keys() & {"change", "excess_visits"}
    if data is not None and of_parts:
        raise OptionError(
            "data= does not apply to comparisons, next visits or sequences. Leave it out."
        )
    shortlist = Shortlist(rules, by)
    baskets = load_if_given(rules, data, options)
    refuse_overwriting(path, rules.also_from(baskets).lists.table.sources)
    if baskets is not None:
        baskets = confirmed_origin(rules, baskets, "use recount")
    page = _render(rules, shortlist, baskets, title)
    with writing(path) as file:
        file.write(page.encode(errors="replace"))


def check_report_destination(path: Path) -> None:
    if not is_report(path):
        raise OptionError(f"The name of a report must end in .html, unlike {path.name!r}.")
    require("jinja2", "plot")
    require("plotly", "plot")
    check_writable(path)


def _render(
    result: Result[Any], shortlist: Shortlist, baskets: Transactions | None, title: str | None
) -> str:
    kind, base = kind_of(shortlist), base_of(shortlist, baskets)
    items = named_items(shortlist, base, baskets)
    content: dict[str, Any] = {}
    if len(result):
        top = findings.top_findings(shortlist)
        charts = figures.figures_of(shortlist, kind)
        if not kind.chart:
            charts |= figures.commonest_items(shortlist, items, base.n, baskets is not None)
        needed = [row["place"] for row in top] + figures.places_in(charts)
        content = {
            "findings": top,
            "charts": charts,
            "table": figures.shrunk(
                lambda most: table_of(shortlist, kind, items, shortlist.best(most, needed)),
                MOST_ROWS,
                _TABLE_BYTES,
            ),
            "plotly": require("plotly.offline", "plot").get_plotlyjs() if charts else "",
        }
    template = _environment(shortlist).get_template(f"kinds/{kind.template}.html")
    page: str = template.render(
        title=title or kind.question,
        result=result,
        kind=kind,
        base=base,
        baskets=baskets,
        settings=settings(shortlist, base),
        **content,
    )
    return page


def _environment(shortlist: Shortlist) -> Any:
    jinja2 = require("jinja2", "plot")
    loader = jinja2.PackageLoader("basketry.views", "page")
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "share": share,
        "ratio": partial(rounded, places=",.2f"),
        "odds": findings.odds,
        "plural": plural,
        "visible": visible,
        "reworded": partial(reworded, unit=shortlist.unit),
        "number": partial(rounded, places=",.0f"),
    }
    environment.globals |= {
        "shortlist": shortlist,
        "unit": shortlist.unit,
        "later": LATER,
        "main_families": partial(findings.main_families, shortlist),
        "item_groups": partial(findings.groups, shortlist),
        "source": lambda name: loader.get_source(environment, name)[0],
    }
    return environment
